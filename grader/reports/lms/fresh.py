"""Import files for the platforms that need no downloaded sheet."""

from collections.abc import Sequence

from grader.data.results.mark import Mark
from grader.gradebook.book import some_of
from grader.gradebook.people import Person
from grader.platforms.platform import NewRow, Platform
from grader.reports.lms.upload import BY_NAME, Upload, scaled


def from_marks(
    platform: Platform, marks: Sequence[Mark], title: str, points: float | None
) -> Upload:
    most = points or max((mark.max_score for mark in marks), default=0)
    heading, header = platform.new_header(title, most, points is not None)
    upload = Upload(header, heading, most)
    unknown, by_name = [], []
    for mark in marks:
        if mark.score is None:
            continue
        student, grade = Person.of(mark.identity), scaled(mark.score, mark, most)
        own = student.number if student.platform == platform.key else ""
        own = own if own.isdigit() else ""
        number = next((i for i in student.ids if i.isdigit()), "")
        login = next((i for i in student.ids if not i.isdigit() and "@" not in i), "")
        if not (row := platform.new_row(NewRow(student.name, own, number, login, grade))):
            unknown.append(str(student))
            continue
        upload.rows.append(row)
        upload.marks.append(mark)
        upload.count += 1
        if mark.matched_by_name and not (own and own in row):
            by_name.append(str(student))
    if by_name:
        upload.warnings.append(f"{BY_NAME}: {some_of(by_name, 50)}.")
    if unknown:
        upload.warnings.append(
            f"Left out, with no id that {platform.name} imports by (give --sheet "
            f"{platform.sheet}): {some_of(unknown)}."
        )
    return upload
