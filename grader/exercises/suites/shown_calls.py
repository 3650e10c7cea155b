"""Chooses the calls that feedback may show, and adds some like them for the diagnoses."""

from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import cycle
from typing import Any

import numpy as np
from msgspec import msgpack

from grader.data.values.adapters import as_array
from grader.data.values.arguments import decode_untrusted, encode, parts_of, typed_as, with_each
from grader.exercises.suites.plan import CalledFunction, SuitePlan
from grader.worker.protocol.suites import Call, Reply

_OF_A_TEST, _OF_A_FUNCTION = 12, 16  # the most calls that are kept; the least that are wanted
_LARGEST, _LARGEST_VARIED = 200_000, 20_000  # bytes of one call


def shown_calls(
    recorded: SuitePlan, tests: Collection[str], ask: Callable[[Call], Reply]
) -> dict[str, CalledFunction]:
    """`recorded` must come from a run without secrets. `ask` calls the reference."""
    found: dict[str, CalledFunction] = {}
    modules = {}
    for call, reply in recorded.calls:
        if call.test in tests and _is_showable(call, reply):
            if call.name not in found:
                found[call.name], modules[call.name] = _function(recorded, call), call.module
            own = found[call.name].calls.setdefault(call.test, [])
            if len(own) < _OF_A_TEST and modules[call.name] == call.module:
                with suppress(ValueError):
                    own.append((_in_order(call, found[call.name].parameters), reply.numbers))
    for name, function in found.items():
        known = list(dict.fromkeys(args for own in function.calls.values() for args, _ in own))
        small, rng = [a for a in known if len(a) < _LARGEST_VARIED], np.random.default_rng(0)
        for number, arguments in zip(range(_OF_A_FUNCTION - len(known)), cycle(small)):
            with suppress(Exception):  # a library may refuse the changed value
                varied = _varied(decode_untrusted(arguments), rng, number)
                call = Call(next(iter(function.calls)), modules[name], name, encode([varied, {}]))
                if _is_showable(call, reply := ask(call)):
                    function.calls.setdefault("", []).append((encode(varied), reply.numbers))
    return found


def _is_showable(call: Call, reply: Reply) -> bool:
    """Not one that is large, raises an error, draws random numbers or involves objects."""
    sizes = len(call.arguments or b""), len(reply.value)
    is_plain = not (reply.random or call.has_handles or reply.has_handles)
    return is_plain and all(0 < size < _LARGEST for size in sizes)


def _function(recorded: SuitePlan, call: Call) -> CalledFunction:
    module = call.module.partition(":")[0]
    target = call.name if module == "__main__" else f"{module}:{call.name}"
    return CalledFunction(target, msgpack.decode(recorded.names_for(call))[call.name][1], {})


def _in_order(call: Call, parameters: list[str]) -> bytes:
    """Its arguments without keywords. Without any, its result would be the whole answer."""
    args, keywords = decode_untrusted(call.arguments or b"")
    named = parameters[len(args) : len(args) + len(keywords)]
    if set(named) != set(keywords) or not (args or keywords):
        raise ValueError
    return encode([*args, *(keywords[name] for name in named)])


def _varied(arguments: Any, rng: np.random.Generator, number: int) -> Any:
    """Real numbers move a little. Some calls also lose a row, so that the sizes differ."""
    parts = [as_array(part) for part in parts_of(arguments)]
    lengths = [len(part) for part in parts if isinstance(part, np.ndarray) and part.ndim]
    rows = lengths[0] if lengths and lengths[0] > 2 and number % 3 == 2 else None
    only_integers = all(type(part) is int for part in parts)

    def change(value: Any) -> Any:
        if type(value) is float or (only_integers and value > 1):
            return value + number + 1 if only_integers else value * rng.uniform(0.6, 1)
        if not isinstance(array := as_array(value), np.ndarray) or not array.ndim:
            return value
        if array.dtype.kind == "f" and not _has_a_rule(array):
            array = (array * rng.uniform(0.6, 1, array.shape)).astype(array.dtype)
        return typed_as(array[:-1] if len(array) == rows else array, value)

    return with_each(change, arguments)


def _has_a_rule(array: Any) -> bool:
    """Such as labels, probabilities or a symmetric matrix, which must stay what they are."""
    is_symmetric = array.ndim == 2 and np.array_equal(array, array.T)
    return bool(np.isin(array, (-1, 0, 1)).all() or np.allclose(array.sum(-1), 1) or is_symmetric)
