"""Notebooks that are kept as Markdown or as a marimo program. Nothing here runs their code."""

import contextlib
import re
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from grader.data.source.blocks import python_in
from grader.data.source.code import Cell

# As Jupytext, MyST, Quarto, R Markdown, Pandoc and marimo label a block of Python.
_PYTHON = re.compile(r"\{code-cell\}\s*$|(\{code-cell\}|\{)?\s*\.?(i?python3?|py)\b", re.I)
_NOT_RUN = re.compile(
    r"\.noeval|\beval ?[=:] ?false|\bactive=\"(?!.*ipynb)|\bdisabled=\"true", re.I
)
_MYST_OPTIONS = re.compile(r"\A(---\n(.*\n)*?---\n|(:[\w-]+:.*\n)+)")
_REGION = re.compile(r"^<!-- *#(end)?(?:region|markdown|md|raw)\b", re.M)

_MARIMO_APP = re.compile(r"^app = marimo\.App\(", re.M)
_MARIMO_PART = re.compile(r"^(?=@app\.|with app\.setup|app\._unparsable_cell|if __name__)", re.M)
_DECORATOR = re.compile(r"@app\.\w+(\([^()]*\))?.*\n")
_SIGNATURE_END = re.compile(r"\):[ \t]*(#.*)?\n")
_WORD = re.compile(r"(?<![\w.])\w+")
_PRIVATE = re.compile(r"(?<![\w.])_[^\W_]\w*")
_BINDING = re.compile(r"^(?:def \w+|class \w+|import .*|from .*|[\w(][\w, ()]*(?=[:=]))", re.M)


def script_in_markdown(text: str) -> str:
    """The blocks of Python, each on the lines that it has in the file."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("zero").enable("fence").disable("inline")
    blocks, in_prose = [], False
    for token in parser.parse(text):
        if token.type == "inline" and (marks := _REGION.findall(token.content)):
            in_prose = not marks[-1]
        elif token.map and not in_prose and _PYTHON.match(label := token.info.strip()):
            blocks.append((token.map[0] + 1, label, token.content))
    # Where braces mark the cells, a block without them is an example.
    cells = [block for block in blocks if block[1].startswith("{")] or blocks
    lines = [""] * (text.count("\n") + 1)
    for first, label, content in cells:
        code = _python(label, content)
        lines[first : first + len(code)] = code
    return "\n".join(lines)


def _python(label: str, code: str) -> list[str]:
    """The lines of a block that a notebook would run as Python."""
    code = _MYST_OPTIONS.sub(lambda options: "\n" * options[0].count("\n"), code)
    options = [label, *re.findall(r"(?m)^#\|.*", code)]
    if any(_NOT_RUN.search(option[:500]) for option in options):
        return []
    return python_in(code).removesuffix("\n").split("\n")


class _MarimoCell(NamedTuple):
    code: str
    needs: set[str]
    gives: set[str]


def marimo_parts(text: str) -> list[str]:
    """The text of each cell, or nothing if this is not a marimo notebook."""
    if "marimo.App(" not in text or not _MARIMO_APP.search(text):
        return []
    return [part for part in _MARIMO_PART.split(text)[1:] if not part.startswith("if ")]


def marimo_cells(parts: list[str]) -> tuple[Cell, ...]:
    """The cells as marimo numbers them, each after the cells whose names it needs."""
    cells = dict(enumerate(map(_marimo_cell, parts), 1))
    giver = {name: number for number, cell in cells.items() for name in cell.gives}
    setup = {number for number, part in enumerate(parts, 1) if part.startswith("with ")}
    graph: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(cells, ()))
    for number, cell in cells.items():
        graph.add(number, *sorted({giver[n] for n in cell.needs if n in giver} - {number}))
    order = list(cells)
    with contextlib.suppress(CycleError):  # which marimo would not run either
        order = list(graph.static_order())
    order.sort(key=lambda number: number not in setup)
    own = {n: set(_PRIVATE.findall(" ".join(_BINDING.findall(cells[n].code)))) for n in cells}
    owners = Counter(name for names in own.values() for name in names)
    return tuple(
        Cell(_renamed(cells[n].code, {name for name in own[n] if owners[name] > 1}, n), n)
        for n in order
    )


def _marimo_cell(part: str) -> _MarimoCell:
    part = "\n" + part.rstrip() + "\n"
    if part.startswith("\napp._unparsable_cell"):
        code = part.partition('"""\n')[2].rpartition('"""')[0]
        return _MarimoCell(_unindented(code), set(), set())
    if decorator := _DECORATOR.match(part, 1):
        part = part[decorator.end() :]
        if not decorator[0].startswith("@app.cell"):  # a function or class, written as it is
            name = re.findall(r"(?m)^(?:async def|def|class) (\w+)", part)[:1]
            return _MarimoCell(part.rstrip(), set(_WORD.findall(part)), set(name))
    end = _SIGNATURE_END.search(part) if decorator else re.search(r":.*\n", part)
    head, body = (part[: end.start()], "\n" + part[end.end() :]) if end else ("", "")
    # The arguments and the last `return` are marimo's own: they name what a cell needs and gives.
    code, returns, names = body.rpartition("\n    return")
    if not (returns and decorator):
        code, names = body, ""
    needs = set(_WORD.findall(head.partition("(")[2]))
    return _MarimoCell(_unindented(code[1:]), needs, set(_WORD.findall(names)))


def _unindented(code: str) -> str:
    return re.sub(r"(?m)^    ", "", code).rstrip()


def _renamed(code: str, shared: set[str], number: int) -> str:
    """A name such as `_eps` belongs to its cell, so another cell's must not replace it."""
    if "def " not in code and "lambda" not in code:  # nothing looks the name up later
        return code
    return _PRIVATE.sub(lambda name: name[0] + f"_{number}" * (name[0] in shared), code)
