"""Puts the verdicts of a course's own tests into words. A hidden test only passes or fails."""

from collections.abc import Mapping

from grader.data.results.model import CheckResult, ExerciseResult, Status
from grader.exercises.course.suite import TestGroup
from grader.exercises.runs.answer_key import AnswerKey
from grader.exercises.suites.plan import SuitePlan
from grader.text import printable
from grader.worker.protocol.suites import Verdict

_HIDDEN = "This hidden test fails. What it does cannot be shown."
_ALL_HIDDEN = "All its tests are hidden, so nothing was checked."
_ONLY_WHEN_SCORED = "This test failed for the mark, but passed when run again to show why."
_SKIPPED = "This test was skipped, so it earns nothing."
_UNWRITTEN = "It still raises NotImplementedError."
_MOST_LINES = 12


def result_of(
    key: AnswerKey,
    plan: SuitePlan,
    share: float,
    scored: Mapping[str, Verdict],
    shown: Mapping[str, Verdict],
) -> ExerciseResult:
    """`shown` has the public tests alone."""
    assert isinstance(group := key.exercise, TestGroup)
    score = round(key.points * share, 2)
    result = ExerciseResult(key.name, score, key.points, Status.PASSED, None, [])
    result.message = "" if group.tests else _ALL_HIDDEN
    failures, hidden = [], 0
    for declared in group.tests:
        for test in plan.under(declared.id):
            if verdict := shown.get(test):
                name = test.split("::", 1)[-1]
                title = plan.tests[test].title or name
            else:
                hidden += 1
                name, title = f"hidden_test_{hidden}", declared.title or f"Hidden test {hidden}"
            check = CheckResult(name, "sanity", Status.PASSED, "", title)
            result.checks.append(check)
            if scored[test].earned < 1:
                _explain(check, verdict, declared.advice)
                failures += [verdict] if verdict else []
    if first := result.first_failure:
        result.status, result.hint = first.status, group.first_hint
        result.output = printable(failures[0].printed) if failures else ""
    if failures and not score and all(each.error == "NotImplementedError" for each in failures):
        result.status, result.location = Status.NOT_STARTED, failures[0].location
        is_blank = failures[0].message.endswith("`...`.")  # as Otter hands out an answer
        result.message = printable(failures[0].message) if is_blank else _UNWRITTEN
        for check in result.checks:
            check.status, check.message, check.location = Status.NOT_STARTED, "", None
    return result


def _explain(check: CheckResult, verdict: Verdict | None, advice: str) -> None:
    check.status = Status.FAILED
    if verdict is None or verdict.earned == 1:
        check.message = _ONLY_WHEN_SCORED if verdict else _HIDDEN
    elif verdict.outcome == "skipped":
        check.message = _SKIPPED
    else:
        lines = [line for line in verdict.message.splitlines() if line.strip()][:_MOST_LINES]
        check.message = printable("\n".join([*lines, advice]).strip())
        check.location = verdict.location
        if verdict.outcome != "passed":
            check.status = Status(verdict.outcome)
