"""A source notebook in terms that do not depend on its format."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Literal

from grader.data.source.cell_tests import Test
from grader.errors import UsageError
from grader.exercises.course.notebook_starter import without_solutions


@dataclass(eq=False)
class SourceCell:
    """One cell of the reference. An answer is the students' to write."""

    number: int  # from 1, in the source notebook
    kind: str
    text: str
    role: Literal["given", "answer", "test"] = "given"
    attachments: Any = None

    def handed_out(self) -> str:
        try:
            return without_solutions(self.text, self.kind)
        except ValueError as error:
            raise UsageError(f"Cell {self.number}: {error}.") from error


@dataclass(eq=False)
class DraftTest:
    cell: int
    run: Test
    is_hidden: bool
    points: float = 0
    title: str = ""
    advice: str = ""
    left_out: str = ""  # why, if it could not be carried over


@dataclass(eq=False)
class DraftExercise:
    name: str
    points: float
    place: SourceCell  # the cell that calls `check`
    tests: list[DraftTest]
    before: str = ""
    given: list[str] = field(default_factory=list)

    @property
    def kept(self) -> list[DraftTest]:
        return [test for test in self.tests if not test.left_out]

    @property
    def kept_points(self) -> float:
        """Where all tests must pass, a part of them is no ground for the points."""
        if any(test.points for test in self.tests):
            return sum(test.points for test in self.kept)
        return self.points if self.kept == self.tests else 0


@dataclass(eq=False)
class DraftQuestion:
    name: str
    points: float
    cell: int
    prompt: str
    answer: Literal["text", "code"]
    first: int  # the answer's cells, as a range of places in `Draft.cells`
    end: int
    placeholder: str = ""
    after: str = ""
    until: str = ""


@dataclass
class Draft:
    format: str
    tests_share_names: bool  # with the student's code, so that a test can replace a function
    cells: list[SourceCell] = field(default_factory=list)
    parts: list[DraftExercise | DraftQuestion] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # that the notebook says to hand out
    each_cell: str = ""
    notes: list[tuple[int, str]] = field(default_factory=list)  # by cell; 0 is the whole notebook

    @property
    def exercises(self) -> list[DraftExercise]:
        return [part for part in self.parts if isinstance(part, DraftExercise)]

    @property
    def questions(self) -> list[DraftQuestion]:
        return [part for part in self.parts if isinstance(part, DraftQuestion)]

    def name_for(self, wanted: object, cell: int) -> str:
        """One word that no other part has."""
        name = re.sub(r"\W", "_", str(wanted), flags=re.ASCII)
        name = name if name.isidentifier() else f"q{name}"
        while any(part.name == name for part in self.parts):
            name += "_"
        if name.strip("_") != name or name[:1] != str(wanted)[:1]:
            self.notes.append((cell, f"{wanted} is named {name} here."))
        return name

    def add_exercise(self, name: str, points: float, tests: list[DraftTest]) -> None:
        place = SourceCell(tests[0].cell, "code", f'check("{name}")', "test")
        self.cells.append(place)
        self.parts.append(DraftExercise(name, points, place, tests))

    def note_unused(self, cell: int, settings: Collection[str]) -> None:
        if settings:
            self.notes.append((cell, f"These settings have no effect here: {', '.join(settings)}."))


def as_solution(text: str, kind: str) -> str:
    """A cell that is the answer as a whole."""
    begin, end = ("### {} SOLUTION" if kind == "code" else "<!-- {} SOLUTION -->",) * 2
    return f"{begin.format('BEGIN')}\n{text}\n{end.format('END')}"


def title_of(code: str) -> str:
    """The test's opening docstring or comment."""
    found = re.match(r"""\s*(?:("{3}|'{3})(.*?)\1|#+ *([^\n]*))""", code, re.DOTALL)
    title = " ".join((found[2] or found[3] or "").split()) if found else ""
    return title if len(title) <= 200 else ""
