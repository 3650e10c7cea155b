"""Moodle: `<name>_<participant id>_assignsubmission_<plugin>`, as a folder or a prefix."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from grader.data.results.model import Identity
from grader.data.uploads.tree import Node
from grader.platforms.api import AssignmentAddress, Connection
from grader.platforms.download import Download, DownloadedStudent, as_handed_in, gather, split
from grader.platforms.moodle.worksheet import Worksheet
from grader.platforms.platform import Destination

if TYPE_CHECKING:
    from grader.platforms.session import SiteSession

_NAME = re.compile(r"(.+?)(?:_([0-9]*))?_assignsubmission_[a-z]+(?:_(.*))?", re.S)


class MoodleFileName(NamedTuple):
    name: str
    participant: str  # empty for the default group
    file: str


def parse(text: str) -> MoodleFileName | None:
    match = _NAME.fullmatch(text)
    return MoodleFileName(*match.groups("")) if match else None


class Moodle(Worksheet):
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
        found, rest = split(nodes, parse)
        files: dict[tuple[str, str], list[tuple[MoodleFileName, Node]]] = {}
        for name, node in found:
            files.setdefault((name.participant, name.name), []).append((name, node))
        students = [
            DownloadedStudent(
                Identity(participant or name, name, platform="moodle"),
                gather([as_handed_in(node, parsed.file) for parsed, node in own]),
                entries=tuple(node.name for _, node in own),
            )
            for (participant, name), own in files.items()
        ]
        return Download(self.key, students, rest) if students else None

    def is_own_number(self, student: str) -> bool:
        return student.isdigit()

    def own_names(self, name: str) -> list[str]:
        """Older folders put a group's name and a hyphen first. Either name may hold hyphens."""
        parts = name.split("-")[-10:]
        return [name, *("-".join(parts[i:]) for i in range(1, len(parts)))]

    def destinations(self, who: Identity, entries: Sequence[str]) -> list[Destination]:
        """The folder's name ends in an underscore, which old versions need and new ones take."""
        name = re.sub(r"[_/\\]", " ", who.name).strip(" .~") or "Participant"
        folder = f"{name}_{who.student}_assignsubmission_file_/"
        return [Destination("feedback.html", folder)] if who.student.isdigit() else []


PLATFORM = Moodle()
