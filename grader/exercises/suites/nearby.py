"""Calls like those that the tests make. A diagnosis needs more cases than most tests have."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle
from typing import Any

import numpy as np

from grader.data.values.adapters import as_array
from grader.data.values.arguments import decode_untrusted, encode, parts_of, typed_as, with_each
from grader.worker.protocol.suites import Call

_WANTED, _LARGEST = 16, 20_000  # calls of one function; bytes of one call


def nearby_calls(calls: list[Call]) -> Iterator[Call]:
    by_function: dict[tuple[str, str], dict[bytes, Call]] = defaultdict(dict)
    for call in calls:
        if call.arguments and len(call.arguments) < _LARGEST:
            by_function[call.module, call.name][call.arguments] = call
    for own in by_function.values():
        rng, seen = np.random.default_rng(0), set(own)
        for number, (arguments, call) in zip(range(_WANTED - len(own)), cycle(own.items())):
            varied = arguments
            with suppress(Exception):  # a library may refuse the changed value
                varied = encode(_varied(decode_untrusted(arguments), rng, number))
            if varied not in seen:
                seen.add(varied)
                yield Call(call.test, call.module, call.name, varied)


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
