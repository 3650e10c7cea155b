"""Recognises each platform's gradebook by its structure, since headings may be translated."""

import re

from msgspec import Struct

from grader.data.tables.table import Row, Table, parse_number, squash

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


def participant_column(table: Table) -> int | None:
    """Where a Moodle worksheet has "Participant 7312". None for any other table."""
    rows = table.rows[:5]
    if rows and is_units(rows[0], table.header):
        rows = rows[1:]
    for i in range(len(table.header.cells)):
        labels = [row[i] for row in rows if PARTICIPANT.fullmatch(row[i])]
        words = {squash(label).rstrip("0123456789") for label in labels}
        named = table.column("identifier") == i
        # Under its heading, a row that someone added does no harm.
        if len(words) != 1 or len(labels) < len(rows) - named:
            continue
        wide = table.header.width >= 7 and not PARTICIPANT.fullmatch(table.header[i])
        # Elsewhere than first, "Section 2" is likelier, unless the worksheet's "-" dates are there.
        moved = any("-" in row.cells for row in rows) and len(set(labels)) == len(labels) > 1
        if named or (wide and (i == 0 or moved)):
            return i
    return None


def is_units(row: Row, header: Row) -> bool:
    """Whether a row under a worksheet's header only describes the columns."""
    return not re.search(r"[\d@]", "".join(row.cells)) and len({*row.cells}) < len({*header.cells})


def is_moodle(table: Table) -> bool:
    return participant_column(table) is not None


def moodle_maximum(table: Table) -> int | None:
    """By its heading, or else after the grade: one number throughout, then a word throughout."""

    def holds_one_number(i: int) -> bool:
        return bool(parse_number(table.rows[0][i])) and len({row[i] for row in table.rows}) == 1

    if (grade := table.column("grade")) is not None:
        named = table.column("maximum grade")
        if named is None:
            return grade + 1 if holds_one_number(grade + 1) else None
        return named if holds_one_number(named) else None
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
    graded_early = any(map(_BLACKBOARD_COLUMN.match, table.header.cells[:4]))
    if is_blackboard(table) and not graded_early and table.column("username") in (None, 2):
        return Positions([1, 0], [2, 3])  # family name, given name, username, student id
    return Positions()


def _moodle_positions(table: Table) -> Positions:
    """Participant, name and ids unless marking is anonymous, status, group if any, grade."""
    if table.column("identifier") is not None and table.column("status") is not None:
        return Positions()  # the headings are understood, so their order does not matter
    if participant_column(table) or all("@" in row[1] for row in table.rows):
        raise table.header.place.error(
            "this looks like a Moodle worksheet whose columns were moved. They are known by their "
            "order, so use the worksheet as it was downloaded."
        )
    grade = (moodle_maximum(table) or 4) - 1
    emails = [i for i in range(2, grade) if any("@" in row[i] for row in table.rows)]
    # A status repeats, and may be followed by how late the work is.
    second = {row[1].partition(" - ")[0] for row in table.rows}
    named = grade > 2 and (emails or len(second) > len(table.rows) / 2)
    named = named and table.column("status") != 1
    status = max([1, *emails]) + 1 if named else 1
    group = grade - 1 if grade - 1 > status and table.column("status") != grade - 1 else None
    return Positions([1] if named else [], emails, group)
