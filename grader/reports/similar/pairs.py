"""Finds the pairs of students who share more than chance explains in their class.

Evidence is the logarithm of how rare something shared is, so that independent pieces add up.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from math import fsum, log

import numpy as np
from msgspec import Struct

from grader.reports.similar.features import (
    COMMENT,
    FLOW,
    MISTAKE,
    NAME,
    OTHER,
    PHRASE,
    SHAPE,
    Feature,
    size_of,
)

_UNSEEN = 5  # classmates imagined beside the real ones, so that a tiny class has rare things too
_MATCH = 0.7  # the share of the shorter answer's rare code that makes two answers match
_LEAST_TOKENS = 5  # in an answer that can count as a match
_LEAST_PHRASES = 30  # in a written answer that can; one right sentence could be anyone's
_MATCHED, _UNMATCHED = log(0.7), log(0.3)  # how often a copier keeps an answer, and does not
_FURTHER = 0.2  # the worth of further rare lines in one answer, which are far from independent
_LOOSE = 0.5  # the worth of comments and mistakes that are shared without the code around them
_A_PHRASE = 0.2  # the worth of each rare phrase in two written answers that match
_FALSE_ALARMS = 0.0003  # sets the threshold; measured false alarms are under 1% of students
_MOST_PARTNERS = 30  # for one student; this still links up all of a larger ring
_PATIENCE = 3  # near neighbours that may be cleared before the search for partners ends


class Match(Struct, frozen=True):
    """One exercise, or the code outside the exercises, that two students wrote alike."""

    part: str
    others: int  # the classmates who have all that these two share in it
    evidence: float


class Pair(Struct, frozen=True):
    students: tuple[str, str]
    evidence: float
    matches: list[Match]  # the strongest first
    answered: int  # the exercises that both have code for
    mistakes: list[str]  # the exercises in which both make the same rare mistake
    comments: int  # the rare lines of comment or text that both have
    shared: frozenset[Feature]  # all of the above, to mark in their code
    written: list[str]  # the questions whose written answers match


class ClassComparison:
    def __init__(self, work: Mapping[str, Collection[Feature]]) -> None:
        """`work` has each student's features, without those of the starter code."""
        self._students = sorted(work)
        ids: dict[Feature, int] = {}
        self._owned = [
            {ids.setdefault(feature, len(ids)) for feature in work[student]}
            for student in self._students
        ]
        self._features = list(ids)
        self._holders: list[list[int]] = [[] for _ in ids]
        self._code: list[dict[str, set[int]]] = []  # each student's statements, by part
        for index, owned in enumerate(self._owned):
            self._code.append(defaultdict(set))
            for id in owned:
                self._holders[id].append(index)
                if (feature := self._features[id]).kind in (SHAPE, FLOW):
                    self._code[index][feature.part].add(id)
        self._phrases = [
            Counter(f.part for f in work[s] if f.kind == PHRASE) for s in self._students
        ]
        self._weights = [self._rarity(len(holders) - 2) for holders in self._holders]
        self._masks = [sum(1 << i for i in h) if len(h) > 1 else 0 for h in self._holders]
        self._sizes = [{p: self._weight(ids) for p, ids in code.items()} for code in self._code]
        self._variety = self._measure_variety()
        self.threshold = log(max(len(self._students), 1) / _FALSE_ALARMS)

    def likely_copies(self) -> list[Pair]:
        """The strongest first."""
        judged: dict[tuple[int, int], Pair | None] = {}
        for a, neighbours in enumerate(self._neighbours()):
            cleared = 0
            for b in neighbours:
                key = min(a, b), max(a, b)
                if key not in judged:
                    pair = self.compare(*key)
                    judged[key] = pair if pair.evidence >= self.threshold else None
                cleared += judged[key] is None
                if cleared == _PATIENCE:
                    break
        return sorted(filter(None, judged.values()), key=lambda p: (-p.evidence, p.students))

    def compare(self, a: int, b: int) -> Pair:
        by_kind: dict[tuple[str, int], set[int]] = defaultdict(set)
        for id in self._owned[a] & self._owned[b]:
            by_kind[self._features[id][:2]].add(id)
        parts = sorted(self._code[a].keys() & self._code[b].keys())
        total, matches, mistakes = 0.0, [], []
        shared: set[int] = set()
        counted: set[frozenset[str]] = set()
        for part in parts:
            code = by_kind[part, SHAPE] | by_kind[part, FLOW]
            mistake = by_kind[part, MISTAKE]
            shorter = min(self._sizes[a][part], self._sizes[b][part])
            if self._weight(code) >= _MATCH * shorter:
                # A placeholder, such as `return None` in every exercise, is no copied answer.
                shapes = frozenset(self._features[id].key for id in by_kind[part, SHAPE])
                if shapes in counted or sum(map(size_of, shapes)) < _LEAST_TOKENS:
                    continue
                counted.add(shapes)
                others = self._others(code | mistake | by_kind[part, NAME])
                evidence = self._evidence(code, others, self._variety[part])
                matches.append(Match(part, others, evidence))
                shared |= code
                total += max(evidence + _MATCHED, 0)
            else:
                total += _UNMATCHED + (_LOOSE * self._weight(mistake) if self._rare(mistake) else 0)
            if self._rare(mistake):
                mistakes.append(part)
        if comments := self._rare(by_kind[OTHER, COMMENT]):
            total += _LOOSE * self._evidence(comments, self._others(comments), 1)
        written = self._written(a, b, by_kind)
        if written:  # Code of their own does not clear two students of copying a text.
            total = max(total, 0) + sum(written.values())
        return Pair(
            (self._students[a], self._students[b]),
            round(total, 1),
            sorted(matches, key=lambda match: -round(match.evidence, 6)),
            sum(part != OTHER for part in parts),
            mistakes,
            len(comments),
            frozenset(self._features[id] for id in shared | comments),
            sorted(written),
        )

    def _written(
        self, a: int, b: int, shared: Mapping[tuple[str, int], set[int]]
    ) -> dict[str, float]:
        """The evidence for each question where half of the shorter answer is shared, and rare."""
        found = {}
        for (question, kind), ids in shared.items():
            if kind == PHRASE and (rare := self._rare(ids)):
                shorter = min(self._phrases[a][question], self._phrases[b][question])
                if 2 * len(rare) >= shorter >= _LEAST_PHRASES:
                    found[question] = self._rarity(self._others(rare)) + _A_PHRASE * len(rare)
        return found

    def _evidence(self, shared: set[int], others: int, variety: float) -> float:
        """How few classmates have all of it. Where nobody has, a long match counts for more."""
        rarity = self._rarity(others)
        return rarity + _FURTHER * variety * max(self._weight(shared) - rarity, 0) / (others + 1)

    def _rarity(self, others: int) -> float:
        return log((len(self._students) + _UNSEEN) / (max(others, 0) + 1))

    def _weight(self, ids: Iterable[int]) -> float:
        return fsum([self._weights[id] for id in ids])

    def _rare(self, ids: set[int]) -> set[int]:
        most = 2 + len(self._students) // 10
        return {id for id in ids if len(self._holders[id]) <= most}

    def _others(self, shared: set[int]) -> int:
        everyone = -1
        for id in shared:
            everyone &= self._masks[id]
        return everyone.bit_count() - 2

    def _measure_variety(self) -> dict[str, float]:
        """How varied each part is, from 0 to 1. Where many have a twin, one more says little."""
        answers: dict[str, Counter[frozenset[int]]] = defaultdict(Counter)
        for code in self._code:
            for part, ids in code.items():
                answers[part][frozenset(ids)] += 1
        # The 2 is for the pair in question, whose own likeness must not count against it.
        return {
            part: min((list(counts.values()).count(1) + 2) / counts.total(), 1) ** 2
            for part, counts in answers.items()
        }

    def _neighbours(self) -> Iterator[list[int]]:
        """For each student, the classmates who share the most that is rare, the nearest first."""
        size = len(self._students)
        arrays = {
            id: np.array(holders)
            for id, holders in enumerate(self._holders)
            if 1 < len(holders) <= size // 2 + _UNSEEN
        }
        lengths = np.sqrt([self._weight(owned) + 1 for owned in self._owned])
        for index, owned in enumerate(self._owned):
            ids = sorted(owned & arrays.keys())
            holders = [arrays[id] for id in ids]
            if not holders:
                yield []
                continue
            weights = np.repeat([self._weights[id] for id in ids], list(map(len, holders)))
            nearness = np.bincount(np.concatenate(holders), weights, size) / lengths
            nearness[index] = 0
            nearest = np.argsort(-nearness.round(6), kind="stable")[:_MOST_PARTNERS]
            yield nearest[nearness[nearest] > 0].tolist()
