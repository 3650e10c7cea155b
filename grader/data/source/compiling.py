"""Compiles student code so that annotations and unused imports cannot make it fail."""

import __future__

import ast
import copy
import re
from collections.abc import Iterator
from types import CodeType
from typing import Any

# What the compiler raises for bad input. Deep nesting gives either of the last two.
BAD_CODE = (SyntaxError, ValueError, RecursionError, MemoryError)
# Functions that the compiled code finds among its builtins, under names that nobody can type.
ANNOTATION, OPTIONAL_IMPORT = "<annotation>", "<optional import>"
Definition = ast.FunctionDef | ast.ClassDef
Function = ast.FunctionDef | ast.AsyncFunctionDef
Import = ast.Import | ast.ImportFrom
_MARKERS = re.compile(r"\b(ClassVar|InitVar|KW_ONLY)\b")  # annotations that dataclasses act on


def parse(text: str) -> list[ast.stmt]:
    tree: ast.Module = _compile(text, "<student>", ast.PyCF_ONLY_AST)
    return tree.body


def compile_text(text: str, filename: str, line: int) -> CodeType:
    """For code without imports or decorators. About twice as fast as going through a tree."""
    padded = "\n" * (line - 1) + text
    code: CodeType = _compile(padded, filename, __future__.annotations.compiler_flag)
    return code


def compile_node(statement: ast.stmt, filename: str) -> CodeType:
    """Changes the tree."""
    nodes = statements_in(statement)
    # A base class may read the annotations of fields, as those of pydantic and Flax do.
    fields = {
        f for node in nodes if isinstance(node, ast.ClassDef) and node.bases for f in node.body
    }
    for node in nodes:
        _guard_annotations(node, node in fields)
        _guard_imports(node)
    code: CodeType = _compile(ast.Module([statement], []), filename, 0)
    return code


def definitions_in(script: ast.Module) -> dict[str, Definition]:
    """The last top-level function or class of each name."""
    return {node.name: node for node in script.body if isinstance(node, Definition)}


def first_line(node: ast.stmt) -> int:
    """The line on which a statement starts, counting its decorators."""
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])


def statements_in(statement: ast.AST) -> list[ast.AST]:
    """Itself and those inside it. Far quicker than `ast.walk`, which visits each expression."""
    nodes = [statement]
    for node in nodes:
        for field in ("body", "handlers", "orelse", "finalbody", "cases"):
            nodes += getattr(node, field, ())
    return nodes


def single_imports(node: Import) -> Iterator[Import]:
    """`import a, b` as two statements, so that one can fail without the other."""
    for alias in node.names:
        single = copy.copy(node)
        single.names = [alias]
        yield single


def _compile(source: str | ast.Module, filename: str, flags: int) -> Any:
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    return compile(source, filename, "exec", flags, dont_inherit=True, optimize=0)


def _guard_annotations(node: ast.AST, is_field: bool) -> None:
    if isinstance(node, Function):
        for argument in ast.iter_child_nodes(node.args):
            if isinstance(argument, ast.arg):
                argument.annotation = _guarded(argument.annotation, node)
        node.returns = _guarded(node.returns, node)
    elif isinstance(node, ast.AnnAssign) and not _MARKERS.search(ast.dump(node.annotation)):
        unread = ast.copy_location(ast.Constant(None), node.annotation)
        node.annotation = _deferred(node.annotation) if is_field else unread


def _guarded(annotation: ast.expr | None, function: Function) -> ast.expr | None:
    """Only a decorator, such as `@f.register`, reads a function's annotations."""
    if annotation is None or not function.decorator_list:
        return None
    return _deferred(annotation)


def _deferred(annotation: ast.expr) -> ast.expr:
    later = ast.Lambda(ast.arguments([], [], None, [], [], None, []), annotation)
    call = ast.Call(ast.Name(ANNOTATION, ast.Load()), [later], [])
    return ast.fix_missing_locations(ast.copy_location(call, annotation))


def _guard_imports(node: ast.AST) -> None:
    """An import inside another statement then fails where its name is used, if anywhere."""
    fields = ["body", "orelse", "finalbody"]
    if isinstance(node, ast.Try) and node.handlers:
        # Here the student handles the failure. The imports after the failed one are still made.
        imports = [each for each in node.body if isinstance(each, Import)]
        for handler in node.handlers:
            handler.body[:0] = imports
        fields.remove("body")
    for field in fields:
        if isinstance(statements := getattr(node, field, None), list):
            statements[:] = [guarded for each in statements for guarded in _optional(each)]


def _optional(node: ast.stmt) -> Iterator[ast.stmt]:
    if not isinstance(node, Import):
        yield node
        return
    for single in single_imports(node):
        name = single.names[0].asname or single.names[0].name.partition(".")[0]
        call = ast.Call(ast.Name(OPTIONAL_IMPORT, ast.Load()), [ast.Constant(name)], [])
        guarded = ast.With([ast.withitem(call)], [single])
        yield ast.fix_missing_locations(ast.copy_location(guarded, node))
