"""Recognises each platform's gradebook by its structure, since headings may be translated."""

import re

from msgspec import Struct

from grader.gradebook.table import Table, parse_number, squash

# "Participant 7312" in any language, but not an id such as stu042.
PARTICIPANT = re.compile(r"(?![A-Za-z._-]{1,7}\d)\D{2,}(\d+)")
_SIS = ("sis user id", "sis login id")
_BLACKBOARD_COLUMN = re.compile(r".*\] ?\|\d+")


class Positions(Struct, frozen=True):
    """The columns that say who a row is about."""

    name: list[int] = []
    ids: list[int] = []
    group: int | None = None


def is_canvas(table: Table) -> bool:
    name = canvas_name(table)
    in_order = [*name, table.column("id")] == list(range(len(name) + 1))
    if len(name) == 2 and not table.columns(_SIS):  # an ordinary list may have these headings
        in_order = in_order and any(re.search(r"\(\d+\)$", cell) for cell in table.header.cells)
    headings = name and table.columns(["id"]) and table.columns(["section"])
    return bool(headings and (in_order or table.columns(_SIS)))


def canvas_name(table: Table) -> list[int]:
    """One column, or two where the gradebook is set to split names."""
    split = table.columns(["last name", "first name"])
    return table.columns(["student"]) or (split if len(split) == 2 else [])


def is_canvas_test_student(name: str, ids: tuple[str, ...]) -> bool:
    """Its name is translated. Its login is a digest."""
    named = name in ("Student, Test", "Test Student")
    return named or any(re.fullmatch("[0-9a-f]{40}", each) for each in ids)


def is_moodle(table: Table) -> bool:
    if not table.rows or PARTICIPANT.fullmatch(table.header[0]):
        return False
    wide = table.column("identifier") == 0 or sum(map(bool, table.header.cells)) >= 7
    labels = [row[0] for row in table.rows[:5]]
    alike = len({squash(label).rstrip("0123456789") for label in labels}) == 1
    return wide and alike and all(map(PARTICIPANT.fullmatch, labels))


def moodle_maximum(table: Table) -> int | None:
    """The column that follows the grade: one number throughout, and then a word throughout."""

    def holds_one_number(i: int) -> bool:
        return bool(parse_number(table.rows[0][i])) and len({row[i] for row in table.rows}) == 1

    if (grade := table.column("grade")) is not None:
        return grade + 1 if holds_one_number(grade + 1) else None
    # The last columns hold students' text and comments, which may be numbers too.
    for i in range(3, len(table.header.cells) - 1):
        graded = all(not row[i - 1] or parse_number(row[i - 1]) is not None for row in table.rows)
        if graded and holds_one_number(i) and re.fullmatch(r"\D{1,40}", table.rows[0][i + 1]):
            return i
    return None


def is_blackboard(table: Table) -> bool:
    return any(_BLACKBOARD_COLUMN.fullmatch(cell.strip()) for cell in table.header.cells)


def positions(table: Table) -> Positions:
    """Where a platform puts them, for when the headings are not understood."""
    if is_moodle(table):
        return _moodle_positions(table)
    if is_blackboard(table) and not any(map(_BLACKBOARD_COLUMN.match, table.header.cells[:4])):
        return Positions([1, 0], [2, 3])  # family name, given name, username, student id
    return Positions()


def _moodle_positions(table: Table) -> Positions:
    """Participant, name and ids unless marking is anonymous, status, group if any, grade."""
    grade = (moodle_maximum(table) or 4) - 1
    emails = [i for i in range(2, grade) if any("@" in row[i] for row in table.rows)]
    # A status repeats, and may be followed by how late the work is.
    second = {row[1].partition(" - ")[0] for row in table.rows}
    named = grade > 2 and (emails or len(second) > len(table.rows) / 2)
    named = named and table.column("status") != 1
    status = max([1, *emails]) + 1 if named else 1
    group = grade - 1 if grade - 1 > status and table.column("status") != grade - 1 else None
    return Positions([1] if named else [], emails, group)
