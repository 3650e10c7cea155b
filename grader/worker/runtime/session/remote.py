"""What a test holds in place of a student's object that is not plain data.

The student's code decides nothing that the reference's did not. An operation that would show it
a value of the test's, such as `==` or `.equals(expected)`, goes to it only if the test trusts
that operation. Otherwise the test's side works on the nearest plain value, or fails.
"""

import builtins
import sys
from collections.abc import Callable, Sequence
from types import FunctionType, GeneratorType, MethodType
from typing import Any, Protocol

import numpy as np

from grader.worker.runtime.session.link import ALONE, ARITHMETIC, COMPARISONS, WITH_OPERAND

# numpy would take others, such as `__array_interface__`, for an address in this process.
_SPECIAL = {
    *("__name__", "__qualname__", "__code__", "__defaults__", "__kwdefaults__", "__annotations__"),
    *("__dict__", "__bases__", "__mro__", "__init__", "__str__", "__repr__", "__len__"),
}
_UNNAMED = {kind.__name__: kind for kind in (FunctionType, GeneratorType, MethodType)}
_TEST_TOOLS = ("unittest", "_pytest", "pytest", "__main__")  # their errors can end a test early


class Owner(Protocol):
    def ask(self, operation: str, /, *args: Any, **keywords: Any) -> Any: ...

    def trusts(self, operation: str) -> bool: ...


class Remote:
    """`kinds` are the module and name of its class and of that class's bases."""

    def __init__(self, owner: Owner, number: int, kinds: Sequence[Sequence[str]]) -> None:
        state = {"_owner": owner, "_number": number, "_kinds": kinds}
        for name, value in state.items():
            object.__setattr__(self, name, value)

    def __getattribute__(self, name: str) -> Any:
        if name == "__class__":  # for `isinstance`
            return next(filter(None, map(library_class, self._kinds)), object)
        if name in _SPECIAL or name == "__doc__":
            return self.__getattr__(name)
        return object.__getattribute__(self, name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name not in (*_SPECIAL, "__doc__"):
            raise AttributeError(name)
        return reached_as(self._owner.ask("getattr", self, name), f".{name}")

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        array = self._owner.ask("array", self)
        if is_remote(array):
            raise ValueError("this array is too large to test as a whole")
        return np.asarray(array, dtype)

    def __hash__(self) -> int:
        return self._owner.ask("hash", self) if self._owner.trusts("hash") else id(self)

    def __instancecheck__(self, value: Any) -> bool:
        return is_remote(value) and self._owner.ask("isinstance", value, self) is True

    def __subclasscheck__(self, value: Any) -> bool:
        return is_remote(value) and self._owner.ask("issubclass", value, self) is True


class RemoteFunction(Remote):
    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        if self._route and (args or keywords) and not self._owner.trusts(self._route):
            raise TypeError("the test expects plain data here, and not a function of yours")
        return self._owner.ask("call", self, *args, **keywords)


def reached_as(value: Any, route: str) -> Any:
    """Notes what a test must trust to pass values to it: nothing, if it was read by its name."""
    if is_remote(value):
        object.__setattr__(value, "_route", route)
    return value


def is_remote(value: Any) -> bool:
    return type(value) in (Remote, RemoteFunction)


def library_class(kind: Sequence[str]) -> type | None:
    """The class of that module and name, if the tests have it too."""
    module, name = kind
    if module == "builtins" and name in _UNNAMED:
        return _UNNAMED[name]
    is_shared = module.partition(".")[0] not in _TEST_TOOLS and module in sys.modules
    found = getattr(sys.modules[module], name, None) if is_shared else None
    return found if isinstance(found, type) else None


class _TypeOf(type):
    def __call__(cls, /, *args: Any) -> Any:
        if len(args) != 1 or not is_remote(args[0]):
            return type(*args)
        return library_class(args[0]._kinds[0]) or args[0]._owner.ask("type", args[0])

    def __instancecheck__(cls, value: Any) -> bool:
        return isinstance(value, type)


def _issubclass(kind: Any, bases: Any) -> bool:
    if is_remote(kind) and not is_remote(bases):
        kind = next(filter(None, map(library_class, kind._ancestors)), object)
    return issubclass(kind, bases)


# Python's own would tell of the handle, and not of the object.
BUILTINS = vars(builtins) | {"type": _TypeOf("type", (), {}), "issubclass": _issubclass}


def _alone(operation: str) -> Callable[..., Any]:
    return lambda self, *args: self._owner.ask(operation, self, *args)


def _with_operand(operation: str, reflected: bool = False) -> Callable[..., Any]:
    def method(self: Remote, *others: Any) -> Any:
        def operands(first: Any) -> tuple[Any, ...]:
            return (*others, first) if reflected else (first, *others)

        is_own = operation in COMPARISONS and is_remote(others[0])
        if self._owner.trusts(f"{operation} own" if is_own else operation):
            return self._owner.ask(operation, *operands(self))
        data = self._owner.ask("as data", self)
        if not (is_remote(data) or (isinstance(data, np.ndarray) and data.dtype.hasobject)):
            return WITH_OPERAND[operation](*operands(data))
        if operation == "contains":
            return others[0] in iter(self)
        if operation in (*COMPARISONS, *ARITHMETIC):
            return NotImplemented
        raise TypeError(f"the test expects plain data, not an object of type {self._kinds[0][1]}")

    return method


for _name in ALONE:
    setattr(Remote, f"__{_name}__", _alone(_name))
for _name in WITH_OPERAND:
    setattr(Remote, f"__{_name}__", _with_operand(_name))
for _name in ARITHMETIC:
    setattr(Remote, f"__r{_name}__", _with_operand(_name, reflected=True))
