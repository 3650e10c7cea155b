"""The questions that the engine asks about a course site. Each has an answer by default."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from grader.data.results.model import Identity
from grader.data.tables.table import Row, Table, parse_number
from grader.data.uploads.tree import Node
from grader.errors import UsageError
from grader.platforms.api import AssignmentAddress, Connection
from grader.platforms.download import Download

if TYPE_CHECKING:
    from grader.platforms.session import SiteSession

Cells = list[str | float | None]


class Positions(Struct, frozen=True):
    """The columns that say who a row is about, for when the headings are not understood."""

    name: list[int] = []
    ids: list[int] = []
    group: int | None = None
    number: int | None = None  # the site's own number for the student
    submitted: int | None = None


class Listed(NamedTuple):
    """What a row of a site's sheet says, beside the student's name and ids."""

    number: str = ""
    anonymous_as: str = ""  # what the site calls every student under anonymous marking
    submitted_at: str = ""


class Column(Struct, frozen=True):
    index: int
    title: str
    maximum: float | None


class SheetFormat(Struct, frozen=True):
    """Other assignments' columns stay out, since their grades may have changed by now."""

    grades: list[Column]  # empty where the sheet is not this platform's
    kept: list[int] = []  # the columns that go back beside the grade
    names: list[int] = []  # those of `kept` whose text students may have chosen
    ids: list[int] = []  # those of `kept` that may have lost leading zeros
    last: tuple[str, str] | None = None  # a closing column's heading and value


class NewRow(NamedTuple):
    """A student in an import file that is written without a downloaded sheet."""

    name: str
    own_number: str
    student_number: str
    login: str
    grade: float


class Destination(NamedTuple):
    """Where in a zip the site takes a student's feedback."""

    file: str  # the feedback must be of this file's type
    prefix: str  # of the feedback's name


class Platform:
    key = ""  # the module's name, and `Identity.platform`
    name = ""

    # Its download
    mistakable = False  # ordinary files may have names like those in its download
    marks_late = False  # it marks all late work, so work without the marker is on time
    students_choose = False  # which attempt counts, so that it need not be the latest
    renumbers = False  # for each assignment, and it numbers groups apart from students

    def read(self, nodes: list[Node]) -> Download | None:
        """None unless these entries of a folder or zip are this site's download."""
        return None

    def owns_paths(self, download: Download, nodes: list[Node], path: str) -> bool:
        """Whether entries that were named one by one, the first as `path`, are a download too."""
        return True

    def is_own_number(self, student: str) -> bool:
        """Whether the site made this id up, so that it may equal someone's student number."""
        return False

    def own_names(self, name: str) -> list[str]:
        """What the student may be called, given the name in a download. The shortest is last."""
        return [name]

    # Its gradebook sheet
    sheet = ""  # which download that is, for messages
    bom = True
    quote_all = False
    one_assignment = False  # a sheet has no other assignment's grades
    skips_extra_credit = False  # it ignores a grade above the maximum
    skips_changed_rows = False  # it ignores a row whose grade changed after the download

    def is_sheet(self, table: Table) -> bool:
        return False

    def rows_above_students(self, table: Table) -> int:
        return 0

    def positions(self, table: Table) -> Positions:
        """The columns of its sheet that name the students."""
        return Positions()

    def listed(self, row: Row, at: Positions, name: str, ids: Sequence[str]) -> Listed | None:
        """What the row says of its student. None for a row that is not a student's."""
        return Listed(row[at.number])

    def layout(self, table: Table, other_rows: list[Row]) -> SheetFormat:
        """The columns to fill in and to keep. `table` has the students' rows alone."""
        return SheetFormat([])

    def new_header(self, title: str, most: float, stated: bool) -> tuple[str, list[Cells]]:
        """The grades' heading and the first rows. `stated` means that the instructor set `most`."""
        raise UsageError(f"{self.name} imports only its own sheet. Give --sheet {self.sheet}.")

    def new_row(self, student: NewRow) -> Cells:
        """Empty where the student has no id that the site imports by."""
        return []

    def why_nothing_matches(self, students: Sequence[Identity]) -> str:
        return f"Give --sheet {self.sheet}, from the course and assignment that were graded."

    # Its zip of feedback
    upload_feedback = ""  # how to upload the zip; empty where it takes none
    needs_entries = False  # `destinations` needs the names that the download had

    def destinations(self, who: Identity, entries: Sequence[str]) -> list[Destination]:
        """Where this student's feedback goes. `entries` are their names in the download."""
        return []

    # Its API
    page = ""  # a pattern for an assignment's page, with the fields of `AssignmentAddress`

    def connect(self, address: AssignmentAddress, session: "SiteSession") -> Connection:
        raise UsageError(f"{address.platform} has no API here. Use `grade run` and `grade export`.")


def maximum(text: str) -> float | None:
    """None where the text gives none, or where 1,000 might be a thousand or one."""
    return None if re.fullmatch(r"\d+,\d{3}", text) else parse_number(text) or None


def grade_columns(table: Table, heading: str) -> list[Column]:
    """`heading` is a pattern whose groups are a column's title and its maximum."""
    return [
        Column(i, found[1], maximum(found[2] or ""))
        for i in range(len(table.header.cells))
        if (found := re.fullmatch(heading, table.header[i]))
    ]
