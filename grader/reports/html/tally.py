"""What the class page remembers of each result."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.data.results.model import ExerciseResult, Status, Suspect
from grader.reports.plain import headline

_TEXT_LENGTH = 600


class FailureKey(NamedTuple):
    """Failures are grouped only where all of this is the same."""

    mistake: str | None
    behaviour: str | None
    headline: str


def evidence_of(result: ExerciseResult) -> FailureKey:
    return FailureKey(
        result.mistake, None if result.mistake else result.behaviour, headline(result)
    )


@dataclass(slots=True)
class Repair:
    """A change that makes the code of some students right, as it applies to the first by id."""

    student: str
    suspects: list[Suspect]
    students: int = 0


@dataclass(slots=True)
class StudentGroup:
    """Students who lost marks on one exercise in the same way."""

    exercise: str
    students: list[str] = field(default_factory=list)
    lost: float = 0
    # The words are those of the first student by id, whatever order results arrive in.
    example: tuple[str, str, Status] | None = None
    repairs: dict[str, Repair] = field(default_factory=dict)

    def add(self, student: str, result: ExerciseResult) -> None:
        self.students.append(student)
        self.lost += result.max_score - result.score
        if self.example is None or student < self.example[0]:
            self.example = (student, headline(result)[:_TEXT_LENGTH], result.status)
        if result.suspects:
            key = result.repair or student
            repair = self.repairs.setdefault(key, Repair(student, result.suspects))
            repair.students += 1
            if student < repair.student:
                repair.student, repair.suspects = student, result.suspects

    @property
    def is_repaired(self) -> bool:
        return any(each.diff for repair in self.repairs.values() for each in repair.suspects)

    @property
    def commonest_repairs(self) -> list[Repair]:
        return sorted(self.repairs.values(), key=lambda r: (-r.students, r.student))


@dataclass(slots=True)
class ExerciseTally:
    """Grader faults count in no rate: they say nothing about the class."""

    passed: int = 0
    failed: int = 0
    not_started: int = 0
    checks: dict[str, tuple[str, str]] = field(default_factory=dict)  # name: title and kind
    check_failures: Counter[str] = field(default_factory=Counter)
    _groups: dict[FailureKey, StudentGroup] = field(default_factory=dict)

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
        self._groups.setdefault(evidence_of(result), StudentGroup(result.name)).add(student, result)

    def groups(self, explained: bool) -> list[StudentGroup]:
        """The groups that have a diagnosed mistake or a repair, or else the rest."""
        return [g for key, g in self._groups.items() if bool(key.mistake or g.repairs) is explained]
