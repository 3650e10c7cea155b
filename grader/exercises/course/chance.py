"""Judges random answers by their distribution."""

import math

import numpy as np
from numpy.typing import ArrayLike

FALSE_ALARM = 1e-9


def likely(count: ArrayLike, trials: ArrayLike, chance: ArrayLike) -> bool:
    """Could `count` successes come from independent `trials` with this `chance`?

    Arrays test many counts at once. By the Chernoff bound, a true claim is refused with
    probability under 1e-9, so a check may ask a thousand times and stay under 1e-6.
    """
    k, n, p = np.broadcast_arrays(*(np.asarray(v, float) for v in (count, trials, chance)))
    with np.errstate(all="ignore"):
        surprise = sum(
            np.where(seen > 0, seen * np.log(seen / due), 0.0)
            for seen, due in ((k, n * p), (n - k, n * (1 - p)))
        )
    possible = (k >= 0) & (k <= n)
    return bool(np.all(possible & (surprise <= math.log(2 * max(k.size, 1) / FALSE_ALARM))))
