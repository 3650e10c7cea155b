"""Carries what a call did to its arguments from one process to another."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from grader.data.values.adapters import is_table, is_tensor
from grader.data.values.arguments import as_numpy, encode

# By a part's number: its new value. In a list or a dict, each item is a pair of True and the
# number of a part, or False and a new value, so that shared arrays stay shared.
Changes = dict[int, Any]


class Watch:
    """Made before the call, from its arguments."""

    def __init__(self, arguments: Any) -> None:
        self._parts = _mutable_parts(arguments)
        self._before = list(map(_state, self._parts))

    def changes(self) -> Changes:
        numbers = {id(part): number for number, part in enumerate(self._parts)}

        def item(value: Any) -> Any:
            return [True, numbers[id(value)]] if id(value) in numbers else [False, value]

        return {
            number: _with_items(item, part)
            for number, (part, before) in enumerate(zip(self._parts, self._before))
            if _state(part)[0] != before[0]
        }


def apply(changes: Changes, arguments: Any) -> None:
    parts = _mutable_parts(arguments) if changes else []
    for number, new in changes.items():
        overwrite(parts[number], _with_items(lambda it: parts[it[1]] if it[0] else it[1], new))


def overwrite(old: Any, new: Any) -> None:
    """Gives `old` the contents of `new`, in place. What cannot be changed stays as it is."""
    if isinstance(old, list | deque):
        old.clear()
        old.extend(new)
    elif isinstance(old, dict | set):
        old.clear()
        old.update(new)
    elif is_table(old):
        old._update_inplace(new)  # how pandas itself carries out `inplace=True`
    elif isinstance(old, np.ndarray) or is_tensor(old):
        as_numpy(old)[...] = new


def _with_items(change: Any, part: Any) -> Any:
    if isinstance(part, dict):
        return {key: change(item) for key, item in part.items()}
    return list(map(change, part)) if isinstance(part, list | deque) else as_numpy(part)


def generators(args: Sequence[Any], keywords: dict[str, Any]) -> list[np.random.Generator]:
    return [arg for arg in (*args, *keywords.values()) if isinstance(arg, np.random.Generator)]


def _mutable_parts(value: Any) -> list[Any]:
    if isinstance(value, list | tuple | dict | deque):
        items = value.values() if isinstance(value, dict) else value
        inner = [part for item in items for part in _mutable_parts(item)]
        return inner if isinstance(value, tuple) else [value, *inner]
    if is_tensor(value):
        return [value, *_mutable_parts(value.grad if getattr(value, "is_leaf", False) else None)]
    return [value] if isinstance(value, np.ndarray | set) or is_table(value) else []


def _state(part: Any) -> tuple[Any, Any]:
    """What to compare, and the items themselves, so that no new object gets one of their ids."""
    if isinstance(part, dict):
        return [(key, id(item)) for key, item in part.items()], list(part.values())
    if isinstance(part, list | deque):
        return list(map(id, part)), list(part)
    return encode(as_numpy(part)), None
