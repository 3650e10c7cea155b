"""Marks one exercise of one student."""

from typing import Literal

from grader.judge.diagnosis.diagnose import behaviour, diagnose
from grader.judge.explain import explain
from grader.judge.key import Key
from grader.judge.marks import partial_score
from grader.judge.sitting import Sitting
from grader.judge.verdicts import Miss, first_miss
from grader.loading.source import Location
from grader.results.model import ExerciseResult, Status
from grader.values.arguments import Step, decode

Shrink = Literal["none", "first", "all"]  # which failures Hypothesis simplifies


def unmarked(
    key: Key, status: Status, message: str, location: Location | None = None
) -> ExerciseResult:
    """For an exercise on which no check could run."""
    checks = key.all_checks(status)
    return ExerciseResult(
        key.name, 0.0, key.points, status, None, checks, message, location, hint=key.exercise.hint
    )


def passes(sitting: Sitting) -> bool:
    """Stops at the first miss, and explains nothing."""
    checks = sitting.key.plan.checks
    return not (sitting.unloadable or any(first_miss(sitting, check) for check in checks))


def examine(sitting: Sitting, shrink: Shrink = "none") -> ExerciseResult:
    key = sitting.key
    if error := sitting.unloadable:
        status = Status.NOT_STARTED if error.missing else Status.RAISED
        return unmarked(key, status, error.message[:1000], error.location)
    if not_written := _not_written(sitting):
        return not_written
    outcomes = [first_miss(sitting, check) for check in key.plan.checks]
    misses = [miss for miss in outcomes if miss]
    if not misses:
        return ExerciseResult(key.name, key.points, key.points, Status.PASSED, None, key.passes)
    finding = diagnose(sitting, misses)
    score = partial_score(sitting, misses, bool(finding and finding.minor))
    for miss in {"none": [], "first": misses[:1], "all": misses}[shrink]:
        if miss.check.kind == "property":
            from grader.judge.shrink import shrunk  # Hypothesis is slow to import

            outcomes[key.plan.checks.index(miss.check)] = shrunk(sitting, miss)
    result = ExerciseResult(key.name, score, key.points, Status.FAILED, None, [])
    result.checks = [
        explain(miss, key.plan.parameters) if miss else passed
        for miss, passed in zip(outcomes, key.passes)
    ]
    result.status = _settle_status(result, sitting, misses)
    result.hint, result.output = key.exercise.hint, sitting.printed
    if finding:
        result.mistake, result.diagnosis = finding.mistake, finding.sentence
    else:
        result.behaviour = behaviour(sitting)
    return result


def _not_written(sitting: Sitting) -> ExerciseResult | None:
    errors = sitting.results.outputs.errors
    if len(errors) < len(sitting.key.plan.calls) or 0 not in errors:
        return None
    if any(error.kind != "NotImplementedError" for error in errors.values()):
        return None
    location = errors[0].location
    steps = (arg.name for arg in decode(sitting.key.plan.calls[0]) if isinstance(arg, Step))
    if location is None or location.function in (sitting.key.name, "", "__init__", *steps):
        return unmarked(
            sitting.key, Status.NOT_STARTED, "It still raises NotImplementedError.", location
        )
    message = f"It calls `{location.function[:100]}`, which is not written yet."
    return unmarked(sitting.key, Status.RAISED, message, location)


def _settle_status(result: ExerciseResult, sitting: Sitting, misses: list[Miss]) -> Status:
    """A check that broke is the grader's fault, unless others show the result to be wrong."""
    broken = [check for check in result.checks if check.status is Status.GRADER_FAULT]
    if len(broken) == len(misses):
        return Status.GRADER_FAULT
    for check in broken:
        check.status = Status.FAILED
    failure = result.first_failure
    return sitting.stop.status if sitting.stop else failure.status if failure else Status.FAILED
