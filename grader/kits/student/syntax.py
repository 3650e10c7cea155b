"""What a student's own code mentions, read without running it."""

import ast
import warnings
from collections.abc import Iterator

from grader.data.source.code import Cell, Code, Source
from grader.data.source.compiling import BAD_CODE, Definition, first_line
from grader.data.source.scanner import without_magics
from grader.submissions.companions import imported_paths


def parse(text: str, python: tuple[int, int] | None = None) -> ast.Module:
    """Skips a notebook's `%magic` and `!command` lines, and keeps every line in its place."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(text, feature_version=python)
        except SyntaxError:
            return ast.parse(without_magics(text), feature_version=python)


def parsed_cells(code: Code) -> Iterator[tuple[Source, Cell, ast.Module]]:
    """The answer's own cells come last. One with a syntax error is left out."""
    imported = imported_paths(code) if code.helpers else []
    for source in (*(each for each in code.helpers if each.path in imported), code.main):
        for cell in source.cells:
            try:
                if cell.kind == "code":
                    yield source, cell, parse(cell.text)
            except BAD_CODE:
                continue


class Definitions:
    """The last top-level function, class or assignment of each name, and which use which."""

    def __init__(self, code: Code) -> None:
        self._found = {
            name: (cell, node)
            for _, cell, tree in parsed_cells(code)
            for node in tree.body
            for name in _defined_by(node)
        }

    def written(self, name: str) -> str:
        """Equal for two definitions that differ only in layout. Empty for none, or for a stub."""
        tree = ast.dump(self._found[name][1]) if name in self._found else ""
        return "" if "NotImplementedError" in tree else tree

    def text(self, name: str) -> str:
        cell, node = self._found[name]
        return "\n".join(cell.text.split("\n")[first_line(node) - 1 : node.end_lineno])

    def used_by(self, name: str) -> list[str]:
        """Directly or through others, the nearest first."""
        reached = [name] if name in self._found else []
        for each in reached:
            reached += [
                other
                for other in _globals_read(self._found[each][1])
                if other in self._found and other not in reached
            ]
        return reached[1:]


def _defined_by(node: ast.stmt) -> list[str]:
    if isinstance(node, Definition):
        return [node.name]
    if isinstance(node, ast.Assign | ast.AnnAssign):
        names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
        return [name.id for name in names if isinstance(name.ctx, ast.Store)]
    return []


def _globals_read(definition: ast.AST) -> list[str]:
    """A local variable may share an exercise's name, as in `softmax = e / e.sum()`."""
    nodes = list(ast.walk(definition))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    local = {node.id for node in names if not isinstance(node.ctx, ast.Load)}
    local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    local |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    return list(dict.fromkeys(node.id for node in names if node.id not in local))
