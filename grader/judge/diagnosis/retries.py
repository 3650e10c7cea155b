"""Makes the failing calls again in other circumstances, to see whether those were the cause."""

from collections.abc import Callable
from typing import Any

from grader.judge.diagnosis.finding import Finding
from grader.judge.exercise_run import ExerciseRun
from grader.judge.verdicts import FailedCase, judge_result

DEFAULTS = Finding(
    "defaults", "Right when every argument is given. Keep the defaults that the stub has."
)
_STATE = Finding(
    "state",
    "Right on a first call, but not after other calls. Your code keeps something between calls: "
    "look for a global, a cache or a mutable default argument.",
)


def circumstance(run: ExerciseRun, failures: list[FailedCase]) -> Finding | None:
    key = run.key
    single = [failure for failure in failures if failure.is_one_call]
    # The mark rests on the probes, so they go before a retry can use up the time.
    if run.stop or not single or run.probed is None:
        return None

    def cured_by(retry: Callable[[int], Any]) -> bool:
        return not any(judge_result(key, failure.check, failure.case, retry) for failure in single)

    left_out = all(failure.call and key.leaves_out(failure.call) for failure in failures)
    if left_out and cured_by(run.with_defaults_given):
        return DEFAULTS
    return _STATE if cured_by(run.as_a_first_call) else None
