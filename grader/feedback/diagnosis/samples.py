"""A student's results beside the expected ones, with the inputs that gave them."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np

from grader.data.values.compare import Mismatch, agrees, conform, leaves
from grader.data.values.outputs import Raised
from grader.data.values.show import Naming
from grader.exercises.runs.exercise_run import ExerciseRun
from grader.feedback.diagnosis.finding import Phrase, phrase
from grader.feedback.diagnosis.inputs import inputs_of

ENOUGH = 4  # fewer cases than this could fit a pattern by chance


class Outcome(Enum):
    RAISED = auto()
    NONE = auto()
    WRONG_FORM = auto()
    NOT_FINITE = auto()  # where the expected value is finite
    NUMBERS = auto()  # right or wrong


@dataclass(frozen=True)
class Sample:
    place: int  # in the batch of calls
    actual: Any  # `Raised` where the call gave no result
    expected: Any
    sizes: dict[str, int]  # by the author's name, such as N, or by code, such as len(x)
    numbers: dict[str, float]  # the arguments that are single numbers
    arguments: dict[str, Any]

    @cached_property
    def outcome(self) -> Outcome:
        if isinstance(self.actual, Raised):
            return Outcome.RAISED
        try:
            parts = zip(leaves(conform(self.actual, self.expected)), leaves(self.expected))
        except Mismatch:
            return Outcome.NONE if self.actual is None else Outcome.WRONG_FORM
        broken = any(
            (np.isfinite(wanted) > np.isfinite(got)).any() for (_, got), (_, wanted) in parts
        )
        return Outcome.NOT_FINITE if broken else Outcome.NUMBERS


class Evidence:
    """For an answer that fails the reference check. `shown` is the case in the student's report.

    Each list of samples starts with it, so that a pattern in them is also true of that case.
    """

    def __init__(self, run: ExerciseRun, place: int) -> None:
        self.run = run
        self.inputs = inputs_of(run.key)
        self.shown = sample_at(run, place)
        args = self.inputs.call(run.key.plan.calls[place]).args
        self.naming = Naming.of_call(args, self.shown.expected, run.key.plan.result_names)

    @cached_property
    def ordinary(self) -> list[Sample]:
        dense = (*self.inputs.ordinary, *self.inputs.places("other_axes"))
        places = (p for p in dense if p != self.shown.place)
        return [self.shown, *(sample_at(self.run, p) for p in places if p < len(self.run.results))]

    @cached_property
    def alike(self) -> list[Sample]:
        """The ordinary samples with the same outcome as the shown one."""
        return [sample for sample in self.ordinary if sample.outcome is self.shown.outcome]

    @cached_property
    def whole_numbers(self) -> bool:
        """Counts and labels fit a pattern by chance far more often than real numbers do."""
        expected = self.run.key.expected.data
        return bool((expected == expected.round()).all())

    def subject(self, path: str) -> Phrase:
        return phrase("code", code=self.naming.name(path)) if path else phrase("result")


def sample_at(run: ExerciseRun, place: int) -> Sample:
    key = run.key
    _, arguments, sizes = inputs_of(key).call(key.plan.calls[place])
    numbers = {name: value for name, value in arguments.items() if type(value) in (int, float)}
    name, first = next(iter(arguments.items()), ("", None))
    if isinstance(first, np.ndarray) and first.ndim:
        sizes = sizes | {f"{name}.size": first.size, f"len({name})": len(first)}
    return Sample(place, run.results[place], key.expected[place], sizes, numbers, arguments)


def is_wrong(run: ExerciseRun, place: int) -> bool:
    """`run.differing` also holds results that are within the tolerance."""
    if place not in run.differing or place >= len(run.results):
        return False
    actual = run.results[place]
    if isinstance(actual, Raised):
        return True
    exercise, expected = run.key.exercise, run.key.expected[place]
    return not exercise.validator and not agrees(
        actual, expected, exercise.tolerance, strict=place in run.key.strict_places
    )


def place_of(run: ExerciseRun, call: bytes | None) -> int | None:
    """None for a call that the batch did not make."""
    calls = run.key.plan.calls[: len(run.results)]
    return calls.index(call) if call in calls else None
