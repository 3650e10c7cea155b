"""Values as short text for a student to read."""

import re
from collections.abc import Sequence
from heapq import nsmallest
from os.path import commonprefix
from typing import Any, NamedTuple

import numpy as np

from grader.data.libraries.frames import COLUMNS, INDEX
from grader.data.values.adapters import adapter_for, is_tensor
from grader.data.values.arguments import Formula, Step, as_numpy
from grader.data.values.outputs import Other

_MOST_ITEMS = 12  # of a list or a vector
_MOST_PER_AXIS = 5  # of a table
_MOST_CHARACTERS = 80  # of a string


class Naming(NamedTuple):
    """The student's own words for a result and its parts."""

    parts: Sequence[str] = ()  # of a tuple; "" where one has no name
    lists: bool = False  # the exercise works on plain lists, so "array" and "axis" would be wrong

    @classmethod
    def of_call(cls, args: Sequence[Any], expected: Any, names: Sequence[str]) -> "Naming":
        """An object's results are named after the steps that gave them."""
        if steps := [arg.name for arg in args if isinstance(arg, Step)]:
            names = [name if steps.count(name) == 1 else "" for name in steps]
        fitting = type(expected) is tuple and len(expected) == len(names)
        lists = any(type(arg) in (list, tuple) for arg in args) and not _holds_an_array(args)
        return cls(names if fitting else (), lists)

    def name(self, path: str) -> str:
        """For the path `[1]['W2']`, that is `grads['W2']` or else `result[1]['W2']`."""
        first = re.match(r"\[(\d+)\]", path)
        if first and int(first[1]) < len(self.parts) and (name := self.parts[int(first[1])]):
            return name + path[first.end() :]
        return f"result{path}"


def show(value: Any, digits: int = 5) -> str:
    if adapter_for(value):
        return show(as_numpy(value), digits) if is_tensor(value) else str(value)[:2000]
    if isinstance(value, np.ndarray) and value.ndim:
        drawable = value.ndim == 1 or (value.size and value.ndim < 6)
        return _array(value, digits) if drawable else kind_of(value)
    if isinstance(value, float | np.floating | np.ndarray):
        return _number(value, digits)
    if isinstance(value, Other):
        return value.description
    if isinstance(value, str | bytes):
        return repr(value[:_MOST_CHARACTERS]) + "..." * (len(value) > _MOST_CHARACTERS)
    if isinstance(value, frozenset | set):
        parts = [show(item, digits) for item in nsmallest(_MOST_ITEMS, value, key=repr)]
        return _items(parts, len(value), "{", "}") if value else "an empty set"
    if isinstance(value, tuple | list):
        parts = [show(item, digits) for item in value[:_MOST_ITEMS]]
        if isinstance(value, list):
            return _items(parts, len(value), "[", "]")
        return _items(parts, len(value), "(", ",)" if len(value) == 1 else ")")
    if isinstance(value, dict):
        items = list(value.items())[:_MOST_ITEMS]
        parts = [f"{str(key)[:40]}: {show(item, digits)}" for key, item in items]
        return _items(parts, len(value), "{", "}")
    if isinstance(value, Formula):
        return "\n".join([value.text, *(f"  {k} = {show(v)}" for k, v in value.values.items())])
    if isinstance(value, Step):
        arguments = [show(arg, digits) for arg in value.args]
        return f".{value.name}{_items(arguments, len(arguments), '(', ')')}"
    return "a random generator" if isinstance(value, np.random.Generator) else str(value)


def show_apart(one: Any, two: Any) -> tuple[str, str]:
    """Two different strings or sets. Long ones are shown by a part in which they differ."""
    same = len(commonprefix([one, two])) if not isinstance(one, frozenset) else 0
    if same > _MOST_CHARACTERS // 2:
        start = same - _MOST_CHARACTERS // 4
        return f"...{show(one[start:])}", f"...{show(two[start:])}"
    if isinstance(one, frozenset) and max(len(one), len(two)) > _MOST_ITEMS:
        item = min(one ^ two, key=repr)
        has, lacks = f"a set with {show(item)}", f"a set without {show(item)}"
        return (has, lacks) if item in one else (lacks, has)
    return show(one), show(two)


def digits_apart(one: float, two: float, least: int = 5) -> int:
    """How many significant digits it takes for two different numbers to look different."""
    return next((n for n in range(least, 18) if f"{one:.{n}g}" != f"{two:.{n}g}"), least)


def kind_of(result: Any, lists: bool = False) -> str:
    """Says what a result is, without its values. With `lists`, a vector is not called an array."""
    if isinstance(result, Other):
        return result.description
    if isinstance(result, dict) and INDEX in result:
        labels = ", ".join(str(key) for key in result if key not in (INDEX, COLUMNS))[:200]
        return f"a data frame with columns {labels}" if COLUMNS in result else "a labelled series"
    if isinstance(result, dict):
        return (
            f"a dict with keys {', '.join(map(str, result))[:200]}" if result else "an empty dict"
        )
    if result is None:
        return "None"
    if isinstance(result, str | bytes | frozenset):
        return {str: "a string", bytes: "bytes", frozenset: "a set"}[type(result)]
    if isinstance(result, np.ndarray) and result.shape == (0,):
        return "an empty sequence"
    if isinstance(result, tuple) or (lists and result.ndim == 1):
        return f"a sequence of {len(result)} item{'s' * (len(result) != 1)}"
    if lists and result.ndim:
        return f"nested sequences of shape {result.shape}"
    single = "True or False" if result.dtype == bool else "one number"
    return f"an array of shape {result.shape}" if result.ndim else single


def _holds_an_array(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return any(map(_holds_an_array, value.values() if isinstance(value, dict) else value))
    return hasattr(value, "shape") or isinstance(value, Formula | Step)


def _number(value: Any, digits: int) -> str:
    if np.asarray(value).dtype == bool:
        return str(value)
    value = value + 0.0  # turns -0.0 into 0.0
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e9
    return f"{value:.0f}" if whole else f"{value:.{digits}g}"


def _array(array: Any, digits: int) -> str:
    """The leading corner of an array, with its columns aligned."""
    most = _MOST_ITEMS if array.ndim == 1 else _MOST_PER_AXIS
    corner = array[tuple(slice(most if axis < 2 else 2) for axis in range(array.ndim))[::-1]]
    texts = [_number(x, digits) for x in corner.ravel().tolist()]
    width = max(map(len, texts), default=0) if array.ndim > 1 else 0
    cells = iter(texts)

    def nested(axis: int) -> str:
        innermost = axis == array.ndim - 1
        length = corner.shape[axis]
        parts = [next(cells).rjust(width) if innermost else nested(axis + 1) for _ in range(length)]
        parts += ["..."] * (length < array.shape[axis])
        return "[" + (", " if innermost else ",\n " + " " * axis).join(parts) + "]"

    size = f"{len(array)} items" if array.ndim == 1 else f"shape {array.shape}"
    return nested(0) + (f"  {size}" if corner.shape != array.shape else "")


def _items(parts: list[str], count: int, opening: str, closing: str) -> str:
    parts = parts + ["..."] * (count > len(parts))
    text = ", ".join(parts)
    if "\n" in text or len(text) > 60:
        text = ",\n".join(parts).replace("\n", "\n ")
    return opening + text[:2000] + closing
