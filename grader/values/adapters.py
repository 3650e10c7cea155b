"""Turns other libraries' arrays into plain data and back. No library is imported until needed."""

from functools import cache
from importlib import import_module
from typing import Any, Protocol

import numpy as np


class Adapter(Protocol):
    name: str

    def accepts(self, kind: type) -> bool:
        """Judged by names alone, so that the library need not be installed."""

    def numbers(self, value: Any) -> Any:
        """The value as a result to judge: an array, or a dict or tuple of arrays."""

    def pack(self, value: Any) -> Any:
        """The value as an argument: plain data from which `unpack` rebuilds it."""

    def unpack(self, packed: Any) -> Any: ...


class TorchAdapter:
    name = "torch"

    def accepts(self, kind: type) -> bool:
        return (kind.__module__, kind.__name__) == ("torch", "Tensor")

    def numbers(self, value: Any) -> Any:
        return value.numpy(force=True)

    def pack(self, value: Any) -> Any:
        return [self.numbers(value), value.requires_grad]

    def unpack(self, packed: Any) -> Any:
        array, requires_grad = packed
        return import_module("torch").from_numpy(array).requires_grad_(requires_grad)


class JaxAdapter:
    name = "jax"

    def accepts(self, kind: type) -> bool:
        return kind.__module__.startswith("jax") and kind.__name__ in ("Array", "ArrayImpl")

    def numbers(self, value: Any) -> Any:
        return np.asarray(value)

    pack = numbers

    def unpack(self, packed: Any) -> Any:
        return import_module("jax.numpy").asarray(packed)


_ALL: list[Adapter] = [TorchAdapter(), JaxAdapter()]
ADAPTERS = {adapter.name: adapter for adapter in _ALL}


def adapter_for(value: Any) -> Adapter | None:
    return _adapter_of(type(value))  # type: ignore[arg-type]


@cache
def _adapter_of(kind: type) -> Adapter | None:
    found = (each for base in kind.__mro__ for each in ADAPTERS.values() if each.accepts(base))
    return next(found, None)
