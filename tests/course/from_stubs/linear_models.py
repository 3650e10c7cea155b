import numpy as np


def _output(theta, X):
    return theta[0] + X @ theta[1:]


def _backward(dz, X):
    return np.concatenate([dz.sum(axis=0, keepdims=True), X.T @ dz])


def _without_bias(theta):
    w = theta.copy()
    w[0] = 0
    return w


def polynomial_features(x, degree):
    return x[:, None] ** np.arange(1, degree + 1)


def mse_loss(theta, X, y):
    return np.mean((_output(theta, X) - y) ** 2)


def mse_loss_grad(theta, X, y):
    return _backward(2 * (_output(theta, X) - y) / len(y), X)


def ridge_loss(theta, X, y, lam):
    return mse_loss(theta, X, y) + lam / 2 * np.sum(theta[1:] ** 2)


def ridge_loss_grad(theta, X, y, lam):
    return mse_loss_grad(theta, X, y) + lam * _without_bias(theta)


def ridge_fit(X, y, lam):
    n, d = X.shape
    A = np.column_stack([np.ones(n), X])
    penalty = n * lam / 2 * np.eye(d + 1)
    penalty[0, 0] = 0
    return np.linalg.solve(A.T @ A + penalty, A.T @ y)


def lasso_loss(theta, X, y, lam):
    return mse_loss(theta, X, y) + lam * np.abs(theta[1:]).sum()


def lasso_loss_grad(theta, X, y, lam):
    return mse_loss_grad(theta, X, y) + lam * np.sign(_without_bias(theta))


def elastic_net_loss(theta, X, y, lam, l1_ratio):
    return l1_ratio * lasso_loss(theta, X, y, lam) + (1 - l1_ratio) * ridge_loss(theta, X, y, lam)


def elastic_net_loss_grad(theta, X, y, lam, l1_ratio):
    w = _without_bias(theta)
    return mse_loss_grad(theta, X, y) + lam * (l1_ratio * np.sign(w) + (1 - l1_ratio) * w)


def sigmoid(t):
    e = np.exp(-np.abs(t))
    return np.where(t >= 0, 1, e) / (1 + e)


def logistic_loss(theta, X, y):
    z = _output(theta, X)
    return np.mean(np.logaddexp(0, z) - y * z)


def logistic_loss_grad(theta, X, y):
    return _backward((sigmoid(_output(theta, X)) - y) / len(y), X)


def logistic_predict(theta, X):
    return (_output(theta, X) >= 0).astype(int)


def _log_probs(Theta, X):
    scores = _output(Theta, X)
    scores -= scores.max(axis=1, keepdims=True)
    return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))


def softmax_regression_loss(Theta, X, y, lam):
    return -_log_probs(Theta, X)[np.arange(len(y)), y].mean() + lam / 2 * np.sum(Theta[1:] ** 2)


def softmax_regression_loss_grad(Theta, X, y, lam):
    dscores = np.exp(_log_probs(Theta, X))
    dscores[np.arange(len(y)), y] -= 1
    return _backward(dscores / len(y), X) + lam * _without_bias(Theta)


def cross_validate_ridge(X, y, lams, k):
    errors = np.zeros(len(lams))
    for fold in np.array_split(np.arange(len(y)), k):
        X_train, y_train = np.delete(X, fold, axis=0), np.delete(y, fold)
        for i, lam in enumerate(lams):
            errors[i] += mse_loss(ridge_fit(X_train, y_train, lam), X[fold], y[fold])
    return errors / k
