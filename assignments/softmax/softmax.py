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

    Example:
        softmax(scores=np.array([[2.0, 1.0, 0.1], [0.0, 0.0, 3.0]]))
        # gives about [[0.659, 0.2424, 0.0986], [0.0453, 0.0453, 0.9094]]
    """
    raise NotImplementedError


def log_softmax(scores: np.ndarray) -> np.ndarray:
    """The logarithm of each row's softmax, accurate even where the softmax underflows to 0.

    scores: (N, C). Returns (N, C).

    Example:
        log_softmax(scores=np.array([[2.0, 1.0, 0.1]]))
        # gives about [[-0.417, -1.417, -2.317]]
    """
    raise NotImplementedError


def one_hot(y: np.ndarray, num_classes: int) -> np.ndarray:
    """Row i has a 1 in column y[i] and 0 elsewhere. Classes absent from y keep their column.

    y: (N,) labels. Returns (N, num_classes).

    Example:
        one_hot(y=np.array([2, 0]), num_classes=4)
        # gives [[0, 0, 1, 0], [1, 0, 0, 0]]
    """
    raise NotImplementedError


def predict(scores: np.ndarray) -> np.ndarray:
    """The class with the highest score in each row; on a tie, the lowest such index.

    scores: (N, C). Returns (N,).

    Return integers, not floats.

    Example:
        predict(scores=np.array([[1.0, 3.0, 2.0], [5.0, 0.0, 4.0]]))
        # gives [1, 0]
    """
    raise NotImplementedError


def cross_entropy(probs: np.ndarray, targets: np.ndarray) -> float:
    """The mean over rows of -sum_j targets[i, j] * log(probs[i, j]).

    probs, targets: (N, C), and each row is a distribution; targets need not be one-hot.
    A target of 0 adds nothing, even where the probability is 0. A probability of 0 under a
    positive target gives infinity, and a tiny one counts in full, so do not clip.
    Returns one number.

    Example:
        cross_entropy(probs=np.array([[0.7, 0.2, 0.1]]), targets=np.array([[0.5, 0.3, 0.2]]))
        # gives about 1.1217
    """
    raise NotImplementedError


def softmax_loss(scores: np.ndarray, y: np.ndarray) -> float:
    """The mean over samples of -log p[i, y[i]], where p is the softmax of the scores.

    scores: (N, C). y: (N,) labels. Returns one number.

    Example:
        softmax_loss(
            scores=np.array([[3.2, 5.1, -1.7], [1.3, 2.5, 2.0], [0.0, 4.0, 1.0]]),
            y=np.array([0, 2, 1]),
        )
        # gives about 1.0841
    """
    raise NotImplementedError


def softmax_loss_grad(scores: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of softmax_loss with respect to the scores.

    scores: (N, C). y: (N,) labels. Returns (N, C).

    Example:
        softmax_loss_grad(
            scores=np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 3.0]]),
            y=np.array([0, 1, 1]),
        )
        # gives about [[-0.1667, 0.1667], [0.2437, -0.2437], [0.0158, -0.0158]]
    """
    raise NotImplementedError


def svm_loss(scores: np.ndarray, y: np.ndarray, margin: float = 1.0) -> float:
    """The mean over samples of the sum, over j != y[i], of max(0, s[i, j] - s[i, y[i]] + margin).

    scores: (N, C). y: (N,) labels. margin is positive. Returns one number.

    Example:
        svm_loss(
            scores=np.array([[3.2, 5.1, -1.7], [1.3, 2.5, 2.0], [0.0, 4.0, 1.0]]),
            y=np.array([0, 2, 1]),
            margin=2.0,
        )
        # gives about 2.5667
    """
    raise NotImplementedError


def svm_loss_grad(scores: np.ndarray, y: np.ndarray, margin: float = 1.0) -> np.ndarray:
    """The gradient of svm_loss with respect to the scores.

    scores: (N, C). y: (N,) labels. margin is positive. Returns (N, C).
    Where a margin is met exactly, any subgradient will do.

    Example:
        svm_loss_grad(
            scores=np.array([[3.2, 5.1, -1.7], [1.3, 2.5, 2.0], [0.0, 4.0, 1.0]]),
            y=np.array([0, 2, 1]),
            margin=2.0,
        )
        # gives about [[-0.3333, 0.3333, 0], [0.3333, 0.3333, -0.6667], [0, 0, 0]]
    """
    raise NotImplementedError


def linear_softmax_loss(
    W: np.ndarray,
    X: np.ndarray,
    y: np.ndarray,
    lam: float,
) -> tuple[float, np.ndarray]:
    """The softmax loss of the scores X @ W, plus the penalty lam/2 * sum(W**2).

    W: (D, C). X: (N, D). y: (N,) labels. lam >= 0.
    Returns (loss, dW): one number, and its gradient with respect to W, of shape (D, C).

    Example:
        linear_softmax_loss(
            W=np.array([[1.0, -1.0]]),
            X=np.array([[0.5], [2.0], [-1.0]]),
            y=np.array([0, 1, 1]),
            lam=0.1,
        )
        # gives about (1.5861, [[0.6701, -0.6701]])
    """
    raise NotImplementedError


def linear_svm_loss(
    W: np.ndarray,
    X: np.ndarray,
    y: np.ndarray,
    lam: float,
) -> tuple[float, np.ndarray]:
    """The SVM loss, with margin 1, of the scores X @ W, plus the penalty lam/2 * sum(W**2).

    W: (D, C). X: (N, D). y: (N,) labels. lam >= 0.
    Returns (loss, dW): one number, and its gradient with respect to W, of shape (D, C).
    Where a margin is met exactly, any subgradient will do.

    Example:
        linear_svm_loss(
            W=np.array([[1.0, -1.0, 0.0]]),
            X=np.array([[0.25], [2.0], [-3.0]]),
            y=np.array([0, 1, 1]),
            lam=0.1,
        )
        # gives about (3.1833, [[0.6, -1.35, 0.75]])
    """
    raise NotImplementedError
