"""Scores, probabilities and classification losses.

These hold for every function here:

- Arrays are float64 and rows are samples. Labels y are integers from 0 to C - 1.
- N and D may be 1, and C is at least 2. Logarithms are natural.
- Results stay accurate for scores up to +-1000, whether given or computed from weights, and
  also when rows differ that much.
- Shapes are exact: "one number" is not an array of length 1.
- No function changes its arguments. Gradients are derived by hand, not estimated.
- Use only numpy and the standard library, and start no other process.
"""

import numpy as np


def softmax(scores: np.ndarray) -> np.ndarray:
    """Turn each row of scores into probabilities: p[i, j] = exp(s[i, j]) / sum_k exp(s[i, k]).

    scores: (N, C). Returns (N, C).
    """
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def log_softmax(scores: np.ndarray) -> np.ndarray:
    """The logarithm of each row's softmax, accurate even where the softmax underflows to 0.

    scores: (N, C). Returns (N, C).
    """
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def one_hot(y: np.ndarray, num_classes: int) -> np.ndarray:
    """Row i has a 1 in column y[i] and 0 elsewhere. Classes absent from y keep their column.

    y: (N,) labels. Returns (N, num_classes).
    """
    return np.eye(num_classes)[y]


def predict(scores: np.ndarray) -> np.ndarray:
    """The class with the highest score in each row; on a tie, the lowest such index.

    scores: (N, C). Returns (N,).
    """
    return scores.argmax(axis=1)


def cross_entropy(probs: np.ndarray, targets: np.ndarray) -> float:
    """The mean over rows of -sum_j targets[i, j] * log(probs[i, j]).

    probs, targets: (N, C), and each row is a distribution; targets need not be one-hot.
    A target of 0 adds nothing, even where the probability is 0. A probability of 0 under a
    positive target gives infinity, and a tiny one counts in full, so do not clip.
    Returns one number.
    """
    counted = targets > 0
    return -np.sum(targets[counted] * np.log(probs[counted])) / len(probs)


def softmax_loss(scores: np.ndarray, y: np.ndarray) -> float:
    """The mean over samples of -log p[i, y[i]], where p is the softmax of the scores.

    scores: (N, C). y: (N,) labels. Returns one number.
    """
    return -log_softmax(scores)[np.arange(len(y)), y].mean()


def softmax_loss_grad(scores: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of softmax_loss with respect to the scores.

    scores: (N, C). y: (N,) labels. Returns (N, C).
    """
    return (softmax(scores) - one_hot(y, scores.shape[1])) / len(y)


def svm_loss(scores: np.ndarray, y: np.ndarray, margin: float = 1.0) -> float:
    """The mean over samples of the sum, over j != y[i], of max(0, s[i, j] - s[i, y[i]] + margin).

    scores: (N, C). y: (N,) labels. margin is positive. Returns one number.
    """
    return np.maximum(0, _shortfalls(scores, y, margin)).sum() / len(y)


def svm_loss_grad(scores: np.ndarray, y: np.ndarray, margin: float = 1.0) -> np.ndarray:
    """The gradient of svm_loss with respect to the scores.

    scores: (N, C). y: (N,) labels. margin is positive. Returns (N, C).
    Where a margin is met exactly, any subgradient will do.
    """
    grad = (_shortfalls(scores, y, margin) > 0).astype(float)
    grad[np.arange(len(y)), y] = -grad.sum(axis=1)
    return grad / len(y)


def linear_softmax_loss(
    W: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float
) -> tuple[float, np.ndarray]:
    """The softmax loss of the scores X @ W, plus the penalty lam/2 * sum(W**2).

    W: (D, C). X: (N, D). y: (N,) labels. lam >= 0.
    Returns (loss, dW): one number, and its gradient with respect to W, of shape (D, C).
    """
    scores = X @ W
    loss = softmax_loss(scores, y) + lam / 2 * np.sum(W**2)
    return loss, X.T @ softmax_loss_grad(scores, y) + lam * W


def linear_svm_loss(
    W: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float
) -> tuple[float, np.ndarray]:
    """The SVM loss, with margin 1, of the scores X @ W, plus the penalty lam/2 * sum(W**2).

    W: (D, C). X: (N, D). y: (N,) labels. lam >= 0.
    Returns (loss, dW): one number, and its gradient with respect to W, of shape (D, C).
    Where a margin is met exactly, any subgradient will do.
    """
    scores = X @ W
    loss = svm_loss(scores, y) + lam / 2 * np.sum(W**2)
    return loss, X.T @ svm_loss_grad(scores, y) + lam * W


def _shortfalls(scores: np.ndarray, y: np.ndarray, margin: float) -> np.ndarray:
    rows = np.arange(len(y))
    shortfalls = scores - scores[rows, y][:, None] + margin
    shortfalls[rows, y] = 0
    return shortfalls
