"""Finds where in a student's notebook each exercise is tested, as later cells rebind names."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.data.source.code import Cell, Source
from grader.data.source.scanner import scan


class Landmarks(NamedTuple):
    name: str  # as a pattern, for a call of `check`
    grade_id: str
    test: str  # its public code, of which the notebook may hold a copy
    before: str  # words of the Markdown that follows it
    keeps_order: bool  # without any of these, it runs with the next exercise and not at the end


def words_of(text: str) -> str:
    """A text's words alone, by which it is found whatever an editor did to its spacing."""
    return "".join(f" {word} " for word in re.findall(r"\w+", text))


def cells_of(source: Source) -> Iterator[tuple[Cell, int]]:
    """Each cell, and how many lines are above it. In a script, each statement is a cell."""
    uses = Counter(cell.grade_id for cell in source.cells)
    for cell in source.cells:
        if cell.number is not None:  # a copied cell keeps its id, whatever is then typed in it
            yield cell if uses[cell.grade_id] == 1 else replace(cell, grade_id=""), 0
            continue
        position = line = 0
        while position < len(cell.text):
            text = cell.text[position : scan(cell.text, position)[1]]
            yield Cell(text), line
            position, line = position + len(text), line + text.count("\n")


def find_places(cells: Sequence[Cell], tests: Sequence[Landmarks]) -> tuple[list[int], set[int]]:
    """How many cells run before each exercise's tests, and which cells are copies of tests."""
    code = {n: cell for n, cell in enumerate(cells) if cell.kind == "code"}
    ids = {cell.grade_id: n for n, cell in enumerate(cells) if cell.grade_id}
    lines = {n: _code_lines(cell.text) for n, cell in code.items()}
    prose = [(n, words_of(cell.text)) for n, cell in enumerate(cells) if cell.kind == "markdown"]
    found: list[int | None] = []
    copies, start = set[int](), 0
    for test in tests:
        wanted, words = _code_lines(test.test), words_of(test.before)
        call = re.compile(rf"(?m)^\s*(\w+\.)?check\(.*['\"/]{test.name}(\.py)?['\"]")
        calls = [n for n, cell in code.items() if "check(" in cell.text and call.search(cell.text)]
        exact = [n for n in code if wanted and lines[n] == wanted]
        near = (n for n in code if 2 * len(lines[n] & wanted) > len(wanted) and n >= start)
        border = (n - 1 for n, text in prose if words and n >= start and words in text)
        named = [ids[test.grade_id]] if test.grade_id in ids else []
        clues = [*named, *calls[::-1], *(n for n in exact if n >= start), *border]
        clues = clues or list(near)[-1:]
        copies.update(named or exact)
        found.append(clues[0] + 1 if clues else None)
        start = found[-1] or start
    places, following = [], len(cells)
    for place, test in zip(found[::-1], tests[::-1]):
        following = following if place is None else place
        places.append(following if place is not None or test.keeps_order else len(cells))
    return places[::-1], copies


def _code_lines(text: str) -> set[str]:
    return {line for line in map(str.strip, text.split("\n")) if line[:1] not in ("", "#")}
