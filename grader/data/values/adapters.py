"""Turns other libraries' values into plain data and back. No library is imported until needed."""

from collections.abc import Callable
from functools import cache
from typing import Any, Protocol

import numpy as np

from grader.data.libraries import frames, tensors


class Adapter(Protocol):
    name: str

    def accepts(self, kind: type) -> bool:
        """Judged by names alone, so that the library need not be installed."""

    def numbers(self, value: Any) -> Any:
        """The value as a result to judge: arrays and text, also in a dict or a tuple."""

    def pack(self, value: Any) -> Any:
        """The value as an argument: data from which `unpack` rebuilds it."""

    def unpack(self, packed: Any) -> Any:
        """The data may come from student code, so nothing in it is evaluated."""

    def like(self, data: Any, model: Any) -> Any:
        """Lists or arrays as a value of the same type as `model`."""

    def code(self, value: Any, write: Callable[[Any], str]) -> str:
        """An expression for the value. `write` gives one for any part of it."""


_ALL: list[Adapter] = [
    *(tensors.Tensor(), tensors.TorchSetting(), tensors.JaxArray()),
    *(frames.Frame(), frames.Series(), frames.Index(), frames.Cells()),
]
ADAPTERS = {adapter.name: adapter for adapter in _ALL}


def adapter_for(value: Any) -> Adapter | None:
    return _adapter_of(type(value))  # type: ignore[arg-type]


def is_real_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind == "f"


def is_tensor(value: Any) -> bool:
    """Whether it is an array of PyTorch or JAX."""
    return isinstance(adapter_for(value), tensors.Tensor | tensors.JaxArray)


def is_table(value: Any) -> bool:
    """Whether it is a data frame or a series."""
    return isinstance(adapter_for(value), frames.Frame | frames.Series)


def as_array(value: Any) -> Any:
    """A tensor as an array of numpy, which may share its memory. Anything else as it is."""
    adapter = adapter_for(value)
    return adapter.array(value) if isinstance(adapter, tensors.Tensor | tensors.JaxArray) else value


def is_compiled_by_shape(value: Any) -> bool:
    return isinstance(adapter_for(value), tensors.JaxArray)


@cache
def _adapter_of(kind: type) -> Adapter | None:
    found = (each for base in kind.__mro__ for each in ADAPTERS.values() if each.accepts(base))
    return next(found, None)
