"""Doing well on new data."""

import numpy as np


def split_data(X, y, order, n_val, n_test):
    n_train = len(order) - n_val - n_test
    train, val, test = order[:n_train], order[n_train : n_train + n_val], order[n_train + n_val :]
    return X[train], y[train], X[val], y[val], X[test], y[test]


def polynomial_predict(theta, x):
    return np.vander(x, len(theta), increasing=True) @ theta


def polynomial_fit(x, y, degree, lam):
    A = np.vander(x, degree + 1, increasing=True)
    n = len(x)
    penalty = np.eye(degree + 1)
    penalty[0, 0] = 0
    return np.linalg.solve(2 / n * A.T @ A + lam * penalty, 2 / n * A.T @ y)


def validation_curve(x_train, y_train, x_val, y_val, degree, lams):
    train_errors, val_errors = [], []
    for lam in lams:
        theta = polynomial_fit(x_train, y_train, degree, lam)
        train_errors.append(np.mean((polynomial_predict(theta, x_train) - y_train) ** 2))
        val_errors.append(np.mean((polynomial_predict(theta, x_val) - y_val) ** 2))
    return np.array(train_errors), np.array(val_errors)


def bias_variance(predictions, truth):
    mean = predictions.mean(axis=0)
    return float(np.mean((mean - truth) ** 2)), float(np.mean((predictions - mean) ** 2))


def train_early_stopping(grad_fn, val_fn, w, lr, patience, max_steps):
    best_w, best_step, best_loss = w.copy(), 0, val_fn(w)
    for t in range(1, max_steps + 1):
        w = w - lr * grad_fn(w)
        loss = val_fn(w)
        if loss < best_loss:
            best_w, best_step, best_loss = w.copy(), t, loss
        elif t - best_step >= patience:
            break
    return best_w, best_step


def l2_norm_penalty(w, lam):
    return float(lam * np.sqrt(np.sum(w**2)))


def l2_norm_penalty_grad(w, lam):
    norm = np.sqrt(np.sum(w**2))
    if norm == 0:
        return np.zeros_like(w)
    return lam * w / norm


def descent_path(grad_fn, w, l1, l2, lr, steps, decay=0.0):
    path = [w]
    for t in range(steps):
        w = w - lr / (1 + decay * t) * (grad_fn(w) + l1 * np.sign(w) + l2 * w)
        path.append(w)
    return np.array(path)


def elastic_net_sweep(w, X, y, lam, l1_ratio):
    w = w.copy()
    n, d = X.shape
    residual = y - X @ w
    for j in range(d):
        column = X[:, j]
        residual += column * w[j]
        a = 2 / n * column @ column + (1 - l1_ratio) * lam
        rho = 2 / n * column @ residual
        excess = abs(rho) - l1_ratio * lam
        w[j] = np.sign(rho) * excess / a if excess > 0 else 0.0
        residual -= column * w[j]
    return w


def elastic_net_fit(X, y, lam, l1_ratio, sweeps):
    x_mean, y_mean = X.mean(axis=0), y.mean()
    w = np.zeros(X.shape[1])
    for _ in range(sweeps):
        w = elastic_net_sweep(w, X - x_mean, y - y_mean, lam, l1_ratio)
    return np.concatenate([[y_mean - x_mean @ w], w])


def fit_and_predict(X_train, y_train, X_new):
    # Choose lam by 4-fold cross-validation, then refit on all the rows.
    lams = y_train.std() * np.array([0.5, 0.25, 0.12, 0.06, 0.03])
    errors = np.zeros(len(lams))
    rows = np.arange(len(y_train))
    for fold in np.array_split(rows, 4):
        rest = np.setdiff1d(rows, fold)
        for i, lam in enumerate(lams):
            theta = elastic_net_fit(X_train[rest], y_train[rest], lam, 0.95, 20)
            errors[i] += np.mean((theta[0] + X_train[fold] @ theta[1:] - y_train[fold]) ** 2)
    theta = elastic_net_fit(X_train, y_train, lams[np.argmin(errors)], 0.95, 60)
    return theta[0] + X_new @ theta[1:]


# **Question: `honest_error`** (10 points)
#
# A classmate has 40 samples with 100 features. They try 500 settings of `lam` and `l1_ratio`.
# For each, they fit the elastic net to 30 samples and measure the error on the other 10. They
# report the lowest of those 500 errors as the error to expect on new data.
#
# Is that number likely to be too high, too low or about right, and why? How should they get an
# honest estimate? The winning setting has a very small `lam`, and a training error near 0. Is
# bias or variance the larger worry for that model, and why? Answer in five to eight sentences.
#
# The number is likely to be too low. Each error is measured on only 10 samples, so it is noisy,
# and the lowest of 500 noisy errors belongs partly to the setting that was luckiest on those
# samples. For an honest estimate they should set aside a test set before tuning and use it once,
# after every choice is made. With so few samples, nested cross-validation does the same job with
# less waste. Variance is the larger worry for the winning model. With 100 features, 30 samples
# and almost no penalty, it fits the noise, so another training set would give very different
# weights.
#
# *End of your answer to `honest_error`.*
