"""Statements that touch no global of the exercise, yet change what its code does."""

import ast
from collections.abc import Iterator

from grader.loading.module import Module
from grader.loading.statements import Statement

# Making warnings fatal would cost marks, so it takes effect only for code that catches them.
_CAUGHT = {"FloatingPointError", "ArithmeticError", "RuntimeWarning", "Warning"}
_RAISING = {"seterr", "filterwarnings", "simplefilter"}


def influences(module: Module, mentioned: set[str]) -> Iterator[Statement]:
    """`mentioned` are the names and attributes in the code that is needed so far."""
    settings = {"setrecursionlimit", *(_RAISING if mentioned & _CAUGHT else ())}
    subclasses = "__subclasses__" in mentioned
    for statement in module.statements:
        if statement.function or not (subclasses or any(s in statement.text for s in settings)):
            continue
        match statement.node:
            case ast.Expr(ast.Call(function)) | ast.Assign(value=ast.Call(function)):
                if getattr(function, "attr", getattr(function, "id", "")) in settings:
                    yield statement
            case ast.ClassDef(bases=[_, *_]) if subclasses:
                yield statement
