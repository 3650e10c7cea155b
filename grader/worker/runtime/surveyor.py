"""Records what a program's variables and expressions hold, for the search for a faulty line."""

import re
import sys
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from types import FrameType
from typing import Any

import numpy as np

from grader.data.source.blocks import Block
from grader.data.values.adapters import as_array
from grader.data.values.arguments import decode, encode
from grader.data.values.show import show
from grader.worker.protocol.trials import (
    GIVEN,
    NOTE,
    SCOPE,
    Seen,
    Survey,
    TraceStep,
    Trial,
    signature,
)
from grader.worker.runtime.tracing import LineBudget

_MOST_ENTRIES = 8  # of a dict whose entries count as variables
_LARGEST_KEPT = 2000  # elements
_LONGEST_SHOWN = 50  # characters of a value in a trace


class Surveyor:
    """Provides the builtins of surveyed code, for one trial."""

    def __init__(self, trial: Trial) -> None:
        self.survey = Survey()
        self.builtins = {NOTE: self._note, SCOPE: self._scope, GIVEN: self._given}
        self._trial, self._call = trial, -1
        self._taken = Counter[int]()

    def begin_call(self) -> None:
        self._call += 1
        self._taken.clear()
        if self._trial.recorded:
            self.survey.signatures.append({})
            self.survey.kept.append({})

    def _note(self, number: int, value: Any) -> Any:
        if number not in self.survey.values:
            self.survey.values[number] = _seen(value)
        if self._trial.recorded:
            signatures = self.survey.signatures[-1].setdefault(number, [])
            if len(signatures) < self._trial.recorded:
                with suppress(Exception):  # a value that is not numbers
                    numbers = _as_numbers(value)
                    signatures.append(float(signature(numbers)))
                    if self._trial.keeps_values and numbers.size <= _LARGEST_KEPT:
                        self.survey.kept[-1].setdefault(number, []).append(encode(value))
        return value

    def _scope(self, number: int) -> None:
        if self._trial.recorded:
            self.survey.signatures[-1][-1 - number] = []
        if number not in self.survey.scopes:
            seen = self.survey.scopes[number] = {}
            for name, value in sys._getframe(1).f_locals.items():
                seen[name] = _seen(value)
                if type(value) is dict and len(value) <= _MOST_ENTRIES:
                    seen.update({f"{name}[{k!r}]": _seen(v) for k, v in value.items()})

    def _given(self, number: int) -> Any:
        series = self._trial.given[self._call % len(self._trial.seeds)][number]
        self._taken[number] += 1
        return decode(series[(self._taken[number] - 1) % len(series)])


class Tracer(LineBudget):
    """Adds to `steps` what each line of the outermost function does, until its lines run out."""

    def __init__(self, lines: int, blocks: Mapping[str, Block], steps: list[TraceStep]) -> None:
        super().__init__(lines, blocks)
        self._blocks, self._steps = blocks, steps
        self._frame: FrameType | None = None
        self._line = 0
        self._shown: dict[str, str] = {}

    def _trace(self, frame: FrameType, event: str, arg: Any) -> Any:
        if not super()._trace(frame, event, arg):
            return None
        if self._frame is None:
            self._frame, self._line = frame, 0
            self._shown = {name: _brief(value) for name, value in frame.f_locals.items()}
        elif frame is not self._frame:
            return None
        elif event == "exception":
            self._add(frame, f"raises {arg[0].__name__[:_LONGEST_SHOWN]}", True)
            self._line = 0
        else:
            self._add(frame, self._changes(frame))
            if event == "return":
                self._add(frame, f"returns {_brief(arg)}", True)
                self._frame = None
            self._line = frame.f_lineno
        return self._trace

    def _changes(self, frame: FrameType) -> str:
        """Of the variables that the last line names."""
        text = self._blocks[frame.f_code.co_filename].locate(self._line).text
        names = [name for name in re.findall(r"\w+", text) if name in frame.f_locals]
        now = {name: _brief(frame.f_locals[name]) for name in dict.fromkeys(names)}
        changed = [f"{k} = {v}" for k, v in now.items() if self._shown.get(k) != v]
        self._shown |= now
        return ", ".join(changed[:4])

    def _add(self, frame: FrameType, outcome: str, is_last: bool = False) -> None:
        if outcome and self._line:
            self._steps.append(TraceStep(frame.f_code.co_filename, self._line, outcome, is_last))


def _brief(value: Any) -> str:
    array = as_array(value)
    if isinstance(array, np.ndarray) and array.ndim:
        whole = f"an array of shape {array.shape}"
        if array.size > 6:
            return whole
        value = array.tolist()
    elif isinstance(value, int | float | str | list | tuple | dict | set | np.generic | None):
        whole = f"a {type(value).__name__}"
    else:
        return f"an object of type {type(value).__name__[:_LONGEST_SHOWN]}"
    text = " ".join(show(value, 4).split())
    return text if len(text) <= _LONGEST_SHOWN else whole


def _as_numbers(value: Any) -> Any:
    if not (isinstance(value, int | float | list | tuple) or hasattr(value, "shape")):
        raise TypeError
    return np.asarray(as_array(value), float)


def _seen(value: Any) -> Seen:
    if isinstance(value, bool | np.bool_):
        return Seen("bool")
    if isinstance(value, int | np.integer):
        return Seen("int", (), True)
    if isinstance(value, list | tuple):
        return Seen("sequence", (len(value),))
    if type(value) is np.ndarray and value.shape and value.dtype == float:
        return Seen("array", value.shape)
    if isinstance(shape := getattr(value, "shape", None), tuple) and shape:
        return Seen("array", tuple(map(int, shape)), "int" in str(getattr(value, "dtype", "")))
    if isinstance(value, float) or shape == ():
        return Seen("float")
    return Seen("function" if callable(value) else "other")
