"""Values as short text for a student to read."""

from typing import Any

import numpy as np

from grader.values.arguments import Formula, Step
from grader.values.outputs import Other

_MOST_ITEMS = 6


def show(value: Any, digits: int = 5) -> str:
    if isinstance(value, np.ndarray) and value.ndim:
        cut = max(value.shape) > _MOST_ITEMS or value.size > _MOST_ITEMS**2
        return _array(value, digits, 1) + (f"  shape {value.shape}" if cut else "")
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


def _array(array: Any, digits: int, indent: int) -> str:
    most = _MOST_ITEMS if array.ndim < 3 else 2
    more = ["..."] if len(array) > most else []
    if array.ndim == 1:
        return f"[{', '.join([f'{x + 0.0:.{digits}g}' for x in array[:most].tolist()] + more)}]"
    rows = [_array(row, digits, indent + 1) for row in array[: most if indent < 4 else 1]]
    return "[" + (",\n" + " " * indent).join(rows + more) + "]"


def _items(parts: list[str], count: int, brackets: str) -> str:
    parts = parts + ["..."] * (count > len(parts))
    text = ", ".join(parts)
    if "\n" in text or len(text) > 60:
        text = ",\n".join(parts).replace("\n", "\n ")
    return brackets[0] + text[:2000] + brackets[1]
