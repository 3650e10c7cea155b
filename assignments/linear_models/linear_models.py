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

    Example:
        polynomial_features(x=np.array([2.0, -3.0]), degree=3)
        # gives [[2, 4, 8], [-3, 9, -27]]
    """
    raise NotImplementedError


def mse_loss(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """The mean over samples of (z[i] - y[i])**2, with no factor of 1/2.

    theta: (D + 1,). X: (N, D). y: (N,) real targets. Returns one number.

    Example:
        mse_loss(
            theta=np.array([1.0, 3.0, -0.5]),
            X=np.array([[1.0, 0.0], [0.0, 2.0], [1.0, 2.0]]),
            y=np.array([3.0, 2.0, 0.0]),
        )
        # gives about 4.6667
    """
    raise NotImplementedError


def mse_loss_grad(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of mse_loss with respect to theta.

    theta: (D + 1,). X: (N, D). y: (N,) real targets. Returns (D + 1,).

    Example:
        mse_loss_grad(
            theta=np.array([1.0, 3.0, -0.5]),
            X=np.array([[1.0, 0.0], [0.0, 2.0], [1.0, 2.0]]),
            y=np.array([3.0, 2.0, 0.0]),
        )
        # gives about [1.3333, 2.6667, 1.3333]
    """
    raise NotImplementedError


