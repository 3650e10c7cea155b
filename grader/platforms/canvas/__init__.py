"""Canvas: its gradebook sheet, and what it takes back."""

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from grader.data.results.model import Identity
from grader.data.tables.table import Row, Table, squash
from grader.data.uploads.tree import Node
from grader.platforms.api import AssignmentAddress, Connection
from grader.platforms.canvas import download as names
from grader.platforms.download import Download
from grader.platforms.platform import (
    Cells,
    Column,
    Destination,
    Listed,
    NewRow,
    Platform,
    Positions,
    SheetFormat,
    maximum,
)

if TYPE_CHECKING:
    from grader.platforms.session import SiteSession

_SIS = ("sis user id", "sis login id")


class Canvas(Platform):
    key, name = "canvas", "Canvas"
    mistakable = marks_late = needs_entries = True
    sheet = "the gradebook's export"
    upload_feedback = 'In Canvas, open the assignment and choose "Re-Upload Submissions".'
    page = r"(?P<url>https?://[^/@]+)/courses/(?P<course>\d+)/assignments/(?P<assignment>\d+)"

    def connect(self, address: AssignmentAddress, session: "SiteSession") -> Connection:
        from grader.platforms.canvas.api import CanvasConnection

        return CanvasConnection(address, session)

    def read(self, nodes: list[Node]) -> Download | None:
        return names.read(nodes)

    def owns_paths(self, download: Download, nodes: list[Node], path: str) -> bool:
        return names.is_unmistakable(nodes)

    def is_own_number(self, student: str) -> bool:
        return True  # anonymous ids have letters, but are no logins either

    def is_sheet(self, table: Table) -> bool:
        name = _name_columns(table)
        in_order = [*name, table.column("id")] == list(range(len(name) + 1))
        if len(name) == 2 and not table.columns(_SIS):  # an ordinary list may have these headings
            in_order = in_order and any(re.search(r"\(\d+\)$", c) for c in table.header.cells)
        headings = name and table.columns(["id"]) and table.columns(["section"])
        return bool(headings and (in_order or table.columns(_SIS)))

    def positions(self, table: Table) -> Positions:
        return Positions(number=table.column("id"))

    def listed(self, row: Row, at: Positions, name: str, ids: Sequence[str]) -> Listed | None:
        # The test student's name may be translated, but its login is always a digest.
        named = name in ("Student, Test", "Test Student")
        is_test = named or any(re.fullmatch("[0-9a-f]{40}", each) for each in ids)
        # Rows without an ID hold points possible and posting policies.
        return Listed(row[at.number]) if row[at.number] and not is_test else None

    def layout(self, table: Table, other_rows: list[Row]) -> SheetFormat:
        if not self.is_sheet(table):
            return SheetFormat([])
        name = _name_columns(table)
        kept = name + table.columns(["id", *_SIS, "integration id", "root account", "section"])
        rows = _points_possible(table, other_rows)
        grades = [
            Column(i, title[1], _only({maximum(row[i]) for row in rows} - {None}))
            for i in range(len(table.header.cells))
            if (title := re.fullmatch(r"(.*?) ?\(\d+\)", table.header[i]))
        ]
        return SheetFormat(grades, kept, name, table.columns(_SIS))

    def new_header(self, title: str, most: float, stated: bool) -> tuple[str, list[Cells]]:
        header: Cells = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title]
        return title, [header, ["Points Possible", "", "", "", "", most]]

    def new_row(self, student: NewRow) -> Cells:
        ids = [student.own_number, student.student_number, student.login]
        return [student.name, *ids, "", student.grade] if any(ids) else []

    def why_nothing_matches(self, students: Sequence[Identity]) -> str:
        anonymous = [who.platform == self.key and not who.student.isdigit() for who in students]
        if anonymous and all(anonymous):
            return (
                "Canvas imports no marks by anonymous ids. End anonymous grading, then download "
                "the submissions again. Or give `grade run` a roster that has each id beside a "
                "login."
            )
        return super().why_nothing_matches(students)

    def destinations(self, who: Identity, entries: Sequence[str]) -> list[Destination]:
        """Canvas names feedback after an upload. It takes none for a quiz, a text or a link."""
        parsed = list(filter(None, map(names.parse, entries)))
        uploads = []
        for name in filter(None, [*parsed, *map(names.as_numbered_group, parsed)]):
            if name.user != who.student or not name.attachment or name.question:
                continue
            if name.name:
                # Canvas takes the first two numbers for the ids, so `team_10` must not hold one.
                word = re.sub(r"^(?=[0-9]*$)", "group", name.name.replace("_", ""))
                owner = f"{word}_{name.user}"
            else:
                owner = f"anon_{name.user.removeprefix('anon_')}"
            uploads.append(Destination(name.file, f"{owner}_{name.attachment}_"))
        return uploads


def _name_columns(table: Table) -> list[int]:
    """One column, or two where the gradebook is set to split names."""
    split = table.columns(["last name", "first name"])
    return table.columns(["student"]) or (split if len(split) == 2 else [])


def _points_possible(table: Table, other_rows: list[Row]) -> list[Row]:
    """Translated, it is above the students. A row of numbers below them holds someone's totals."""
    named = [row for row in other_rows if "pointspossible" in map(squash, row.cells)]
    first = min((row.place.line for row in table.rows), default=math.inf)
    above = (row for row in other_rows if row.place.line < first)
    return named or [row for row in above if not row[table.column("id")]]


def _only(values: set[float | None]) -> float | None:
    return values.pop() if len(values) == 1 else None


PLATFORM = Canvas()
