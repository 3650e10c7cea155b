"""The term's roster, with students.csv: who joined, dropped, changed id or has more time."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.data.tables.table import TablePlace, parse_number, read_records, squash
from grader.data.tables.times import parse_time
from grader.gradebook.deadline import Deadline
from grader.gradebook.overrides import COMMENT_HEADINGS, STUDENT_HEADINGS, student_in
from grader.gradebook.pairing import Pairing
from grader.gradebook.people import Directory, Person, parse_id

_FIELDS = ("joined", "dropped", "other_ids", "extra_days", "late_days")
_HEADINGS = {"student": STUDENT_HEADINGS, **{name: (name,) for name in _FIELDS}}
_YES_OR_NO = {"yes": True, "y": True, "true": True, "x": True, "no": False, "false": False}


class ClassNote(Struct, frozen=True):
    joined: datetime | None = None
    dropped: bool = False
    other_ids: tuple[str, ...] = ()
    extra_days: float = 0  # added to each of the class's deadlines
    late_days: int | None = None  # in place of the term's budget


_Notes = list[tuple[TablePlace, str, ClassNote]]


class ClassList:
    """A student is known by their position in `people`, which is called their seat."""

    def __init__(self, roster: Sequence[Person], notes: _Notes) -> None:
        # A sheet's times of submission are those of one assignment, and not the term's.
        roster = [replace(each, submitted_at="") for each in roster]
        self.people, self.notes = list(roster), [ClassNote()] * len(roster)
        directory, lines = Directory(roster), dict[int, int]()
        for place, student, note in notes:
            person = Person((student, *note.other_ids))
            seats = list(directory.rows_of(person))
            if not seats and note.dropped:  # a course site's roster forgets those who drop
                self.people.append(person)
                self.notes.append(note)
                continue
            if len(seats) != 1:
                whom = " or ".join(str(roster[seat]) for seat in seats)
                cause = f"may be {whom}" if seats else "is not on the roster"
                raise place.error(f"{student!r} {cause}. Use the id that roster.csv has.")
            (seat,) = seats
            if lines.setdefault(seat, place.line) != place.line:
                raise place.error(f"line {lines[seat]} has the same student. Keep one.")
            self.people[seat] = _with_ids(roster[seat], note.other_ids)
            self.notes[seat] = note
        self.directory = Directory(self.people) if notes else directory

    def joined_with(self, own: Sequence[Person]) -> Directory:
        """With what one folder's roster adds, such as its groups or participant numbers."""
        if not own:
            return self.directory
        people = list(self.people)
        for index, seat in Pairing(own, self.directory).row.items():
            known = _with_ids(people[seat], own[index].ids)
            people[seat] = replace(
                own[index] if own[index].number else known,
                ids=known.ids,
                name=known.name or own[index].name,
                group=own[index].group or known.group,
            )
        return Directory(people)


def read_class_notes(path: Path, rule: Deadline) -> _Notes:
    headings = {**_HEADINGS, "comment": COMMENT_HEADINGS}
    return [
        (place, student_in(record, place), _note(record, place, rule))
        for place, record in read_records(path, headings, [*_FIELDS, "comment"], closed=True)
    ]


def _note(record: dict[str, str], place: TablePlace, rule: Deadline) -> ClassNote:
    def date(field: str) -> datetime:
        return parse_time(record[field], place, rule.time_zone, rule.day_first)

    def days(field: str) -> float:
        number = parse_number(record[field] or "0")
        if number is None or number > 1000 or (field == "late_days" and number % 1):
            raise place.error(f"{field} must be a number of days, not {record[field]!r}.")
        return number

    dropped = _YES_OR_NO.get(squash(record["dropped"]) or "no")
    return ClassNote(
        date("joined") if record["joined"] else None,
        bool(date("dropped")) if dropped is None else dropped,
        tuple(parse_id(each, place) for each in record["other_ids"].replace(",", " ").split()),
        days("extra_days"),
        int(days("late_days")) if record["late_days"] else None,
    )


def _with_ids(person: Person, ids: Sequence[str]) -> Person:
    return replace(person, ids=tuple(dict.fromkeys((*person.ids, *ids))))
