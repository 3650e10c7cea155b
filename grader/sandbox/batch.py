"""Calls one function on many arguments, and notices which arguments it changes."""

import random
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

from grader.values.arguments import Step, decode
from grader.values.outputs import OutputWriter, Raised, outputs_of


class Batch:
    """Decoded arguments, good for one use."""

    def __init__(self, calls: list[bytes]) -> None:
        self._calls: list[list[Any]] = [decode(call) for call in calls]
        self._places = [
            (call, position)
            for call, args in enumerate(self._calls)
            for position, arg in enumerate(args)
            if isinstance(arg, np.ndarray | list | tuple | dict | Step)
        ]
        self._watched = [mutable_part(self._calls[call][at]) for call, at in self._places]
        self._pristine = self._fingerprints()

    def run(
        self,
        call: Callable[[list[Any]], Any],
        count: int,
        writer: OutputWriter,
        describe: Callable[[BaseException], Raised],
        seeds: Callable[[int], int] | None,
    ) -> None:
        """Only running out of memory or time stops the batch."""
        for index, args in enumerate(self._calls[:count]):
            if seeds:
                seed_globals(seeds(index))
            try:
                writer.add(call(args))
            except (MemoryError, KeyboardInterrupt):
                raise
            except BaseException as error:
                writer.add_error(describe(error))

    def changed(self) -> list[tuple[tuple[int, int], Any]]:
        now = self._fingerprints()
        if now == self._pristine:
            return []
        rows = zip(self._places, self._watched, now, self._pristine)
        return [(place, value) for place, value, after, before in rows if after != before]

    def _fingerprints(self) -> list[Any]:
        return [
            (value.shape, value.tobytes()) if type(value) is np.ndarray else outputs_of(value)
            for value in self._watched
        ]


def mutable_part(argument: Any) -> Any:
    return argument.args if isinstance(argument, Step) else argument


def seed_globals(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)


def counting_lines(call: Callable[[list[Any]], Any], counts: list[int]) -> Callable[..., Any]:
    """Appends to `counts` how many lines of Python each call runs."""

    def trace(frame: FrameType, event: str, arg: Any) -> Any:
        counts[-1] += 1
        return trace

    def counted(args: list[Any]) -> Any:
        counts.append(0)
        sys.settrace(trace)
        try:
            return call(args)
        finally:
            if sys.gettrace() is not trace:
                counts[-1] = -1
            sys.settrace(None)

    return counted
