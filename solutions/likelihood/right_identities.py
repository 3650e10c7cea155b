"""A right answer from other identities: expanded squares, tanh, tables, quadrature and phasors."""

import numpy as np

LOG_FACTORIALS = np.concatenate([[0.0], np.cumsum(np.log(np.arange(1, 1001)))])


def log_likelihood(probs):
    mantissas, exponents = np.frexp(probs)
    return float(np.log2(mantissas).sum() + exponents.sum()) * np.log(2)


def variance_mle(mu, y):
    return (y @ y - 2 * (y @ mu) + mu @ mu) / y.size


def gaussian_nll(mu, sigma, y):
    return np.log(sigma) + np.log(np.sqrt(2 * np.pi)) + 0.5 * variance_mle(mu, y) * sigma**-2


def gaussian_nll_grad(mu, sigma, y):
    precision = 1 / (sigma * sigma)
    by_variance = 0.5 * precision * (1 - precision * np.linalg.norm(y - mu) ** 2 / y.size)
    return (precision * mu - precision * y) / y.size, np.array(2 * sigma * by_variance)


def heteroscedastic_nll(outputs, y):
    variance = np.exp(outputs[:, 1])
    logs = np.log(1 / np.sqrt(2 * np.pi * variance)) - np.square(y - outputs[:, 0]) / (2 * variance)
    return -logs.sum() / y.size


def heteroscedastic_nll_grad(outputs, y):
    variance, residual = np.exp(outputs[:, 1]), y - outputs[:, 0]
    grad = np.empty_like(outputs)
    grad[:, 0] = -residual / variance
    grad[:, 1] = variance * (0.5 / variance - 0.5 * residual**2 / variance**2)
    return grad * (1 / y.size)


def bernoulli_nll(logits, y):
    return np.mean(np.maximum(logits, 0) - logits * y + np.log1p(np.exp(-np.abs(logits))))


def bernoulli_nll_grad(logits, y):
    return (np.tanh(logits / 2) + 1 - 2 * y) / (2 * y.size)


def categorical_nll(probs, y):
    return -np.log((probs * np.eye(probs.shape[1])[y]).sum(axis=1)).mean()


def poisson_nll(log_rate, y):
    rate = np.exp(log_rate)
    return (rate.sum() - y @ np.log(rate) + LOG_FACTORIALS[y].sum()) / y.size


def poisson_nll_grad(log_rate, y):
    rate = np.exp(log_rate)
    return (1 - y / rate) * rate / y.size


def von_mises_nll(mu, kappa, y):
    circle = np.linspace(0, 2 * np.pi, 512, endpoint=False)
    area = 2 * np.pi * np.exp(kappa * (np.cos(circle) - 1)).mean()
    return np.log(area) + 2 * kappa * np.mean(np.sin((y - mu) / 2) ** 2)


def von_mises_nll_grad(mu, kappa, y):
    return kappa / y.size * (np.exp(1j * mu) / np.exp(1j * y)).imag


def multi_output_nll(outputs, targets):
    unit_variance = np.stack([outputs[:, 0], np.zeros(len(outputs))], axis=1)
    return (
        poisson_nll(outputs[:, 2], np.rint(targets[:, 2]).astype(np.intp))
        + bernoulli_nll(outputs[:, 1], targets[:, 1])
        + heteroscedastic_nll(unit_variance, targets[:, 0])
    )


def point_estimates(outputs):
    modes = outputs.copy()
    modes[:, 1] = 1 / (1 + np.exp(-outputs[:, 1])) >= 0.5
    modes[:, 2] = np.ceil(np.exp(outputs[:, 2])) - 1
    return modes


def entropy(q):
    return -np.log(q**q).sum()


def kl_divergence(q, p):
    return -q @ np.log(np.where(q == 0, 1, p)) - entropy(q)
