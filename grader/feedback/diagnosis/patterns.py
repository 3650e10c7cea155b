"""Narrows wrong values down to a part, a region or a term of the result, and relates them there."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from grader.data.values.compare import FLOOR, TOLERANCE, conform, largest, leaves
from grader.data.values.outputs import Floats, OutputReader
from grader.feedback.diagnosis.finding import Phrase, phrase
from grader.feedback.diagnosis.pairs import Mask, Pairs
from grader.feedback.diagnosis.relations import Units, factor, relation
from grader.feedback.diagnosis.samples import ENOUGH, Evidence, Outcome, Sample

_MOST_PARTS = 8


class Patterns:
    """For ordinary cases whose results have the right form. The first sample is the shown one."""

    def __init__(self, evidence: Evidence, samples: list[Sample]) -> None:
        self._evidence = evidence
        self._units = Units(samples)
        self._arrays = [
            (owner, path, got, wanted)
            for owner, s in enumerate(samples)
            for (path, got), (_, wanted) in zip(
                leaves(conform(s.actual, s.expected)), leaves(s.expected)
            )
        ]
        owners, paths, actual, expected = zip(*self._arrays)
        self._counts = [wanted.size for wanted in expected]
        self._all = Pairs(
            samples,
            np.concatenate(actual, axis=None),
            np.concatenate(expected, axis=None),
            self._per_element(owners),
            self._per_element([largest(wanted) for wanted in expected]),
            1e-5 * (evidence.run.key.exercise.usual_tolerance > TOLERANCE),
        )
        errors = np.abs(self._all.actual - self._all.expected)
        allowed = evidence.run.key.exercise.tolerance * np.maximum(self._all.scale, FLOOR)
        self._wrong = ~(errors <= allowed) & (self._all.actual != self._all.expected)
        self._wrong_as_shown = self._wrong & (self._all.owner == 0)
        parts = self._split(paths)
        # By path, the parts that are wrong in the shown sample. Only these are described.
        self._parts = {p: part for p, part in parts.items() if self._wrong_as_shown[part].any()}
        self._some_parts = len(self._parts) < len(parts)
        self._in_wrong_parts: Mask = np.any([self._wrong_as_shown, *self._parts.values()], axis=0)

    def whole(self) -> list[Phrase]:
        """One relation that accounts for every wrong value."""
        pairs = self._all.only(self._in_wrong_parts)
        if not self._parts:
            return []
        if self._evidence.shown.outcome is Outcome.NOT_FINITE:
            broken = (self._all.owner == 0) & np.isfinite(self._all.expected)
            broken &= ~np.isfinite(self._all.actual)
            paths = [path for path, part in self._parts.items() if broken[part].any()]
            subject = self._evidence.subject(paths[0] if len(paths) == 1 else "")
            return [phrase("statement", subject=subject, predicate=phrase("not_finite"))]
        if pairs.fit(pairs.expected) and (pairs.actual == pairs.actual.astype(np.float32)).all():
            return self._statement(phrase("float32"))
        close = (np.abs(pairs.actual - pairs.expected) <= 0.005).all()
        if close and pairs.actual.any() and (pairs.actual == pairs.actual.round(8)).all():
            return self._statement(phrase("rounded"))
        found = relation(pairs, self._units)
        return self._statement(found) if found else []

    def nearly_right(self) -> Phrase | None:
        error = np.abs(self._all.actual - self._all.expected)
        floor = min(FLOOR, self._all.scale.max(initial=0))
        if not (error <= 1e-3 * np.maximum(self._all.scale, floor)).all():
            return None
        kind = "inexact_gradient" if self._evidence.run.key.exercise.gradients else "inexact"
        return phrase(kind, subject=self._subject)

    def term(self, argument: str, without: OutputReader) -> Phrase | None:
        """`without` holds the first calls' results, less the term proportional to `argument`."""
        recorded = [sample.place < len(without) for sample in self._all.samples]
        if not any(recorded):
            return None
        early = np.array(recorded)[self._all.owner]
        rest = np.full(len(early), np.nan)
        places = [sample.place for sample in self._all.samples if sample.place < len(without)]
        rest[early] = np.concatenate([without.numbers(place) for place in places])
        # Later parts go first: an earlier one is often computed from them, as w is from v.
        singly = [(self._evidence.subject(path), part) for path, part in self._parts.items()]
        for subject, part in [(self._subject, self._in_wrong_parts), *reversed(singly)]:
            kept = part & early
            if np.isfinite(rest[kept]).all() and (
                found := self._scaled_term(subject, kept, rest[kept], argument)
            ):
                return found
        return None

    def region(self) -> tuple[Phrase | None, Phrase | None]:
        """Which elements are wrong, and how or why they are, each as far as it is known."""
        if len(self._parts) != 1 or self._all.cases(self._wrong) < ENOUGH:
            return None, None
        for name, region in self._regions():
            outside = self._in_wrong_parts & ~region
            if self._all.cases(outside) >= ENOUGH and not self._wrong[outside].any():
                where = phrase("region", subject=self._subject, region=name)
                found = relation(self._all.only(self._in_wrong_parts & region), self._units)
                if name.kind == "region.before_last" and (not found or found.kind == "zero"):
                    return where, phrase("after_the_loop")
                return where, found and phrase("region.how", predicate=found)
        return None, None

    def each_part(self) -> list[Phrase]:
        """Parts that are wrong in different ways."""
        subject = self._evidence.subject
        for path, part in self._parts.items() if len(self._parts) > 1 else ():
            if found := relation(self._all.only(part), self._units):
                others = tuple(subject(other) for other in self._parts if other != path)
                first = phrase("statement", subject=subject(path), predicate=found)
                return [first, phrase("then_parts", parts=others)]
        return []

    def by_line(self) -> list[Phrase]:
        """Each row or column is off by a factor or an amount of its own."""
        tables = [(got, wanted) for got, wanted in self._faulty if wanted.ndim == 2 and wanted.size]
        large = sum(min(wanted.shape) > 2 for _, wanted in tables)
        if len(self._parts) != 1 or len(tables) < len(self._faulty) or large < ENOUGH:
            return []
        for axis, line in ((1, "row"), (0, "column")):
            if all(_is_constant(got - wanted, axis) for got, wanted in tables):
                return self._statement(phrase("line_offset", line=line))
            if all(got.all() and _is_constant(wanted / got, axis) for got, wanted in tables):
                return self._statement(phrase("line_factor", line=line))
        return []

    def wrong_parts(self) -> Phrase | None:
        if not self._some_parts or not self._parts:
            return None
        others = self._evidence.run.reshaped or self._wrong[~self._in_wrong_parts].any()
        only = "" if others else "only_"
        parts = tuple(map(self._evidence.subject, self._parts))
        return phrase(f"{only}part" if len(parts) == 1 else f"{only}parts", parts=parts)

    @cached_property
    def _subject(self) -> Phrase:
        one_part = self._some_parts and len(self._parts) == 1
        return self._evidence.subject(next(iter(self._parts)) if one_part else "")

    def _split(self, paths: tuple[str, ...]) -> dict[str, Mask]:
        """The elements of each part. A result whose parts vary with the input counts as one."""
        distinct = list(dict.fromkeys(paths))
        if len(distinct) > _MOST_PARTS or len(paths) != len(distinct) * len(self._all.samples):
            return {"": np.ones_like(self._wrong)}
        by_element = self._per_element(paths)
        return {path: by_element == path for path in distinct}

    def _scaled_term(
        self, subject: Phrase, kept: Mask, rest: Floats, argument: str
    ) -> Phrase | None:
        pairs = self._all.only(kept)
        if pairs.cases(~pairs.near(pairs.expected)) < ENOUGH or pairs.fit(0):
            return None
        if np.array_equal(pairs.expected, rest):
            return None  # this part has no such term
        for kind, right in (("term", rest), ("other_terms", pairs.expected - rest)):
            wrong = pairs.without(right)
            if wrong.fit(0):
                return phrase(f"{kind}_missing", subject=subject, argument=argument)
            # A factor of `argument` on the other terms would make them a term with `argument`.
            units = self._units if kind == "term" else self._units.without(argument)
            if found := factor(wrong, units):
                return phrase(kind, subject=subject, argument=argument, predicate=found)
        return None

    def _statement(self, predicate: Phrase) -> list[Phrase]:
        parts = self.wrong_parts()
        subject = phrase("result" if not parts else "it" if len(self._parts) == 1 else "each")
        statement = phrase("statement", subject=subject, predicate=predicate)
        return [parts, statement] if parts else [statement]

    def _regions(self) -> Iterator[tuple[Phrase, Mask]]:
        axes = {wanted.ndim for _, wanted in self._faulty}
        if axes in ({1}, {2}):
            for axis, line in enumerate(["item"] if axes == {1} else ["row", "column"]):
                index, length = self._along(axis)
                yield phrase("region.first", line=line), index == 0
                yield phrase("region.last", line=line), index == length - 1
                yield phrase("region.second", line=line), index == 1
                yield phrase("region.after_first", line=line), index > 0
                yield phrase("region.before_last", line=line), index < length - 1
        if axes and 0 not in axes:  # one number has no regions
            for sign, word in ((-1, "negative"), (1, "positive"), (0, "0")):
                yield phrase("region.sign", sign=word), np.sign(self._all.expected) == sign

    @cached_property
    def _faulty(self) -> list[tuple[Floats, Floats]]:
        """The student's and the expected array, for each wrong part of each sample."""
        return [(got, wanted) for _, path, got, wanted in self._arrays if path in self._parts]

    def _along(self, axis: int) -> tuple[Any, Any]:
        """Each element's index on an axis of its own array, and that axis's length."""
        shapes = [(*wanted.shape, 1, 1) for *_, wanted in self._arrays]
        strides = self._per_element([np.prod(shape[axis + 1 :]) for shape in shapes])
        lengths = self._per_element([shape[axis] for shape in shapes])
        starts = self._per_element(np.cumsum(self._counts) - self._counts)
        return (np.arange(len(starts)) - starts) // strides % lengths, lengths

    def _per_element(self, by_array: Any) -> Any:
        return np.repeat(by_array, self._counts)


def _is_constant(table: Floats, axis: int) -> bool:
    return bool((np.ptp(table, axis=axis) <= 1e-6 * np.abs(table).max(axis=axis) + 1e-12).all())
