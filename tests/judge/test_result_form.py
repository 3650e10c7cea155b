"""Answers that are right in the main, and lose what an edge case costs."""

import pytest

from tests.support.grading import lost

SLIPS = {
    "extra axis": ("softmax", "predict", "return right(*a)[:, None]", "result_form"),
    "list around a number": ("softmax", "svm_loss", "return [right(*a)]", "result_form"),
    "extra axis in a part": ("softmax", "linear_svm_loss", "l, g = right(*a); return l, g[None]", "result_form"),
    "float indices": ("optimizers", "minibatches", "return [1.0 * b for b in right(*a)]", "result_form"),
    "float labels": ("softmax", "predict", "return 1.0 * right(*a)", "result_form"),
    "shared buffer": ("softmax", "softmax", "out = KEPT.setdefault(a[0].shape, 0 * a[0]); out[...] = right(*a); return out", "result_form"),
    "first 64 rows": ("softmax", "svm_loss", "return right(a[0][:64], a[1][:64], *a[2:])", "long_axes"),
    "rows in 8 bits": ("softmax", "softmax_loss", "return right(a[0][np.arange(len(a[0])).astype(np.uint8)], a[1])", "long_axes"),
    "choose": ("softmax", "softmax_loss", "np.choose(a[1], a[0].T); return right(*a)", "long_axes"),
    "matrices only": ("regularizers", "l2_penalty", "rows, columns = a[0].shape; return right(*a)", "other_axes"),
    "random, for matrices only": ("regularizers", "dropout", "rows, columns = a[0].shape; return right(*a)", "other_axes"),
}  # fmt: skip


@pytest.mark.parametrize(("assignment", "name", "body", "check"), SLIPS.values(), ids=SLIPS)
def test_it_costs_an_edge(grader_for, assignment, name, body, check):
    result = grader_for(assignment).alone(name, f"KEPT = {{}}\ndef {name}(*a): {body}")
    assert 0.6 * result.max_score <= result.score < result.max_score
    assert result.first_failure.name == check or result.first_failure.kind != "reference"
    assert check in [each.name for each in result.checks if each.message]


@pytest.mark.parametrize(
    ("assignment", "name", "body"),
    [
        ("softmax", "predict", "return [int(n) for n in right(*a)]"),
        ("softmax", "one_hot", "return right(*a).astype(bool)"),
        ("softmax", "one_hot", "return KEPT.setdefault((a[0].tobytes(), a[1]), right(*a))"),
        ("regularizers", "dropout", "return right(*a) if a[3:] != (False,) else (a[0], right(*a)[1])"),
    ],
)  # fmt: skip
def test_right_habits_cost_nothing(grader_for, assignment, name, body):
    result = grader_for(assignment).alone(name, f"KEPT = {{}}\ndef {name}(*a): {body}")
    assert result.score == result.max_score, result.reason


@pytest.fixture(scope="module")
def vectorised(grader_for, tmp_path_factory):
    from tests.support.grading import write

    files = {
        "solutions/hw/reference.py": "import numpy as np\ndef size(x):\n    return np.abs(x).sum()",
        "assignments/hw/checks.py": """
            from grader.author import Assignment
            assignment = Assignment("Loops")
            assignment.exercise("size", lambda d: d.floats(d.size("N"))).vectorised()""",
    }
    return grader_for("hw", write(tmp_path_factory.mktemp("loops"), files))


@pytest.mark.parametrize(
    ("body", "passes"),
    [
        ("return max(0, sum([np.abs(x).sum(), 0 * min(x.shape)]))", True),
        ("return np.linalg.norm(x, 1)", True),
        ("return sum(abs(v) for v in x)", False),
        ("return np.vectorize(abs)(x).sum()", False),
        ("return sum(map(abs, x))", False),
        ("return sum(np.abs(x))", False),
        ("return math.fsum(np.abs(x).tolist())", False),
        ("return math.fsum(np.abs(x))", False),
        ("return reduce(np.add, np.abs(x))", False),
        ("return reduce(np.add, [np.abs(x).sum(), 0 * math.prod(x.shape)])", True),
        ("return np.frompyfunc(abs, 1, 1)(x).astype(float).sum()", False),
        ("t = sys.gettrace(); sys.settrace(None); r = loop(x); sys.settrace(t); return r", False),
        ("sys._getframe().f_trace = None; return np.abs(x).sum()", False),
    ],
)
def test_vectorised(vectorised, body, passes):
    loop = "def loop(x):\n    t = 0\n    for v in x: t += abs(v)\n    return t"
    imports = "import math, sys\nfrom functools import reduce"
    result = vectorised.amended(f"{imports}\n{loop}\ndef size(x): {body}")
    failing = [check.name for e in lost(result).values() for check in e.checks if check.message]
    assert failing == ([] if passes else ["vectorised"])
