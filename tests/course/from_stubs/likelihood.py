import math

import numpy as np

LOG_2PI = math.log(2 * math.pi)


def _log(p):
    with np.errstate(divide="ignore"):
        return np.log(p)


def log_likelihood(probs):
    return _log(probs).sum()


def gaussian_nll(mu, sigma, y):
    return np.mean((y - mu) ** 2) / (2 * sigma**2) + np.log(sigma) + LOG_2PI / 2


def gaussian_nll_grad(mu, sigma, y):
    return (mu - y) / (sigma**2 * len(y)), 1 / sigma - np.mean((y - mu) ** 2) / sigma**3


def variance_mle(mu, y):
    return np.mean((y - mu) ** 2)


def heteroscedastic_nll(outputs, y):
    mu, log_var = outputs.T
    return np.mean((y - mu) ** 2 * np.exp(-log_var) + log_var + LOG_2PI) / 2


def heteroscedastic_nll_grad(outputs, y):
    mu, log_var = outputs.T
    precision = np.exp(-log_var)
    return np.column_stack([(mu - y) * precision, (1 - (y - mu) ** 2 * precision) / 2]) / len(y)


def bernoulli_nll(logits, y):
    return np.mean(np.logaddexp(0, logits) - y * logits)


def bernoulli_nll_grad(logits, y):
    return (np.exp(-np.logaddexp(0, -logits)) - y) / len(y)


def categorical_nll(probs, y):
    return -_log(probs[np.arange(len(y)), y]).mean()


def poisson_nll(log_rate, y):
    log_factorial = np.array([math.lgamma(count + 1) for count in y])
    return np.mean(np.exp(log_rate) - y * log_rate + log_factorial)


def poisson_nll_grad(log_rate, y):
    return (np.exp(log_rate) - y) / len(y)


def von_mises_nll(mu, kappa, y):
    return LOG_2PI + np.log(np.i0(kappa)) - kappa * np.cos(y - mu).mean()


def von_mises_nll_grad(mu, kappa, y):
    return kappa * np.sin(mu - y) / len(y)


def multi_output_nll(outputs, targets):
    return (
        gaussian_nll(outputs[:, 0], 1.0, targets[:, 0])
        + bernoulli_nll(outputs[:, 1], targets[:, 1])
        + poisson_nll(outputs[:, 2], targets[:, 2])
    )


def point_estimates(outputs):
    mean, logit, log_rate = outputs.T
    return np.column_stack([mean, logit >= 0, np.floor(np.exp(log_rate))])


def entropy(q):
    q = q[q > 0]
    return -np.sum(q * np.log(q))


def kl_divergence(q, p):
    used = q > 0
    return np.sum(q[used] * (np.log(q[used]) - _log(p[used])))
