"""Lets a stand-in for one of the student's functions be called as they call their own."""

import ast
import contextlib
from collections.abc import Callable
from typing import Any

from grader.loading.statements import Statement


def with_student_keywords(
    function: Callable[..., Any], definition: Statement | None
) -> Callable[..., Any]:
    """Passes by position what is given under the parameter names of `definition`."""
    node = definition.node if definition else None
    if isinstance(node, ast.Assign):
        signature = node.value.args if isinstance(node.value, ast.Lambda) else None
    else:
        signature = node.args if isinstance(node, ast.FunctionDef) else None
    if signature is None:
        return function
    names = [argument.arg for argument in (*signature.posonlyargs, *signature.args)]
    defaults = {}
    for name, default in zip(reversed(names), reversed(signature.defaults)):
        with contextlib.suppress(ValueError, TypeError):
            defaults[name] = ast.literal_eval(default)

    def call(*arguments: Any, **keywords: Any) -> Any:
        for name in names[len(arguments) :]:
            if name in keywords:
                arguments += (keywords.pop(name),)
            elif name in defaults and not keywords.keys().isdisjoint(names):
                arguments += (defaults[name],)  # skipped on the way to a later keyword
            else:
                break
        return function(*arguments, **keywords)

    return call
