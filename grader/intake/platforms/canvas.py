"""Canvas: `<name>[_LATE]_<user id>_<attachment id>_<file name>`, flat."""

import re
from typing import NamedTuple

from grader.intake.platforms.download import Download, Student, as_handed_in, gather, split
from grader.intake.tree import File, Node, is_code, may_hold_code
from grader.results.model import Identity

_FILE = r"(?:(?P<attachment>[1-9][0-9]*)_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"(?P<name>)(?P<late>LATE_)?anon_(?P<user>[A-Za-z0-9]+)_{_FILE}", re.S)
# A single digit before two more numbers ends the name, as in `team_1`.
_NAMED = re.compile(
    r"(?P<name>[^\sA-Z.]*?(?:_[0-9](?=_[0-9]+_[0-9]{3,}_))?)(?P<late>_LATE|_late)?"
    rf"_(?P<user>[1-9][0-9]*)_{_FILE}",
    re.S,
)


class Name(NamedTuple):
    name: str
    user: str
    late: bool
    attachment: str
    file: str


def parse(text: str) -> Name | None:
    m = _ANONYMOUS.fullmatch(text) or _NAMED.fullmatch(text)
    if not m:
        return None
    return Name(m["name"], m["user"], bool(m["late"]), m["attachment"], m["file"] or m["page"])


def read(nodes: list[Node]) -> Download | None:
    found, rest = split(nodes, parse)
    if not _is_plausible([name for name, _ in found], sum(map(may_hold_code, rest))):
        return None
    files: dict[tuple[str, str], list[Node]] = {}
    for name, node in found:
        files.setdefault((name.user, name.name), []).append(as_handed_in(node, name.file))
    late = {(name.user, name.name) for name, _ in found if name.late}
    students = [
        Student(Identity(user, name, platform="canvas", late=(user, name) in late), gather(own))
        for (user, name), own in files.items()
    ]
    return Download("Canvas", students, rest)


def _is_plausible(found: list[Name], strays: int) -> bool:
    """Names such as `hw_2026_3_mina.py` fit the pattern too, and would merge students."""
    half = len(found) / 2
    users = {name.user for name in found}
    return (
        len(found) > strays
        and len({name.attachment or name.user for name in found}) > half
        and len({(name.user, name.file) for name in found}) > half
        and len(users) > len({(name.user, name.name) for name in found}) / 2
        and (len(users) > 1 or len(found) == 1 or len(found) <= 5 and len(found[0].user) > 2)
    )


def is_unmistakable(nodes: list[Node]) -> bool:
    """Outside a download, a name such as `class_2026_10_15.zip` is likelier to hold a date."""
    attachments = (name.attachment for node in nodes if (name := parse(node.name)))
    return (
        all(isinstance(node, File) for node in nodes)
        and any(map(is_code, nodes))
        and all(len(number) > 2 for number in attachments if number)
    )
