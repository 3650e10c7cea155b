"""What the class page remembers of each result."""

from collections import Counter
from dataclasses import dataclass, field

from grader.reports.plain import headline
from grader.results.model import ExerciseResult, Status

_TEXT_LENGTH = 600


@dataclass(slots=True)
class Group:
    """Students who lost marks on one exercise in the same way."""

    exercise: str
    students: list[str] = field(default_factory=list)
    lost: float = 0
    # The words are those of the first student by id, whatever order results arrive in.
    example: tuple[str, str, Status] | None = None

    def add(self, student: str, result: ExerciseResult) -> None:
        self.students.append(student)
        self.lost += result.max_score - result.score
        if self.example is None or student < self.example[0]:
            self.example = (student, headline(result)[:_TEXT_LENGTH], result.status)


@dataclass(slots=True)
class ExerciseTally:
    """Grader faults count in no rate: they say nothing about the class."""

    passed: int = 0
    failed: int = 0
    not_started: int = 0
    checks: dict[str, tuple[str, str]] = field(default_factory=dict)  # name: title and kind
    check_failures: Counter[str] = field(default_factory=Counter)
    mistakes: dict[str, Group] = field(default_factory=dict)
    unexplained: dict[str, Group] = field(default_factory=dict)

    def add(self, student: str, result: ExerciseResult) -> None:
        if len(result.checks) > len(self.checks):
            self.checks = {c.name: (c.title or c.name, c.kind) for c in result.checks}
        if result.status is Status.PASSED:
            self.passed += 1
        elif result.status is Status.NOT_STARTED:
            self.not_started += 1
        elif result.status is not Status.GRADER_FAULT:
            self._add_failure(student, result)

    def _add_failure(self, student: str, result: ExerciseResult) -> None:
        self.failed += 1
        self.check_failures.update({c.name for c in result.checks if c.status is not Status.PASSED})
        groups = self.mistakes if result.mistake else self.unexplained
        key = result.mistake or result.behaviour or headline(result)[:_TEXT_LENGTH]
        if key not in groups:
            groups[key] = Group(result.name)
        groups[key].add(student, result)
