"""A new instructor follows docs/authoring.md."""

import re

import pytest

from grader.data.results.model import Status
from tests.support.grading import REPO, Grader, copy_of_softmax, edit, grade, graded, lost, write

pytestmark = pytest.mark.slow

PAGE = (REPO / "docs/authoring.md").read_text()
REFERENCE, CHECKS, *_ = re.findall(r"(?s)```python\n(.*?)```", PAGE)

LAYERS = {
    "solutions/layers/reference.py": '''
        """Layers."""
        import numpy as np
        from scipy.special import erf

        def gelu(x):
            """x times the normal distribution function of x."""
            return x * (1 + erf(x / 2**0.5)) / 2

        def weigh(x):
            """x times the number in data/weight.txt."""
            return x * np.loadtxt("data/weight.txt")

        def dropped(x):
            """Not set this year."""
            return x

        class Scale:
            """Multiplies by a gain."""
            def __init__(self, gain=1.5):
                self.gain = gain
            def forward(self, x):
                """Returns gain * x**2."""
                self.x = x
                return self.gain * x**2
            def backward(self, dout):
                """Returns dx for the last forward."""
                return 2 * self.gain * self.x * dout
        ''',
    "solutions/layers/mistakes.py": """
        from grader.author import mistake
        from . import reference
        @mistake("Scale", "You square the gain.")
        class Squared(reference.Scale):
            def __init__(self, gain=1.5): self.gain = gain**2
        """,
    "assignments/layers/data/weight.txt": "2.5",
    "assignments/layers/checks.py": """
        from grader.author import Assignment, step
        assignment = Assignment("Layers", allow=["scipy.special"], cpu=3)
        def table(d): return d.floats(d.size("N"), d.size("D"))
        def script(d):
            x = table(d)
            return d.number(0.5, 2), step("forward", x), step("backward", d.floats(*x.shape))
        assignment.exercise("gelu", table, points=2, tolerance=1e-3).vectorised()
        assignment.exercise("weigh", table)
        assignment.exercise("dropped", table, points=0)
        scale = assignment.exercise("Scale", script)
        scale.gradient(of="forward", upstream="backward")
        scale.example(2, step("forward", [[3]]), gives=([[18]],))
        """,
}


@pytest.fixture
def course(tmp_path):
    grade("init", tmp_path / "course", "--empty")
    write(tmp_path, {"course/course.toml": "seed = 20270102"})  # so that the tests repeat
    return tmp_path / "course"


def test_the_pages_example_gets_diagnoses_an_audit_a_kit_and_reports(course, tmp_path):
    env = {"LOSSGRADE_COURSE": str(course)}
    grade("new", "template", env=env)
    assert grade("audit", "--seeds", 2, env=env).stdout.endswith("No findings.\n")
    write(tmp_path, {"reference.py": REFERENCE})
    grade("new", "robust", "--from", tmp_path / "reference.py", env=env)
    assert (course / "assignments/robust/checks.py").read_text().endswith(CHECKS)
    assert "2 equivalent, 0 survived" in grade("audit", "robust", "--seeds", 2, env=env).stdout
    recorded = re.search(r"(?s)```toml\n(.*?)```", PAGE)[1]
    write(course, {"solutions/robust/equivalent.toml": recorded})
    assert " 0 survived" in grade("audit", "robust", "--seeds", 1, env=env).stdout

    summed = REFERENCE.replace(" / len(y)", "")
    write(tmp_path, {"class/a.py": summed})
    result = graded("robust", tmp_path / "class", "--out", tmp_path / "out", env=env)["a"]
    assert "N times too large" in result["exercises"][1]["diagnosis"]
    assert "N times too large" in (tmp_path / "out/reports/a.html").read_text()
    grade("release", "robust", "--out", tmp_path / "kit", env=env)
    write(tmp_path, {"kit/robust.py": summed})
    assert "N times too large" in grade("check", cwd=tmp_path / "kit", status=1).stdout


