"""Checks on the result of one call."""

from typing import Any

from grader.data.libraries.frames import without_leftover_index
from grader.data.values.compare import Mismatch, agrees, compare, conform
from grader.exercises.checks.check_plan import Expectations, OneCall


class Comparison(OneCall):
    """The result is near the expected one."""

    tolerance: float
    floor: float
    strict: bool = False  # see `compare`
    any_index: bool = False  # a table's leftover index is left to `ResultForm`

    def verify(self, key: Expectations, call: bytes, result: Any, expected: Any) -> None:
        try:
            compare(result, expected, self.tolerance, self.floor, self.strict)
        except Mismatch:
            rows = without_leftover_index(result, expected) if self.any_index else None
            if not (rows and agrees(*rows, self.tolerance, self.floor, self.strict)):
                raise


class Validation(OneCall):
    """The author's `accepts` function takes the result."""

    def verify(self, key: Expectations, call: bytes, result: Any, expected: Any) -> None:
        result = conform(result, expected)
        if key.exercise.validator:  # A kit lacks one that is in hidden.py.
            key.exercise.validator.run(result, key.arguments(call))
