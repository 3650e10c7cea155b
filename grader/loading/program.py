"""A student's program, from which one exercise at a time is loaded."""

import ast
import contextlib
import traceback
from collections.abc import Callable, Collection, Mapping
from typing import Any

from msgspec import Struct

from grader.loading.source import Code, Excerpt, Location


class LoadError(Exception):
    def __init__(self, message: str, location: Location | None = None, missing: bool = False):
        super().__init__(message)
        self.message, self.location, self.missing = message, location, missing


class Survey(Struct, frozen=True):
    reads: frozenset[str]
    plain: bool
    random: bool
    stub: bool


class Program:
    def __init__(self, code: Code, allowed: Collection[str]) -> None:
        self._path = code.main.path
        self._body: list[ast.stmt] = []
        for cell in code.main.cells:
            with contextlib.suppress(SyntaxError, ValueError):
                self._body += ast.parse(cell.text).body
        self._code = [compile(ast.Module([s], []), self._path, "exec") for s in self._body]

    def _definition(self, name: str) -> ast.FunctionDef | None:
        found = [s for s in self._body if isinstance(s, ast.FunctionDef) and s.name == name]
        return found[-1] if found else None

    def survey(self, name: str) -> Survey:
        node = self._definition(name)
        if node is None:
            return Survey(frozenset(), True, False, False)
        reads = {n.id for n in ast.walk(node) if isinstance(n, ast.Name)}
        stub = all(isinstance(s, ast.Expr | ast.Pass | ast.Raise) for s in node.body)
        return Survey(frozenset(filter(self._definition, reads)), True, True, stub)

    def load(self, name: str, replace: Mapping[str, Callable[..., Any]] = {}) -> Callable[..., Any]:
        space: dict[str, Any] = {"__name__": "submission"}
        for code in self._code:
            with contextlib.suppress(Exception):
                exec(code, space)
        space.update(replace)
        if not callable(space.get(name)):
            raise LoadError(f"Nothing in {self._path} defines {name}.", missing=True)
        return space[name]  # type: ignore[no-any-return]

    def describe(self, error: BaseException) -> tuple[str, Location | None]:
        lines = [
            n
            for f, n in traceback.walk_tb(error.__traceback__)
            if f.f_code.co_filename == self._path
        ]
        return f"{type(error).__name__}: {error}", Location(
            self._path, lines[-1]
        ) if lines else None

    def excerpt(self, name: str) -> Excerpt | None:
        node = self._definition(name)
        return node and Excerpt(Location(self._path, node.lineno), ast.unparse(node))
