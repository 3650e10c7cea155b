"""Regularised regression and classification.

These hold for every function here:

- Arrays are float64, except that class labels are integers. Rows are samples.
- X is (N, D) and has no column of ones. theta is (D + 1,): theta[0] is the bias, and w means
  theta[1:]. The model's output for sample i is z[i] = theta[0] + X[i] @ w.
- The bias is never penalised. Logarithms are natural.
- N, D and the length of any other axis may be 1, unless a function says otherwise.
- Results stay finite and accurate for logits and scores up to +-1000, whether given or computed
  from weights, and also when rows differ that much. So do not clip probabilities.
- Shapes are exact: "one number" is not an array of length 1, and (N,) is not (N, 1).
- No function changes its arguments. Gradients are derived by hand, not estimated.
- Use only numpy and the standard library, and start no other process.
"""

import numpy as np


def polynomial_features(x: np.ndarray, degree: int) -> np.ndarray:
    """The powers x, x**2, ..., x**degree as columns, in that order, with no column of ones.

    x: (N,). degree >= 1. Returns (N, degree).
    """
    return x[:, None] ** np.arange(1, degree + 1)


def mse_loss(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """The mean over samples of (z[i] - y[i])**2, with no factor of 1/2.

    theta: (D + 1,). X: (N, D). y: (N,) real targets. Returns one number.
    """
    errors = _with_ones(X) @ theta - y
    return np.mean(errors**2)


def mse_loss_grad(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of mse_loss with respect to theta.

    theta: (D + 1,). X: (N, D). y: (N,) real targets. Returns (D + 1,).
    """
    A = _with_ones(X)
    return 2 * A.T @ (A @ theta - y) / len(y)


def ridge_loss(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> float:
    """mse_loss plus the L2 penalty lam/2 * sum(w**2).

    theta: (D + 1,). X: (N, D). y: (N,) real targets. lam >= 0. Returns one number.
    """
    return mse_loss(theta, X, y) + lam / 2 * np.sum(theta[1:] ** 2)


def ridge_loss_grad(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The gradient of ridge_loss with respect to theta.

    theta: (D + 1,). X: (N, D). y: (N,) real targets. lam >= 0. Returns (D + 1,).
    """
    return mse_loss_grad(theta, X, y) + lam * _zero_bias(theta)


def ridge_fit(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The theta that minimises ridge_loss(theta, X, y, lam), unrounded and right to 1 part in 1e6.

    X: (N, D), with values of order 1. D may exceed N, and columns may be constant or equal.
    y: (N,) real targets. 1e-3 <= lam <= 1e6. Returns (D + 1,).
    Solve for it, with np.linalg if you like: gradient descent is too slow to get that close.
    """
    A = _with_ones(X)
    penalised = _zero_bias(np.eye(A.shape[1]))
    return np.linalg.solve(A.T @ A + len(y) * lam / 2 * penalised, A.T @ y)


def lasso_loss(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> float:
    """mse_loss plus the L1 penalty lam * sum(|w|).

    theta: (D + 1,). X: (N, D). y: (N,) real targets. lam >= 0. Returns one number.
    """
    return mse_loss(theta, X, y) + lam * np.sum(np.abs(theta[1:]))


def lasso_loss_grad(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The gradient of lasso_loss with respect to theta. Take the slope of |w| as 0 where w is 0.

    theta: (D + 1,). X: (N, D). y: (N,) real targets. lam >= 0. Returns (D + 1,).
    """
    return mse_loss_grad(theta, X, y) + lam * np.sign(_zero_bias(theta))


def elastic_net_loss(
    theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float, l1_ratio: float
) -> float:
    """mse_loss plus l1_ratio * lam * sum(|w|) + (1 - l1_ratio) * lam/2 * sum(w**2).

    theta: (D + 1,). X: (N, D). y: (N,) real targets. lam >= 0. 0 <= l1_ratio <= 1.
    Returns one number.
    """
    lasso, ridge = lasso_loss(theta, X, y, lam), ridge_loss(theta, X, y, lam)
    return l1_ratio * lasso + (1 - l1_ratio) * ridge


def elastic_net_loss_grad(
    theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float, l1_ratio: float
) -> np.ndarray:
    """The gradient of elastic_net_loss with respect to theta.

    theta: (D + 1,). X: (N, D). y: (N,) real targets. lam >= 0. 0 <= l1_ratio <= 1.
    Take the slope of |w| as 0 where w is 0. Returns (D + 1,).
    """
    lasso, ridge = lasso_loss_grad(theta, X, y, lam), ridge_loss_grad(theta, X, y, lam)
    return l1_ratio * lasso + (1 - l1_ratio) * ridge


def sigmoid(t: np.ndarray) -> np.ndarray:
    """The logistic function 1 / (1 + exp(-t)) of each element.

    t: logits, with one or more axes. Returns the same shape.
    """
    return np.exp(-np.logaddexp(0, -t))


def logistic_loss(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """The mean over samples of -y * log(p) - (1 - y) * log(1 - p), where p = sigmoid(z).

    theta: (D + 1,). X: (N, D). y: (N,) labels, each 0 or 1. Returns one number.
    It stays accurate where p rounds to 0 or 1: a logit of 1000 with y = 0 costs 1000.
    """
    z = _with_ones(X) @ theta
    return np.mean(np.logaddexp(0, z) - y * z)


def logistic_loss_grad(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of logistic_loss with respect to theta.

    theta: (D + 1,). X: (N, D). y: (N,) labels, each 0 or 1. Returns (D + 1,).
    """
    A = _with_ones(X)
    return A.T @ (sigmoid(A @ theta) - y) / len(y)


def logistic_predict(theta: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The label 1 where sigmoid(z) >= 0.5, else 0. A logit of exactly 0 gives 1.

    theta: (D + 1,). X: (N, D). Returns (N,).
    """
    return (_with_ones(X) @ theta >= 0).astype(int)


def softmax_regression_loss(Theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> float:
    """The mean over samples of -log p[i, y[i]], plus the L2 penalty lam/2 * sum(Theta[1:]**2).

    p is the softmax of each row of the scores Theta[0] + X @ Theta[1:].
    Theta: (D + 1, C), with the biases in row 0 and C >= 2. X: (N, D).
    y: (N,) labels from 0 to C - 1; a class may be absent. lam >= 0. Returns one number.
    """
    log_p = _log_softmax(_with_ones(X) @ Theta)
    return -log_p[np.arange(len(y)), y].mean() + lam / 2 * np.sum(Theta[1:] ** 2)


def softmax_regression_loss_grad(
    Theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float
) -> np.ndarray:
    """The gradient of softmax_regression_loss with respect to Theta.

    Theta: (D + 1, C), with the biases in row 0 and C >= 2. X: (N, D).
    y: (N,) labels from 0 to C - 1; a class may be absent. lam >= 0. Returns (D + 1, C).
    """
    A = _with_ones(X)
    errors = np.exp(_log_softmax(A @ Theta))
    errors[np.arange(len(y)), y] -= 1
    return A.T @ errors / len(y) + lam * _zero_bias(Theta)


def cross_validate_ridge(X: np.ndarray, y: np.ndarray, lams: np.ndarray, k: int) -> np.ndarray:
    """The k-fold cross-validation error of ridge regression, for each lam in the order given.

    Cut the rows, unshuffled, into k consecutive folds, sized as by np.array_split: the first
    N % k folds have one row more. A fold's error is the mse_loss on its rows, with no penalty,
    of ridge_fit on all the other rows. A lam's error is the plain mean of its k fold errors.

    X: (N, D) and y: (N,), as for ridge_fit. lams: (L,), each from 1e-3 to 1e6. 2 <= k <= N.
    Returns (L,), unrounded and right to 1 part in 1e6.
    """
    errors = []
    for fold in np.array_split(np.arange(len(y)), k):
        X_train, y_train = np.delete(X, fold, axis=0), np.delete(y, fold)
        fits = [ridge_fit(X_train, y_train, lam) for lam in lams]
        errors.append([mse_loss(theta, X[fold], y[fold]) for theta in fits])
    return np.mean(errors, axis=0)


def _with_ones(X: np.ndarray) -> np.ndarray:
    """A first column of ones lets the bias act like any other weight."""
    return np.column_stack([np.ones(len(X)), X])


def _zero_bias(theta: np.ndarray) -> np.ndarray:
    weights = theta.copy()
    weights[0] = 0
    return weights


def _log_softmax(scores: np.ndarray) -> np.ndarray:
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
