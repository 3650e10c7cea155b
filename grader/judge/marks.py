"""From checks passed to points."""

import math

import numpy as np

from grader.judge.sitting import Sitting
from grader.judge.verdicts import Miss
from grader.values.compare import agrees
from grader.values.outputs import OutputReader, Raised

WRONG_AT_MOST = 0.5
FRAGILE_AT_LEAST, FRAGILE_AT_MOST = 0.6, 0.95


def partial_score(sitting: Sitting, misses: list[Miss], minor: bool) -> float:
    """For an answer that missed something. A `minor` mistake counts as failing at the edges."""
    checks = sitting.key.plan.checks
    if minor or not any(miss.case.ordinary for miss in misses) or _is_slight(sitting, misses):
        passed = 1 - len(misses) / len(checks)
        share = FRAGILE_AT_LEAST + (FRAGILE_AT_MOST - FRAGILE_AT_LEAST) * passed
    else:
        # Leaving the arguments alone is no achievement in an answer that is wrong.
        earning = sum(check.method != "unchanged" for check in checks)
        missed = sum(miss.check.method != "unchanged" for miss in misses)
        share = WRONG_AT_MOST * (1 - missed / earning)
        if share and (is_blind(sitting) or _is_noise(sitting)):
            share = 0
    return math.floor(100 * sitting.key.points * share + 1e-6) / 100


def _is_slight(sitting: Sitting, misses: list[Miss]) -> bool:
    """Is every ordinary result as near as the minor mistakes get, whatever its own constant?"""
    if any(miss.check.kind == "gradient" for miss in misses):
        return False  # a numerical estimate is as near as that
    key, leeway = sitting.key, sitting.key.leeway
    ordinary = slice(key.plan.ordinary)
    if leeway is None or sitting.results.layouts[ordinary] != key.expected.layouts[ordinary]:
        return False
    errors = np.abs(sitting.results.data[: len(leeway)] - key.expected.data[: len(leeway)])
    return bool(np.all(errors <= leeway))


def is_blind(sitting: Sitting) -> bool:
    """Is there no sign that the answer looks at its input's values?"""
    twins = sitting.key.plan.probes.twins
    return bool(twins) and not any(tells_apart(sitting.probed, pair) for pair in twins)


def _is_noise(sitting: Sitting) -> bool:
    """Results that differ for the very same input would pass for sight."""
    probes = len(sitting.key.plan.probes.calls)
    return (
        bool(probes)
        and not sitting.key.exercise.validator
        and tells_apart(sitting.probed, (0, probes))
    )


def tells_apart(results: OutputReader | None, pair: tuple[int, int]) -> bool:
    if results is None:
        return False
    first, second = results[pair[0]], results[pair[1]]
    if isinstance(first, Raised) or isinstance(second, Raised):
        return False
    if results.layouts[pair[0]] != results.layouts[pair[1]]:
        return True
    identical = results.numbers(pair[0]).tobytes() == results.numbers(pair[1]).tobytes()
    return not (identical or agrees(first, second, 1e-12))
