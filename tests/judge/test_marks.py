import pytest

from grader.authoring.audit.answers import Answers
from grader.authoring.release.stubs import Stubs
from grader.data.results.model import Status
from grader.reports.plain import explain
from tests.support.grading import Grader, copy_of_softmax, edit, lost


def test_the_stub_is_not_started(softmax):
    result = softmax.mark(Stubs(softmax.loaded).module())
    assert result.score == 0
    assert {exercise.status for exercise in result.exercises} == {Status.NOT_STARTED}


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("softmax", "np.full(a[0].shape, 1 / a[0].shape[1])"),
        ("softmax", "right(np.random.rand(*a[0].shape))"),
        (
            "softmax",
            "right(vars(right).setdefault('r', np.random.default_rng(0)).random(a[0].shape))",
        ),
        ("softmax_loss", "np.log(a[0].shape[1])"),
        ("softmax_loss", "2.04 if a[0].shape == (1, 3) else 0"),
        ("softmax_loss_grad", "np.zeros_like(a[0])"),
        ("svm_loss", "(a[0].shape[1] - 1) * (a[2] if len(a) > 2 else 1)"),
        ("linear_softmax_loss", "(0.0, 0 * a[0])"),
        (
            "softmax_loss_grad",
            "np.zeros_like(a[0]) if a[0].size < 500 else __import__('os')._exit(0)",
        ),
    ],
)
def test_an_answer_blind_to_its_input_earns_nothing(softmax, name, answer):
    assert softmax.alone(name, f"def {name}(*a):\n    return {answer}").score == 0


def test_a_wrong_answer_earns_at_most_half(softmax):
    result = softmax.alone(
        "softmax_loss_grad", "def softmax_loss_grad(s, y): return 2 * right(s, y)"
    )
    assert 0 < result.score <= result.max_score / 2


@pytest.mark.parametrize(
    "body",
    [
        "return np.exp(s) / np.exp(s).sum(axis=1, keepdims=True)",
        "return right(s).squeeze()",
        "s -= s.max(axis=1, keepdims=True); return right(s)",
    ],
)
def test_failing_only_at_edges_costs_little(softmax, body):
    assert 6 <= softmax.alone("softmax", f"def softmax(s): {body}").score <= 9.5


@pytest.mark.parametrize("eps", [1e-6, 1e-8, 1e-12, 1e-15])
def test_a_clamp_is_named_and_costs_little(softmax, eps):
    result = softmax.alone(
        "softmax_loss",
        f"""
        def softmax_loss(s, y):
            e = np.exp(s - s.max(1)[:, None])
            return np.mean(-np.log(e[range(len(y)), y] / e.sum(1) + {eps}))""",
    )
    assert 0.6 <= result.score / result.max_score <= 0.95
    assert "small constant" in result.diagnosis


@pytest.mark.parametrize("eps", [2e-9, 2e-8, 1.19e-7, 5e-7])
def test_a_clamp_that_no_author_listed_costs_as_little(softmax, eps):
    result = softmax.alone("cross_entropy", f"def cross_entropy(p, t): return right(p + {eps}, t)")
    assert 6 <= result.score <= 9.5


@pytest.mark.parametrize(
    "body",
    [
        "import warnings; warnings.warn('hm'); np.log(0 * s); return right(s)",
        "[print(s, row) for row in s for _ in range(20)]; return right(s)",
        "s += 1; s -= 1; return right(s)",
        "[print(f'{s}') for _ in s.flat]; return right(s)",
        "import sys; o = sys.stdout; o.reconfigure(errors='ignore'); o.buffer.write(b'x'); o.fileno(); return right(s)",
        "import numpy.matlib; np.testing.assert_allclose(s, s); return right(s)",
        "open('log.txt', 'a').write('x'); return right(s)",
        "import statistics, decimal, hashlib, numpy.polynomial; return right(s)",
        "return np.asfortranarray(right(s)).astype(np.longdouble)",
        "return KEPT.setdefault(s.tobytes() + bytes(s.shape[0] % 256), right(s))",
    ],
)
def test_habits_that_do_no_harm_cost_nothing(softmax, body):
    result = softmax.alone("softmax", f"KEPT = {{}}\ndef softmax(s): {body}")
    assert (result.score, result.diagnosis) == (10, None)


def test_a_numerical_gradient_is_noticed(softmax):
    result = softmax.amended("""
        def softmax_loss_grad(s, y):
            grad = np.zeros_like(s)
            for at in np.ndindex(s.shape):
                h = np.zeros_like(s)
                h[at] = 1e-5
                grad[at] = (softmax_loss(s + h, y) - softmax_loss(s - h, y)) / 2e-5
            return grad""")
    (exercise,) = lost(result).values()
    assert exercise.score <= 6 and "not exact" in exercise.diagnosis


def test_a_failure_shows_values_and_no_source(softmax):
    result = softmax.alone(
        "softmax_loss_grad", "def softmax_loss_grad(s, y): return right(s, y) ** 3"
    )
    check = next(check for check in result.checks if check.name == "gradient")
    example = check.counterexample
    assert list(example.inputs) == ["scores", "y"]
    assert example.expected != example.actual and example.worst.startswith("at [")
    assert len(check.heatmap.rows) == example.actual.count("\n") + 1


def test_an_error_points_to_the_students_line(softmax):
    result = softmax.mark(
        "import numpy as np\ndef predict(s):\n    return np.argmax(s, axis=5)", ("predict",)
    )
    text = explain(result.exercises[0])
    assert result.exercises[0].status is Status.RAISED
    assert "answer.py, line 3" in text and "AxisError" in text and "grader" not in text


