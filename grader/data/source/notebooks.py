"""Reads a Jupyter notebook's JSON, as editors really save it, and writes it as Jupyter does."""

import json
import re
import warnings
from contextlib import suppress
from importlib import import_module
from typing import Any, TypedDict

import msgspec

from grader.text import decode

Json = dict[str, Any]


class NotANotebook(ValueError):
    """It is JSON of another kind."""


class _Metadata(TypedDict, total=False):
    nbgrader: Any


class _CellText(TypedDict, total=False):
    cell_type: str
    metadata: _Metadata | list[Any] | None
    source: str | list[str] | None
    input: str | list[str] | None  # before version 4


class _Sheet(TypedDict):
    cells: list[_CellText]


class _Sources(TypedDict, total=False):
    """Names only the cells' texts, so that the decoder skips the outputs."""

    cells: list[_CellText] | None
    worksheets: list[_Sheet] | None  # before version 4


def read_notebook(content: bytes | str, outputs: bool = True) -> Json:
    """In format 4. Each cell's source is one string, and its lines end in a bare newline.

    Raises ValueError if it is damaged.
    """
    if isinstance(content, bytes) and (book := read_regular(content, outputs)):
        return book
    text = decode(content) if isinstance(content, bytes) else content
    try:
        # Jupyter itself writes NaN and lone surrogates, which only this slower parser takes.
        loose = json.loads(text, strict=False, parse_constant=str)
        return _decoded(json.dumps(loose, ensure_ascii=False).encode(errors="replace"), outputs)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from error


def read_regular(content: bytes, outputs: bool = True) -> Json | None:
    """The quick way, for a notebook that is strict JSON in UTF-8."""
    with suppress(ValueError, msgspec.DecodeError, RecursionError):
        return _decoded(content, outputs)
    return None


def new_cell(kind: str, text: str) -> Json:
    more: Json = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": text, **more}


def write_notebook(book: Json) -> str:
    """`book` needs no more than its cells. They get their numbers as ids."""
    for number, cell in enumerate(book["cells"], 1):
        cell.update(id=f"cell-{number}", source=cell["source"].splitlines(keepends=True))
    minor = max(5, book.get("nbformat_minor", 0))  # the first that has ids
    whole = {"metadata": {}, "nbformat": 4, **book, "nbformat_minor": minor}
    return json.dumps(whole, indent=1, ensure_ascii=False, sort_keys=True) + "\n"


def with_bare_newlines(text: str) -> str:
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text


def grade_id(cell: Json) -> str:
    """The name that nbgrader has given to the cell, if any."""
    with suppress(KeyError, TypeError):
        return str(cell["metadata"]["nbgrader"]["grade_id"])[:200]
    return ""


def _decoded(content: bytes, outputs: bool) -> Json:
    book: Json = msgspec.json.decode(content, type=Json if outputs else _Sources)
    if outputs:
        msgspec.convert(book, _Sources)  # checks the types
    if book.get("cells") is None:
        book = _from_version_3(book, outputs)
    for cell in book["cells"]:
        text = "".join(cell.get("source") or cell.get("input") or "")
        cell.update(source=with_bare_newlines(text), cell_type=cell.get("cell_type", ""))
    return book


def _from_version_3(book: Json, outputs: bool) -> Json:
    if book.get("worksheets") is None:
        raise NotANotebook("it is JSON, but not a notebook")
    if outputs:
        with suppress(Exception), warnings.catch_warnings(record=True):
            text = json.dumps({**book, "nbformat": 3})
            return dict(import_module("nbformat").reads(text, as_version=4))
    cells = [cell for sheet in book["worksheets"] for cell in sheet["cells"]]
    for cell in cells:  # its lists of lines come with or without line ends
        lines = cell.pop("input", None) or cell.get("source") or [""]
        is_bare = isinstance(lines, list) and not lines[0].endswith(("\n", "\r"))
        cell["source"] = "\n".join(lines) if is_bare else lines
    return {"cells": cells}
