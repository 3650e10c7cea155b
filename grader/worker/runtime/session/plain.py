"""Values with their exact types, as plain data that is safe to read from student code.

Only the listed types are rebuilt, never a subclass, so no method of a student's comes along.
"""

import collections
import datetime
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from grader.data.values.adapters import ADAPTERS, adapter_for

_PLAIN = (type(None), bool, float, str, bytes)
_MOST_BYTES = 12 << 20  # of one array or table
_MOST_DEPTH = 60
Kind = tuple[Callable[[Any], Any], Callable[..., Any]]  # to simpler parts, and back from them


def pack(value: Any, other: Callable[[Any], Any], depth: int = 0) -> Any:
    """`other` gives what stands for a value that is not data."""
    kind = type(value)
    if kind in _PLAIN or (kind is int and abs(value) < 1 << 63):
        return value
    if depth < _MOST_DEPTH and (name := _name_of(value)):
        return [name, *(pack(part, other, depth + 1) for part in _KINDS[name][0](value))]
    return ["", other(value)]


def unpack(packed: Any, other: Callable[[Any], Any]) -> Any:
    if type(packed) is not list:
        return packed
    if not packed[0]:
        return other(packed[1])
    return _KINDS[packed[0]][1](*(unpack(part, other) for part in packed[1:]))


def is_changeable(value: Any) -> bool:
    """Whether it is data that `overwrite` can change."""
    is_table = _name_of(value) in ("pandas.DataFrame", "pandas.Series")
    return is_table or (isinstance(value, list | dict | set | np.ndarray) and bool(_name_of(value)))


def overwrite(old: Any, new: Any) -> Any:
    """Makes `old` equal to `new` in place, where that is possible. Returns the one to keep."""
    if type(old) is not type(new) or not is_changeable(old):
        return new
    if isinstance(old, np.ndarray):
        if (old.shape, old.dtype) != (new.shape, new.dtype) or not old.flags.writeable:
            return new
        old[...] = new
    elif isinstance(old, list | set):
        old.clear()
        old.extend(new) if isinstance(old, list) else old.update(new)
    elif isinstance(old, dict):
        old.clear()
        for key, item in new.items():
            old[key] = item
    else:
        old._update_inplace(new)  # how pandas itself carries out `inplace=True`
    return old


def _name_of(value: Any) -> str | None:
    kind = type(value)
    name = f"{str(kind.__module__).partition('.')[0]}.{kind.__name__}"
    if name in ("numpy.ndarray", "numpy.matrix", "pandas.Series", "pandas.DataFrame"):
        size = 8 * value.size if name.startswith("pandas") else value.nbytes
        return name if size <= _MOST_BYTES else None
    if name in _KINDS:
        return name
    if isinstance(value, tuple) and hasattr(kind, "_fields"):
        return "named tuple"
    if isinstance(value, np.generic | np.dtype):
        return "scalar" if isinstance(value, np.generic) else "dtype"
    if name.startswith("pandas.") and isinstance(value, _pandas().Index):
        return "index"
    if name.startswith("pandas.") and isinstance(value, _pandas().api.extensions.ExtensionArray):
        return "column"
    if name.startswith("pandas.") and isinstance(value, _pandas().api.extensions.ExtensionDtype):
        return "column type"
    return "adapted" if not name.startswith("pandas.") and adapter_for(value) else None


def _pandas() -> Any:
    return import_module("pandas")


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


def _values(column: Any) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _index_parts(index: Any) -> tuple[Any, ...]:
    pd = _pandas()
    if isinstance(index, pd.MultiIndex):
        return list(index.names), [index.get_level_values(n) for n in range(index.nlevels)]
    if isinstance(index, pd.RangeIndex):
        return index.name, range(index.start, index.stop, index.step)
    return index.name, _values(index), getattr(index, "freqstr", None)


