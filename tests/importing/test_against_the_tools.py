"""Generated notebooks and honest answers get the marks that nbgrader and Otter give them."""

import random
from copy import deepcopy

import nbformat
import pytest
from nbformat import v4

from tests.importing.sources import code, graded, import_cells, raw, text
from tests.importing.test_otter import configured, question
from tests.support.grading import graded as run

pytestmark = pytest.mark.slow
STUDENTS, EXERCISES = 6, 6
KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python"}}
RIGHT = ["return [K * v for v in xs]", "return list(map(lambda v: v * K, xs))"]
OTHERS = [
    "return [K * abs(v) for v in xs]",
    "return tuple(K * v for v in xs)",
    "return [float(K * v) for v in xs]",
    "xs[:] = [K * v for v in xs]; return xs",
    "print(xs); return [K * v for v in xs]",
    "warnings.warn(str(len(SEEN))); SEEN.append(0); return [K * v for v in xs]",
    "return [K * v for v in xs] if xs else None",
    "return [K * v for v in xs",
    "raise NotImplementedError()",
]
SET_UP = "import sys, warnings\nSEEN = []"
CELL_TESTS = [
    "assert F([1, 2]) == [K, 2 * K]",
    "assert F([]) == []\n### BEGIN HIDDEN TESTS\nassert F([-3]) == [-3 * K]\n### END HIDDEN TESTS",
    "xs = [4]\n### BEGIN HIDDEN TESTS\nF(xs)\n### END HIDDEN TESTS\nassert xs == [4]",
    "score = (F([1]) == [K]) + 2 * (F([-1]) == [-K])\nscore",
    "if F([-2]) != [-2 * K]:\n    print('No', file=sys.stderr)",
    "for v in (1, -1):\n    ### BEGIN HIDDEN TESTS\n    assert F([v])[0] == v * K\n"
    "    ### END HIDDEN TESTS\n    assert len(F([v])) == 1",
]
DOCTESTS = [
    ("F([1, 2]) == [K, 2 * K]", "True"),
    ("# HIDDEN\nF([-1])", "[-K]"),
    ("xs = [4]\nys = F(xs)\nxs", "[4]"),
    ("if F([]) != []:\n    print('No')", None),
    (configured("points: 1\nhidden: true", "assert F([3])[0] == 3 * K"), None),
]


def filled(template, n):
    return template and template.replace("F(", f"f{n}(").replace("K", str(n + 2))


def solution(n, body, end=""):
    return filled(f"def F(xs):\n    {body}{end}", n)


def answered(handout, draw):
    """Each stub gives way to an answer, of which about half are right."""
    book = deepcopy(handout)
    stubs = [cell for cell in book.cells if cell.source.startswith("def f")]
    for n, cell in enumerate(stubs):
        cell.source = solution(n, draw.choice(draw.choice([RIGHT, OTHERS, OTHERS])))
    return book


def our_marks(tmp_path, cells, submitted):
    course, _ = import_cells(tmp_path / "ours", cells)
    students = run("hw", submitted, "--class", "--course", course.root, "--no-lines")
    assert not any(each.get("held") for s in students.values() for each in s["exercises"])
    return {who: {e["name"]: e["score"] for e in s["exercises"]} for who, s in students.items()}


def save(book, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(book, path)


@pytest.mark.parametrize("seed", [1])
def test_marks_equal_nbgraders(tmp_path, seed):
    apps, draw = pytest.importorskip("nbgrader.apps"), random.Random(seed)
    cells, flags = [code(SET_UP)], {"schema_version": 3, "locked": False, "task": False}
    for n in range(EXERCISES):
        whole = solution(n, f"### BEGIN SOLUTION\n    {RIGHT[0]}\n    ### END SOLUTION")
        cells += [graded(code(whole), f"f{n}", solution=True, grade=False, **flags)]
        for k, test in enumerate(draw.sample(CELL_TESTS, 3)):
            marks = {**flags, "solution": False, "grade": True, "locked": True, "points": 3}
            cells += [graded(code(filled(test, n)), f"t{n}_{k}", **marks)]
    save(v4.new_notebook(cells=cells, metadata=KERNEL), tmp_path / "source/hw/hw.ipynb")
    config = pytest.importorskip("traitlets.config").Config()
    config.CourseDirectory.root, config.CourseDirectory.course_id = str(tmp_path), "course"
    tool, theirs = apps.NbGraderAPI(config=config), {}
    assert tool.generate_assignment("hw")["success"]
    handout = nbformat.read(tmp_path / "release/hw/hw.ipynb", 4)
    for who in (f"s{n}" for n in range(STUDENTS)):
        save(answered(handout, draw), tmp_path / f"submitted/{who}/hw/hw.ipynb")
        assert tool.autograde("hw", who)["success"]
        with tool.gradebook as book:
            marks = book.find_submission_notebook("hw", "hw", who).grades
            theirs[who] = {each.name: each.auto_score for each in marks}
    assert {0, 3} < {score for each in theirs.values() for score in each.values()}
    assert our_marks(tmp_path, cells, tmp_path / "submitted") == theirs


@pytest.mark.parametrize("seed", [1])
def test_marks_equal_otters(tmp_path, monkeypatch, seed):
    assign, draw = pytest.importorskip("otter.assign.output"), random.Random(seed)
    cells = [raw("# ASSIGNMENT CONFIG\nexport_cell: false"), code(SET_UP), text("Scale them.")]
    for n in range(EXERCISES):
        tests = [code(filled(t, n), filled(shows, n)) for t, shows in draw.sample(DOCTESTS, 3)]
        settings = f"name: q{n}\npoints: 6\nall_or_nothing: {draw.random() < 0.3}"
        cells += question(settings, "Next.", code(solution(n, RIGHT[0], " # SOLUTION")), *tests)
    monkeypatch.chdir(tmp_path)
    save(v4.new_notebook(cells=cells, metadata=KERNEL), tmp_path / "hw.ipynb")
    settings = assign.Assignment()
    settings.master, settings.result = tmp_path / "hw.ipynb", tmp_path / "made"
    assign.write_output_directories(settings)
    handout, theirs = nbformat.read("made/student/hw.ipynb", 4), {}
    for who in (f"s{n}" for n in range(STUDENTS)):
        save(answered(handout, draw), path := tmp_path / f"submitted/{who}/hw.ipynb")
        execute = pytest.importorskip("otter.execute")
        results = execute.grade_notebook(str(path), test_dir=settings.generate_tests_dir).results
        theirs[who] = {name: round(each.score, 2) for name, each in results.items()}
    assert {0, 6} < {score for each in theirs.values() for score in each.values()}
    assert our_marks(tmp_path, cells, tmp_path / "submitted") == theirs
