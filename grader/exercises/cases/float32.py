"""Keeps comparisons fair to answers that compute in float32."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from grader.data.values.adapters import is_compiled_by_shape, is_real_array, is_tensor
from grader.data.values.arguments import as_numpy, decode, encode, parts_of, typed_as, with_each
from grader.data.values.compare import FLOAT32_TOLERANCE, TOLERANCE, conform, largest, leaves
from grader.exercises.cases.gradients import widened
from grader.exercises.cases.plan import AnyCheck
from grader.exercises.cases.recorder import Recorder
from grader.exercises.checks.check_plan import Case
from grader.exercises.checks.results import Comparison
from grader.exercises.course.exercise import Exercise, Function

_ULP = float(np.finfo(np.float32).eps)
_MARGIN = 20  # times the change that rounding the inputs makes
_CANCELLED = 8  # units in the last place of the largest input, as in `logsumexp(x) - x`
_LOOSEST = 0.02


def allow_for_rounding(
    checks: Sequence[AnyCheck], exercise: Exercise, recorder: Recorder
) -> list[AnyCheck]:
    """Rounding alone can put a right answer outside the tolerance, as where a variance is tiny.

    Up to a third of a check's cases are left out for that, and beyond those it is loosened.
    Edge cases are rare and wanted, so they stay.
    """
    if not recorder.recorded:
        return list(checks)
    first = parts_of(decode(recorder.recorded[0].call))
    in_float32 = any(type(part) is np.ndarray and part.dtype == np.float32 for part in first)
    if not (
        exercise.usual_tolerance > TOLERANCE or (in_float32 and exercise.tolerance == TOLERANCE)
    ):
        return list(checks)
    if exercise.tolerance < exercise.usual_tolerance:  # its author asks for more digits
        return list(checks)
    kept = [check for check in checks if check.name != "exact_gradient"]
    for check in kept:
        if type(check) is Comparison and check.cases:
            if check.name == "reference" and any(map(is_tensor, first)):
                check.cases = _thinned(check.cases, recorder)
            needs = [_needed(recorder, case.calls[0], check) for case in check.cases]
            enough = sorted(needs)[-1 if check.kind == "edge" else -1 - len(needs) // 3]
            check.tolerance = max(check.tolerance, FLOAT32_TOLERANCE, min(enough, _LOOSEST))
            fair = [case for case, need in zip(check.cases, needs) if need <= check.tolerance]
            check.cases = fair if fair or check.kind == "edge" else check.cases
    return [check for check in kept if type(check) is not Comparison or check.cases]


def on_arrays(reference: Function, calls: list[bytes]) -> tuple[Function, list[bytes]]:
    """A function of tensors and its calls, as a function of float64 arrays and its calls."""
    model = decode(calls[0])
    if not any(map(is_tensor, parts_of(model))):
        return reference, calls
    if not any(map(is_compiled_by_shape, parts_of(model))):
        with suppress(Exception):  # more digits, if the reference takes them
            reference(*with_each(widened, decode(calls[0])))
            model = with_each(widened, model)

    def function(*args: Any) -> Any:
        return as_numpy(reference(*typed_as(list(args), [*model, None])))

    return function, [encode(with_each(widened, as_numpy(decode(call)))) for call in calls]


def _thinned(cases: list[Case], recorder: Recorder) -> list[Case]:
    """A call on tensors takes ten times as long. Cases that bring a new setting all stay."""
    kept, seen = [], set[Any]()
    for number, case in reversed(list(enumerate(cases))):
        args = decode(recorder.recorded[case.calls[0]].call)
        sizes = recorder.recorded[case.calls[0]].sizes.values()
        settings = {
            (place, arg)
            for place, arg in enumerate(parts_of(args))
            if isinstance(arg, bool | str | None) or (type(arg) is int and arg not in sizes)
        }
        if number % 4 == 3 or number in (0, len(cases) - 1) or not settings <= seen:
            kept.append(case)
            seen |= settings
    return kept[::-1]


def _needed(recorder: Recorder, place: int, check: Comparison) -> float:
    """The least tolerance that is safe on this case."""
    args, result = decode(recorder.recorded[place].call), recorder.recorded[place].result
    floor, is_edge = check.floor, check.kind == "edge"
    top = max(map(largest, filter(is_real_array, parts_of(as_numpy(args)))), default=0)
    # Far larger inputs than that are there to overflow, and not to be subtracted.
    cancelled = _CANCELLED * _ULP * top * (top < 1e5)
    needs = [0.0]
    for stream in (None, *map(np.random.default_rng, range(2))):
        try:
            moved = conform(recorder.result(with_each(partial(_rounded, stream), args)), result)
        except Exception:  # the inputs must be exact, as those that sum to 1 may
            moved = result
        for (_, one), (_, two) in zip(leaves(moved), leaves(result)):
            if two.dtype.kind == "f":
                with np.errstate(all="ignore"):
                    change = largest(one - two) / max(largest(two), floor)
                # A formula such as `mean(x**2) - mean(x)**2` loses twice as many digits.
                squared = 2 * change**2 / _ULP
                need = max(_MARGIN * change, min(squared, _LOOSEST) if is_edge else squared)
                needs += [need, min(cancelled / max(largest(two), floor), _LOOSEST)]
    return max(needs)


def _rounded(stream: np.random.Generator | None, value: Any) -> Any:
    """Moves each number by a unit in its last place. Equal numbers stay equal, and exact ones.

    Without a stream, neighbours in size move in opposite directions.
    """
    if not is_real_array(array := as_numpy(value)):
        return value
    distinct, places = np.unique(array, return_inverse=True)
    signs = stream.choice([-1, 1], len(distinct)) if stream else (-1) ** np.arange(len(distinct))
    signs = signs * (distinct * 64 != np.round(distinct * 64))
    moved = array * (1 + _ULP * signs[places].reshape(array.shape))
    return typed_as(np.asarray(moved, array.dtype), value)
