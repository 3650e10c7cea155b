"""Moodle's grading worksheet, known by its structure, since its headings may be translated."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from grader.data.tables.table import Row, Table, parse_number, squash
from grader.platforms.platform import Column, Listed, Platform, Positions, SheetFormat, maximum
from grader.platforms.times import parse_time

# "Participant 7312" in any language, but not an id such as stu042.
_PARTICIPANT = re.compile(r"(?![A-Za-z._-]{1,7}\d)\D{2,}(\d+)")


class Worksheet(Platform):
    """What `Moodle` knows of its sheet."""

    def is_sheet(self, table: Table) -> bool:
        return participant_column(table) is not None

    def rows_above_students(self, table: Table) -> int:
        return int(self.is_sheet(table) and is_units(table.rows[0], table.header))

    def positions(self, table: Table) -> Positions:
        placed = _who_columns(table)
        return replace(placed, number=participant_column(table), submitted=_submitted_column(table))

    def listed(self, row: Row, at: Positions, name: str, ids: Sequence[str]) -> Listed | None:
        if not (participant := _PARTICIPANT.fullmatch(row[at.number])):
            return Listed()
        # A weekday comes first, and may start like a month, as mardi does.
        time = parse_time(re.sub(r"^\D+", "", row[at.submitted], count=1))
        return Listed(participant[1], participant[0].removesuffix(participant[1]), time)

    def layout(self, table: Table, other_rows: list[Row]) -> SheetFormat:
        if (participant := participant_column(table)) is None:
            return SheetFormat([])
        others = [i for i in range(len(table.header.cells)) if i != participant]
        out_of, grade = _maximum_column(table), table.column("grade")
        if grade is None and out_of:
            grade = out_of - 1
        if grade is None or table.column("scale") is not None:
            return SheetFormat([])
        column = Column(grade, table.header[grade], maximum(table.rows[0][out_of]))
        # These are imported as they stand. One of them is the last column in any language.
        as_they_stand = table.columns(["feedback comments", "last modified (grade)"]) or others[-1:]
        names = [i for i in others if i not in as_they_stand]
        return SheetFormat([column], [participant, *others], names)


def participant_column(table: Table) -> int | None:
    """Where a Moodle worksheet has "Participant 7312". None for any other table."""
    rows = table.rows[:5]
    if rows and is_units(rows[0], table.header):
        rows = rows[1:]
    for i in range(len(table.header.cells)):
        labels = [row[i] for row in rows if _PARTICIPANT.fullmatch(row[i])]
        words = {squash(label).rstrip("0123456789") for label in labels}
        named = table.column("identifier") == i
        # Under its heading, a row that someone added does no harm.
        if len(words) != 1 or len(labels) < len(rows) - named:
            continue
        wide = table.header.width >= 7 and not _PARTICIPANT.fullmatch(table.header[i])
        # Elsewhere than first, "Section 2" is likelier, unless the worksheet's "-" dates are there.
        moved = any("-" in row.cells for row in rows) and len(set(labels)) == len(labels) > 1
        if named or (wide and (i == 0 or moved)):
            return i
    return None


def is_units(row: Row, header: Row) -> bool:
    """Whether a row under a worksheet's header only describes the columns."""
    return not re.search(r"[\d@]", "".join(row.cells)) and len({*row.cells}) < len({*header.cells})


def _maximum_column(table: Table) -> int | None:
    """Found by its heading, or as one number in every row, between a grade and a word."""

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


def _submitted_column(table: Table) -> int | None:
    """By its heading, or else the first after the maximum that holds only times and dashes."""
    if table.column("identifier") is not None:
        return table.column("last modified (submission)")
    start = (_maximum_column(table) or len(table.header.cells)) + 1
    dated = (
        i
        for i in range(start, len(table.header.cells))
        if all(row[i] == "-" or re.search(r"\d[:.]\d\d", row[i]) for row in table.rows)
    )
    first, second = next(dated, None), next(dated, None)
    return first if second else None  # a lone column of times is that of the grades


def _who_columns(table: Table) -> Positions:
    """Participant, name and ids unless marking is anonymous, status, group if any, grade."""
    if table.column("identifier") is not None and table.column("status") is not None:
        return Positions()  # the headings are understood, so their order does not matter
    if participant_column(table) or all("@" in row[1] for row in table.rows):
        raise table.header.place.error(
            "this looks like a Moodle worksheet whose columns were moved. They are known by their "
            "order, so use the worksheet as it was downloaded."
        )
    grade = (_maximum_column(table) or 4) - 1
    emails = [i for i in range(2, grade) if any("@" in row[i] for row in table.rows)]
    # A status repeats, and may be followed by how late the work is.
    second = {row[1].partition(" - ")[0] for row in table.rows}
    named = grade > 2 and (emails or len(second) > len(table.rows) / 2)
    named = named and table.column("status") != 1
    status = max([1, *emails]) + 1 if named else 1
    group = grade - 1 if grade - 1 > status and table.column("status") != grade - 1 else None
    return Positions([1] if named else [], emails, group)
