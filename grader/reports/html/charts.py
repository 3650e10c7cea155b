"""The geometry of the pages' charts."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import isfinite
from typing import NamedTuple

from markupsafe import Markup, escape

from grader.data.results.model import Curve, Heatmap
from grader.data.values.show import digits_apart
from grader.reports.plain import number
from grader.text import printable

HEAT_LEGEND = ("right", "< 1%", "< 10%", "< 50%", "more")
_HEAT_STEPS = (0.01, 0.1, 0.5)
_ROUNDING = 1e-6  # results stored without values count such errors too

PLOT_WIDTH, PLOT_HEIGHT = 270, 130
_HEADROOM = 3  # a diverging loss may not flatten the expected one to less than this share
_MARGIN = 6  # pixels that keep a flat line off the frame
_CLOSE = 3  # pixels; lines nearer than this look like one
_BINS = 10


class HeatGrid(NamedTuple):
    columns: Sequence[int]
    rows: list[tuple[str, Markup]]  # each one's index, and its table cells
    shown: int
    wrong: int


class Plot(NamedTuple):
    actual: str
    expected: str
    low: str
    high: str
    last_step: int
    summary: str


class Bin(NamedTuple):
    label: str
    scope: str
    students: int
    height: float  # percent of the tallest


def heat_grid(heatmap: Heatmap) -> HeatGrid:
    """A wrong element shows both values. Results stored without values have only the colours."""
    rows, wrong = [], 0
    for r, errors in enumerate(heatmap.rows):
        cells = []
        for c, error in enumerate(errors):
            if not heatmap.actual and error < _ROUNDING:
                error = 0
            level = bisect_right(_HEAT_STEPS, error) + 1 if error else 0
            wrong += level > 0
            text: str = escape(printable(heatmap.actual[r][c])) if heatmap.actual else ""
            if level and heatmap.expected:
                text = f"<b>{text}</b>{escape(printable(heatmap.expected[r][c]))}"
            cells.append(f'<td class="heat{level}">{text}</td>')
        index = heatmap.row_indices[r] if heatmap.row_indices else [r]
        rows.append((", ".join(map(str, index)), Markup("".join(cells))))
    columns = heatmap.column_indices or range(max(map(len, heatmap.rows), default=0))
    return HeatGrid(columns, rows, sum(map(len, heatmap.rows)), wrong)


def plot(curve: Curve) -> Plot:
    expected = [loss for _, loss in _finite(curve.expected)] or [0.0]
    actual = [loss for _, loss in _finite(curve.actual)]
    reach = (_HEADROOM - 1) * (max(map(abs, expected)) or 1)
    # The student's first loss is always on the scale, so that their line is never wholly off it.
    low = min([max(min(expected + actual), min(expected) - reach), *actual[:1]])
    high = max([min(max(expected + actual), max(expected) + reach), *actual[:1]])
    high = high if high > low else low + (abs(low) or 1)
    last_step = max(len(curve.actual), len(curve.expected), 2) - 1

    def height(loss: float) -> float:
        y = _MARGIN + (high - loss) / (high - low) * (PLOT_HEIGHT - 2 * _MARGIN)
        return min(max(y, 0), PLOT_HEIGHT)  # a loss off the scale runs along the frame

    def path(losses: Sequence[float | None]) -> str:
        commands, previous = [], -2
        for step, loss in _finite(losses):
            point = f"{step * PLOT_WIDTH / last_step:.1f} {height(loss):.1f}"
            commands.append(f"L{point}" if step == previous + 1 else f"M{point}h0")
            previous = step
        return "".join(commands)

    summary = _endings(curve)
    if not all(low <= loss <= high for loss in actual):
        summary += " Where your line runs along the edge, it is off the scale."
    elif len(actual) == len(expected) and all(
        abs(height(a) - height(b)) < _CLOSE for a, b in zip(actual, expected)
    ):
        summary += " The lines are so close that yours lies on the expected one."
    return Plot(path(curve.actual), path(curve.expected), *_apart(low, high), last_step, summary)


def bin_of(score: float, max_score: float) -> int:
    """Tenths of the scale, and full marks on their own."""
    return min(max(int(round(_BINS * score / (max_score or 1), 9)), 0), _BINS)


def distribution(scores: Sequence[float], max_score: float) -> list[Bin]:
    """Each bin is named by its lower end."""
    counts = Counter(bin_of(score, max_score) for score in scores)
    tallest = max(counts.values(), default=1)
    edges = [number(max_score * index / _BINS) for index in range(_BINS + 1)]
    names = [(f"{a}+", f"{a} to under {b}") for a, b in pairwise(edges)]
    names.append((edges[-1], "full marks"))
    return [
        Bin(label, scope, counts[index], round(100 * counts[index] / tallest, 1))
        for index, (label, scope) in enumerate(names)
    ]


def _finite(losses: Sequence[float | None]) -> list[tuple[int, float]]:
    return [(step, v) for step, v in enumerate(losses) if v is not None and isfinite(v)]


def _apart(a: float, b: float) -> tuple[str, str]:
    """Both numbers, with enough digits to tell them apart."""
    digits = digits_apart(a, b, least=3)
    return f"{a:.{digits}g}", f"{b:.{digits}g}"


def _endings(curve: Curve) -> str:
    actual, expected = _finite(curve.actual[-1:]), _finite(curve.expected[-1:])
    if not actual or not expected:
        yours, other = (
            f"ends at {last[0][1]:.3g}" if last else "does not stay finite"
            for last in (actual, expected)
        )
    else:
        yours, other = (f"ends at {text}" for text in _apart(actual[0][1], expected[0][1]))
    if yours == other:
        return f"Each line {yours}."
    return f"Yours {yours}; the expected one {other}."
