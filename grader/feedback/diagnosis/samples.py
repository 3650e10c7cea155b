"""A student's results beside the expected ones, with the inputs that gave them."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np

from grader.data.values.compare import Mismatch, WrongForm, agrees, conform, leaves, wrong_paths
from grader.data.values.outputs import Raised
from grader.data.values.show import Naming
from grader.exercises.runs.exercise_run import ExerciseRun
from grader.feedback.diagnosis.finding import Phrase, phrase
from grader.feedback.diagnosis.inputs import DecodedCall, inputs_of

ENOUGH = 4  # fewer cases than this could fit a pattern by chance


class Outcome(Enum):
    RAISED = auto()
    NONE = auto()
    WRONG_FORM = auto()
    NOT_FINITE = auto()  # where the expected value is finite
    VALUES = auto()  # right or wrong


@dataclass(eq=False)
class Sample:
    run: ExerciseRun
    place: int  # in the batch of calls
    is_ordinary: bool

    @cached_property
    def actual(self) -> Any:
        """`Raised` where the call gave no result."""
        return self.run.results[self.place]

    @cached_property
    def expected(self) -> Any:
        return self.run.key.expected[self.place]

    @cached_property
    def call(self) -> DecodedCall:
        return inputs_of(self.run.key).call(self.run.key.plan.calls[self.place])

    @cached_property
    def misfit(self) -> Any:
        """The first part that has the wrong form, if one has."""
        if isinstance(self.actual, Raised):
            return WrongForm("", self.actual, self.expected)
        try:
            conform(self.actual, self.expected)
        except Mismatch as mismatch:
            return mismatch.fault
        return None

    @cached_property
    def outcome(self) -> Outcome:
        if self.place not in self.run.differing:
            return Outcome.VALUES
        if isinstance(self.actual, Raised):
            return Outcome.RAISED
        if self.misfit:
            return Outcome.NONE if self.actual is None else Outcome.WRONG_FORM
        broken = (np.isfinite(wanted) > np.isfinite(got) for got, wanted in self.parts.values())
        return Outcome.NOT_FINITE if any(each.any() for each in broken) else Outcome.VALUES

    @cached_property
    def parts(self) -> dict[str, tuple[Any, Any]]:
        """By path, the student's array and the expected one. Empty if the form is wrong."""
        pairs = () if self.misfit else leaves(conform(self.actual, self.expected))
        return {p: (got, wanted) for (p, got), (_, wanted) in zip(pairs, leaves(self.expected))}

    @cached_property
    def wrong_paths(self) -> list[str]:
        if self.misfit or self.place not in self.run.differing:
            return []
        tolerance = self.run.key.exercise.tolerance
        return wrong_paths(conform(self.actual, self.expected), self.expected, tolerance)

    @cached_property
    def is_wrong(self) -> bool | None:
        """None where only the author's validator could tell."""
        key = self.run.key
        if self.place not in self.run.differing or self.outcome is not Outcome.VALUES:
            return self.place in self.run.differing
        if not key.exercise.is_unique:
            return None
        strict = self.place in key.strict_places
        return not agrees(self.actual, self.expected, key.exercise.tolerance, strict=strict)


def samples_of(run: ExerciseRun) -> list[Sample]:
    """Every result of the batch."""
    inputs = inputs_of(run.key)
    ordinary = {*inputs.ordinary, *inputs.places("other_axes")}
    return [Sample(run, place, place in ordinary) for place in range(len(run.results))]


class Evidence:
    """All the results, and the failing one that a diagnosis is about."""

    def __init__(self, samples: list[Sample], shown: Sample) -> None:
        self.samples, self.shown, self.run = samples, shown, shown.run
        self.inputs = inputs_of(self.run.key)
        names = self.run.key.plan.result_names
        self.naming = Naming.of_call(shown.call.args, shown.expected, names)

    @cached_property
    def alike(self) -> list[Sample]:
        """The shown sample, and then the ordinary ones with the same outcome."""
        others = (each for each in self.samples if each.is_ordinary and each is not self.shown)
        return [self.shown, *(each for each in others if each.outcome is self.shown.outcome)]

    def subject(self, path: str) -> Phrase:
        return phrase("code", code=self.naming.name(path)) if path else phrase("result")


def place_of(run: ExerciseRun, call: bytes | None) -> int | None:
    """None for a call that the batch did not make."""
    calls = run.key.plan.calls[: len(run.results)]
    return calls.index(call) if call in calls else None