def ridge_loss(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> float:
    """mse_loss plus the L2 penalty lam/2 * sum(w**2).

    theta: (D + 1,). X: (N, D). y: (N,) real targets. lam >= 0. Returns one number.

    Example:
        ridge_loss(
            theta=np.array([1.0, 3.0, -0.5]),
            X=np.array([[1.0, 0.0], [0.0, 2.0], [1.0, 2.0]]),
            y=np.array([3.0, 2.0, 0.0]),
            lam=0.4,
        )
        # gives about 6.5167
    """
    raise NotImplementedError


def ridge_loss_grad(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The gradient of ridge_loss with respect to theta.

    theta: (D + 1,). X: (N, D). y: (N,) real targets. lam >= 0. Returns (D + 1,).

    Example:
        ridge_loss_grad(
            theta=np.array([1.0, 3.0, -0.5]),
            X=np.array([[1.0, 0.0], [0.0, 2.0], [1.0, 2.0]]),
            y=np.array([3.0, 2.0, 0.0]),
            lam=0.4,
        )
        # gives about [1.3333, 3.8667, 1.1333]
    """
    raise NotImplementedError


def ridge_fit(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The theta that minimises ridge_loss(theta, X, y, lam), unrounded and right to 1 part in 1e6.

    X: (N, D), with values of order 1. D may exceed N, and columns may be constant or equal.
    y: (N,) real targets. 1e-3 <= lam <= 1e6. Returns (D + 1,).
    Solve for it, with np.linalg if you like: gradient descent is too slow to get that close.

    Example:
        ridge_fit(X=np.array([[0.0], [1.0], [2.0]]), y=np.array([1.0, 3.0, 5.0]), lam=4.0)
        # gives [2.5, 0.5]
    """
    raise NotImplementedError


def lasso_loss(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> float:
    """mse_loss plus the L1 penalty lam * sum(|w|).

    theta: (D + 1,). X: (N, D). y: (N,) real targets. lam >= 0. Returns one number.

    Example:
        lasso_loss(
            theta=np.array([1.0, 3.0, -0.5]),
            X=np.array([[1.0, 0.0], [0.0, 2.0], [1.0, 2.0]]),
            y=np.array([3.0, 2.0, 0.0]),
            lam=0.4,
        )
        # gives about 6.0667
    """
    raise NotImplementedError


def lasso_loss_grad(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The gradient of lasso_loss with respect to theta. Take the slope of |w| as 0 where w is 0.

    theta: (D + 1,). X: (N, D). y: (N,) real targets. lam >= 0. Returns (D + 1,).

    Example:
        lasso_loss_grad(
            theta=np.array([1.0, 3.0, -0.5]),
            X=np.array([[1.0, 0.0], [0.0, 2.0], [1.0, 2.0]]),
            y=np.array([3.0, 2.0, 0.0]),
            lam=0.4,
        )
        # gives about [1.3333, 3.0667, 0.9333]
    """
    raise NotImplementedError


def elastic_net_loss(
    theta: np.ndarray,
    X: np.ndarray,
    y: np.ndarray,
    lam: float,
    l1_ratio: float,
) -> float:
    """mse_loss plus l1_ratio * lam * sum(|w|) + (1 - l1_ratio) * lam/2 * sum(w**2).

    theta: (D + 1,). X: (N, D). y: (N,) real targets. lam >= 0. 0 <= l1_ratio <= 1.
    Returns one number.

    Example:
        elastic_net_loss(
            theta=np.array([1.0, -4.0]),
            X=np.array([[0.0], [1.0]]),
            y=np.array([0.0, 0.0]),
            lam=0.5,
            l1_ratio=0.25,
        )
        # gives 8.5
    """
    raise NotImplementedError


def elastic_net_loss_grad(
    theta: np.ndarray,
    X: np.ndarray,
    y: np.ndarray,
    lam: float,
    l1_ratio: float,
) -> np.ndarray:
    """The gradient of elastic_net_loss with respect to theta.

    theta: (D + 1,). X: (N, D). y: (N,) real targets. lam >= 0. 0 <= l1_ratio <= 1.
    Take the slope of |w| as 0 where w is 0. Returns (D + 1,).

    Example:
        elastic_net_loss_grad(
            theta=np.array([1.0, -4.0]),
            X=np.array([[0.0], [1.0]]),
            y=np.array([0.0, 0.0]),
            lam=0.5,
            l1_ratio=0.25,
        )
        # gives [-2, -4.625]
    """
    raise NotImplementedError


def sigmoid(t: np.ndarray) -> np.ndarray:
    """The logistic function 1 / (1 + exp(-t)) of each element.

    t: logits, with one or more axes. Returns the same shape.

    Example:
        sigmoid(t=np.array([-2.0, 0.0, 2.0]))
        # gives about [0.1192, 0.5, 0.8808]
    """
    raise NotImplementedError


def logistic_loss(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """The mean over samples of -y * log(p) - (1 - y) * log(1 - p), where p = sigmoid(z).

    theta: (D + 1,). X: (N, D). y: (N,) labels, each 0 or 1. Returns one number.
    It stays accurate where p rounds to 0 or 1: a logit of 1000 with y = 0 costs 1000.

    Example:
        logistic_loss(
            theta=np.array([-1.0, 2.0]),
            X=np.array([[0.0], [1.0], [2.0]]),
            y=np.array([0, 1, 0]),
        )
        # gives about 1.225
    """
    raise NotImplementedError


def logistic_loss_grad(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of logistic_loss with respect to theta.

    theta: (D + 1,). X: (N, D). y: (N,) labels, each 0 or 1. Returns (D + 1,).

    Example:
        logistic_loss_grad(
            theta=np.array([-1.0, 2.0]),
            X=np.array([[0.0], [1.0], [2.0]]),
            y=np.array([0, 1, 0]),
        )
        # gives about [0.3175, 0.5454]
    """
    raise NotImplementedError


def logistic_predict(theta: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The label 1 where sigmoid(z) >= 0.5, else 0. A logit of exactly 0 gives 1.

    theta: (D + 1,). X: (N, D). Returns (N,).

    Example:
        logistic_predict(theta=np.array([-1.0, 2.0]), X=np.array([[0.0], [0.6], [2.0]]))
        # gives [0, 1, 1]
    """
    raise NotImplementedError


def softmax_regression_loss(Theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> float:
    """The mean over samples of -log p[i, y[i]], plus the L2 penalty lam/2 * sum(Theta[1:]**2).

    p is the softmax of each row of the scores Theta[0] + X @ Theta[1:].
    Theta: (D + 1, C), with the biases in row 0 and C >= 2. X: (N, D).
    y: (N,) labels from 0 to C - 1; a class may be absent. lam >= 0. Returns one number.

    Example:
        softmax_regression_loss(
            Theta=np.array([[1.0, 0.0], [1.0, -1.0]]),
            X=np.array([[0.5], [-1.0], [2.0]]),
            y=np.array([1, 1, 0]),
            lam=0.1,
        )
        # gives about 0.9156
    """
    raise NotImplementedError


def softmax_regression_loss_grad(
    Theta: np.ndarray,
    X: np.ndarray,
    y: np.ndarray,
    lam: float,
) -> np.ndarray:
    """The gradient of softmax_regression_loss with respect to Theta.

    Theta: (D + 1, C), with the biases in row 0 and C >= 2. X: (N, D).
    y: (N,) labels from 0 to C - 1; a class may be absent. lam >= 0. Returns (D + 1, C).

    Example:
        softmax_regression_loss_grad(
            Theta=np.array([[1.0, 0.0], [1.0, -1.0]]),
            X=np.array([[0.5], [-1.0], [2.0]]),
            y=np.array([1, 1, 0]),
            lam=0.1,
        )
        # gives about [[0.381, -0.381], [0.1527, -0.1527]]
    """
    raise NotImplementedError


def cross_validate_ridge(X: np.ndarray, y: np.ndarray, lams: np.ndarray, k: int) -> np.ndarray:
    """The k-fold cross-validation error of ridge regression, for each lam in the order given.

    Cut the rows, unshuffled, into k consecutive folds, sized as by np.array_split: the first
    N % k folds have one row more. A fold's error is the mse_loss on its rows, with no penalty,
    of ridge_fit on all the other rows. A lam's error is the plain mean of its k fold errors.

    X: (N, D) and y: (N,), as for ridge_fit. lams: (L,), each from 1e-3 to 1e6. 2 <= k <= N.
    Returns (L,), unrounded and right to 1 part in 1e6.

    Example:
        cross_validate_ridge(
            X=np.array([[0.0], [1.0], [2.0], [3.0]]),
            y=np.array([0.0, 2.0, 1.0, 5.0]),
            lams=np.array([0.5, 3.0]),
            k=3,
        )
        # gives about [6.6317, 6.1512]
    """
    raise NotImplementedError
