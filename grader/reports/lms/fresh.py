"""Import files for the platforms that need no downloaded sheet."""

from collections.abc import Sequence

from grader.data.results.mark import Mark
from grader.errors import UsageError
from grader.gradebook.book import some_of
from grader.gradebook.people import Person
from grader.reports.lms.platforms import BRIGHTSPACE_END, Platform
from grader.reports.lms.upload import BY_NAME, Upload, scaled
from grader.reports.spreadsheet import Cell


def from_marks(
    platform: Platform, marks: Sequence[Mark], title: str, points: float | None
) -> Upload:
    if platform.name not in ("Canvas", "Brightspace"):
        raise UsageError(
            f"{platform.name} imports only its own sheet. Give --sheet {platform.download}."
        )
    canvas = platform.name == "Canvas"
    if not canvas and points is None:  # it takes points as they are, whatever the item is out of
        raise UsageError(
            f"Give the Brightspace item's maximum as --points, or --sheet {platform.download}."
        )
    most = points or max((mark.max_score for mark in marks), default=0)
    if canvas:
        upload = Upload(
            [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title]], title, most
        )
        upload.rows.append(["Points Possible", "", "", "", "", most])
    else:
        heading = f"{title} Points Grade"
        upload = Upload([["OrgDefinedId", "Username", heading, BRIGHTSPACE_END[0]]], heading, most)
    unknown, by_name = [], []
    for mark in marks:
        if mark.score is None:
            continue
        student, grade = Person.of(mark.identity), scaled(mark.score, mark, most)
        from_canvas = canvas and student.platform == "canvas"
        own = student.number if from_canvas and student.number.isdigit() else ""
        number = next((i for i in student.ids if i.isdigit()), "")
        login = next((i for i in student.ids if not i.isdigit() and "@" not in i), "")
        if not (own or number or login):
            unknown.append(str(student))
            continue
        row: list[Cell] = [number, login, grade, BRIGHTSPACE_END[1]]
        upload.rows.append([student.name, own, number, login, "", grade] if canvas else row)
        upload.count += 1
        if mark.matched_by_name and not own:
            by_name.append(str(student))
    if by_name:
        upload.warnings.append(f"{BY_NAME}: {some_of(by_name, 50)}.")
    if unknown:
        upload.warnings.append(
            f"Left out, with no id that {platform.name} imports by (give --sheet "
            f"{platform.download}): {some_of(unknown)}."
        )
    return upload
