"""Explains failed tests by the calls that they make of the answer.

The calls of the public tests, with the reference's results, become the cases of an ordinary
exercise. That gives Input, Expected and Actual, the diagnoses and the faulty line.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

from grader.data.results.model import CheckResult, ExerciseResult, Status
from grader.data.source.code import Code
from grader.data.values.arguments import encode
from grader.data.values.compare import FLOAT32_TOLERANCE, FLOOR
from grader.data.values.outputs import OutputReader, outputs_of
from grader.exercises.cases.plan import AnyCheck, ExercisePlan, Probes
from grader.exercises.checks.check_plan import Case
from grader.exercises.checks.results import Comparison
from grader.exercises.course.exercise import Exercise, no_inputs
from grader.exercises.course.layout import digest
from grader.exercises.runs.answer_key import AnswerKey
from grader.exercises.suites.plan import CalledFunction, SuitePlan
from grader.exercises.suites.runs import SuiteRuns
from grader.feedback.diagnosis.errors import typical_error
from grader.feedback.diagnosis.finding import Finding
from grader.worker.protocol.suites import Verdict

# Runs some code on drawn cases. It names a repair only if the last argument accepts it.
Examine = Callable[[Code, list[AnswerKey], Callable[[Code], bool]], list[ExerciseResult]]

_CALLS_OF_A_FUNCTION = 60
_MOST_PROOFS = 4  # runs of the tests, for one student
_TOLERANCE = FLOAT32_TOLERANCE / 10  # a test's own is not known


def explain_by_calls(
    runs: SuiteRuns,
    plan: SuitePlan,
    code: Code,
    failed: Sequence[tuple[ExerciseResult, CheckResult, Verdict]],
    examine: Examine,
) -> None:
    """`failed` has each public test that failed, in the exercise that it belongs to."""
    tests = [verdict.test for _, _, verdict in failed if verdict.outcome in ("failed", "raised")]
    keys = [key for name, each in plan.shown.items() if (key := _key(name, each, tests))]
    explained = [t for t in tests if any(c.name == t for key in keys for c in key.plan.checks)]
    mended, proofs = set[str](), count()

    def accept(repaired: Code) -> bool:
        """The repair gives the right results on all the calls. It must also mend a test."""
        left = [test for test in explained if test not in mended]
        if next(proofs) >= _MOST_PROOFS:
            return False
        again = runs.faithful(repaired, left, hidden=False).verdicts
        mended.update(better := {test for test in left if again[test].earned == 1})
        return bool(better)

    found = examine(code, keys, accept) if keys else []
    for result, check, verdict in failed:
        is_first = check is result.first_failure
        causes = [(each, own) for each in found if (own := _about(each, verdict))]
        for cause, own in sorted(causes, key=lambda pair: not pair[0].suspects)[:1]:
            _copy(own, check)
            if is_first:
                _adopt(result, cause, own, verdict.test in mended)
        if is_first and not (result.diagnosis or result.behaviour):
            _without_calls(result, verdict)


def _key(name: str, function: CalledFunction, failed: list[str]) -> AnswerKey | None:
    """One check has every call, those of failed tests first. Each such test has a check too."""
    own = [test for test in failed if test in function.calls]
    batch: dict[bytes, Any] = {}
    places: dict[str, list[int]] = defaultdict(list)
    for test in dict.fromkeys([*own, *function.calls]) if own else ():
        for arguments, result in function.calls[test] if len(batch) < _CALLS_OF_A_FUNCTION else ():
            batch.setdefault(arguments, OutputReader(result)[0])
            places[test].append(list(batch).index(arguments))
    if not any(test in places for test in own):
        return None
    every = {"reference": list(range(len(batch)))} | {t: places[t] for t in own if t in places}
    checks: list[AnyCheck] = [
        Comparison(
            check, "", "reference", [Case([n], True) for n in cases], _TOLERANCE, FLOOR, True
        )
        for check, cases in every.items()
    ]
    sizes: list[dict[str, int]] = [{} for _ in batch]
    expected, probes = outputs_of(*batch.values()), Probes([], [], {})
    plan = ExercisePlan(
        (function.target,), function.parameters, encode([]), 1, list(batch), sizes, len(batch),
        expected, checks, probes, [],
    )  # fmt: skip
    exercise = Exercise(name, no_inputs, 1, tolerance=_TOLERANCE, usual_tolerance=_TOLERANCE)
    return AnswerKey(exercise, plan, 1)


def _about(cause: ExerciseResult, verdict: Verdict) -> CheckResult | None:
    """The function's failure on this test's calls. An error counts if the test met it too."""
    for check in cause.checks:
        if check.name == verdict.test and check.counterexample:
            lines = {place and place.line for place in (check.location, verdict.location)}
            if check.status is Status.FAILED and not verdict.location:
                return check
            if check.status is Status.RAISED and verdict.location and len(lines) == 1:
                return check
    return None


def _copy(own: CheckResult, check: CheckResult) -> None:
    check.counterexample, check.heatmap = own.counterexample, own.heatmap
    if own.status is Status.FAILED:
        check.message = (
            f"{own.message}\nThe test says: {check.message.partition(chr(10) + ' +')[0]}"
        )


def _adopt(result: ExerciseResult, cause: ExerciseResult, own: CheckResult, mended: bool) -> None:
    """A diagnosis speaks of one input, so it goes only where that input is shown."""
    result.code = cause.code
    if own.counterexample == cause.checks[0].counterexample:
        result.diagnosis, result.mistake = cause.diagnosis, cause.mistake
    result.behaviour = None if result.diagnosis else cause.behaviour or cause.mistake
    if mended:
        result.suspects, result.repair = cause.suspects, cause.repair


def _without_calls(result: ExerciseResult, verdict: Verdict) -> None:
    """What the message alone shows: a typical error, or the same failure as a classmate's."""
    if verdict.location and (finding := Finding.of(typical_error(verdict.message))):
        result.diagnosis, result.mistake = finding.sentence, finding.mistake
    else:
        result.behaviour = digest([verdict.test.encode(), verdict.message.encode()])[:12]
