"""Right answers with plain loops."""

import math

import numpy as np


def split_data(X, y, order, n_val, n_test):
    sets = [[], [], [], [], [], []]
    for place, row in enumerate(order):
        left = len(order) - place
        which = 4 if left <= n_test else 2 if left <= n_test + n_val else 0
        sets[which].append(X[row])
        sets[which + 1].append(y[row])
    return tuple(np.array(each) for each in sets)


def polynomial_predict(theta, x):
    total = np.zeros(len(x))
    for coefficient in theta[::-1]:
        total = total * x + coefficient
    return total


def polynomial_fit(x, y, degree, lam):
    size = degree + 1
    matrix, right = np.zeros((size, size)), np.zeros(size)
    for j in range(size):
        right[j] = 2 * np.mean(x**j * y)
        for k in range(size):
            matrix[j, k] = 2 * np.mean(x ** (j + k)) + (lam if j == k > 0 else 0)
    return np.linalg.solve(matrix, right)


def validation_curve(x_train, y_train, x_val, y_val, degree, lams):
    errors = [], []
    for lam in lams:
        theta = polynomial_fit(x_train, y_train, degree, lam)
        for found, x, y in zip(errors, (x_train, x_val), (y_train, y_val)):
            misses = polynomial_predict(theta, x) - y
            found.append(sum(miss * miss for miss in misses) / len(y))
    return errors


def bias_variance(predictions, truth):
    M, N = predictions.shape
    squared_bias = variance = 0.0
    for i in range(N):
        centre = sum(predictions[:, i]) / M
        squared_bias += (centre - truth[i]) ** 2 / N
        variance += sum((value - centre) ** 2 for value in predictions[:, i]) / (M * N)
    return squared_bias, variance


def train_early_stopping(grad_fn, val_fn, w, lr, patience, max_steps):
    w = w.copy()
    best, lowest, step, waited = (w.copy(), 0), val_fn(w), 0, 0
    while step < max_steps and waited < patience:
        w -= lr * grad_fn(w)
        step += 1
        waited += 1
        if val_fn(w) < lowest:
            best, lowest, waited = (w.copy(), step), val_fn(w), 0
    return best


def l2_norm_penalty(w, lam):
    return lam * math.sqrt(sum(value * value for value in w))


def l2_norm_penalty_grad(w, lam):
    length = math.hypot(*w)
    return [lam * value / length if length else 0.0 for value in w]


def descent_path(grad_fn, w, l1, l2, lr, steps, decay=0.0):
    path = np.zeros((steps + 1, len(w)))
    path[0] = w
    for t in range(steps):
        data = grad_fn(path[t])
        for j, value in enumerate(path[t]):
            corner = l1 if value > 0 else -l1 if value < 0 else 0
            path[t + 1, j] = value - lr * (data[j] + corner + l2 * value) / (1 + decay * t)
    return path


def elastic_net_sweep(w, X, y, lam, l1_ratio):
    N, D = X.shape
    new, limit = [float(value) for value in w], lam * l1_ratio
    for j in range(D):
        others = np.delete(X, j, axis=1) @ np.delete(new, j)
        rho = 2 / N * sum(X[:, j] * (y - others))
        curvature = 2 / N * sum(X[:, j] ** 2) + lam * (1 - l1_ratio)
        if rho > limit:
            new[j] = (rho - limit) / curvature
        elif rho < -limit:
            new[j] = (rho + limit) / curvature
        else:
            new[j] = 0.0
    return np.array(new)


def elastic_net_fit(X, y, lam, l1_ratio, sweeps):
    centred = np.column_stack([column - sum(column) / len(y) for column in X.T])
    w = np.zeros(X.shape[1])
    for _ in range(sweeps):
        w = elastic_net_sweep(w, centred, y - sum(y) / len(y), lam, l1_ratio)
    return np.array([np.mean(y - X @ w), *w])


def fit_and_predict(X_train, y_train, X_new):
    """Adds features one at a time, each the one that lowers the error most."""
    ones, chosen, error = np.ones((len(y_train), 1)), [], np.var(y_train)

    def fit(columns):
        A = np.hstack([ones, X_train[:, columns]])
        theta = np.linalg.lstsq(A, y_train, rcond=None)[0]
        return np.mean((A @ theta - y_train) ** 2), theta

    while len(chosen) < 10:
        lowest, best = min((fit([*chosen, j])[0], j) for j in range(X_train.shape[1]))
        if lowest > 0.8 * error and len(chosen) >= 6:
            break
        chosen, error = [*chosen, best], lowest
    theta = fit(chosen)[1]
    return [theta[0] + row[chosen] @ theta[1:] for row in X_new]
