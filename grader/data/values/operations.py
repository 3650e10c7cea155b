"""Carries out calls: on the student's code in a worker, and on the reference in the grader."""

from collections.abc import Callable
from typing import Any

from grader.data.values.arguments import ObjectId, Operation, invoke, listed
from grader.data.values.calling import PLAIN, Calling, Function


class Objects:
    """`function` takes the plain calls, and `find` gives the value of any other target."""

    def __init__(
        self, function: Function, find: Callable[[str], Any], calling: Calling = PLAIN
    ) -> None:
        self._function, self._find = function, find
        self._wrapped = calling.wrap(function, find)
        self._kept: dict[int, Any] = {}

    def perform(self, call: list[Any] | Operation) -> Any:
        if isinstance(call, list):
            return invoke(self._wrapped, call)
        args = self._resolved(call.args)
        if call.action == "set":
            owner = self._resolved(ObjectId(call.address.root, call.address.path[:-1]))
            is_item, key = call.address.path[-1]
            return owner.__setitem__(key, *args) if is_item else setattr(owner, key, *args)
        value = self._resolved(call.address)
        if call.action != "call":
            return value if call.action == "get" else listed(iter(value))
        self._kept[call.keep_as] = value(*args, **self._resolved(call.keywords))
        return None

    def _resolved(self, value: Any) -> Any:
        """The value, with the object at each address in place of that address."""
        if isinstance(value, ObjectId):
            root = value.root
            found = self._kept[root] if isinstance(root, int) else self._root(root)
            for is_item, key in value.path:
                found = found[key] if is_item else getattr(found, key)
            return found
        if type(value) in (list, tuple):
            return type(value)(map(self._resolved, value))
        if type(value) is dict:
            return {key: self._resolved(item) for key, item in value.items()}
        return value

    def _root(self, target: str) -> Any:
        return self._find(target) if target else self._function
