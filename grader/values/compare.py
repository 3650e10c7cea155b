"""Compares a result with what was expected: structure first, then values."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.values.outputs import Floats, Other, as_result
from grader.values.show import kind_of

TOLERANCE = 1e-8
FLOOR = 0.01  # results smaller than this are allowed the error of one this size

_NUMBERS = (np.ndarray, np.generic)
_maximum = np.maximum.reduce


class Failure(AssertionError):
    """A check's verdict. `cause` names the mistake, where the check can be sure of it."""

    def __init__(self, message: str, cause: str | None = None) -> None:
        super().__init__(message)
        self.cause = cause


class Mismatch(Failure):
    """Two values differ. `part` is the pair of arrays that holds the worst element."""

    def __init__(
        self,
        message: str,
        actual: Any,
        expected: Any,
        worst: str | None = None,
        part: tuple[str, Floats, Floats] | None = None,
    ) -> None:
        super().__init__(message)
        self.actual, self.expected, self.worst, self.part = actual, expected, worst, part


def conform(actual: Any, expected: Any) -> Any:
    """`actual` in the structure of `expected`. Lists and arrays count alike; shapes must match."""
    try:
        return _conform(actual, expected, "")
    except Failure as failure:
        raise Mismatch(str(failure), actual, expected) from None


def leaves(result: Any, path: str = "") -> Iterator[tuple[str, Floats]]:
    """Each array or number of a result, with its place, such as `[1]['W2']`."""
    if isinstance(result, _NUMBERS):
        yield path, np.asarray(result)
    elif isinstance(result, dict):
        for key, item in result.items():
            yield from leaves(item, f"{path}[{key!r}]")
    elif type(result) is tuple:
        for index, item in enumerate(result):
            yield from leaves(item, f"{path}[{index}]")


def largest(array: Floats) -> float:
    """The largest finite magnitude."""
    magnitudes = np.abs(array)
    top = float(_maximum(magnitudes, None, initial=0.0))
    return top if math.isfinite(top) else largest(magnitudes[np.isfinite(magnitudes)])


def compare(actual: Any, expected: Any, tolerance: float = TOLERANCE, floor: float = FLOOR) -> None:
    """Raises `Mismatch` unless each error is within tolerance x its array's largest magnitude."""
    actual = conform(actual, expected)
    for path, got, wanted, wrong, allowed in _wrong_parts(actual, expected, tolerance, floor):
        index = np.unravel_index(np.where(wrong, np.abs(got - wanted), -1).argmax(), got.shape)
        where = f" in result{path}" if path else ""
        if got.size == 1:
            message = f"Expected {wanted[index]:.12g}{where}, but got {got[index]:.12g}."
            raise Mismatch(message, actual, expected)
        count = int(wrong.sum())
        message = f"{count} of {got.size} values{where} {'is' if count == 1 else 'are'} wrong."
        worst = (
            f"at {path}{list(map(int, index))}: expected {wanted[index]:.12g}, "
            f"got {got[index]:.12g} (allowed error {allowed:.1g})"
        )
        raise Mismatch(message, actual, expected, worst, (path, got, wanted))


def agrees(actual: Any, expected: Any, tolerance: float = TOLERANCE, floor: float = FLOOR) -> bool:
    try:
        return not any(_wrong_parts(_conform(actual, expected, ""), expected, tolerance, floor))
    except Failure:
        return False


def _wrong_parts(
    actual: Any, expected: Any, tolerance: float, floor: float
) -> Iterator[tuple[str, Floats, Floats, Any, float]]:
    for (path, got), (_, wanted) in zip(leaves(actual), leaves(expected)):
        allowed = tolerance * max(largest(wanted), floor)
        errors = np.abs(got - wanted)
        if not _maximum(errors, None, initial=0.0) <= allowed:
            wrong = ~((errors <= allowed) | (got == wanted))
            if wrong.any():
                yield path, got, wanted, wrong, allowed


def _conform(actual: Any, expected: Any, path: str) -> Any:
    if isinstance(expected, _NUMBERS):
        fitted = _stacked(actual)
        if fitted is not None and fitted.shape == expected.shape:
            return fitted
        actual = actual if fitted is None else fitted
    elif isinstance(expected, dict):
        if isinstance(actual, dict) and actual.keys() == expected.keys():
            return {k: _conform(actual[k], item, f"{path}[{k!r}]") for k, item in expected.items()}
    elif expected is None:
        return None  # nothing is promised here, so anything will do
    elif isinstance(expected, Other):
        if isinstance(actual, Other) and actual == expected:
            return actual
    else:
        if isinstance(actual, np.ndarray) and actual.shape == np.shape(_stacked(expected)):
            actual = tuple(actual)
        if type(actual) is tuple and len(actual) == len(expected):
            pairs = enumerate(zip(actual, expected))
            return tuple(_conform(got, wanted, f"{path}[{i}]") for i, (got, wanted) in pairs)
    where = f" in result{path}" if path else ""
    raise Failure(f"Expected {kind_of(expected)}{where}, but got {kind_of(actual)}.")


def _stacked(result: Any) -> Any:
    """Nested sequences as one array, or None where they make none."""
    if isinstance(result, _NUMBERS):
        return result
    if type(result) is not tuple or not result:
        return None
    rows = [_stacked(row) for row in result]
    if any(row is None or row.shape != rows[0].shape or row.ndim > 16 for row in rows):
        return None
    return np.stack(rows)


def close(actual: Any, expected: Any, *, tol: float = TOLERANCE, floor: float = 1.0) -> None:
    """Fails the check unless the two agree, to `tol` x the larger of |expected| and `floor`.

    One expected number stands for every element.
    """
    actual, expected = as_result(actual), as_result(expected)
    if isinstance(expected, np.generic) and isinstance(every := _stacked(actual), np.ndarray):
        expected = np.full(every.shape, expected)
    compare(actual, expected, tol, floor)
