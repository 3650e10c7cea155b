"""Building a loss from a distribution.

These hold for every function here:

- Arrays are float64 and rows are samples. Labels and counts are integer arrays unless stated.
- Each `_nll` is the mean over samples of the negative log-likelihood, with every constant included.
- N and K may be 1, C is at least 2, and there may be 2,000 samples. Logarithms are natural.
- Results stay accurate for logits and real targets up to +-1000, log rates and log variances up
  to +-20, sigma from 1e-4 to 1e4, counts from 0 to 1,000 and given probabilities down to
  1e-300. A density that you compute may underflow to 0. Do not clip or add a small constant.
- Shapes are exact: "one number" is not an array of length 1.
- No function changes its arguments. Gradients are derived by hand, not estimated.
- Use only numpy and the standard library, and start no other process.
"""

import math

import numpy as np


def log_likelihood(probs: np.ndarray) -> float:
    """The logarithm of the product of probs, accurate even where that product underflows to 0.

    probs: (N,), each from 0 to 1. A probability of 0 gives minus infinity. Returns one number.
    """
    return np.sum(np.log(probs))


def gaussian_nll(mu: np.ndarray, sigma: float, y: np.ndarray) -> float:
    """The mean of -log p(y[i]), where p is Gaussian with mean mu[i] and standard deviation sigma.

    p(y) = exp(-(y - mu)**2 / (2 * sigma**2)) / sqrt(2 * pi * sigma**2)

    mu, y: (N,). sigma: one positive number. Returns one number.
    """
    return np.log(2 * np.pi * sigma**2) / 2 + np.mean((y - mu) ** 2) / (2 * sigma**2)


def gaussian_nll_grad(mu: np.ndarray, sigma: float, y: np.ndarray) -> tuple[np.ndarray, float]:
    """The gradient of gaussian_nll with respect to mu and to sigma (not to the variance).

    mu, y: (N,). sigma: one positive number. Returns (dmu, dsigma): shape (N,), and one number.
    """
    error = mu - y
    return error / sigma**2 / len(y), 1 / sigma - np.mean(error**2) / sigma**3


def variance_mle(mu: np.ndarray, y: np.ndarray) -> float:
    """The variance sigma**2 that minimises gaussian_nll(mu, sigma, y), or 0 if mu equals y.

    mu, y: (N,). Returns one number.
    """
    return np.mean((y - mu) ** 2)


def heteroscedastic_nll(outputs: np.ndarray, y: np.ndarray) -> float:
    """The mean of -log p(y[i]), where each sample has a Gaussian of its own.

    outputs: (N, 2); column 0 is the mean and column 1 the log variance, log(sigma**2).
    y: (N,). Returns one number.
    """
    mu, log_var = outputs.T
    return np.mean(np.log(2 * np.pi) + log_var + (y - mu) ** 2 * np.exp(-log_var)) / 2


