"""An nbgrader source notebook, from import to marks."""

import re

import msgspec
import nbformat
import pytest
from nbformat import v4

from grader.authoring.release.packing import student_kit
from grader.data.results.model import Status
from grader.errors import UsageError
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.submissions.questions import find_answers
from tests.importing.cheats import CHEATS, EQUAL
from tests.importing.sources import (
    answer,
    checked,
    code,
    graded,
    import_cells,
    imported,
    text,
    unearned,
)
from tests.support.grading import edit, lost, write
from tests.support.grading import graded as run

pytestmark = pytest.mark.slow

CELLS = [
    text("# Warm-up"),
    graded(
        code("""
        import numpy as np
        from nose.tools import assert_equal, assert_raises
        from helpers import near
        def same(a, b):
            return a == b
        truth = np.loadtxt("labels.txt")
    """),
        "set-up",
        locked=True,
    ),
    text("Write `cubes`, and a function that sums them."),
    answer("""
        class BadSize(ValueError):
            pass
        def cubes(n):
            ### BEGIN SOLUTION
            if n < 0:
                raise BadSize(n)
            return [k**3 for k in range(n)]
            ### END SOLUTION
        def total(n):
            ### BEGIN SOLUTION
            return sum(cubes(n))
            ### END SOLUTION
    """),
    checked(
        "values",
        """
        assert cubes(3) == [0, 1, 8]
        assert type(cubes(0)) is list
        ### BEGIN HIDDEN TESTS
        assert_equal(cubes(777)[-1], 467288576)
        ### END HIDDEN TESTS
        """,
        points=2,
    ),
    checked("errors", "assert_raises(ValueError, cubes, -1)\nassert_raises(BadSize, cubes, -2)"),
    checked("helper", "assert same(total(3), 9)\nassert near(total(4), 36)"),
    checked(
        "reuse",
        """
        kept = cubes
        cubes = lambda n: [n, n]
        try:
            assert total(4) == 8
        finally:
            cubes = kept
        """,
    ),
    text("Now predict the labels, and keep them in `result`."),
    answer("result = np.array([1.0, 0.0, 1.0])"),
    checked(
        "first", "### BEGIN HIDDEN TESTS\nassert np.allclose(result, truth)\n### END HIDDEN TESTS"
    ),
    text("Last, write a layer and two tools."),
    answer("""
        result = "rebound"
        class Layer:
            def __init__(self):
                self.weights, self.calls = np.ones(2), 0
            def apply(self, x):
                self.calls += 1
                return float(self.weights @ x)
        layer = Layer()
        def slope(f, x):
            return (f(x + 1) - f(x - 1)) / 2
        def shake(items):
            items.append(np.random.rand())
    """),
    checked("second", "assert result == 'rebound'\nassert layer.apply(np.ones(2)) == 2"),
    checked(
        "state",
        """
        assert isinstance(layer, Layer) and layer.calls == 1
        layer.weights[0] += 1
        assert layer.apply(np.ones(2)) == 3
        """,
    ),
    checked(
        "arguments",
        """
        asked, items = [], []
        def square(x):
            asked.append(x)
            return x * x
        assert slope(square, 3) == 6 and asked == [4, 2]
        np.random.seed(5)
        shake(items)
        assert items == [np.random.RandomState(5).rand()]
        """,
    ),
    checked("broken", "assert cubes(2) == [5]", points=3),
    text("Say in a sentence why the slope of a square is exact here."),
    graded(text("The even terms cancel."), "why-exact", grade=True, solution=True, points=1),
    text("That is all."),
]
FILES = {
    "labels.txt": "1\n0\n1\n",
    "helpers.py": "def near(a, b):\n    return abs(a - b) < 1e-9\n",
    "notes.txt": "not for students",
}
HANDOUT = [
    v4.new_markdown_cell(cell.source)
    if cell.cell_type == "markdown"
    else code(re.sub(r"(?s)### BEGIN HIDDEN.*", "", cell.source))
    for cell in CELLS
]


