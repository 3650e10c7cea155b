"""A notebook or script as a person reads it: every cell, with its outputs."""

from contextlib import suppress
from typing import Any

import msgspec

from grader.data.source.notebooks import read_notebook
from grader.data.uploads import limits
from grader.data.uploads.limits import Budget, Refused, Unreadable
from grader.data.uploads.tree import File
from grader.submissions.contents import read_cells


class ShownCell(msgspec.Struct, frozen=True):
    number: int | None  # as in `Location.cell`
    kind: str  # code, markdown or raw
    text: str
    outputs: list[dict[str, str]] = []  # each by media type
    attachments: dict[str, dict[str, str]] = {}  # pasted images: by name, then media type


class _Output(msgspec.Struct):
    data: dict[str, Any] = {}
    text: str | list[str] = ""
    ename: str = ""
    evalue: str = ""


class _DocumentCell(msgspec.Struct):
    cell_type: str
    source: str
    outputs: list[_Output] | None = None
    attachments: dict[str, dict[str, Any]] | None = None


def read_document(path: str, content: bytes) -> list[ShownCell]:
    """Empty for a file that is neither. Only Jupyter's own format has outputs."""
    if b"{" in content[:200] and sum(map(content.count, b"{[,")) <= limits.JSON_VALUES:
        with suppress(ValueError, msgspec.ValidationError):
            cells = msgspec.convert(
                read_notebook(content)["cells"][: limits.CELLS], list[_DocumentCell]
            )
            return [_shown(cell, number) for number, cell in enumerate(cells, 1)]
    try:
        file = File(path.rpartition("/")[2], lambda budget: content)
        return [ShownCell(cell.number, cell.kind, cell.text) for cell in read_cells(file, Budget())]
    except (Unreadable, Refused):
        return []


def _joined(text: object) -> str:
    """A notebook keeps a text whole or as a list of lines."""
    return "".join(map(str, text)) if isinstance(text, list) else str(text or "")


def _shown(cell: _DocumentCell, number: int) -> ShownCell:
    outputs = [
        _texts(each.data or {"text/plain": each.text or f"{each.ename}: {each.evalue}"})
        for each in cell.outputs or ()
    ]
    attachments = {name: _texts(data) for name, data in (cell.attachments or {}).items()}
    return ShownCell(number, cell.cell_type, cell.source, outputs, attachments)


def _texts(data: dict[str, Any]) -> dict[str, str]:
    return {kind: _joined(text) for kind, text in data.items()}
