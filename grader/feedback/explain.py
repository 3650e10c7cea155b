"""Turns a failure into what a student reads. It shows values, never a check's source."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from grader.data.results.model import CheckResult, Counterexample, Curve, Heatmap, Status
from grader.data.values.arguments import Step, decode
from grader.data.values.calling import PLAIN, Calling
from grader.data.values.compare import Mismatch, WrongForm, WrongValues, agrees, largest, leaves
from grader.data.values.literal import call_as_code, literal
from grader.data.values.show import Naming, digits_apart, show
from grader.exercises.checks.check_plan import FailedCase, NoResult
from grader.exercises.checks.conduct import ResultForm

_MAP_SIDE = 12
_DERIVED = "The check compares two values that it works out from your results, and they differ."


@np.errstate(all="ignore")
def explain(
    failure: FailedCase,
    parameters: list[str],
    function: str = "",
    result_names: Sequence[str] = (),
    calling: Calling = PLAIN,
    written: tuple[Any, Any] | None = None,
) -> CheckResult:
    """With the name of the `function`, the failing input is also given as a call to paste.

    `written` has the actual and the expected result, with their own axes and True and False.
    """
    check, error = failure.check, failure.error
    result = CheckResult(check.name, check.kind, Status.FAILED, str(error), check.title)
    example = Counterexample({})
    if failure.call:
        example.inputs, example.call = _input(failure.call, tuple(parameters), function, calling)
        result.counterexample = example
    if isinstance(error, NoResult):
        result.status, result.message, result.location = error.status, error.message, error.location
    elif isinstance(error, Mismatch):
        _add_mismatch(result, example, failure, _as_written(error, written), result_names, calling)
    elif isinstance(error, AssertionError):
        result.message = result.message or "This is not true of your result."
        example.actual = show(failure.result)
    else:
        result.status = Status.GRADER_FAULT
        result.message = f"The check could not use your result ({type(error).__name__})."
    if failure.curve and failure.case.curve:
        result.curve = _curve(failure.curve, failure.case.curve)
    return result


def _as_written(mismatch: Mismatch, written: tuple[Any, Any] | None) -> Mismatch:
    if written is None or mismatch.from_close:
        return mismatch
    fault = mismatch.fault
    actual, expected = (dict(leaves(each)) for each in written)
    got, wanted = actual.get(fault.path, fault.actual), expected.get(fault.path, fault.expected)
    if not isinstance(fault, WrongValues) or (fault.path in actual and got.shape == wanted.shape):
        return Mismatch(*written, fault._replace(actual=got, expected=wanted))
    # The result has other axes, and a message about its one value would quote it without them.
    if got.size == 1 and not fault.path:
        return Mismatch(*written, WrongForm("", *written))
    return Mismatch(*written, fault)


def _add_mismatch(
    result: CheckResult,
    example: Counterexample,
    failure: FailedCase,
    mismatch: Mismatch,
    result_names: Sequence[str],
    calling: Calling,
) -> None:
    fault, naming, digits = mismatch.fault, Naming(), 5
    if mismatch.from_close and not _is_same(mismatch.actual, failure.result):
        result.message = _DERIVED
    elif failure.is_about_results or isinstance(failure.check, ResultForm):
        args = decode(failure.call) if failure.call else []
        naming = Naming.of_call(args, mismatch.expected, result_names)
        result.message = fault.message(naming)
    if isinstance(fault, WrongValues):
        index = fault.worst_index
        digits = digits_apart(float(fault.expected[index]), float(fault.actual[index]))
        example.worst = fault.worst(naming)
        kind = failure.check.kind
        is_table = kind in ("example", "reference") and fault.actual.ndim > 1
        if fault.actual.size > 1 and (kind == "gradient" or is_table):
            result.heatmap = _heatmap(fault, naming.name(fault.path))
    changed = naming.parts[1:] if calling.changes and not mismatch.from_close else ()
    example.expected = _with_changes(mismatch.expected, changed, digits)
    example.actual = _with_changes(mismatch.actual, changed, digits)


def _with_changes(result: Any, changed: Sequence[str], digits: int) -> str:
    """What a call returns, and then each argument that it must change, by name."""
    if not changed or type(result) is not tuple or len(result) != 1 + len(changed):
        return show(result, digits)
    values = (show(value, digits).replace("\n", "\n  ") for value in result[1:])
    lines = [f"and then {name} is\n  {value}" for name, value in zip(changed, values)]
    return "\n".join([show(result[0], digits), *lines])


def _is_same(one: Any, two: Any) -> bool:
    """Also where both hold nan, which agrees with nothing."""
    return agrees(one, two, 0) or show(one, 17) == show(two, 17)


@lru_cache(maxsize=512)
def _input(
    call: bytes, parameters: tuple[str, ...], function: str, calling: Calling
) -> tuple[dict[str, str], str | None]:
    """Each argument to read, and the whole call to paste."""
    args = decode(call)
    plain = [arg for arg in args if not isinstance(arg, Step)]
    steps = {f"step {n}": show(step) for n, step in enumerate(args[len(plain) :], 1)}
    inputs = {name: show(arg) for name, arg in zip(parameters, plain)} | steps
    code = call_as_code(function, args) if function else None
    if code and calling != PLAIN:
        items = list(map(literal, plain))
        code = code.replace(PLAIN.as_code(function, items), calling.as_code(function, items), 1)
    return inputs, code


def _heatmap(fault: WrongValues, name: str) -> Heatmap:
    """All axes but the last make up the rows. An element that passes has an error of exactly 0."""
    shape, worst = fault.actual.shape, fault.worst_index
    worst_row, worst_column = divmod(int(np.ravel_multi_index(worst, shape)), shape[-1])
    rows, columns = _around(worst_row, math.prod(shape[:-1])), _around(worst_column, shape[-1])
    actual, expected, wrong = (
        array.reshape(-1, shape[-1])[rows.start : rows.stop, columns.start : columns.stop]
        for array in (fault.actual, fault.expected, fault.wrong)
    )
    gaps = np.abs(np.subtract(actual, expected, dtype=float))
    shares = np.nan_to_num(gaps / (largest(fault.expected.astype(float)) or 1), nan=1)
    errors = np.where(wrong, shares.clip(1e-12, 1), 0).tolist()
    texts = [
        [_told_apart(*cell) for cell in zip(*row)]
        for row in zip(expected.tolist(), actual.tolist(), wrong.tolist())
    ]
    leading = ", ".join(map(str, range(len(shape) - 1)))
    return Heatmap(
        name,
        [[float(f"{error:.2g}") for error in row] for row in errors],
        list(shape),
        [
            leading and f"{'axis' if len(shape) == 2 else 'axes'} {leading}",
            f"axis {len(shape) - 1}",
        ],
        [list(map(int, np.unravel_index(row * shape[-1], shape)[:-1])) for row in rows],
        list(columns),
        [[cell[0] for cell in row] for row in texts],
        [[cell[1] for cell in row] for row in texts],
    )


def _around(index: int, length: int) -> range:
    """The part of an axis that the map shows: its start, unless `index` lies beyond that."""
    start = 0 if index < _MAP_SIDE else min(index - _MAP_SIDE // 2, length - _MAP_SIDE)
    return range(start, min(start + _MAP_SIDE, length))


def _told_apart(expected: float, actual: float, wrong: bool) -> tuple[str, str]:
    digits = digits_apart(expected, actual, least=3) if wrong else 3
    return show(expected, digits), show(actual, digits)


def _curve(actual: list[float], expected: list[float]) -> Curve | None:
    """None where the losses are right, since two equal curves show nothing."""
    if agrees(np.array(actual), np.array(expected)):
        return None
    digits = digits_apart(actual[-1], expected[-1], least=8)

    def rounded(losses: list[float]) -> list[float | None]:
        return [float(f"{loss:.{digits}g}") if math.isfinite(loss) else None for loss in losses]

    return Curve("Loss by step", rounded(actual), rounded(expected))
