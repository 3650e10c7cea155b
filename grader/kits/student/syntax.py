"""What a student's own code mentions, read without running it."""

import ast
import warnings
from collections.abc import Iterator

from grader.data.source.code import Cell, Code, Source
from grader.data.source.compiling import BAD_CODE
from grader.data.source.modules import Modules
from grader.data.source.scanner import without_magics
from grader.data.source.statements import essence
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
    """The last top-level statement that binds each name, and which use which."""

    def __init__(self, code: Code) -> None:
        self._found = {
            name: statement
            for module in Modules(code).in_use()
            for statement in module.statements
            if not (statement.is_import or statement.is_demo or statement.is_broken)
            for name in statement.names.bound
        }

    def written(self, name: str) -> str:
        """Equal for two definitions that differ only in layout. Empty for none, or for a stub."""
        tree = essence(self._found[name].text) if name in self._found else ""
        return "" if "NotImplementedError" in tree else tree

    def text(self, name: str) -> str:
        statement = self._found[name]
        return statement.block.excerpt(statement.first, statement.last, name).text

    def used_by(self, name: str) -> list[str]:
        """The names that it reads, directly or through others, the nearest first."""
        reached = [name] if name in self._found else []
        for each in reached:
            statement = self._found[each]
            new = (statement.names.read & self._found.keys()).difference(reached)
            reached += sorted(new, key=lambda other: (statement.text.find(other), other))
        return reached[1:]
