"""Turns what a marker does into one checked step in the journal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast, get_args

from msgspec.structs import replace

from grader.data.results.decisions import (
    EVERYONE,
    Acceptance,
    Adjustment,
    AdjustmentKind,
    Decision,
    HandMark,
    Item,
    Key,
    LineRemark,
    Remark,
    Start,
)
from grader.data.results.outline import Question
from grader.data.source.code import Location
from grader.data.tables.table import parse_number
from grader.errors import UsageError
from grader.reports.plain import number
from grader.reports.review.answers import digest_of_answer
from grader.reports.review.folder import Snapshot, Student
from grader.reports.review.history import describe
from grader.text import one_line

_LONGEST_COMMENT = 10_000


@dataclass
class Editor:
    snapshot: Snapshot
    who: str

    def question(self, name: str) -> Question:
        if name not in self.snapshot.outline.questions:
            raise UsageError(f"{name} is no longer a question of this assignment.")
        return self.snapshot.outline.questions[name]

    def toggle(self, students: Sequence[Student], question: str, item_id: str) -> None:
        """Gives the students a rubric item, or takes it away. A typed score goes."""
        hand = self.snapshot.hand
        mark = hand.mark(students[0].id, question)
        items = {item.id: item for item in (hand.items(mark) if mark else ())}
        if items.pop(item_id, None) is None:
            item = hand.rubric(question).get(item_id)
            if item is None or item.removed:
                raise UsageError("That item is no longer in the rubric.")
            items[item_id] = item
        self._mark(students, question, tuple(items[key] for key in sorted(items)), None)

    def score(self, students: Sequence[Student], question: str, text: str, keep: bool) -> None:
        """A blank `text` takes the typed score away. With `keep`, the rubric items stay."""
        most = self.question(question).points
        share = _share(text, most) if text.strip() else None
        if share is not None and not 0 <= share <= 1:
            raise UsageError(f"Give a score from 0 to {number(most)}.")
        mark = self.snapshot.hand.mark(students[0].id, question)
        self._mark(students, question, mark.items if mark and keep else (), share)

    def confirm(self, students: Sequence[Student], question: str, source: Student) -> None:
        """Gives the answers, as they are now, the mark that `source` has."""
        if mark := self.snapshot.hand.mark(source.id, question):
            self._mark(students, question, mark.items, mark.share)

    def remark(self, students: Sequence[Student], question: str, text: str) -> None:
        remarks = [Remark(each.id, question, _comment(text)) for each in students]
        self._save(remarks, keep=bool(remarks[0].text))

    def edit_item(self, question: str, item_id: str, text: str, points: str) -> None:
        """Without `item_id`, adds one."""
        hand, most = self.snapshot.hand, self.question(question).points
        rubric, text, share = hand.rubric(question), one_line(_comment(text)), _share(points, most)
        if not text:
            raise UsageError("Say what the item is for.")
        if abs(share) > 1:
            raise UsageError(f"Give an item from -{number(most)} to {number(most)} points.")
        if any(i.text == text and i.id != item_id and not i.removed for i in rubric.values()):
            raise UsageError("The rubric has that item already.")
        if not item_id:
            # Its text is its id, so that two markers who add the same item add one.
            item_id = text
            while item_id in rubric:
                item_id += "+"
        made: list[Decision] = [Item(question, item_id, text, share)]
        if share < 0 and not rubric:
            made.append(Start(question, from_full=True))
        self._save(made)

    def remove_item(self, question: str, item_id: str) -> None:
        if item := self.snapshot.hand.rubric(question).get(item_id):
            self._save([replace(item, removed=True)])

    def start(self, question: str, from_full: bool) -> None:
        self._save([Start(question, from_full)])

    def remark_line(self, student: Student, location: Location, text: str) -> None:
        remark = LineRemark(student.id, location, _comment(text), _attempt(student))
        self._save([remark], keep=bool(remark.text))

    def adjust(
        self, students: Sequence[Student] | None, exercise: str, kind: str, points: str, reason: str
    ) -> None:
        """Without `students`, the class is meant, with those who hand in later."""
        worth = self.snapshot.outline.points
        if exercise and exercise not in worth:
            raise UsageError(f"{exercise} is no longer part of this assignment.")
        if students is not None and not students:
            raise UsageError("Choose at least one student.")
        most = worth[exercise] if exercise else sum(worth.values())
        share = 0.0 if kind == "excuse" else _share(points, most)
        if kind == "subtract":
            kind, share = "add", -abs(share)
        if kind not in get_args(AdjustmentKind):
            raise UsageError("Choose what to do with the mark.")
        if kind == "set" and not 0 <= share <= 1:
            raise UsageError(f"Give a score from 0 to {number(most)}. For more, give extra credit.")
        if kind == "extra" and not 0 < share * most <= sum(worth.values()):
            total = number(sum(worth.values()))
            raise UsageError(f"Give extra credit of more than 0 points, and at most {total}.")
        if kind == "add" and not 0 < abs(share) <= 1:
            raise UsageError(f"Give more than 0 points, and at most {number(most)}.")
        made = Adjustment(
            EVERYONE, exercise, cast(AdjustmentKind, kind), share, one_line(_comment(reason))
        )
        each = [replace(made, student=s.id, attempt=_attempt(s)) for s in students or ()] or [made]
        for new in each:
            old = self.snapshot.hand.journal.value(new.key)
            if not new.decides and isinstance(old, Adjustment) and old.share != new.share:
                raise UsageError(
                    "An adjustment with the same reason is there already. Give another reason to "
                    "add to it, or remove it first."
                )
        self._save(each)

    def accept(self, student: Student, exercise: str, attempt: str) -> None:
        held = student.summary.held if student.summary else {}
        if exercise not in held or attempt != _attempt(student):
            raise UsageError("A new run has changed this submission. Reload the page to see it.")
        self._save([Acceptance(student.id, exercise, attempt, held[exercise])])

    def take_back(self, change_id: str) -> None:
        """Removes the adjustment or comment that a change made."""
        change = self.snapshot.hand.journal.changes.get(change_id)
        if change and change.value:
            self._save([change.value], keep=False)

    def confirm_adjustments(self, student: Student) -> None:
        made = self.snapshot.hand.adjustments(student.id)
        values = {each.key: replace(each, attempt=_attempt(student)) for each in made}
        self._write("Kept the adjustments for the new submission", values)

    def choose(self, change_ids: Sequence[str]) -> None:
        """Settles conflicts in favour of these changes."""
        known = self.snapshot.hand.journal.changes
        if chosen := [known[each] for each in change_ids if each in known]:
            values = {change.key: change.value for change in chosen}
            self._write(f"Chose {chosen[0].who}'s: {chosen[0].what}", values)

    def _mark(
        self,
        students: Sequence[Student],
        question: str,
        items: tuple[Item, ...],
        share: float | None,
    ) -> None:
        marks = [
            HandMark(each.id, question, digest_of_answer(each, question), items, share)
            for each in students
        ]
        self._save(marks, keep=bool(items) or share is not None)

    def _save(self, decisions: Sequence[Decision], keep: bool = True) -> None:
        """Without `keep`, takes back whatever has the same keys."""
        what = describe(self.snapshot.hand, decisions[0], removed=not keep)
        self._write(what, {each.key: each if keep else None for each in decisions})

    def _write(self, what: str, values: Mapping[Key, Decision | None]) -> None:
        self.snapshot.hand.journal.save(self.who, what, values)


def _attempt(student: Student) -> str:
    return student.summary.attempt if student.summary else ""


def _share(text: str, most: float) -> float:
    """Of points as they are typed: with a sign, a decimal comma or a percent sign."""
    typed = text.strip().replace("\N{MINUS SIGN}", "-")
    digits = typed[1:] if typed.startswith(("+", "-")) else typed
    amount = parse_number(digits.removesuffix("%").strip())
    if amount is None:
        raise UsageError(f"{one_line(text)[:40]!r} is not a number of points.")
    share = amount / (100 if typed.endswith("%") else most) if most else 0.0
    return -share if typed.startswith("-") else share


def _comment(text: str) -> str:
    if len(text) > _LONGEST_COMMENT:
        raise UsageError(f"A comment may have up to {_LONGEST_COMMENT:,} characters.")
    return text.replace("\r\n", "\n").strip()
