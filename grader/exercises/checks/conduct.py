"""Checks on how an answer behaves, apart from the values that it returns."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.data.libraries.frames import without_leftover_index
from grader.data.values.arguments import Step, decode, mutable_part
from grader.data.values.compare import Failure, Mismatch, agrees, compare, conform
from grader.data.values.outputs import as_result
from grader.exercises.checks.check_plan import Case, CheckPlan, FailedCase, NoResult, RunView

_SPARE_STEPS = 40  # numpy's own wrappers take other branches for other sizes
_EXTRA_AXIS = (
    "Your result has an extra axis of length 1. Look for `keepdims=True`, a `reshape`, indexing "
    "with `None`, or brackets around the result."
)
_LOST_AXIS = (
    "Your result lacks an axis of length 1. Look for a `squeeze`, an index that drops an axis, or "
    "a missing `keepdims=True`."
)
_RESET_INDEX = (
    "Your rows still have the index that they had before you sorted or filtered them. Number them "
    "again with `.reset_index(drop=True)`."
)
_KEEP_INDEX = (
    "Your rows are numbered 0, 1, 2, but should keep their labels. Do not reset the index."
)


class _OfTheBatch(CheckPlan):
    """A check that looks at how all calls of the batch went, and makes none of its own."""

    about_results = earns_credit = False

    def first_failure(self, run: RunView) -> FailedCase | None:
        if run.stop and not len(run.results):
            return FailedCase(self, Case([], False), run.stop, None)
        for place, error in self._faults(run):
            result = run.results[place] if place < len(run.results) else None
            return FailedCase(self, Case([place], False), error, run.key.calls[place], result)
        return None

    def _faults(self, run: RunView) -> Iterator[tuple[int, Failure]]:
        raise NotImplementedError


class ArgumentsUnchanged(_OfTheBatch):
    """No call of the batch wrote to an argument, but for those of the `free` names."""

    free: tuple[str, ...] = ()  # of parameters or steps

    def _faults(self, run: RunView) -> Iterator[tuple[int, Failure]]:
        key = run.key
        for place, position, after in run.changed:
            args = decode(key.calls[place])
            position %= len(args)
            argument = args[position]
            if (name := name_of(argument, position, key.parameters)) in self.free:
                continue
            name = f"an argument of `{name}`" if isinstance(argument, Step) else f"`{name}`"
            try:
                compare(after, as_result(mutable_part(argument)), strict=True)
            except Mismatch as mismatch:
                mismatch.args = (f"The call changed {name}.",)
                mismatch.cause = (
                    f"Your code changes {name} in place, so the caller's value changes too. Work "
                    "on a copy, made with `.copy()`: `-=`, `[...] =` and methods such as `sort` "
                    "and `remove` all change the original."
                )
                yield place, mismatch


class ResultForm(_OfTheBatch):
    """Results have the expected axes, stay as they were returned, and hold integers where asked.

    Its cases are those on which integers are asked for.
    """

    may_overwrite: bool  # the reference itself reuses its results
    has_tables: bool = False  # whose index counts here, and not in the comparisons

    def _faults(self, run: RunView) -> Iterator[tuple[int, Failure]]:
        for place, result in run.reshaped.items():
            expected = run.key.expected[place]
            try:
                conform(result, expected)
            except Mismatch as mismatch:
                mismatch.cause = _EXTRA_AXIS if _axes(result) > _axes(expected) else _LOST_AXIS
                yield place, mismatch
        yield from self._leftover_indexes(run)
        overwritten = None if self.may_overwrite else run.overwritten
        if overwritten is not None and 0 <= overwritten < len(run.results):
            cause = "A later call overwrites your result. Return a new array from each call."
            yield overwritten, Failure("The result changed after it was returned.", cause)
        for case in self.cases:
            assert case.expected
            asked, place = run.key.reader(case.expected).integers(0), case.calls[0]
            given = run.results.integers(place) if place < len(run.results) else asked
            if len(given) == len(asked) and (asked & ~given).any():
                cause = "Your result holds floats where integers are expected. Use `astype(int)`."
                yield place, Failure("Expected integers, but got floats.", cause)

    def _leftover_indexes(self, run: RunView) -> Iterator[tuple[int, Failure]]:
        key = run.key
        compared = range(len(run.results) if self.has_tables else 0)
        for place in sorted(run.differing.intersection(compared)):
            result, expected = run.results[place], key.expected[place]
            rows = without_leftover_index(result, expected)
            if rows and agrees(*rows, key.exercise.tolerance, strict=True):
                is_numbered = not without_leftover_index(expected, None)
                cause = _RESET_INDEX if is_numbered else _KEEP_INDEX
                yield place, Failure("The values are right, but the index is not.", cause)


class Vectorised(CheckPlan):
    """A large input takes few more steps of Python than a small one. A case holds the two."""

    about_results = False
    is_live = True

    def judge(self, run: RunView, case: Case) -> FailedCase | None:
        try:
            counts = run.count_steps([run.key.calls[place] for place in case.calls])
        except NoResult as error:
            return FailedCase(self, case, error, None)
        small, large = [*counts, -1, -1][:2]
        if min(small, large) < 0:
            failure = Failure("Your code switches tracing off, so its steps cannot be counted.")
        elif large > small + _SPARE_STEPS:
            failure = Failure(
                f"A small input took {small:,} steps of Python and a large one {large:,}.",
                "Your code handles its input one row or element at a time, as a loop, `map` and "
                "`np.vectorize` do. Use operations on whole arrays instead.",
            )
        else:
            return None
        return FailedCase(self, case, failure, None)


def name_of(argument: Any, place: int, parameters: list[str]) -> str:
    if isinstance(argument, Step):
        return argument.name
    return parameters[place] if place < len(parameters) else "args"


def _axes(result: Any) -> int:
    """A sequence counts as an axis too."""
    if isinstance(result, dict | tuple):
        return 1 + sum(map(_axes, result.values() if isinstance(result, dict) else result))
    return int(np.ndim(result))
