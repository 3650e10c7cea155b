"""What a report says is true of the input that it shows."""

import ast
import re
import warnings
from string import Formatter

import numpy as np
import pytest
from msgspec.structs import replace

from grader.data.results.feedback import for_student
from grader.data.results.model import ExerciseResult, Identity, Status, SubmissionResult, Suspect
from grader.data.values.arguments import Formula, Step, encode
from grader.data.values.compare import Mismatch, close, compare
from grader.data.values.literal import call_as_code
from grader.data.values.outputs import as_result
from grader.exercises.cases.result_names import result_names
from grader.exercises.checks.check_plan import Case, FailedCase
from grader.exercises.checks.results import Comparison
from grader.feedback.diagnosis.finding import Finding, phrase
from grader.feedback.diagnosis.sentences import TEMPLATES
from grader.feedback.explain import explain
from grader.reports import plain
from tests.support.grading import REPO, write

REFERENCE = """
    import numpy as np
    def place(x, items): return sum(item < x for item in items)
    def distinct(items): return list(dict.fromkeys(items))
    def once(x, items): return items.count(x) == 1
    def spread(x): return np.mean(x**2)
    def rows(x): return np.sin(x)
    def entropy(p): return -np.sum(p * np.log(np.where(p > 0, p, 1)))
"""
CHECKS = """
    from grader.author import Assignment
    assignment = Assignment("Truth")
    def items(d): return (d.integers(d.size("N", least=0), below=6).tolist(),)
    def needle(d): return int(d.integers(1, below=9)[0]) - 1, sorted(*items(d))
    def vector(d): return d.floats(d.size("N"))
    assignment.exercise("place", needle, large=20).example(7, [1, 5, 10], gives=2)
    assignment.exercise("distinct", items, large=20).example([5, 2, 1, 2], gives=[5, 2, 1])
    assignment.exercise("once", needle, large=20)
    assignment.exercise("spread", vector).example([1] * 11, gives=1)
    assignment.exercise("rows", lambda d: d.floats(d.size("N"), d.size("D")))
    assignment.exercise("entropy", lambda d: d.probabilities(d.size("C")))
"""
ANSWERS = [
    ("place(x, items)", "items[0]; return right(x, items)", "where `items` is empty, your code raises an error. You use an index", "axis"),
    ("place(x, items)", "return 0 if x in items else right(x, items) + 0.5", "", "element"),
    ("place(x, items)", "return right(x, items) if x <= max(items, default=x) else None", "where `x` is larger than every item of `items`, your function returns None", "axis"),
    ("place(x, items)", "return items[99] if x > max(items) else -1", "past the last item. This shows on another input.", "axis"),
    ("place(x, items)", "return [i for i in x]", "Look for `for i in n`", "axis"),
    ("place(x, items)", "return 2 * right(x, items) ** 2 + right(x, items)", "", "should be positive"),
    ("place(x, items)", "return right(x, items) if items or type(items) is tuple else items[0]", "where `items` is empty", "ordinary"),
    ("place(x, items)", "return sum(item <= x for item in items)", "where `x` equals an item of `items`", "x + 1"),
    ("place(x, items)", "\n raise ValueError('items is empty')", "a `raise` or `assert` in your own code", "empty sequence"),
    ("once(x, items)", "return items.count(x) <= 1", "", "stayed the same"),
    ("distinct(items)", "return items.sort()", "something that gives None", "Is a `return` missing"),
    ("distinct(items)", "return [None] * len(right(items))", "item of the wrong kind", "got a sequence"),
    ("place(x, items)", "return right(x, items) if items else items", "but a single value is expected", "values are right"),
    ("distinct(items)", "return set(items)", "`list(...)` makes one", "array"),
    ("distinct(items)", "return []", "your result is empty.", "array"),
    ("distinct(items)", "return items", "equal to the input `items`", "array"),
    ("distinct(items)", "return len(items)", "is a single value, but a sequence is expected.", "axis"),
    ("distinct(items)", "return right(items) * 2", "It has the right values, but some of them appear too often", "array"),
    ("distinct(items)", "return right(items) or 0", "where `items` is empty", "axis"),
    ("distinct(items)", "return tuple(items).append(1)", "A tuple cannot be changed", "array"),
    ("spread(x)", "return np.sum(x**2)", "N times too large (N = 11 here)", "due"),
    ("spread(x)", "return np.sum(x**2) / 100", "`c * N` times what it should be", "too large"),
    ("rows(x)", "y = np.zeros_like(x); y[-1] = np.sin(x[-1]); return y", "before its last row. Is there a line after a loop", "due"),
    ("entropy(p)", "return -np.sum(p * np.log(p))", "where `p` contains a 0, your result has nan in it. Look for `0 * log(0)`", "due"),
]  # fmt: skip


