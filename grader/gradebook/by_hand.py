"""Reads rubrics, marks and comments out of the changes made in `grade review`."""

from collections.abc import Iterator
from typing import TypeVar

from grader.data.results.decisions import (
    EVERYONE,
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

_Kind = TypeVar("_Kind")


class HandMarking:
    """Follows the journal as that changes."""

    def __init__(self, outline: Outline, journal: Journal) -> None:
        self.outline, self.journal = outline, journal

    def declared(self, question: str) -> dict[str, Item]:
        """The author's items by id, as the course has them now."""
        asked = self.outline.questions[question]
        return {
            text: Item(question, text, text, points / asked.points)
            for text, points in asked.rubric.items()
        }

    def unedited(self, question: str) -> dict[str, Item]:
        """The author's items. One that was given keeps its share when the course changes."""
        declared = self.declared(question)
        given = {i.id: i for mark in self.marks(question) for i in mark.items if not i.removed}
        return {id: given.get(id, item) for id, item in declared.items()}

    def unheeded(self, before: Outline) -> Iterator[str]:
        """A notice for each item whose share the course has changed since it was given."""
        for name in filter(before.questions.__contains__, self.outline.questions):
            old, used = HandMarking(before, self.journal).declared(name), self.rubric(name)
            for id, item in self.declared(name).items():
                points, kept = (
                    round(i.share * self.outline.points[name], 2) for i in (item, used[id])
                )
                if old.get(id) != item and points != kept:
                    yield (
                        f"{name}: the course now makes “{id}” worth {points:g}. It keeps the share "
                        f"that it was marked with, which is {kept:g}. Change it in `grade review`."
                    )

    def edited(self, question: str) -> dict[str, Item]:
        return {item.id: item for item in self._all(Item, "item", question)}

    def rubric(self, question: str) -> dict[str, Item]:
        """By id: the author's items and then the markers', with the removed ones."""
        return self.unedited(question) | self.edited(question)

    def from_full(self, question: str) -> bool:
        """Where the next mark's items count from. Earlier marks keep their own start."""
        if start := self._one(Start, ("start", question)):
            return start.from_full
        by_items = (m for m in self.marks(question) if m.base is not None and m.share is None)
        if earlier := next(by_items, None):
            return bool(earlier.base)
        points = self.outline.questions[question].rubric.values()
        return min(points, default=0) < 0 and max(points) <= 0

    def mark(self, student: str, question: str) -> HandMark | None:
        return self._one(HandMark, ("mark", student, question))

    def marks(self, question: str) -> Iterator[HandMark]:
        return iter(self.journal.hand_marks.get(question, {}).values())

    def items(self, mark: HandMark) -> list[Item]:
        """With the markers' edits, and without those that were removed."""
        edited = (self._one(Item, item.key) or item for item in mark.items)
        return [item for item in edited if not item.removed]

    def share(self, mark: HandMark | None) -> float | None:
        """From 0 to 1. None while the answer awaits marking."""
        if mark is None:
            return None
        base, items = mark.base, self.items(mark)
        if base is None:
            if mark.share is not None or not items:
                return mark.share
            base = self.from_full(mark.question)
        return min(1.0, max(0.0, base + sum(item.share for item in items)))

    def remark(self, student: str, question: str) -> str:
        remark = self.journal.value(("remark", student, question))
        return remark.text if isinstance(remark, Remark) else ""

    def line_remarks(self, student: str) -> list[LineRemark]:
        return sorted(
            self._all(LineRemark, "line", student),
            key=lambda each: (each.location.file, each.location.cell or 0, each.location.line),
        )

    def adjustments(self, student: str) -> list[Adjustment]:
        """Of those to exercises, only the ones that the assignment still has."""
        made = self._all(Adjustment, "adjustment", student)
        return [each for each in made if not each.exercise or each.exercise in self.outline.points]

    def in_conflict(self, student: str) -> bool:
        """Whether merged copies disagree about something that this student's score rests on."""
        if not self.journal.conflicts:
            return False
        keys = [*self.journal.keys("adjustment", student)]
        keys += self.journal.keys("adjustment", EVERYONE)
        for question in self.outline.questions:
            keys.append(("mark", student, question))
            if (mark := self.mark(student, question)) and not mark.is_fixed:
                keys += [item.key for item in mark.items]
                keys += [("start", question)] if mark.base is None else []
        return any(key in self.journal.conflicts for key in keys)

    def _one(self, kind: type[_Kind], key: Key) -> _Kind | None:
        value = self.journal.value(key)
        return value if isinstance(value, kind) else None

    def _all(self, kind: type[_Kind], tag: str, subject: str) -> list[_Kind]:
        return [each for key in self.journal.keys(tag, subject) if (each := self._one(kind, key))]
