"""Scores predictions against labels that never enter the worker."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.data.libraries.frames import INDEX, VALUES
from grader.data.values.arguments import Step, decode
from grader.data.values.compare import Failure, conform
from grader.exercises.checks.check_plan import Case, CheckPlan, FailedCase, RunView
from grader.exercises.course.exercise import Metric

_SERIES = {INDEX, VALUES}


class Scored(CheckPlan):
    """A case's `inputs` is the one call. It expects the labels, and the reference's predictions."""

    def to_judge(self, run: RunView) -> Iterator[Case]:
        return iter(self.cases)

    def judge(self, run: RunView, case: Case) -> FailedCase | None:
        metric = run.key.exercise.metric
        assert metric and case.expected
        expected = run.key.reader(case.expected)
        try:
            predictions = predictions_in(run.call(case.inputs, None), case.inputs)
            value = measure(metric, _fitted(predictions, expected[1]), expected[0])
        except Exception as error:
            return FailedCase(self, case, error, None)
        run.measured = value
        if (share := metric.share(value)) >= 1:
            return None
        failure = Failure(
            f"Your {metric.name} on the public data is {value:.4g}. On held-out data, that score "
            f"would earn {math.floor(100 * share)}% of the marks. {metric.goal}"
        )
        return FailedCase(self, case, failure, None, share=share)


def predictions_in(result: Any, call: bytes) -> Any:
    """Of a class's steps, the last gives them. A series counts by position, whatever its index."""
    if type(result) is tuple and any(isinstance(arg, Step) for arg in decode(call)):
        result = result[-1]
    return result[VALUES] if isinstance(result, dict) and result.keys() == _SERIES else result


def measure(metric: Metric, result: Any, labels: Any) -> float:
    predictions = np.asarray(result)
    if predictions.dtype.kind == "f" and not np.isfinite(predictions).all():
        raise Failure("Your predictions hold nan or infinity.")
    try:
        return float(metric.score(np.asarray(labels), predictions))
    except (ValueError, IndexError, ArithmeticError) as error:  # such as a label out of range
        raise Failure(f"Your predictions have no {metric.name}: {error}") from error


def _fitted(result: Any, like: Any) -> Any:
    """Tells of a wrong form without showing the reference's predictions."""
    if isinstance(result, np.ndarray) and result.squeeze().shape == np.squeeze(like).shape:
        result = result.reshape(np.shape(like))  # a column serves for a vector
    try:
        return conform(result, like)
    except Failure as failure:
        raise Failure(str(failure)) from None
