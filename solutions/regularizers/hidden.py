"""Hidden checks for `regularizers`."""

import numpy as np

from grader.author import close

from . import checks


@checks.elastic_net_penalty.sanity(cases=2)
def ends_are_l1_and_l2(f, W, lam):
    """A ratio of 1 gives the L1 penalty, and a ratio of 0 the L2 penalty."""
    close(f(W, lam, 1.0), lam * np.abs(W).sum())
    close(f(W, lam, 0.0), lam / 2 * np.sum(W**2))


@checks.elastic_net_penalty_grad.sanity(cases=2)
def ends_are_l1_and_l2_gradients(f, W, lam):
    """A ratio of 1 gives the L1 gradient, and a ratio of 0 the L2 gradient."""
    close(f(W, lam, 1.0), lam * np.sign(W))
    close(f(W, lam, 0.0), lam * W)


@checks.max_norm_penalty.property
def ignores_signs(f, W, lam):
    """The largest magnitude may belong to a negative weight."""
    close(f(-np.abs(W), lam), f(np.abs(W), lam))


@checks.max_norm_project.sanity(cases=2)
def idempotent(f, W, radius):
    """Projecting twice is the same as projecting once."""
    once = f(W, radius)
    close(f(once, radius), once)


@checks.weight_decay_step.property
def descends_the_penalised_loss(f, W, grad, lr, lam):
    """Equals a plain step on the loss plus the L2 penalty."""
    close(f(W, grad, lr, lam), f(W, grad + lam * W, lr, 0.0))


@checks.gaussian_prior_nll.property
def l2_plus_a_constant(f, W, sigma):
    """Differs from the L2 penalty with lam = 1/sigma**2 by a constant."""
    close(f(W, sigma) - f(0 * W, sigma), np.sum(W**2) / (2 * sigma**2), tol=1e-7)


@checks.batch_norm_grad.sanity
def columns_of_dx_sum_to_zero(f, dout, x, gamma, eps):
    """Shifting a column changes nothing, so each column of dx sums to 0."""
    close(f(dout, x, gamma, eps)[0].sum(axis=0), 0, tol=1e-7)
