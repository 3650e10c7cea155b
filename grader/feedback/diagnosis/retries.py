"""Makes the failing calls again in other circumstances, to see whether those were the cause."""

from collections.abc import Callable
from typing import Any

from grader.exercises.checks.check_plan import FailedCase
from grader.exercises.runs.exercise_run import ExerciseRun
from grader.feedback.diagnosis.finding import Phrase, phrase


def circumstance(run: ExerciseRun, failures: list[FailedCase]) -> Phrase | None:
    key = run.key
    single = [failure for failure in failures if failure.is_one_call]
    # Reading `probed` makes the probe calls. They come first, as a retry could use up the time.
    if run.stop or not single or run.probed is None:
        return None

    def cured_by(retry: Callable[[int], Any]) -> bool:
        return all(failure.is_cured_by(key, retry) for failure in single)

    left_out = all(failure.call and key.leaves_out(failure.call) for failure in failures)
    if left_out and cured_by(run.with_defaults_given):
        return phrase("defaults")
    return phrase("state") if cured_by(run.as_a_first_call) else None
