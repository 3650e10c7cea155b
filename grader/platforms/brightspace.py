"""Brightspace: `<user id>-<assignment id> - <name> - <time>`, as a folder or a prefix."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from grader.data.results.model import Identity
from grader.data.tables.table import Row, Table
from grader.data.uploads.tree import Node
from grader.errors import UsageError
from grader.platforms.download import (
    Download,
    DownloadedStudent,
    as_handed_in,
    gather,
    latest,
    split,
)
from grader.platforms.platform import (
    Cells,
    Destination,
    NewRow,
    Platform,
    SheetFormat,
    grade_columns,
)
from grader.platforms.times import TIME, parse_time

_IDS = re.compile(r"([0-9]+)-[0-9]+")
_POINTS = r"(?i)(.*) Points Grade(?: ?<(?:.*Max ?Points: ?([\d.,]+))?.*>)?"
_END = ("End-of-Line Indicator", "#")


class BrightspaceFileName(NamedTuple):
    user: str
    name: str
    username: str
    time: str  # as written
    file: str


def parse(text: str) -> BrightspaceFileName | None:
    parts = text.split(" - ")
    ids = _IDS.fullmatch(parts[0])
    times = (i for i, part in enumerate(parts[:6]) if i > 1 and TIME.fullmatch(part[:60]))
    if not ids or not (at := next(times, None)):
        return None
    has_username = at > 2 and " " not in parts[1]
    name = " - ".join(parts[1 + has_username : at])
    return BrightspaceFileName(
        ids[1], name, parts[1] * has_username, parts[at], " - ".join(parts[at + 1 :])
    )


class Brightspace(Platform):
    key, name = "brightspace", "Brightspace"
    sheet = "the grades export, with points grades"
    bom = False
    upload_feedback = 'In Brightspace, choose "Add Feedback Files", then publish the drafts.'
    needs_entries = True

    def read(self, nodes: list[Node]) -> Download | None:
        found, rest = split(nodes, parse)
        people: dict[str, list[tuple[BrightspaceFileName, Node]]] = {}
        for name, node in found:
            people.setdefault(name.user, []).append((name, node))
        return Download(self.key, list(map(_student, people.values())), rest) if found else None

    def is_own_number(self, student: str) -> bool:
        return student.isdigit()

    def is_sheet(self, table: Table) -> bool:
        return table.column("org defined id", _END[0]) is not None

    def layout(self, table: Table, other_rows: list[Row]) -> SheetFormat:
        ids = table.columns(["org defined id", "username"])
        grades = grade_columns(table, _POINTS) if ids else []
        return SheetFormat(grades, sorted(ids), ids=ids, last=_END)

    def new_header(self, title: str, most: float, stated: bool) -> tuple[str, list[Cells]]:
        if not stated:  # it takes points as they are, whatever the item is out of
            raise UsageError(
                f"Give the Brightspace item's maximum as --points, or --sheet {self.sheet}."
            )
        heading = f"{title} Points Grade"
        return heading, [["OrgDefinedId", "Username", heading, _END[0]]]

    def new_row(self, student: NewRow) -> Cells:
        ids = [student.student_number, student.login]
        return [*ids, student.grade, _END[1]] if any(ids) else []

    def destinations(self, who: Identity, entries: Sequence[str]) -> list[Destination]:
        folders = (e.removesuffix(f" - {name.file}") for e in entries if (name := parse(e)))
        return [Destination("feedback.html", f"{folder}/") for folder in folders]


def _student(files: list[tuple[BrightspaceFileName, Node]]) -> DownloadedStudent:
    attempts: dict[str, list[Node]] = {}
    times = {written: parse_time(written) for written in {name.time for name, _ in files}}
    for name, node in files:
        attempts.setdefault(times[name.time], []).append(as_handed_in(node, name.file))
    time, folder, notes = latest(attempts)
    aliases = (name.username,) if name.username else ()
    identity = Identity(
        name.user, name.name, platform="brightspace", aliases=aliases, submitted_at=time
    )
    entries = tuple(node.name for name, node in files if times[name.time] == time)
    if unknown := sorted(written for written in times if not times[written]):
        cause = f'The time "{unknown[0]}" cannot be read'
        if len(times) > 1:
            advice = "Download with month names in English."
            problem = f"{cause}, so the latest attempt is unknown. {advice}"
            return DownloadedStudent(identity, gather([]), problem=problem, entries=entries)
        notes = (f"{cause}, so no deadline applies.",)
    return DownloadedStudent(identity, folder, notes, entries=entries)


PLATFORM = Brightspace()
