"""Finds two edits that are right together, from the results that each one gives alone.

Two mistakes in separate terms add up, and two in separate factors multiply. Mending one of them
often brings the result no nearer, so the search would not go on from there.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from grader.data.values.outputs import Floats
from grader.feedback.repair.draft import Draft
from grader.feedback.repair.runner import Candidate
from grader.feedback.repair.screen import as_one_number

_CLOSE = 1e-5  # results come as float32
_MOST = 6  # pairs; if these fail on other calls, a third mistake is the likely reason


class Pairs:
    """For one call. `wrong` is what the student's own code returns."""

    def __init__(self, draft: Draft, wrong: Floats, expected: Floats) -> None:
        self._draft, self._wrong, self._expected = draft, wrong, expected
        self._close = _CLOSE * (np.abs(expected) + np.abs(wrong)).sum()
        self._known = {each.astype(np.float32).tobytes() for each in (wrong, expected)}
        self._candidates: list[Candidate] = []
        self._sums: Floats = np.empty(0)
        self._left = _MOST

    def add(
        self, batch: Sequence[Candidate], results: Sequence[bytes]
    ) -> Iterator[tuple[float, Draft]]:
        """The pairs that these edits complete, each with the sum of its ranks."""
        if not self._left:
            return
        new = {}
        for candidate, result in zip(batch, results):
            if len(result) == 4 * len(self._expected) and result not in self._known:
                self._known.add(result)
                new[result] = candidate
        rows = np.frombuffer(b"".join(new), np.float32).reshape(len(new), len(self._expected))
        sums, expected, wrong = as_one_number(rows), self._expected, self._wrong
        apart = np.minimum(*(np.abs(sums - as_one_number(each)) for each in (wrong, expected)))
        useful = np.flatnonzero(apart > 10 * self._close)
        first, candidates = len(self._candidates), list(new.values())
        self._candidates += [candidates[row] for row in useful.tolist()]
        self._sums = np.append(self._sums, sums[useful])
        rows = rows[useful]
        ratios = np.divide(expected, rows, out=np.ones(rows.shape), where=rows != 0)
        needed = as_one_number(np.stack([wrong + expected - rows, wrong * ratios]))
        fits = (np.abs(needed[..., None] - self._sums) < self._close).any(axis=0)
        for row, other in np.argwhere(np.tril(fits, first - 1))[: self._left].tolist():
            self._left -= 1
            yield from self._joined(self._candidates[first + row], self._candidates[other])

    def _joined(self, one: Candidate, other: Candidate) -> Iterator[tuple[float, Draft]]:
        """The later edit is made first, so that the earlier one keeps its place."""
        early, late = sorted((one, other), key=lambda each: each[2].splices)
        ends = [end for each in (early, late) for splice in each[2].splices for end in splice[:2]]
        if early[1] != late[1] or all(a <= b for a, b in pairwise(ends)):
            yield one[0] + other[0], self._draft.edited(*late[1:]).edited(*early[1:])
