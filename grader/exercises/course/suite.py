"""A course's own tests as its author declares them, whichever tool runs them."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.data.source.code import Code
from grader.exercises.course.answer_files import AnswerFiles
from grader.exercises.course.answer_spec import AnswerSpec
from grader.exercises.course.exercise import Exercise, caller
from grader.exercises.course.layout import Folders
from grader.exercises.course.starter import Starter
from grader.worker.protocol.suites import Verdict

if TYPE_CHECKING:
    from grader.exercises.course.loaded_assignment import LoadedAssignment

HIDDEN = "hidden"  # the private folder of the files that only grading has
_ENGINE_OR_RUNNER = r"(?m)^\s*(?:from|import)\s+(grader\.worker|_pytest|pluggy)\b"
_WILD = r"\bmock\b(?s:.{0,20000}?)\b(ANY|MagicMock)\b|\breturn\b.*\b(pytest\.approx)\("


@dataclass(frozen=True)
class DeclaredTest:
    """One test, or all those that `Suite.selects` finds under this id."""

    id: str
    points: float = 0
    title: str = ""
    is_hidden: bool = False
    advice: str = ""
    source: Any = None  # for the suite's own use


@dataclass
class TestGroup(Exercise):
    """An exercise that is marked by some of the suite's tests."""

    __test__ = False

    tests: list[DeclaredTest] = field(default_factory=list)

    def test(
        self, id: str, *, points: float = 0, title: str = "", advice: str = "", source: Any = None
    ) -> None:
        """In hidden.py, it is a hidden test. If no test here has `points`, all must pass."""
        if not 0 <= points < math.inf:
            raise ValueError(f"points must be a number of 0 or more, not {points}")
        self.tests.append(DeclaredTest(id, points, title, is_private(caller()), advice, source))


def is_private(origin: str) -> bool:
    return not origin.rpartition(", line")[0].endswith("checks.py")


class Suite:
    """All that differs between one tool's tests and another's, outside the worker."""

    runner = ""  # the module that runs them, in worker/runtime/suites
    packages: tuple[str, ...] = ()  # what the runner imports
    editable: tuple[str, ...] = ()  # files of the course whose place a student's copy takes
    without: tuple[str, ...] = ()  # tests that do not count
    is_whole = False  # the assignment's public folder is handed out as it is, and nothing is built
    name = ""  # of the assignment

    def files(self, folders: Folders, hidden: bool) -> dict[str, Path]:
        """The course's files that a run needs, by their paths in the worker."""
        return {}

    def work(self, code: Code) -> dict[str, bytes]:
        """The student's files, by their paths in the worker."""
        return {}

    def displaces(self, path: str, fixed: Collection[str]) -> bool:
        """Whether a student's file would take the place of one of the author's."""
        return path in fixed

    def script(self, code: Code | None, tests: list[DeclaredTest]) -> bytes:
        """For the runner. The tests' side has no `code`, and the answer's side no `tests`."""
        raise NotImplementedError

    def names_read(self) -> dict[str, list[str]]:
        """By exercise, the words that may name given data which students can change."""
        return {}

    def selects(self, declared: str, found: str) -> bool:
        return declared == found

    def judge(self, test: DeclaredTest, verdict: Verdict) -> Verdict:
        """For a verdict that depends on something that no worker may see."""
        return verdict

    def score(self, group: TestGroup, earned: Sequence[tuple[float, float]]) -> float:
        """The share of the exercise's points, from each test's points and its share of them."""
        if total := math.fsum(points for points, _ in earned):
            return math.fsum(points * share for points, share in earned) / total
        return float(all(share == 1 for _, share in earned))

    def reference(self, loaded: "LoadedAssignment") -> Code | None:
        return loaded.reference_files.code if loaded.reference_files else None

    def starter(self, files: AnswerFiles) -> Starter:
        return Starter(files)

    def spec(self, loaded: "LoadedAssignment") -> AnswerSpec | None:
        """None where an answer is recognised as for any other assignment."""
        return None

    def untouched(self, loaded: "LoadedAssignment") -> Code | None:
        """What students are given, as a submission."""
        return loaded.starter.code if loaded.starter else None

    def signs(self, code: Code, files: Mapping[str, Path]) -> list[str]:
        """Evidence of tampering in the text alone. `files` are the course's."""
        found = []
        for source in (code.main, *code.helpers):
            text = "\n".join(cell.text for cell in source.cells if cell.kind == "code")
            if not self.is_run(source.path, code):
                continue
            if imported := re.search(_ENGINE_OR_RUNNER, text):
                found.append(f"The code imports {imported[1]}, a part of what runs the tests.")
            if wild := re.search(_WILD, text):
                name = wild[1] or wild[2]
                found.append(f"The code uses {name}, which can compare equal to anything.")
        return found

    def is_run(self, path: str, code: Code) -> bool:
        """False for a file of the student's that is no part of the answer, such as their tests."""
        return True
