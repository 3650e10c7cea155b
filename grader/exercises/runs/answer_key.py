"""An exercise's plan and checks, unpacked once for the whole class."""

from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import replace

from grader.data.results.model import CheckResult, Status
from grader.data.values.arguments import decode, with_defaults
from grader.data.values.outputs import Floats, OutputReader, Outputs
from grader.exercises.cases.plan import ExercisePlan, KnownOutputs, long_calls
from grader.exercises.checks.results import Comparison
from grader.exercises.course.exercise import Exercise
from grader.worker.protocol.messages import Load


class AnswerKey:
    """`unscored` is the key to a second draw, for feedback. A kit has none, as it hides nothing."""

    def __init__(
        self,
        exercise: Exercise,
        plan: ExercisePlan,
        points: float,
        unscored: ExercisePlan | None = None,
    ) -> None:
        self.exercise = exercise
        self.name = exercise.name
        self.plan = plan
        self.points = points
        self.unscored = AnswerKey(exercise, unscored, points) if unscored else None
        self.batch_size = len(plan.calls)  # of all its cases, in a quick key too
        self.load = Load(
            plan.targets,
            is_value=plan.is_value,
            calling=plan.calling,
            own_time=exercise.form.own_time,
            forbidden=exercise.forbid,
        )
        self.calls, self.parameters, self.calling = plan.calls, plan.parameters, plan.calling
        self.expected = OutputReader(plan.expected)
        self.long_calls = long_calls(plan.checks)
        self.defaults: list[Any] = decode(plan.defaults)
        self._readers: dict[int, OutputReader] = {}
        self.passed_checks = self.all_checks(Status.PASSED)

    @cached_property
    def quick(self) -> "AnswerKey":
        """The key to the quick cases alone."""
        plan = self.plan
        if all(case.quick for check in plan.checks for case in check.cases):
            return self
        kept = [[case for case in check.cases if case.quick] for check in plan.checks]
        places = sorted({place for cases in kept for case in cases for place in case.calls})
        moved = {old: new for new, old in enumerate(places)}
        checks = [
            replace(check, cases=[replace(c, calls=[moved[p] for p in c.calls]) for c in cases])
            for check, cases in zip(plan.checks, kept)
        ]
        plan = replace(
            plan,
            calls=[plan.calls[place] for place in places],
            sizes=[plan.sizes[place] for place in places],
            ordinary=sum(place < plan.ordinary for place in places),
            expected=self.expected.some(places),
            checks=checks,
            mistakes=[],
        )
        quick = AnswerKey(self.exercise, plan, self.points)
        quick.unscored, quick.batch_size = self.unscored, self.batch_size
        return quick

    @property
    def first_call(self) -> bytes | None:
        """That of the worked example, if there is one."""
        places = (place for c in self.plan.checks for case in c.cases for place in case.calls)
        return next((self.calls[place] for place in places), None)

    def all_checks(self, status: Status) -> list[CheckResult]:
        return [CheckResult(c.name, c.kind, status, "", c.title) for c in self.plan.checks]

    def arguments(self, call: bytes) -> list[Any]:
        """A call's arguments, with the defaults that it left out."""
        return with_defaults(decode(call), len(self.parameters), self.defaults)

    def leaves_out(self, call: bytes) -> bool:
        return len(decode(call)) < len(self.arguments(call))

    def reader(self, outputs: Outputs) -> OutputReader:
        """For outputs that the plan holds."""
        if id(outputs) not in self._readers:
            self._readers[id(outputs)] = OutputReader(outputs)
        return self._readers[id(outputs)]

    @cached_property
    def strict_places(self) -> set[int]:
        """The calls for which None or nan is a result like any other."""
        checks = (c for c in self.plan.checks if isinstance(c, Comparison) and c.strict)
        return {place for check in checks for case in check.cases for place in case.calls}

    @cached_property
    def mistakes(self) -> list[tuple[KnownOutputs, OutputReader]]:
        return [(m, OutputReader(m.outputs, self.expected)) for m in self.plan.mistakes]

    @cached_property
    def leeway(self) -> Floats | None:
        """For each ordinary number, how far off a minor mistake may put it."""
        ordinary = slice(self.plan.ordinary)
        expected = self.expected.data[: self.expected.offsets[self.plan.ordinary]]
        errors = [
            np.abs(outputs.data[: len(expected)] - expected)
            for mistake, outputs in self.mistakes
            if mistake.minor and outputs.layouts[ordinary] == self.expected.layouts[ordinary]
        ]
        if not errors:
            return None
        worst = np.nan_to_num(errors, posinf=0).max(axis=0)
        return np.asarray(2 * worst + 1e-12 * (1 + np.abs(expected)))
