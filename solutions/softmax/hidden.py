"""Hidden checks for `softmax`."""

import numpy as np

from grader.author import close

from . import checks


@checks.softmax.property
def ignores_a_shift(f, s):
    """Adding a constant to a row changes nothing."""
    close(f(s + np.arange(1, len(s) + 1)[:, None]), f(s))


@checks.log_softmax.edge
def finite_past_underflow(f):
    """Stays accurate where the softmax underflows to 0."""
    # At -744 the softmax is not yet 0, but has lost its digits.
    scores = np.array([[0.0, -744.0], [0.0, -800.0], [1000.0, -1000.0]])
    close(f(scores), [[0, -744], [0, -800], [0, -2000]])


@checks.predict.edge
def ties_and_near_ties(f):
    """The lowest index wins an exact tie, and the highest score wins a near one."""
    patterns = np.arange(16)[:, None] >> np.arange(4) & 1
    for scores in (patterns, np.tile(patterns, 5), 1e-5 * patterns - 1000):
        close(f(scores.astype(float)), patterns.argmax(axis=1))


@checks.one_hot.edge
def keeps_absent_classes(f, y, C):
    """Classes absent from y keep their column."""
    close(f(y, C + 2)[:, C:], 0)


LAST_OF_MANY = np.eye(1, 300, 299)  # its label does not fit in 8 bits


@checks.one_hot.edge
def encodes_many_classes(f):
    """Works for hundreds of classes."""
    close(f(np.array([299]), 300), LAST_OF_MANY)


@checks.predict.edge
def predicts_among_many_classes(f):
    """Works for hundreds of classes."""
    close(f(LAST_OF_MANY), [299])


@checks.cross_entropy.edge
def zero_targets_add_nothing(f):
    """A target of 0 adds nothing, even at a probability of 0."""
    close(f(np.array([[0.5, 0.5, 0.0]]), np.array([[1.0, 0.0, 0.0]])), np.log(2))


@checks.cross_entropy.edge
def impossible_targets_cost_infinity(f):
    """A probability of 0 under a positive target gives infinity."""
    for target in (0.5, 1e-20):
        close(f(np.array([[1.0, 0.0]]), np.array([[1 - target, target]])), np.inf)


@checks.softmax_loss.property
def never_negative(f, s, y):
    """The loss is never negative."""
    assert f(s, y) >= -1e-12, "The loss is negative."


@checks.softmax_loss.sanity
def keeps_falling(f):
    """The loss keeps falling as the true score rises."""
    losses = [f(np.array([[gap, 0.0, 0.0]]), np.array([0])) for gap in (-5, 0, 5, 10, 15, 18, 20)]
    assert np.all(np.diff(losses) < 0), "A higher true score did not lower the loss."


@checks.softmax_loss_grad.property
@checks.svm_loss_grad.property
def rows_sum_to_zero(f, s, y):
    """Each row of the gradient sums to 0."""
    close(f(s, y).sum(axis=1), 0)


@checks.svm_loss.sanity
@checks.svm_loss_grad.sanity
def flat_past_the_margins(f, s, y, margin):
    """The result is 0 once every margin is exceeded."""
    s[np.arange(len(y)), y] = s.max(axis=1) + margin + 0.5
    close(f(s, y, margin), 0)


def assert_subgradient(grad):
    """For the scores [2, 1, 1.5, 0] with label 0 and margin 1, where class 1 is on the kink."""
    assert -1e-9 <= grad[1] <= 1 + 1e-9, "On the kink the slope must lie between 0 and 1."
    close(grad, [-1 - grad[1], grad[1], 1, 0])


@checks.svm_loss_grad.edge
def subgradient_on_the_kink(f):
    """Gives a subgradient where a margin is met exactly."""
    assert_subgradient(f(np.array([[2, 1, 1.5, 0]]), np.array([0]), 1.0)[0])


@checks.linear_svm_loss.edge
def subgradient_for_weights(f):
    """Gives a subgradient where a margin is met exactly."""
    loss, dW = f(np.array([[2, 1, 1.5, 0]]), np.ones((1, 1)), np.array([0]), 0.0)
    close(loss, 0.5)
    assert_subgradient(dW[0])


@checks.linear_svm_loss.edge
def penalty_past_the_margins(f):
    """Once every margin is exceeded, the penalty and its gradient remain."""
    W = 3 * np.eye(2)
    close(f(W, np.eye(2), np.arange(2), 0.5), (4.5, W / 2))


@checks.linear_softmax_loss.sanity(cases=2)
@checks.linear_svm_loss.sanity(cases=2)
def rises_with_lam(f, W, X, y, lam):
    """A larger lam gives a larger loss."""
    assert f(W, X, y, lam)[0] < f(W, X, y, 2 * lam)[0], "Doubling lam did not raise the loss."


def separable(d):
    y = np.arange(9) % 3
    return d.floats(3, 3, scale=0.01), 2 * np.eye(3)[y] + d.uniform(9, 3, low=-0.2, high=0.2), y


@checks.linear_softmax_loss.sanity(inputs=separable, cases=1)
@checks.linear_svm_loss.sanity(inputs=separable, cases=1)
def descent_fits(f, W, X, y):
    """Descent on dW fits a small separable set."""
    losses = []
    for _ in range(6):
        loss, dW = f(W, X, y, 0.001)
        losses.append(loss)
        W = W - 0.8 * dW
    f.plot(losses)
    assert losses[-1] < losses[0] / 2, "Six steps of descent did not halve the loss."
    assert np.all((X @ W).argmax(axis=1) == y), "Some points are still misclassified."


@checks.svm_loss_grad.edge
def default_margin_is_one(f):
    """The margin is 1 unless given."""
    close(f(np.array([[1.0, 0.001, -0.001]]), np.array([0])), [[-1, 1, 0]])
