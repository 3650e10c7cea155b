"""Only cases with one right result are scored, and wrong answers are still caught."""

from textwrap import dedent

import pytest

from grader.authoring.release.full_marks import require_full_marks
from grader.authoring.release.stubs import Stubs
from grader.errors import AuthorError
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from tests.judge.forms import course, failing, opened, refusal, share

REFERENCE = dedent("""
    from collections import Counter
    def vote(y):
        return Counter(y.tolist()).most_common(1)[0][0]
    def top(s, k):
        return np.argsort(-s)[:k]
    def first_top(s, k):
        return np.argsort(-s, kind="stable")[:k]
    def gini(y):
        return 1 - np.sum((np.bincount(y) / len(y)) ** 2)
    def cut(y):
        best, place = np.inf, 0
        for n in range(1, len(y)):
            cost = n / len(y) * gini(y[:n]) + (1 - n / len(y)) * gini(y[n:])
            if cost < best:
                best, place = cost, n
        return place
    def careful_cut(y):
        costs = np.array([n * gini(y[:n]) + (len(y) - n) * gini(y[n:]) for n in range(1, len(y))])
        return 1 + np.flatnonzero(costs <= costs.min() + 1e-12)[0]
    def weights(s, mask):
        s = np.where(mask, s, -1e9)
        e = np.exp(s - s.max())
        return e / e.sum()
    def recall(y, s, least):
        return np.sum(y * (s >= least)) / y.sum()
    def keep(s, k):
        return s * (s >= np.sort(s)[-k])
    def peak(y):
        counts = np.bincount(y).tolist()
        return counts.index(max(counts))
    def masked(s):
        return np.where(s > 0, s, -np.inf)
    def distances(X):
        return np.linalg.norm(X[:, None] - X, axis=2)
    def direction(X):
        v = np.linalg.svd(X - X.mean(0))[2][0]
        return np.outer(v, v)
""")
CHECKS = """
    def labels(d):
        return d.integers(d.size("N", least=2), below=3)
    def scores(d):
        return d.floats(N := d.size("N")), d.integer(1, N)
    def predicted(d):
        return d.integers(N := d.size("N"), below=2), d.uniform(N), d.number(0.1, 0.9)
    assignment.exercise("vote", labels, large=60)
    assignment.exercise("keep", scores, large=60)
    assignment.exercise("peak", labels, large=60)
    assignment.exercise("top", scores, large=60)
    assignment.exercise("first_top", scores, large=60, ties="The lower index comes first.")
    assignment.exercise("cut", labels, large=30, ties=True)
    assignment.exercise("careful_cut", labels, large=30, ties=True)
    assignment.exercise("weights", lambda d: (d.floats(N := d.size("N")), d.floats(N) > 0), large=60)
    assignment.exercise("recall", predicted, large=60)
    assignment.exercise("masked", lambda d: d.floats(d.size("N")), large=60)
    assignment.exercise("distances", lambda d: d.floats(d.size("N"), d.size("D")), large=60)
    assignment.exercise("direction", lambda d: d.floats(d.size("N", least=2), d.size("D")), large=60)
"""
COUNTS = "(n * gini(y[:n]) + (len(y) - n) * gini(y[n:]))"
SHARES = "n / len(y) * gini(y[:n]) + (1 - n / len(y)) * gini(y[n:])"
MOST_COMMON = "Counter(y.tolist()).most_common(1)[0][0]"
GRAM = "np.sqrt(np.maximum((X * X).sum(1)[:, None] + (X * X).sum(1) - 2 * X @ X.T, 0))"


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("settled"), REFERENCE, CHECKS) as both:
        yield both


