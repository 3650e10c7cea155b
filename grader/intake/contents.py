"""A file's bytes as cells of code. The content decides what it is, not the name."""

import codecs
import contextlib
import json
import re

import msgspec

from grader.intake import limits, names
from grader.intake.limits import Budget, Unreadable
from grader.intake.tree import File
from grader.source.code import Cell
from grader.text import decode

_NOT_CODE = {
    rb"%PDF-": "a PDF",
    rb"PK\x03\x04": "a zip file or an Office document",
    rb"Rar!\x1a|7z\xbc\xaf|\x1f\x8b": "an archive other than a zip",
    rb"\{\\rtf": "a rich text document",
    rb"(?i)\s*<(!doctype html|html)": "a web page",
}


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


def read_cells(file: File, budget: Budget) -> tuple[Cell, ...]:
    budget.spend(1, "files that may hold code")
    data = file.read(budget).removeprefix(codecs.BOM_UTF8)
    cells = _cells(data, names.suffix(file.name) == ".ipynb", budget)
    size = sum(len(cell.text) for cell in cells)
    _limit(size, limits.CODE_CHARACTERS, "characters of code")
    budget.spend(size, "characters of code")
    return cells


def _limit(amount: int, most: int, of: str) -> None:
    if amount > most:
        raise Unreadable(f"is over the limit of {most:,} {of}")


def _cells(data: bytes, named_notebook: bool, budget: Budget) -> tuple[Cell, ...]:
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
            return _code_cells(msgspec.json.decode(data, type=_Notebook), budget)
    _limit(len(data), limits.TEXT_BYTES, "bytes for a script or an irregular notebook")
    budget.spend(len(data), "bytes in scripts and irregular notebooks")
    text = decode(data)
    if "\0" in text:
        raise Unreadable("is not a text file")
    if not re.match(r"\s*(\{|<<<<<<< )" if named_notebook else r'\s*\{\s*"', text):
        return (Cell(_with_newlines(text)),)
    try:
        # Jupyter itself writes NaN and lone surrogates, which only this slower parser takes.
        return _code_cells(msgspec.convert(json.loads(text, strict=False), _Notebook), budget)
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        cause = "it holds a git merge conflict" if "\n<<<<<<< " in f"\n{text}" else str(error)
        raise Unreadable(f"is a damaged notebook ({cause})") from error


def _code_cells(notebook: _Notebook, budget: Budget) -> tuple[Cell, ...]:
    if notebook.cells is None and notebook.worksheets is None:
        raise Unreadable("is JSON, but not a notebook")
    cells = notebook.cells or [cell for sheet in notebook.worksheets or () for cell in sheet.cells]
    budget.spend(len(cells), "notebook cells")
    _limit(len(cells), limits.CELLS, "cells")
    return tuple(
        Cell(_source(cell), number)
        for number, cell in enumerate(cells, 1)
        if cell.cell_type == "code"
    )


def _source(cell: _Cell) -> str:
    text = "".join(cell.source or cell.input or "").removeprefix("\ufeff")
    return _with_newlines(text.encode(errors="replace").decode())


def _with_newlines(text: str) -> str:
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text
