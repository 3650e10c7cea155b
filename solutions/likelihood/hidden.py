"""Hidden checks for `likelihood`."""

import math

import numpy as np

from grader.author import close

from . import checks


def gaussian_loss(mu, variance, y):
    return (np.log(2 * np.pi * variance) + np.mean((y - mu) ** 2) / variance) / 2


@checks.gaussian_nll.sanity
def is_least_squares(f, mu, sigma, y):
    """For a fixed sigma the loss is the mean squared error, scaled and shifted."""
    close(2 * sigma**2 * (f(mu, sigma, y) - f(y, sigma, y)), np.mean((y - mu) ** 2), tol=1e-6)


@checks.gaussian_nll_grad.sanity
def flat_at_the_best_sigma(f, mu, sigma, y):
    """dsigma is 0 where the variance equals the mean squared error."""
    close(f(mu, float(np.sqrt(np.mean((y - mu) ** 2))), y)[1], 0)


@checks.variance_mle.sanity
def minimises_the_loss(f, mu, y):
    """A slightly smaller or larger variance gives a larger gaussian_nll."""
    variance = f(mu, y)
    assert variance > 0, "The variance is not positive."
    below, at, above = (gaussian_loss(mu, share * variance, y) for share in (0.99, 1, 1.01))
    assert at < min(below, above), "Another variance gives a lower loss."


@checks.heteroscedastic_nll.sanity(inputs=checks.gaussian)
def one_variance_is_gaussian(f, mu, sigma, y):
    """A constant second column gives gaussian_nll."""
    outputs = np.column_stack([mu, np.full_like(mu, 2 * np.log(sigma))])
    close(f(outputs, y), gaussian_loss(mu, sigma**2, y))


@checks.bernoulli_nll.property
def labels_are_symmetric(f, logits, y):
    """Negating the logits and exchanging the labels changes nothing."""
    close(f(-logits, 1 - y), f(logits, y))


@checks.categorical_nll.sanity
def is_cross_entropy(f, probs, y):
    """The loss equals the cross-entropy against one-hot targets."""
    close(f(probs, y), -np.sum(np.eye(probs.shape[1])[y] * np.log(probs)) / len(y))


def at_their_own_rates(counts):
    """The Poisson loss where each rate equals its count, so that log y! nearly cancels the rest."""
    return np.mean([k - k * math.log(k) + math.lgamma(k + 1) for k in counts])


@checks.poisson_nll.edge
def large_counts(f):
    """Includes log y! for large counts, without overflow."""
    for counts in ([21, 30], [171, 1000]):
        close(f(np.log(counts), np.array(counts)), at_their_own_rates(counts))


@checks.poisson_nll.edge
def counts_far_from_their_rates(f):
    """Accurate where a count is far above or far below its rate."""
    # Only y! overflows in the first, and only rate**y in the second.
    close(f(np.zeros(2), np.array([200, 200])), 1 + math.lgamma(201))
    close(f(np.full(2, 8.0), np.array([100, 100])), math.exp(8) - 800 + math.lgamma(101))


@checks.von_mises_nll.property
@checks.von_mises_nll_grad.property
def period_of_two_pi(f, mu, kappa, y):
    """Adding whole turns to the angles changes nothing."""
    turns = 2 * np.pi * (1 + np.arange(len(y)) % 3)
    close(f(mu - 2 * np.pi, kappa, y + turns), f(mu, kappa, y))


@checks.multi_output_nll.edge
def sum_of_the_three(f):
    """The loss is the sum of the three, also for counts of 0 and 1,000 and logits of +-1000."""
    outputs = np.array([[1.0, 1000.0, np.log(3)], [2.0, -1000.0, np.log(1000)]])
    targets = np.array([[2.0, 0.0, 0.0], [4.0, 0.0, 1000.0]])
    gaussian = gaussian_loss(outputs[:, 0], 1, targets[:, 0])
    close(f(outputs, targets), gaussian + 500 + (3 + at_their_own_rates([1000])) / 2)


@checks.kl_divergence.property
def never_negative(f, q, p):
    """The divergence is never negative."""
    assert f(q, p) >= -1e-9, "The divergence is negative, or not a number."


@checks.kl_divergence.sanity
def not_symmetric(f):
    """Exchanging q and p changes the result."""
    q, p = np.array([0.5, 0.5]), np.array([0.99, 0.01])
    assert f(q, p) > f(p, q) + 0.5, "Here the divergence should be far larger with q first."


@checks.kl_divergence.sanity
def completes_the_cross_entropy(f, q, p):
    """The cross-entropy equals the entropy plus the divergence."""
    close(f(q, p) - q @ np.log(q), -q @ np.log(p))
