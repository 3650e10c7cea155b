"""Finds where in a student's notebook each exercise is tested, as a later cell may rebind a name.

Cell ids and metadata are not used, since editors drop and copy them.
"""

import re
from collections import Counter
from collections.abc import Sequence

from grader.data.source.cell_tests import Landmarks, words_of
from grader.data.source.code import Source
from grader.data.source.statements import Statement


def find_places(
    source: Source, statements: Sequence[Statement], exercises: Sequence[Landmarks]
) -> tuple[list[int], set[int]]:
    """How many statements come before each exercise's tests, and the statements to leave out.

    Those are copies of the tests, which would use the student's objects a second time.
    """
    prose = [(c.number or 0, words_of(c.text)) for c in source.cells if c.kind == "markdown"]
    cells = [each.block.cell or 0 for each in statements]
    found: list[int | None] = []
    left_out: set[int] = set()
    start = 0
    for exercise in exercises:
        words, passed = words_of(exercise.before), cells[start - 1] if start else 0
        border = next((n for n, text in prose if words and n > passed and words in text), None)
        end = sum(cell < border for cell in cells) if border else len(statements)
        copy = _copy(exercise, statements, range(start, end))
        call = re.compile(rf"(\w+\.)?check\(\s*['\"]{re.escape(exercise.name)}['\"]")
        calls = [n for n in range(start, end) if call.match(statements[n].text)]
        if calls and not (copy and cells[calls[-1] - 1] == cells[copy[0]]):
            place: int | None = calls[-1]
        else:
            place = copy[0] if copy else end if border else None
        left_out.update(n for n in copy if not statements[n].names.bound)
        found.append(place)
        start = max(start if place is None else place, copy[-1] + 1 if copy else 0)
    places = [len(statements)]
    for place in reversed(found):
        places.append(places[-1] if place is None else place)
    return places[:0:-1], left_out


def _code_lines(text: str) -> set[str]:
    """Without lines of comments, which count as part of the statement above them."""
    return {line for line in map(str.strip, text.split("\n")) if line[:1] not in ("", "#")}


def _copy(exercise: Landmarks, statements: Sequence[Statement], window: range) -> list[int]:
    """The statements of the public tests that use the answer, in the cell with most of them."""
    lines = _code_lines(exercise.test)
    same = [
        n
        for n in window
        if statements[n].names.read.intersection(exercise.reads)
        and lines.issuperset(_code_lines(statements[n].text))
    ]
    counts = Counter(statements[n].block.cell for n in same)
    tests = [statements[n].block.cell for n in same if "assert" in statements[n].text.lower()]
    best = max(tests, key=counts.__getitem__, default=-1)
    return [n for n in same if statements[n].block.cell == best]
