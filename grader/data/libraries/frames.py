"""Adapters for the data frames, series and indexes of pandas."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

COLUMNS, INDEX, VALUES, MISSING = "(columns)", "(index)", "(values)", "(missing)"
Write = Callable[[Any], str]


class _Pandas:
    kinds: tuple[str, ...]

    def accepts(self, kind: type) -> bool:
        return kind.__module__.partition(".")[0] == "pandas" and kind.__name__ in self.kinds

    def numbers(self, value: Any) -> Any:
        return _judged(value)


class Frame(_Pandas):
    name, kinds = "pandas frame", ("DataFrame",)

    def numbers(self, value: Any) -> Any:
        """Columns that share a label are told apart by their place."""
        labels = [str(label) for label in value.columns]
        keys = [f"{key} ({n})" if labels.count(key) > 1 else key for n, key in enumerate(labels)]
        columns = {key: _judged(column) for key, (_, column) in zip(keys, value.items())}
        return {COLUMNS: labels, INDEX: _judged(value.index), **columns}

    def pack(self, value: Any) -> Any:
        return [value.columns, value.index, [_packed(column) for _, column in value.items()]]

    def unpack(self, packed: Any) -> Any:
        labels, index, columns = packed
        series = {place: _unpacked(column) for place, column in enumerate(columns)}
        frame = import_module("pandas").DataFrame(series, index=range(len(index)))
        frame.index, frame.columns = index, labels
        return frame

    def like(self, data: Any, model: Any) -> Any:
        return import_module("pandas").DataFrame(data)

    def code(self, value: Any, write: Write) -> str:
        columns = (f"{write(label)}: {_code(column, write)}" for label, column in value.items())
        return f"pd.DataFrame({{{', '.join(columns)}}}){_indexed(value, write)}"


class Series(_Pandas):
    name, kinds = "pandas series", ("Series",)

    def numbers(self, value: Any) -> Any:
        """With the index 0, 1, 2 and so on, it counts as the array of its values."""
        if _is_plain(value.index):
            return _judged(value)
        return {INDEX: _judged(value.index), VALUES: _judged(value)}

    def pack(self, value: Any) -> Any:
        return [value.name, value.index, _packed(value)]

    def unpack(self, packed: Any) -> Any:
        name, index, column = packed
        series = _unpacked(column)
        series.name, series.index = name, index
        return series

    def like(self, data: Any, model: Any) -> Any:
        return import_module("pandas").Series(data, name=model.name, dtype=model.dtype)

    def code(self, value: Any, write: Write) -> str:
        named = "" if value.name is None else f".rename({write(value.name)})"
        return _code(value, write) + named + _indexed(value, write)


class Index(_Pandas):
    name, kinds = "pandas index", ("Index",)

    def pack(self, value: Any) -> Any:
        levels = [] if _is_plain(value) else list(map(_packed, _levels(value)))
        return [list(value.names), len(value), levels]

    def unpack(self, packed: Any) -> Any:
        names, length, levels = packed
        pandas, columns = import_module("pandas"), list(map(_unpacked, levels))
        if len(columns) > 1:
            return pandas.MultiIndex.from_arrays(columns, names=names)
        return pandas.Index(columns[0] if columns else range(length), name=names[0])

    def like(self, data: Any, model: Any) -> Any:
        return import_module("pandas").Index(data)

    def code(self, value: Any, write: Write) -> str:
        levels = ", ".join(_code(level, write) for level in _levels(value))
        if value.nlevels > 1:
            return f"pd.MultiIndex.from_arrays([{levels}], names={write(list(value.names))})"
        return f"pd.Index({levels}, name={write(value.name)})"


class Cells(_Pandas):
    """What `unique` and `values` give for text, categories and dates."""

    name, kinds = "pandas cells", ("ExtensionArray",)

    def pack(self, value: Any) -> Any:
        return _packed(value)

    def unpack(self, packed: Any) -> Any:
        return _unpacked(packed).array

    def like(self, data: Any, model: Any) -> Any:
        return import_module("pandas").array(data, dtype=model.dtype)

    def code(self, value: Any, write: Write) -> str:
        return _code(value, write) + ".array"


def without_leftover_index(one: Any, two: Any) -> tuple[Any, Any] | None:
    """Two results, less the index of each table that is numbered 0, 1, 2 in only one of them.

    None if they hold no such table.
    """
    if type(one) is type(two) is tuple and len(one) == len(two):
        parts = list(map(without_leftover_index, one, two))
        pairs = (part or pair for part, pair in zip(parts, zip(one, two)))
        return tuple(zip(*pairs)) if any(parts) else None  # type: ignore[return-value]
    indexes = [each[INDEX] for each in (one, two) if isinstance(each, dict) and INDEX in each]
    if not all(isinstance(index, np.ndarray) for index in indexes):
        return None
    if sum(not np.array_equal(index, np.arange(index.size)) for index in indexes) != 1:
        return None
    return _rows(one), _rows(two)


def _rows(result: Any) -> Any:
    return result.get(VALUES, {**result, INDEX: None}) if isinstance(result, dict) else result


def _is_plain(index: Any) -> bool:
    return index.dtype.kind == "i" and np.array_equal(index, np.arange(len(index)))


def _levels(index: Any) -> list[Any]:
    return [index.get_level_values(level) for level in range(index.nlevels)]


def _indexed(value: Any, write: Write) -> str:
    plain = _is_plain(value.index) and value.index.name is None
    return "" if plain else f".set_axis({write(value.index)})"


def _judged(column: Any) -> Any:
    """Numbers where every cell is one, else text. How pandas stores them does not count."""
    if type(column).__name__ == "MultiIndex":
        return tuple(map(_judged, _levels(column)))
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return np.asarray(column)
    cells = _cells(column)
    if all(isinstance(cell, int | float | None) for cell in cells):
        return np.array([np.nan if cell is None else cell for cell in cells])
    return [MISSING if cell is None else str(cell) for cell in cells]


def _cells(column: Any) -> list[Any]:
    """Plain values: None where one is missing, and text for a date or an interval."""
    cells = (cell.item() if isinstance(cell, np.generic) else cell for cell in column.tolist())
    return [
        None if missing else cell if isinstance(cell, int | float | str | list) else str(cell)
        for cell, missing in zip(cells, column.isna())
    ]


def _packed(column: Any) -> Any:
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "biufc":
        return [np.asarray(column), dtype.name]
    if dtype.name == "category":
        return [dtype.categories.get_indexer(column), [dtype.categories, dtype.ordered]]
    return [_cells(column), str(dtype)]


def _unpacked(packed: Any) -> Any:
    pandas, (cells, dtype) = import_module("pandas"), packed
    if isinstance(dtype, list):
        return pandas.Series(pandas.Categorical.from_codes(cells, *dtype))
    return pandas.Series(cells, dtype=dtype)


def _code(column: Any, write: Write) -> str:
    cells, dtype = _packed(column)
    if isinstance(dtype, list):
        given = ", ".join(map(write, [cells.tolist(), *dtype]))
        return f"pd.Series(pd.Categorical.from_codes({given}))"
    implied = len(cells) and dtype in ("float64", "int64", "bool", "str")
    cells = cells if isinstance(cells, list) else cells.tolist()
    return f"pd.Series({write(cells)}{'' if implied else f', dtype={dtype!r}'})"
