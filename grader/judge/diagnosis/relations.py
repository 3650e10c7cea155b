"""How wrong values relate to the expected ones: by a factor, an offset or a function.

Only simple or well-known constants are quoted, since student code chooses the others.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

import numpy as np

from grader.judge.diagnosis.pairs import ENOUGH, ROUGHLY, Pairs
from grader.judge.diagnosis.samples import Sample
from grader.values.outputs import Floats


class Relation(NamedTuple):
    name: str
    predicate: str  # follows "Your result"


_CONSTANTS = "Check its constants."
_BASES = {1 / math.log(2): "base 2", 1 / math.log(10): "base 10"}
_FUNCTIONS: tuple[tuple[str, Callable[[Floats], Floats], str], ...] = (
    ("the magnitude of", np.abs, "Its sign is lost; look for an `abs`."),
    ("the square root of", np.sqrt, "Look for a root too many, as a norm has."),
    ("the square of", np.square, "Look for a missing root or an extra power."),
    ("the exponential of", np.exp, "Is a log missing?"),
    ("the logarithm of", np.log, "Is there a log too many?"),
    ("the reciprocal of", np.reciprocal, "Is a fraction upside down?"),
    ("1 minus", lambda due: 1 - due, "Are two cases exchanged, or a comparison reversed?"),
    ("the positive part of", lambda due: np.maximum(due, 0), "Negative values are cut to 0."),
    ("the whole part of", np.trunc, "Is it stored in an integer array, or is there a `//`?"),
    ("the floor of", np.floor, "Is there a `//` where `/` is meant?"),
)


@dataclass
class Units:
    """Quantities that a result may be off by, with their value in each sample."""

    samples: list[Sample]

    @cached_property
    def table(self) -> tuple[list[tuple[str, str]], Floats]:
        """Each unit's name and its wording as a factor, simplest first; and a row of values."""
        rows = [("", "", np.ones(len(self.samples))), *self._of_sizes(), *self._of_numbers()]
        return [(name, wording) for name, wording, _ in rows], np.array([row[2] for row in rows])

    def explaining(self, amounts: Floats) -> tuple[str, str, float] | None:
        """The unit that `amounts` are one multiple of, and that multiple. nan is no evidence."""
        known = np.isfinite(amounts)
        if known.sum() < ENOUGH:
            return None
        labels, values = self.table
        multiples = amounts[known] / values[:, known]
        middle = multiples.mean(axis=1)
        steady = np.flatnonzero(np.ptp(multiples, axis=1) < 10 * ROUGHLY * np.abs(middle))
        if not steady.size:
            return None
        name, wording = labels[steady[0]]
        return name, wording, float(middle[steady[0]])

    def _of_sizes(self) -> Iterator[tuple[str, str, Floats]]:
        first = self.samples[0].sizes
        sizes = {n: np.array([s.sizes.get(n, np.nan) for s in self.samples], float) for n in first}
        for name, size in sizes.items():
            here = f" ({name} = {first[name]} here)" if name.isidentifier() else ""
            advice = "Is there a sum where a mean is due?"
            yield name, f"is {name} times too large{here}. {advice}", size
            advice = "Is there a mean where a sum is due, or one division too many?"
            yield f"1/{name}", f"is {name} times too small{here}. {advice}", 1 / size
        for name, size in sizes.items():
            wording = f"is off by a power of {name}. Do you multiply where you should divide?"
            yield f"{name}**2", wording, size**2
            wording = f"is divided by {name} - 1 where {name} is due."
            yield f"{name}/({name} - 1)", wording, size / (size - 1)
            yield f"1/({name} - 1)", f"is divided by {name} - 1 once too often.", 1 / (size - 1)
        for (one, above), (two, below) in permutations(sizes.items(), 2):
            wording = (
                f"is {one} / {two} times what it should be. Do you divide by the right length?"
            )
            yield f"{one}/{two}", wording, above / below

    def _of_numbers(self) -> Iterator[tuple[str, str, Floats]]:
        for name in self.samples[0].numbers:
            value = np.array([s.numbers.get(name, np.nan) for s in self.samples], float)
            yield (
                f"1/{name}",
                f"lacks a factor of {name}, or divides by it once too often.",
                1 / value,
            )
            yield name, f"has an extra factor of {name}, or lacks a division by it.", value
            for power in (2, -2, 4):
                wording = f"is off by a power of {name}. Check what you multiply and divide by."
                yield f"{name}**{power}", wording, value**power
            yield f"1 - {name}", f"has an extra factor of 1 - {name}.", 1 - value
            yield f"1/(1 - {name})", f"lacks a factor of 1 - {name}.", 1 / (1 - value)


