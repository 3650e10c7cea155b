"""What the grader's Python and numpy offer, and where a student's code needs more than that."""

import ast
import io
import pkgutil
import sys
import tokenize
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from grader.data.source.code import Cell, Code, Location, Source
from grader.kits.student.syntax import parse, parsed_cells

_MODULES = (
    *("numpy", "numpy.fft", "numpy.lib", "numpy.linalg", "numpy.random", "numpy.typing"),
    *("collections", "copy", "dataclasses", "enum", "functools", "heapq", "itertools", "math"),
    *("operator", "random", "statistics", "typing", "warnings"),
)
_ARRAY = "numpy.ndarray"
_MISSPELT = "_absent"
_UNLESS_ARRAY = "(lambda v: None if isinstance(v, __import__({0}).ndarray) else v)("


class Versions(Struct, frozen=True):
    python: tuple[int, int]
    numpy: str
    names: dict[str, list[str]]  # what each module, and an array, has
    advice: dict[str, str] = {}  # numpy's own, on names that it has removed

    @classmethod
    def of_this_machine(cls) -> "Versions":
        names = {}
        for name in (*_MODULES, _ARRAY):
            owner = _owner(name)
            inner = [each.name for each in pkgutil.iter_modules(getattr(owner, "__path__", []))]
            listed = {*dir(owner), *getattr(owner, "__dict__", ())}
            found = {*inner, *(each for each in listed if _has(name, each))}
            names[name] = sorted(each for each in found if not each.startswith("_"))
        advice = dict(getattr(np, "__expired_attributes__", {}))
        return cls(sys.version_info[:2], np.__version__, names, advice)

    @property
    def python_name(self) -> str:
        return "Python {}.{}".format(*self.python)

    @property
    def same_here(self) -> bool:
        return (self.python, self.numpy) == (sys.version_info[:2], np.__version__)

    def lacks(self, owner: str, name: str) -> bool:
        """True only for what this machine has: anything else fails here too."""
        absent = owner in self.names and name not in self.names[owner]
        return absent and not name.startswith("_") and _has(owner, name)


@dataclass(frozen=True)
class Gap:
    """A piece of code that works on this machine and not on the grader's."""

    location: Location
    message: str
    inserts: tuple[tuple[int, int, str], ...]  # to break it here too: line, column in bytes, text


def find_gaps(code: Code, grader: Versions) -> list[Gap]:
    if grader.same_here:
        return []
    cells = list(parsed_cells(code))
    aliases: dict[str, dict[str, str]] = {}
    for source, _, tree in cells:
        aliases.setdefault(source.path, {}).update(_aliases(tree))
    return [
        Gap(_location(source, cell, inserts[-1][0]), message, inserts)
        for source, cell, tree in cells
        for message, inserts in (
            *_newer_syntax(cell.text, grader),
            *_missing_names(tree, aliases[source.path], grader),
        )
    ]


def as_on_the_grader(code: Code, gaps: Sequence[Gap]) -> Code:
    """The code with each gap broken, which shows the exercises that depend on one."""

    def broken(source: Source) -> Source:
        cells = []
        for cell in source.cells:
            here = (source.path, cell.number)
            inserts = {
                i for g in gaps if (g.location.file, g.location.cell) == here for i in g.inserts
            }
            lines = cell.text.encode().split(b"\n")
            for line, column, text in sorted(inserts, reverse=True):
                old = lines[line - 1]
                lines[line - 1] = old[:column] + text.encode() + old[column:]
            cells.append(replace(cell, text=b"\n".join(lines).decode()))
        return replace(source, cells=tuple(cells))

    return replace(code, main=broken(code.main), helpers=tuple(map(broken, code.helpers)))


_Found = Iterator[tuple[str, tuple[tuple[int, int, str], ...]]]


