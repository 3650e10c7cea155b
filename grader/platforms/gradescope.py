"""Gradescope: a folder for each submission, and `submission_metadata.yml` to say whose it is."""

import re
from collections.abc import Iterator
from typing import Any

from grader.data.results.model import Identity
from grader.data.uploads.limits import Budget, Unreadable
from grader.data.uploads.tree import File, Node, nfc
from grader.errors import UsageError
from grader.platforms.download import Download, DownloadedStudent, gather
from grader.platforms.platform import Platform
from grader.text import decode, one_line

METADATA = "submission_metadata.yml"
_Record = dict[tuple[str, ...], str]  # a submission's values by their path of keys


class Gradescope(Platform):
    key, name = "gradescope", "Gradescope"
    students_choose = True

    def read(self, nodes: list[Node]) -> Download | None:
        metadata = next((n for n in nodes if n.name == METADATA and isinstance(n, File)), None)
        if metadata is None:
            return None
        records = _records(metadata)
        by_name = {node.name: node for node in nodes}
        students = []
        for key, record in records.items():
            problem = None if key in by_name else f"The export lists {key} but does not hold it."
            files = by_name.get(key) or gather([])
            students += [
                DownloadedStudent(who, files, problem=problem) for who in _identities(key, record)
            ]
        rest = [node for node in nodes if node is not metadata and node.name not in records]
        return Download(self.key, students, rest)


def _identities(key: str, record: _Record) -> Iterator[Identity]:
    people: dict[str, dict[str, str]] = {}
    for path, value in record.items():
        if len(path) == 3:
            people.setdefault(path[1], {})[path[2]] = value
    time = _iso(record.get(("created_at",), ""))
    for person in people.values() or [{}]:
        email = person.get("email", "")
        yield Identity(
            person.get("sid") or email or key,
            person.get("name", ""),
            email,
            "gradescope",
            group=key if len(people) > 1 else "",
            submitted_at=time,
        )


def _iso(text: str) -> str:
    from dateutil.parser import isoparse

    try:
        return isoparse(text.replace(" ", "T", 1).replace(" ", "").replace("UTC", "Z")).isoformat()
    except (ValueError, OverflowError):
        return ""


def _records(metadata: File) -> dict[str, _Record]:
    import yaml

    records: dict[str, _Record] = {}
    try:
        # Some exports have an end marker between entries.
        text = re.sub(r"(?m)^\.\.\.[ \t\r]*$", "", decode(metadata.read(Budget())))
        for path, value in _scalars(text):
            if len(path) > 1 and path[1] in ("submitters", "created_at"):
                records.setdefault(path[0], {})[path[1:]] = value
        if not records:
            raise Unreadable("it names no submitters")
    except (Unreadable, yaml.YAMLError) as error:
        message = f"{METADATA} cannot be read: {error}. Export the submissions again."
        raise UsageError(one_line(message)) from error
    return records


def _scalars(text: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each value with its path. It streams, as the file is large, and keeps 007 as text."""
    import yaml

    anchors: dict[str, str] = {}
    path: list[Any] = []  # for each open collection: an index, a key, or None before a key
    for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        if isinstance(event, yaml.CollectionStartEvent):
            path.append(0 if isinstance(event, yaml.SequenceStartEvent) else None)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            path.pop()
        elif isinstance(event, yaml.ScalarEvent | yaml.AliasEvent) and path:
            if isinstance(event, yaml.ScalarEvent):
                null = not event.style and event.value in ("~", "null")
                anchors[event.anchor or ""] = "" if null else nfc(event.value.strip())
            value = anchors.get(event.anchor or "", "")
            if path[-1] is None:
                path[-1] = value.removeprefix(":")
                continue
            if len(path) <= 4:
                yield tuple(map(str, path)), value
        if path:
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else None


PLATFORM = Gradescope()
