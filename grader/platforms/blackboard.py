"""Blackboard: `<title>_<username>_attempt_<time>_<file name>`, with a receipt for each attempt.

The word `attempt` follows the site's language.
"""

import os
import re
from datetime import datetime
from typing import NamedTuple

from grader.data.results.model import Identity
from grader.data.tables.table import Row, Table
from grader.data.uploads.limits import Budget, Unreadable
from grader.data.uploads.tree import File, Node, nfc
from grader.errors import UsageError
from grader.platforms.download import Download, DownloadedStudent, as_handed_in, latest, split
from grader.platforms.platform import Platform, Positions, SheetFormat, grade_columns
from grader.text import decode

_NAME = re.compile(r"(.+?)_([^_0-9]+)_([0-9]{4}(?:-[0-9]{2}){5})(?:\.txt|_(.+))", re.S)
_RECEIPT = re.compile(r"[^:：\n]*[:：](.*)[(（]([^()（）\n]+)[)）]")
_COLUMN = re.compile(r".*\] ?\|\d+")
# Calculated columns say "up to", and only a column shown as a score takes points.
_SCORE = r"(.*?) ?\[[^\]:]*: ?([\d.,]+)(?! ?(?:Perc|Letter|Text|Compl))( .*)?\] ?\|\d+"


class BlackboardFileName(NamedTuple):
    head: str  # title and username, either of which may hold underscores
    word: str
    time: str
    file: str  # empty for a receipt


def parse(text: str) -> BlackboardFileName | None:
    if not (match := _NAME.fullmatch(text)):
        return None
    try:
        time = datetime.fromisoformat("{}-{}-{}T{}:{}:{}".format(*match[3].split("-")))
    except ValueError:
        return None
    return BlackboardFileName(match[1], match[2], time.isoformat(), match[4] or "")


class Blackboard(Platform):
    key, name = "blackboard", "Blackboard"
    sheet = "the gradebook's download, shown as scores"
    quote_all = True

    def read(self, nodes: list[Node]) -> Download | None:
        words = _words_for_attempt(split(nodes, parse)[0])
        found, rest = split(
            nodes, lambda text: n if (n := parse(text)) and n.word in words else None
        )
        attempts: dict[str, dict[str, list[Node]]] = {}
        people: dict[str, tuple[str, str]] = {}
        for name, node in found:
            files = attempts.setdefault(name.head, {}).setdefault(name.time, [])
            if name.file:
                files.append(as_handed_in(node, name.file))
            elif name.head not in people and (person := _from_receipt(node, name.head)):
                people[name.head] = person
        titles = [head.removesuffix(user) for head, (user, _) in people.items()]
        shared = os.path.commonprefix(titles or list(attempts))
        title = shared[: shared.rfind("_") + 1]
        students = []
        for head, own in attempts.items():
            user, person_name = people.get(head, (head.removeprefix(title) or head, ""))
            time, folder, notes = latest(own)
            identity = Identity(user, person_name, platform="blackboard", submitted_at=time)
            students.append(DownloadedStudent(identity, folder, notes))
        return Download(self.key, students, rest) if students else None

    def owns_paths(self, download: Download, nodes: list[Node], path: str) -> bool:
        if all(student.identity.name for student in download.students):
            return True
        raise UsageError(
            f"{path} is from Blackboard, where a receipt tells whose it is."
            " Give the attempt's .txt file too, or the whole download."
        )

    def is_sheet(self, table: Table) -> bool:
        return any(_COLUMN.fullmatch(cell.strip()) for cell in table.header.cells)

    def positions(self, table: Table) -> Positions:
        graded_early = any(map(_COLUMN.match, table.header.cells[:4]))
        if graded_early or table.column("username") not in (None, 2):
            return Positions()
        return Positions([1, 0], [2, 3])  # family name, given name, username, student id

    def layout(self, table: Table, other_rows: list[Row]) -> SheetFormat:
        names = table.columns(["last name", "first name"])
        ids = table.columns(["username", "student id"])
        if not (names and table.columns(["username"])) and (placed := self.positions(table)).ids:
            names, ids = placed.name, placed.ids
        grades = grade_columns(table, _SCORE) if ids else []
        return SheetFormat(grades, sorted(names + ids), names, ids)


def _words_for_attempt(found: list[tuple[BlackboardFileName, Node]]) -> set[str]:
    """The site's words for "attempt". In `hw_1_mina_<time>_softmax.py`, `mina` is not one."""
    words = {"attempt"}
    for name, node in found:
        if name.word not in words and not name.file and _from_receipt(node, name.head):
            words.add(name.word)
    heads, used = {name.head for name, _ in found}, {name.word for name, _ in found}
    shared_title = "_" in os.path.commonprefix(list(heads))
    return words | used if len(heads) > 1 == len(used) and shared_title else words


def _from_receipt(node: Node, head: str) -> tuple[str, str] | None:
    """The username and name in a first line such as `Name: Mina Okoro (mokoro)`."""
    try:
        text = decode(node.read(Budget())) if isinstance(node, File) else ""
    except Unreadable:
        return None
    match = _RECEIPT.match(nfc(text[:500]))
    return (match[2], match[1].strip()) if match and head.endswith(f"_{match[2]}") else None


PLATFORM = Blackboard()
