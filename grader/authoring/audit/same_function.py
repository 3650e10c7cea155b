"""Tells whether a changed reference is still the same function, also beyond the author's inputs."""

import ast
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np

from grader.data.source.compiling import Definition
from grader.data.source.rewriting import definitions_reached
from grader.data.values.adapters import is_real_array
from grader.data.values.arguments import (
    as_numpy,
    decode,
    encode,
    invoke,
    parts_of,
    typed_as,
    with_each,
)
from grader.data.values.compare import agrees
from grader.data.values.outputs import as_result
from grader.exercises.cases.recorder import Recorder
from grader.exercises.cases.seeded import Drawn, draw_cases
from grader.exercises.cases.settled import FILENAME, Experiments, compiled
from grader.exercises.cases.torch_steps import with_steps
from grader.exercises.course.exercise import Exercise, Function
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.worker.runtime.tracing import LineBudget, OutOfLines

_MOST_LINES = 200_000  # for one call, as a loop may not end on inputs that it was not meant for
_WIDER: dict[str, Callable[[Any], Any]] = {
    "of the other sign": np.negative,
    "1,000 times as large": lambda array: array * 1000,
    "a million times as small": lambda array: array / 1e6,
    "whole numbers": np.round,
}


class SameFunction:
    """Use it within `authors_code`."""

    def __init__(self, loaded: LoadedAssignment, exercise: Exercise) -> None:
        self._loaded, self._recorder = loaded, Recorder(loaded, exercise)
        self._exercise = with_steps(exercise, self._recorder.function)
        script = ast.parse(loaded.source("reference"))
        self.definitions = definitions_reached(script, [exercise.name, exercise.cache_from])
        self._ordinary = draw_cases(self._exercise.inputs, "ordinary", 60, 0)
        self._reference = self._with([])

    def mostly_agrees(self, changed: list[Definition]) -> bool:
        """Whether it agrees on most ordinary inputs. A rewriting for numbers may break on lists."""
        function, sample = self._with(changed), self._ordinary[::6]
        return 2 * sum(not self._differs(function, each.args) for each in sample) > len(sample)

    def difference(self, changed: list[Definition]) -> str | None:
        """The kind of input on which it gives another result. None if none was found."""
        function = self._with(changed)
        for kind, args in self._cases():
            if self._differs(function, args) and self._experiments.is_settled(
                Drawn(args, {}), True
            ):
                return kind
        return None

    @cached_property
    def _experiments(self) -> Experiments:
        return Experiments(self._loaded, self._exercise, self._recorder, self._ordinary)

    def _cases(self) -> Iterator[tuple[str, list[Any]]]:
        inputs = self._exercise.inputs
        edges = [*draw_cases(inputs, "ties", 120, 0), *draw_cases(inputs, "thin", 5, 0)]
        edges += [*draw_cases(inputs, "bounds", 8, 0), *draw_cases(inputs, "extreme", 7, 0)]
        yield from (("a few of your own inputs", each.args) for each in (*self._ordinary, *edges))
        for each in self._ordinary if self._recorder.defaults else ():
            yield "the default arguments", self._recorder.required(each.args)
        for each in (*self._ordinary[::4], *edges[::8]):
            for kind, change in _WIDER.items():
                yield f"values that are {kind}", with_each(partial(_changed, change), each.args)
            arrays = (as_numpy(part) for part in parts_of(each.args))
            values = [abs(float(a.flat[-1])) for a in arrays if is_real_array(a) and a.size]
            for value in values:
                args = [value if type(arg) is float else arg for arg in each.args]
                yield "a setting that equals one of the values", args

    def _with(self, changed: list[Definition]) -> Function:
        by_name = {each.name: each for each in (*self.definitions, *changed)}
        return compiled(self._loaded, self._recorder, self._exercise.name, [*by_name.values()], {})

    def _differs(self, function: Function, args: list[Any]) -> bool:
        if (expected := _result(self._reference, args)) is _NO_RESULT:
            return False
        result = _result(function, args)
        return not agrees(result, expected, self._exercise.tolerance, strict=True)


_NO_RESULT = object()


def _result(function: Function, args: list[Any]) -> Any:
    with suppress(Exception, OutOfLines), LineBudget(_MOST_LINES, [FILENAME]):
        return as_result(invoke(function, decode(encode(args))))
    return _NO_RESULT


def _changed(change: Callable[[Any], Any], value: Any) -> Any:
    array = as_numpy(value)
    return typed_as(np.asarray(change(array)), value) if is_real_array(array) else value
