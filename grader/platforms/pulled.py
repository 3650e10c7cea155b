"""The folder that `grade pull` fills, which is read like any other download.

Files are named by their keys, so no name that a student chose reaches the disk.
"""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import msgspec

from grader.data.uploads.limits import Budget, Unreadable
from grader.data.uploads.tree import File, Folder, Node, admit, nfc
from grader.errors import UsageError
from grader.files import write_atomically
from grader.platforms.api import AssignmentAddress, Participant, SiteFile
from grader.platforms.download import Download, DownloadedStudent, as_handed_in, gather

PULLED, _INDEX = "pulled", "lossgrade-pulled.json"
_DAMAGED = f"{PULLED}/{_INDEX} cannot be read. Delete it, and run `grade pull --url` again."


class Pulled(msgspec.Struct):
    address: AssignmentAddress
    participants: list[Participant]
    graded: bool = False  # the results are those of these files

    @classmethod
    def of(cls, results: Path) -> "Pulled | None":
        path = results / PULLED / _INDEX
        return _decode(path.read_bytes()) if path.is_file() else None

    def save(self, results: Path) -> None:
        write_atomically(results / PULLED / _INDEX, msgspec.json.encode(self))


def read(nodes: list[Node]) -> Download | None:
    by_name = {node.name: node for node in nodes}
    if not isinstance(index := by_name.get(_INDEX), File):
        return None
    pulled = _decode(index.read(Budget()))
    students = [
        DownloadedStudent(
            each.identity, gather(_tree({f.path: _node(f, by_name) for f in each.files}))
        )
        for each in pulled.participants
        if each.files is not None
    ]
    return Download(pulled.address.platform, students, [])


def _decode(data: bytes) -> Pulled:
    try:
        return msgspec.json.decode(data, type=Pulled)
    except msgspec.DecodeError:
        raise UsageError(_DAMAGED) from None


def _node(file: SiteFile, on_disk: Mapping[str, Node]) -> Node:
    def absent(budget: Budget) -> bytes:
        admit(file.size, budget)  # a file over the limit is never fetched
        raise Unreadable("is missing from what was pulled")

    return on_disk.get(file.key) or File(file.key, absent)


def _tree(files: Mapping[str, Node]) -> list[Node]:
    nodes, folders = [], defaultdict[str, dict[str, Node]](dict)
    for path, node in files.items():
        name, _, rest = nfc(path).partition("/")
        if rest:
            folders[name][rest] = node
        else:
            nodes.append(as_handed_in(node, name))
    return nodes + [Folder(name, _tree(inner).copy) for name, inner in folders.items()]
