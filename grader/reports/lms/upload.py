"""An import file's rows, with what the instructor should know before uploading it.

It is filled in from the sheet that they downloaded, or else made from the marks alone.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.data.results.mark import AWAITING, Mark
from grader.data.tables.table import Row, Table, parse_number, squash
from grader.errors import UsageError
from grader.gradebook.pairing import Pairing
from grader.gradebook.people import Directory, IdentityEvidence, Person
from grader.gradebook.roster import read_roster
from grader.platforms.platform import Column, NewRow, Platform, SheetFormat
from grader.reports.spreadsheet import Cell, Verbatim

_BY_NAME = "Matched by name alone"


@dataclass
class Upload:
    header: list[list[Cell]]
    column: str
    maximum: float
    rows: list[list[Cell]] = field(default_factory=list)  # one for each grade
    marks: list[Mark] = field(default_factory=list)  # those that the grades come from
    notes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # who, by cause


def scaled(score: float, mark: Mark, maximum: float) -> float:
    """To two decimals. Only extra credit goes above the maximum."""
    grade = round(score / mark.max_score * maximum + 1e-9, 2)
    return grade if round(score, 4) > mark.max_score else min(grade, maximum)


def from_marks(
    platform: Platform, marks: Sequence[Mark], title: str, points: float | None
) -> Upload:
    """Makes the rows from the marks alone, for a site that needs no downloaded sheet."""
    most = points or max((mark.max_score for mark in marks), default=0)
    heading, header = platform.new_header(title, most, points is not None)
    upload = Upload(header, heading, most)
    no_id = f"Left out, with no id that {platform.name} imports by (give --sheet {platform.sheet})"
    for mark in marks:
        if mark.score is None:
            continue
        student, grade = Person.of(mark.identity), scaled(mark.score, mark, most)
        own = student.number if student.platform == platform.key else ""
        own = own if own.isdigit() else ""
        number = next((i for i in student.ids if i.isdigit()), "")
        login = next((i for i in student.ids if not i.isdigit() and "@" not in i), "")
        if not (row := platform.new_row(NewRow(student.name, own, number, login, grade))):
            upload.notes[no_id].append(str(student))
            continue
        upload.rows.append(row)
        upload.marks.append(mark)
        if mark.matched_by_name and not (own and own in row):
            upload.notes[_BY_NAME].append(str(student))
    return upload


def fill_in(
    platform: Platform,
    path: Path,
    marks: Sequence[Mark],
    assignment: str,
    wanted: str | None,
    points: float | None,
) -> Upload:
    """Rows without a mark of ours stay out."""
    sheet = read_roster(path)
    layout = platform.layout(sheet.table, sheet.other_rows)
    if not layout.grades:
        raise UsageError(
            f"{path} has no {platform.name} grade column. Give --sheet {platform.sheet}, "
            "with its headings unchanged."
        )
    own = platform.one_assignment
    column = layout.grades[0] if own else _column(layout.grades, sheet.table, wanted, assignment)
    heading, most = sheet.table.header[column.index], points or column.maximum
    if most is None:
        raise UsageError(f"{path} does not say what {heading!r} is out of. Give it as --points.")
    if column.maximum and most > column.maximum:
        raise UsageError(f"{heading!r} is out of {column.maximum:g}. Lower --points, or omit it.")

    # Those without a mark take part, so that their rows cannot go to a namesake.
    marks = [mark for mark in marks if not mark.missing or mark.score is not None]
    students = [Person.of(mark.identity) for mark in marks]
    pairing = Pairing(students, Directory(sheet.people), one_numbering=own)
    notes = _unmatched(students, marks, pairing)
    order = list(dict.fromkeys([*layout.kept, column.index]))
    header: list[Cell] = [Verbatim(sheet.table.header[i]) for i in order]
    upload = Upload([header + list(layout.last or ())[:1]], heading, most, notes=notes)
    for index, (row, listed) in enumerate(zip(sheet.table.rows, sheet.people)):
        claims = pairing.claims.get(index, [])
        grades = {
            scaled(score, marks[s], most): s
            for s in claims
            if (score := marks[s].score) is not None
        }
        old = row[column.index]
        if len(grades) > 1:
            both = " and ".join(students[s].label for s in claims)
            cause = "Left out, as one student has two marks (excuse one in overrides.csv)"
            notes[cause].append(f"{listed} as {both}")
        elif any(marks[s].awaiting for s in claims):
            notes[f"Left out, as they are {AWAITING}"].append(str(listed))
        elif not grades:
            notes["Left out, with no mark to give"].append(str(listed))
        elif old.casefold() in ("ex", "excused", "exempt"):
            notes["Left out, as the sheet has them excused"].append(str(listed))
        else:
            grade, student = grades.popitem()
            if platform.skips_extra_credit and grade > (limit := column.maximum or most):
                cause = f"Lowered to the maximum, as {platform.name} skips a higher grade"
                notes[cause].append(str(listed))
                grade = limit
            if parse_number(old) not in (None, grade):
                notes["Replaces a different grade"].append(f"{listed} {old} to {grade:g}")
            cells = [
                grade if i == column.index else _cell(row, i, layout, students[student])
                for i in order
            ]
            upload.rows.append(cells + list(layout.last or ())[1:])
            upload.marks += (marks[s] for s in claims)
    return upload


def _unmatched(
    students: Sequence[Person], marks: Sequence[Mark], pairing: Pairing
) -> defaultdict[str, list[str]]:
    notes = defaultdict(list)
    for index, (student, mark) in enumerate(zip(students, marks)):
        evidence = pairing.evidence.get(index)
        if index in pairing.unclear:
            notes["Left out, as namesakes cannot be told apart"].append(str(student))
        elif evidence is None:
            notes["Not in the sheet, so not exported"].append(str(student))
        elif evidence is IdentityEvidence.NAME or (
            mark.matched_by_name and evidence != IdentityEvidence.NUMBER
        ):
            notes[_BY_NAME].append(str(student))
    return notes


def _cell(row: Row, index: int, layout: SheetFormat, student: Person) -> Cell:
    text = row[index]
    if index in layout.ids and text.isdigit():
        padded = (i for i in student.ids if i.lstrip("0") == text.lstrip("0"))
        return max((text, *padded), key=len)
    return text if index in layout.names else Verbatim(text)


def _column(columns: Sequence[Column], sheet: Table, wanted: str | None, assignment: str) -> Column:
    """The column to fill in. It is never guessed, since it could be another assignment's."""
    name = squash(wanted or assignment)
    exact = [c for c in columns if name in (squash(c.title), squash(sheet.header[c.index]))]
    if len(exact) == 1:
        return exact[0]
    similar = [c for c in columns if name in squash(sheet.header[c.index])]
    if wanted and len(similar) == 1:
        return similar[0]
    headings = ", ".join(repr(sheet.header[c.index]) for c in columns)
    raise UsageError(
        f"Say which column of {sheet.header.place.path} is for {assignment}: "
        f"give --column one of {headings}."
    )
