"""Values with their exact types, as plain data that is safe to read from student code.

Only the listed types are rebuilt, never a subclass, so no method of a student's comes along.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from grader.data.values.adapters import ADAPTERS, adapter_for
from grader.data.values.kinds import KINDS, Recipe, kind_name

_PLAIN = (type(None), bool, float, str, bytes)
_MOST_BYTES = 12 << 20  # of one array or table
_MOST_DEPTH = 60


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
    if known := kind_name(value):
        return known
    if name.startswith("pandas.") and isinstance(value, _pandas().Index):
        return "index"
    if name.startswith("pandas.") and isinstance(value, _pandas().api.extensions.ExtensionArray):
        return "column"
    if name.startswith("pandas.") and isinstance(value, _pandas().api.extensions.ExtensionDtype):
        return "column type"
    return "adapted" if not name.startswith("pandas.") and adapter_for(value) else None


def _pandas() -> Any:
    return import_module("pandas")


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


_KINDS: dict[str, Recipe] = {
    **KINDS,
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
    "adapted": (
        lambda value: [(each.name, each.pack(value)) for each in [adapter_for(value)] if each],
        lambda pair: ADAPTERS[pair[0]].unpack(pair[1]),
    ),
}