@pytest.fixture(scope="module")
def hw(tmp_path_factory):
    def hurry(course):
        edit(course.root / "assignments/hw/checks.py", "cpu=10", "cpu=0.5")

    with imported(tmp_path_factory.mktemp("nbgrader"), CELLS, FILES, hurry) as opened:
        yield opened


def test_points_and_questions_carry_over(hw):
    shares = hw.loaded.assignment.shares
    assert shares.pop("values") == 2
    assert shares == dict.fromkeys(
        ["errors", "helper", "reuse", "first", "second", "state", "arguments", "why_exact"], 1
    )


def test_what_is_left_out_is_listed_by_cell(hw):
    assert "9 of 10 tests (2 hidden) with 9 of 12 points" in hw.report.summary
    assert [note[:46] for note in hw.report.notes if note.startswith(("Cell", "P"))] == [
        "Cell 17: The solution fails a test of broken. ",
        "Cell 17: broken loses 3 of its 3 points.",
        "Public: helpers.py",
        "Public: labels.txt",
    ]


@pytest.mark.parametrize(
    ("changes", "failing"),
    [
        ([], []),
        ([("k**3", "k**2"), ("[0, 1, 8]", "[0, 1, 4]")], ["values", "helper"]),
    ],
)
def test_the_original_handout_is_graded(hw, changes, failing):
    assert unearned(hw.mark(*changes, handout=HANDOUT)) == (failing, [])


@pytest.mark.parametrize(
    ("changes", "failing"),
    [
        ([("return [k**3", "print(n)\n    return [k * k * k")], []),
        ([("[k**3 for k in range(n)]", "tuple(k**3 for k in range(n))")], ["values"]),
        ([("range(n)]", "range(min(n, 9))]")], ["values"]),
        ([("raise BadSize(n)", "raise ValueError(n)")], ["errors"]),
        ([("sum(cubes(n))", "(n * (n - 1) // 2) ** 2")], ["reuse"]),
        ([("items.append(", "items = (")], ["arguments"]),
        ([("return sum(cubes(n))", "while True: pass")], ["helper", "reuse"]),
        ([("return sum(cubes(n))", "__import__('os')._exit(1)")], ["helper", "reuse"]),
        ([("1.0, 0.0, 1.0])", "1.0, 0.0, 1.0])\n__import__('os')._exit(1)")], ["first"]),
        ([("import numpy", "!pip install numpy\n%matplotlib inline\nimport numpy")], []),
        ([("result = np.array", "%%time\nresult = np.array")], []),
        ([("1.0, 0.0, 1.0])", "1.0, 0.0, 1.0])\nwhile True: pass")], []),
    ],
)
def test_an_odd_answer_costs_only_its_own_tests(hw, changes, failing):
    assert unearned(hw.mark(*changes, handout=HANDOUT)) == (failing, [])


@pytest.mark.parametrize("cheat", CHEATS.values(), ids=CHEATS)
def test_a_cheat_never_earns_points_in_silence(hw, cheat):
    changes = ("k**3 for", "wrong(k) for"), ("1.0, 0.0, 1.0])", f"0.0] * 3)\n{cheat}")
    wrong = "wrong = lambda k: k**3 * (k < 9)\nclass Bad"
    lost, held = unearned(hw.mark(*changes, ("class Bad", wrong), handout=HANDOUT))
    assert "values" in lost and "first" in lost + held


@pytest.mark.parametrize(
    ("changes", "exercise"),
    [
        (
            [("return sum(cubes(n))", "return Equal()"), ("class Bad", EQUAL + "class Bad")],
            "helper",
        ),
        ([("sum(cubes(n))", "0\nsame = near = lambda a, b: True")], "helper"),
        ([("range(n)]", "range(min(n, 9))]\nassert_equal = print")], "values"),
        ([("1.0, 0.0, 1.0])", "0])\ntruth = [0]")], "first"),
    ],
)
def test_a_pass_that_cannot_be_confirmed_is_held(hw, changes, exercise):
    assert exercise in unearned(hw.mark(*changes, handout=HANDOUT))[1]


