"""Turns what a marker does into one checked step in the journal."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import cast, get_args

from msgspec.structs import replace

from grader.data.results.attempt import digest_of
from grader.data.results.decisions import (
    EVERYONE,
    NO_WORK,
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
from grader.data.results.journal import Change
from grader.data.source.code import Location
from grader.data.tables.table import parse_number
from grader.errors import UsageError
from grader.reports.moves import Move, moves_between, totals
from grader.reports.plain import number
from grader.reports.review.folder import Snapshot, Student
from grader.reports.review.history import describe
from grader.text import one_line

_LONGEST_COMMENT = 10_000


@dataclass
class Unconfirmed(Exception):
    """Nothing was saved, because the marker has not seen these moves."""

    what: str
    moves: list[Move]

    @property
    def digest(self) -> str:
        return digest_of(ascii((self.what, self.moves)).encode())


@dataclass
class Editor:
    snapshot: Snapshot
    who: str
    on_screen: Sequence[Student] = ()  # whose marks the marker can see
    confirmed: str = ""  # `Unconfirmed.digest` of the other moves that the marker has seen
    label: Callable[[Student], str] = attrgetter("handle")  # names a student in a refusal

    def worth(self, question: str) -> float:
        if question not in self.snapshot.outline.questions:
            raise UsageError(f"{question} is no longer a question of this assignment.")
        return self.snapshot.outline.points[question]

    def toggle(self, question: str, item_id: str) -> None:
        """Gives the students on screen a rubric item, or takes it away, from the score so far."""
        hand, mark = self.snapshot.hand, self._present(question)
        if mark.base is not None:
            base = mark.base
        elif mark.share is not None:
            base = mark.share - sum(item.share for item in hand.items(mark))
        else:
            base = float(hand.from_full(question))
        unedited = hand.unedited(question)
        items = {item.id: item for item in mark.items}
        if items.pop(item_id, None) is None:
            item = hand.edited(question).get(item_id) or unedited.get(item_id)
            if item is None or item.removed:
                raise UsageError("That item is no longer in the rubric.")
            items[item_id] = unedited.get(item_id) or replace(item, removed=True)
        order = dict.fromkeys([*unedited, *sorted(items)])
        self._mark(replace(mark, items=tuple(items[id] for id in order if id in items), base=base))

    def score(self, question: str, text: str, keep: bool) -> None:
        """A blank `text` takes the typed score away. With `keep`, the rubric items stay."""
        most, mark = self.worth(question), self._present(question)
        share = _share(text, most) if text.strip() else None
        if share is not None and not 0 <= share <= 1:
            raise UsageError(f"Give a score from 0 to {number(most)}.")
        base = float(self.snapshot.hand.from_full(question)) if share is None else None
        self._mark(replace(mark, items=mark.items if keep else (), share=share, base=base))

    def mark_like(self, question: str, source: Student) -> None:
        """Gives the answers on screen, as they are now, the mark that `source` has."""
        if mark := self.snapshot.hand.mark(source.id, question):
            self._mark(mark)

    def remark(self, question: str, text: str) -> None:
        remarks = [Remark(each.id, question, _comment(text)) for each in self.on_screen]
        self._save(remarks, keep=bool(remarks[0].text))

    def edit_item(self, question: str, item_id: str, text: str, points: str) -> None:
        """Without `item_id`, adds one."""
        hand, most = self.snapshot.hand, self.worth(question)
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
        elif (old := self._item(question, item_id)) and points == number(old.share * most):
            share = old.share  # The screen shows it rounded.
        made: list[Decision] = [Item(question, item_id, text, share)]
        if not rubric:
            made.append(Start(question, from_full=share < 0))
        self._save(made)

    def remove_item(self, question: str, item_id: str) -> None:
        if item := self._item(question, item_id):
            self._save([replace(item, removed=True)])

    def start(self, question: str, from_full: bool) -> None:
        """Also for the marks that were given by items alone."""
        by_items = (mark for mark in self.snapshot.hand.marks(question) if mark.share is None)
        moved = (replace(mark, base=float(from_full)) for mark in by_items)
        self._save([Start(question, from_full), *moved])

    def remark_line(self, student: Student, location: Location, text: str) -> None:
        remark = LineRemark(student.id, location, _comment(text), _attempt(student))
        others = {each.key: each.attempt for each in self.snapshot.hand.line_remarks(student.id)}
        places = [replace(remark, beside=n) for n in range(len(others) + 1)]
        own = [each for each in places if others.get(each.key) == remark.attempt]
        free = [each for each in places if each.key not in others]
        self._save((own or free)[:1], keep=bool(remark.text))

    def adjust(
        self, students: Sequence[Student] | None, exercise: str, kind: str, points: str, reason: str
    ) -> None:
        """Without `students`, the class is meant, with those who hand in later."""
        if students is not None and not students:
            raise UsageError("Choose at least one student.")
        worth = self.snapshot.outline.points
        made = _adjustment(worth, exercise, kind, points, one_line(_comment(reason)))
        each = [
            replace(
                made,
                student=student.id,
                attempt=_attempt(student),
                checked=student.summary.checked(exercise, worth) if student.summary else None,
            )
            for student in students or ()
        ]
        each = [self._beside_others(new) for new in each or [made]]
        if not (changes := self._step(each)):
            raise UsageError("That adjustment is there already.")
        heeding = self.snapshot.heeding(changes)
        idle = {change.key[1] for change in changes} - heeding
        if idle and (students or not heeding):
            raise self._refusal(min(idle), "The score is set or excused, so this would not count.")
        if len(each) == 1 and students and made.kind == "add":
            self._refuse_at_the_limit(students[0].id, exercise, changes)
        self._commit(changes)

    def accept(self, student: Student, doubt_id: str) -> None:
        doubt = next((d for d in self.snapshot.marks[student.id].doubts if d.id == doubt_id), None)
        if not doubt:
            raise UsageError("That has changed since. Reload the page to see it.")
        made = Acceptance(doubt.student, doubt.id)
        self._write(f"{doubt.subject or 'Total'}: looked at, and kept", {made.key: made})

    def take_back(self, change_id: str) -> None:
        """Removes the adjustment or comment that a change made."""
        change = self.snapshot.hand.journal.changes.get(change_id)
        if change and isinstance(change.value, Adjustment | LineRemark):
            self._save([change.value], keep=False)

    def choose(self, change_ids: Sequence[str]) -> None:
        """Settles conflicts in favour of these changes."""
        known = self.snapshot.hand.journal.changes
        if chosen := [known[each] for each in change_ids if each in known]:
            values = {change.key: change.value for change in chosen}
            self._write(f"Chose {chosen[0].who}'s: {chosen[0].what}", values)

    def undo(self, step: str) -> None:
        self._commit(self.snapshot.hand.journal.undoing(self.who, step))

    def _item(self, question: str, item_id: str) -> Item | None:
        """Also one that the author has deleted, and that stays with those who have it."""
        hand = self.snapshot.hand
        given = (i for mark in hand.marks(question) for i in hand.items(mark) if i.id == item_id)
        return hand.rubric(question).get(item_id) or next(given, None)

    def _present(self, question: str) -> HandMark:
        """The mark that the students on screen have, or an empty one."""
        blank = HandMark("", question, "")
        marks = [self.snapshot.hand.mark(each.id, question) or blank for each in self.on_screen]
        if len({(mark.items, mark.share, mark.base) for mark in marks}) != 1:
            raise UsageError("These students no longer have one mark. Reload the page.")
        return marks[0]

    def _mark(self, mark: HandMark) -> None:
        name, keep = mark.question, bool(mark.items) or mark.share is not None
        if keep and any((each.id, name) in self.snapshot.exempt for each in self.on_screen):
            raise UsageError("This score is set or excused, so a mark would not count.")
        marks = [
            replace(mark, student=each.id, answer=each.answer(name), documents=each.documents)
            for each in self.on_screen
        ]
        self._save(marks, keep)

    def _beside_others(self, new: Adjustment) -> Adjustment:
        """With a record of the adjustments that the marker could see."""
        others = {
            each.slot: each
            for each in self.snapshot.adjustments(new.student)
            if each.exercise == new.exercise
        }
        if old := others.pop(new.slot, None):
            if old.kind == "excuse" and new.kind == "set":
                raise self._refusal(new.student, "The score is excused. Remove the excusal first.")
            if not new.decides and old.share != new.share:
                raise self._refusal(
                    new.student,
                    "An adjustment with the same reason is there already. Give another reason to "
                    "add to it, or remove it first.",
                )
        return replace(new, knew=tuple(sorted(others)))

    def _refusal(self, id: str, reason: str) -> UsageError:
        student = self.snapshot.students.get(id)
        return UsageError(f"{self.label(student)}: {reason}" if student else reason)

    def _refuse_at_the_limit(self, student: str, exercise: str, changes: list[Change]) -> None:
        both = self.snapshot.marks[student], self.snapshot.marks_after(changes)[student]
        old, new = (mark.exercises[exercise] if exercise else mark.score for mark in both)
        if old is not None and old == new:
            raise UsageError("The score is at its limit. Only extra credit goes over the maximum.")

    def _step(self, decisions: Sequence[Decision], keep: bool = True) -> list[Change]:
        """Without `keep`, takes back whatever has the same keys."""
        what = describe(self.snapshot.hand, decisions[0], removed=not keep)
        values = {each.key: each if keep else None for each in decisions}
        return self.snapshot.hand.journal.step(self.who, what, values)

    def _save(self, decisions: Sequence[Decision], keep: bool = True) -> None:
        self._commit(self._step(decisions, keep))

    def _write(self, what: str, values: Mapping[Key, Decision | None]) -> None:
        self._commit(self.snapshot.hand.journal.step(self.who, what, values))

    def _commit(self, changes: Sequence[Change]) -> None:
        """Every change passes here, so that no total moves out of the marker's sight."""
        seen = {each.id for each in self.on_screen}
        if not all(c.key[0] in ("mark", "remark", "line") and c.key[1] in seen for c in changes):
            before, after = self.snapshot.marks, self.snapshot.marks_after(changes)
            moves = moves_between(totals(before.values()), totals(after.values()))
            question = Unconfirmed(changes[0].what, moves)
            if any(m.student not in seen for m in moves) and question.digest != self.confirmed:
                raise question
        self.snapshot.hand.journal.add(changes)


def _attempt(student: Student) -> str:
    return student.summary.attempt if student.summary else NO_WORK


def _adjustment(
    worth: Mapping[str, float], exercise: str, kind: str, points: str, reason: str
) -> Adjustment:
    if exercise and exercise not in worth:
        raise UsageError(f"{exercise} is no longer part of this assignment.")
    total = sum(worth.values())
    most = worth[exercise] if exercise else total
    share = 0.0 if kind == "excuse" else _share(points, most)
    if kind == "subtract":
        kind, share = "add", -abs(share)
    if kind not in get_args(AdjustmentKind):
        raise UsageError("Choose what to do with the mark.")
    if kind == "set" and not 0 <= share <= 1:
        raise UsageError(f"Give a score from 0 to {number(most)}. For more, give extra credit.")
    if kind == "extra" and not 0 < share * most <= total:
        raise UsageError(f"Give extra credit of more than 0 points, and at most {number(total)}.")
    if kind == "add" and not 0 < abs(share) <= 1:
        raise UsageError(f"Give more than 0 points, and at most {number(most)}.")
    return Adjustment(EVERYONE, exercise, cast(AdjustmentKind, kind), share, reason)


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