def test_init_copies_the_course_with_a_seed_of_its_own(course, tmp_path):
    grade("init", tmp_path / "full")
    assert grade("list", "--course", tmp_path / "full").stdout == grade("list").stdout
    grade("init", tmp_path / "other", "--empty")
    assert (tmp_path / "full/course.toml").read_text() != (
        tmp_path / "other/course.toml"
    ).read_text()
    assert "not empty" in grade("init", course, status=2).stderr


def test_packages_data_weights_tolerances_classes_and_vectorising(course):
    with Grader("layers", write(course, LAYERS)) as grader:
        right = grader.mark(grader.reference)
        assert {e.name: e.score for e in right.exercises} == {"gelu": 50, "weigh": 25, "Scale": 25}
        near = "def gelu(x): return right(x) * 1.0001"
        assert grader.alone("gelu", near).score == 50
        looped = grader.alone("gelu", "def gelu(x): return [right(row) for row in x]")
        assert looped.score <= 25 and "one row or element at a time" in looped.diagnosis
        other_default = lost(grader.mark(grader.reference.replace("gain=1.5", "gain=1")))
        assert "Keep the defaults" in other_default["Scale"].diagnosis
        doubled = lost(grader.mark(grader.reference.replace("gain = gain", "gain = gain**2")))
        assert doubled["Scale"].diagnosis == "You square the gain."
        forgetful = lost(grader.mark(grader.reference.replace("2 * self.gain", "self.gain")))
        assert forgetful["Scale"].diagnosis.startswith("Only `backward` is wrong")
        assert (
            next(c for c in forgetful["Scale"].checks if c.name == "gradient").status
            is Status.FAILED
        )
    grade("build", "--course", course)
    stub = (course / "assignments/layers/layers.py").read_text()
    assert "def backward(self, dout):" in stub and "self.x" not in stub and "dropped" not in stub


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("assignments/softmax/checks.py", "gives=2.5667", "gives=3.9", "the reference fails this"),
        (
            "assignments/softmax/checks.py",
            'of="svm_loss"',
            'of="softmax_loss"',
            "central differences",
        ),
        ("assignments/softmax/checks.py", 'of="svm_loss"', 'of="svm"', "does not define svm"),
        ("assignments/softmax/checks.py", "def labels(d):", "def labels(d)", "expected ':'"),
        (
            "solutions/softmax/reference.py",
            "scores.argmax(axis=1)",
            "scores.argmx()",
            "AttributeError",
        ),
    ],
)
def test_an_authors_error_names_its_file_and_line(tmp_path, file, old, new, message):
    path = copy_of_softmax(tmp_path) / file
    line = path.read_text().partition(old)[0].count("\n") + 1
    edit(path, old, new)
    (error,) = grade("build", "--course", tmp_path, status=2).stderr.splitlines()
    assert f"{file}, line {line}: " in error and message in error


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("assignments/softmax/checks.py", "    close(f(s).sum(axis=1), 1)", "    return f(s).sum() > 0", "use assert"),
        ("assignments/softmax/checks.py", "d.integers(N, below=C), C", "np.random.randint(C, size=99), C", "from `d`"),
        ("assignments/softmax/checks.py", "d.integers(N, below=C), C", "[d.integers(N, below=C), C]", "a tuple"),
        ("solutions/softmax/mistakes.py", "def fixed_margin(scores, y, margin=1.0)", "def fixed_margin(scores, y)", "must take"),
        ("solutions/softmax/reference.py", "    return scores.argmax", "    scores += 1\n    return scores.argmax", "changes its"),
    ],
)  # fmt: skip
def test_an_authors_silent_slip_is_caught(tmp_path, file, old, new, message):
    edit(copy_of_softmax(tmp_path) / file, old, new)
    (error,) = grade("build", "--course", tmp_path, status=2).stderr.splitlines()
    assert message in error and f"{file}, line " in error


def test_the_public_course_is_never_used_in_place_of_ones_own(course):
    assert "pass --course" in grade("list", cwd=course / "assignments", status=2).stderr
    write(course, {"course.toml": 'feedback = "all"', "assignments/x/checks.py": ""})
    assert "seed" in grade("audit", "--course", course, status=2).stderr
