"""A right answer built on logaddexp and masks, with other dtypes and half a slope on the kink."""

import numpy as np


def log_softmax(scores):
    return scores - np.logaddexp.reduce(scores, axis=-1)[:, np.newaxis]


def softmax(scores):
    return np.exp(log_softmax(scores))


def one_hot(y, num_classes):
    return y[:, None] == np.arange(num_classes)


def predict(scores):
    return np.argsort(-scores, axis=1, kind="stable")[:, 0].astype(np.int32)


def cross_entropy(probs, targets):
    return float(np.mean(np.where(targets == 0, 0, -targets * np.log(probs)).sum(axis=1)))


def softmax_loss(scores, y):
    true = np.take_along_axis(scores, y[:, None], axis=1)[:, 0]
    return np.mean(np.logaddexp.reduce(scores, axis=1) - true)


def softmax_loss_grad(scores, y):
    grad = softmax(scores)
    grad[range(len(y)), y] -= 1
    grad /= len(y)
    return grad


def svm_loss(scores, y, margin=1.0):
    true = scores[one_hot(y, scores.shape[1])][:, None]
    return np.clip(scores - true + margin, 0, None).sum(axis=1).mean() - margin


def svm_loss_grad(scores, y, margin=1.0):
    mask = one_hot(y, scores.shape[1])
    active = np.heaviside(margin + scores - scores[mask][:, None], 0.5)
    return (active - mask * active.sum(axis=1, keepdims=True)) / len(y)


def linear_softmax_loss(W, X, y, lam):
    scores = np.einsum("nd,dc->nc", X, W)
    dW = np.einsum("nd,nc->dc", X, softmax_loss_grad(scores, y))
    return softmax_loss(scores, y) + 0.5 * lam * np.linalg.norm(W) ** 2, dW + lam * W


def linear_svm_loss(W, X, y, lam):
    scores = np.dot(X, W)
    dW = np.dot(svm_loss_grad(scores, y).T, X).T
    return svm_loss(scores, y) + lam * np.vdot(W, W) / 2, lam * W + dW
