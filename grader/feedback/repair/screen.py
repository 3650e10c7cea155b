"""A few small calls, which tell cheaply whether an edited program is right or nearer to it."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from operator import eq
from typing import Any

import numpy as np

from grader.data.values.arguments import decode
from grader.data.values.compare import FLOOR, Mismatch, agrees, conform, leaves
from grader.data.values.outputs import Floats, OutputReader
from grader.exercises.cases.plan import ExercisePlan
from grader.exercises.checks.check_plan import Case, Expectations, FailedCase
from grader.exercises.checks.results import Comparison, Validation

# How near a result is. Above SHAPED, each of its parts adds up to `Probe.step`.
RAISED, MISSHAPEN, SHAPED, CHANGES_ARGUMENTS, RIGHT = 0.0, 0.1, 0.3, 0.95, 1.0

_ORDINARY, _FAILING = 7, 4  # calls of each sort in a screen
_MOST_PARTS = 8
_SMALL = 3000  # bytes of arguments


class Probe:
    """One call of the batch."""

    def __init__(
        self,
        key: Expectations,
        case: Case,
        check: Comparison | Validation | None,
        lengths: Collection[int],
    ) -> None:
        self.place, self.is_ordinary = case.calls[0], case.ordinary
        self._key, self._case, self._check = key, case, check
        call = key.calls[self.place]
        self.uses_defaults = len(key.arguments(call)) > len(decode(call))
        # Where many results are right, that of a call without a check only tells edits apart.
        self.is_loose = isinstance(check, Validation) or not (check or key.exercise.is_unique)
        own = check and case.expected
        reader, at = (key.reader(own), 0) if own else (key.expected, self.place)
        self._reader, self._at = reader, at
        self._layout, self.expected = reader.layouts[at], reader.numbers(at)
        self._is_tuple = isinstance(reader[at], tuple)
        tolerance, floor = key.exercise.tolerance, FLOOR
        if isinstance(check, Comparison):
            tolerance, floor = check.tolerance, check.floor
        self._scales = np.maximum(reader.scales[reader.offsets[at] : reader.offsets[at + 1]], floor)
        self._allowed = tolerance * self._scales
        sizes = [leaf.size for _, leaf in leaves(reader[at]) if leaf.size]
        self._parts = [slice(*ends) for ends in pairwise([0, *accumulate(sizes)])][:_MOST_PARTS]
        self.step = 0.55 / max(len(self._parts), 1)
        counts = [length**power for length in lengths if length for power in (1, -1)]
        self._usual_factors = np.outer([1, 2, 0.5], [1, *counts]).ravel()

    def nearness(
        self, results: OutputReader, places: range, changed: Collection[int], finely: bool
    ) -> Floats:
        """For each of those results of this call. Unless `finely`, all wrong values score alike."""
        layouts, scores = results.layouts, np.full(len(places), MISSHAPEN)
        fitting, fits = [], {repr(self._layout): True}
        for row, place in enumerate(places):
            layout = layouts[place]
            if layout is False:
                at = results[place].location  # a later error may be a second mistake
                scores[row] = RAISED + (min(max(at.line, 0), 90) / 1000 if at else 0)
            elif layout == self._layout:
                fitting.append(row)
            elif results.offsets[place + 1] - results.offsets[place] == len(self.expected):
                if (form := repr(layout)) not in fits:
                    fits[form] = self._conforms(results[place])
                fitting += [row] * fits[form]
            if self._is_tuple and type(layout) is list and len(layout) == len(self._layout):
                scores[row] += sum(map(eq, layout[1:], self._layout[1:])) / len(layout) / 10
        if self.is_loose:
            for row in np.flatnonzero(scores >= MISSHAPEN).tolist():
                fails = isinstance(self._check, Validation) and self._check.judge_result(
                    self._key, self._case, {self.place: results[places[row]]}.__getitem__
                )
                scores[row] = RIGHT if not fails else SHAPED if row in fitting else MISSHAPEN
        elif fitting:
            starts = np.array([results.offsets[places[row]] for row in fitting])
            scores[fitting] = self._by_value(
                results.data[starts[:, None] + np.arange(len(self.expected))], finely
            )
        for row, place in enumerate(places) if changed else ():
            if place in changed:
                scores[row] = min(scores[row], CHANGES_ARGUMENTS)
        return scores

    def wrong_parts(self, result: Any, score: float) -> set[str]:
        """Their paths, such as `[1]['W']`."""
        if score >= CHANGES_ARGUMENTS:
            return set()
        expected = self._reader[self._at]
        wrong = set(_wrong_parts(None if self.is_loose else result, expected, ""))
        return wrong or set(_wrong_parts(None, expected, "")) or {""}

    @property
    def returns(self) -> Any:
        return self._reader[self._at]

    def _by_value(self, rows: Floats, finely: bool) -> Floats:
        expected = self.expected
        errors = np.abs(rows - expected)
        right = (errors <= self._allowed) | (rows == expected)
        if not finely or right.all():
            return np.where(right.all(axis=1), RIGHT, SHAPED)
        closeness = 0.15 / (1 + np.fmin(errors / self._scales, 1e3))
        if self._is_whole:
            total = (closeness + 0.1 * right).mean(axis=1)
        else:
            total = 0
            for part in self._parts:
                partly = (closeness[:, part] + 0.45 * right[:, part]).mean(axis=1)
                partly = np.maximum(self._as_a_multiple(rows, part), partly)
                total = total + np.where(right[:, part].all(axis=1), 1, partly)
        return np.where(right.all(axis=1), RIGHT, np.minimum(SHAPED + self.step * total, 0.94))

    def _as_a_multiple(self, rows: Floats, part: slice) -> Any:
        """How near it is for being one: 0 if it is none, and most if the factor is a usual one."""
        rows, expected = rows[:, part], self.expected[part]
        ratios = rows @ expected / (expected @ expected)
        is_usual = (np.abs(np.abs(ratios)[:, None] / self._usual_factors - 1) < 1e-9).any(axis=1)
        if len(expected) == 1:
            return 0.7 * is_usual
        fits = (np.abs(rows - ratios[:, None] * expected) <= self._allowed[part]).all(axis=1)
        return fits * (np.abs(ratios) > 1e-6) * (0.45 + 0.25 * is_usual)

    @cached_property
    def _is_whole(self) -> bool:
        """Whole numbers are often equal by chance."""
        return bool((self.expected == self.expected.round()).all())

    def _conforms(self, result: Any) -> bool:
        try:
            conform(result, self._reader[self._at])
        except Mismatch:
            return False
        return True


class ScreeningCases:
    """All that an exercise offers. They hold nothing of a student's, so a class shares them."""

    def __init__(self, key: Expectations, plan: ExercisePlan) -> None:
        self._key, self._plan = key, plan
        self._cases = dict(self._usable_cases())
        self._made: dict[int, Probe] = {}
        # Those that say most about a mistake come first.
        self.ranks = {place: self._rank(place) for place in self._cases}
        ordinary = (place for place, (case, _) in self._cases.items() if case.ordinary)
        small = (place for place in ordinary if len(key.calls[place]) < _SMALL)
        self.small = sorted(small, key=self.ranks.__getitem__)

    def __getitem__(self, place: int) -> Probe:
        if place not in self._made:
            lengths = self._plan.sizes[place].values()
            self._made[place] = Probe(self._key, *self._cases[place], lengths)
        return self._made[place]

    def _rank(self, place: int) -> tuple[bool, int, int]:
        """Lengths of 1, and equal lengths, hide mistakes. Large inputs are slow."""
        lengths = list(self._plan.sizes[place].values())
        hiding = len(lengths) - len({length for length in lengths if length > 1})
        adjacent = any(length + 1 in lengths for length in lengths)  # as with an added bias
        plainness = 2 * hiding + (max(lengths, default=3) < 3) + adjacent
        return not self._cases[place][0].ordinary, plainness, len(self._key.calls[place])

    def _usable_cases(self) -> Iterator[tuple[int, tuple[Case, Comparison | Validation | None]]]:
        """A later entry for a place wins."""
        for check in self._plan.checks:
            if check.about_results and not isinstance(check, Comparison):
                for case in check.cases:
                    yield from ((place, (Case([place], False), None)) for place in case.calls)
        for check in self._plan.checks[::-1]:
            if isinstance(check, Comparison | Validation):
                yield from ((case.calls[0], (case, check)) for case in check.cases)


