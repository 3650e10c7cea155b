"""Right answers by other routes: library calls, identities and running residuals."""

import numpy as np
from numpy.polynomial import polynomial


def split_data(X, y, order, n_val, n_test):
    X, y = X[order], y[order]
    parts = slice(-n_val - n_test), slice(-n_val - n_test, -n_test), slice(-n_test, None)
    return [array[part] for part in parts for array in (X, y)]


def polynomial_predict(theta, x):
    return polynomial.polyval(x, theta)


def polynomial_fit(x, y, degree, lam):
    # The penalty is the squared error of extra rows whose targets are 0.
    extra = np.sqrt(len(x) * lam / 2) * np.eye(degree + 1)[1:]
    rows = np.vstack([polynomial.polyvander(x, degree), extra])
    return np.linalg.lstsq(rows, np.r_[y, np.zeros(degree)], rcond=None)[0]


def validation_curve(x_train, y_train, x_val, y_val, degree, lams):
    fits = np.column_stack([polynomial_fit(x_train, y_train, degree, lam) for lam in lams])
    sets = (x_train, y_train), (x_val, y_val)
    return tuple(np.square(polynomial.polyval(x, fits) - y).mean(axis=1) for x, y in sets)


def bias_variance(predictions, truth):
    errors = predictions - truth
    squared_bias = np.square(errors.mean(axis=0)).mean()
    return squared_bias, np.square(errors).mean() - squared_bias


def train_early_stopping(grad_fn, val_fn, w, lr, patience, max_steps):
    visited, losses = [w], [val_fn(w)]
    while len(losses) <= min(max_steps, np.argmin(losses) + patience):
        visited.append(visited[-1] - lr * grad_fn(visited[-1]))
        losses.append(val_fn(visited[-1]))
    return visited[np.argmin(losses)], np.argmin(losses)


def l2_norm_penalty(w, lam):
    return (lam**2 * (w @ w)) ** 0.5


def l2_norm_penalty_grad(w, lam):
    return lam * w * ((w @ w) or 1) ** -0.5


def descent_path(grad_fn, w, l1, l2, lr, steps, decay=0.0):
    visited = [w]
    for rate in lr / (1 + decay * np.arange(steps)):
        w = (1 - rate * l2) * w - rate * grad_fn(w) - rate * l1 * np.sign(w)
        visited.append(w)
    return np.vstack(visited)


def elastic_net_sweep(w, X, y, lam, l1_ratio):
    w, residual = np.array(w, dtype=float), y - X @ w
    limit, ridge = len(y) * lam / 2 * np.array([l1_ratio, 1 - l1_ratio])
    for j, column in enumerate(X.T):
        residual = residual + w[j] * column
        overlap = column @ residual
        w[j] = (overlap - np.clip(overlap, -limit, limit)) / ((column @ column + ridge) or 1)
        residual = residual - w[j] * column
    return w


def elastic_net_fit(X, y, lam, l1_ratio, sweeps):
    centring = np.eye(len(y)) - 1 / len(y)
    w = np.zeros(X.shape[1])
    for _ in range(sweeps):
        w = elastic_net_sweep(w, centring @ X, centring @ y, lam, l1_ratio)
    return np.r_[(y - X @ w).mean(), w]


def fit_and_predict(X_train, y_train, X_new):
    # The lasso, as ridge regression in which each weight's penalty follows its last size.
    centre, sizes = X_train.mean(axis=0), np.ones(X_train.shape[1])
    X, y = X_train - centre, y_train - y_train.mean()
    for _ in range(60):
        w = sizes * (X.T @ np.linalg.solve(X * sizes @ X.T + 0.1 * len(y) * np.eye(len(y)), y))
        sizes = np.abs(w)
    return y_train.mean() + (X_new - centre) @ w
