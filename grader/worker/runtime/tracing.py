"""Counts what student code does. Unlike a clock, a count does not depend on the machine's load."""

import functools
import itertools
import math
import sys
from collections.abc import Callable, Container
from operator import length_hint
from types import FrameType
from typing import Any

import numpy as np

TAMPERED = -1
# Functions that loop over an array in C, making a Python object of each element.
_LOOPING = (
    *(map, filter, zip, sum, max, min, any, all, sorted),
    *(functools.reduce, itertools.accumulate, itertools.starmap, math.fsum, math.prod),
)
_VECTORIZE = np.vectorize.__call__.__code__


class OutOfLines(BaseException):
    """Not an Exception, so that the student's own handlers let it pass."""


class LineBudget:
    """Raises `OutOfLines` once that many lines of the given files have run."""

    def __init__(self, lines: int, filenames: Container[str]) -> None:
        self._left, self._filenames = lines, filenames

    @property
    def is_spent(self) -> bool:
        return self._left < 0

    def __enter__(self) -> None:
        self._outer = sys.gettrace()
        sys.settrace(self._trace)

    def __exit__(self, *error: object) -> None:
        sys.settrace(self._outer)

    def _trace(self, frame: FrameType, event: str, arg: Any) -> Any:
        if frame.f_code.co_filename not in self._filenames:
            return None
        self._left -= 1
        if self._left < 0:
            raise OutOfLines
        return self._trace


class StepCounter:
    """Counts the lines that a call runs, and the elements that it handles one by one.

    `spaces` are the dicts in which the student's code looks up its names.
    """

    def __init__(self, function: Callable[..., Any], spaces: list[dict[str, Any]]) -> None:
        self.counts: list[int] = []  # one a call
        self._function = function
        self._looping = [
            (space, name, value)
            for space in (*spaces, *map(vars, (functools, itertools, math)))
            for name, value in space.items()
            if any(value is each for each in _LOOPING)
        ]
        self._steps = self._open_frames = 0

    def __call__(self, *args: Any) -> Any:
        for space, name, function in self._looping:
            space[name] = self._charging(function)
        self._steps = self._open_frames = 0
        switches = _hook_switches()
        sys.setprofile(self._profile)
        sys.settrace(self._trace)
        switches.clear()
        try:
            return self._function(*args)
        finally:
            tampered = bool(switches or self._open_frames)
            sys.settrace(None)
            sys.setprofile(None)
            for space, name, function in self._looping:
                space[name] = function
            self.counts.append(TAMPERED if tampered else self._steps)

    def _charging(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def charged(*args: Any, **keywords: Any) -> Any:
            sized = (np.ndarray, np.flatiter, list, range)
            self._steps += sum(map(length_hint, [arg for arg in args if isinstance(arg, sized)]))
            return function(*args, **keywords)

        return charged

    def _trace(self, frame: FrameType, event: str, arg: Any) -> Any:
        self._steps += 1
        self._open_frames += (event == "call") - (event == "return" and frame.f_trace_lines)
        if event == "call" and frame.f_code is _VECTORIZE:
            self._steps += sum(map(np.size, frame.f_locals["args"]))
        return self._trace

    def _profile(self, frame: FrameType, event: str, method: Any) -> None:
        array = getattr(method, "__self__", None) if event == "c_call" else None
        if isinstance(array, np.ndarray) and (method.__name__ == "tolist" or array.dtype == object):
            self._steps += array.size


@functools.cache
def _hook_switches() -> list[str]:
    """From now on, grows whenever tracing is switched. An audit hook cannot be removed."""
    seen: list[str] = []

    def note(event: str, arguments: object) -> None:
        if event in ("sys.settrace", "sys.setprofile"):
            seen.append(event)

    sys.addaudithook(note)
    return seen
