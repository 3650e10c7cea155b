"""Turns a failure into what a student reads. It shows values, never a check's source."""

import math
from functools import lru_cache

import numpy as np

from grader.judge.exercise_run import NoResult
from grader.judge.verdicts import FailedCase
from grader.results.model import CheckResult, Counterexample, Curve, Heatmap, Status
from grader.values.arguments import Step, decode
from grader.values.compare import Mismatch, largest
from grader.values.show import show

_MAP_SIDE = 12


def explain(failure: FailedCase, parameters: list[str]) -> CheckResult:
    check, error = failure.check, failure.error
    result = CheckResult(check.name, check.kind, Status.FAILED, str(error), check.title)
    example = Counterexample(_inputs(failure.call, tuple(parameters)) if failure.call else {})
    if isinstance(error, NoResult):
        result.status, result.message, result.location = error.status, error.message, error.location
    elif isinstance(error, Mismatch):
        digits = 5 if show(error.expected) != show(error.actual) else 11
        example.expected, example.actual = show(error.expected, digits), show(error.actual, digits)
        example.worst = error.worst
        result.heatmap = _heatmap(error) if check.kind == "gradient" else None
    elif isinstance(error, AssertionError):
        result.message = result.message or "This does not hold for your result."
        example.actual = show(failure.result) if failure.call else None
    else:
        result.status = Status.GRADER_FAULT
        result.message = f"The check could not use your result ({type(error).__name__})."
    result.counterexample = example if failure.call else None
    if failure.curve and failure.case.curve:
        result.curve = Curve("Loss by step", _finite(failure.curve), _finite(failure.case.curve))
    return result


@lru_cache(maxsize=512)
def _inputs(call: bytes, parameters: tuple[str, ...]) -> dict[str, str]:
    args = decode(call)
    plain = [arg for arg in args if not isinstance(arg, Step)]
    steps = {f"step {n}": show(step) for n, step in enumerate(args[len(plain) :], 1)}
    return {name: show(arg) for name, arg in zip(parameters, plain)} | steps


def _heatmap(mismatch: Mismatch) -> Heatmap | None:
    if mismatch.part is None:
        return None
    path, got, wanted = mismatch.part
    errors = np.nan_to_num(np.abs(got - wanted) / (largest(wanted) or 1), nan=1).clip(0, 1)
    rows = errors.reshape(-1, errors.shape[-1])[:_MAP_SIDE, :_MAP_SIDE]
    return Heatmap(f"result{path}", [[float(f"{e:.2g}") for e in row] for row in rows.round(9)])


def _finite(values: list[float]) -> list[float | None]:
    return [float(f"{value:.5g}") if math.isfinite(value) else None for value in values]
