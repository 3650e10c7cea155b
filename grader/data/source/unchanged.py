"""Tells starter code that nobody has worked on."""

import ast

from grader.data.source.compiling import BAD_CODE, parse


def is_same_code(one: str, two: str) -> bool:
    """Layout, comments and docstrings aside."""
    try:
        return _essence(one) == _essence(two)
    except BAD_CODE:
        return False


def _essence(text: str) -> str:
    tree = ast.Module(parse(text), [])
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.dump(tree)
