"""Makes a list of calls, and notices changed arguments and overwritten results."""

from collections.abc import Callable, Iterable
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
from msgspec import msgpack
from msgspec.structs import replace

from grader.data.values.adapters import adapter_for
from grader.data.values.arguments import Formula, Step, decode, mutable_part, seed_globals
from grader.data.values.outputs import OutputWriter, Raised, builtin_base, outputs_of
from grader.worker.protocol.messages import Ran

_MUTABLE = (np.ndarray, list, tuple, dict, Step)
_WATCHED_RESULTS = 8  # the first calls are the smallest, so later ones repeat their shapes
_shape, _bytes = attrgetter("shape"), np.ndarray.tobytes


class Batch:
    def __init__(self, calls: list[bytes], watch: bool) -> None:
        self._encoded, self._watch = calls, watch
        self._calls = [_with_plain_functions(decode(call)) for call in calls]
        self._arguments = _by_kind(chain.from_iterable(self._calls) if watch else ())
        self._before = _fingerprint(*self._arguments)
        self._writer = OutputWriter()
        self._early: list[Any] = []  # results as returned, where the writer holds copies

    def run(
        self,
        perform: Callable[[Any], Any],
        describe: Callable[[BaseException], Raised],
        seeds: Iterable[int] | None,
    ) -> None:
        """Only running out of memory or time stops the batch."""
        next_seed = iter(seeds).__next__ if seeds else None
        for index, call in enumerate(self._calls):
            if next_seed:
                seed_globals(next_seed())
            try:
                self._writer.add(result := perform(call))
                if len(self._early) == index < _WATCHED_RESULTS:
                    self._early.append(result)
            except (MemoryError, KeyboardInterrupt):
                raise
            except BaseException as error:
                self._writer.add_error(replace(describe(error), base=builtin_base(error)))

    def report(self, reply: Ran) -> None:
        reply.outputs = self._writer.finish()
        if not self._watch:
            return
        reply.overwritten = self._first_overwritten(reply.outputs.data)
        if _fingerprint(*self._arguments) != self._before:
            changed = {
                (call, place): mutable_part(now)
                for call, args in enumerate(self._calls)
                for place, (now, before) in enumerate(zip(args, decode(self._encoded[call])))
                if _fingerprint(*_by_kind([now])) != _fingerprint(*_by_kind([before]))
            }
            reply.changed, reply.changed_to = list(changed), outputs_of(*changed.values())

    def _first_overwritten(self, copied: bytes) -> int | None:
        if copied.startswith(outputs_of(*self._early).data):
            return None
        prefixes = (outputs_of(*self._early[: end + 1]).data for end in range(len(self._early)))
        return next(call for call, now in enumerate(prefixes) if not copied.startswith(now))


def _with_plain_functions(call: Any) -> Any:
    if type(call) is not list:
        return call
    return [arg.function if type(arg) is Formula else arg for arg in call]


def _by_kind(arguments: Iterable[Any]) -> tuple[list[Any], list[Any]]:
    """What a call could change: the arrays, and the rest."""
    arrays, others = [], []
    for argument in arguments:
        if type(argument) is np.ndarray:
            arrays.append(argument)
        elif isinstance(argument, _MUTABLE) or adapter_for(argument):
            others.append(mutable_part(argument))
    return arrays, others


def _fingerprint(arrays: list[Any], others: list[Any]) -> tuple[bytes, bytes]:
    forms = list(map(_shape, arrays)), outputs_of(*others)
    return msgpack.encode(forms), b"".join(map(_bytes, arrays))