def _newer_syntax(text: str, grader: Versions) -> _Found:
    if grader.python >= sys.version_info[:2]:
        return
    opening = f"Grading uses {grader.python_name}, which cannot read this line."
    if grader.python < (3, 12) <= sys.version_info:
        for line, fault in _newer_f_strings(text):
            yield f"{opening} {fault}", (_syntax_error_in(text, line),)
    try:
        parse(text, grader.python)
    except SyntaxError as error:
        line = min(error.lineno or 1, text.count("\n") + 1)
        yield f"{opening} {error.msg}.", (_syntax_error_in(text, line),)


def _syntax_error_in(text: str, line: int) -> tuple[int, int, str]:
    """An insert that breaks a line. It follows the indent, so the line stays in its function."""
    whole = text.split("\n")[line - 1]
    return line, len(whole) - len(whole.lstrip(" \t")), "0 0 "


def _newer_f_strings(text: str) -> Iterator[tuple[int, str]]:
    """What Python 3.12 first allowed between braces. `ast` does not tell these apart."""
    quotes: list[tuple[str, int]] = []  # of each open f-string, with the line where it starts
    try:
        tokens = list(tokenize.generate_tokens(io.StringIO(text).readline))
    except (tokenize.TokenError, SyntaxError):
        return
    for token in tokens:
        kind = tokenize.tok_name[token.type]
        if kind == "FSTRING_END":
            quotes.pop()
        # An f-string's own text and closing quote are inside only those around it.
        around = quotes[:-1] if kind == "FSTRING_MIDDLE" else quotes
        for quote, line in around:
            if quote in token.string:
                yield line, "Inside an f-string's braces, use the other kind of quotes."
            elif "\\" in token.string or kind == "COMMENT":
                yield line, "Move the backslash or comment out of the f-string's braces."
            elif len(quote) == 1 and kind == "NL":
                yield line, "Write the f-string on one line."
        if kind == "FSTRING_START":
            quotes.append((token.string.lstrip("fFrR"), token.start[0]))


def _missing_names(tree: ast.Module, aliases: dict[str, str], grader: Versions) -> _Found:
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module and not node.level:
            for alias in node.names:
                if grader.lacks(node.module, alias.name):
                    end = (alias.lineno, alias.col_offset + len(alias.name), _MISSPELT)
                    yield _missing(node.module, alias.name, grader), (end,)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            owner, value = _dotted(node.value, aliases), node.value
            if owner and grader.lacks(owner, node.attr):
                yield _missing(owner, node.attr, grader), ((*_end(node), _MISSPELT),)
            elif not owner and grader.lacks(_ARRAY, node.attr):
                # No quotes, since this may stand inside an f-string.
                test = _UNLESS_ARRAY.format(f"bytes({list(b'numpy')}).decode()")
                inserts = ((value.lineno, value.col_offset, test), (*_end(value), ")"))
                yield _missing(_ARRAY, node.attr, grader), inserts


def _missing(owner: str, name: str, grader: Versions) -> str:
    library = f"numpy {grader.numpy}" if owner.startswith("numpy") else grader.python_name
    advice = grader.advice.get(name) if owner == "numpy" else None
    return f"Grading uses {library}, which has no `{owner}.{name}`. " + (
        advice or "It works here only because your version differs. Write it another way."
    )


def _aliases(tree: ast.Module) -> Iterator[tuple[str, str]]:
    """Each imported name, and the dotted name that it stands for."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (top, top)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield alias.asname or alias.name, f"{node.module}.{alias.name}"


def _dotted(node: ast.expr, aliases: dict[str, str]) -> str | None:
    if isinstance(node, ast.Attribute) and (owner := _dotted(node.value, aliases)):
        return f"{owner}.{node.attr}"
    return aliases.get(node.id) if isinstance(node, ast.Name) else None


def _end(node: ast.expr) -> tuple[int, int]:
    return node.end_lineno or node.lineno, node.end_col_offset or 0


def _location(source: Source, cell: Cell, line: int) -> Location:
    return Location(source.path, line, cell.number, cell.text.split("\n")[line - 1])


def _owner(name: str) -> Any:
    return np.zeros((1, 1)) if name == _ARRAY else import_module(name)


def _has(owner: str, name: str) -> bool:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return hasattr(_owner(owner), name)
