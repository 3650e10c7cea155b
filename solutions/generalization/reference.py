"""Doing well on new data.

These hold for every function here:

- Arrays are float64, except that row numbers are integers. Rows are samples.
- theta holds the bias first and then the weights. The bias is never penalised.
- The length of any axis may be 1, unless a function says otherwise.
- Shapes are exact: "one number" is not an array of length 1, and (N,) is not (N, 1).
- No function changes its arguments. Gradients are derived by hand, not estimated.
- Use only numpy and the standard library, and start no other process.
"""

from collections.abc import Callable

import numpy as np


def split_data(
    X: np.ndarray, y: np.ndarray, order: np.ndarray, n_val: int, n_test: int
) -> tuple[np.ndarray, ...]:
    """Split the samples into a training, a validation and a test set.

    order holds the row numbers 0 to N - 1, already shuffled. Take the rows in that order. The last
    n_test of them are the test set, the n_val before those are the validation set, and all the
    earlier ones are the training set.

    X: (N, D). y, order: (N,). n_val >= 1 and n_test >= 1, and at least one row is left to train on.
    Returns (X_train, y_train, X_val, y_val, X_test, y_test).
    """
    n_train = len(y) - n_val - n_test
    train, val, test = np.split(order, [n_train, n_train + n_val])
    return X[train], y[train], X[val], y[val], X[test], y[test]


