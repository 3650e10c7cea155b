"""A right answer with no column of ones: centred fits by SVD, tanh, and labels of -1 and 1."""

import numpy as np


def polynomial_features(x, degree):
    return np.vander(x, degree + 1, increasing=True)[:, 1:]


def output(theta, X):
    return np.dot(X, theta[1:]) + theta[0]


def backward(slopes, X):
    dw = np.einsum("nd,n...->d...", X, slopes) / len(X)
    return np.concatenate([slopes.mean(axis=0, keepdims=True), dw])


def mse_loss(theta, X, y):
    return float(np.linalg.norm(y - output(theta, X)) ** 2 / y.size)


def mse_loss_grad(theta, X, y):
    return 2 * (backward(output(theta, X), X) - backward(y, X))


def elastic_net_loss(theta, X, y, lam, l1_ratio):
    w = theta[1:]
    penalty = l1_ratio * np.linalg.norm(w, 1) + 0.5 * (1 - l1_ratio) * (w @ w)
    return mse_loss(theta, X, y) + lam * penalty


def elastic_net_loss_grad(theta, X, y, lam, l1_ratio):
    w = theta[1:]
    slopes = l1_ratio * (1.0 * (w > 0) - (w < 0)) + (1 - l1_ratio) * w
    return mse_loss_grad(theta, X, y) + np.r_[0, lam * slopes]


def ridge_loss(theta, X, y, lam):
    return elastic_net_loss(theta, X, y, lam, 0)


def ridge_loss_grad(theta, X, y, lam):
    return elastic_net_loss_grad(theta, X, y, lam, 0)


def lasso_loss(theta, X, y, lam):
    return elastic_net_loss(theta, X, y, lam, 1)


def lasso_loss_grad(theta, X, y, lam):
    return elastic_net_loss_grad(theta, X, y, lam, 1)


def ridge_fit(X, y, lam):
    centre = X.mean(axis=0)
    U, s, Vt = np.linalg.svd(X - centre, full_matrices=False)
    w = Vt.T @ (s / (s**2 + 0.5 * lam * len(X)) * (U.T @ (y - y.mean())))
    return np.r_[y.mean() - centre @ w, w]


def sigmoid(t):
    return 0.5 + 0.5 * np.tanh(t / 2)


def logistic_loss(theta, X, y):
    return np.logaddexp(0, (1 - 2 * y) * output(theta, X)).sum() / len(y)


def logistic_loss_grad(theta, X, y):
    signs = 2 * y - 1
    return backward(-signs / (1 + np.exp(signs * output(theta, X))), X)


def logistic_predict(theta, X):
    return sigmoid(output(theta, X)) >= 0.5


def softmax_regression_loss(Theta, X, y, lam):
    scores = output(Theta, X)
    true = np.take_along_axis(scores, y[:, None], axis=1)
    return (
        np.logaddexp.reduce(scores - true, axis=1).mean() + lam * np.vdot(Theta[1:], Theta[1:]) / 2
    )


def softmax_regression_loss_grad(Theta, X, y, lam):
    scores = output(Theta, X)
    p = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
    grad = backward(p - np.eye(Theta.shape[1])[y], X)
    grad[1:] += lam * Theta[1:]
    return grad


def cross_validate_ridge(X, y, lams, k):
    fold_of = np.sort(np.arange(len(y)) % k)
    errors = np.zeros(len(lams))
    for held in fold_of == np.arange(k)[:, None]:
        A = np.insert(X[~held], 0, 1, axis=1)
        penalised = np.diag(np.arange(A.shape[1]) > 0)
        for i, lam in enumerate(lams):
            theta = np.linalg.pinv(2 * A.T @ A / len(A) + lam * penalised) @ A.T @ y[~held]
            errors[i] += mse_loss(2 * theta / len(A), X[held], y[held]) / k
    return errors
