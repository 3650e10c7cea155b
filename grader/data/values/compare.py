"""Compares a result with what was expected: structure first, then values."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np

from grader.data.values.exact import EXACT
from grader.data.values.outputs import Floats, Other, as_result
from grader.data.values.show import Naming, digits_apart, kind_of, show, show_apart

TOLERANCE = 1e-8
FLOAT32_TOLERANCE = 1e-4
FLOOR = 0.01  # a smaller result is allowed the same error as a result of this size

_NUMBERS = (np.ndarray, np.generic)
_closeness = ContextVar("closeness", default=TOLERANCE)
_maximum = np.maximum.reduce


class Failure(AssertionError):
    """A check's verdict. `cause` names the mistake, where the check can be sure of it."""

    def __init__(self, message: str, cause: str | None = None) -> None:
        super().__init__(message)
        self.cause = cause


class WrongForm(NamedTuple):
    """A part of a result that has another type, length or shape than expected."""

    path: str
    actual: Any
    expected: Any

    def message(self, naming: Naming) -> str:
        expected, actual = kind_of(self.expected, naming.lists), kind_of(self.actual, naming.lists)
        if expected == actual:  # they differ in what they hold
            expected, actual = (" ".join(show(v).split()) for v in (self.expected, self.actual))
        return f"Expected {expected}{_for_part(self.path, naming)}, but got {actual}."


class WrongExact(WrongForm):
    """A string, bytes or a set of a result that is not the expected one."""

    def message(self, naming: Naming) -> str:
        expected, actual = show_apart(self.expected, self.actual)
        return f"Expected {expected}{_for_part(self.path, naming)}, but got {actual}."


class WrongValues(NamedTuple):
    """An array or number of a result that has the right shape and wrong values."""

    path: str
    actual: Floats
    expected: Floats
    wrong: Any  # a mask
    allowed: float

    @property
    def worst_index(self) -> tuple[int, ...]:
        errors = np.where(
            self.wrong, np.abs(np.subtract(self.actual, self.expected, dtype=float)), -1
        )
        return tuple(map(int, np.unravel_index(errors.argmax(), errors.shape)))

    def message(self, naming: Naming) -> str:
        if self.actual.size == 1:
            expected, actual = self._worst_values()
            return f"Expected {expected}{_for_part(self.path, naming)}, but got {actual}."
        count = int(self.wrong.sum())
        where = f" in `{naming.name(self.path)}`" if self.path else ""
        return f"{count} of {self.actual.size} values{where} {'is' if count == 1 else 'are'} wrong."

    def worst(self, naming: Naming) -> str | None:
        if self.actual.size == 1:
            return None
        expected, actual = self._worst_values()
        place = f"{naming.name(self.path) if self.path else ''}{list(self.worst_index)}"
        error = float(self.actual[self.worst_index]) - float(self.expected[self.worst_index])
        near = abs(error) < 1e4 * self.allowed
        allowed = f" (allowed error {self.allowed:.1g})" if near else ""
        return f"at {place}: expected {expected}, got {actual}{allowed}"

    def _worst_values(self) -> tuple[str, str]:
        index = self.worst_index
        expected, actual = self.expected[index], self.actual[index]
        digits = digits_apart(float(expected), float(actual), least=8)
        return show(expected, digits), show(actual, digits)


class Mismatch(Failure):
    """Two values differ. `fault` is the first part in which they do."""

    def __init__(self, actual: Any, expected: Any, fault: WrongForm | WrongValues) -> None:
        super().__init__(fault.message(Naming()))
        self.actual, self.expected, self.fault = actual, expected, fault
        self.from_close = False  # a check's own values, which need not be the call's result

    @property
    def worst(self) -> str | None:
        return self.fault.worst(Naming()) if isinstance(self.fault, WrongValues) else None


class _Misfit(Exception):
    """Carries a `WrongForm` out of the recursion in `_conform`."""


def conform(actual: Any, expected: Any, strict: bool = False) -> Any:
    """`actual` in the structure of `expected`. Lists and arrays count alike; shapes must match."""
    try:
        return _conform(actual, expected, "", strict)
    except _Misfit as misfit:
        raise Mismatch(actual, expected, misfit.args[0]) from None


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


def compare(
    actual: Any,
    expected: Any,
    tolerance: float = TOLERANCE,
    floor: float = FLOOR,
    strict: bool = False,
) -> None:
    """Raises `Mismatch` unless each error is within tolerance x its array's largest magnitude.

    With `strict`, an expected None or nan is a value, which only the same one matches.
    Without it, None accepts anything and nan accepts nothing.
    """
    actual = conform(actual, expected, strict)
    for fault in _wrong_parts(actual, expected, tolerance, floor, strict):
        raise Mismatch(actual, expected, fault)


