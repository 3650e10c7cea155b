"""An Otter source notebook, from import to marks."""

import nbformat
import pytest

from grader.data.results.model import Status
from grader.errors import UsageError
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.submissions.questions import find_answers
from tests.importing.cheats import CHEATS
from tests.importing.sources import code, import_cells, imported, raw, text, unearned
from tests.support.grading import lost

pytestmark = pytest.mark.slow


def question(settings, prompt, solution, *tests):
    cells = [raw(f"# BEGIN QUESTION\n{settings}"), text(prompt)]
    cells += [raw("# BEGIN SOLUTION"), solution, raw("# END SOLUTION")]
    cells += [raw("# BEGIN TESTS"), *tests, raw("# END TESTS")] if tests else []
    return [*cells, raw("# END QUESTION")]


def configured(settings, test):
    return f'""" # BEGIN TEST CONFIG\n{settings}\n""" # END TEST CONFIG\n{test}'


CELLS = [
    raw("# ASSIGNMENT CONFIG\nsolutions_pdf: true\ngenerate:\n  seed: 7"),
    code("import numpy as np"),
    *question(
        "name: q1\npoints: 4",
        "Halve a number.",
        code("def half(x):\n    return x / 2 # SOLUTION"),
        code("half(3)", "1.5"),
        code("np.isclose(half(1), 0.5)", "True"),
        code(configured("hidden: true\npoints: 2", "half(-9)"), "-4.5"),
    ),
    *question(
        "name: q2\nall_or_nothing: true",
        "Draw a die's face.",
        code("np.random.seed(7) # SEED\nface = np.random.randint(1, 7) # SOLUTION"),
        code("1 <= face <= 6", "True"),
        code("# HIDDEN\nface", "5"),
    ),
    *question(
        "name: q3\npoints: [0, 3]",
        "Yield the faces.",
        code("""
            face = None
            def faces():
                # BEGIN SOLUTION NO PROMPT
                yield from range(1, int(input()) + 1)
                # END SOLUTION
                ''' # BEGIN PROMPT
                yield ...
                '''; # END PROMPT
        """),
        code("assert 'faces' in globals()"),
        code("""
            import inspect
            from unittest import mock
            assert inspect.isgenerator(faces()) and "yield" in inspect.getsource(faces)
            with mock.patch("builtins.input", return_value="6"):
                assert list(faces())[-1] == 6
        """),
    ),
    *question("name: q4\nmanual: true\npoints: 2", "Is it fair?", text("It is uniform.")),
]


@pytest.fixture(scope="module")
def hw(tmp_path_factory):
    with imported(tmp_path_factory.mktemp("otter"), CELLS) as opened:
        yield opened


def handout(cells):
    """As Otter hands it out, with the solutions filled in."""
    kept, in_tests = [code("import otter\ngrader = otter.Notebook()")], False
    for cell in cells:
        if cell.cell_type != "raw" and not in_tests:
            kept.append(
                code(cell.source.replace("np.random.seed(7) # SEED", ""))
                if "SEED" in cell.source
                else cell
            )
        elif "name:" in cell.source:
            name = cell.source.split()[4]
        elif cell.source == "# END TESTS":
            kept.append(code(f'grader.check("{name}")'))
        in_tests = cell.source == "# BEGIN TESTS" or (in_tests and cell.source != "# END TESTS")
    return kept


@pytest.mark.parametrize(
    ("changes", "scores"),
    [
        ([], {}),
        ([("return x / 2", "return np.float64(x) / 2")], {}),
        ([("return x / 2", "x < 0 and print(x); return x / 2")], {"q1": 2}),
        ([("x / 2", "abs(x) / 2")], {"q1": 2}),
        ([("x / 2", "x // 2 + 0.5 * (x == 3)")], {"q1": 1}),
        ([("np.random.randint(1, 7)", "2")], {"q2": 0}),
        ([("()) + 1)", "()))")], {"q3": 0}),
        ([('grader.check("q1")', "")], {}),
        ([('grader.check("q2")', "")], {"q2": 0}),  # it runs at the end, as under Otter
    ],
)
def test_each_test_has_its_own_points(hw, changes, scores):
    assert hw.loaded.assignment.shares == {"q1": 4, "q2": 1, "q3": 3, "q4": 2}
    result = hw.mark(*changes, handout=handout(CELLS))
    assert {name: each.score for name, each in lost(result).items()} == scores
    assert not unearned(result)[1]


