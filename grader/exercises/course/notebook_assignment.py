"""An assignment that is a notebook with tests of its own, as `grade import` writes one."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from grader.exercises.course.assignment import Assignment
from grader.exercises.course.exercise import Exercise, caller, no_inputs
from grader.exercises.course.forms import ChecksAlone
from grader.exercises.course.notebook_suite import CellTest, CellTests, NotebookSuite
from grader.exercises.course.suite import DeclaredTest, is_private

_FIRST_FORMAT = {"reads", "sets", "trusts"}  # options that no longer mean anything


class TestedExercise(CellTests):
    def given(self, code: str) -> None:
        """Imports and helpers that the confirming run has in place of the student's."""
        self.set_up.append(_cell(code))

    def test(  # type: ignore[override]
        self,
        code: str,
        *,
        title: str = "",
        points: float = 0,
        advice: str = "",
        after_line: int | None = None,
        lenient: bool = False,
        shows: str | None = None,
        **first_format: Any,
    ) -> None:
        """An nbgrader cell, or Otter's doctest or function. In hidden.py, it is a hidden test.

        With `after_line`, it continues the public test from that line, in place of the rest.
        `lenient` forgives an nbgrader test its warnings, and a doctest its spacing.
        """
        if unknown := first_format.keys() - _FIRST_FORMAT:
            raise TypeError(f"test has no option {min(unknown)}")
        if not 0 <= points < math.inf:
            raise ValueError(f"points must be a number of 0 or more, not {points}")
        is_hidden = is_private(caller())
        number = 1 + sum(each.is_hidden == is_hidden for each in self.tests)
        name = f"{'hidden_' * is_hidden}test_{number}"
        title = title or name.replace("_", " ").capitalize()
        source = CellTest(_cell(code), after_line, lenient, shows)
        self.tests.append(
            DeclaredTest(f"{self.name}::{name}", points, title, is_hidden, advice, source)
        )


class NotebookAssignment(Assignment):
    """`tool` is "nbgrader" or "Otter", whose rule then scores the tests.

    `each_cell` is code that runs before each of the student's cells, such as a seed.
    """

    def __init__(
        self,
        title: str,
        *,
        tool: str = "",
        solved: bool = True,
        each_cell: str = "",
        **options: Any,
    ) -> None:
        if tool not in ("", "nbgrader", "Otter"):
            raise ValueError(f'tool is "nbgrader" or "Otter", not {tool!r}')
        # With those of 0 points, since later tests may use what theirs define.
        self.tested: dict[str, TestedExercise] = {}
        self._notebook = NotebookSuite(tool, solved, self.tested)
        super().__init__(title, suite=self._notebook, **options)
        self.total = options.get("total", None if tool else 100)
        self.each_cell(each_cell)

    def each_cell(self, code: str) -> None:
        """Call it in hidden.py to keep a seed from students."""
        self._notebook.each_cell = _cell(code)

    def locked(self, grade_id: str, code: str) -> None:
        """What runs in place of a read-only cell of nbgrader's."""
        self._notebook.locked[grade_id] = _cell(code)

    def tests(  # type: ignore[override]
        self,
        name: str,
        *,
        points: float = 1,
        cell: str = "",
        before: str = "",
        hint: str | Sequence[str] = "",
    ) -> TestedExercise:
        """Declares an exercise. `cell` is the source's name for it, and `before` is the start of
        the Markdown that follows its tests.
        """
        self._weigh(name, points)
        exercise = TestedExercise(
            name, no_inputs, points, hint, origin=caller(), form=ChecksAlone()
        )
        exercise.cell, exercise.before = cell, before
        self._declared[name] = self.groups[name] = self.tested[name] = exercise
        return exercise

    def exercise(self, *args: Any, **options: Any) -> Exercise:
        raise TypeError("a NotebookAssignment has tests(...) and questions, and no exercise(...)")


def _cell(code: str) -> str:
    """A text that starts on the line after its quotes is indented as a block."""
    return textwrap.dedent(code)[1:].rstrip() if code.startswith("\n") else code
