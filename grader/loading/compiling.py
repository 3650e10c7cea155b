"""Compiles student code so that annotations and a function's unused imports cost nothing."""

import __future__

import ast
import re
from collections.abc import Callable
from types import CodeType
from typing import Any

# What the compiler raises for bad input. Deep nesting gives either of the last two.
BAD_CODE = (SyntaxError, ValueError, RecursionError, MemoryError)
Function = ast.FunctionDef | ast.AsyncFunctionDef
ATTEMPT = "<attempt>"  # the name of `attempt` among a student's builtins
_MARKERS = re.compile(r"\b(ClassVar|InitVar|KW_ONLY)\b")  # annotations that dataclasses act on


def parse(text: str) -> list[ast.stmt]:
    tree: ast.Module = _compile(text, "<student>", ast.PyCF_ONLY_AST)
    return tree.body


def compile_text(text: str, filename: str, first_line: int) -> CodeType:
    """About twice as fast as going through a tree."""
    padded = "\n" * (first_line - 1) + text
    code: CodeType = _compile(padded, filename, __future__.annotations.compiler_flag)
    return code


def compile_node(node: ast.stmt, filename: str) -> CodeType:
    code: CodeType = _compile(ast.Module([node], []), filename, 0)
    return code


def _compile(source: str | ast.Module, filename: str, flags: int) -> Any:
    """The compiler's warnings go unseen, as all do in a worker."""
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    return compile(source, filename, "exec", flags, dont_inherit=True, optimize=0)


def tidy(statement: ast.stmt) -> None:
    """Makes annotations harmless, and removes the imports that a function makes but never uses."""
    for node in list(ast.walk(statement)):
        if isinstance(node, Function):
            # Only a decorator, such as `@f.register` or a type checker, reads them.
            for argument in ast.iter_child_nodes(node.args):
                if isinstance(argument, ast.arg):
                    argument.annotation = _attempted(argument.annotation, node)
            node.returns = _attempted(node.returns, node)
        elif isinstance(node, ast.AnnAssign) and not _MARKERS.search(ast.dump(node.annotation)):
            node.annotation = ast.copy_location(ast.Constant(None), node.annotation)
    for node in ast.walk(statement):
        if isinstance(node, Function):
            _drop_unused_imports(node, names_used(node))
            _defer_imports(node.body)


def _attempted(annotation: ast.expr | None, function: Function) -> ast.expr | None:
    if annotation is None or not function.decorator_list:
        return None
    later = ast.Lambda(ast.arguments([], [], None, [], [], None, []), annotation)
    call = ast.Call(ast.Name(ATTEMPT, ast.Load()), [later], [])
    return ast.fix_missing_locations(ast.copy_location(call, annotation))


def attempt(annotation: Callable[[], object]) -> object:
    """An annotation may name a module that cannot be imported here."""
    try:
        return annotation()
    except Exception:
        return object


def names_used(tree: ast.AST) -> set[str]:
    used = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            used.add(node.id)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            used.update(node.names)
    return used


def _drop_unused_imports(parent: ast.AST, used: set[str]) -> None:
    if getattr(parent, "handlers", None):
        return  # an import under `try` may be a test of whether the module is there
    for field in ("body", "orelse", "finalbody"):
        block = getattr(parent, field, [])
        for index, node in enumerate(block):
            if isinstance(node, ast.Import | ast.ImportFrom):
                node.names = [alias for alias in node.names if bound_by(alias) in used]
                if not node.names:
                    block[index] = ast.copy_location(ast.Pass(), node)
            elif not isinstance(node, ast.ClassDef):
                _drop_unused_imports(node, used)


def _defer_imports(block: list[ast.stmt]) -> None:
    """Moves an import into the branches that alone use it, such as `if plot:`."""
    for index, node in enumerate(block):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = set(map(bound_by, node.names))
            users = [other for other in block if names & names_used(other)]
            branches = [user for user in users if isinstance(user, ast.If)]
            outside = (part for user in branches for part in (user.test, *user.orelse))
            if users and users == branches and not any(names & names_used(p) for p in outside):
                for branch in branches:
                    branch.body.insert(0, node)
                block[index] = ast.copy_location(ast.Pass(), node)


def bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]
