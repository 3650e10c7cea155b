"""The rarer types of value that cross between processes, each as a few simpler parts.

Only these types are rebuilt, never a subclass, so no method of a student's comes along.
"""

import collections
import datetime
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

Recipe = tuple[Callable[[Any], Any], Callable[..., Any]]  # to the parts, and back from them


def kind_name(value: Any) -> str | None:
    """The key of the value's type in `KINDS`, if it has one."""
    kind = type(value)
    if (name := f"{str(kind.__module__).partition('.')[0]}.{kind.__name__}") in KINDS:
        return name
    if isinstance(value, tuple) and hasattr(kind, "_fields"):
        return "named tuple"
    if isinstance(value, np.generic | np.dtype):
        return "scalar" if isinstance(value, np.generic) else "dtype"
    return None


def _dtype_parts(dtype: Any) -> Any:
    return dtype.descr if dtype.names else dtype.str


def _array_parts(value: Any) -> tuple[Any, ...]:
    array = np.asarray(value)
    items = array.ravel().tolist() if array.dtype.hasobject else array.tobytes()
    return _dtype_parts(array.dtype), array.shape, items


def _array(dtype: Any, shape: tuple[int, ...], items: Any) -> Any:
    if type(items) is bytes and items:
        return np.frombuffer(items, dtype).reshape(shape).copy()  # which refuses dtype=object
    return np.fromiter(items, dtype, len(items)).reshape(shape)


def _named_tuple(name: str, fields: Any, *items: Any) -> Any:
    return collections.namedtuple(name, fields, rename=True)(*items)


def _default_dict(factory: str, items: dict[Any, Any]) -> Any:
    known = {kind.__name__: kind for kind in (int, float, str, list, set, dict)}
    return collections.defaultdict(known.get(factory), items)


def _collection(kind: Callable[[Any], Any]) -> Recipe:
    return iter, lambda *items: kind(items)


def _set(kind: Callable[[Any], Any]) -> Recipe:
    """Its items are sorted, so that equal sets give equal bytes in every process."""
    return (lambda value: sorted(value, key=repr)), lambda *items: kind(items)


def _mapping(kind: Callable[[Any], Any]) -> Recipe:
    return (lambda value: (list(value), list(value.values()))), lambda k, v: kind(dict(zip(k, v)))


def _late(module: str, name: str) -> Callable[..., Any]:
    return lambda *parts: getattr(import_module(module), name)(*parts)


def _from_text(build: Callable[[str], Any]) -> Recipe:
    return (lambda value: [str(value)]), build


def _fields(build: Callable[..., Any], *names: str) -> Recipe:
    return (lambda value: [getattr(value, name) for name in names]), build


KINDS: dict[str, Recipe] = {
    **{f"builtins.{kind.__name__}": _collection(kind) for kind in (list, tuple, bytearray)},
    **{f"builtins.{kind.__name__}": _set(kind) for kind in (set, frozenset)},
    "builtins.dict": _mapping(dict),
    "builtins.int": (lambda value: [hex(value)], lambda text: int(text, 16)),
    "builtins.complex": _fields(complex, "real", "imag"),
    "builtins.range": _fields(range, "start", "stop", "step"),
    "builtins.slice": _fields(slice, "start", "stop", "step"),
    "builtins.ellipsis": _fields(lambda: ...),
    "builtins.dict_keys": (iter, lambda *keys: dict.fromkeys(keys).keys()),
    "builtins.dict_values": (iter, lambda *items: dict(enumerate(items)).values()),
    "builtins.dict_items": (iter, lambda *pairs: dict(pairs).items()),
    "collections.deque": (lambda value: (list(value), value.maxlen), collections.deque),
    "collections.Counter": _mapping(collections.Counter),
    "collections.OrderedDict": _mapping(collections.OrderedDict),
    "collections.defaultdict": (
        lambda value: (getattr(value.default_factory, "__name__", ""), dict(value)),
        _default_dict,
    ),
    "named tuple": (lambda value: (type(value).__name__, value._fields, *value), _named_tuple),
    "fractions.Fraction": _fields(_late("fractions", "Fraction"), "numerator", "denominator"),
    "decimal.Decimal": _from_text(_late("decimal", "Decimal")),
    "datetime.date": _from_text(datetime.date.fromisoformat),
    "datetime.time": _from_text(datetime.time.fromisoformat),
    "datetime.datetime": _from_text(datetime.datetime.fromisoformat),
    "datetime.timedelta": _fields(datetime.timedelta, "days", "seconds", "microseconds"),
    "numpy.ndarray": (_array_parts, _array),
    "numpy.matrix": (_array_parts, lambda *parts: _array(*parts).view(np.matrix)),
    "scalar": (_array_parts, lambda *parts: _array(*parts)[()]),
    "dtype": (lambda dtype: [_dtype_parts(dtype)], np.dtype),
    "pandas.NAType": _fields(lambda: import_module("pandas").NA),
    "pandas.NaTType": _fields(lambda: import_module("pandas").NaT),
    "pandas.Timestamp": _from_text(_late("pandas", "Timestamp")),
    "pandas.Timedelta": _from_text(_late("pandas", "Timedelta")),
    "pandas.Interval": _fields(_late("pandas", "Interval"), "left", "right", "closed"),
    "pandas.Period": (lambda value: (str(value), value.freqstr), _late("pandas", "Period")),
}
