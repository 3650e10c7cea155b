"""Makes a library's function raise an error during the exercises that forbid it."""

import pkgutil
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import update_wrapper
from types import MethodType
from typing import Any

_forbidden_now: Collection[str] = ()


class Forbidden(Exception):
    pass


def without(names: Collection[str], function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """`function`, with those names forbidden while it runs. They must have guards."""

    def restricted(call: Any) -> Any:
        global _forbidden_now
        _forbidden_now = names
        try:
            return function(call)
        finally:
            _forbidden_now = ()

    return restricted if names else function


def resolve(name: str) -> Any:
    try:
        if callable(found := pkgutil.resolve_name(name)) and "." in name:
            return found
    except (ImportError, AttributeError, ValueError):
        pass
    raise ValueError(f"cannot forbid {name}; name a function or class in full, as in numpy.mean")


def install_guards(names: Collection[str]) -> None:
    """Call it before any student code runs, so that whatever that code imports is guarded."""
    places = [(name, place) for name in names for place in _places(name)]
    for name, (owner, attribute) in places:
        with suppress(TypeError, AttributeError):  # a class that is written in C
            setattr(owner, attribute, _Guarded(name, getattr(owner, attribute)))


class _Guarded:
    def __init__(self, name: str, function: Any) -> None:
        update_wrapper(self, function, updated=())
        self._name, self._function = name, function

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        if self._name in _forbidden_now:
            raise Forbidden(
                f"`{self._name}` is not allowed in this exercise, under any name or through "
                "another function. Write that step yourself."
            )
        return self._function(*args, **keywords)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __getattr__(self, attribute: str) -> Any:
        found = getattr(object.__getattribute__(self, "_function"), attribute)
        is_variant = callable(found) and not attribute.startswith("_")  # as in `np.add.reduce`
        return _Guarded(self._name, found) if is_variant else found


def _places(name: str) -> Iterator[tuple[Any, str]]:
    """Each attribute in the package that is the same function, or one of the same name."""
    target, package, last = resolve(name), name.partition(".")[0], name.rpartition(".")[2]
    if isinstance(target, type):  # which covers its subclasses too
        yield target, "__init__"
        return
    # Also what it wraps, as `cross_entropy` does `cross_entropy_loss`.
    called = getattr(getattr(target, "__code__", None), "co_names", ())
    spellings = {last, f"_{last}", f"{last}_", *(c for c in called if c.startswith(f"{last}_"))}
    parent = pkgutil.resolve_name(name.rpartition(".")[0])
    owners = [m for key, m in list(sys.modules.items()) if key.partition(".")[0] == package]
    if isinstance(parent, type):  # a method, whose name may be as common as `fit`
        yield parent, last
        return
    for owner in owners:
        for attribute, value in list(vars(owner).items()):
            alike = attribute in spellings and callable(value) and not isinstance(value, type)
            if value is target or alike:
                yield owner, attribute
    for holder in _METHODS.get(package, ()):
        owner = pkgutil.resolve_name(holder)
        yield from ((owner, each) for each in spellings if callable(getattr(owner, each, None)))


# Where a package has its functions once more, as methods or as attributes that are made on demand.
_METHODS = {
    "torch": ("torch:Tensor", "torch:ops.aten"),
    "jax": ("jax._src.array:ArrayImpl",),
    "pandas": ("pandas:DataFrame", "pandas:Series"),
}
