"""Hidden checks for `generalization`."""

import numpy as np

from grader.author import close, formula

from . import checks, reference


@checks.polynomial_fit.edge
def more_weights_than_points(f):
    """Fits degree 12 to four points, two of them at the same x, under the smallest lam."""
    args = np.array([-1, 0.3, 0.3, 0.9]), np.array([1.0, -1, 0, 2]), 12, 1e-6
    close(f(*args), reference.polynomial_fit(*args), tol=checks.SOLVER_TOLERANCE)


@checks.validation_curve.sanity(cases=2)
def fit_ignores_the_validation_set(f, x, y, x_val, y_val, degree, lams):
    """Other validation targets leave the training errors as they were."""
    first, second = (f(x, y, x_val, targets, degree, lams)[0] for targets in (y_val, y_val + 5))
    close(first, second, tol=checks.SOLVER_TOLERANCE)


@checks.bias_variance.sanity(cases=2)
def equal_models_have_no_variance(f, predictions, truth):
    """Models that all predict the same have a variance of 0."""
    close(f(np.tile(predictions[0], (3, 1)), truth)[1], 0)


@checks.train_early_stopping.sanity
def runs_on_while_improving(f):
    """A loss that keeps falling runs for exactly max_steps steps."""
    close(f(*checks.along([5, 4, 3, 2, 1, 0]), 1, 3), ([3], 3))


@checks.train_early_stopping.sanity
def the_start_can_be_best(f):
    """Where no step improves on the start, the starting weights come back."""
    close(f(*checks.along([1, 3, 2, 4, 0, 0]), 3, 4), ([0], 0))


@checks.l2_norm_penalty_grad.sanity(cases=2)
def length_is_lam(f, w, lam):
    """The gradient has the length lam, whatever the size of w."""
    close(np.linalg.norm(f(w, lam)), lam)


@checks.descent_path.sanity
def decay_ends_the_hops(f):
    """A decaying rate brings a weight under L1 close to 0."""
    path = f(formula("lambda w: 0 * w"), np.array([0.31]), 1.0, 0.0, 1.0, 60, 1.0)
    assert np.abs(path[-10:]).max() < 0.03, "After 50 steps the weight still jumps by over 0.03."


def wide(d):
    return d.floats(4, 9), d.floats(4, scale=3)


@checks.elastic_net_fit.sanity(inputs=wide, cases=2)
def more_features_than_samples(f, X, y):
    """Fits more features than samples, two of them equal and one constant."""
    X[:, 1], X[:, 2] = X[:, 0], 2
    close(f(X, y, 0.5, 0.5, 10), reference.elastic_net_fit(X, y, 0.5, 0.5, 10))


checks.assignment.rubric(
    "honest_error",
    {
        "Says that the number is likely to be too low": 2,
        "Explains that the best of many tries on 10 samples is partly luck": 3,
        "Uses data that had no part in the fit or the choice, and uses it once": 2,
        "Names variance, since with more features than samples a weak penalty fits the noise": 3,
    },
)
