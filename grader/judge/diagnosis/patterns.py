"""Narrows wrong values down to a part, a region or a term of the result, and relates them there."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from grader.judge.diagnosis.finding import Finding, listed
from grader.judge.diagnosis.pairs import ENOUGH, Mask, Pairs
from grader.judge.diagnosis.relations import Relation, Units, factor, relation
from grader.judge.diagnosis.samples import Sample
from grader.values.compare import FLOOR, conform, largest, leaves
from grader.values.outputs import Floats, OutputReader

_MOST_PARTS = 8


class Patterns:
    """For ordinary cases whose results have the right form."""

    def __init__(self, samples: list[Sample], tolerance: float) -> None:
        self._units = Units(samples)
        self._arrays = [
            (owner, path, got, due)
            for owner, s in enumerate(samples)
            for (path, got), (_, due) in zip(
                leaves(conform(s.actual, s.expected)), leaves(s.expected)
            )
        ]
        owners, paths, actual, expected = zip(*self._arrays)
        self._counts = [due.size for due in expected]
        self._all = Pairs(
            samples,
            np.concatenate(actual, axis=None),
            np.concatenate(expected, axis=None),
            self._spread(owners),
            self._spread([largest(due) for due in expected]),
        )
        off = np.abs(self._all.actual - self._all.expected)
        self._wrong = ~(off <= tolerance * np.maximum(self._all.scale, FLOOR))
        self._wrong &= self._all.actual != self._all.expected
        names = list(dict.fromkeys(paths))
        fixed = len(names) <= _MOST_PARTS and len(paths) == len(names) * len(samples)
        places = self._spread(paths)
        nowhere = np.zeros_like(self._wrong)
        parts = {f"result{n}": places == n for n in names} if fixed else {"result": ~nowhere}
        self._parts = {name: part for name, part in parts.items() if self._wrong[part].any()}
        self._some = len(self._parts) < len(parts)
        self._within: Mask = np.any([nowhere, *self._parts.values()], axis=0)  # the wrong parts
        self._subject = listed(list(self._parts)) if self._some else "result"

    def whole(self) -> Finding | None:
        """One relation that accounts for every wrong value."""
        pairs = self._all.only(self._within)
        if not np.isfinite(pairs.actual[np.isfinite(pairs.expected)]).all():
            advice = "Look for 0 / 0, or a log or root of a negative number."
            return self._finding("not finite", f"holds nan or inf on ordinary inputs. {advice}")
        if pairs.fit(pairs.expected) and (pairs.actual == pairs.actual.astype(np.float32)).all():
            return self._finding("float32", "has only float32 precision. Keep arrays in float64.")
        close = (np.abs(pairs.actual - pairs.expected) <= 0.005).all()
        if close and pairs.actual.any() and (pairs.actual == pairs.actual.round(8)).all():
            return self._finding("rounded", "is rounded. Return every digit.")
        found = relation(pairs, self._units)
        return self._finding(*found) if found else None

    def nearly_right(self) -> bool:
        error = np.abs(self._all.actual - self._all.expected)
        floor = min(FLOOR, self._all.scale.max(initial=0))
        return bool((error <= 1e-3 * np.maximum(self._all.scale, floor)).all())

    def term(self, argument: str, without: OutputReader) -> Finding | None:
        """`without` holds the first calls' results, less the term proportional to `argument`."""
        places = [sample.place for sample in self._all.samples]
        early = np.array(places)[self._all.owner] < len(without)
        rest = np.full(len(early), np.nan)
        rest[early] = np.concatenate([without.numbers(p) for p in places if p < len(without)])
        # A later part is often the state from which an earlier one is worked out.
        for name, part in {
            self._subject: self._within,
            **dict(reversed(self._parts.items())),
        }.items():
            kept = part & early
            if np.isfinite(rest[kept]).all() and (
                found := self._scaled_term(kept, rest[kept], argument)
            ):
                sentence = f"The part of your {name} that {found[0]} scale with `{argument}`"
                return Finding(f"{sentence} {found[1].name}", f"{sentence} {found[1].predicate}")
        return None

    def _scaled_term(self, kept: Mask, rest: Floats, argument: str) -> tuple[str, Relation] | None:
        pairs = self._all.only(kept)
        if pairs.cases(~pairs.near(pairs.expected)) < ENOUGH or pairs.fit(0):
            return None
        for which, other in (("should", rest), ("should not", pairs.expected - rest)):
            term = pairs.less(other)
            found = Relation("missing", "is missing.") if term.fit(0) else factor(term, self._units)
            if found and (other is rest or f"`{argument}`" not in found.name):
                return which, found
        return None

    def region(self) -> tuple[Finding | None, bool]:
        """The elements to which the wrong values keep, and whether it says how they are wrong."""
        if len(self._parts) != 1 or self._all.cases(self._wrong) < ENOUGH:
            return None, False
        for name, region in self._regions():
            outside = self._within & ~region
            if self._all.cases(outside) >= ENOUGH and not self._wrong[outside].any():
                found = relation(self._all.only(self._within & region), self._units)
                opening = f"Your {self._subject} is wrong only {name}"
                more = f", where it {found.predicate}" if found else "."
                return Finding(f"{opening} {found and found.name}", opening + more), bool(found)
        return self._by_line(), False

    def each_part(self) -> Finding | None:
        """Parts that are wrong in different ways."""
        for name, part in self._parts.items() if len(self._parts) > 1 else ():
            if found := relation(self._all.only(part), self._units):
                others = listed([other for other in self._parts if other != name])
                sentence = f"Your {name} {found.predicate} Then look at {others}."
                return Finding(f"{found.name} {name} and more", sentence)
        return None

    def wrong_parts(self) -> Finding | None:
        if not self._some or not self._parts:
            return None
        verb = "is" if len(self._parts) == 1 else "are"
        return Finding(f"only {self._subject}", f"Only {self._subject} {verb} wrong.")

    def _finding(self, name: str, predicate: str) -> Finding:
        only = self.wrong_parts()
        subject = "Your result" if not only else "It" if len(self._parts) == 1 else "Each"
        opening = f"{only.sentence} " if only else ""
        return Finding(f"{name} {self._subject}", f"{opening}{subject} {predicate}")

    def _regions(self) -> Iterator[tuple[str, Mask]]:
        shapes = [due.shape for *_, due in self._faulty]
        axes = {len(shape) for shape in shapes}
        if axes in ({1}, {2}):
            for axis, line in enumerate(["element"] if axes == {1} else ["row", "column"]):
                index, length = self._along(axis)
                yield f"in its first {line}", index == 0
                yield f"in its last {line}", index == length - 1
                yield f"in its second {line}", index == 1
                yield f"after its first {line}", index > 0
        for sign, word in ((-1, "negative"), (1, "positive"), (0, "0")):
            yield f"in elements that should be {word}", np.sign(self._all.expected) == sign

    def _by_line(self) -> Finding | None:
        """Each row or column is off by a factor or an amount of its own."""
        tables = [(got, due) for *_, got, due in self._faulty if due.ndim == 2]
        if len(tables) < len(self._faulty) or sum(min(d.shape) > 2 for _, d in tables) < ENOUGH:
            return None
        for axis, line in ((1, "row"), (0, "column")):
            if all(_level(got - due, axis) for got, due in tables):
                fault = f"Check the term that a whole {line} shares."
                return self._finding(
                    f"{line} offset", f"is off by one amount in each {line}. {fault}"
                )
            if all(got.all() and _level(due / got, axis) for got, due in tables):
                fault = f"Check what a whole {line} is multiplied or divided by."
                return self._finding(
                    f"{line} factor", f"is off by one factor in each {line}. {fault}"
                )
        return None

    @cached_property
    def _faulty(self) -> list[tuple[int, str, Floats, Floats]]:
        return [each for each in self._arrays if f"result{each[1]}" in self._parts]

    def _along(self, axis: int) -> tuple[Any, Any]:
        """Each element's index on an axis of its own array, and that axis's length."""
        shapes = [(*due.shape, 1, 1) for *_, due in self._arrays]
        strides = self._spread([np.prod(shape[axis + 1 :]) for shape in shapes])
        lengths = self._spread([shape[axis] for shape in shapes])
        starts = self._spread(np.cumsum(self._counts) - self._counts)
        return (np.arange(len(starts)) - starts) // strides % lengths, lengths

    def _spread(self, by_array: Any) -> Any:
        return np.repeat(by_array, self._counts)


def _level(table: Floats, axis: int) -> bool:
    return bool((np.ptp(table, axis=axis) <= 1e-7 * np.abs(table).max(axis=axis) + 1e-12).all())
