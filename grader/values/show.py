"""Values as short text for a student to read."""

from typing import Any

import numpy as np

from grader.values.arguments import Formula, Step
from grader.values.outputs import Other

_MOST_ITEMS = 5


def show(value: Any, digits: int = 5) -> str:
    if isinstance(value, np.ndarray) and value.ndim:
        return _array(value, digits) if value.size and value.ndim < 6 else kind_of(value)
    if isinstance(value, float | np.floating | np.ndarray):
        return f"{value + 0.0:.{digits}g}"
    if isinstance(value, Other):
        return value.description
    if isinstance(value, tuple | list):
        return _items([show(item, digits) for item in value[:12]], len(value), "()")
    if isinstance(value, dict):
        parts = [f"{key[:40]}: {show(item, digits)}" for key, item in list(value.items())[:12]]
        return _items(parts, len(value), "{}")
    if isinstance(value, Formula):
        return "\n".join([value.text, *(f"  {k} = {show(v)}" for k, v in value.values.items())])
    if isinstance(value, Step):
        return f".{value.name}{show(value.args, digits)}"
    return "a random generator" if isinstance(value, np.random.Generator) else str(value)


def kind_of(result: Any) -> str:
    """Says what a result is, without its values."""
    if isinstance(result, Other):
        return result.description
    if isinstance(result, tuple):
        return f"a sequence of {len(result)}"
    if isinstance(result, dict):
        return f"a dict with keys {', '.join(result)[:200]}" if result else "an empty dict"
    if result is None:
        return "None"
    return f"an array of shape {result.shape}" if result.ndim else "one number"


def _array(array: Any, digits: int) -> str:
    """The leading corner of an array, with its columns aligned."""
    corner = array[tuple(slice(_MOST_ITEMS if axis < 2 else 2) for axis in range(array.ndim))[::-1]]
    texts = [f"{x + 0.0:.{digits}g}" for x in corner.ravel().tolist()]
    width = max(map(len, texts), default=0) if array.ndim > 1 else 0
    cells = iter(texts)

    def nested(axis: int) -> str:
        innermost = axis == array.ndim - 1
        length = corner.shape[axis]
        parts = [next(cells).rjust(width) if innermost else nested(axis + 1) for _ in range(length)]
        parts += ["..."] * (length < array.shape[axis])
        return "[" + (", " if innermost else ",\n " + " " * axis).join(parts) + "]"

    return nested(0) + (f"  shape {array.shape}" if corner.shape != array.shape else "")


def _items(parts: list[str], count: int, brackets: str) -> str:
    parts = parts + ["..."] * (count > len(parts))
    text = ", ".join(parts)
    if "\n" in text or len(text) > 60:
        text = ",\n".join(parts).replace("\n", "\n ")
    return brackets[0] + text[:2000] + brackets[1]
