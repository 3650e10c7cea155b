"""A report says only what the results and the proof show. Real answers had each of these kinds."""

import textwrap

import pytest

from grader.data.results.model import Status
from tests.support.grading import Grader, write

COURSE = {
    "course.toml": "seed = 7\n",
    "solutions/q/reference.py": """
        import numpy as np
        def place(x, seq): return sum(item < x for item in seq)
        def distinct(items): return list(dict.fromkeys(items))
        def waves(x): return np.sin(x)
        def centre(x): return x.mean(axis=0, keepdims=True)
        def moments(x): return x.sum(axis=0), x.T @ x, x**3
        def step(w, v): return w + np.tanh(np.cumsum(v * w)), np.cumsum(v * w)
        """,
    "assignments/q/checks.py": """
        from grader.author import Assignment
        assignment = Assignment("Hints", cpu=0.4)
        def items(d): return (d.integers(d.size("N", least=0), below=6).tolist(),)
        def needle(d): return int(d.integers(1, below=9)[0]) - 1, sorted(*items(d))
        def table(d): return d.floats(d.size("N"), d.size("D"))
        place = assignment.exercise("place", needle, large=20)
        place.example(7, [1, 5, 10], gives=2)
        place.example(100, [], gives=0)
        assignment.exercise("distinct", items, large=20).example([], gives=[])
        for name in "waves", "centre", "moments": assignment.exercise(name, table, large=20)
        assignment.exercise("step", lambda d: tuple(d.floats(2, d.size("D"))))
        """,
}
# Each answer, with words that its report must have, and words that would be false.
ANSWERS = {
    "places left at 0, and an error on other inputs": (
        """
        def waves(x):
            assert x.all() and abs(x).max() < 50
            out = np.ones(x.shape) * np.sin(x)
            out[x < x.max()] = 0
            return out
        """,
        "very wrong value in your result is 0",
        "could not explain",
    ),
    "wrong values, and an error on larger inputs": (
        "def waves(x):\n    return np.cumsum(x).reshape(x.shape) + x[0, 0] * [0][len(x) > 4]",
        "IndexError: list index out of range",
        "another input",
    ),
    "a result that follows only the length": (
        "def place(x, seq): return len(seq) * (x + 2)",
        "Expected 2, but got 27.",
        "changed `seq`",
    ),
    "a loop that does run with no items": (
        """
        def distinct(items):
            i = 1
            while i != len(items):
                items[i]
                i += 1
            return list(dict.fromkeys(items))
        """,
        "where `items` is empty",
        "never runs",
    ),
    "a part that is not returned": (
        "def moments(x):\n    cubes = x**3\n    return x.sum(axis=0), x.T @ x",
        "the `return` leave one out",
        "where each loop ends",
    ),
    "other bounds that get an empty input through": (
        """
        def place(x, seq):
            for i in range(len(seq)):
                if len(seq) == 0:
                    return 0
                elif x <= seq[i]:
                    return i
                elif x > seq[len(seq) - 1]:
                    return len(seq)
        """,
        "`seq` is empty",
        "which elements",
    ),
    "a lost axis": (
        "def centre(x):\n    mean = np.mean(x.T, axis=1)\n    return mean",
        "lacks an axis",
        "which elements",
    ),
    "an indent that only gets a statement out of the way": (
        """
        def waves(x):
            if x.ndim != 2:
                return None
            if x == np.ones((99, 98)):
                return None
            return np.sin(x)
        """,
        "Two shapes do not fit",
        "indentation",
    ),
    "a function that is not called": (
        """
        def distinct(items):
            kept = []
            for item in items:
                kept.append(item)
                if kept.count(item) > 1:
                    kept.pop
            return kept
        """,
        "does not call it",
        "which function",
    ),
    "a right value before a step that is missing": (
        "def step(w, v):\n    change = v * w\n    return None, change",
        "is None",
        "the value that this works out",
    ),
}


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    with Grader("q", write(tmp_path_factory.mktemp("course"), COURSE), lines=True) as grader:
        yield grader


def marked(grader, source):
    name = source.partition("def ")[2].partition("(")[0]
    return grader.mark(f"import numpy as np\n{textwrap.dedent(source)}", (name,)).exercises[0]


def failures(result):
    return [check for check in result.checks if check.status is not Status.PASSED]


@pytest.mark.parametrize(("source", "true", "false"), ANSWERS.values(), ids=ANSWERS)
def test_the_words_are_true(grader, source, true, false):
    result = marked(grader, source)
    words = [result.message, result.diagnosis or "", result.first_failure.message]
    told = " ".join([*words, *(suspect.change for suspect in result.suspects)])
    assert true in told
    assert false not in told


@pytest.mark.parametrize(("value", "shown"), [("[x]", "[100]"), ("(x,)", "(100,)")])
def test_a_number_in_brackets_is_shown_in_them(grader, value, shown):
    source = f"def place(x, seq): return sum(item < x for item in seq) if seq else {value}"
    result = marked(grader, source)
    assert result.first_failure.counterexample.actual == shown
    messages = {check.message for check in failures(result)}
    assert messages == {"Expected one number, but got a sequence of 1 item."}


def test_only_the_input_that_was_running_is_said_to_take_too_long(grader):
    source = "def distinct(items):\n    while items: pass\n    return []"
    first, *rest = failures(marked(grader, source))
    assert "more than 0.4 s of computing" in first.message
    assert first.counterexample.inputs["items"] != "[]"
    assert rest and not any(check.counterexample or "0.4" in check.message for check in rest)
