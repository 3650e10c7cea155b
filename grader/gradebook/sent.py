"""Remembers which marks have left a results folder, so that a term can list those that have not."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec

from grader.data.results.mark import Mark
from grader.files import write_atomically

Way = Literal["returned", "uploaded"]  # as feedback, or as a mark for the course site

_Scores = dict[str, float | None]


def record_sent(folder: Path, way: Way, marks: Iterable[Mark]) -> None:
    scores = _sent(folder, way) | {m.identity.student: m.score for m in marks if m.is_final}
    write_atomically(folder / f".{way}.json", msgspec.json.encode(scores))


def not_sent(folder: Path, way: Way, marks: Iterable[Mark]) -> list[Mark]:
    """The final marks that were never sent, or that have changed since."""
    sent = _sent(folder, way)
    return [m for m in marks if m.is_final and sent.get(m.identity.student, -1) != m.score]


def _sent(folder: Path, way: Way) -> _Scores:
    try:
        return msgspec.json.decode((folder / f".{way}.json").read_bytes(), type=_Scores)
    except (FileNotFoundError, msgspec.DecodeError):
        return {}  # all is then listed as not sent, which loses nothing
