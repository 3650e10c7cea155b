"""Scores, probabilities and classification losses.

These hold for every function here:

- Arrays are float64 and rows are samples. Labels y are integers from 0 to C - 1.
- N and D may be 1, and C is at least 2. Logarithms are natural.
- Results stay accurate for scores up to +-1000, whether given or computed from weights, and
  also when rows differ that much.
- Shapes are exact: "one number" is not an array of length 1.
- No function changes its arguments. Gradients are derived by hand, not estimated.
- Use only numpy and the standard library, with no threads or other processes.

In the examples, lists of numbers stand for arrays.
"""

import numpy as np


# Example: softmax([[2, 1, 0.1]]) gives about [[0.659, 0.242, 0.099]]
def softmax(scores: np.ndarray) -> np.ndarray:
    """Turn each row of scores into probabilities: p[i, j] = exp(s[i, j]) / sum_k exp(s[i, k]).

    scores: (N, C). Returns (N, C).
    """
    raise NotImplementedError


# Example: log_softmax([[2, 1, 0.1]]) gives about [[-0.417, -1.417, -2.317]]
def log_softmax(scores: np.ndarray) -> np.ndarray:
    """The logarithm of each row's softmax, accurate even where the softmax underflows to 0.

    scores: (N, C). Returns (N, C).
    """
    raise NotImplementedError


# Example: one_hot([2, 0], 4) gives [[0, 0, 1, 0], [1, 0, 0, 0]]
def one_hot(y: np.ndarray, num_classes: int) -> np.ndarray:
    """Row i has a 1 in column y[i] and 0 elsewhere. Classes absent from y keep their column.

    y: (N,) labels. Returns (N, num_classes).
    """
    raise NotImplementedError


# Example: predict([[1, 3, 2], [5, 0, 4]]) gives [1, 0]
def predict(scores: np.ndarray) -> np.ndarray:
    """The class with the highest score in each row; on a tie, the lowest such index.

    scores: (N, C). Returns (N,).
    """
    raise NotImplementedError


# Example: cross_entropy([[0.7, 0.2, 0.1]], [[0.5, 0.3, 0.2]]) gives about 1.1217
def cross_entropy(probs: np.ndarray, targets: np.ndarray) -> float:
    """The mean over rows of -sum_j targets[i, j] * log(probs[i, j]).

    probs, targets: (N, C), and each row is a distribution; targets need not be one-hot.
    A target of 0 adds nothing, even where the probability is 0. A probability of 0 under a
    positive target gives infinity, and a tiny one counts in full, so do not clip.
    Returns one number.
    """
    raise NotImplementedError


# Example: softmax_loss([[3.2, 5.1, -1.7]], [0]) gives about 2.04
def softmax_loss(scores: np.ndarray, y: np.ndarray) -> float:
    """The mean over samples of -log p[i, y[i]], where p is the softmax of the scores.

    scores: (N, C). y: (N,) labels. Returns one number.
    """
    raise NotImplementedError


# Example: softmax_loss_grad([[0, 0], [0, 0]], [0, 1]) gives [[-0.25, 0.25], [0.25, -0.25]]
def softmax_loss_grad(scores: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of softmax_loss with respect to the scores.

    scores: (N, C). y: (N,) labels. Returns (N, C).
    """
    raise NotImplementedError


# Example: svm_loss([[3.2, 5.1, -1.7]], [0]) gives 2.9
def svm_loss(scores: np.ndarray, y: np.ndarray, margin: float = 1.0) -> float:
    """The mean over samples of the sum, over j != y[i], of max(0, s[i, j] - s[i, y[i]] + margin).

    scores: (N, C). y: (N,) labels. margin is positive. Returns one number.
    """
    raise NotImplementedError


# Example: svm_loss_grad([[3.2, 5.1, -1.7]], [0]) gives [[-1, 1, 0]]
def svm_loss_grad(scores: np.ndarray, y: np.ndarray, margin: float = 1.0) -> np.ndarray:
    """The gradient of svm_loss with respect to the scores.

    scores: (N, C). y: (N,) labels. margin is positive. Returns (N, C).
    Where a margin is met exactly, any subgradient will do.
    """
    raise NotImplementedError


# Example: linear_softmax_loss([[1, -1]], [[0.5]], [0], 0.1) gives about (0.4133, [[-0.0345,
#     0.0345]])
def linear_softmax_loss(
    W: np.ndarray,
    X: np.ndarray,
    y: np.ndarray,
    lam: float,
) -> tuple[float, np.ndarray]:
    """The softmax loss of the scores X @ W, plus the penalty lam/2 * sum(W**2).

    W: (D, C). X: (N, D). y: (N,) labels. lam >= 0.
    Returns (loss, dW): one number, and its gradient with respect to W, of shape (D, C).
    """
    raise NotImplementedError


# Example: linear_svm_loss([[1, -1]], [[0.25]], [0], 0.1) gives (0.6, [[-0.15, 0.15]])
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
    """
    raise NotImplementedError
