import itertools

import numpy as np


def split_data(X, y, order, n_val, n_test):
    rows = list(order)
    test = [rows.pop() for _ in range(n_test)][::-1]
    val = [rows.pop() for _ in range(n_val)][::-1]
    return X[rows], y[rows], X[val], y[val], X[test], y[test]


def polynomial_predict(theta, x):
    return sum(weight * x**power for power, weight in enumerate(theta))


def polynomial_fit(x, y, degree, lam):
    features = np.column_stack([x**power for power in range(1, degree + 1)])
    centre = features.mean(axis=0)
    F = features - centre
    hessian = 2 / len(x) * F.T @ F + lam * np.identity(degree)
    w = np.linalg.inv(hessian) @ (2 / len(x) * F.T @ (y - y.mean()))
    return np.insert(w, 0, y.mean() - centre.dot(w))


def validation_curve(x_train, y_train, x_val, y_val, degree, lams):
    errors = np.empty((2, lams.size))
    for k, lam in enumerate(lams):
        theta = polynomial_fit(x_train, y_train, degree, lam)
        errors[0, k] = np.average((y_train - polynomial_predict(theta, x_train)) ** 2)
        errors[1, k] = np.average((y_val - polynomial_predict(theta, x_val)) ** 2)
    return errors[0], errors[1]


def bias_variance(predictions, truth):
    average = np.mean(predictions, axis=0, keepdims=True)
    return float(np.mean((average - truth) ** 2)), float(np.mean((predictions - average) ** 2))


def train_early_stopping(grad_fn, val_fn, w, lr, patience, max_steps):
    best = {"loss": float("inf")}
    for t in itertools.count():
        loss = val_fn(w)
        if loss < best["loss"]:
            best = {"loss": loss, "w": np.copy(w), "step": t}
        if t >= max_steps or t >= best["step"] + patience:
            break
        w = w - lr * grad_fn(w)
    return best["w"], best["step"]


def l2_norm_penalty(w, lam):
    return lam * np.sqrt(np.sum(w**2))


def l2_norm_penalty_grad(w, lam):
    norm = l2_norm_penalty(w, 1.0)
    return np.divide(lam * w, norm, out=np.zeros(w.shape), where=norm > 0)


def descent_path(grad_fn, w, l1, l2, lr, steps, decay=0.0):
    def step(v, t):
        slope = grad_fn(v) + l2 * v + l1 * np.sign(v)
        return v - slope * (lr / (1 + decay * t))

    return np.stack(list(itertools.accumulate(range(steps), step, initial=w)))


def elastic_net_sweep(w, X, y, lam, l1_ratio):
    gram, moments = 2 * X.T @ X / len(X), 2 * X.T @ y / len(X)
    w = w.astype(float)
    for j in range(w.size):
        rho = moments[j] - gram[j] @ w + gram[j, j] * w[j]
        shrunk = np.sign(rho) * max(abs(rho) - lam * l1_ratio, 0)
        w[j] = shrunk / (gram[j, j] + lam * (1 - l1_ratio)) if gram[j, j] else 0
    return w


def elastic_net_fit(X, y, lam, l1_ratio, sweeps):
    Xc, yc = X - np.mean(X, axis=0), y - np.mean(y)
    w = np.zeros(X.shape[1])
    while sweeps:
        w, sweeps = elastic_net_sweep(w, Xc, yc, lam, l1_ratio), sweeps - 1
    return np.hstack([np.mean(y - X @ w), w])


def fit_and_predict(X_train, y_train, X_new):
    held = np.arange(len(y_train)) % 4 == 0
    errors = {}
    for lam in (0.03, 0.1, 0.3, 1.0):
        bias, *w = elastic_net_fit(X_train[~held], y_train[~held], lam, 1.0, 25)
        errors[lam] = np.sum((bias + X_train[held] @ w - y_train[held]) ** 2)
    bias, *w = elastic_net_fit(X_train, y_train, min(errors, key=errors.get), 1.0, 50)
    return bias + X_new @ w
