"""The statements of one file, indexed by the names that they bind."""

import ast
import builtins
import re
from collections.abc import Iterable
from functools import cache, cached_property

from grader.loading.pages import Page
from grader.loading.splitting import split
from grader.loading.statements import Statement

_BY_STRING = re.compile(r"\bexec\(|\bglobals\(\)(?:\.update\(|\[.*\] *=(?!=))")


class Module:
    def __init__(self, name: str, path: str, pages: Iterable[Page], is_main: bool = False) -> None:
        self.name, self.path, self.is_main = name, path, is_main
        self.package = name if path.endswith("__init__.py") else name.rpartition(".")[0]
        self._pages = pages
        self._statements: list[Statement] | None = None
        self.binders = cache(self._binders)
        self.is_imported = cache(self._is_imported)
        self.holds_data = cache(self._holds_data)

    @property
    def statements(self) -> list[Statement]:
        """A helper that no exercise imports is never parsed."""
        if self._statements is None:
            self._statements = [s for page in self._pages for s in split(page, self.is_main)]
            for index, statement in enumerate(self._statements):
                statement.index = index
        return self._statements

    def _binders(self, name: str) -> list[Statement]:
        """The statements that may bind or delete the name, in order. "*" gives star imports."""
        found = [
            s
            for s in self.statements
            if (name == s.function if s.function else name in s.text and name in s.flow.binds)
        ]
        # A script's demo may reuse a function's name, since importing the script never runs it.
        imported = [s for s in found if not s.only_as_script]
        if len(imported) < len(found) and (
            any(map(_gives_code, imported)) or (not imported and hasattr(builtins, name))
        ):
            defined = any(map(is_definition, imported))
            kept = (s for s in found if is_definition(s) or (s.imports and not defined))
            return sorted({*imported, *kept}, key=lambda s: s.index)
        return found

    @cached_property
    def acts(self) -> bool:
        """False when it only imports and defines, so that no statement can change a global."""
        return not all(map(_only_defines, self.statements))

    @cached_property
    def binding_by_string(self) -> list[Statement]:
        """The statements that may bind names which they do not show."""
        found = (s for s in self.statements if s.flow.reads & {"globals", "exec"})
        return [s for s in found if _BY_STRING.search(s.text)]

    def is_unbound(self, name: str) -> bool:
        """Whether only a star import or a string could supply it."""
        return not self.binders(name) and not hasattr(builtins, name)

    def reaching(self, name: str, at: int) -> range:
        """The places from the last sure binding of the name up to `at`."""
        sure = [s for s in self.binders(name) if s.index < at and name in s.flow.surely]
        # Scratch work that fails to rebind a function or a module leaves it as it was.
        if len(sure) > 1 and not is_definition(sure[-1]):
            sure = [s for s in sure[:-1] if _gives_code(s)] or sure
        return range(sure[-1].index if sure else 0, at)

    def names(self) -> set[str]:
        return {name for statement in self.statements for name in statement.flow.binds} - {"*"}

    def _is_imported(self, name: str) -> bool:
        return any(s.imports and not is_definition(s) for s in self.binders(name))

    def _holds_data(self, name: str) -> bool:
        """False when the name is only ever a function, a constant or an import."""
        binders = self.binders(name)
        return not self.is_imported(name) and not all(map(_is_inert, binders))


def is_definition(statement: Statement) -> bool:
    return bool(statement.function) or isinstance(statement.node, ast.FunctionDef | ast.ClassDef)


def _gives_code(statement: Statement) -> bool:
    return bool(statement.imports or is_definition(statement)) and not statement.is_stub


def _only_defines(statement: Statement) -> bool:
    if statement.function:
        return not statement.flow.calls
    match statement.node:
        case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()):
            return True
        case ast.Assign([ast.Name()], ast.Constant()):
            return True
    return False


def _is_inert(statement: Statement) -> bool:
    if statement.function:
        return True
    match statement.node:
        case ast.FunctionDef(decorator_list=[]):
            return True
        case ast.Assign(value=value) | ast.AnnAssign(value=value) if value:
            mutable = ast.Name | ast.List | ast.Dict | ast.Set | ast.comprehension
            return not any(isinstance(node, mutable) for node in ast.walk(value))
    return False
