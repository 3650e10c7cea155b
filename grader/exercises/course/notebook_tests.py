"""An assignment that is a notebook with tests of its own, as `grade import` writes one."""

import ast
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from grader.data.source.cell_tests import Landmarks, Test
from grader.exercises.course.assignment import Assignment
from grader.exercises.course.exercise import Exercise, caller


@dataclass(frozen=True)
class CellTest:
    name: str
    title: str
    run: Test
    points: float
    is_hidden: bool
    advice: str


@dataclass
class TestedExercise(Exercise):
    """The tests that stand at one place in the notebook."""

    before: str = ""
    set_up: list[Test] = field(default_factory=list)
    tests: list[CellTest] = field(default_factory=list)

    def given(self, code: str) -> None:
        """Code that runs beside the tests, so that students cannot replace what it defines."""
        self.set_up.append(Test(_cell(code)))

    def test(
        self,
        code: str,
        *,
        title: str = "",
        shows: str | None = None,
        points: float = 0,
        reads: Sequence[str] = (),
        sets: Sequence[str] = (),
        trusts: Sequence[str] = (),
        advice: str = "",
    ) -> None:
        """Code that raises no error for a right answer. In hidden.py, it is a hidden test.

        `reads` are the student's names that it uses, and `sets` those that it replaces or deletes
        for the student's code too. If no test of the exercise has `points`, all must pass.
        """
        if any(isinstance(names, str) for names in (reads, sets, trusts)):
            raise TypeError('reads, sets and trusts take lists, as in reads=["squares"]')
        if not 0 <= points < math.inf:
            raise ValueError(f"points must be a number of 0 or more, not {points}")
        is_hidden = not caller().rpartition(", line")[0].endswith("checks.py")
        number = 1 + sum(each.is_hidden == is_hidden for each in self.tests)
        name = f"{'hidden_' * is_hidden}test_{number}"
        run = Test(_cell(code), shows, tuple(reads), tuple(sets), tuple(trusts))
        title = title or name.replace("_", " ").capitalize()
        self.tests.append(CellTest(name, title, run, points, is_hidden, advice))

    def share(self, passed: Sequence[bool]) -> float:
        """Of the exercise's points, given which tests passed."""
        total = math.fsum(each.points for each in self.tests)
        earned = math.fsum(each.points for each, ok in zip(self.tests, passed) if ok)
        return earned / total if total else float(all(passed))

    @property
    def landmarks(self) -> Landmarks:
        public = [each.run for each in self.tests if not each.is_hidden]
        return Landmarks.of(self.name, public, self.before)


class NotebookAssignment(Assignment):
    """`each_cell` is code that runs before each of the student's cells, such as a seed."""

    def __init__(self, title: str, *, each_cell: str = "", **options: Any) -> None:
        super().__init__(title, **options)
        self.each_cell = _cell(each_cell)
        # With those of 0 points, since later tests may use what theirs define.
        self.tested: dict[str, TestedExercise] = {}

    def tests(  # type: ignore[override]
        self, name: str, *, points: float = 1, before: str = "", hint: str | Sequence[str] = ""
    ) -> TestedExercise:
        """Declares an exercise. `before` is the start of the Markdown that follows its tests."""
        self._weigh(name, points)
        exercise = TestedExercise(name, lambda d: (), points, hint, origin=caller(), before=before)
        self._declared[name] = self.tested[name] = exercise
        return exercise

    def exercise(self, *args: Any, **options: Any) -> Exercise:
        raise TypeError("a NotebookAssignment has tests(...) and questions, and no exercise(...)")


def _cell(code: str) -> str:
    text = textwrap.dedent(code).strip("\n")
    try:
        ast.parse(text)
    except SyntaxError as error:
        raise ValueError(f"line {error.lineno} of this code is not Python: {error.msg}") from None
    return text