def _index(name: Any, values: Any, frequency: str | None = None) -> Any:
    pd = _pandas()
    if type(values) is list:
        return pd.MultiIndex.from_arrays(values, names=name)
    if type(values) is range:
        return pd.RangeIndex.from_range(values, name=name)
    index = pd.Index(values, values.dtype, name=name, tupleize_cols=False)
    return pd.DatetimeIndex(index, frequency) if type(index) is pd.DatetimeIndex else index


def _series(values: Any, index: Any = None, name: Any = None) -> Any:
    return _pandas().Series(values, index, values.dtype, name)


def _frame(index: Any, names: Any, *columns: Any) -> Any:
    frame = _pandas().DataFrame(dict(enumerate(map(_series, columns))), range(len(index)))
    return frame.set_axis(index, axis=0).set_axis(names, axis=1)


def _column_type(name: str, categories: Any, ordered: bool) -> Any:
    pd = _pandas()
    is_category = name == "category"
    return (
        pd.CategoricalDtype(categories, ordered) if is_category else pd.api.types.pandas_dtype(name)
    )


def _named_tuple(name: str, fields: Any, *items: Any) -> Any:
    return collections.namedtuple(name, fields, rename=True)(*items)


def _collection(kind: Callable[[Any], Any]) -> Kind:
    return iter, lambda *items: kind(items)


def _mapping(kind: Callable[[Any], Any]) -> Kind:
    return (lambda value: (list(value), list(value.values()))), lambda k, v: kind(dict(zip(k, v)))


def _from_text(module: str, name: str) -> Kind:
    return (lambda value: [str(value)]), lambda text: getattr(import_module(module), name)(text)


def _fields(build: Callable[..., Any], *names: str) -> Kind:
    return (lambda value: [getattr(value, name) for name in names]), build


def _iso(kind: Any) -> Kind:
    return (lambda value: [value.isoformat()]), kind.fromisoformat


def _default_dict(factory: str, items: dict[Any, Any]) -> Any:
    known = {kind.__name__: kind for kind in (int, float, str, list, set, dict)}
    return collections.defaultdict(known.get(factory), items)


_KINDS: dict[str, Kind] = {
    **{f"builtins.{kind.__name__}": _collection(kind) for kind in (list, tuple, set, frozenset)},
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
    "fractions.Fraction": _from_text("fractions", "Fraction"),
    "decimal.Decimal": _from_text("decimal", "Decimal"),
    "datetime.date": _iso(datetime.date),
    "datetime.time": _iso(datetime.time),
    "datetime.datetime": _iso(datetime.datetime),
    "datetime.timedelta": _fields(datetime.timedelta, "days", "seconds", "microseconds"),
    "numpy.ndarray": (_array_parts, _array),
    "numpy.matrix": (_array_parts, lambda *parts: _array(*parts).view(np.matrix)),
    "scalar": (_array_parts, lambda *parts: _array(*parts)[()]),
    "dtype": (lambda dtype: [_dtype_parts(dtype)], np.dtype),
    "pandas.Series": (lambda value: (_values(value), value.index, value.name), _series),
    "pandas.DataFrame": (
        lambda value: (value.index, value.columns, *(_values(c) for _, c in value.items())),
        _frame,
    ),
    "index": (_index_parts, _index),
    "column": (lambda value: (list(value), value.dtype), lambda *parts: _pandas().array(*parts)),
    "column type": (
        lambda kind: (str(kind), getattr(kind, "categories", None), getattr(kind, "ordered", 0)),
        _column_type,
    ),
    "pandas.NAType": _fields(lambda: _pandas().NA),
    "pandas.NaTType": _fields(lambda: _pandas().NaT),
    "pandas.Timestamp": _from_text("pandas", "Timestamp"),
    "pandas.Timedelta": _from_text("pandas", "Timedelta"),
    "pandas.Interval": _fields(
        lambda *parts: _pandas().Interval(*parts), "left", "right", "closed"
    ),
    "pandas.Period": (lambda value: (str(value), value.freqstr), lambda *p: _pandas().Period(*p)),
    "adapted": (
        lambda value: [(each.name, each.pack(value)) for each in [adapter_for(value)] if each],
        lambda pair: ADAPTERS[pair[0]].unpack(pair[1]),
    ),
}
