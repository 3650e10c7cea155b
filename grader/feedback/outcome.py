"""Puts together an exercise's result: the mark from the scored run, the words from another.

Student code can hide a scored input in anything that it controls: a print, an error, a result
or a line number. So of the scored run, only statuses and the name of a known mistake are told.
"""

from typing import Any

from grader.data.results.model import CheckResult, ExerciseResult, Status
from grader.data.source.code import Location
from grader.data.values.arguments import Step, decode
from grader.data.values.compare import Mismatch
from grader.exercises.checks.check_plan import FailedCase, NoResult
from grader.exercises.runs.answer_key import AnswerKey
from grader.exercises.runs.exercise_run import ExerciseRun
from grader.feedback.diagnosis.finding import Finding
from grader.feedback.diagnosis.known import authors_words, known_mistake

_STILL_RAISES = "It still raises NotImplementedError."
_HIDDEN = "on one of the inputs that your mark comes from. Those inputs cannot be shown."
_ON_A_HIDDEN_CASE = {
    Status.FAILED: f"Your code fails this check {_HIDDEN}",
    Status.RAISED: f"Your code raises an error {_HIDDEN}",
    Status.TIMED_OUT: f"Your code passes its time limit {_HIDDEN}",
    Status.CRASHED: f"Your code crashes or passes a limit {_HIDDEN}",
    Status.NOT_STARTED: "It is still `...`.",
    Status.GRADER_FAULT: "The check could not use your result.",
}


def unmarked(
    key: AnswerKey, status: Status, message: str = "", location: Location | None = None
) -> ExerciseResult:
    """For an exercise on which no check could run."""
    checks, hint = key.all_checks(status), key.exercise.first_hint
    return ExerciseResult(
        key.name, 0.0, key.points, status, None, checks, message, location, hint=hint
    )


def passed(key: AnswerKey) -> ExerciseResult:
    points, note = key.points, key.plan.note
    return ExerciseResult(key.name, points, points, Status.PASSED, None, key.passed_checks, note)


def unexplained(scored: ExerciseRun, score: float) -> ExerciseResult:
    """The mark, and which checks failed."""
    key = scored.key
    if scored.unloadable:
        return unmarked(key, Status.RAISED, "Your code could not be loaded.")
    checks = {check.name: check for check in key.passed_checks}
    checks |= {each.check.name: _hidden_failure(key, each) for each in scored.failures}
    status, hint = _status(scored), key.exercise.first_hint
    return ExerciseResult(key.name, score, key.points, status, None, [*checks.values()], hint=hint)


def failed(scored: ExerciseRun, score: float, shown: ExerciseRun) -> ExerciseResult:
    """`shown` is what `examined` gave."""
    from grader.feedback.diagnosis.diagnose import (  # a right answer needs neither
        behaviour,
        diagnose,
    )
    from grader.feedback.explain import explain

    key, result = scored.key, unexplained(scored, score)
    if scored.unloadable:
        if not (error := shown.unloadable):
            return result
        status = Status.NOT_STARTED if error.missing else Status.RAISED
        return unmarked(key, status, error.message[:1000], error.location)
    if not score and (not_written := _not_written(shown)):
        return not_written
    examples = shown.examples
    call = key.parameters, key.name, key.plan.result_names, key.calling
    explained = {each.check.name: explain(each, *call, _written(shown, each)) for each in examples}
    result.checks = [explained.get(check.name, check) for check in result.checks]
    for check in result.checks:
        if check.status is Status.GRADER_FAULT and result.status is not Status.GRADER_FAULT:
            check.status = Status.FAILED
    if key.unscored and examples and result.status is Status.FAILED:
        result.checks[0].message += key.exercise.form.caveat()
    if examples and (finding := diagnose(shown, examples)):
        result.mistake, result.diagnosis = finding.mistake, finding.sentence
    elif not examples:
        result.mistake, result.diagnosis = _known_mistake_alone(scored)
    else:
        result.behaviour = behaviour(shown)
    result.output = shown.output
    return result


def _written(run: ExerciseRun, failure: FailedCase) -> tuple[Any, Any] | None:
    """The two results that a check compared, with their own axes and their True and False."""
    readers, error = (run.results, run.key.expected), failure.error
    if not (isinstance(error, Mismatch) and failure.is_one_call):
        return None
    if (place := failure.case.calls[0]) >= len(run.results):
        return None
    actual, expected = (
        reader.as_written(place) if reader.outputs.truths else compared
        for reader, compared in zip(readers, (error.actual, error.expected))
    )
    return run.reshaped.get(place, actual), expected


def _hidden_failure(key: AnswerKey, failure: FailedCase) -> CheckResult:
    check, status = failure.check, failure.status
    message = _ON_A_HIDDEN_CASE[status]
    if status is Status.FAILED and key.plan.by_points and check.kind == "reference":
        message = key.exercise.form.shortfall()
    return CheckResult(check.name, check.kind, status, message, check.title)


def _known_mistake_alone(scored: ExerciseRun) -> tuple[str | None, str | None]:
    """The author's own sentence, without the sizes of the failing case."""
    failures = [failure for failure in scored.failures if failure.is_about_results]
    finding = known_mistake(scored, failures) if failures else None
    for known in scored.key.plan.mistakes:
        if finding and known.name == finding.mistake:
            return known.name, Finding((authors_words(known, sizes={}),)).sentence
    return None, None


def _status(scored: ExerciseRun) -> Status:
    """A check that broke is the grader's fault, unless others show the result to be wrong."""
    statuses = [failure.status for failure in scored.failures]
    if set(statuses) == {Status.GRADER_FAULT}:
        return Status.GRADER_FAULT
    if scored.stop:
        return scored.stop.status
    return Status.FAILED if statuses[0] is Status.GRADER_FAULT else statuses[0]


def _not_written(run: ExerciseRun) -> ExerciseResult | None:
    key, errors = run.key, list(run.results.outputs.errors.values())
    location = errors[0].location if errors else None
    if key.plan.by_points:
        causes = [failure.error for failure in run.failures]
        first = causes[0] if causes else None
        if not isinstance(first, NoResult):
            return None
        if first.status is Status.NOT_STARTED:
            return unmarked(key, first.status, first.message)
        if not all(isinstance(cause, NotImplementedError) for cause in causes):
            return None
        return unmarked(key, Status.NOT_STARTED, _STILL_RAISES, first.location)
    if not key.calls or len(errors) < len(key.calls):
        return None
    if any(error.kind != "NotImplementedError" for error in errors):
        return None
    steps = (arg.name for arg in decode(key.calls[0]) if isinstance(arg, Step))
    if location is None or location.function in (key.name, "", "__init__", *steps):
        result = unmarked(key, Status.NOT_STARTED, _STILL_RAISES, location)
    else:
        message = f"It calls `{location.function[:100]}`, which is not written yet."
        result = unmarked(key, Status.RAISED, message, location)
    result.output = run.output
    return result
