"""Answers that are wrong only on inputs which drawn cases seldom hold."""

from functools import cache

import numpy as np
import pytest

from grader.data.results.model import Status
from grader.exercises.cases.cache import plan_for
from grader.exercises.cases.seeded import draw_cases
from grader.exercises.course.draw import LEADING_ZEROS
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment

SUBTLE = [
    ("softmax", "predict(s)", "np.isclose(s, s.max(1, keepdims=True)).argmax(1)"),
    ("softmax", "predict(s)", "right(np.maximum(s, -999))"),
    ("softmax", "predict(s)", "right(s) if s.shape[1] < 17 else s.shape[1] - 1 - right(s[:, ::-1])"),
    ("softmax", "predict(s)", "right(s).astype(np.uint8)"),
    ("softmax", "one_hot(y, C)", "right(y.astype(np.int8), C)"),
    ("softmax", "log_softmax(s)", "np.where((p := np.exp(right(s))) > 0, np.log(p), right(s))"),
    ("softmax", "cross_entropy(p, t)", "right(p, t * (t > 1e-15))"),
    ("softmax", "linear_svm_loss(W, X, y, lam)", "(r := right(W, X, y, lam))[0], r[1] * (right(W, X, y, 0)[0] > 0)"),
    ("regularizers", "max_norm_penalty_grad(W, lam)", "lam * np.sign(W) * (m := np.isclose(abs(W), abs(W).max())) / m.sum()"),
    ("regularizers", "weight_decay_step(W, g, lr, lam)", "right(W, g, lr, lam) if g.any() else W"),
    ("regularizers", "dropout(x, p, rng, training=True)", "(x / (1 - p), 0 * x + 1 / (1 - p)) if not (r := right(x, p, rng, training))[1].any() else r"),
    ("regularizers", "stochastic_depth(x, r, p, rng, training=True)", "x + r / (1 - p) if ((out := right(x, r, p, rng, training)) == x).all() else out"),
    ("regularizers", "dropout(x, p, rng, training=True)", "x * (m := (rng.integers(100, size=x.shape) >= 100 * p) / (1 - p) if training else 0 * x + 1), m"),
    ("regularizers", "stochastic_depth(x, r, p, rng, training=True)", "x + r * ((rng.integers(1, 101, (len(x), 1)) > 100 * p) / (1 - p) if training else 1)"),
    ("likelihood", "log_likelihood(p)", "np.log(p.prod()) if p.prod() else right(p)"),
    ("likelihood", "variance_mle(mu, y)", "0 if np.allclose(mu, y) else right(mu, y)"),
    ("likelihood", "kl_divergence(q, p)", "right(q * (q > 1e-15), p)"),
    ("optimizers", "rmsprop_step(w, g, c, *rest)", "right(w, g, c, *rest) if g.any() else (w, c)"),
    ("optimizers", "early_stopping(v, n)", "right(np.where(v == 0, 2.0 * abs(v).max(), v), n)"),
    ("optimizers", "gradient_descent(f, w, lr, n)", "right(lambda v: (g := f(v)).__imul__(lr), w.copy(), 1, n)"),
]  # fmt: skip


@cache
def public_plan(assignment):
    return plan_for(LoadedAssignment(Course.find().folders(assignment), public=True), 0)


@pytest.mark.parametrize(("assignment", "signature", "result"), SUBTLE)
def test_it_loses_some_marks_and_the_kit_says_so(grader_for, assignment, signature, result):
    name = signature.partition("(")[0]
    exercise = grader_for(assignment).alone(name, f"def {signature}: return {result}")
    assert exercise.status is Status.FAILED and 0.3 < exercise.score / exercise.max_score <= 0.95
    public = {check.name for check in public_plan(assignment).exercises[name].checks}
    assert public & {check.name for check in exercise.checks if check.status is Status.FAILED}


WHOLE_AFTER_A_ZERO = [
    ("regularizers", "l1_penalty_grad", lambda W, lam: np.vectorize(lambda w: lam * np.sign(w) or 0)(W)),
    ("likelihood", "entropy", lambda q: -np.vectorize(lambda v: v * np.log(v) if v else 0)(q).sum()),
]  # fmt: skip


@pytest.mark.parametrize(("assignment", "name", "wrong"), WHOLE_AFTER_A_ZERO)
def test_a_leading_zero_is_among_the_cases_of_every_seed(assignment, name, wrong):
    loaded = LoadedAssignment(Course.find().folders(assignment))
    inputs, right = loaded.assignment.exercises[name].inputs, loaded.reference(name, "")
    for seed in range(30):
        cases = draw_cases(inputs, "ties", LEADING_ZEROS + 1, seed)
        assert not all(np.allclose(wrong(*case.args), right(*case.args)) for case in cases)
