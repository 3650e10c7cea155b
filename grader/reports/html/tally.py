"""What the class page remembers of each result."""

from collections import Counter
from dataclasses import dataclass, field, replace

from grader.data.results.model import ExerciseResult, Status, Suspect
from grader.reports.plain import headline

_TEXT_LENGTH = 600


@dataclass(slots=True)
class Repair:
    """A change that makes the code of some students right, as it applies to the first by id."""

    student: str
    suspects: list[Suspect]
    students: int = 0


@dataclass(slots=True)
class Group:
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
    # By what the failures share: their mistake, else their repair, else their outputs or error.
    _groups: dict[tuple[str, str], Group] = field(default_factory=dict)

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
        if result.mistake:
            key = "mistake", result.mistake
        elif result.repair:
            key = "repair", result.repair
        else:
            key = "behaviour", result.behaviour or headline(result)[:_TEXT_LENGTH]
        self._groups.setdefault(key, Group(result.name)).add(student, result)

    def groups(self) -> tuple[list[Group], list[Group]]:
        """Those with a diagnosed mistake or a repair, and the rest.

        A failure without a diagnosis joins the mistake of those who need the same repair.
        """
        explained: list[Group] = []
        unexplained = []
        homes: dict[str, int] = {}  # where in `explained` a repair first appears
        for (kind, name), group in sorted(self._groups.items(), key=lambda item: item[0]):
            if kind == "behaviour":
                unexplained.append(group)
                continue
            home = homes.get(name) if kind == "repair" else None
            if home is None:
                for repair in group.repairs:
                    homes.setdefault(repair, len(explained))
                explained.append(group)
            else:
                explained[home] = _joined([explained[home], group])
        return explained, unexplained


def _joined(groups: list[Group]) -> Group:
    """In the words of the first."""
    whole = Group(groups[0].exercise, example=groups[0].example)
    for group in groups:
        whole.students += group.students
        whole.lost += group.lost
        for key, repair in group.repairs.items():
            known = whole.repairs.get(key)
            first = known if known and known.student < repair.student else repair
            count = repair.students + (known.students if known else 0)
            whole.repairs[key] = replace(first, students=count)
    return whole
