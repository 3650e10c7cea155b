"""Carries what a call did to its arguments from one process to another."""

from typing import Any

import numpy as np

from grader.data.values.adapters import is_tensor
from grader.data.values.arguments import as_numpy

# By a part's number: an array's new values, or a list's or dict's new items. An item is a pair of
# True and the number of a part, or False and a new value, so that shared arrays stay shared.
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

        changes: Changes = {}
        for number, (part, before) in enumerate(zip(self._parts, self._before)):
            if _state(part)[0] == before[0]:
                continue
            if isinstance(part, dict):
                changes[number] = {key: item(value) for key, value in part.items()}
            else:
                changes[number] = (
                    list(map(item, part)) if isinstance(part, list) else as_numpy(part)
                )
        return changes


def apply(changes: Changes, arguments: Any) -> None:
    parts = _mutable_parts(arguments) if changes else []

    def value(item: Any) -> Any:
        return parts[item[1]] if item[0] else item[1]

    for number, new in changes.items():
        if isinstance(part := parts[number], dict):
            part.clear()
            part.update({key: value(item) for key, item in new.items()})
        elif isinstance(part, list):
            part[:] = map(value, new)
        else:
            as_numpy(part)[...] = new


def _mutable_parts(value: Any) -> list[Any]:
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        inner = [part for item in items for part in _mutable_parts(item)]
        return inner if isinstance(value, tuple) else [value, *inner]
    if is_tensor(value):
        return [value, *_mutable_parts(value.grad if getattr(value, "is_leaf", False) else None)]
    return [value] if isinstance(value, np.ndarray) else []


def _state(part: Any) -> tuple[Any, Any]:
    """What to compare, and the items themselves, so that no new object gets one of their ids."""
    if isinstance(part, dict):
        return [(key, id(item)) for key, item in part.items()], list(part.values())
    if isinstance(part, list):
        return list(map(id, part)), list(part)
    return as_numpy(part).tobytes(), None
