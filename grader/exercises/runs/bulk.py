"""Finds, in one comparison, the few results that need a closer look."""

from collections.abc import Iterator

import numpy as np

from grader.data.values.outputs import OutputReader

# Results this near the reference's pass whatever it passes, so no check needs to run on them.
_NEAR = 1e-13


def differing(actual: OutputReader, expected: OutputReader, share: float = _NEAR) -> Iterator[int]:
    """The places, among those that both hold, where results differ by more than that share."""
    if actual.layouts is expected.layouts or actual.outputs.layouts == expected.outputs.layouts:
        near = np.abs(actual.data - expected.data) <= share * expected.scales
        if near.all() and not expected.outputs.errors:
            return
        apart = expected.owners[~(near | (actual.data == expected.data))]
        yield from sorted({*apart.tolist(), *expected.outputs.errors})
        return
    for place, (layout, wanted_layout) in enumerate(zip(actual.layouts, expected.layouts)):
        if layout is False or layout != wanted_layout:
            yield place
            continue
        got, wanted = actual.numbers(place), expected.numbers(place)
        scales = expected.scales[expected.offsets[place] : expected.offsets[place + 1]]
        if not ((np.abs(got - wanted) <= share * scales) | (got == wanted)).all():
            yield place
