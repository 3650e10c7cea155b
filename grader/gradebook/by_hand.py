"""Reads rubrics, marks and comments out of the changes made in `grade review`."""

from typing import TypeVar

from grader.data.results.decisions import (
    EVERYONE,
    Acceptance,
    Adjustment,
    HandMark,
    Item,
    Key,
    LineRemark,
    Remark,
    Start,
)
from grader.data.results.journal import Journal
from grader.data.results.outline import Outline
from grader.data.results.summary import Summary

_Kind = TypeVar("_Kind")


class HandMarking:
    """Holds nothing itself, so it follows the journal as that changes."""

    def __init__(self, outline: Outline, journal: Journal) -> None:
        self.outline, self.journal = outline, journal

    def rubric(self, question: str) -> dict[str, Item]:
        """By id: the author's items and then the markers', with the removed ones."""
        declared = self.outline.questions[question]
        items = {
            text: Item(question, text, text, points / declared.points)
            for text, points in declared.rubric.items()
        }
        return items | {item.id: item for item in self._all(Item, "item", question)}

    def from_full(self, question: str) -> bool:
        """A rubric of deductions alone starts from full marks, unless a marker said otherwise."""
        if start := self._one(Start, ("start", question)):
            return start.from_full
        points = self.outline.questions[question].rubric.values()
        return min(points, default=0) < 0 and max(points) <= 0

    def mark(self, student: str, question: str) -> HandMark | None:
        return self._one(HandMark, ("mark", student, question))

    def items(self, mark: HandMark) -> list[Item]:
        """As they are now, in the rubric's order."""
        given = {item.id: item for item in mark.items}
        rubric = self.rubric(mark.question) if given else {}
        retired = [item for item in mark.items if item.id not in rubric]
        return [item for item in rubric.values() if item.id in given and not item.removed] + retired

    def share(self, mark: HandMark | None) -> float | None:
        """From 0 to 1. None while the answer awaits marking."""
        if mark is None or mark.share is not None:
            return mark.share if mark else None
        if not (items := self.items(mark)):
            return None
        return min(1.0, max(0.0, self.from_full(mark.question) + sum(i.share for i in items)))

    def remark(self, student: str, question: str) -> str:
        remark = self._one(Remark, ("remark", student, question))
        return remark.text if remark else ""

    def line_remarks(self, student: str) -> list[LineRemark]:
        return sorted(
            self._all(LineRemark, "line", student),
            key=lambda each: (each.location.file, each.location.cell or 0, each.location.line),
        )

    def adjustments(self, student: str) -> list[Adjustment]:
        """Of those to exercises, only the ones that the assignment still has."""
        made = self._all(Adjustment, "adjustment", student)
        return [each for each in made if not each.exercise or each.exercise in self.outline.points]

    def unaccepted(self, summary: Summary) -> list[str]:
        """The held exercises whose score nobody has accepted for this work and this evidence."""
        student = summary.identity.student
        given = (Acceptance(student, n, summary.attempt, why) for n, why in summary.held.items())
        return [each.exercise for each in given if self.journal.value(each.key) != each]

    def in_conflict(self, student: str) -> bool:
        """Whether merged copies disagree about something that this student's score rests on."""
        if not self.journal.conflicts:
            return False
        keys = [*self.journal.keys("adjustment", student)]
        keys += self.journal.keys("adjustment", EVERYONE)
        for question in self.outline.questions:
            keys.append(("mark", student, question))
            if (mark := self.mark(student, question)) and mark.share is None:
                keys += [("start", question), *(item.key for item in mark.items)]
        return any(key in self.journal.conflicts for key in keys)

    def _one(self, kind: type[_Kind], key: Key) -> _Kind | None:
        value = self.journal.value(key)
        return value if isinstance(value, kind) else None

    def _all(self, kind: type[_Kind], tag: str, subject: str) -> list[_Kind]:
        return [each for key in self.journal.keys(tag, subject) if (each := self._one(kind, key))]