def heteroscedastic_nll_grad(outputs: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of heteroscedastic_nll with respect to the outputs.

    outputs: (N, 2), means and log variances. y: (N,). Returns (N, 2).
    """
    mu, log_var = outputs.T
    dmu = (mu - y) * np.exp(-log_var)
    dlog_var = (1 - (mu - y) * dmu) / 2
    return np.column_stack([dmu, dlog_var]) / len(y)


def bernoulli_nll(logits: np.ndarray, y: np.ndarray) -> float:
    """The mean of -log p(y[i]), where p(1) = 1 / (1 + exp(-logits[i])) and p(0) = 1 - p(1).

    logits: (N,). y: (N,) labels, each 0 or 1. Returns one number, which is always finite.
    """
    return np.mean(np.logaddexp(0, logits) - y * logits)


def bernoulli_nll_grad(logits: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of bernoulli_nll with respect to the logits.

    logits: (N,). y: (N,) labels, each 0 or 1. Returns (N,).
    """
    sigmoid = np.exp(-np.logaddexp(0, -logits))
    return (sigmoid - y) / len(y)


def categorical_nll(probs: np.ndarray, y: np.ndarray) -> float:
    """The mean of -log p(y[i]), where row i of probs gives the probability of each class.

    probs: (N, C), and each row is already a distribution. y: (N,) labels from 0 to C - 1.
    A probability of 0 gives infinity if it is the label's, and has no effect otherwise.
    Returns one number.
    """
    return -log_likelihood(probs[np.arange(len(y)), y]) / len(y)


def poisson_nll(log_rate: np.ndarray, y: np.ndarray) -> float:
    """The mean of -log p(y[i]), where p is Poisson with rate exp(log_rate[i]).

    p(y) = rate**y * exp(-rate) / y!

    log_rate: (N,). y: (N,) counts from 0 to 1,000. Do not approximate y!. Returns one number.
    """
    log_factorials = np.array([math.lgamma(count + 1) for count in y])
    return np.mean(np.exp(log_rate) - y * log_rate + log_factorials)


def poisson_nll_grad(log_rate: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of poisson_nll with respect to log_rate.

    log_rate: (N,). y: (N,) counts from 0 to 1,000. Returns (N,).
    """
    return (np.exp(log_rate) - y) / len(y)


def von_mises_nll(mu: np.ndarray, kappa: float, y: np.ndarray) -> float:
    """The mean of -log p(y[i]), where p is von Mises with direction mu[i] and concentration kappa.

    p(y) = exp(kappa * cos(y - mu)) / (2 * pi * I0(kappa)), and np.i0 is the Bessel function I0.

    mu, y: (N,) angles in radians, not limited to one turn. kappa: one number, 0 < kappa <= 500.
    Returns one number, which is always finite.
    """
    return np.log(2 * np.pi * np.i0(kappa)) - kappa * np.mean(np.cos(y - mu))


def von_mises_nll_grad(mu: np.ndarray, kappa: float, y: np.ndarray) -> np.ndarray:
    """The gradient of von_mises_nll with respect to mu alone.

    mu, y: (N,) angles in radians, not limited to one turn. kappa: one number, 0 < kappa <= 500.
    Returns (N,).
    """
    return kappa * np.sin(mu - y) / len(y)


def multi_output_nll(outputs: np.ndarray, targets: np.ndarray) -> float:
    """The mean over rows of -log p(targets[i]), where a row's three targets are independent.

    outputs, targets: (N, 3).
    Column 0: the mean of a Gaussian with variance 1, and a real target.
    Column 1: a Bernoulli logit, and a label of 0.0 or 1.0.
    Column 2: a Poisson log rate, and a count from 0.0 to 1000.0.
    Here labels and counts are whole floats, not integers. Returns one number.
    """
    mu, logits, log_rate = outputs.T
    reals, labels, counts = targets.T
    return (
        gaussian_nll(mu, 1.0, reals)
        + bernoulli_nll(logits, labels.astype(int))
        + poisson_nll(log_rate, counts.astype(int))
    )


def point_estimates(outputs: np.ndarray) -> np.ndarray:
    """The most probable value (the mode) of each target that multi_output_nll describes.

    outputs: (N, 3), holding a Gaussian mean, a Bernoulli logit and a Poisson log rate.
    Returns (N, 3): the mean; 1 where the logit is >= 0, else 0; and the rate, rounded down.
    Rates are never tested near a whole number.
    """
    mu, logits, log_rate = outputs.T
    return np.column_stack([mu, logits >= 0, np.floor(np.exp(log_rate))])


def entropy(q: np.ndarray) -> float:
    """The entropy -sum_k q[k] * log(q[k]). An outcome with q[k] = 0 adds nothing.

    q: (K,), one distribution. Returns one number.
    """
    possible = q[q > 0]
    return -np.sum(possible * np.log(possible))


def kl_divergence(q: np.ndarray, p: np.ndarray) -> float:
    """The Kullback-Leibler divergence sum_k q[k] * log(q[k] / p[k]).

    q, p: (K,) distributions. An outcome with q[k] = 0 adds nothing, even where p[k] = 0.
    One with p[k] = 0 and q[k] > 0 gives infinity. Returns one number.
    """
    possible = q > 0
    return np.sum(q[possible] * (np.log(q[possible]) - np.log(p[possible])))
