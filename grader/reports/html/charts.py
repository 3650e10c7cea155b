"""The geometry of the pages' SVG charts."""

from bisect import bisect_right
from collections.abc import Sequence
from math import isfinite
from typing import NamedTuple

from grader.reports.plain import number
from grader.results.model import Curve, Heatmap

HEAT_LEGEND = ("≈ 0", "< 1%", "< 10%", "< 50%", "more")
_HEAT_STEPS = (1e-6, 0.01, 0.1, 0.5)
_HEAT_BOX = (300, 180)
_LARGEST_CELL = 30

PLOT_WIDTH, PLOT_HEIGHT = 270, 130
_HEADROOM = 3  # a diverging loss may not flatten the expected one to less than this share
_BINS = 10


class HeatGrid(NamedTuple):
    rows: int
    columns: int
    width: int
    height: int
    paths: list[str]  # one for each entry of HEAT_LEGEND, in units of a cell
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
    students: int
    height: float  # percent of the tallest


def heat_grid(heatmap: Heatmap) -> HeatGrid:
    cells: list[list[str]] = [[] for _ in HEAT_LEGEND]
    for y, row in enumerate(heatmap.rows):
        for x, error in enumerate(row):
            cells[bisect_right(_HEAT_STEPS, error)].append(f"M{x} {y}h.92v.92h-.92z")
    rows, columns = max(len(heatmap.rows), 1), max([1, *map(len, heatmap.rows)])
    width = min(columns * _LARGEST_CELL, _HEAT_BOX[0])
    height = min(rows * _LARGEST_CELL, _HEAT_BOX[1])
    paths = ["".join(level) for level in cells]
    return HeatGrid(rows, columns, width, height, paths, wrong=sum(map(len, cells[1:])))


def plot(curve: Curve) -> Plot:
    expected = [loss for _, loss in _finite(curve.expected)] or [0.0]
    both = expected + [loss for _, loss in _finite(curve.actual)]
    reach = (_HEADROOM - 1) * (max(map(abs, expected)) or 1)
    low = max(min(0, *both), min(expected) - reach)
    high = min(max(both), max(expected) + reach)
    high = high if high > low else low + 1
    last_step = max(len(curve.actual), len(curve.expected), 2) - 1

    def path(losses: Sequence[float | None]) -> str:
        commands, previous = [], -2
        for step, loss in _finite(losses):
            # A loss off the scale is drawn just outside the frame, which hides it.
            y = min(max((high - loss) / (high - low), -0.1), 1.1) * PLOT_HEIGHT
            point = f"{step * PLOT_WIDTH / last_step:.1f} {y:.1f}"
            commands.append(f"L{point}" if step == previous + 1 else f"M{point}h0")
            previous = step
        return "".join(commands)

    summary = f"Yours {_ending(curve.actual)}; the expected one {_ending(curve.expected)}."
    return Plot(
        path(curve.actual), path(curve.expected), f"{low:.3g}", f"{high:.3g}", last_step, summary
    )


def distribution(scores: Sequence[float], max_score: float) -> list[Bin]:
    """Tenths of the scale, each named by its lower end, and full marks on their own."""
    edges = [max_score * index / _BINS for index in range(_BINS + 1)]
    counts = [0] * len(edges)
    for score in scores:
        counts[max(bisect_right(edges, score) - 1, 0)] += 1
    labels = [f"{number(edge)}+" for edge in edges[:-1]] + [number(max_score)]
    return [Bin(label, n, round(100 * n / max(*counts, 1), 1)) for label, n in zip(labels, counts)]


def _finite(losses: Sequence[float | None]) -> list[tuple[int, float]]:
    return [(step, v) for step, v in enumerate(losses) if v is not None and isfinite(v)]


def _ending(losses: Sequence[float | None]) -> str:
    last = _finite(losses[-1:])
    return f"ends at {last[0][1]:.3g}" if last else "does not stay finite"
