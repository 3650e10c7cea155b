import pytest

from tests.support.grading import lost


@pytest.mark.parametrize(
    "body", ["return -s", "raise NotImplementedError", "__import__('os')._exit(1)"]
)
def test_one_slip_costs_once(softmax, body):
    result = softmax.amended(f"def log_softmax(s): {body}")
    assert list(lost(result)) == ["log_softmax"]
    helped = {e.name: e.followed_through for e in result.exercises if e.followed_through}
    assert helped["softmax_loss"] == ["log_softmax"]
    assert set(helped) == {"softmax_loss", "linear_softmax_loss"}


def test_a_missing_prerequisite_is_answered_and_called_by_the_students_keywords(softmax):
    result = softmax.mark("""
        def one_hot(labels, count):
            pass
        def softmax_loss_grad(s, y):
            return (softmax(s) - one_hot(count=s.shape[1], labels=y)) / len(y)""")
    assert result.score == 12


def test_a_second_slip_still_costs_and_is_named(softmax):
    result = softmax.amended("""
        def softmax(s): return s
        def softmax_loss_grad(s, y): return softmax(s) - one_hot(y, s.shape[1])""")
    assert "N times too large" in lost(result)["softmax_loss_grad"].diagnosis


def test_answers_defined_by_each_other_gain_nothing(softmax):
    result = softmax.mark("""
        import numpy as np
        def softmax(s): return np.exp(log_softmax(s))
        def log_softmax(s): return np.log(softmax(s))""")
    assert result.score == 0


def test_an_undeclared_or_later_exercise_is_not_answered(softmax):
    result = softmax.mark("""
        import numpy as np
        def softmax_loss(s, y): return linear_softmax_loss(s, np.eye(len(s)), y, 0)[0]
        def svm_loss(*args): return svm_loss(*args)""")
    assert result.score == 0


def test_a_slip_that_costs_twice_is_pointed_out(softmax):
    source = "def {}(s, y): return 0\ndef svm_loss(s, y, m=1): return {}"
    result = softmax.amended(source.format("softmax_loss", "softmax_loss(s, y)"))
    note = "svm_loss uses your softmax_loss, which does not pass either. Fix that one first."
    assert note in result.notes
    assert note not in softmax.amended(source.format("softmax_loss", "0")).notes


@pytest.mark.parametrize(
    "call",
    [
        "one_hot(y, 10**6)",
        "one_hot(np.zeros(10**6, int), 2)",
        "[one_hot(y, 9) for _ in iter(int, 1)]",
    ],
)
def test_the_reference_cannot_be_overworked(grader_for, hasty_course, call):
    grader = grader_for("softmax", hasty_course)
    result = grader.amended(f"def one_hot(y, n): pass\ndef svm_loss(s, y, m=1): return {call}")
    assert set(lost(result)) == {"one_hot", "svm_loss"} and not result.faulted


def test_a_worker_that_was_answered_serves_no_exercise_without_that_prerequisite(softmax):
    result = softmax.amended("""
        def log_softmax(s): pass
        def one_hot(y, n): pass
        def softmax_loss(s, y):
            logs = log_softmax(s)
            np.typecodes["answered"] = True
            return -logs[np.arange(len(y)), y].mean()
        def svm_loss(s, y, margin=1.0):
            assert "answered" in np.typecodes or one_hot(y, s.shape[1]) is None
            return np.maximum(0, _shortfalls(s, y, margin)).sum() / len(y) + 0 * one_hot(y, s.shape[1]).sum()""")
    assert "softmax_loss" not in lost(result) and lost(result)["svm_loss"].score == 0


def test_an_error_too_small_to_cost_in_its_own_exercise_costs_in_no_other(softmax):
    result = softmax.amended("""
        def softmax(s):
            e = np.exp(s - s.max(axis=1, keepdims=True))
            return e / (e.sum(axis=1, keepdims=True) + 1e-9)""")
    assert result.score == 100


def test_an_answered_call_advances_the_students_generator(grader_for):
    result = grader_for(
        "regularizers"
    ).amended("""
        def dropout(x, p, rng, training=True): pass
        def stochastic_depth(x, residual, p, rng, training=True):
            return np.array([a + b * dropout(np.ones(1), p, rng, training)[1] for a, b in zip(x, residual)])""")
    assert list(lost(result)) == ["dropout"]


def test_a_repeated_call_counts_once_against_the_cap(softmax):
    slip = """
        def one_hot(y, n): return np.eye(n)[y].T
        def svm_loss(s, y, margin=1.0):
            rows = [one_hot(y, s.shape[1]) for _ in range(250)]
            return np.maximum(0, _shortfalls(s, y, margin)).sum() / rows[0].sum(axis=1).size"""
    first, *later = (softmax.amended(slip) for _ in range(3))
    assert list(lost(first)) == ["one_hot"] and later == [first, first]


def test_files_left_during_follow_through_cost_no_later_exercise(softmax):
    result = softmax.amended("""
        def one_hot(y, n): pass
        def softmax_loss(s, y):
            one_hot(y, 77).sum()  # no earlier answer fits, so the reference's worker starts
            for n in range(2100): open(f"f{n}", "w").close()
        def svm_loss(s, y, margin=1.0):
            open("log", "w").close()
            return np.maximum(0, _shortfalls(s, y, margin)).sum() / one_hot(y, s.shape[1]).sum()""")
    assert set(lost(result)) == {"one_hot", "softmax_loss"}


def test_relaying_many_small_calls_is_not_charged(grader_for, hasty_course):
    result = grader_for("softmax", hasty_course).amended("""
        def one_hot(y, n): pass
        def svm_loss(s, y, margin=1.0):
            rows = [one_hot(y[:1], s.shape[1] + n) for n in range(150)]
            return np.maximum(0, _shortfalls(s, y, margin)).sum() / len(y) * rows[0].sum()""")
    assert list(lost(result)) == ["one_hot"]
