"""Runs the reference, and collects the calls that will make up an exercise's batch."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np

from grader.cases.seeded import Drawn
from grader.checks.check_plan import Case
from grader.checks.function_proxy import FunctionProxy
from grader.course.exercise import Check, Function
from grader.values.arguments import decode, encode
from grader.values.operations import Objects
from grader.values.outputs import as_result, outputs_of


@dataclass(frozen=True)
class Recorded:
    call: bytes
    result: Any
    sizes: dict[str, int]
    ordinary: bool


class Recorder:
    """`find` gives the value of any other name in the reference's files."""

    def __init__(self, reference: Function, find: Callable[[str], Any]) -> None:
        self.reference = reference
        self.targets: list[str] = []  # the other names that checks use
        self._objects = Objects(reference, find)
        listed = inspect.signature(reference).parameters.values()
        positional = list(takewhile(lambda p: p.kind <= p.POSITIONAL_OR_KEYWORD, listed))
        self.parameters = [p.name for p in positional]
        self.defaults = [p.default for p in positional if p.default is not p.empty]
        self.recorded: list[Recorded] = []

    def result(self, args: list[Any]) -> Any:
        return self._result_of(encode(args))

    def raw_result(self, args: list[Any]) -> Any:
        """As the reference returns it."""
        return self._objects.perform(decode(encode(args)))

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

        proxy = FunctionProxy(self.parameters, self.defaults, answer)
        check.run(proxy, decode(inputs))
        self.targets += proxy.targets
        if not made:
            raise ValueError(f"{check.name} never calls the function, so it cannot fail")
        if live:
            results = outputs_of(*(each.result for each in made))
            return Case([], ordinary, inputs, results, proxy.curve)
        start = len(self.recorded)
        self.recorded += made
        return Case(list(range(start, len(self.recorded))), ordinary, inputs, None, proxy.curve)

    def needs_live_calls(self, check: Check, drawn: Drawn) -> bool:
        """Whether the check uses handles, or its later arguments depend on earlier results."""

        def calls_made(factor: float) -> list[bytes] | None:
            made = []

            def answer(call: bytes) -> Any:
                made.append(call)
                return _scaled(self._result_of(call), factor)

            proxy = FunctionProxy(self.parameters, self.defaults, answer)
            try:
                check.run(proxy, decode(encode(drawn.args)))
            except AssertionError:
                if factor == 1:
                    raise
            return None if proxy.operations else made

        return (calls := calls_made(1)) is None or calls != calls_made(1 + 1e-13)

    def _result_of(self, call: bytes) -> Any:
        return as_result(self._objects.perform(decode(call)))


def _scaled(result: Any, factor: float) -> Any:
    if isinstance(result, np.ndarray | np.generic):
        array = np.asarray(result, float)
        return np.where(array == np.round(array), array, array * factor)[()]
    if isinstance(result, dict):
        return {key: _scaled(item, factor) for key, item in result.items()}
    return tuple(_scaled(item, factor) for item in result) if type(result) is tuple else result