@pytest.mark.parametrize(
    ("name", "old", "new", "is_right"),
    [
        ("vote", MOST_COMMON, "np.bincount(y).argmax()", True),
        ("vote", MOST_COMMON, "np.median(y)", False),
        ("top", "np.argsort(-s)", "np.argsort(s)[::-1]", True),
        ("top", "np.argsort(-s)", "np.argsort(-abs(s))", False),
        ("first_top", '(-s, kind="stable")', '(s, kind="stable")[::-1]', False),
        ("keep", "s >= np.sort(s)[-k]", "(-s).argsort().argsort() < k", True),
        ("keep", "s >= np.sort", "s > np.sort", False),
        ("peak", "counts.index(max(counts))", MOST_COMMON, True),
        ("cut", SHARES, COUNTS, True),
        ("cut", "cost < best", "cost < best - 1e-12", True),
        ("cut", "cost < best", "cost <= best", False),
        ("careful_cut", "return 1 + np.flat", "return cut(y) or np.flat", True),
        ("careful_cut", "1e-12)[0]", "1e-12)[-1]", False),
        ("weights", "-1e9", "-np.inf", True),
        ("weights", "-1e9", "-10", False),
        ("recall", "/ y.sum()", "/ max(y.sum(), 1)", True),
        ("recall", "s >= least", "s > least", False),
        ("masked", "s, -np.inf", "s, -1e30", False),
        ("distances", "np.linalg.norm(X[:, None] - X, axis=2)", GRAM, True),
        ("distances", "- X, axis=2", "- X, 1, axis=2", False),
        (
            "direction",
            "svd(X - X.mean(0))[2][0]",
            "eigh(np.atleast_2d(np.cov(X.T)))[1][:, -1]",
            True,
        ),
        ("direction", "X - X.mean(0)", "X", False),
    ],
)
def test_right_answers_keep_their_marks_and_wrong_ones_do_not(grader, name, old, new, is_right):
    assert old in REFERENCE
    for kit in (False, True):
        assert (share(grader.one(name, REFERENCE.replace(old, new), kit)) == 1) == is_right


def loaded(folder, reference, checks):
    return LoadedAssignment(Course.find(course(folder, reference, checks)).folders("hw"))


def test_inputs_that_are_nearly_all_ties_need_a_rule(tmp_path):
    checks = 'assignment.exercise("order", lambda d: d.integers(d.size("N", least=9), below=2))'
    assert "ties=True" in refusal(tmp_path, "def order(y):\n    return np.argsort(y)", checks)


def test_a_declared_rule_is_in_the_stub_once(tmp_path):
    reference = 'def best(s):\n    """The place of the most. %s"""\n    return s.argmax()'
    checks = 'assignment.exercise("best", lambda d: d.floats(3), ties="낮은 쪽.", integers=True)'
    for name, said in (("a", ""), ("b", "낮은 쪽.")):
        stub = Stubs(loaded(tmp_path / name, reference % said, checks)).module()
        assert stub.count("낮은 쪽.") == stub.count("Return integers") == 1


@pytest.mark.parametrize(
    ("reference", "inputs"),
    [
        ("def f(x, *, gain=2):\n    return gain * x", "d.floats(3)"),
        ("def f(x, gain=2):\n    return gain * x", "(d.floats(3), 2)"),
        ("class f:\n    def go(self, x, gain=2):\n        return gain * x", 'step("go", d.floats(3))'),
    ],
)  # fmt: skip
def test_a_parameter_that_never_varies_stops_a_build(tmp_path, reference, inputs):
    checks = f'assignment.exercise("f", lambda d: {inputs}%s)'
    with pytest.raises(AuthorError, match="varies gain"):
        require_full_marks(loaded(tmp_path / "a", reference, checks % ""), 1)
    require_full_marks(loaded(tmp_path / "b", reference, checks % ', fixed=["gain"]'), 1)


def test_a_generator_passes_where_the_signature_promises_an_iterable(tmp_path):
    reference = (
        "from typing import Iterable\ndef twice(x) -> Iterable[float]:\n    return list(2 * x)"
    )
    with opened(tmp_path, reference, 'assignment.exercise("twice", lambda d: d.floats(3))') as both:
        assert failing(both.one("twice", "def twice(x):\n    yield from 2 * x")) == []
        assert failing(both.one("twice", "def twice(x):\n    yield from 3 * x"))


def test_a_caller_gets_booleans_if_its_own_helper_gave_them(grader_for):
    code = """
        def one_hot(y, C):
            return np.roll(np.eye(C, dtype=bool)[y], 1, axis=1)
        def svm_loss_grad(scores, y, margin=1.0):
            hot = one_hot(y, scores.shape[1])
            grad = (scores - scores[hot][:, None] + margin > 0) * ~hot * 1.0
            grad[hot] = -grad.sum(axis=1)
            return grad / len(y)
    """
    result = grader_for("softmax").mark(f"import numpy as np\n{dedent(code)}")
    (caller,) = [each for each in result.exercises if each.name == "svm_loss_grad"]
    assert share(caller) == 1 and caller.followed_through == ["one_hot"]