@pytest.fixture(scope="module")
def truth(grader_for, tmp_path_factory):
    files = {"solutions/truth/reference.py": REFERENCE, "assignments/truth/checks.py": CHECKS}
    return grader_for("truth", write(tmp_path_factory.mktemp("truth"), files))


@pytest.mark.parametrize(("signature", "body", "true", "false"), ANSWERS)
def test_the_diagnosis_fits_the_input(truth, signature, body, true, false):
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        result = truth.alone(signature.partition("(")[0], f"def {signature}: {body}")
    assert result.score < result.max_score
    assert true in (result.diagnosis or "")
    assert false not in f"{result.diagnosis} {result.first_failure.message}"


def test_true_and_false_are_shown_as_such(truth):
    failure = truth.alone("once", "def once(x, items): return items.count(x) <= 1").first_failure
    assert failure.message == "Expected False, but got True."
    assert (failure.counterexample.expected, failure.counterexample.actual) == ("False", "True")
    failure = truth.alone("once", "def once(x, items): return items.count(x) + 2").first_failure
    assert failure.counterexample.actual in ("2", "3")


def test_a_part_is_not_the_only_wrong_one_beside_an_extra_axis(grader_for):
    source = """
        def affine_grad(dout, x, W):
            dx, dW, db = right(dout, x, W)
            return dx, dW / len(x), db[None]
    """
    diagnosis = grader_for("backprop").alone("affine_grad", source).diagnosis
    assert diagnosis.startswith("`dW` is N times too small")


def test_the_part_that_the_report_shows_is_among_the_wrong_ones(grader_for):
    source = """
        def adam_step(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-8):
            m = (beta1 * m + (1 - beta1) * grad) / (1 - beta1**t)
            v = (beta2 * v + (1 - beta2) * grad**2) / (1 - beta2**t)
            return w - lr * m / np.sqrt(v + eps), m, v
    """
    result = grader_for("optimizers").alone("adam_step", source)
    assert "`w`" in result.first_failure.message
    assert "`m` and `v` are wrong" not in (result.diagnosis or "")


def test_a_part_without_a_term_is_not_said_to_have_it_right(grader_for):
    source = """
        def two_layer_loss(params, X, y, lam):
            loss, grads = right(params, X, y, lam)
            return loss, grads | {"b1": grads["b1"] + 1, "b2": grads["b2"] / len(y)}
    """
    assert "`lam`" not in grader_for("backprop").alone("two_layer_loss", source).diagnosis


def test_a_setting_that_is_1_by_chance_is_not_blamed(grader_for):
    source = "def l2_norm_penalty_grad(w, lam): return right(w, lam) * (abs(w).max() > 1e-8)"
    result = grader_for("generalization").alone("l2_norm_penalty_grad", source)
    assert "where `w` has values that are very close to 0" in result.diagnosis


def test_every_phrase_in_the_code_has_a_template_with_its_facts():
    used = 0
    for path in (REPO / "grader/feedback/diagnosis").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            is_phrase = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "phrase"
            if is_phrase and isinstance(kind := node.args[0], ast.Constant):
                fields = {field for _, field, _, _ in Formatter().parse(TEMPLATES[kind.value])}
                assert fields - {None} <= {keyword.arg for keyword in node.keywords}, kind.value
                used += 1
    assert used > 40


def test_a_mistake_is_the_same_whatever_the_size_of_the_shown_input():
    def too_large(size):
        predicate = phrase("unit.size", name="N", here=phrase("here", name="N", value=size))
        return Finding.of(phrase("statement", subject=phrase("result"), predicate=predicate))

    assert too_large(2).mistake == too_large(3).mistake
    assert too_large(2).sentence.startswith("Your result is N times too large (N = 2 here).")


def explained(actual, expected, judge=compare, returned=None, curves=(None, None), **options):
    actual, expected = as_result(actual), as_result(expected)
    with pytest.raises(Mismatch) as caught:
        judge(actual, expected)
    check = Comparison("gradient", "", "gradient", [], 0, 0)
    case = Case([0], True, curve=curves[1])
    result = actual if returned is None else as_result(returned)
    failure = FailedCase(check, case, caught.value, encode([np.ones(2) / 3]), result, curves[0])
    return explain(failure, ["x"], **options)