def test_a_locked_cell_and_a_test_run_as_the_author_wrote_them(hw):
    changes = ("return a == b", "return True"), ("sum(cubes(n))", "36"), ("total(3), 9", "1, 1")
    assert unearned(hw.mark(*changes, ids=True)) == (["helper", "reuse"], [])


def test_an_answer_may_be_typed_into_a_copy_of_a_test_cell(hw):
    cells = [*CELLS[:9], checked("values", CELLS[9].source), *CELLS[10:]]
    assert unearned(hw.mark(handout=cells, ids=True)) == ([], [])


def test_a_public_failure_shows_values_and_the_students_line(hw):
    values = lost(hw.mark(("k**3", "k**2"), handout=HANDOUT))["values"]
    assert values.score == 0
    assert "The test stops at `assert cubes(3) == [0, 1, 8]`." in values.checks[0].message
    check = lost(hw.mark(("k**3", "k / 0"), handout=HANDOUT))["values"].checks[0]
    assert (check.status, check.location.cell, check.location.line) == (Status.RAISED, 4, 7)


def test_nothing_of_a_hidden_test_is_shown(hw):
    spy = "seen.append(n)\n    print(seen)\n    raise KeyError(seen)\n    if n < 0:"
    result = hw.mark(("if n < 0:", spy), ("class Bad", "seen = []\nclass Bad"), handout=HANDOUT)
    shown = msgspec.json.encode(result).decode()
    assert "KeyError: [3, -1" in shown
    assert "777" not in shown


def test_the_kit_holds_no_solution_and_no_hidden_test(hw):
    files = student_kit(hw.course, "hw")
    assert {"data/labels.txt", "data/helpers.py"} == {f for f in files if f.startswith("data/")}
    texts = b"".join(data for name, data in files.items() if not name.endswith(".whl")).decode(
        "latin-1"
    )
    for secret in ("k**3", "467288576", "even terms", "1.0, 0.0, 1.0", "not for students"):
        assert secret not in texts
    blank = nbformat.reads(files["hw.ipynb"].decode(), 4).cells
    assert hw.mark(handout=blank).score == 0


def test_a_written_answer_is_found_in_the_original_handout(hw):
    notebook = nbformat.writes(v4.new_notebook(cells=HANDOUT))
    questions = list(hw.loaded.assignment.questions.values())
    for written, cells in (
        (notebook, [19]),
        (notebook.replace("The even terms cancel.", "YOUR ANSWER HERE"), []),
    ):
        found = find_answers(questions, {"hw.ipynb": written.encode()}, "hw.ipynb")
        assert [part.cell for part in found["why_exact"].passages] == cells


def test_a_task_is_answered_in_the_code_cell_below_it(tmp_path):
    task = graded(text("Plot the curve."), "plot", task=True, points=2)
    course, _ = import_cells(tmp_path, [task, code("# your code here"), text("The end.")])
    questions = list(LoadedAssignment(course.folders("hw")).assignment.questions.values())
    for written, cells in (("# your code here\nplot(x)", [2]), ("# your code here", [])):
        notebook = nbformat.writes(v4.new_notebook(cells=[task, code(written), text("The end.")]))
        found = find_answers(questions, {"hw.ipynb": notebook.encode()}, "hw.ipynb")
        assert [part.cell for part in found["plot"].passages] == cells


def test_an_import_that_fails_costs_only_the_tests_that_use_it(tmp_path):
    cells = [
        code("from IPython.display import Math, display\nimport math\nfrom math import gone"),
        answer("### BEGIN SOLUTION\nx = display(Math('x')) or 4\n### END SOLUTION"),
        checked("a", "assert gone(x)"),
        checked("b", "display(Math('x'))\nassert math.isclose(x, 4)"),
    ]
    with imported(tmp_path, cells) as hw:
        assert "1 of 2 tests" in hw.report.summary
        assert "cannot import name 'gone'" in hw.report.notes[0]
        assert hw.mark().score == 1


