"""Chooses the column of a downloaded sheet to fill in."""

from collections.abc import Sequence

from grader.data.tables.table import Table, squash
from grader.errors import UsageError
from grader.platforms.platform import Column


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
