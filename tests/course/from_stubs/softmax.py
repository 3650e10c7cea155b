import numpy as np


def softmax(scores):
    e = np.exp(scores - scores.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def log_softmax(scores):
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def one_hot(y, num_classes):
    return np.eye(num_classes)[y]


def predict(scores):
    return scores.argmax(axis=1)


def cross_entropy(probs, targets):
    used = targets > 0
    with np.errstate(divide="ignore"):
        return -np.sum(targets[used] * np.log(probs[used])) / len(probs)


def softmax_loss(scores, y):
    return -log_softmax(scores)[np.arange(len(y)), y].mean()


def softmax_loss_grad(scores, y):
    return (softmax(scores) - one_hot(y, scores.shape[1])) / len(y)


def _hinges(scores, y, margin):
    rows = np.arange(len(y))
    hinges = np.maximum(0, scores - scores[rows, y][:, None] + margin)
    hinges[rows, y] = 0
    return hinges


def svm_loss(scores, y, margin=1.0):
    return _hinges(scores, y, margin).sum() / len(y)


def svm_loss_grad(scores, y, margin=1.0):
    grad = (_hinges(scores, y, margin) > 0).astype(float)
    grad[np.arange(len(y)), y] = -grad.sum(axis=1)
    return grad / len(y)


def linear_softmax_loss(W, X, y, lam):
    scores = X @ W
    loss = softmax_loss(scores, y) + lam / 2 * np.sum(W**2)
    return loss, X.T @ softmax_loss_grad(scores, y) + lam * W


def linear_svm_loss(W, X, y, lam):
    scores = X @ W
    loss = svm_loss(scores, y) + lam / 2 * np.sum(W**2)
    return loss, X.T @ svm_loss_grad(scores, y) + lam * W