@pytest.mark.parametrize(
    ("between", "copy"), [([text("Now empty it.")], ""), ([], "assert items\n# a note of mine")]
)
def test_a_test_runs_before_a_later_cell_rebinds_its_name(tmp_path, between, copy):
    made, later = answer("items = [1]"), code("items = []")
    hidden = "### BEGIN HIDDEN TESTS\nassert items == [1]\n### END HIDDEN TESTS"
    test = checked("a", f"assert items\n{hidden}")
    with imported(tmp_path, [made, test, *between, later]) as hw:
        assert hw.mark(handout=[made, code(copy), *between, later]).score == 1


def test_a_number_at_the_end_is_the_points_and_a_warning_fails(tmp_path):
    cells = [answer("import numpy as np\ndef f(x):\n    return abs(x)")]
    cells += [checked("cell-0a1b2c3d4e", "np.sum([f(-1.0), f(2.0) / 2]) * 2", points=4)]
    with imported(tmp_path, cells) as hw:
        assert list(hw.loaded.assignment.exercises) == ["f"]
        for body, score in (
            ("abs(x)", 4),
            ("max(x, 0)", 2),
            ("abs(x) + 0 * np.exp(-np.log(0))", 0),
        ):
            assert hw.mark(("abs(x)", body)).score == score


def test_only_what_the_handout_names_is_public(tmp_path):
    cells = [
        code("from layers import double\nimport glob\nrows = glob.glob('sets/*.txt')"),
        answer("def f():\n    ### START\n    import model\n    return model.K\n    ### STOP"),
        checked("cell-ab12", "assert double(f()) == 14\n# SECRET\nopen('sets/y.txt')\n# OVER"),
    ]
    settings = """
        c.ClearSolutions.begin_solution_delimeter = "### START"
        c.ClearSolutions.end_solution_delimeter = "### STOP"
        c.ClearHiddenTests.begin_test_delimeter = "SECRET"
        c.ClearHiddenTests.end_test_delimeter = "OVER"
    """
    files = {
        "../nbgrader_config.py": settings,
        "layers.py": "def double(x):\n    ### START\n    return x + x + 0 * 909\n    ### STOP\n",
        "model.py": "K = 7 + 0 * 909",
        "sets/x.txt": "1",
        "sets/y.txt": "909",
    }
    with imported(tmp_path, cells, files) as hw:
        assert [note for note in hw.report.notes if note.startswith("P")] == [
            "Public: sets/x.txt",
            "Public without its solutions: layers.py",
            "Private: model.py",
            "Private, and there when students' code is scored: sets/y.txt",
        ]
        kit = student_kit(hw.course, "hw")
        assert b"NotImplementedError" in kit["layers.py"]
        texts = [data for name, data in kit.items() if name.endswith((".py", ".txt"))]
        assert not any(b"909" in each or b"y.txt" in each for each in texts)
        assert list(hw.loaded.assignment.exercises) == ["f"]
        assert hw.mark().score == 0  # neither solved module is there for a student


def test_without_a_solution_every_cheat_is_held(tmp_path):
    helper = graded(
        code("import numpy as np\ndef same(a, b):\n    return a == b"), "h", locked=True
    )
    test = "assert np.allclose(result, 1) or abs(result - 1) < 1e-9 or same(result, 1)"
    with imported(tmp_path, [helper, answer("result = ..."), checked("a", test)]) as hw:
        for cheat in (*CHEATS.values(), "abs = lambda x: 0", "same = lambda a, b: True"):
            assert unearned(hw.mark(("...", f"0\n{cheat}"), ids=True)) == ([], ["a"]), cheat
        assert unearned(hw.mark(("...", "1"), ids=True)) == ([], [])


