"""Names the place where code is stuck, so that one endless loop does not cost every time limit."""

import math
import re
from collections.abc import Iterator, Mapping
from types import FrameType

from grader.data.source.blocks import Block

_LOOP = re.compile(r"\s*(for|while)\b")
_MOST_PLACES = 8
_LONGEST = 1000


def places_of(frame: FrameType | None, blocks: Mapping[str, Block], call: bytes) -> list[str]:
    """The student's deepest line, and each loop that is running, as text.

    The numbers that such a text was called with are part of its name: `wait(1000)` says
    nothing about `wait(0.5)`. So is the `call`, which is empty for the first of a batch. Code that
    got through earlier calls may be stuck on that one input alone.
    """
    places: list[str] = []
    while frame and len(places) < _MOST_PLACES:
        code = frame.f_code
        if block := blocks.get(code.co_filename):
            lines, index = block.text.split("\n"), (frame.f_lineno or 1) - block.offset - 1
            given = {
                name: frame.f_locals.get(name) for name in code.co_varnames[: code.co_argcount]
            }
            for text in [*([] if places else lines[index : index + 1]), *_loops(lines, index)]:
                words = re.findall(r"\w+", text)
                numbers = [v for k, v in given.items() if k in words and type(v) in (int, float)]
                places.append(f"{hash(call)} {numbers} {' '.join(text.split())}"[:_LONGEST])
        frame = frame.f_back
    return places[:_MOST_PLACES]


def _loops(lines: list[str], index: int) -> Iterator[str]:
    """The whole text of each loop around a line, going by the indents."""
    indents = [len(line) - len(line.lstrip()) if line.strip() else math.inf for line in lines]
    least = math.inf
    for start in range(min(index, len(lines) - 1), -1, -1):
        if indents[start] < least:
            least = indents[start]
            if _LOOP.match(lines[start]):
                after = range(start + 1, len(lines))
                yield "\n".join(
                    lines[start : next((n for n in after if indents[n] <= least), None)]
                )
