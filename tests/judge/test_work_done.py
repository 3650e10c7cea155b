"""Counts the workers and calls that a submission costs, and sees that saving them loses nothing."""

from collections import Counter

import pytest

from grader.cli.check import open_work
from grader.worker.isolation.supervisor import Supervisor
from grader.worker.protocol.messages import Open, Run
from tests.support.grading import REFERENCE, Grader, lost, write

WRONG_LEAF = "def linear_svm_loss(W, X, y, lam): return 1.0, W\n"
WRONG_ROOT = "def one_hot(y, n): return 2 * np.eye(n)[y]\n"


@pytest.fixture
def work(softmax, monkeypatch):
    softmax.mark("")  # starts the judge, whose proof of the sandbox takes a worker
    counts, request = Counter(), Supervisor.request

    def counting(self, message, *args):
        if isinstance(message, Open):
            counts["workers" if message.code.main.path == "answer.py" else "references"] += 1
        elif isinstance(message, Run):
            counts["calls"] += len(message.calls)
        return request(self, message, *args)

    monkeypatch.setattr(Supervisor, "request", counting)
    return counts


def test_a_right_answer_takes_one_worker_and_two_thirds_of_the_calls(softmax, work):
    assert softmax.amended("print('done')").score == 100
    every = sum(len(plan.calls) for plan in softmax.job.plan.exercises.values())
    assert work["workers"] == 1 and work["calls"] < 2 / 3 * every


@pytest.mark.parametrize("habit", ["", "print('done')"])
@pytest.mark.parametrize("wrong", [WRONG_LEAF, WRONG_ROOT, WRONG_LEAF + "def predict(s): pass\n"])
def test_wrong_answers_take_one_worker_for_marks_and_one_for_feedback(softmax, work, wrong, habit):
    assert len(lost(softmax.amended(wrong + habit))) == wrong.count("def ")
    assert work["workers"] == 2 and work["references"] <= 1


def test_code_with_a_branch_gets_every_case(softmax):
    plan = softmax.job.plan.exercises["log_softmax"]
    total = len(plan.calls)
    source = f"""
        def log_softmax(s, calls=[]):
            calls.append(s)
            return right(s) + (1 if len(calls) == {total} else 0)"""
    assert softmax.alone("log_softmax", source).score < 8


@pytest.mark.parametrize(("first_only", "count"), [(True, 1), (False, 2)])
def test_a_students_check_looks_only_for_the_line_that_it_shows(tmp_path, first_only, count):
    source = REFERENCE.replace("argmax(axis=1)", "argmax(axis=0)").replace("-np.sum(", "np.sum(")
    path = write(tmp_path, {"softmax.py": source}) / "softmax.py"
    with open_work(path, "softmax", None, first_only=first_only) as opened:
        result = opened.check()
    assert result.first_to_fix.suspects
    assert sum(bool(each.suspects) for each in result.exercises) == count


COURSE = {
    "assignments/rare/checks.py": """
        from grader.author import Assignment

        assignment = Assignment("Rare")

        def labelled(d):
            N, C = d.size("N", least=4), d.size("C", least=2, most=3)
            return d.floats(N, C), d.integers(N, below=C)

        def windows(d):
            return d.floats(9), d.integer(2, 3), d.integer(2, 3), d.choice(["sum", "mean"])

        edges = ["shortest_axes", "zeros_and_ties", "long_axes"]
        assignment.exercise("class_sums", labelled, skip=edges)
        assignment.exercise("window", windows, skip=edges)
        assignment.exercise("capped", lambda d: (d.floats(d.size("N")),), skip=edges)
        """,
    "solutions/rare/reference.py": '''
        import numpy as np

        def class_sums(x, y):
            """The sum of the rows of each class, (C, C)."""
            return np.eye(x.shape[1])[y].T @ x

        def window(x, rows, columns, mode):
            """The sum or the mean of the first rows * columns values."""
            return x[: rows * columns].sum() / {"sum": 1, "mean": rows * columns}[mode]

        def capped(x):
            """The sum of x, less 1 if its first value is over 1.3."""
            if x[0] > 1.3:
                return x.sum() - 1
            return x.sum()
        ''',
}
# None has a branch, and each is right on most inputs.
RARELY_WRONG = """
    import numpy as np
    def class_sums(x, y): return np.eye(y.max() + 1)[y].T @ x
    def window(x, r, c, mode): return x[: r * c].sum() / {"sum": 1, "mean": min(r * c, c * c)}[mode]
    def capped(x): return x.sum()
    """


@pytest.mark.parametrize("seed", range(6))
def test_a_fault_that_few_ordinary_cases_show_is_caught(tmp_path, seed):
    with Grader("rare", write(tmp_path, COURSE), seed) as grader:
        assert list(lost(grader.mark(RARELY_WRONG))) == ["class_sums", "window", "capped"]