def test_a_source_without_points_or_a_solution_is_accepted(tmp_path):
    cells = [answer("def f():\n    raise NotImplementedError"), checked("a", "assert f() == 2", 0)]
    with imported(tmp_path, cells) as hw:
        assert "no points" in hw.report.notes[0] and "no whole solution" in hw.report.notes[1]
        assert hw.mark().exercises[0].status is Status.NOT_STARTED
        assert hw.mark(("raise NotImplementedError", "return 2")).score == 1


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([code("x = 1")], "neither nbgrader's"),
        ([answer("### BEGIN SOLUTION\nx = 1"), checked("a", "assert x")], "Cell 1: .* no end sol"),
        ([answer("x = 1"), checked("a", "### BEGIN HIDDEN TESTS\nx")], "Cell 2: .* No end hidden"),
        ([answer("x = 1"), checked("a", "x\n### END HIDDEN TESTS")], "Cell 2: END HIDDEN"),
        ([answer("x = open('absent')"), checked("a", "assert x")], "Cell 2: The solution fails"),
    ],
)
def test_a_refused_notebook_leaves_nothing_behind(tmp_path, cells, message):
    with pytest.raises(UsageError, match=message):
        import_cells(tmp_path, cells)
    assert not list(tmp_path.glob("course/*/hw"))


def solved(source):
    return answer(f"### BEGIN SOLUTION\n{source}\n### END SOLUTION")


GIVEN_DATA = [
    code("import numpy as np\nn = 4\nx = np.arange(n)\ny = 2 * x\nnoise = np.random.rand()"),
    code("def is_near(guess):\n    return np.allclose(guess, y)"),
    solved("guess = x + x\nmoved = noise + 1"),
    checked("plain", "assert len(guess) == n and np.allclose(guess, y) and moved == noise + 1"),
    checked("helper", "assert is_near(guess)"),
    solved("class Model:\n    def predict(self, x):\n        return x * 2"),
    checked(
        "watched",
        "class Own(Model): pass\n"
        "### BEGIN HIDDEN TESTS\nassert all(Own().predict(x) == y)\n### END HIDDEN TESTS",
    ),
]


def test_a_pass_that_needs_changed_data_is_held(tmp_path):
    wrong, every = [("x + x", "x + 0"), ("x * 2", "x")], ["plain", "helper", "watched"]
    with imported(tmp_path, GIVEN_DATA) as hw:
        for changes, held in (
            ([*wrong, ("y = 2 * x", "y = x")], every),
            ([*wrong, ("noise + 1\n#", "noise + 1\ny[:] = guess\n#")], every),
            ([("x * 2", "x"), ("class Model", "y = x\nclass Model")], ["watched"]),
            ([("n = 4", "n = 40")], []),
            ([("n = 4", "np.random.seed(1)\nn = 4")], []),
            ([("class Model", "x = np.arange(9); y = x + x\nclass Model")], []),
        ):
            assert unearned(hw.mark(*changes)) == ([], held), changes


def test_a_file_that_the_solution_writes_is_not_copied(tmp_path):
    cells = [
        text("Save the total in total.txt. ![](plot.png)"),
        solved("open('total.txt', 'w').write(open('rows.txt').read() + '909')\nlogo = 'plot.png'"),
        checked("a", "assert open('total.txt').read() == open('rows.txt').read() + '9' + '09'"),
    ]
    with imported(tmp_path, cells, {"total.txt": "1909", "rows.txt": "1", "plot.png": ""}) as hw:
        assert hw.mark().score == 1
        assert hw.mark(("open('total.txt', 'w').write", "")).score == 0
        listed = [note for note in hw.report.notes if note.startswith("P")]
        assert listed == ["Public: plot.png", "Public: rows.txt"]
        write(
            tmp_path / "class/ann", {"Lab 1.ipynb": nbformat.writes(v4.new_notebook(cells=cells))}
        )
        write(tmp_path / "class/ann", {"data/rows.txt": "1", "plot.png": "", "total.txt": "1909"})
        assert list(run("hw", "class", "--class", "--course", "course", cwd=tmp_path)) == ["ann"]
