"""CSV files in which text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from grader.errors import UsageError
from grader.files import write_atomically
from grader.text import one_line


class Verbatim(str):
    """The instructor's or a platform's own text, which has to go back unchanged."""


Cell = str | float | None

# Where commas are decimal points, a spreadsheet also starts a cell after each semicolon.
_FORMULA = re.compile(r'(^|;)(?=[ "]*[-=+@＝＋－＠].)')


def write_csv(
    path: Path, rows: Iterable[Sequence[Cell]], *, bom: bool = True, quote_all: bool = False
) -> None:
    """Excel needs the byte order mark to read names as UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows(map(_written, row) for row in rows)
    try:
        write_atomically(path, text.getvalue().encode("utf-8-sig" if bom else "utf-8"))
    except (PermissionError, FileNotFoundError, IsADirectoryError, NotADirectoryError) as error:
        raise UsageError(
            f"Cannot write {path} ({error.strerror}). "
            "Check its folder, and close it if a spreadsheet has it open."
        ) from None


def _written(cell: Cell) -> str:
    if cell is None or isinstance(cell, Verbatim):
        return cell or ""
    if isinstance(cell, str):
        return _FORMULA.sub(r"\1'", one_line(cell)) if cell else ""
    return f"{cell:.4f}".rstrip("0").rstrip(".")
