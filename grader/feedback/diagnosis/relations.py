"""How wrong values relate to the expected ones: by a factor, an offset or a function.

Only simple constants are quoted, because student code could use others to reveal a hidden input.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from grader.data.values.outputs import Floats
from grader.feedback.diagnosis.finding import Phrase, phrase
from grader.feedback.diagnosis.pairs import ROUGHLY, Pairs
from grader.feedback.diagnosis.samples import ENOUGH, Sample

_LOG_BASES = (2, 10)
_FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "sqrt": np.sqrt,
    "square": np.square,
    "log": np.log,
    "complement": lambda expected: 1 - expected,
    "trunc": np.trunc,
}


class Unit(NamedTuple):
    """A quantity that a result may be off by, such as N or 1 / lr."""

    kind: str  # chooses the sentence
    formula: str  # as Python
    values: Floats  # in each sample
    name: str = ""  # the size or argument that it is made of
    other: str = ""  # the second one, in a ratio


@dataclass
class Units:
    samples: list[Sample]
    left_out: str = ""  # an argument that no unit may be made of

    @cached_property
    def _all(self) -> tuple[list[Unit], Floats]:
        """The simplest come first."""
        one = Unit("one", "1", np.ones(len(self.samples)))
        units = [one, *self._of_sizes(), *self._of_numbers()]
        return units, np.array([unit.values for unit in units])

    def explaining(self, amounts: Floats) -> tuple[Unit, float] | None:
        """The unit that `amounts` are one multiple of, and that multiple. Skips each nan."""
        known = np.isfinite(amounts)
        if known.sum() < ENOUGH:
            return None
        units, values = self._all
        multiples = amounts[known] / values[:, known]
        middle = multiples.mean(axis=1)
        steady = np.flatnonzero(np.ptp(multiples, axis=1) < 10 * ROUGHLY * np.abs(middle))
        return (units[steady[0]], float(middle[steady[0]])) if steady.size else None

    def _of_sizes(self) -> Iterator[Unit]:
        sizes = _columns([sample.call.sizes for sample in self.samples])
        for name, size in sizes.items():
            yield Unit("size", name, size, name)
            yield Unit("per_size", f"1 / {name}", 1 / size, name)
        for name, size in sizes.items():
            yield Unit("ratio", f"{name} / ({name} - 1)", size / (size - 1), name, f"{name} - 1")
        yield from _ratios(sizes)

    def _of_numbers(self) -> Iterator[Unit]:
        numbers = _columns([sample.call.numbers for sample in self.samples])
        numbers.pop(self.left_out, None)
        for name, value in numbers.items():
            yield Unit("per_number", f"1 / {name}", 1 / value, name)
            yield Unit("number", name, value, name)
            yield Unit("number", f"(1 - {name})", 1 - value)
            yield Unit("per_number", f"1 / (1 - {name})", 1 / (1 - value), f"(1 - {name})")
        yield from _ratios(numbers)


def relation(pairs: Pairs, units: Units) -> Phrase | None:
    """A predicate, such as "is 2 times the expected value", for values that are clearly wrong."""
    if pairs.cases(~pairs.near(pairs.expected)) < ENOUGH:
        return None
    if not pairs.actual.any():
        return phrase("zero")
    return factor(pairs, units) or _function(pairs) or _offset(pairs) or _shuffle(pairs)


def factor(pairs: Pairs, units: Units) -> Phrase | None:
    ratios = pairs.totals(pairs.actual * pairs.expected) / pairs.totals(pairs.expected**2)
    if not pairs.fit(pairs.expected * np.nan_to_num(ratios)[pairs.owner]):
        return None
    found = units.explaining(ratios)
    if found is None:
        return None
    unit, multiple = found
    if unit.kind == "one":
        return _constant_factor(multiple)
    predicate = _unit_factor(unit, abs(multiple), pairs.samples[0])
    return phrase("opposite_and", predicate=predicate) if multiple < 0 else predicate


def _constant_factor(multiple: float) -> Phrase | None:
    amount = _simple(abs(multiple))
    if amount == "1":
        return phrase("opposite") if multiple < 0 else None
    for base in _LOG_BASES:
        if math.isclose(multiple, 1 / math.log(base), rel_tol=10 * ROUGHLY):
            return phrase("log_base", base=base)
    if amount:
        return phrase("times", amount="-" * (multiple < 0) + amount)
    return phrase("times_constant", multiple=f"{multiple:.3g}")


def _unit_factor(unit: Unit, multiple: float, shown: Sample) -> Phrase:
    """Only a multiple of 1 is "N times too large": N / 100 may well be less than 1."""
    sizes = shown.call.sizes
    name, other = (
        n if n in sizes and n.isidentifier() else f"`{n}`" for n in (unit.name, unit.other)
    )
    if _simple(multiple) != "1":
        return phrase("unit.and_constant", formula=unit.formula)
    if unit.kind in ("size", "per_size"):
        here = phrase("here", name=name, value=sizes[unit.name])
        return phrase(f"unit.{unit.kind}", name=name, here=here)
    if unit.kind == "ratio":
        return phrase("unit.ratio", formula=unit.formula, name=name, other=other)
    return phrase(f"unit.{unit.kind}", formula=unit.formula, name=unit.name)


def _offset(pairs: Pairs) -> Phrase | None:
    gap = float(np.mean(pairs.actual - pairs.expected))
    if not pairs.fit(pairs.expected + gap):
        return None
    amount = _simple(abs(gap)) or "a fixed amount"
    return phrase("offset", way="high" if gap > 0 else "low", amount=amount)


def _function(pairs: Pairs) -> Phrase | None:
    for name, function in _FUNCTIONS.items():
        if pairs.fit(function(pairs.expected)) and len(np.unique(pairs.expected)) > 1:
            return phrase(f"function.{name}")
    return None


def _shuffle(pairs: Pairs) -> Phrase | None:
    both = (pairs.actual, pairs.expected)
    got, wanted = (each[np.lexsort((each, pairs.owner))] for each in both)
    return phrase("shuffled") if np.allclose(got, wanted) else None


def _columns(rows: list[dict[str, Any]]) -> dict[str, Floats]:
    return {name: np.array([row.get(name, np.nan) for row in rows], float) for name in rows[0]}


def _ratios(columns: dict[str, Floats]) -> Iterator[Unit]:
    for (one, above), (two, below) in permutations(columns.items(), 2):
        yield Unit("ratio", f"{one} / {two}", above / below, one, two)


def _simple(amount: float) -> str:
    """As a small fraction, or empty where it is none."""
    fraction = Fraction(min(amount, 99)).limit_denominator(4)
    close = math.isclose(fraction, amount, rel_tol=10 * ROUGHLY)
    return str(fraction) if close and fraction.numerator <= 10 else ""