def agrees(
    actual: Any,
    expected: Any,
    tolerance: float = TOLERANCE,
    floor: float = FLOOR,
    strict: bool = False,
) -> bool:
    try:
        actual = _conform(actual, expected, "", strict)
    except _Misfit:
        return False
    return not any(_wrong_parts(actual, expected, tolerance, floor, strict))


def wrong_paths(actual: Any, expected: Any, tolerance: float) -> list[str]:
    """The place of each wrong part. `actual` has the structure of `expected`."""
    return [fault.path for fault in _wrong_parts(actual, expected, tolerance, FLOOR, True)]


def exact_parts(result: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each part of a result that is not numbers, with its place."""
    if isinstance(result, dict) or type(result) is tuple:
        for key, item in result.items() if isinstance(result, dict) else enumerate(result):
            yield from exact_parts(item, f"{path}[{key!r}]")
    elif not isinstance(result, _NUMBERS):
        yield path, result


def _for_part(path: str, naming: Naming) -> str:
    return f" for `{naming.name(path)}`" if path else ""


def _wrong_parts(
    actual: Any, expected: Any, tolerance: float, floor: float, strict: bool, path: str = ""
) -> Iterator[WrongValues | WrongExact]:
    """`actual` has the structure of `expected`."""
    if isinstance(expected, _NUMBERS):
        got, wanted = np.asarray(actual, float), np.asarray(expected, float)
        allowed = tolerance * max(largest(wanted), floor)
        errors = np.abs(got - wanted)
        if not _maximum(errors, None, initial=0.0) <= allowed:
            wrong = ~((errors <= allowed) | (got == wanted))
            if strict:
                wrong &= ~(np.isnan(got) & np.isnan(wanted))
            if wrong.any():
                yield WrongValues(path, got, wanted, wrong, allowed)
    elif isinstance(expected, dict) or type(expected) is tuple:
        for key, item in expected.items() if isinstance(expected, dict) else enumerate(expected):
            yield from _wrong_parts(actual[key], item, tolerance, floor, strict, f"{path}[{key!r}]")
    elif actual != expected:
        yield WrongExact(path, actual, expected)


def _conform(actual: Any, expected: Any, path: str, strict: bool) -> Any:
    if isinstance(expected, _NUMBERS):
        fitted = stacked(actual)
        if fitted is not None and fitted.shape == expected.shape:
            return fitted
        if fitted is not None and fitted.shape[:1] == expected.shape[:1]:
            actual = fitted  # its rows are at fault, and not their number
    elif isinstance(expected, dict):
        if isinstance(actual, dict) and actual.keys() == expected.keys():
            return {k: _conform(actual[k], expected[k], f"{path}[{k!r}]", strict) for k in expected}
    elif expected is None:
        if actual is None or not strict:
            return None
    elif isinstance(expected, (*EXACT, Other)):
        if type(actual) is type(expected) and (type(actual) is not Other or actual == expected):
            return actual
    else:
        if isinstance(actual, np.ndarray) and actual.shape == np.shape(stacked(expected)):
            actual = tuple(actual)
        if type(actual) is tuple and len(actual) == len(expected):
            pairs = enumerate(zip(actual, expected))
            return tuple(_conform(got, want, f"{path}[{i}]", strict) for i, (got, want) in pairs)
    raise _Misfit(WrongForm(path, actual, expected))


def stacked(result: Any) -> Any:
    """Nested sequences as one array, or None where they make none."""
    if isinstance(result, _NUMBERS):
        return result
    if type(result) is not tuple or not result:
        return None
    rows = [stacked(row) for row in result]
    if any(row is None or row.shape != rows[0].shape or row.ndim > 16 for row in rows):
        return None
    return np.stack(rows)


@contextmanager
def closeness(tolerance: float) -> Iterator[None]:
    """Sets the default of `close`."""
    token = _closeness.set(tolerance)
    try:
        yield
    finally:
        _closeness.reset(token)


def close(actual: Any, expected: Any, *, tol: float | None = None, floor: float = 1.0) -> None:
    """Fails unless the two agree, to `tol` x the larger of `abs(expected)` and `floor`.

    One expected number stands for every element.
    """
    actual, expected = as_result(actual), as_result(expected)
    tol = _closeness.get() if tol is None else tol
    if isinstance(expected, np.generic) and isinstance(every := stacked(actual), np.ndarray):
        expected = np.full(every.shape, expected)
    try:
        compare(actual, expected, tol, floor, strict=expected is None)
    except Mismatch as mismatch:
        mismatch.from_close = True
        raise
