"""Hidden checks for `linear_models`."""

import numpy as np

from grader.author import close

from . import checks, reference


@checks.ridge_loss.sanity(cases=2)
@checks.lasso_loss.sanity(cases=2)
def no_penalty_is_mse(f, theta, X, y):
    """With lam = 0 it is the mean squared error."""
    close(f(theta, X, y, 0.0), reference.mse_loss(theta, X, y))


@checks.ridge_loss.property
@checks.ridge_loss_grad.property
@checks.lasso_loss.property
@checks.lasso_loss_grad.property
@checks.elastic_net_loss.property
@checks.elastic_net_loss_grad.property
def bias_is_free(f, theta, X, y, *settings):
    """Adding one constant to the bias and to every target changes nothing."""
    raised = np.concatenate([theta[:1] + 8, theta[1:]])
    close(f(raised, X, y + 8, *settings), f(theta, X, y, *settings))


@checks.ridge_fit.sanity
def gradient_vanishes(f, X, y, lam):
    """The gradient of ridge_loss vanishes at the result."""
    close(reference.ridge_loss_grad(f(X, y, lam), X, y, lam), 0, tol=1e-3)


def wide(d):
    return checks.data(d, 3, 8)


@checks.ridge_fit.edge(inputs=wide, cases=2)
def more_features_than_samples(f, X, y):
    """Fits more features than samples, two of them equal, under the smallest lam."""
    X[:, 1] = X[:, 0]
    close(f(X, y, 1e-3), reference.ridge_fit(X, y, 1e-3), tol=checks.SOLVER_TOLERANCE)


@checks.elastic_net_loss.sanity(cases=2)
def from_ridge_to_lasso(f, theta, X, y, lam):
    """A ratio of 1 is lasso, and a ratio of 0 is ridge."""
    close(f(theta, X, y, lam, 1.0), reference.lasso_loss(theta, X, y, lam))
    close(f(theta, X, y, lam, 0.0), reference.ridge_loss(theta, X, y, lam))


@checks.elastic_net_loss_grad.sanity(cases=2)
def from_ridge_to_lasso_gradient(f, theta, X, y, lam):
    """A ratio of 1 is lasso, and a ratio of 0 is ridge."""
    close(f(theta, X, y, lam, 1.0), reference.lasso_loss_grad(theta, X, y, lam))
    close(f(theta, X, y, lam, 0.0), reference.ridge_loss_grad(theta, X, y, lam))


def two_scores(d):
    return d.floats(d.size("N"), 2, scale=2)


@checks.sigmoid.sanity(inputs=two_scores, cases=2)
def two_class_softmax(f, s):
    """The sigmoid of a difference of two scores is the first one's softmax."""
    close(f(s[:, 0] - s[:, 1]), np.exp(s[:, 0]) / np.exp(s).sum(axis=1))


@checks.logistic_loss_grad.sanity(cases=2)
def contradictory_labels_cancel(f, theta, X, y):
    """With every sample under both labels, theta = 0 is the minimum."""
    close(f(np.zeros_like(theta), np.vstack([X, X]), np.concatenate([y, 1 - y])), 0)


def two_classes(theta):
    """The Theta whose class 1 leads class 0 by theta's logit."""
    return np.column_stack([-theta / 2, theta / 2])


@checks.softmax_regression_loss.sanity(inputs=checks.binary, cases=2)
def two_classes_are_logistic(f, theta, X, y):
    """With two classes and lam = 0 it is logistic regression."""
    close(f(two_classes(theta), X, y, 0.0), reference.logistic_loss(theta, X, y))


@checks.softmax_regression_loss_grad.sanity(inputs=checks.binary, cases=2)
def two_classes_have_the_logistic_gradient(f, theta, X, y):
    """With two classes and lam = 0, class 1 has the gradient of logistic regression."""
    close(f(two_classes(theta), X, y, 0.0)[:, 1], reference.logistic_loss_grad(theta, X, y))


def assert_large_scores(f, expected):
    for scores in (
        [[900, 1000], [1000, 900]],
        [[1000, 999], [-1000, -999]],
        [[1000, 0], [0, 1000]],
    ):
        args = np.array([[0.0, 0.0], *scores]), np.eye(2), np.array([1, 0]), 0.0
        close(f(*args), expected(*args))


@checks.softmax_regression_loss.edge
def large_scores(f):
    """Accurate when all scores are large, when rows lie far apart, and when p[y] underflows."""
    assert_large_scores(f, reference.softmax_regression_loss)


@checks.softmax_regression_loss_grad.edge
def gradient_for_large_scores(f):
    """Accurate when all scores are large, when rows lie far apart, and when p[y] underflows."""
    assert_large_scores(f, reference.softmax_regression_loss_grad)


def eleven_rows(d):
    return checks.data(d, 11, 2)


def assert_folds(f, X, y, lams, k):
    expected = reference.cross_validate_ridge(X, y, np.array(lams), k)
    close(f(X, y, np.array(lams), k), expected, tol=checks.SOLVER_TOLERANCE)


@checks.cross_validate_ridge.sanity(inputs=eleven_rows, cases=1)
def uneven_folds(f, X, y):
    """Eleven rows make four folds of 3, 3, 3 and 2, which count equally."""
    assert_folds(f, X, y, [1.0, 0.01], 4)


@checks.cross_validate_ridge.edge(inputs=eleven_rows, cases=1)
def leave_one_out(f, X, y):
    """With k = N each row is a fold, even when only one row is left to fit."""
    assert_folds(f, X, y, [1e6, 1e-3], len(y))
    assert_folds(f, X[:2], y[:2], [0.5], 2)
