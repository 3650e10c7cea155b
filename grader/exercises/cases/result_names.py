"""Finds names for the parts of a returned tuple, so that feedback can say `dW`."""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

_PROMISE = re.compile(r"\breturns?\b([^.(]*)\((\w+(?:\s*,\s*\w+)+)\)", re.IGNORECASE)


def result_names(reference: Callable[..., Any]) -> list[str]:
    """The docstring's names, as in "Returns (loss, dW)", or else those of the returned variables.

    A part without a name is "". Only single names are taken, so no code is given away.
    """
    if isinstance(reference, type):
        return []
    returned = _returned_names(reference)
    for before, inside in _PROMISE.findall(inspect.getdoc(reference) or ""):
        names = [name.strip() for name in inside.split(",")]
        # "Returns (N, degree)" is a shape, unless the code does return a pair.
        capitals = [name.isupper() for name in names]
        is_shape = "shape" in before or (all if returned else any)(capitals)
        if not is_shape and all(map(str.isidentifier, names)) and len(returned) in (0, len(names)):
            return names
    return returned if any(returned) else []


def _returned_names(reference: Callable[..., Any]) -> list[str]:
    try:
        function = ast.parse(textwrap.dedent(inspect.getsource(reference))).body[0]
    except (OSError, TypeError, SyntaxError):
        return []
    tuples = [value.elts for value in _returns(function) if isinstance(value, ast.Tuple)]
    if len({len(items) for items in tuples}) != 1:
        return []
    options = [{item.id for item in part if isinstance(item, ast.Name)} for part in zip(*tuples)]
    names = [option.pop() if len(option) == 1 else "" for option in options]
    return [name if names.count(name) == 1 else "" for name in names]


def _returns(node: ast.AST) -> Iterator[ast.expr | None]:
    """What a function returns, leaving out the functions inside it."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return):
            yield child.value
        elif not isinstance(child, ast.FunctionDef):
            yield from _returns(child)