class Screen:
    """The probes of one search."""

    def __init__(self, every: ScreeningCases) -> None:
        self._every, small = every, every.small
        self.probes = [every[p] for p in small[:2] + small[2 :: len(small) // (_ORDINARY - 2) + 1]]

    def add_failures(self, failures: list[FailedCase], differing: Collection[int]) -> None:
        """So that no later edit which fails in the same way needs a full proof."""
        places = [place for place in self._every.small if place in differing][:1]
        for failure in failures[:_FAILING]:
            calls = failure.case.calls
            places += ([place for place in calls if place in differing] or calls)[:1]
        ranks = self._every.ranks
        places = [*(probe.place for probe in self.probes), *filter(ranks.__contains__, places)]
        self.probes = [self._every[p] for p in sorted(dict.fromkeys(places), key=ranks.__getitem__)]


def _wrong_parts(result: Any, expected: Any, path: str) -> Iterator[str]:
    if isinstance(expected, dict | tuple):
        items = dict(expected if isinstance(expected, dict) else enumerate(expected))
        has_items = isinstance(result, tuple) or (isinstance(result, np.ndarray) and result.ndim)
        given = result if isinstance(result, dict) else dict(enumerate(result if has_items else ()))
        for key, item in items.items():
            yield from _wrong_parts(given.get(key), item, f"{path}[{key!r}]")
    elif expected is not None and (result is None or not agrees(result, expected)):
        yield path
