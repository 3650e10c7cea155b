"""The backward slice: the statements that one exercise needs, in each of the student's modules."""

import ast
import sys
from collections.abc import Collection, Iterable, Iterator

from grader.loading.actions import path_of
from grader.loading.compiling import bound_by
from grader.loading.influences import influences
from grader.loading.library import Library
from grader.loading.module import Module
from grader.loading.statements import Statement

_END = sys.maxsize  # the moment after every statement has run
_OVERRIDING = {"math", "cmath", "random"}  # their star imports replace numpy's and Python's names


class Plan:
    def __init__(self, library: Library, exercise: str, replaced: Collection[str]) -> None:
        self._library, self._exercise, self._replaced = library, exercise, replaced
        self.statements: dict[Module, set[Statement]] = {}
        self.names: dict[Module, set[str]] = {}
        self._own: set[str] = {exercise}  # names that the exercise's functions read
        # A module's name, as it is before statement `at`, whose functions are called at `when`.
        self._needs: set[tuple[Module, str, int, int]] = set()
        self._pending: list[tuple[Module, str, int, int]] = []
        self._covered: dict[tuple[Module, str, int, int], int] = {}
        self._included: set[tuple[Statement, int]] = set()
        self._need(library.main, [exercise])
        size = 0
        while size < (size := len(self._needs) + len(self._included)):
            while self._pending:
                self._meet(*self._pending.pop())
            if any(module.acts for module in self.statements):
                found = [*self._calls(), *self._patches(), *self._influences()]
                for module, statement, when in found:
                    self._include(module, statement, when)
            if len(self.statements) > 1:
                self._across_modules()

    def __iter__(self) -> Iterator[tuple[Module, Statement]]:
        return ((module, s) for module, statements in self.statements.items() for s in statements)

    def _need(self, module: Module, names: Iterable[str], at: int = _END, when: int = _END) -> None:
        self.statements.setdefault(module, set())
        needed = self.names.setdefault(module, set())
        for name in names:
            needed.add(name)
            if name not in self._replaced and (need := (module, name, at, when)) not in self._needs:
                self._needs.add(need)
                self._pending.append(need)

    def _meet(self, module: Module, name: str, at: int, when: int) -> None:
        reaching = module.reaching(name, at)
        # Skipping what an earlier need covered keeps a long run of updates from taking cubic time.
        key = module, name, reaching.start, when
        reaching = range(self._covered.get(key, reaching.start), at)
        if not reaching:
            return
        self._covered[key] = at
        changers = self._library.effects(module).changers(name) if module.acts else ()
        for statement in (*module.binders(name), *changers):
            if statement.index in reaching:
                self._include(module, statement, when)
        if module.is_unbound(name):
            for statement in module.binding_by_string:
                self._include(module, statement, when)
        for star in module.binders("*"):
            if star.index in reaching:
                self._meet_star(module, star, name, when)

    def _meet_star(self, module: Module, star: Statement, name: str, when: int) -> None:
        unbound = module.is_unbound(name)
        for node in star.imports:
            if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
                top = (node.module or "").partition(".")[0]
                if helper := self._library.origin(module, node):
                    self._need(helper, [name])
                if helper or unbound or top in _OVERRIDING or top in self._library.allowed:
                    self._include(module, star, when)

    def _include(self, module: Module, statement: Statement, when: int) -> None:
        if (statement, when) in self._included:
            return
        self._included.add((statement, when))
        self.statements[module].add(statement)
        flow, later, here = statement.flow, statement.uses.later, statement.index
        self._need(module, flow.reads, here, when)
        self._need(module, later, when, when)
        if "globals" in later and "globals()[" in statement.text:  # may look up any function
            self._need(module, [s.function for s in module.statements if s.function], when, when)
        if when == _END:
            self._own |= later
        if flow.calls:
            self._need(module, flow.reads, here, here)
            if not isinstance(statement.node, ast.FunctionDef | ast.ClassDef):
                self._need(module, later, here, here)
        for node in statement.imports:
            self._import(module, node)

    def _import(self, module: Module, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                chain = self._library.resolve(module, alias.name)
            elif chain := self._library.resolve(module, node.module or "", node.level):
                self._need(chain[-1], ["__all__" if alias.name == "*" else alias.name])
                chain += filter(None, [self._library.submodule(chain[-1], alias.name)])
            for helper in chain:
                self._need(helper, ())

    def _calls(self) -> Iterator[tuple[Module, Statement, int]]:
        """Calls such as `setup()`, which write a needed global."""
        for (module, name, start, when), at in self._covered.items():
            for caller in self._library.effects(module).callers(name, self._own, self._exercise):
                if start <= caller.index < at:
                    yield module, caller, when

    def _patches(self) -> Iterator[tuple[Module, Statement, int]]:
        """Changes to an imported object, such as `np.int = int`, where needed code names it."""
        for (module, name, start, when), at in self._covered.items():
            if not module.is_imported(name):
                continue
            for statement, path in self._library.effects(module).stores(name):
                named = len(path) > 1 and any(path[-1] in s.uses.names for _, s in self)
                if named and start <= statement.index < at:
                    yield module, statement, when

    def _influences(self) -> Iterator[tuple[Module, Statement, int]]:
        mentioned = {name for _, statement in self for name in statement.uses.names}
        for module in self.statements:
            yield from ((module, statement, _END) for statement in influences(module, mentioned))

    def _across_modules(self) -> None:
        """What is reached as `helper.name`, and what sets up a helper's globals."""
        helpers = [module for module in self.statements if not module.is_main]
        for module in list(self.statements):
            attributes, handed_on = self._attributes(module)
            for helper in (helper for helper in helpers if helper is not module):
                self._need(helper, attributes & helper.names())
                if helper.binders("*"):
                    self._need(helper, attributes)
                if handed_on:
                    self._need(helper, [s.function for s in helper.statements if s.function])
                for statement in self._setting_up(module, helper, attributes):
                    self._include(module, statement, _END)

    def _setting_up(self, module: Module, helper: Module, used: set[str]) -> Iterator[Statement]:
        """The module's statements that change the helper's needed globals."""
        names, reaching = self.names[helper], self._library.effects(helper).functions_reaching
        setters = {setter for name in names for setter in reaching(name, self._own | used)}
        for statement in module.statements:
            if not statement.function and any(name in statement.text for name in names | setters):
                actions = self._library.effects(module).actions(statement)
                if any(call.name in setters for call in actions.calls) or any(
                    path[-1] in names
                    and (module.is_imported(path[0]) or not module.binders(path[0]))
                    and not helper.is_imported(path[-1])
                    for path in actions.changed
                ):
                    yield statement

    def _attributes(self, module: Module) -> tuple[set[str], bool]:
        """The attributes read from helper modules, and whether one is also used as a value."""
        statements = self.statements[module]
        roots = {
            bound_by(alias)
            for statement in statements
            for node in statement.imports
            for alias in node.names
            if self._is_helper(module, node, alias.name)
        }
        nodes = [node for s in statements if s.uses.names & roots for node in ast.walk(s.node)]
        dotted = [node for node in nodes if isinstance(node, ast.Attribute)]
        paths = [path for node in dotted if (path := path_of(node)) and path[0] in roots]
        named = sum(isinstance(node, ast.Name) and node.id in roots for node in nodes)
        return {path[-1] for path in paths}, named > sum(len(path) == 2 for path in paths)

    def _is_helper(self, module: Module, node: ast.Import | ast.ImportFrom, name: str) -> bool:
        if isinstance(node, ast.Import):
            return bool(self._library.resolve(module, name))
        package = self._library.origin(module, node)
        return bool(package and self._library.submodule(package, name))
