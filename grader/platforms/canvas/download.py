"""The download: `<name>[_LATE]_<user id>_<attachment id>_<file name>`, flat."""

import re
from math import log
from statistics import median
from typing import NamedTuple

from grader.data.results.model import Identity
from grader.data.uploads.tree import File, Node, is_code, may_hold_code
from grader.platforms.download import Download, DownloadedStudent, as_handed_in, gather, split

_USER = r"(?P<user>[1-9][0-9]{0,19})"
_UPLOAD = r"(?P<attachment>[1-9][0-9]{0,19})_(?P<file>.+)"
_FILE = rf"(?:{_UPLOAD}|(?P<page>(?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?anon_(?P<user>[A-Za-z0-9]+)_{_FILE}", re.S)
_NAMED = re.compile(rf"(?P<name>[^\sA-Z.]*?)(?P<late>_LATE|_late)?_{_USER}_{_FILE}", re.S)
# Canvas leaves no number between underscores in a name.
_QUIZ = re.compile(
    rf"(?P<name>(?:(?!_[0-9]+_[0-9])[^\sA-Z.])*?){_USER}_question_(?P<question>[0-9]+)_{_UPLOAD}",
    re.S,
)
_AFTER_A_NUMBER = re.compile(rf"(?=[0-9]{{3}}|[a-z]){_FILE}", re.S)


class CanvasFileName(NamedTuple):
    name: str  # empty under anonymous grading
    user: str
    late: bool
    attachment: str  # empty for a text or a link
    file: str
    question: str = ""  # of a quiz


def parse(text: str) -> CanvasFileName | None:
    """The reading in which the first number is the user's."""
    if not (match := _ANONYMOUS.fullmatch(text) or _QUIZ.fullmatch(text) or _NAMED.fullmatch(text)):
        return None
    part = match.groupdict("")
    user = part["user"]
    if match.re is _ANONYMOUS and user.isdigit():  # it must not pass for a user's id
        user = f"anon_{user}"
    return CanvasFileName(
        part.get("name", ""),
        user,
        bool(part.get("late")),
        part["attachment"],
        part["file"] or part["page"],
        part.get("question", ""),
    )


def read(nodes: list[Node]) -> Download | None:
    found, rest = split(nodes, parse)
    names = _settled([name for name, _ in found])
    if not _is_plausible(names, sum(map(may_hold_code, rest))):
        return None
    files: dict[tuple[str, str], list[tuple[CanvasFileName, Node]]] = {}
    for name, (_, node) in zip(names, found):
        files.setdefault((name.user, name.name), []).append((name, node))
    students = [
        DownloadedStudent(
            Identity(user, name, platform="canvas", late=any(each.late for each, _ in own)),
            gather([as_handed_in(node, each.file) for each, node in own]),
            entries=tuple(node.name for _, node in own),
            sequence=max(int(each.attachment or 0) for each, _ in own),
        )
        for (user, name), own in files.items()
    ]
    return Download("canvas", students, rest)


def as_numbered_group(name: CanvasFileName) -> CanvasFileName | None:
    """The other reading of three numbers in a row: the first ends a name such as `team_10`."""
    match = _AFTER_A_NUMBER.fullmatch(name.file)
    if not (match and name.name and name.attachment) or name.late or name.question:
        return None
    file = match["file"] or match["page"]
    return CanvasFileName(
        f"{name.name}_{name.user}", name.attachment, False, match["attachment"] or "", file
    )


def _settled(names: list[CanvasFileName]) -> list[CanvasFileName]:
    """Tells `team_10_5501_880021_a.py` from `kim_5501_880021_20260001_a.py` by the other names."""
    others = [as_numbered_group(name) for name in names]
    clear = [n for n, other in zip(names, others) if not other and n.attachment and n.name]
    if not clear:
        doubtful = [name for name, other in zip(names, others) if other]
        # Groups share the start of their names, and a group's files repeat its second number.
        alike = len({n.name for n in doubtful}) <= len({n.user for n in doubtful}) / 2
        repeated = len({n.attachment for n in doubtful}) < len(doubtful)
        groups = alike or repeated or all(len(name.user) < 3 for name in doubtful)
        return [other if other and groups else name for name, other in zip(names, others)]
    user = median(int(name.user) for name in clear)
    attachment = median(int(name.attachment) for name in clear)

    def oddness(name: CanvasFileName) -> float:
        """Attachments for one assignment have close ids. Users' ids are spread more widely."""
        apart = abs(log(int(name.attachment or attachment) / attachment))
        return 3 * apart + abs(log(int(name.user) / user))

    return [
        other if other and oddness(other) + 1 < oddness(name) else name
        for name, other in zip(names, others)
    ]


def _is_plausible(found: list[CanvasFileName], strays: int) -> bool:
    """Names such as `hw_2026_3_mina.py` fit the pattern too, and would merge students."""
    half = len(found) / 2
    users = {name.user for name in found}
    return (
        len(found) > strays
        and len({name.attachment or name.user for name in found}) > half
        and len({(name.user, name.question, name.file) for name in found}) > half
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