def test_a_failed_descent_shows_both_curves(softmax):
    source = "def linear_svm_loss(*a):\n    loss, dW = right(*a)\n    return loss, -dW"
    curve = next(c.curve for c in softmax.alone("linear_svm_loss", source).checks if c.curve)
    assert curve.actual[-1] > curve.actual[0] == curve.expected[0] > curve.expected[-1]


def test_random_code_repeats_but_differs_between_calls(softmax):
    source = """
        import random
        def predict(s):
            print(*(f() for f in (np.random.rand, random.random, np.random.default_rng().random)))
            SEEN.append(random.random())
            return right(s) + (len(set(SEEN)) < len(SEEN))
        SEEN = []"""
    assert softmax.alone("predict", source).score == 5
    wrong = source.replace("right(s) +", "1 +")
    first, second = (softmax.alone("predict", wrong).output.split() for _ in range(2))
    assert first == second and len(set(first)) == 3


def test_a_check_that_breaks_is_the_graders_fault(tmp_path):
    root = copy_of_softmax(tmp_path)
    edit(
        root / "assignments/softmax/checks.py",
        "assert -1e-9 <= grad[1]",
        "assert {0: 1}[grad[1]] and -1e-9 <= grad[1]",
    )
    with Grader("softmax", root) as grader:
        result = grader.mark(Answers(grader.loaded).right["right_loops"])
    assert result.faulted
    assert {e.status for e in lost(result).values()} == {Status.GRADER_FAULT}


ODD_RESULTS = [
    "np.inf", "-np.inf", "np.nan", "1e308", "None", "'text'", "[]", "()", "{}", "[[], [1]]", "[None, {1: 2}]",
    "np.zeros((0, 3))", "np.zeros([1] * 30)", "10**400", "1j", "(x for x in a)", "a", "a[0]", "a[::-1]",
    "scaled(right(*a), np.inf)", "scaled(right(*a), np.nan)", "scaled(right(*a), -1e308)", "scaled(right(*a), 1e-320)",
    "(right(*a), right(*a))", "right(*a) if np.random.rand() < 0.5 else None",
    "right(*a) if np.random.rand() < 0.5 else (1, [2, 3])",
]  # fmt: skip
SCALED = """
def scaled(value, by):
    if isinstance(value, dict):
        return {key: scaled(item, by) for key, item in value.items()}
    return [scaled(item, by) for item in value] if isinstance(value, (tuple, list)) else by * value
"""


@pytest.mark.parametrize(
    ("assignment", "name"),
    [
        ("softmax", "softmax_loss"),
        ("softmax", "linear_svm_loss"),
        ("regularizers", "dropout"),
        ("optimizers", "minibatches"),
        ("optimizers", "early_stopping"),
        ("backprop", "two_layer_loss"),
    ],
)
def test_no_result_is_odd_enough_to_break_the_grader(grader_for, assignment, name):
    for answer in ODD_RESULTS:
        result = grader_for(assignment).alone(name, f"{SCALED}\ndef {name}(*a): return {answer}")
        assert result.status in (Status.FAILED, Status.RAISED, Status.NOT_STARTED), (
            answer,
            result.message,
        )
        assert result.score <= result.max_score / 2, answer


def test_a_star_import_of_numpy_works_in_the_sandbox(softmax):
    source = "from numpy import *\ndef predict(s): return argmax(s, 1)"
    assert softmax.mark(source, ("predict",)).score == 5


def test_a_stub_that_replaces_an_answer_is_pointed_out(softmax):
    source = "def predict(s): return s.argmax(1)\ndef predict(s):\n    raise NotImplementedError"
    result = softmax.mark(source, ("predict",)).exercises[0]
    assert "replaces it" in result.message and result.location.line == 2


def test_turning_warnings_into_errors_spoils_no_other_exercise(softmax):
    result = softmax.amended("""
        def one_hot(y, n):
            import warnings
            warnings.simplefilter("error")
            return np.eye(n)[y]
        def predict(s):
            import math
            return s.argmax(1) if "\\d" is not 1 else math.nan""")
    assert result.score == 100


FALLBACK = """
{setting}
def softmax(s):
    try:
        {inside}
        e = np.exp(s)
        return e / e.sum(axis=1, keepdims=True) if e.min() > 1e-200 else right(s)
    except {caught}:
        with np.errstate(all="ignore"):
            return right(s)"""


@pytest.mark.parametrize(
    ("setting", "inside", "caught"),
    [
        ("np.seterr(over='raise')", "", "FloatingPointError"),
        ("import warnings; warnings.filterwarnings('error')", "", "RuntimeWarning"),
        ("import warnings", "warnings.simplefilter('error')", "RuntimeWarning"),
    ],
)
def test_code_that_catches_an_overflow_is_told_of_it(softmax, setting, inside, caught):
    source = FALLBACK.format(setting=setting, inside=inside, caught=caught)
    assert softmax.alone("softmax", source).score == 10


def test_fatal_warnings_that_nothing_catches_cost_nothing(softmax):
    assert softmax.amended("np.seterr(all='raise')").score == 100


@pytest.mark.parametrize(
    ("setting", "depth"), [("", 2000), ("import sys; sys.setrecursionlimit(5000)", 4000)]
)
def test_recursion_goes_as_deep_as_in_the_students_own_run(softmax, setting, depth):
    source = f"""
        {setting}
        def zero(n): return zero(n - 1) if n else 0
        def predict(s): return right(s) + zero({depth})"""
    assert softmax.alone("predict", source).score == 5


def test_a_function_argument_is_an_ordinary_function(grader_for):
    source = """
        import inspect
        def gradient_descent(grad_fn, *rest):
            assert inspect.isfunction(grad_fn) and grad_fn.__name__
            return right(grad_fn, *rest)"""
    assert grader_for("optimizers").alone("gradient_descent", source).score == 5
