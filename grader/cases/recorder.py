"""Runs the reference, and collects the calls that will make up an exercise's batch."""

import inspect
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np

from grader.cases.function_proxy import FunctionProxy
from grader.cases.plan import Case
from grader.cases.seeded import Drawn
from grader.course.exercise import Check, Function
from grader.values.arguments import decode, encode, invoke
from grader.values.outputs import as_result, outputs_of


@dataclass(frozen=True)
class Recorded:
    call: bytes
    result: Any
    sizes: dict[str, int]
    ordinary: bool


class Recorder:
    def __init__(self, reference: Function) -> None:
        self.reference = reference
        listed = inspect.signature(reference).parameters.values()
        positional = list(takewhile(lambda p: p.kind <= p.POSITIONAL_OR_KEYWORD, listed))
        self.parameters = [p.name for p in positional]
        self.defaults = [p.default for p in positional if p.default is not p.empty]
        self.recorded: list[Recorded] = []

    def result(self, args: list[Any]) -> Any:
        return self._result_of(encode(args))

    def call(self, drawn: Drawn, ordinary: bool) -> Case:
        """A case of one call."""
        call = encode(drawn.args)
        self.recorded.append(Recorded(call, self._result_of(call), drawn.sizes, ordinary))
        return Case([len(self.recorded) - 1], ordinary)

    def check(self, check: Check, drawn: Drawn, ordinary: bool, live: bool) -> Case:
        """A case of the author's check, which the reference must pass."""
        inputs = encode(drawn.args[: check.arity])
        made: list[Recorded] = []

        def answer(call: bytes) -> Any:
            made.append(Recorded(call, self._result_of(call), drawn.sizes, ordinary))
            return as_result(made[-1].result)

        subject = FunctionProxy(self.parameters, self.defaults, answer)
        check.run(subject, decode(inputs))
        if not made:
            raise ValueError(f"{check.name} never calls the function, so it cannot fail")
        if live:
            results = outputs_of(*(each.result for each in made))
            return Case([], ordinary, inputs, results, subject.curve)
        start = len(self.recorded)
        self.recorded += made
        return Case(list(range(start, len(self.recorded))), ordinary, inputs, None, subject.curve)

    def feeds_back(self, check: Check, drawn: Drawn) -> bool:
        """Do the check's later arguments depend on earlier results?

        Sent ahead in a batch, such arguments would hand the worker expected values.
        """

        def calls_made(factor: float) -> list[bytes]:
            made = []

            def answer(call: bytes) -> Any:
                made.append(call)
                return _scaled(self._result_of(call), factor)

            subject = FunctionProxy(self.parameters, self.defaults, answer)
            try:
                check.run(subject, decode(encode(drawn.args)))
            except AssertionError:
                if factor == 1:
                    raise
            return made

        return calls_made(1) != calls_made(1 + 1e-13)

    def _result_of(self, call: bytes) -> Any:
        return as_result(invoke(self.reference, decode(call)))


def _scaled(result: Any, factor: float) -> Any:
    if isinstance(result, np.ndarray | np.generic):
        array = np.asarray(result, float)
        return np.where(array == np.round(array), array, array * factor)[()]
    if isinstance(result, dict):
        return {key: _scaled(item, factor) for key, item in result.items()}
    return tuple(_scaled(item, factor) for item in result) if type(result) is tuple else result
