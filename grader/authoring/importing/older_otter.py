"""Rewrites Otter's older format, with `BEGIN QUESTION` in Markdown, as today's with raw cells.

There a question has no end marker. It is its text, one cell that answers it, and any tests.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator
from copy import copy
from typing import Any

Numbered = tuple[int, Any]  # a cell, with its number in the source notebook

_IGNORE = re.compile(r"\s*(## ?ignore ?##|# ?ignore)\s*(\n|$)", re.I)
_SETTINGS = re.compile(r"^ *``` *\n *BEGIN (QUESTION|ASSIGNMENT) *\n(.*?)^ *``` *$", re.M | re.S)
_MANUAL = re.compile(r"^\s*manual: *(true|yes)\b", re.M | re.I)
_TEST = re.compile(r"\s*(##?\s*(hidden\s*)?test|.*# BEGIN TEST CONFIG)", re.I)
_PUBLIC_HEADING = re.compile(r"\A\s*##?\s*test\b[ #]*\n", re.I)
_SOLUTION = re.compile(r"(<strong>|\*\*)solution:?(</strong>|\*\*)", re.I)


def has_older_questions(cells: list[Any]) -> bool:
    return any(_block(cell)[0] == "QUESTION" for cell in cells)


def with_raw_cells(cells: list[Any]) -> Iterator[Numbered]:
    rest = deque(enumerate(cells, 1))
    while rest:
        number, cell = rest.popleft()
        kind, settings = _block(cell)
        if kind == "ASSIGNMENT":
            settings = re.sub(r"(?m)^seed: *(\d+)", r"seed: {autograder_value: \1}", settings)
            yield number, _changed(cell, f"# ASSIGNMENT CONFIG\n{settings}", "raw")
        elif kind == "QUESTION":
            yield from _question(number, cell, settings, rest)
        elif not (
            _is_written_solution(cell) or _is_hidden_test(cell) or _IGNORE.match(cell.source)
        ):
            yield number, cell


def _question(number: int, cell: Any, settings: str, rest: deque[Numbered]) -> list[Numbered]:
    """Takes its cells from `rest`."""

    def block(name: str, inside: list[Numbered], settings: str = "") -> list[Numbered]:
        begin, end = f"# BEGIN {name}\n{settings}", f"# END {name}"
        edges = [(number, _changed(cell, text, "raw")) for text in (begin, end)]
        return [edges[0], *inside, edges[1]] if inside else []

    def take(is_wanted: Callable[[Any], bool], most: float = float("inf")) -> list[Numbered]:
        taken: list[Numbered] = []
        while rest and most and not _block(following := rest[0][1])[0]:
            if not _IGNORE.match(following.source):
                if not is_wanted(following):
                    break
                most -= 1
                taken.append(rest[0])
            rest.popleft()
        return taken

    # Otter's own handout keeps the settings in a comment, which must not pass for an answer.
    cells = [(number, _changed(cell, _SETTINGS.sub(r"<!--\nBEGIN \1\n\2-->", cell.source)))]
    cells += block("PROMPT", take(_is_prose) if _MANUAL.search(settings) else [])
    cells += block("SOLUTION", take(lambda each: not (_is_test(each) or _is_prose(each)), 1))
    tests = [(n, _changed(c, _PUBLIC_HEADING.sub("", c.source))) for n, c in take(_is_test)]
    return block("QUESTION", cells + block("TESTS", tests), settings)


def _block(cell: Any) -> tuple[str, str]:
    found = _SETTINGS.search(cell.source) if cell.cell_type == "markdown" else None
    return (found[1], found[2]) if found else ("", "")


def _is_test(cell: Any) -> bool:
    return cell.cell_type == "code" and bool(_TEST.match(cell.source))


def _is_hidden_test(cell: Any) -> bool:
    return _is_test(cell) and "hidden" in cell.source.lstrip().partition("\n")[0].lower()


def _is_written_solution(cell: Any) -> bool:
    return cell.cell_type == "markdown" and bool(_SOLUTION.search(cell.source))


def _is_prose(cell: Any) -> bool:
    return cell.cell_type == "markdown" and not _is_written_solution(cell)


def _changed(cell: Any, source: str, kind: str = "") -> Any:
    changed = copy(cell)
    changed.source, changed.cell_type = source, kind or cell.cell_type
    return changed
