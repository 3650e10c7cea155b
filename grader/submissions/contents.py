"""A file's bytes as cells of code. The content decides what it is, not the name."""

import codecs
import re

from grader.data.source import notebooks
from grader.data.source.code import Cell
from grader.data.source.set_up_cell import without_payload
from grader.data.uploads import limits, names
from grader.data.uploads.limits import Budget, Unreadable
from grader.data.uploads.tree import File
from grader.submissions import text_notebooks
from grader.text import decode_source

_NOT_CODE = {
    rb"%PDF-": "a PDF",
    rb"PK\x03\x04": "a zip file or an Office document",
    rb"Rar!\x1a|7z\xbc\xaf|\x1f\x8b": "an archive other than a zip",
    rb"\{\\rtf": "a rich text document",
    rb"(?i)\s*<(!doctype html|html)": "a web page",
}
_OPENING = 2000  # characters; the rest of a cell may be a pasted picture
# Also below a line or two that came with it when it was pasted, such as a code fence.
_NOTEBOOK_START = r'\s*(\{|<<<<<<< )|(.*\n){1,3}\{\s*"(cells|metadata|nbformat)"'


def read_cells(file: File, budget: Budget, with_prose: bool = False) -> tuple[Cell, ...]:
    """The code, and other cells that may hold an answer by mistake.

    `with_prose` adds the opening of every other Markdown cell.
    """
    if names.is_instructions(file.name):
        raise Unreadable("holds instructions, not an answer")
    budget.spend(1, "files that may hold code")
    data = file.read(budget).removeprefix(codecs.BOM_UTF8)
    cells = _cells(data, names.suffix(file.name), budget, with_prose)
    size = sum(len(cell.text) for cell in cells)
    _limit(size, limits.CODE_CHARACTERS, "characters of code")
    budget.spend(size, "characters of code")
    return cells


def _limit(amount: int, most: int, of: str) -> None:
    if amount > most:
        raise Unreadable(f"is over the limit of {most:,} {of}")


def _cells(data: bytes, suffix: str, budget: Budget, with_prose: bool) -> tuple[Cell, ...]:
    head = data[:200]
    for signature, kind in _NOT_CODE.items():
        if re.match(signature, head):
            raise Unreadable(f"is {kind}, not Python code or a notebook")
    if b"{" not in head:  # no notebook, so too long a script is refused before it is decoded
        _limit(len(data) // 4, limits.CODE_CHARACTERS, "characters of code")
    elif len(data) > limits.JSON_VALUES:
        _limit(sum(map(data.count, b"{[,")), limits.JSON_VALUES, "values in a notebook")
    if head.lstrip().startswith(b"{") and (book := notebooks.read_regular(data, outputs=False)):
        return _notebook_cells(book, budget, with_prose)
    _limit(len(data), limits.TEXT_BYTES, "bytes for a script or an irregular notebook")
    budget.spend(len(data), "bytes in scripts and irregular notebooks")
    text = decode_source(data)
    if "\0" in text:
        raise Unreadable("is not a text file")
    if not re.match(_NOTEBOOK_START if suffix == ".ipynb" else r'\s*\{\s*"', text):
        return _text_cells(_clean(text), suffix, budget)
    try:
        return _notebook_cells(notebooks.read_notebook(text, outputs=False), budget, with_prose)
    except notebooks.NotANotebook as error:
        raise Unreadable("is JSON, but not a notebook") from error
    except ValueError as error:
        cause = "it holds a git merge conflict" if "\n<<<<<<< " in f"\n{text}" else str(error)
        raise Unreadable(f"is a damaged notebook ({cause})") from error


def _text_cells(text: str, suffix: str, budget: Budget) -> tuple[Cell, ...]:
    _limit(len(text), limits.CODE_CHARACTERS, "characters of code")
    if suffix in names.MARKDOWN:
        lines = text.count("\n")  # each is parsed, and may start a cell
        _count_cells(lines, budget, "lines of Markdown")
        return (Cell(text_notebooks.script_in_markdown(text)),)
    if parts := text_notebooks.marimo_parts(text):
        _count_cells(len(parts), budget)
        return text_notebooks.marimo_cells(parts)
    return (Cell(text),)


def _count_cells(count: int, budget: Budget, of: str = "cells") -> None:
    budget.spend(count, "notebook cells")
    _limit(count, limits.CELLS, of)


def _notebook_cells(book: notebooks.Json, budget: Budget, with_prose: bool) -> tuple[Cell, ...]:
    _count_cells(len(book["cells"]), budget)
    kept = []
    for number, cell in enumerate(book["cells"], 1):
        kind, text = cell["cell_type"], cell["source"]
        if kind == "code" or (kind in ("markdown", "raw") and ("def " in text or "class " in text)):
            kept.append(Cell(_clean(text), number, kind, notebooks.grade_id(cell)))
        elif with_prose and kind == "markdown":
            kept.append(Cell(_clean(text[:_OPENING]), number, kind, notebooks.grade_id(cell)))
    return tuple(kept)


def _clean(text: str) -> str:
    text = without_payload(text).removeprefix("\ufeff").encode(errors="replace").decode()
    return notebooks.with_bare_newlines(text)
