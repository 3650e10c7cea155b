"""Reads who is in the class from a plain list or from a platform's gradebook download."""

import csv
import io
from pathlib import Path

from msgspec import Struct

from grader.data.tables import workbook
from grader.data.tables.table import (
    Row,
    Table,
    TablePlace,
    parse_number,
    read_any_copy,
    read_bytes,
    read_table,
    squash,
)
from grader.gradebook.people import Person, parse_id
from grader.platforms.known import PLATFORMS, recognise_sheet

ID_HEADINGS = (
    *("student id", "student number", "student no", "sid", "id number", "sis user id", "학번"),
    *("org defined id", "id", "user id", "username", "sis login id", "login id", "login"),
    *("netid", "user", "아이디", "사용자명", "matrikelnummer"),
)
EMAIL_HEADINGS = ("email", "email address", "mail", "e-mail-adresse", "이메일", "이메일 주소")
NAME_HEADINGS = ("name", "full name", "student name", "성명", "이름")
_FIRST = ("first name", "given name", "first", "vorname", "이름")
_LAST = ("last name", "surname", "family name", "last", "nachname", "성")
_GROUP = ("group", "team", "gruppe", "그룹", "모둠")
_SUMMARIES = ("total", "totals", "grandtotal", "average", "mean", "median", "count", "합계", "평균")


class Roster(Struct, frozen=True):
    table: Table  # with only the rows that are students
    people: list[Person]  # one for each of those rows
    other_rows: list[Row]
    rows_of: dict[Person, list[Row]]  # with the repeats that `table` leaves out
    free_columns: list[int]  # those that do not say who a student is


def read_roster(path: Path) -> Roster:
    table = _table(path)
    rows, other_rows = list(table.rows), []
    while len(rows) > 1 and _is_summary(rows[-1]):
        other_rows.append(rows.pop())
    body = Table(table.header, rows)
    for _ in range(max(each.rows_above_students(body) for each in PLATFORMS.values())):
        other_rows.append(rows.pop(0))
    columns = _Columns(Table(table.header, rows))
    found: dict[Person, list[Row]] = {}
    for row in rows:
        if person := columns.person(row):
            found.setdefault(person, []).append(row)
        else:
            other_rows.append(row)
    students = Table(table.header, [each[0] for each in found.values()])
    taken = (*columns.ids, *columns.name, columns.group, columns.placed.number)
    free = [i for i, heading in enumerate(table.header.cells) if heading and i not in taken]
    return Roster(students, list(found), other_rows, found, free)


def read_class_list(path: Path) -> list[Person]:
    """The people of an output folder's roster, which may have been saved as roster.xlsx."""
    entries = read_any_copy(
        path, lambda copy: [(TablePlace(copy, 1), person) for person in read_roster(copy).people]
    )
    return [person for _, person in entries]


def roster_as_csv(path: Path) -> bytes:
    """The file itself unless it is a workbook, which could not be edited under a .csv name."""
    data = read_bytes(path)
    if not data.startswith(workbook.SIGNATURES):
        return data
    table, text = _table(path), io.StringIO()
    csv.writer(text).writerows(row.cells for row in (table.header, *table.rows))
    return text.getvalue().encode("utf-8-sig")


def _table(path: Path) -> Table:
    return read_table(path, _is_header, "a student id, username, email or name column")


def _is_summary(row: Row) -> bool:
    """A row of totals that someone added under the students."""
    words = [squash(cell) for cell in row.cells if squash(cell) and parse_number(cell) is None]
    return len(words) == 1 and words[0] in _SUMMARIES and parse_number(row[0]) is None


def _has(table: Table, *names: str) -> bool:
    return table.column(*names) is not None


def _is_header(table: Table) -> bool:
    headings = (*ID_HEADINGS, *EMAIL_HEADINGS, *NAME_HEADINGS, *_LAST, "student")
    return _has(table, *headings) or any(each.is_sheet(table) for each in PLATFORMS.values())


class _Columns:
    def __init__(self, table: Table) -> None:
        self.platform, placed = recognise_sheet(table)
        self.placed = placed
        self.width = len(table.header.cells)
        self.ids = table.columns((*ID_HEADINGS, *EMAIL_HEADINGS))
        self.group = table.column(*_GROUP)
        parts = [table.column(*_FIRST), table.column(*_LAST)]
        self.name = [table.column(*NAME_HEADINGS)] if None in parts else parts
        if (student := table.column("student")) is not None:
            if self.name == [None] and table.columns(ID_HEADINGS):
                self.name = [student]
            else:
                self.ids.insert(0, student)
        if self.name == [None]:
            self.name = [*placed.name]
        if placed.number is not None:  # that column may be headed ID
            self.ids = [column for column in self.ids if column != placed.number] + placed.ids
            self.group = placed.group if self.group is None else self.group
        elif not table.columns(ID_HEADINGS) or self.name == placed.name:
            self.ids = placed.ids + self.ids

    def person(self, row: Row) -> Person | None:
        if any(row[i] for i in range(self.width, len(row.cells))):
            raise row.place.error(
                "there are more cells than columns. Put quotes around a name with a comma."
            )
        ids = tuple(dict.fromkeys(filter(None, (parse_id(row[i], row.place) for i in self.ids))))
        name = " ".join(" ".join(row[i] for i in self.name).split())
        listed = self.platform.listed(row, self.placed, name, ids)
        if listed is None or not (listed.number or ids or name):
            return None
        number = parse_id(listed.number, row.place)
        typed_in = self.placed.number is not None and not number
        site = "" if typed_in else self.platform.key
        return Person(
            ids, name, site, number, row[self.group], listed.anonymous_as, listed.submitted_at
        )
