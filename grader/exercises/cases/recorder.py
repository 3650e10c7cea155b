"""Runs the reference, and collects the calls that will make up an exercise's batch."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from grader.data.values.arguments import Step, decode, encode, with_each
from grader.data.values.calling import PLAIN
from grader.data.values.compare import TOLERANCE
from grader.data.values.operations import Objects
from grader.data.values.outputs import OutputReader, OutputWriter, Raised, as_result, outputs_of
from grader.exercises.cases.seeded import Drawn
from grader.exercises.cases.signature import Signature, signature_of
from grader.exercises.checks.check_plan import Case
from grader.exercises.checks.function_proxy import FunctionProxy
from grader.exercises.course.exercise import Check, Exercise, Function
from grader.exercises.course.loaded_assignment import LoadedAssignment


@dataclass(frozen=True)
class Recorded:
    call: bytes
    result: Any
    sizes: dict[str, int]
    ordinary: bool
    written: Any = None  # `result` with its True and False, to be shown


class Recorder:
    """`secrets` names the exercises whose results no check may record."""

    def __init__(
        self, loaded: LoadedAssignment, exercise: Exercise, secrets: Collection[str] = ()
    ) -> None:
        self.reference: Function
        if not exercise.form.is_function:
            self.reference = lambda: loaded.find(exercise.name)
            signature = Signature([], [], PLAIN)
        else:
            self.reference = loaded.reference(exercise.name, exercise.origin)
            signature = signature_of(loaded, exercise, self.reference)
        self.parameters, self.defaults, self.calling = signature
        self.function = self.calling.wrap(self.reference, loaded.find)  # takes a case's arguments
        self.targets = list(filter(None, [exercise.cache_from]))  # the other names that it needs
        self.recorded: list[Recorded] = []
        self.live_calls: list[bytes] = []  # those of checks that are no part of the batch
        self.may_be_nan = False  # whether a case has shown that nan is asked for
        self._find, self._secrets = loaded.find, secrets
        self._records = not exercise.form.checks_only and exercise.name not in secrets
        self._proxy = partial(FunctionProxy, exercise, *signature)
        self._objects = Objects(self.reference, loaded.find, self.calling)

    def wrapped(self, function: Function) -> Function:
        """Another answer to the exercise, such as a mistake, as a function of a case."""
        return self.calling.wrap(function, self._find)

    def required(self, args: list[Any]) -> list[Any]:
        """The arguments without the optional ones."""
        count = len(self.parameters) - len(self.defaults)
        return [arg for place, arg in enumerate(args) if place < count or type(arg) is Step]

    def result(self, args: list[Any]) -> Any:
        return self._result_of(encode(args))

    def raw_result(self, args: list[Any]) -> Any:
        """The result in the reference's own types, and not as the judge would receive it."""
        return self._objects.perform(decode(encode(args)))

    def call(self, drawn: Drawn, ordinary: bool) -> Case:
        """A case of one call."""
        call = encode(drawn.args)
        reader = OutputReader(outputs_of(self._objects.perform(decode(call))))
        result, written = reader[0], reader.as_written(0) if reader.outputs.truths else None
        self.recorded.append(Recorded(call, result, drawn.sizes, ordinary, written))
        return Case([len(self.recorded) - 1], ordinary)

    def check(self, check: Check, drawn: Drawn, ordinary: bool, live: bool) -> Case:
        """A case of the author's check, which the reference must pass."""
        inputs = encode(drawn.args[: check.arity])
        made: list[Recorded] = []

        def answer(call: bytes) -> Any:
            try:
                result = self._result_of(call)
            except Exception as error:  # which the check may be waiting for
                made.append(Recorded(call, Raised(type(error).__name__, ""), {}, ordinary))
                raise
            made.append(Recorded(call, result, drawn.sizes, ordinary))
            return as_result(result)

        proxy = self._proxy(answer)
        check.run(proxy, decode(inputs))
        self.targets += proxy.targets
        if not made:
            raise ValueError(f"{check.name} never calls the function, so it cannot fail")
        named = {target.rpartition(":")[2].partition(".")[0] for target in proxy.targets}
        if not (self._records and named.isdisjoint(self._secrets)):
            return Case([], ordinary, inputs)
        if live or any(isinstance(each.result, Raised) for each in made):
            self.live_calls += [each.call for each in made]
            writer = OutputWriter()
            for each in made:
                (writer.add_error if isinstance(each.result, Raised) else writer.add)(each.result)
            return Case([], ordinary, inputs, writer.finish(), proxy.curve)
        start = len(self.recorded)
        self.recorded += made
        return Case(list(range(start, len(self.recorded))), ordinary, inputs, None, proxy.curve)

    def needs_live_calls(self, check: Check, drawn: Drawn) -> bool:
        """Whether the check uses handles, or its later arguments depend on earlier results."""

        def calls_made(factor: float) -> list[bytes] | None:
            made = []

            def answer(call: bytes) -> Any:
                made.append(call)
                return with_each(partial(_scaled, factor), self._result_of(call))

            proxy = self._proxy(answer)
            try:
                check.run(proxy, decode(encode(drawn.args)))
            except AssertionError:
                if factor == 1:
                    raise
            return None if proxy.operations else made

        nudge = 1 + (1e-6 if check.tolerance > TOLERANCE else 1e-13)  # which float32 must keep
        return not self._records or (calls := calls_made(1)) is None or calls != calls_made(nudge)

    def _result_of(self, call: bytes) -> Any:
        return as_result(self._objects.perform(decode(call)))


def _scaled(factor: float, part: Any) -> Any:
    """Whole numbers stay as they are, since they may be labels."""
    if not isinstance(part, np.ndarray | np.generic):
        return part
    array = np.asarray(part, float)
    return np.where(array == np.round(array), array, array * factor)[()]