def test_parts_go_by_their_names():
    wrong, right = (1.0, {"W": np.ones(2)}), (1.0, {"W": np.array([1.0, 2.0])})
    result = explained(wrong, right, function="f", result_names=["loss", "grads"])
    assert result.message == "1 of 2 values in `grads['W']` is wrong."
    assert result.counterexample.worst == "at grads['W'][1]: expected 2, got 1"
    assert result.heatmap.label == "grads['W']"
    assert result.counterexample.call == "f(np.array([0.3333333333333333, 0.3333333333333333]))"


@pytest.mark.parametrize("index", [(0, 0, 0), (4, 2, 29), (29,), (20, 15)])
def test_a_heat_map_marks_the_wrong_element_and_no_other(index):
    expected = np.random.default_rng(0).normal(size=(5, 30, 30)[-len(index) :])
    actual = expected + 1e-9
    actual[index] += 1e-6
    heatmap = explained(actual, expected).heatmap
    ((row, column),) = np.argwhere(heatmap.rows)
    assert (*heatmap.row_indices[row], heatmap.column_indices[column]) == index
    assert heatmap.expected[row][column] != heatmap.actual[row][column]
    assert float(heatmap.actual[row][column]) == pytest.approx(actual[index], rel=1e-4)


def test_values_that_a_check_worked_out_are_not_called_the_result():
    assert "Expected 1" in explained(2.0, 1.0, close).message
    assert "works out from your results" in explained(2.0, 1.0, close, returned=[1, 1]).message


def test_curves_are_shown_only_where_they_differ():
    assert explained(2.0, 1.0, curves=([3.0, 1.0], [3.0, 1.0])).curve is None
    curve = explained(2.0, 1.0, curves=([3.0, 1.0000001], [3.0, 1.0])).curve
    assert curve.actual[-1] != curve.expected[-1]


def used_generator():
    generator = np.random.default_rng(5)
    generator.random(3)
    return generator


@pytest.mark.parametrize(
    "value",
    [
        np.random.default_rng(0).normal(size=(2, 3)) * 1e-200,
        np.array([np.inf, -np.inf, -0.0]),
        np.zeros((0, 3)),
        np.array([1, 2], np.uint8),
        np.array([0.1], np.float32),
        np.array([True]),
        np.float64(0.1) * 3,
        {"a": [1, (2.5,), None], "b": "it's\n"},
        np.random.default_rng(7),
        used_generator(),
    ],
)
def test_the_pasted_call_gives_the_very_same_arguments(value):
    code = call_as_code("f", [value, 2])
    assert "\n" not in code
    assert encode(eval(code, {"np": np, "f": lambda *args: args})) == encode((value, 2))


def test_functions_and_objects_can_be_pasted_too():
    class Scale:
        def __init__(self, function):
            self.forward, self.gain, self.size = function, 3, lambda: 4

    formula = Formula("(lambda x:\n  np.sum(a * x))", a=np.array([1.0, 2.0]))
    code = call_as_code("Scale", [formula, Step("forward", 2), Step("gain"), Step("size")])
    assert "\n" not in code and eval(code, {"np": np, "Scale": Scale}) == (6, 3, 4)
    assert call_as_code("f", [np.ones(100_000)]) is None


def documented(x):
    """x: (N, D). Returns the new (w, v), of shapes (N, D) and (D,)."""
    return x - 1, x


def by_shape(x):
    """Returns two arrays of shape (n, d)."""

    def inner():
        return x, x, x

    secret = inner()
    return secret[0] * 2, x


def single(x):
    """Returns (N, degree)."""
    return x


@pytest.mark.parametrize(
    ("function", "names"),
    [(documented, ["w", "v"]), (by_shape, ["", "x"]), (single, []), (len, [])],
)
def test_result_names(function, names):
    assert result_names(function) == names


@pytest.mark.parametrize("level", ["all", "diagnosis", "score"])
def test_students_see_a_suspect_line_and_never_its_repair(level):
    suspect = Suspect(
        "a.py", 7, None, "    return a - b", "f", 13, 14, "Look at the sign.", "a + b"
    )
    lost = ExerciseResult("f", 0, 1, Status.FAILED, None, [], suspects=[suspect], repair="key")
    (seen,) = for_student(SubmissionResult("s", 0, 1, [lost], Identity("s")), level).exercises
    assert seen.repair is None
    assert seen.suspects == ([] if level == "score" else [replace(suspect, diff="")])
    line, underline = re.search(r"(.*return.*)\n(.*)", plain.explain(lost)).groups()
    assert line[underline.index("^")] == "-" and "a + b" not in plain.explain(lost)
