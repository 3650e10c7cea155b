"""Runs one check against a run, and stops at its smallest failing case."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from grader.cases.function_proxy import FunctionProxy
from grader.cases.plan import Case, CheckPlan
from grader.errors import GraderFault
from grader.judge.answer_key import AnswerKey
from grader.judge.exercise_run import ExerciseRun, NoResult
from grader.sandbox.batch import mutable_part
from grader.values.arguments import Step, decode
from grader.values.compare import Failure, Mismatch, compare, conform
from grader.values.outputs import as_result

_SPARE_LINES = 40  # numpy's own wrappers take other branches for other sizes


@dataclass
class FailedCase:
    """A check's first failing case."""

    check: CheckPlan
    case: Case
    error: Exception
    call: bytes | None
    result: Any = None
    curve: list[float] | None = None

    @property
    def is_about_results(self) -> bool:
        """False where the results may be right, and the code's conduct is at fault."""
        return self.check.method not in ("unchanged", "lines")

    @property
    def is_one_call(self) -> bool:
        return self.check.method in ("values", "accepts")


def first_failure(run: ExerciseRun, check: CheckPlan) -> FailedCase | None:
    if not run.differing and check.method in ("values", "accepts", "function"):
        return None
    if check.name not in run.verdicts:
        run.verdicts[check.name] = _judge(run, check)
    verdict: FailedCase | None = run.verdicts[check.name]
    return verdict


def _judge(run: ExerciseRun, check: CheckPlan) -> FailedCase | None:
    if check.method == "unchanged":
        return _changed_argument(run, check)
    always = check.method in ("live", "lines")
    judge = {"values": _one_call, "accepts": _one_call, "lines": _lines}.get(check.method, authored)
    for case in check.cases:
        if always or not run.differing.isdisjoint(case.calls):
            failure = judge(run, check, case)
            if failure:
                return failure
    return None


def authored(run: ExerciseRun, check: CheckPlan, case: Case) -> FailedCase | None:
    """Runs the author's function. Calls that the batch already made are not made again."""
    key = run.key
    templates = key.reader(case.expected) if case.expected else None
    made = 0

    def answer(call: bytes) -> Any:
        nonlocal made
        made += 1
        if made <= len(case.calls) and key.plan.calls[place := case.calls[made - 1]] == call:
            return conform(run.result(place), key.expected[place])
        result = run.call(call)
        return (
            conform(result, templates[made - 1]) if templates and made <= len(templates) else result
        )

    subject = FunctionProxy(key.plan.parameters, key.defaults, answer)
    try:
        key.authored[check.name].run(subject, decode(case.inputs))
    except (GraderFault, OSError):
        raise
    except Exception as error:  # a verdict, or the check itself failing on odd values
        return FailedCase(check, case, error, subject.last_call, subject.last_result, subject.curve)
    return None


def _one_call(run: ExerciseRun, check: CheckPlan, case: Case) -> FailedCase | None:
    return judge_result(run.key, check, case, run.result)


def judge_result(
    key: AnswerKey, check: CheckPlan, case: Case, result_at: Callable[[int], Any]
) -> FailedCase | None:
    """For a case of one call."""
    place, result = case.calls[0], None
    expected = key.reader(case.expected)[0] if case.expected else key.expected[place]
    try:
        result = result_at(place)
        if check.method == "accepts" and key.exercise.validator:
            key.exercise.validator.run(
                conform(result, expected), key.arguments(key.plan.calls[place])
            )
        else:
            compare(result, expected, check.tolerance, check.floor)
    except Exception as error:
        return FailedCase(check, case, error, key.plan.calls[place], result)
    return None


def _lines(run: ExerciseRun, check: CheckPlan, case: Case) -> FailedCase | None:
    calls = [run.key.plan.calls[place] for place in case.calls]
    try:
        small, large = [*run.count_lines(calls), -1, -1][:2]
    except NoResult as error:
        return FailedCase(check, case, error, None)
    if small >= 0 and 0 <= large <= small + _SPARE_LINES:
        return None
    message = f"A small input ran {small:,} lines of Python and a large one {large:,}."
    cause = "Your code loops in Python over its input. Use operations on whole arrays instead."
    return FailedCase(check, case, Failure(message, cause if large > small >= 0 else None), None)


def _changed_argument(run: ExerciseRun, check: CheckPlan) -> FailedCase | None:
    plan = run.key.plan
    if run.stop and not len(run.results):
        return FailedCase(check, Case([], False), run.stop, None)
    for place, position, after in run.changed:
        args = decode(plan.calls[place])
        position %= len(args)
        argument = args[position]
        if isinstance(argument, Step):
            name = f"an argument of `{argument.name}`"
        else:
            name = f"`{[*plan.parameters, 'args'][min(position, len(plan.parameters))]}`"
        try:
            compare(after, as_result(mutable_part(argument)))
        except Mismatch as mismatch:
            mismatch.args = (f"The call changed {name}.",)
            mismatch.cause = (
                f"Your code changes {name} in place, so the caller's copy changes too. "
                "Operators such as `-=` and assignments to `[...]` write into the array; "
                "make a new one instead."
            )
            return FailedCase(check, Case([place], False), mismatch, plan.calls[place])
    return None
