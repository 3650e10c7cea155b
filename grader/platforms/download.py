"""What every platform's download is read into."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from grader.data.results.model import Identity
from grader.data.uploads.limits import Unreadable
from grader.data.uploads.tree import Folder, Node, may_hold_code

Parsed = TypeVar("Parsed")


@dataclass(slots=True)
class DownloadedStudent:
    identity: Identity
    files: Node
    notes: tuple[str, ...] = ()
    problem: str | None = None
    longer_ids: tuple[str, ...] = ()  # to try in turn if the id is shared
    entries: tuple[str, ...] = ()  # the download's own names for this attempt, to return it under
    sequence: int = 0  # grows with each upload, on a platform that gives no times


@dataclass
class Download:
    platform: str  # its key
    students: list[DownloadedStudent]
    rest: list[Node]  # what does not follow the platform's pattern


def split(
    nodes: Iterable[Node], parse: Callable[[str], Parsed | None]
) -> tuple[list[tuple[Parsed, Node]], list[Node]]:
    """The nodes whose names parse, and the rest."""
    pairs = [(parse(node.name), node) for node in nodes]
    return [(p, n) for p, n in pairs if p is not None], [n for p, n in pairs if p is None]


def as_handed_in(node: Node, name: str) -> Node:
    """A file under the student's own name for it. The platform's folder has no such name."""
    return replace(node, name=name if name or isinstance(node, Folder) else node.name)


def gather(nodes: list[Node]) -> Folder:
    """One folder of `nodes`, in which a nameless folder stands for its contents."""

    def scan() -> Iterable[Node]:
        for node in nodes:
            yield from node.scan() if isinstance(node, Folder) and not node.name else [node]

    return Folder("The submission", scan)


def latest(attempts: Mapping[str, list[Node]]) -> tuple[str, Folder, tuple[str, ...]]:
    """The time, files and notes of the last attempt with code. The keys sort by time."""
    times = sorted(attempts, reverse=True)
    if len(times) == 1:
        return times[0], gather(attempts[times[0]]), ()
    with_code = (t for t in times if has_code(gather(attempts[t])))
    time = next(with_code, times[0])
    which = "the latest" if time == times[0] else "the latest that holds code"
    note = f"Of {len(times)} attempts, took {which}, from {time.replace('T', ' ')}."
    return time, gather(attempts[time]), (note,)


def has_code(attempt: Node) -> bool:
    try:
        nodes = attempt.children() if isinstance(attempt, Folder) else [attempt]
        return any(map(may_hold_code, nodes))
    except Unreadable:
        return True  # so that reading it reports the cause
