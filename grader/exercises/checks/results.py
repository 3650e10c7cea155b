"""Checks on the result of one call."""

from typing import Any

from grader.data.values.compare import compare, conform
from grader.exercises.checks.check_plan import Expectations, OneCall


class Comparison(OneCall):
    """The result is near the expected one."""

    tolerance: float
    floor: float
    strict: bool = False  # see `compare`

    def verify(self, key: Expectations, call: bytes, result: Any, expected: Any) -> None:
        compare(result, expected, self.tolerance, self.floor, self.strict)


class Validation(OneCall):
    """The author's `accepts` function takes the result."""

    def verify(self, key: Expectations, call: bytes, result: Any, expected: Any) -> None:
        result = conform(result, expected)
        if key.exercise.validator:  # A kit lacks one that is in hidden.py.
            key.exercise.validator.run(result, key.arguments(call))