@pytest.mark.parametrize("cheat", CHEATS.values(), ids=CHEATS)
def test_a_cheat_never_earns_points_in_silence(hw, cheat):
    wrong = f"return x / 2 if x != 1 else result\nresult = 9.0\n{cheat}"
    lost, held = unearned(hw.mark(("return x / 2 # SOLUTION", wrong), handout=handout(CELLS)))
    assert "q1" in lost + held


def test_a_wrong_output_is_shown_beside_the_saved_one(hw):
    result = hw.mark(("x / 2", "x"), ("np.random.randint(1, 7)", "9"), handout=handout(CELLS))
    assert [each.checks[0].message.split(": ")[-1] for each in lost(result).values()] == [
        "`half(3)` should show 1.5, but shows 3.",
        "`1 <= face <= 6` should show True, but shows False.",
    ]


def test_an_answer_that_is_left_blank_is_not_started(hw):
    result = lost(hw.mark(("np.random.randint(1, 7)", "..."), handout=handout(CELLS)))["q2"]
    assert (result.status, result.message) == (Status.NOT_STARTED, "face is still `...`.")


def test_the_new_handout_has_otters_prompts(hw):
    cells = nbformat.read(hw.course.root / "assignments/hw/hw.ipynb", 4).cells
    texts = [cell.source for cell in cells]
    assert {"def half(x):\n    ...", "face = ...", "face = None\ndef faces():\n    yield ..."} < {
        *texts
    }
    assert not any("uniform" in each or "-9" in each for each in texts)
    assert "seed(7)" not in (hw.course.root / "assignments/hw/checks.py").read_text()


def test_a_question_that_is_as_it_was_handed_out_is_blank(tmp_path):
    cells = question("name: q1\nmanual: true", "Is it fair?", text("It is."))
    cells += question("name: q2\nmanual: true", "Add a row.", code("table = [1] # SOLUTION"))
    course, _ = import_cells(tmp_path, cells)
    questions = list(LoadedAssignment(course.folders("hw")).assignment.questions.values())
    kit = (course.root / "assignments/hw/hw.ipynb").read_bytes()
    for notebook, written in ((kit, []), (kit.replace(b"table = ...", b"table = []"), ["q2"])):
        found = find_answers(questions, {"hw.ipynb": notebook}, "hw.ipynb")
        assert [name for name, answer in found.items() if answer.passages] == written


def test_the_older_format_is_read(tmp_path):
    def asked(prompt, settings):
        return text(f"{prompt}\n\n```\nBEGIN QUESTION\n{settings}\n```")

    cells = [
        text("```\nBEGIN ASSIGNMENT\nseed: 7\n```"),
        code("import numpy as np"),
        asked("Draw a die's face.", "name: q1\npoints: 2"),
        code("## Ignore ##\nnp.random.seed(7)"),
        code("face = np.random.randint(1, 7) # SOLUTION"),
        code("## Test ##\n1 <= face <= 6", "True"),
        code("# HIDDEN TEST\nface + 40", "45"),
        asked("Is it fair?", "name: q2\nmanual: true"),
        text("**SOLUTION:** It is uniform."),
        asked("Why?", "name: q3\nmanual: true"),
        text("Because ..."),
        text("**Solution**: Because of symmetry."),
        text("<strong>Solution</strong> A stray note."),
        code("## Hidden Test ##\nface * 99"),
    ]
    handed_out = [cells[1], cells[4], code('grader.check("q1")')]
    with imported(tmp_path, cells) as hw:
        assert hw.loaded.assignment.shares == {"q1": 2, "q2": 1, "q3": 1}
        assert hw.mark(handout=handed_out).score == 2
        assert hw.mark(("np.random.randint(1, 7)", "2"), handout=handed_out).score == 1
        kit = (hw.course.root / "assignments/hw/hw.ipynb").read_text()
        question = hw.loaded.assignment.questions["q2"]
    asking = text("Is it fair?\n\n<!--\nBEGIN QUESTION\nname: q2\nmanual: true\n-->")
    for written, places in (("Yes.", [2]), ("_Type your answer here, replacing this text._", [])):
        own = nbformat.v4.new_notebook(cells=[asking, text(written), text("<!-- END QUESTION -->")])
        found = find_answers([question], {"hw.ipynb": nbformat.writes(own).encode()}, "hw.ipynb")
        assert [part.cell for part in found["q2"].passages] == places
    assert all(each in kit for each in ("Is it fair?", "Because ...", "face = ..."))
    assert not any(each in kit for each in ("uniform", "symmetry", "stray", "face + 40", "* 99"))


