"""Calls one function on many arguments, and notices which arguments it changes."""

import random
import sys
from collections.abc import Callable, Iterable
from itertools import chain
from operator import attrgetter
from types import FrameType
from typing import Any

import numpy as np
from msgspec import msgpack

from grader.values.arguments import Formula, Step, decode
from grader.values.outputs import OutputWriter, Raised, outputs_of

_MUTABLE = (np.ndarray, list, tuple, dict, Step)
_shape, _bytes = attrgetter("shape"), np.ndarray.tobytes


class Batch:
    """Decoded arguments. A zygote prepares them once, and each fork gets its own copy."""

    def __init__(self, calls: list[bytes], watch: bool = True) -> None:
        self._encoded = calls
        self._calls = [
            [arg.function if type(arg) is Formula else arg for arg in decode(call)]
            for call in calls
        ]
        self._watched = _by_kind(chain.from_iterable(self._calls)) if watch else None
        self._pristine = self._watched and _fingerprint(*self._watched)
        self._used = False
        self.has_steps = any(type(args[-1]) is Step for args in self._calls if args)

    def fresh(self) -> "Batch":
        return Batch(self._encoded) if self._used else self

    def run(
        self,
        function: Callable[..., Any],
        count: int,
        writer: OutputWriter,
        describe: Callable[[BaseException], Raised],
        seeds: Callable[[int], int] | None,
    ) -> None:
        """Only running out of memory or time stops the batch."""
        self._used = True
        for index, args in enumerate(self._calls[:count]):
            if seeds:
                seed_globals(seeds(index))
            try:
                writer.add(function(*args))
            except (MemoryError, KeyboardInterrupt):
                raise
            except BaseException as error:
                writer.add_error(describe(error))

    def changed(self) -> list[tuple[tuple[int, int], Any]]:
        """The call, the argument's place and its new value."""
        if not self._watched or _fingerprint(*self._watched) == self._pristine:
            return []
        return [
            ((call, place), mutable_part(now))
            for call, args in enumerate(self._calls)
            for place, (now, before) in enumerate(zip(args, decode(self._encoded[call])))
            if isinstance(now, _MUTABLE)
            and _fingerprint(*_by_kind([now])) != _fingerprint(*_by_kind([before]))
        ]


def mutable_part(argument: Any) -> Any:
    return argument.args if isinstance(argument, Step) else argument


def _by_kind(arguments: Iterable[Any]) -> tuple[list[Any], list[Any]]:
    """What a call could change: the arrays, and the rest."""
    values = [mutable_part(each) for each in arguments if isinstance(each, _MUTABLE)]
    arrays = [value for value in values if type(value) is np.ndarray]
    return arrays, [value for value in values if type(value) is not np.ndarray]


def _fingerprint(arrays: list[Any], others: list[Any]) -> tuple[bytes, bytes]:
    """Few strings, since comparing many would copy the zygote's pages that hold them."""
    forms = list(map(_shape, arrays)), list(map(outputs_of, others))
    return msgpack.encode(forms), b"".join(map(_bytes, arrays))


def seed_globals(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)


def counting_lines(function: Callable[..., Any], counts: list[int]) -> Callable[..., Any]:
    """Appends to `counts` how many lines of Python each call runs."""

    def trace(frame: FrameType, event: str, arg: Any) -> Any:
        counts[-1] += 1
        return trace

    def counted(*args: Any) -> Any:
        counts.append(0)
        sys.settrace(trace)
        try:
            return function(*args)
        finally:
            if sys.gettrace() is not trace:
                counts[-1] = -1
            sys.settrace(None)

    return counted