def polynomial_predict(theta: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The polynomial theta[0] + theta[1] * x + ... + theta[degree] * x**degree at each x.

    theta: (degree + 1,), with degree >= 1. x: (N,), from -1 to 1. Returns (N,).
    """
    return _powers(x, len(theta) - 1) @ theta


def polynomial_fit(x: np.ndarray, y: np.ndarray, degree: int, lam: float) -> np.ndarray:
    """The theta that minimises mean((polynomial_predict(theta, x) - y)**2) + lam/2 * sum(w**2).

    w means theta[1:]. Use the powers of x as they are, without rescaling them.
    x: (N,), from -1 to 1; values may repeat. y: (N,). 1 <= degree <= 12, and it may exceed N.
    1e-6 <= lam <= 1e3. Returns (degree + 1,), unrounded and right to 1 part in 1e6.
    Solve for it, with np.linalg if you like: gradient descent is too slow to get that close.
    """
    A = _powers(x, degree)
    penalised = np.diag(np.arange(degree + 1) > 0)
    return np.linalg.solve(A.T @ A + len(y) * lam / 2 * penalised, A.T @ y)


def validation_curve(
    x_train: np.ndarray,
    y_train: np.ndarray,
    x_val: np.ndarray,
    y_val: np.ndarray,
    degree: int,
    lams: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The training error and the validation error of a polynomial, for each lam in the order given.

    For each lam, run polynomial_fit on the training set alone. An error is the mean squared error
    of that fit on one of the two sets, with no penalty and no factor of 1/2.

    x_train, y_train: (N,). x_val, y_val: (V,). lams: (L,). All range as in polynomial_fit.
    Returns (train_errors, val_errors), both (L,), unrounded and right to 1 part in 1e6.
    """
    fits = [polynomial_fit(x_train, y_train, degree, lam) for lam in lams]
    train_errors = [_error(theta, x_train, y_train) for theta in fits]
    val_errors = [_error(theta, x_val, y_val) for theta in fits]
    return np.array(train_errors), np.array(val_errors)


def bias_variance(predictions: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """The squared bias and the variance of a method, from M models that it trained.

    predictions[m, i] is what model m predicts at point i, and truth[i] is the noise-free value.
    At each point, the squared bias is (the models' mean prediction - truth)**2, and the variance is
    the mean squared distance of the M predictions from their mean: it divides by M.

    predictions: (M, N). truth: (N,).
    Returns (squared_bias, variance): two numbers, each a mean over the N points.
    """
    squared_bias = (predictions.mean(axis=0) - truth) ** 2
    return squared_bias.mean(), predictions.var(axis=0).mean()


def train_early_stopping(
    grad_fn: Callable[[np.ndarray], np.ndarray],
    val_fn: Callable[[np.ndarray], float],
    w: np.ndarray,
    lr: float,
    patience: int,
    max_steps: int,
) -> tuple[np.ndarray, int]:
    """Run gradient descent, stop early, and restore the best weights.

    Step t = 1, 2, ... is w = w - lr * grad_fn(w), and val_fn(w) is the validation loss after it.
    The starting weights count as step 0, and are the first best. A step is the new best if its
    validation loss is strictly below the best so far, by however little. Stop after patience
    steps in a row without a new best, or after step max_steps, whichever comes first.

    w: (D,). lr > 0. patience >= 1. max_steps >= 0. A loss is finite, of any sign and size.
    Returns (best_w, best_step): the best weights, of shape (D,), and the number of their step.
    """
    best_w, best_step, best_loss = w, 0, val_fn(w)
    for step in range(1, max_steps + 1):
        w = w - lr * grad_fn(w)
        loss = val_fn(w)
        if loss < best_loss:
            best_w, best_step, best_loss = w, step, loss
        if step - best_step == patience:
            break
    return best_w, best_step


def l2_norm_penalty(w: np.ndarray, lam: float) -> float:
    """lam times the L2 norm of w, which is not squared: lam * sqrt(sum(w**2)).

    w: (D,), weights only, up to +-1000. lam >= 0. Returns one number.
    """
    return lam * np.linalg.norm(w)


def l2_norm_penalty_grad(w: np.ndarray, lam: float) -> np.ndarray:
    """The gradient of l2_norm_penalty with respect to w.

    w: (D,), weights only, up to +-1000. lam >= 0. Returns (D,).
    Where all of w is 0, use the subgradient 0. Any other w has its true gradient, even if its
    norm is only 1e-12.
    """
    if not w.any():
        return np.zeros(len(w))
    return lam * w / np.linalg.norm(w)


def descent_path(
    grad_fn: Callable[[np.ndarray], np.ndarray],
    w: np.ndarray,
    l1: float,
    l2: float,
    lr: float,
    steps: int,
    decay: float = 0.0,
) -> np.ndarray:
    """The weights that descent visits on a data loss plus l1 * sum(|w|) + l2/2 * sum(w**2).

    grad_fn(w) is the gradient of the data loss alone. Step t = 0, 1, ..., steps - 1 moves against
    the gradient of the whole loss, at the rate lr / (1 + decay * t). Take the slope of |w| as 0
    where w is 0. These are plain steps: a weight may cross 0.

    w: (D,), weights only. l1, l2, decay >= 0. lr > 0. steps >= 0.
    Returns (steps + 1, D): row 0 is the start, and row k holds the weights after k steps.
    """
    path = [w]
    for t in range(steps):
        w = w - lr / (1 + decay * t) * (grad_fn(w) + l1 * np.sign(w) + l2 * w)
        path.append(w)
    return np.array(path)


def elastic_net_sweep(
    w: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float, l1_ratio: float
) -> np.ndarray:
    """One sweep of coordinate descent on the elastic net's loss, for a model with no bias:

        mean((X @ w - y)**2) + l1_ratio * lam * sum(|w|) + (1 - l1_ratio) * lam/2 * sum(w**2)

    For j = 0, 1, ..., D - 1 in turn, set w[j] to the value that minimises this loss while the other
    weights stay fixed. Each update uses the new values of the weights before it.

    w: (D,). X: (N, D), and D may exceed N. A column of zeros gets the weight 0. y: (N,).
    lam > 0. 0 <= l1_ratio <= 1. Returns the new weights, (D,).
    """
    w = w.copy()
    for j, column in enumerate(X.T):
        w[j] = 0
        pull = 2 * np.mean(column * (y - X @ w))
        excess = abs(pull) - l1_ratio * lam
        if excess > 0:
            w[j] = np.sign(pull) * excess / (2 * np.mean(column**2) + (1 - l1_ratio) * lam)
    return w


def elastic_net_fit(
    X: np.ndarray, y: np.ndarray, lam: float, l1_ratio: float, sweeps: int
) -> np.ndarray:
    """Fit the elastic net with a bias, by coordinate descent.

    Subtract its mean from y and from each column of X, and rescale nothing. On that centred data,
    start from w = 0 and run elastic_net_sweep exactly `sweeps` times. Then choose the bias that
    minimises the mean squared error of bias + X @ w on the data as it was given.

    X, y, lam and l1_ratio are as for elastic_net_sweep; columns may be constant or equal.
    sweeps >= 1. Returns theta, (D + 1,).
    """
    means = X.mean(axis=0)
    w = np.zeros(len(means))
    for _ in range(sweeps):
        w = elastic_net_sweep(w, X - means, y - y.mean(), lam, l1_ratio)
    return np.append(y.mean() - means @ w, w)


def fit_and_predict(X_train: np.ndarray, y_train: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """Learn from the training set in any way that you like, and predict the targets of X_new.

    The targets are a bias, plus a linear function of a few features, plus noise. The other features
    are useless. Every feature has a mean of about 0 and a spread of about 1.

    X_train: (60, 120). y_train: (60,). X_new: (200, 120). Returns (200,).
    The mark depends on R2 = 1 - mean((predictions - targets)**2) / variance(targets). It is 0 up to
    an R2 of 0.5, and rises in a straight line to full marks at 0.9. Grading uses new data of the
    same kind, in which other features matter. You have 5 seconds of computing, so keep to a few
    hundred sweeps in all.
    """
    cut = 3 * len(y_train) // 4

    def validation_error(lam: float) -> float:
        theta = elastic_net_fit(X_train[:cut], y_train[:cut], lam, 0.9, 20)
        return np.mean((theta[0] + X_train[cut:] @ theta[1:] - y_train[cut:]) ** 2)

    theta = elastic_net_fit(X_train, y_train, min([0.1, 0.2, 0.4], key=validation_error), 0.9, 30)
    return theta[0] + X_new @ theta[1:]


def _powers(x: np.ndarray, degree: int) -> np.ndarray:
    return x[:, None] ** np.arange(degree + 1)


def _error(theta: np.ndarray, x: np.ndarray, y: np.ndarray) -> float:
    return np.mean((polynomial_predict(theta, x) - y) ** 2)
