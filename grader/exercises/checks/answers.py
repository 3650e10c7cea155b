"""Checks of one call whose expected result is secret, as it would give the answer away."""

from typing import Any

import numpy as np

from grader.data.results.model import Status
from grader.data.values.arguments import encode
from grader.data.values.compare import Failure, agrees
from grader.data.values.outputs import Other, as_result
from grader.data.values.show import kind_of, show
from grader.exercises.checks.check_plan import Case, CheckPlan, FailedCase, NoResult, RunView

NO_ARGUMENTS = encode([])
_PLACEHOLDER = as_result(...)


class Scored(CheckPlan):
    """The exercise's form gives a share of the marks. A case's `inputs` is the call to make."""

    is_live = True

    def judge(self, run: RunView, case: Case) -> FailedCase | None:
        assert case.expected
        form, expected = run.key.exercise.form, run.key.reader(case.expected)
        try:
            share, run.remark = form.judge(run.call(case.inputs, None), case.inputs, expected)
        except Exception as error:
            return FailedCase(self, case, error, None)
        return FailedCase(self, case, Failure(run.remark), None, share=share) if share < 1 else None


class AnswerForm(CheckPlan):
    """The answer is one of the author's options, or else of the right sort. A kit has this."""

    sort: str  # see `sort_of`
    is_live = True

    def judge(self, run: RunView, case: Case) -> FailedCase | None:
        answer, exercise = None, run.key.exercise
        try:
            answer = run.call(NO_ARGUMENTS, None)
            self._verify(answer, exercise.form.options)
            if exercise.validator and exercise.validator.is_public:
                exercise.validator.run(answer, [])
        except Exception as error:
            return FailedCase(self, case, error, None, answer)
        return None

    def _verify(self, answer: Any, options: tuple[Any, ...]) -> None:
        if isinstance(answer, Other) and answer == _PLACEHOLDER:
            raise NoResult(Status.NOT_STARTED, "It is still `...`. Put your answer in its place.")
        if options and not is_among(answer, options):
            listed = ", ".join(map(repr, options))
            raise Failure(f"Your answer is {show(answer)[:200]}. Choose one of {listed}.")
        if not options and sort_of(answer) != self.sort:
            raise Failure(f"Expected {self.sort}, but got {kind_of(answer)}.")


def is_among(answer: Any, options: tuple[Any, ...]) -> bool:
    return any(agrees(answer, as_result(option), strict=True) for option in options)


def sort_of(answer: Any) -> str:
    """Coarse, since a length or a key may be the very answer."""
    if isinstance(answer, np.ndarray | np.generic) and answer.shape == ():
        return "one number, True or False"
    if isinstance(answer, str | bytes):
        return "a string" if isinstance(answer, str) else "bytes"
    if answer is None or isinstance(answer, Other):
        return ""
    return "a collection, such as a list, an array or a table"