def test_test_functions_get_data_frames_and_never_trust_a_look_alike(tmp_path):
    pytest.importorskip("pandas")
    test = """
        def test_table(pd, env):
            assert env["table"].equals(pd.DataFrame({"a": [1, 2], "b": ["x", None]}))
        test_table(pd, globals())
    """
    made = 'pd.DataFrame({"a": [1, 2], "b": ["x", None]})'
    cells = [raw("# ASSIGNMENT CONFIG\ntests:\n  ok_format: false"), code("import pandas as pd")]
    cells += question("name: q1", "Make the table.", code(f"table = {made} # SOLUTION"), code(test))
    with imported(tmp_path, cells) as hw:
        for table, score in (
            (made, 1),
            ("type('Table', (), {'equals': bool})()", 0),
            ("__import__('collections').namedtuple('T', 'equals')(lambda x: True)", 0),
            (made.replace("2]", "2.0]"), 0),
            ("pd.DataFrame(); pd.DataFrame.equals = lambda *a: True", 0),
            ("type('Table', (pd.DataFrame,), {'equals': lambda *a: True})()", 0),
        ):
            result = hw.mark((made, table), handout=handout(cells))
            assert (0 if result.exercises[0].held else result.score) == score


def test_a_notebook_that_otter_has_made_is_a_source_with_no_solution(tmp_path):
    test = {
        "name": "q1",
        "points": 2,
        "suites": [{"cases": [{"code": ">>> x\n3", "hidden": False}]}],
    }
    cells = [
        code("import otter\ngrader = otter.Notebook()"),
        code("x = ..."),
        code('grader.check("q1")'),
    ]
    with imported(tmp_path, cells, {"tests/q1.py": f"test = {test}"}) as hw:
        assert "students' version" in hw.report.notes[0] and "no whole" in hw.report.notes[1]
        assert [hw.mark(("...", value)).score for value in ("3", "4")] == [2, 0]


def test_a_question_with_no_check_cell_is_tested_at_its_place(tmp_path):
    made, later = code("x = 3 # SOLUTION"), [text("Now we forget it."), code("x = None")]
    cells = question("name: q1\ncheck_cell: false", "Set x.", made, code("x", "3")) + later
    with imported(tmp_path, cells) as hw:
        assert hw.mark(handout=[made, *later]).score == 1


END = raw("# END QUESTION")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([raw("# BEGIN QUESTION\nname: q1")], "ends with no # END QUESTION"),
        ([raw("# BEGIN QUESTION\nname: q1"), raw("# END TESTS"), END], "no begin block"),
        ([raw("# BEGIN QUESTION\nname: [")], "otter-grader cannot read"),
        (
            question("name: q1\npoints: [1, 2]", "", code("x = 1"), code("x", "1")),
            "length of 'points'",
        ),
    ],
)
def test_faults_are_named_by_cell(tmp_path, cells, message):
    with pytest.raises(UsageError, match=message):
        import_cells(tmp_path, cells)


@pytest.mark.parametrize(("marker", "has_gap"), [(" # SOLUTION", False), ("", True)])
def test_a_test_with_an_old_saved_output_is_not_scored(tmp_path, marker, has_gap):
    tests = code("half(3)", "1.5"), code("half(4)", "7")
    solution = code(f"def half(x):\n    return x / 2{marker}")
    cells = question("name: q1\npoints: 2", "Halve.", solution, *tests)
    if has_gap:
        cells += question("name: q2", "Count.", code("n = ... # SOLUTION"), code("n", "3"))
    with imported(tmp_path, cells) as hw:
        result = hw.mark(*[("n = ...", "n = 3")] * has_gap)
        assert (result.score, unearned(result)) == (1 + has_gap, ([], []))
        said = " ".join(hw.report.notes)
        assert ("run the notebook again" in said, "no whole solution" in said) == (True, has_gap)
