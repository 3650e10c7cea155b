"""Signatures and results that the bundled course does not have."""

import pytest

from grader.data.results.model import Status
from tests.support.grading import Grader, grade, lost, write

REFERENCE = '''
"""Odds."""
from dataclasses import dataclass
import numpy as np
Vector = np.ndarray

def pair(x: Vector, *, scale: float = 1e12) -> tuple:
    """The sum of squares times scale, and the mean."""
    return scale * np.sum(x**2), np.mean(x)

class Centre:
    """Subtracts the mean."""
    def fit(self, x):
        self.mean = np.mean(x)
        return self
    def transform(self, x):
        return x - self.mean

@dataclass
class Decay:
    """A schedule."""
    lr: float
    gamma: float = 0.5
    @property
    def second(self):
        return self.lr * self.gamma
'''
CHECKS = """
from grader.author import Assignment, step
assignment = odds = Assignment("Odds")
odds.exercise("pair", lambda d: d.floats(d.size("N")), fixed=["scale"])
odds.exercise("Centre", lambda d: (step("fit", d.floats(4)), step("transform", d.floats(3))))
odds.exercise("Decay", lambda d: (d.number(0.1, 1), d.number(0.1, 1), step("second")))
"""


def course_of(folder, reference=REFERENCE, checks=CHECKS):
    return write(
        folder, {"solutions/odds/reference.py": reference, "assignments/odds/checks.py": checks}
    )


def test_the_stub_runs_and_can_be_filled_in(tmp_path):
    grade("build", "--course", course_of(tmp_path))
    stub = (tmp_path / "assignments/odds/odds.py").read_text()
    exec(stub, {"__name__": __name__})
    bodies = [
        "return scale * (x @ x), x.mean()",
        "self.m = x.mean()",
        "return x - self.m",
        "return self.gamma * self.lr",
    ]
    with Grader("odds", tmp_path) as grader:
        assert {e.status for e in grader.mark(stub).exercises} == {Status.NOT_STARTED}
        for body in bodies:
            stub = stub.replace("raise NotImplementedError", body, 1)
        assert grader.mark(stub).score == 100
        small_part = lost(grader.mark(stub.replace(", x.mean()", ", -x.mean()")))["pair"]
        assert "result[1]" in small_part.diagnosis and small_part.score <= small_part.max_score / 2


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ("np.log(-x * x - 1)", "is nan or inf"),
        ("x.sum(), x + 1j", "complex128"),
        ("x * np.random.rand()", "other results each time"),
        ("1e-12 * x", "too near 0"),
        ("10**9 + len(x)", "whole numbers"),
        ("len", "must return real numbers"),
    ],
)
def test_results_that_cannot_be_judged_are_the_authors_error(tmp_path, result, message):
    course_of(tmp_path, REFERENCE.replace("scale * np.sum(x**2), np.mean(x)", result))
    (error,) = grade("build", "--course", tmp_path, status=2).stderr.splitlines()
    assert message in error and "checks.py, line 4" in error


def test_a_kit_holds_only_the_files_that_are_named(tmp_path):
    course_of(tmp_path, checks=f"{CHECKS}from . import sizes\n")
    extras = {"sizes.py": "", "plot.png": "", "data/a.csv": "", "solved.py": "", "old/all.zip": ""}
    write(tmp_path / "assignments/odds", {**extras, "handout.md": "![](plot.png) Get it solved."})
    said = grade("release", "odds", "--course", tmp_path, "--out", tmp_path / "kit").stderr
    left_out = [name for name in extras if not (tmp_path / "kit" / name).exists()]
    assert left_out == ["solved.py", "old/all.zip"] and all(name in said for name in left_out)
