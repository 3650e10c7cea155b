"""Moodle. Its sheet is the grading worksheet of one assignment."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from grader.data.results.model import Identity
from grader.data.tables.table import Row, Table
from grader.data.uploads.tree import Node
from grader.platforms.api import AssignmentAddress, Connection
from grader.platforms.download import Download
from grader.platforms.moodle import download, worksheet
from grader.platforms.platform import Destination, Listed, Platform, Positions, SheetFormat

if TYPE_CHECKING:
    from grader.platforms.session import SiteSession


class Moodle(Platform):
    key, name = "moodle", "Moodle"
    renumbers = one_assignment = skips_extra_credit = skips_changed_rows = True
    sheet = "the assignment's grading worksheet, graded in points"
    upload_feedback = (
        'In Moodle, upload the marks first, then choose "Upload multiple feedback files in a zip".'
    )
    page = r"(?P<url>https?://[^?#@]+)/mod/assign/view\.php\?(?:.*&)?id=(?P<assignment>\d+)"

    def connect(self, address: AssignmentAddress, session: "SiteSession") -> Connection:
        from grader.platforms.moodle.api import MoodleConnection

        return MoodleConnection(address, session)

    def read(self, nodes: list[Node]) -> Download | None:
        return download.read(nodes)

    def is_own_number(self, student: str) -> bool:
        return student.isdigit()

    def own_names(self, name: str) -> list[str]:
        """Older folders put a group's name and a hyphen first. Either name may hold hyphens."""
        parts = name.split("-")[-10:]
        return [name, *("-".join(parts[i:]) for i in range(1, len(parts)))]

    def is_sheet(self, table: Table) -> bool:
        return worksheet.participant_column(table) is not None

    def rows_above_students(self, table: Table) -> int:
        return int(self.is_sheet(table) and worksheet.is_units(table.rows[0], table.header))

    def positions(self, table: Table) -> Positions:
        return worksheet.positions(table)

    def listed(self, row: Row, at: Positions, name: str, ids: Sequence[str]) -> Listed | None:
        return worksheet.listed(row, at)

    def layout(self, table: Table, other_rows: list[Row]) -> SheetFormat:
        return worksheet.layout(table)

    def destinations(self, who: Identity, entries: Sequence[str]) -> list[Destination]:
        """With the closing underscore, which old versions need and new ones accept."""
        name = re.sub(r"[_/\\]", " ", who.name).strip(" .~") or "Participant"
        folder = f"{name}_{who.student}_assignsubmission_file_/"
        return [Destination("feedback.html", folder)] if who.student.isdigit() else []


PLATFORM = Moodle()