def relation(pairs: Pairs, units: Units) -> Relation | None:
    """For values that are clearly wrong."""
    if pairs.cases(~pairs.near(pairs.expected)) < ENOUGH:
        return None
    if not pairs.actual.any():
        return Relation("zero", "is always 0.")
    return factor(pairs, units) or _function(pairs) or _offset(pairs, units) or _shuffle(pairs)


def factor(pairs: Pairs, units: Units) -> Relation | None:
    ratios = pairs.totals(pairs.actual * pairs.expected) / pairs.totals(pairs.expected**2)
    if not pairs.fit(pairs.expected * np.nan_to_num(ratios)[pairs.owner]):
        return None
    found = units.explaining(ratios)
    if found is None:
        return None
    unit, wording, multiple = found
    amount = _simple(abs(multiple))
    name = f"times {'-' * (multiple < 0)}{amount or f'{abs(multiple):.3g}'} {unit}"
    if unit:
        faults = ["has the opposite sign"] * (multiple < 0)
        faults += ["is off by a constant factor"] * (amount != "1")
        return Relation(name, f"{', '.join(faults)} and {wording}" if faults else wording)
    if amount == "1":
        wording = "has the right size but the opposite sign. Look for a missing or extra minus."
        return Relation(name, wording) if multiple < 0 else None
    for constant, base in _BASES.items():
        if math.isclose(multiple, constant, rel_tol=10 * ROUGHLY):
            return Relation(name, f"is what logarithms to {base} give. Natural ones are due.")
    times = f"{'-' * (multiple < 0)}{amount} times" if amount else "the same multiple of"
    return Relation(name, f"is always {times} what it should be. {_CONSTANTS}")


def _offset(pairs: Pairs, units: Units) -> Relation | None:
    gaps = pairs.totals(pairs.actual - pairs.expected) / pairs.totals(None)
    found = units.explaining(gaps) if pairs.fit(pairs.expected + gaps[pairs.owner]) else None
    if found is None:
        return None
    unit, _, multiple = found
    way, amount = "high" if multiple > 0 else "low", _simple(abs(multiple))
    if unit:
        wording = f"off by the same multiple of {unit}."
        advice = "Look for a term that is missing, extra or outside its brackets."
    else:
        wording = f"{amount} too {way}." if amount else f"too {way} by the same amount."
        advice = "Look for a constant term that is missing, extra or inexact."
    return Relation(f"plus {multiple:.3g} {unit}", f"is always {wording} {advice}")


def _function(pairs: Pairs) -> Relation | None:
    for name, function, advice in _FUNCTIONS:
        if pairs.fit(function(pairs.expected)) and len(np.unique(pairs.expected)) > 1:
            return Relation(name, f"is {name} the expected value. {advice}")
    return None


def _shuffle(pairs: Pairs) -> Relation | None:
    got, due = (each[np.lexsort((each, pairs.owner))] for each in (pairs.actual, pairs.expected))
    wording = "holds the right values in the wrong places. Check your indices and their order."
    return Relation("shuffled", wording) if np.allclose(got, due) else None


def _simple(amount: float) -> str:
    """As a small fraction, or empty where it is none."""
    fraction = Fraction(min(amount, 99)).limit_denominator(4)
    close = math.isclose(fraction, amount, rel_tol=10 * ROUGHLY)
    return str(fraction) if close and fraction.numerator <= 10 else ""
