"""The download: `<name>_<participant id>_assignsubmission_<plugin>`, as a folder or a prefix."""

import re
from typing import NamedTuple

from grader.data.results.model import Identity
from grader.data.uploads.tree import Node
from grader.platforms.download import Download, DownloadedStudent, as_handed_in, gather, split

_NAME = re.compile(r"(.+?)(?:_([0-9]*))?_assignsubmission_[a-z]+(?:_(.*))?", re.S)


class MoodleFileName(NamedTuple):
    name: str
    participant: str  # empty for the default group
    file: str


def parse(text: str) -> MoodleFileName | None:
    match = _NAME.fullmatch(text)
    return MoodleFileName(*match.groups("")) if match else None


def read(nodes: list[Node]) -> Download | None:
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
    return Download("moodle", students, rest) if students else None
