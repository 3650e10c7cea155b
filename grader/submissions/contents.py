"""A file's bytes as cells of code. The content decides what it is, not the name."""

import codecs
import contextlib
import json
import re
from collections.abc import Iterable

import msgspec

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


class _Cell(msgspec.Struct):
    cell_type: str = ""
    source: str | list[str] | None = None
    input: str | list[str] | None = None  # before version 4


class _Sheet(msgspec.Struct):
    cells: list[_Cell]


class _Notebook(msgspec.Struct):
    """Names only the code, so the decoder skips the outputs."""

    cells: list[_Cell] | None = None
    worksheets: list[_Sheet] | None = None  # before version 4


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
    if head.lstrip().startswith(b"{"):
        with contextlib.suppress(ValueError, msgspec.DecodeError, RecursionError):
            return _notebook_cells(msgspec.json.decode(data, type=_Notebook), budget, with_prose)
    _limit(len(data), limits.TEXT_BYTES, "bytes for a script or an irregular notebook")
    budget.spend(len(data), "bytes in scripts and irregular notebooks")
    text = decode_source(data)
    if "\0" in text:
        raise Unreadable("is not a text file")
    if not re.match(_NOTEBOOK_START if suffix == ".ipynb" else r'\s*\{\s*"', text):
        return _text_cells(_clean(text), suffix, budget)
    try:
        # Jupyter itself writes NaN and lone surrogates, which only this slower parser takes.
        notebook = msgspec.convert(json.loads(text, strict=False), _Notebook)
        return _notebook_cells(notebook, budget, with_prose)
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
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


def _notebook_cells(notebook: _Notebook, budget: Budget, with_prose: bool) -> tuple[Cell, ...]:
    if notebook.cells is None and notebook.worksheets is None:
        raise Unreadable("is JSON, but not a notebook")
    cells = notebook.cells or [cell for sheet in notebook.worksheets or () for cell in sheet.cells]
    _count_cells(len(cells), budget)
    texts = (
        ("".join(cell.source or cell.input or "") for cell in cells)
        if notebook.cells
        else _version_3(cells)
    )
    kept = []
    for number, (cell, text) in enumerate(zip(cells, texts), 1):
        kind = cell.cell_type
        if kind == "code" or (kind in ("markdown", "raw") and ("def " in text or "class " in text)):
            kept.append(Cell(_clean(text), number, kind))
        elif with_prose and kind == "markdown":
            kept.append(Cell(_clean(text[:_OPENING]), number, kind))
    return tuple(kept)


def _version_3(cells: list[_Cell]) -> Iterable[str]:
    """Its lists of lines come with or without line ends."""
    from nbformat import v3

    texts = (cell.input or cell.source or "" for cell in cells)
    found: list[object] = [{"cell_type": "raw", "metadata": {}, "source": text} for text in texts]
    notebook = v3.to_notebook_json(  # type: ignore[no-untyped-call]
        {"metadata": {}, "worksheets": [{"cells": found}]}
    )
    return (cell.source for cell in notebook.worksheets[0].cells)


def _clean(text: str) -> str:
    text = without_payload(text).removeprefix("\ufeff").encode(errors="replace").decode()
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text
