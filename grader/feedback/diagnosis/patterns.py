"""Narrows wrong values down to a part, a region or a term of the result, and relates them there."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from grader.data.values.compare import FLOOR, TOLERANCE, largest
from grader.data.values.outputs import Floats, OutputReader
from grader.exercises.cases.mistakes import TERM
from grader.feedback.diagnosis.claims import Claim, fitted
from grader.feedback.diagnosis.finding import Phrase, phrase
from grader.feedback.diagnosis.pairs import Mask, Pairs
from grader.feedback.diagnosis.relations import Units, factor, relation
from grader.feedback.diagnosis.samples import ENOUGH, Evidence

_MOST_PARTS = 8


class Patterns:
    """Each is fitted at once to the shown result and to all ordinary ones of the right form."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence, samples = evidence, evidence.alike
        self._units = Units(samples)
        self._arrays = [
            (owner, path, *pair)
            for owner, sample in enumerate(samples)
            for path, pair in sample.parts.items()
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
        self._wrong = ~self._all.near(self._all.expected, evidence.run.key.exercise.tolerance)
        parts = self._split(paths)
        # By path, the parts that are wrong in the shown sample. Only these are described.
        wrong = ("", *evidence.shown.wrong_paths)
        self._parts = {path: part for path, part in parts.items() if path in wrong}
        self._in_wrong_parts: Mask = np.any([*self._parts.values()], axis=0)
        names = tuple(map(evidence.subject, self._parts))
        self._subject = names[0] if len(names) == 1 else phrase("each", parts=names)
        if len(names) == len(parts):
            self._subject = phrase("result")

    def whole(self) -> Claim | None:
        """One relation that accounts for every wrong value."""
        pairs = self._all.only(self._in_wrong_parts)
        if pairs.fit(pairs.expected) and (pairs.actual == pairs.actual.astype(np.float32)).all():
            return self._statement(phrase("float32"))
        close = (np.abs(pairs.actual - pairs.expected) <= 0.005).all()
        if close and pairs.actual.any() and (pairs.actual == pairs.actual.round(8)).all():
            return self._statement(phrase("rounded"))
        return self._statement(relation(pairs, self._units))

    def nearly_right(self) -> Claim | None:
        error = np.abs(self._all.actual - self._all.expected)
        floor = min(FLOOR, self._all.scale.max(initial=0))
        is_near = (error <= 1e-3 * np.maximum(self._all.scale, floor)).all()
        return self._statement(phrase("inexact") if is_near else None)

    def term(self) -> Claim | None:
        """One term is wrong, or all but one are. The first of these is plainer."""
        recorded = self._evidence.run.key.mistakes
        terms = [(term.name, rest) for term, rest in recorded if term.name.startswith(TERM)]
        found = filter(None, (self._term(name.removeprefix(TERM), rest) for name, rest in terms))
        return min(found, key=lambda c: c.phrase.kind not in ("term", "term_missing"), default=None)

    def region(self) -> Claim | None:
        """Which rows or columns are wrong."""
        if len(self._parts) != 1 or self._all.cases(self._wrong) < ENOUGH:
            return None
        for kind, line, region in self._regions():
            outside = self._in_wrong_parts & ~region
            if self._all.cases(outside) >= ENOUGH and not self._wrong[outside].any():
                return self._statement(phrase(f"region.{kind}", line=line))
        return None

    def each_part(self) -> Iterator[Claim | None]:
        """Parts that are wrong in different ways."""
        for path, part in self._parts.items() if len(self._parts) > 1 else ():
            found = relation(self._all.only(part), self._units)
            yield self._statement(found, self._evidence.subject(path))

    def by_line(self) -> Claim | None:
        """Each row or column is off by a factor of its own."""
        tables = [(got, wanted) for got, wanted in self._faulty if wanted.ndim == 2 and got.all()]
        large = sum(min(wanted.shape) > 2 for _, wanted in tables)
        if len(self._parts) != 1 or len(tables) < len(self._faulty) or large < ENOUGH:
            return None
        for axis, line in ((1, "row"), (0, "column")):
            if all(_is_constant(wanted / got, axis) for got, wanted in tables if got.size):
                return self._statement(phrase("line_factor", line=line))
        return None

    def _statement(self, predicate: Phrase | None, subject: Phrase | None = None) -> Claim | None:
        said = phrase("statement", subject=subject or self._subject, predicate=predicate)
        return fitted(said, self._all.samples) if predicate else None

    def _term(self, argument: str, without: OutputReader) -> Claim | None:
        """`without` holds the first calls' results, less the term proportional to `argument`."""
        recorded = [sample for sample in self._all.samples if sample.place < len(without)]
        if not recorded:
            return None
        early = np.array([sample in recorded for sample in self._all.samples])[self._all.owner]
        rest = np.full(len(early), np.nan)
        rest[early] = np.concatenate([without.numbers(sample.place) for sample in recorded])
        # Later parts go first: an earlier one is often computed from them.
        singly = [(self._evidence.subject(path), part) for path, part in self._parts.items()]
        for subject, part in [(self._subject, self._in_wrong_parts), *reversed(singly)]:
            kept = part & early
            if np.isfinite(rest[kept]).all() and (
                found := self._scaled_term(subject, kept, rest[kept], argument)
            ):
                return fitted(found, recorded)
        return None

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
            # With a factor of `argument`, it would no longer be that term, or the rest.
            if found := factor(wrong, Units(pairs.samples, argument)):
                return phrase(kind, subject=subject, argument=argument, predicate=found)
        return None

    def _regions(self) -> Iterator[tuple[str, str, Mask]]:
        axes = {wanted.ndim for _, wanted in self._faulty}
        lines = ["item"] if axes == {1} else ["row", "column"] if axes == {2} else []
        for axis, line in enumerate(lines):
            index, length = self._along(axis)
            yield "first", line, index == 0
            yield "last", line, index == length - 1
            yield "after_first", line, index > 0
            yield "before_last", line, index < length - 1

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
