"""Makes the calls that an explanation needs. They change what is shown, never the mark."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

from grader.data.values.arguments import encode
from grader.exercises.checks.authored import Replayed
from grader.exercises.checks.check_plan import Case, FailedCase, NoResult
from grader.exercises.runs.exercise_run import Cure, ExerciseRun
from grader.exercises.runs.live_run import LiveRun

Shrink = Literal["none", "first", "all"]  # which failures Hypothesis simplifies
_NOT_REACHED = "Your code was stopped before this check was done."


def examined(scored: ExerciseRun, live: LiveRun, shrink: Shrink) -> ExerciseRun:
    """Picks the failures to show from `live`, the run on unscored cases. A kit has only one run."""
    costly = {failure.check.name for failure in scored.failures}
    examples = [
        failure
        for failure in live.record.failures
        if failure.check.name in costly and (scored.stop or failure.error is not live.stop)
    ]
    if not examples:
        return live.record
    stopped = [index for index, failure in enumerate(examples) if failure.error is live.stop]
    for index in stopped:
        examples[index] = _as_stopped(live, examples[index], is_first=index == stopped[0])
    if not live.stop:
        examples = [_clearest(live, failure) for failure in examples]
    for index, failure in enumerate(examples[: {"none": 0, "first": 1, "all": None}[shrink]]):
        if isinstance(failure.check, Replayed) and failure.check.kind == "property":
            examples[index] = _shrunk(live, failure)
    about_values = [failure for failure in examples if failure.is_about_results]
    # The probes come first, as a retry could use up the time.
    probed = live.probed if about_values and not live.stop else None
    cure = None if probed is None else _cure(live, about_values)
    output = live.printed_by(examples[0].call)
    return replace(live.record, probed=probed, examples=examples, cure=cure, output=output)


def _as_stopped(live: LiveRun, failure: FailedCase, is_first: bool) -> FailedCase:
    """A stop fails every check that is left, but only one call was running."""
    if not is_first:
        return replace(failure, call=None, error=NoResult(failure.status, _NOT_REACHED))
    if not (left := live.key.calls[len(live.results) :]):
        return failure  # the batch was done, so it was this check's own call
    # A worker that is lost tells neither the line nor the call.
    return replace(failure, call=left[0] if live.stop and live.stop.location else None)


def _clearest(live: LiveRun, failure: FailedCase) -> FailedCase:
    """A square input can give wrong values where others show an error or a wrong shape."""
    check, layouts = failure.check, zip(live.results.layouts, live.key.expected.layouts)
    unlike = {place for place, (got, wanted) in enumerate(layouts) if got != wanted}
    cases = check.cases if check.name == "reference" and failure.is_one_call else []
    found = (check.judge(live, case) for case in cases if case.ordinary and case.calls[0] in unlike)
    return next(filter(None, found), failure)


def _cure(live: LiveRun, failures: list[FailedCase]) -> Cure | None:
    """Makes the failing calls again in other circumstances, to see whether those were the cause."""
    key, single = live.key, [failure for failure in failures if failure.is_one_call]

    def cured_by(retry: Callable[[int], Any]) -> bool:
        return bool(single) and all(failure.is_cured_by(key, retry) for failure in single)

    left_out = all(failure.call and key.leaves_out(failure.call) for failure in failures)
    if left_out and cured_by(live.with_defaults_given):
        return "defaults"
    return "state" if cured_by(live.as_a_first_call) else None


def _shrunk(live: LiveRun, failure: FailedCase) -> FailedCase:
    """Has Hypothesis look for a simpler input on which a property fails."""
    from grader.exercises.cases.seeded import Drawn
    from grader.exercises.cases.strategies import simplest  # Hypothesis is slow to import

    check = next(each for each in live.key.exercise.checks if each.name == failure.check.name)
    if not check.arity or live.stop:
        return failure

    def attempt(drawn: Drawn) -> FailedCase | None:
        found = failure.check.judge(live, Case([], False, encode(drawn.args)))
        return found if found and type(found.error) is type(failure.error) else None

    drawn = simplest(check.inputs, lambda drawn: attempt(drawn) is not None)
    simpler = attempt(drawn) if drawn else None
    live.stop = None  # a limit met while searching is not the student's result
    return simpler or failure
