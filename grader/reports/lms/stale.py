"""Notices a sheet that is filled in twice.

Some sites skip a row if its grade was changed after the date in that row, as an upload changes it.
"""

from hashlib import sha256
from pathlib import Path

import msgspec

from grader.files import write_atomically
from grader.reports.lms.upload import Upload

_Grades = dict[str, set[float]]  # all that were exported, by the digest of the rest of the row


def regraded(path: Path, upload: Upload) -> list[str]:
    """The participants whose row, as it stands, was exported before with another grade."""
    before = _read(path)
    return [who for who, key, grade in _rows(upload) if before.get(key, set()) - {grade}]


def record(path: Path, upload: Upload) -> None:
    grades = _read(path)
    for _, key, grade in _rows(upload):
        grades.setdefault(key, set()).add(grade)
    write_atomically(path, msgspec.json.encode(grades))


def _rows(upload: Upload) -> list[tuple[str, str, float]]:
    rows = []
    for row in upload.rows[1:]:
        texts = [cell for cell in row if isinstance(cell, str)]
        grade = next(cell for cell in row if isinstance(cell, int | float))
        rows.append((texts[0], sha256(ascii(texts).encode()).hexdigest()[:16], grade))
    return rows


def _read(path: Path) -> _Grades:
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Grades)
    except (OSError, msgspec.DecodeError):
        return {}
