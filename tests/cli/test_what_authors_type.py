"""Shapes, examples and points as authors type them, and their ordinary slips."""

import csv

import pytest

from grader.errors import AuthorError
from grader.exercises.cases.cache import plan_for
from grader.exercises.cases.seeded import draw_cases
from grader.exercises.cases.strategies import sample
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from tests.support.grading import grade, graded, write

REFERENCE = '''\
def project(X, w, scale=1.0, shift=0.0):
    """scale * X @ w + shift."""
    return scale * (X @ w) + shift
'''
CHECKS = """\
from grader.author import Assignment, close
assignment = Assignment("Project", total=None)
def inputs(d):
    return d.floats("N", "D"), d.floats("D"), d.number(1, 2), d.number(1, 2)
ex = assignment.exercise("project", inputs, points=7)
ex.example([[1, 2]], shift=5, w=[3, 4], gives=[16]).vectorised()
"""


def course_of(root, checks=CHECKS, **more):
    files = {"solutions/p/reference.py": REFERENCE, "assignments/p/checks.py": checks}
    more = {f"solutions/p/{name}.py": text for name, text in more.items()}
    return write(root / "course", {"course.toml": "seed = 5", **files, **more})


def test_a_name_has_one_size_in_every_way_of_writing_a_shape():
    def inputs(d):
        x = d.floats("N", "D")
        N, D = d.size("N"), d.size("D")
        return (
            x,
            d.uniform(x.shape),
            d.mask("N D"),
            d.integers(("N", D), below="D"),
            d.floats([N, D]),
        )

    for mode in ("ordinary", "thin", "ties", "large", "simple"):
        cases = sample(inputs, 5, 0) if mode == "simple" else draw_cases(inputs, mode, 9, 0)
        for args in (case.args for case in cases):
            assert len({each.shape for each in args}) == 1
            assert args[2].dtype == bool and args[2].any(axis=-1).all()
    assert not draw_cases(lambda d: d.mask(3, empty=True), "ties", 1, 0)[0].args[0].any()


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ('d.floats("D")', 'd.normal("D")', 4, "There is no d.normal. It has assume, choice"),
        ('d.floats("D")', 'd.float("D")', 4, "Did you mean floats?"),
        ('d.floats("D")', 'd.floats("D", low=0)', 4, "does not fit d.floats(*axes, scale=1.0,"),
        ('d.floats("D")', 'd.integers("D", 3)', 4, "d.integers(*axes, below): it lacks"),
        ('d.floats("D")', 'd.uniform(0.5, 1, "D")', 4, "0.5 is not the length or name of an axis"),
        ('d.floats("D")', "d.floats(d.size(3))", 4, "takes the name of an axis"),
        ('d.floats("D")', 'd.floats("D", 9, 1, 1)', 5, "There, X has shape ("),
        ("d.number(1, 2), ", "d.number(2, 1), ", 4, "lower end first"),
        ("def inputs(d)", "def inputs()", 5, "def inputs(d):"),
        ('exercise("project", inputs', "exercise(inputs, inputs", 5, "in quotes"),
        ('exercise("project"', 'exercise("projet"', 5, "Did you mean project?"),
        ("points=7", "point=7", 5, "does not fit assignment.exercise(name, inputs=None"),
        ("points=7", 'points="7"', 5, "points must be a number of 0 or more, not '7'"),
        ("shift=5", "shfit=5", 6, "is not one of X, w, scale, shift"),
        ("w=[3, 4], ", "", 6, "gives no value for w"),
        (", gives=[16]", "", 6, "'gives'"),
        ("vectorised", "vectorized", 6, "Did you mean vectorised?"),
        ("Assignment, close", "Assignment; import reference", 1, "from . import reference"),
    ],
)
def test_a_slip_gets_plain_words_at_its_line(tmp_path, old, new, line, message):
    assert old in CHECKS
    course = Course(course_of(tmp_path, CHECKS.replace(old, new)))
    with pytest.raises(AuthorError) as caught:
        plan_for(LoadedAssignment(course.folders("p")), 5)
    place, _, cause = str(caught.value).partition(": ")
    assert place.endswith(f"checks.py, line {line}") and message in cause
    assert "Error" not in cause.partition(": ")[0]


def test_marks_count_in_the_authors_points(tmp_path):
    course = course_of(tmp_path)
    grade("build", "--course", course)
    assert "scale=1.0, shift=5" in (course / "assignments/p/p.py").read_text()
    write(tmp_path, {"in/a.py": REFERENCE, "in/b.py": REFERENCE.replace(" + shift\n", "\n")})
    marks = graded("p", tmp_path / "in", "--course", course, "--out", tmp_path / "out")
    assert (marks["a"]["final_score"], marks["a"]["max_score"]) == (7, 7)
    assert marks["b"]["score"] <= 3.5
    row = next(csv.DictReader((tmp_path / "out/grades.csv").read_text("utf-8-sig").splitlines()))
    assert float(row["score"]) == float(row["max_score"]) == 7
    assert '7 <span class="quiet">/ 7<' in (tmp_path / "out/reports/a.html").read_text()


def test_a_private_accepts_function_stays_out_of_the_kit(tmp_path):
    hidden = """
        from grader.author import close
        from . import checks
        @checks.ex.accepts
        def either_sign(result, X, w, scale, shift):
            close(abs(result), abs(scale * (X @ w) + shift))
        """
    course = course_of(tmp_path, CHECKS.partition("ex.example")[0], hidden=hidden)
    other, wrong = (REFERENCE.replace("return ", f"return {n} * (")[:-1] + ")" for n in (-1, 2))
    write(tmp_path, {"in/other.py": other, "in/wrong.py": wrong})
    marks = graded("p", tmp_path / "in", "--course", course)
    assert marks["other"]["score"] == 7 and marks["wrong"]["score"] <= 3.5
    grade("release", "p", "--course", course, "--out", tmp_path / "kit")
    files = [path for path in (tmp_path / "kit").rglob("*") if path.is_file()]
    assert not any(b"either_sign" in path.read_bytes() for path in files)
    write(tmp_path, {"kit/p.py": other})
    assert "Grading checks the values" in grade("check", cwd=tmp_path / "kit").stdout


def test_build_names_every_file_that_is_left_from_the_template(tmp_path):
    course = write(tmp_path / "course", {"course.toml": "seed = 5", "assignments/.keep": ""})
    grade("new", "p", "--course", course)
    said = grade("build", "--course", course_of(tmp_path), status=2).stderr
    assert "handout.md, equivalent.toml, hidden.py, mistakes.py" in said
    assert "_assignment" not in said
