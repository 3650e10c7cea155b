"""Hidden checks for `softmax`."""

import numpy as np

from grader.author import close

from . import checks


@checks.softmax.property
def ignores_a_shift(f, s):
    """Adding a constant to a row changes nothing."""
    close(f(s + np.arange(1, len(s) + 1)[:, None]), f(s))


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
