"""What the student's variables hold, line by line, on the input that their report shows."""

from collections.abc import Mapping

from grader.data.source.blocks import Block
from grader.feedback.repair.runner import Runner
from grader.text import printable

_LINES = 400  # that are followed
_FIRST, _LAST = 7, 4  # steps that are shown
_LONGEST = 120  # characters of one step


def trace(runner: Runner, place: int, blocks: Mapping[str, Block]) -> list[str]:
    """Empty for code so short that its result says it all."""
    survey = runner.try_out([()], [(0, "")], [place], _LINES, is_traced=True).survey
    steps = survey.trace if survey else []
    rows = [
        f"line {blocks[step.filename].locate(step.line).line}: {printable(step.outcome)[:_LONGEST]}"
        for step in steps[:_LINES]
    ]
    if len(rows) > _FIRST + _LAST + 1:
        has_ended = steps[-1].is_last
        rows[_FIRST:] = ["...", *rows[-_LAST:]] if has_ended else [*rows[_FIRST:][:_LAST], "..."]
    return rows if len(rows) > 1 else []
