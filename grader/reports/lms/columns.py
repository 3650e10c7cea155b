"""The grade columns of a downloaded sheet, and the choice of one to fill in."""

import re
from collections.abc import Sequence

from msgspec import Struct

from grader.data.tables.table import Table, parse_number, squash
from grader.errors import UsageError


class Column(Struct, frozen=True):
    index: int
    title: str
    maximum: float | None


def maximum(text: str) -> float | None:
    """None where the text gives none, or where 1,000 might be a thousand or one."""
    return None if re.fullmatch(r"\d+,\d{3}", text) else parse_number(text) or None


def choose(columns: Sequence[Column], sheet: Table, wanted: str | None, assignment: str) -> Column:
    """Never a guess: an empty column may be another assignment's, whatever its name holds."""
    name = squash(wanted or assignment)
    exact = [c for c in columns if name in (squash(c.title), squash(sheet.header[c.index]))]
    if len(exact) == 1:
        return exact[0]
    similar = [c for c in columns if name in squash(sheet.header[c.index])]
    if wanted and len(similar) == 1:
        return similar[0]
    headings = ", ".join(repr(sheet.header[c.index]) for c in columns)
    raise UsageError(
        f"Say which column of {sheet.header.place.path} is for {assignment}: "
        f"give --column one of {headings}."
    )
