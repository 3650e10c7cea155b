"""A source notebook in terms that do not depend on its tool."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

STUDENTS_VERSION = "This is a students' version, so it lacks any hidden tests that the source has."


@dataclass(eq=False)
class SourceCell:
    """One cell of the reference. An answer is the students' to write."""

    number: int  # from 1, in the source notebook
    kind: str
    text: str
    handed_out: str
    role: Literal["given", "locked", "answer", "test", "check"] = "given"
    grade_id: str = ""
    attachments: Any = None
    is_solution: bool = False  # the source marks it, or a part of it, as one


@dataclass(eq=False)
class DraftTest:
    cell: int
    code: str
    is_hidden: bool
    points: float = 0
    options: dict[str, Any] = field(default_factory=dict)  # further keywords of `test`
    left_out: str = ""  # why, if the source's own solution fails it


@dataclass(eq=False)
class DraftExercise:
    key: str  # what the source calls it
    points: float
    place: SourceCell  # the cell after which it runs
    tests: list[DraftTest]
    name: str = ""
    before: str = ""
    is_called: bool = False  # the tool's own handout calls `check` at its place
    hint: str | Sequence[str] = ""
    given: list[str] = field(default_factory=list)

    @property
    def kept(self) -> list[DraftTest]:
        """Where all tests must pass they all stay, and run for what they define."""
        return [test for test in self.tests if not (test.left_out and self._has_shares)]

    @property
    def kept_points(self) -> float:
        """Where all tests must pass, a part of them is no ground for the points."""
        if self._has_shares:
            return sum(test.points for test in self.kept)
        return 0 if any(test.left_out for test in self.tests) else self.points

    @property
    def _has_shares(self) -> bool:
        return any(test.points for test in self.tests)


@dataclass(eq=False)
class DraftQuestion:
    key: str
    points: float
    cell: int
    prompt: str
    first: int  # the answer's cells, as a range of places in `ImportDraft.cells`
    end: int
    answer: Literal["text", "code"] = "text"
    name: str = ""
    placeholder: str = ""
    after: str = ""
    until: str = ""
    rubric: dict[str, float] = field(default_factory=dict)


@dataclass
class ImportDraft:
    tool: Literal["nbgrader", "Otter"]
    cells: list[SourceCell] = field(default_factory=list)
    parts: list[DraftExercise | DraftQuestion] = field(default_factory=list)
    public_files: list[str] = field(default_factory=list)  # as the tool's settings list them
    private_files: list[str] = field(default_factory=list)
    students_files: list[str] = field(default_factory=list)  # that students write
    markers: dict[str, str] = field(default_factory=dict)  # the course's own, with the usual ones
    each_cell: str = ""
    is_solved: bool = True
    notes: list[tuple[int, str]] = field(default_factory=list)  # by cell; 0 is the whole notebook

    @property
    def exercises(self) -> list[DraftExercise]:
        return [part for part in self.parts if isinstance(part, DraftExercise)]

    @property
    def questions(self) -> list[DraftQuestion]:
        return [part for part in self.parts if isinstance(part, DraftQuestion)]

    @property
    def tests(self) -> list[DraftTest]:
        return [test for exercise in self.exercises for test in exercise.tests]

    @property
    def by_id(self) -> dict[str, DraftTest]:
        return {
            f"{exercise.name}::{'hidden_' * is_hidden}test_{number}": test
            for exercise in self.exercises
            for is_hidden in (False, True)
            for number, test in enumerate((t for t in exercise.kept if t.is_hidden == is_hidden), 1)
        }

    def add_exercise(self, key: str, points: float, tests: list[DraftTest]) -> None:
        """Its cell calls `check` once the exercise has its name."""
        self.cells.append(place := SourceCell(tests[0].cell, "code", "", "", "check"))
        self.parts.append(DraftExercise(key, points, place, tests))


def title_of(code: str) -> str:
    """The test's opening docstring or comment."""
    found = re.match(r"""\s*(?:("{3}|'{3})(.*?)\1|#+ *([^\n]*))""", code, re.DOTALL)
    title = " ".join((found[2] or found[3] or "").split()) if found else ""
    return title if len(title) <= 200 else ""
