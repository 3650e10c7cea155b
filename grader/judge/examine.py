"""Marks one exercise of one student."""

from typing import Literal

from grader.judge.answer_key import AnswerKey
from grader.judge.diagnosis.diagnose import behaviour, diagnose
from grader.judge.exercise_run import ExerciseRun
from grader.judge.explain import explain
from grader.judge.marks import partial_score
from grader.judge.verdicts import FailedCase, first_failure
from grader.results.model import ExerciseResult, Status
from grader.source.code import Location
from grader.values.arguments import Step, decode

Shrink = Literal["none", "first", "all"]  # which failures Hypothesis simplifies


def unmarked(
    key: AnswerKey, status: Status, message: str, location: Location | None = None
) -> ExerciseResult:
    """For an exercise on which no check could run."""
    checks = key.all_checks(status)
    return ExerciseResult(
        key.name,
        0.0,
        key.points,
        status,
        None,
        checks,
        message,
        location,
        hint=key.exercise.first_hint,
    )


def passes(run: ExerciseRun) -> bool:
    """Stops at the first failure, and explains nothing."""
    checks = run.key.plan.checks
    return not (run.unloadable or any(first_failure(run, check) for check in checks))


def examine(run: ExerciseRun, shrink: Shrink = "none") -> ExerciseResult:
    key = run.key
    if error := run.unloadable:
        status = Status.NOT_STARTED if error.missing else Status.RAISED
        return unmarked(key, status, error.message[:1000], error.location)
    if not_written := _not_written(run):
        return not_written
    outcomes = [first_failure(run, check) for check in key.plan.checks]
    failures = [failure for failure in outcomes if failure]
    if not failures:
        return ExerciseResult(key.name, key.points, key.points, Status.PASSED, None, key.passes)
    finding = diagnose(run, failures)
    score = partial_score(run, failures, bool(finding and finding.minor))
    for failure in {"none": [], "first": failures[:1], "all": failures}[shrink]:
        if failure.check.kind == "property":
            from grader.judge.shrink import shrunk  # Hypothesis is slow to import

            outcomes[key.plan.checks.index(failure.check)] = shrunk(run, failure)
    result = ExerciseResult(key.name, score, key.points, Status.FAILED, None, [])
    result.checks = [
        explain(failure, key.plan.parameters) if failure else passed
        for failure, passed in zip(outcomes, key.passes)
    ]
    result.status = _settle_status(result, run, failures)
    result.hint, result.output = key.exercise.first_hint, run.printed
    if finding:
        result.mistake, result.diagnosis = finding.mistake, finding.sentence
    else:
        result.behaviour = behaviour(run)
    return result


def _not_written(run: ExerciseRun) -> ExerciseResult | None:
    errors = run.results.outputs.errors
    if len(errors) < len(run.key.plan.calls) or 0 not in errors:
        return None
    if any(error.kind != "NotImplementedError" for error in errors.values()):
        return None
    location = errors[0].location
    steps = (arg.name for arg in decode(run.key.plan.calls[0]) if isinstance(arg, Step))
    if location is None or location.function in (run.key.name, "", "__init__", *steps):
        return unmarked(
            run.key, Status.NOT_STARTED, "It still raises NotImplementedError.", location
        )
    message = f"It calls `{location.function[:100]}`, which is not written yet."
    return unmarked(run.key, Status.RAISED, message, location)


def _settle_status(result: ExerciseResult, run: ExerciseRun, failures: list[FailedCase]) -> Status:
    """A check that broke is the grader's fault, unless others show the result to be wrong."""
    broken = [check for check in result.checks if check.status is Status.GRADER_FAULT]
    if len(broken) == len(failures):
        return Status.GRADER_FAULT
    for check in broken:
        check.status = Status.FAILED
    failure = result.first_failure
    return run.stop.status if run.stop else failure.status if failure else Status.FAILED
