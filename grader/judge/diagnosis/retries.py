"""Makes the failing calls again in other circumstances, to see whether those were the cause."""

from collections.abc import Callable
from typing import Any

from grader.judge.diagnosis.finding import Finding
from grader.judge.sitting import Sitting
from grader.judge.verdicts import Miss, judge_result

DEFAULTS = Finding(
    "defaults", "Right when every argument is given. Keep the defaults that the stub has."
)
_STATE = Finding(
    "state",
    "Right on a first call, but not after other calls. Your code keeps something between calls: "
    "look for a global, a cache or a mutable default argument.",
)


def circumstance(sitting: Sitting, misses: list[Miss]) -> Finding | None:
    key = sitting.key
    single = [miss for miss in misses if miss.check.method in ("values", "accepts")]
    # The mark rests on the probes, so they go before a retry can use up the time.
    if sitting.stop or not single or sitting.probed is None:
        return None

    def cured_by(retry: Callable[[int], Any]) -> bool:
        return not any(judge_result(key, miss.check, miss.case, retry) for miss in single)

    left_out = all(miss.call and key.leaves_out(miss.call) for miss in misses)
    if left_out and cured_by(sitting.with_defaults_given):
        return DEFAULTS
    return _STATE if cured_by(sitting.as_a_first_call) else None
