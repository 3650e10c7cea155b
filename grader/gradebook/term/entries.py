"""What each student has for one assignment or outside column. Nothing unclear counts as 0."""

from collections.abc import Sequence
from datetime import datetime
from enum import Enum

from msgspec import Struct

from grader.data.results.mark import AWAITING, Mark
from grader.data.tables.table import Row, parse_points
from grader.errors import UsageError
from grader.gradebook.pairing import Pairing
from grader.gradebook.roster import read_roster
from grader.gradebook.term.settings import OutsideColumn, Term


class EntryState(Enum):
    SCORED = "scored"
    MISSING = "missing"
    EXCUSED = "excused"
    TO_COME = "to come"
    AWAITING = AWAITING
    UNCLEAR = "unclear"


class TermEntry(Struct, frozen=True):
    state: EntryState
    score: float = 0
    out_of: float = 0
    notes: tuple[str, ...] = ()
    student: str = ""  # the id under which the results folder has this work

    @property
    def counts(self) -> bool:
        return self.state in (EntryState.SCORED, EntryState.MISSING)

    @property
    def is_open(self) -> bool:
        return not self.counts and self.state is not EntryState.EXCUSED

    @property
    def share(self) -> float:
        return self.score / self.out_of if self.out_of else 0


_TO_COME = TermEntry(EntryState.TO_COME)
_NOT_EXPECTED = TermEntry(EntryState.EXCUSED, notes=("It was due before the student joined.",))


def assignment_entries(term: Term, marks: Sequence[Mark], now: datetime) -> list[TermEntry]:
    """By seat."""
    own: list[list[Mark]] = [[] for _ in term.students.people]
    strays, doubted = [], {}
    for mark in marks:
        seats, may_be = (mark.in_term.seats, mark.in_term.may_be) if mark.in_term else ((), ())
        for seat in seats:
            own[seat].append(mark)
        for seat in may_be:
            doubted[seat] = _unclear(f"The work of {mark.identity.student} may be theirs.")
        if not seats and not may_be:
            strays.append(mark.identity.student)
    is_graded = not all(mark.missing for mark in marks)
    return [doubted.get(seat) or _of_marks(m, strays, is_graded, now) for seat, m in enumerate(own)]


def _of_marks(marks: list[Mark], strays: list[str], is_graded: bool, now: datetime) -> TermEntry:
    if not marks:
        return _NOT_EXPECTED
    if len(marks) > 1:
        ids = " and ".join(mark.identity.student for mark in marks)
        return _unclear(f"Has work as {ids}. Take one out with `grade remove`.")
    mark, student = marks[0], marks[0].identity.student
    if mark.excused:
        return TermEntry(EntryState.EXCUSED, notes=mark.adjustments)
    if mark.score is not None:
        return TermEntry(EntryState.SCORED, mark.score, mark.max_score, mark.adjustments, student)
    if not mark.missing:
        state = EntryState.AWAITING if mark.awaiting else EntryState.UNCLEAR
        return TermEntry(state, notes=mark.attention, student=student)
    until = mark.in_term.free_until if mark.in_term else None
    if not is_graded or (until and now < until):
        return _TO_COME
    if strays:
        return _unclear(f"Is missing, but the work of {strays[0]} matches nobody on the roster.")
    return TermEntry(EntryState.MISSING, 0, mark.max_score)


def column_entries(term: Term, name: str, warnings: list[str]) -> list[TermEntry]:
    """By seat. A file that is not there yet is still to come."""
    column, people = term.settings.columns[name], term.students.people
    path = term.root / column.file
    if not path.exists():
        return [_TO_COME] * len(people)
    sheet = read_roster(path)
    found = sheet.table.columns([column.heading or name])
    if not found and not column.heading:
        found = sheet.free_columns
    if len(found) != 1:
        known = ", ".join(filter(None, sheet.table.header.cells))
        raise UsageError(f"Set `heading` of columns.{name} to one column of {path}: {known}.")
    rows = list(sheet.rows_of.values())
    pairing = Pairing(sheet.people, term.students.directory)
    warnings += [
        f"{rows[index][0].place}: {person} matches no one student on the roster."
        for index, person in enumerate(sheet.people)
        if index not in pairing.evidence
    ]
    own = [[row for i in pairing.claims.get(s, ()) for row in rows[i]] for s in range(len(people))]
    for index, seats in pairing.unclear.items():
        if len(seats) == 1:  # a second row for that student, under a similar id or their name
            own[seats[0]] += rows[index]
    return [_of_rows(each, found[0], column) for each in own]


def _of_rows(rows: Sequence[Row], position: int, column: OutsideColumn) -> TermEntry:
    if other := next((row for row in rows if row[position] != rows[0][position]), None):
        raise other.place.error(f"line {rows[0].place.line} has the same student. Keep one.")
    if not rows or not (text := rows[0][position]):
        return _unclear(f"Has no score in {column.file}. Write 0 or excused there.")
    if text.casefold() in ("excused", "ex"):
        return TermEntry(EntryState.EXCUSED)
    score, most = parse_points(text, column.out_of), column.out_of + column.extra_credit
    if score is None or score > most + 1e-9:
        raise rows[0].place.error(f"{text!r} is not a score. Write 0 to {most:g}, or excused.")
    return TermEntry(EntryState.SCORED, score, column.out_of)


def _unclear(cause: str) -> TermEntry:
    return TermEntry(EntryState.UNCLEAR, notes=(cause,))
