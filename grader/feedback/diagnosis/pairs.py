"""Many results and their expected values, laid end to end so that one comparison tests them all."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.data.values.compare import FLOOR
from grader.data.values.outputs import Floats
from grader.feedback.diagnosis.samples import Sample

Mask = NDArray[np.bool_]

ROUGHLY = 1e-5  # loose, because many wrong answers also add a small constant


@dataclass(frozen=True)
class Pairs:
    """Each array has an entry for every element of every sample's result."""

    samples: list[Sample]
    actual: Floats
    expected: Floats
    owner: NDArray[np.intp]  # the element's sample
    scale: Floats  # the largest expected magnitude in its array
    rounding: float = 0.0  # the share of that by which the answer's arithmetic may be off

    def only(self, kept: Mask) -> "Pairs":
        arrays: Any = (self.actual, self.expected, self.owner, self.scale)
        return Pairs(self.samples, *(array[kept] for array in arrays), self.rounding)  # type: ignore[call-arg]

    def without(self, term: Floats) -> "Pairs":
        return replace(self, actual=self.actual - term, expected=self.expected - term)

    def near(self, predicted: Any, tolerance: float = ROUGHLY) -> Mask:
        size = np.maximum(np.minimum(self.scale, np.abs(self.actual)), FLOOR)
        noise = self.rounding and self.rounding * np.maximum(self.scale, np.abs(self.actual))
        return np.asarray(np.abs(self.actual - predicted) <= tolerance * size + noise)

    def fit(self, predicted: Any) -> bool:
        return bool(self.near(predicted).all())

    def totals(self, values: Any) -> Floats:
        """The sum of `values` in each sample."""
        return np.bincount(self.owner, values, len(self.samples)).astype(float)

    def cases(self, elements: Mask) -> int:
        """How many samples hold one of these elements."""
        return int(np.count_nonzero(self.totals(elements)))
