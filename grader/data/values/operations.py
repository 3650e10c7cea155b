"""Carries out calls: on the student's code in a worker, and on the reference in the grader."""

from collections.abc import Callable
from typing import Any

from grader.data.values.arguments import ObjectId, Operation, invoke, listed, with_each
from grader.data.values.calling import PLAIN, Calling, Function


class Objects:
    """`function` takes the plain calls, and `find` gives the value of any other target."""

    def __init__(
        self, function: Function, find: Callable[[str], Any], calling: Calling = PLAIN
    ) -> None:
        self._find, self._wrapped = find, calling.wrap(function, find)
        self._kept: dict[int | str, Any] = {"": function}  # by the root of their addresses

    def perform(self, call: list[Any] | Operation) -> Any:
        if isinstance(call, list):
            return invoke(self._wrapped, call)
        args, keywords = with_each(self._at, (call.args, call.keywords))
        if call.action == "set":
            owner = self._at(ObjectId(call.address.root, call.address.path[:-1]))
            is_item, key = call.address.path[-1]
            return owner.__setitem__(key, *args) if is_item else setattr(owner, key, *args)
        value = self._at(call.address)
        if call.action != "call":
            return value if call.action == "get" else listed(iter(value))
        self._kept[call.keep_as] = value(*args, **keywords)
        return None

    def _at(self, address: Any) -> Any:
        """The object at an address. Any other value stands for itself."""
        if not isinstance(address, ObjectId):
            return address
        root = address.root
        found = self._find(root) if root and isinstance(root, str) else self._kept[root]
        for is_item, key in address.path:
            found = found[key] if is_item else getattr(found, key)
        return found
