"""Finds edits that are right together with another, from the result that each one gives alone.

Two mistakes in separate terms add up, and two in separate factors multiply. Mending one of them
often brings the result no nearer, so the search would not go on from there.
"""

import numpy as np

from grader.data.values.outputs import Floats

_CLOSE = 1e-6  # results come as float32


class EditPairs:
    """For one call. `wrong` is what the code returns with neither edit."""

    def __init__(self, wrong: Floats, expected: Floats) -> None:
        self._wrong, self._expected = wrong, expected
        self._weights = np.cos(np.arange(len(wrong)))  # they sum a result up as one number
        self._close = _CLOSE * (np.abs(expected) + np.abs(wrong)).sum()
        self._sums = np.array([wrong, expected]) @ self._weights

    def is_completed_by(self, result: bytes) -> bool:
        """Whether an earlier result makes up what this one lacks. A repeated result is not."""
        new = np.frombuffer(result, np.float32).astype(float)
        wrong, expected = self._wrong, self._expected
        if len(new) != len(wrong) or self._is_among(new, self._sums):
            return False
        others, self._sums = self._sums[2:], np.append(self._sums, new @ self._weights)
        scaled = wrong * np.divide(expected, new, out=np.ones(len(new)), where=new != 0)
        return self._is_among(wrong + expected - new, others) or self._is_among(scaled, others)

    def _is_among(self, result: Floats, sums: Floats) -> bool:
        return bool((np.abs(sums - result @ self._weights) < self._close).any())
