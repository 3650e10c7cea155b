"""Exercises that earn marks by a score on held-out data."""

import pytest

from grader.data.results.model import Status
from grader.data.values.arguments import decode
from tests.judge.forms import opened, refusal, share, text_of

REFERENCE = """
    def classify(X, y, X_new):
        return (X_new[:, 0] > 0).astype(int)
    class Line:
        def fit(self, x, y):
            self.slope = x @ y / (x @ x)
            return self
        def predict(self, x):
            return self.slope * x
"""
CHECKS = """
    def data(d):
        X, X_new = d.floats(50, 2), d.floats(400, 2)
        return X, (X[:, 0] > 0) * 1, X_new, (X_new[:, 0] > 0) * 1
    def accuracy(labels, predictions):
        return np.mean(labels == predictions)
    assignment.metric("classify", data, accuracy, {0.6: 0, 0.8: 0.8, 0.95: 1})

    def points(d):
        x, new = d.floats(30), d.floats(30)
        return step("fit", x, 2 * x), step("predict", new), 2 * new
    line = assignment.metric("Line", points, lambda y, p: np.mean((y - p) ** 2), {0.01: 1, 1: 0})
"""
HIDDEN = """
    @checks.line.held_out
    def other_points(d):
        x, new = d.floats(30), d.floats(30)
        return step("fit", x, -3 * x), step("predict", new), -3 * new
"""


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("metrics"), REFERENCE, CHECKS, hidden=HIDDEN) as both:
        yield both


@pytest.mark.parametrize("kit", [False, True])
@pytest.mark.parametrize(("wrong", "earned"), [(0, 1), (20, 1), (50, 0.9), (120, 0.4), (340, 0)])
def test_marks_follow_the_curve(grader, wrong, earned, kit):
    code = f"def classify(X, y, new): return (new[:, 0] > 0) ^ (np.arange(400) < {wrong})"
    result = grader.one("classify", code, kit)
    assert share(result) == earned
    assert earned == 1 or f"accuracy on the public data is {1 - wrong / 400:g}" in result.reason


@pytest.mark.parametrize(
    ("body", "earned"),
    [
        ("(new[:, :1] > 0) * 1", 1),
        ("1", 0),
        ("np.ones((400, 400))", 0),
        ("np.full(400, np.nan)", 0),
        ("['a'] * 400", 0),
    ],
)
def test_predictions_must_have_the_right_form(grader, body, earned):
    result = grader.one("classify", f"def classify(X, y, new): return {body}")
    assert share(result) == earned and result.status in (Status.PASSED, Status.FAILED)


def test_a_pass_shows_the_public_score_and_never_the_held_out_one(grader, monkeypatch):
    code = f"{grader.reference}\ndef classify(X, y, new): return (new[:, 0] > 0) ^ (np.arange(400) < 10)"
    assert grader.mark(code, ("classify",)).notes == []
    monkeypatch.setattr(grader, "_judge", grader.kit_judge)
    notes = grader.mark(code, ("classify",)).notes
    assert "accuracy on the public data is 0.975" in " ".join(notes)


def test_grading_uses_the_hidden_data(grader):
    assert share(grader.one("Line")) == 1
    code = "Line.predict = lambda self, x: 2 * x"
    assert share(grader.one("Line", code, kit=True)) == 1
    result = grader.one("Line", code)
    assert share(result) == 0 and "held-out data falls short" in result.reason


@pytest.mark.parametrize("body", ["print(new[0, 0]); return 0 * y", "raise ValueError(new[0, 0])"])
def test_feedback_shows_the_public_inputs_alone(grader, body):
    def first_input(plan):
        return str(decode(plan.exercises["classify"].checks[0].cases[0].inputs)[2][0, 0])

    text = text_of(grader.one("classify", f"def classify(X, y, new): {body}"))
    assert first_input(grader.kit) in text and first_input(grader.job.plan) not in text


def test_the_clock_repeats_and_counts_the_students_own_time(grader):
    code = """
import time
def classify(X, y, new):
    start, spent = time.time(), time.process_time()
    while time.time() - start < 0.05: pass
    own = abs(time.process_time() - spent - 0.05) < 0.01
    return (new[:, 0] > 0) * own * (int(start) == 1_700_000_000)"""
    assert share(grader.one("classify", code)) == 1


def test_the_labels_are_in_no_call(grader):
    plan = grader.job.plan.exercises["classify"]
    assert not plan.calls and len(decode(plan.checks[0].cases[0].inputs)) == 3


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("d.floats(400, 2)", "np.random.default_rng(0).normal(size=(400, 2))", "have their labels"),
        ("0.95: 1", "1.5: 1", "accuracy on the held-out data is 1"),
        ("0.95: 1", "0.95: 0.9", "curve must run"),
    ],
)
def test_an_unusable_metric_is_refused(tmp_path, old, new, words):
    assert words in refusal(tmp_path, REFERENCE, CHECKS.replace(old, new))


def test_labels_are_not_taken_from_public_files_unasked(tmp_path):
    (tmp_path / "assignments/hw/data").mkdir(parents=True)
    assert "students can read data/" in refusal(tmp_path, REFERENCE, CHECKS)
