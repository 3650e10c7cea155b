"""Hidden checks for `regularizers`."""

import numpy as np

from grader.author import close, likely

from . import checks


@checks.l1_penalty_grad.edge
def zero_only_at_zero(f):
    """The subgradient is 0 at 0, and tiny weights have their full slope."""
    close(f(np.array([0.0, -0.0, 1e-12, -1e-12]), 2.0), [0, 0, 2, -2])


@checks.elastic_net_penalty_grad.edge
def mixed_zero_only_at_zero(f):
    """The subgradient is 0 at 0, and tiny weights have their full slope."""
    close(f(np.array([0.0, -0.0, 1e-12, -1e-12]), 2.0, 0.25), [0, 0, 0.5, -0.5])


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


@checks.max_norm_penalty_grad.edge
def subgradient_on_a_tie(f):
    """Gives a subgradient where weights tie for the largest magnitude."""
    lam = 0.5
    for W in ([2, 1, 2], [[1, -3], [3, 0]], [[-2, -2], [-2, 1]], [[0, 0], [0, 0]], [0]):
        W = np.array(W, dtype=float)
        grad = f(W, lam)
        # Together, these two conditions are the subgradient inequality for this norm.
        size = np.abs(grad).sum()
        assert size <= lam + 1e-8, (
            f"The slopes' magnitudes add up to {size:g}; no subgradient's exceed lam = {lam}."
        )
        assert np.sum(grad * W) >= lam * np.abs(W).max() - 1e-7, (
            "The tied weights must share the whole slope, each in its own direction."
        )


@checks.max_norm_penalty_grad.edge
def a_near_tie_is_no_tie(f):
    """The largest magnitude takes the whole slope, however close the next one is."""
    close(f(np.array([999.999, -1000.0]), 2.0), [0, -2])


@checks.max_norm_project.sanity(cases=2)
def idempotent(f, W, radius):
    """Projecting twice is the same as projecting once."""
    once = f(W, radius)
    close(f(once, radius), once)


@checks.max_norm_project.edge
def spares_short_columns(f):
    """Columns that are short, zero or exactly at the radius keep their values."""
    close(f(np.array([[6.0, 0, 3, 1], [8, 0, -4, -2]]), 5.0), [[3, 0, 3, 1], [4, 0, -4, -2]])


@checks.weight_decay_step.property
def descends_the_penalised_loss(f, W, grad, lr, lam):
    """Equals a plain step on the loss plus the L2 penalty."""
    close(f(W, grad, lr, lam), f(W, grad + lam * W, lr, 0.0))


@checks.weight_decay_step.edge
def decays_without_a_gradient(f):
    """The weights decay also where the gradient is 0, even past 0."""
    close(f(np.array([1.0, -2.0]), np.zeros(2), 2.0, 1.5), [-2, 4])


@checks.gaussian_prior_nll.property
def l2_plus_a_constant(f, W, sigma):
    """Differs from the L2 penalty with lam = 1/sigma**2 by a constant."""
    close(f(W, sigma) - f(0 * W, sigma), np.sum(W**2) / (2 * sigma**2), tol=1e-7)


@checks.gaussian_prior_nll.edge
def many_weights(f):
    """Stays accurate where the product of the densities underflows."""
    close(f(np.ones((40, 50)), 1.0), 1000 * (1 + np.log(2 * np.pi)))


@checks.dropout.edge(inputs=checks.trial, cases=1)
def drops_nothing_at_zero(f, _, rngs):
    """With p = 0 nothing is dropped."""
    x = checks.waves(5, 6)
    close(f(x, 0.0, rngs[0]), (x, np.ones(x.shape)))


@checks.stochastic_depth.edge(inputs=checks.trial, cases=1)
def skips_nothing_at_zero(f, _, rngs):
    """With p = 0 every row adds the branch."""
    x = checks.waves(30, 2)
    close(f(x, 2 + x, 0.0, rngs[0]), 2 + 2 * x)


@checks.dropout.edge(inputs=checks.trial, cases=1)
def may_drop_everything(f, _, rngs):
    """With p near 1, every unit may be dropped."""
    assert not all(f(np.ones(2), 0.9999, rng)[1].any() for rng in rngs[:3]), (
        "A unit is always kept."
    )


@checks.stochastic_depth.edge(inputs=checks.trial, cases=1)
def may_skip_everything(f, _, rngs):
    """With p near 1, every row may skip the branch."""
    x = np.zeros((2, 2))
    assert not all(f(x, x + 1, 0.9999, rng).any() for rng in rngs[:3]), "A row is always kept."


def assert_rare(dropped, p):
    assert likely(dropped.sum(), dropped.size, p), (
        f"With p = {p}, {dropped.sum()} of {dropped.size} were dropped. Is p rounded?"
    )


@checks.dropout.edge(inputs=checks.trial, cases=1)
def chances_finer_than_a_percent(f, _, rngs):
    """p need not be a whole percentage."""
    for p in (0.0001, 0.9999):
        assert_rare(f(np.ones(2500), p, rngs[0])[1] == 0, p)


@checks.stochastic_depth.edge(inputs=checks.trial, cases=1)
def row_chances_finer_than_a_percent(f, _, rngs):
    """p need not be a whole percentage."""
    x = np.zeros((2500, 1))
    for p in (0.0001, 0.9999):
        assert_rare(f(x, x + 1, p, rngs[0]) == 0, p)


@checks.batch_norm.edge
def constant_column_gives_beta(f):
    """A constant column stays finite: it comes out as beta."""
    x = np.array([[0.1, 1], [0.1, 2], [0.1, 6]])
    close(f(x, np.array([2.0, 1]), np.array([0.5, 0]))[:, 0], 0.5)


# Its variance is 6e-6, so that with the default eps the root is 0.004.
NARROW = np.array([[-0.003], [0], [0.003]])


@checks.batch_norm.edge
def default_eps(f):
    """eps is 1e-5 unless given."""
    close(f(NARROW, np.ones(1), np.zeros(1)), [[-0.75], [0], [0.75]])


@checks.batch_norm_grad.edge
def default_eps_backward(f):
    """eps is 1e-5 unless given."""
    close(f(np.array([[0.0], [0], [1]]), NARROW, np.ones(1))[1], [0.75])


@checks.batch_norm_grad.sanity
def columns_of_dx_sum_to_zero(f, dout, x, gamma, eps):
    """Shifting a column changes nothing, so each column of dx sums to 0."""
    close(f(dout, x, gamma, eps)[0].sum(axis=0), 0, tol=1e-7)
