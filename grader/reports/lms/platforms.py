"""What each platform's sheet looks like, and which part of it goes back."""

import math
import re
from collections.abc import Callable

from msgspec import Struct

from grader.data.tables.table import Row, squash
from grader.gradebook import sheets
from grader.gradebook.roster import Roster
from grader.reports.lms.columns import Column, maximum


class SheetFormat(Struct, frozen=True):
    """Other assignments' columns stay out, since their grades may have changed by now."""

    grades: list[Column]  # empty where the sheet is not this platform's
    kept: list[int] = []  # the columns that go back beside the grade
    names: list[int] = []  # those of `kept` whose text students may have chosen
    ids: list[int] = []  # those of `kept` that may have lost leading zeros
    last: tuple[str, str] | None = None  # a closing column's heading and value


class Platform(Struct, frozen=True):
    name: str
    layout: Callable[[Roster], SheetFormat]
    download: str  # how to get the sheet
    bom: bool = True
    quote_all: bool = False


def _canvas(sheet: Roster) -> SheetFormat:
    table = sheet.table
    if not sheets.is_canvas(table):
        return SheetFormat([])
    names, ids = sheets.canvas_name(table), ["sis user id", "sis login id"]
    kept = names + table.columns(["id", *ids, "integration id", "root account", "section"])
    rows = _points_possible(sheet)
    grades = [
        Column(i, title[1], _only({maximum(row[i]) for row in rows} - {None}))
        for i in range(len(table.header.cells))
        if (title := re.fullmatch(r"(.*?) ?\(\d+\)", table.header[i]))
    ]
    return SheetFormat(grades, kept, names, table.columns(ids))


def _points_possible(sheet: Roster) -> list[Row]:
    """Translated, it is above the students. A row of numbers below them holds someone's totals."""
    named = [row for row in sheet.other_rows if "pointspossible" in map(squash, row.cells)]
    first = min((row.place.line for row in sheet.table.rows), default=math.inf)
    above = (row for row in sheet.other_rows if row.place.line < first)
    return named or [row for row in above if not row[sheet.table.column("id")]]


def _only(values: set[float | None]) -> float | None:
    return values.pop() if len(values) == 1 else None


def _moodle(sheet: Roster) -> SheetFormat:
    table = sheet.table
    if (participant := sheets.participant_column(table)) is None:
        return SheetFormat([])
    others = [i for i in range(len(table.header.cells)) if i != participant]
    out_of, grade = sheets.moodle_maximum(table), table.column("grade")
    if grade is None and out_of:
        grade = out_of - 1
    if grade is None or table.column("scale") is not None:
        return SheetFormat([])
    column = Column(grade, table.header[grade], maximum(table.rows[0][out_of]))
    # These are imported as they stand. One of them is the last column in any language.
    as_they_stand = table.columns(["feedback comments", "last modified (grade)"]) or others[-1:]
    names = [i for i in others if i not in as_they_stand]
    return SheetFormat([column], [participant, *others], names)


def _blackboard(sheet: Roster) -> SheetFormat:
    table = sheet.table
    # Calculated columns say "up to", and only a column shown as a score takes points.
    heading = re.compile(
        r"(.*?) ?\[[^\]:]*: ?([\d.,]+)(?! ?(?:Perc|Letter|Text|Compl))( .*)?\] ?\|\d+"
    )
    grades = [
        Column(i, found[1], maximum(found[2]))
        for i in range(len(table.header.cells))
        if (found := heading.fullmatch(table.header[i]))
    ]
    names = table.columns(["last name", "first name"])
    ids = table.columns(["username", "student id"])
    if not (names and table.columns(["username"])) and (placed := sheets.positions(table)).ids:
        names, ids = placed.name, placed.ids
    return SheetFormat(grades if ids else [], sorted(names + ids), names, ids)


def _brightspace(sheet: Roster) -> SheetFormat:
    table = sheet.table
    heading = re.compile(
        r"(.*) Points Grade(?: ?<(?:.*Max ?Points: ?([\d.,]+))?.*>)?", re.IGNORECASE
    )
    grades = [
        Column(i, found[1], maximum(found[2] or ""))
        for i in range(len(table.header.cells))
        if (found := heading.fullmatch(table.header[i]))
    ]
    ids = table.columns(["org defined id", "username"])
    return SheetFormat(grades if ids else [], sorted(ids), ids=ids, last=BRIGHTSPACE_END)


BRIGHTSPACE_END = ("End-of-Line Indicator", "#")

PLATFORMS = {
    "canvas": Platform("Canvas", _canvas, "the gradebook's export"),
    "moodle": Platform("Moodle", _moodle, "the assignment's grading worksheet, graded in points"),
    "blackboard": Platform(
        "Blackboard", _blackboard, "the gradebook's download, shown as scores", quote_all=True
    ),
    "brightspace": Platform(
        "Brightspace", _brightspace, "the grades export, with points grades", bom=False
    ),
}
