"""An import file's rows, with what the instructor should know before uploading it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.data.results.mark import Mark
from grader.gradebook.people import Person
from grader.platforms.platform import NewRow, Platform
from grader.reports.spreadsheet import Cell

BY_NAME = "Matched by name alone"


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
    """For the sites that need no downloaded sheet."""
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
            upload.notes[BY_NAME].append(str(student))
    return upload
