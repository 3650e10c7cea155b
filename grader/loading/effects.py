"""Which top-level statements change a global without binding it themselves."""

import ast
from collections.abc import Collection, Iterator
from functools import cache, cached_property

from grader.loading.actions import Actions, Call, Path, path_of
from grader.loading.compiling import Function
from grader.loading.module import Module
from grader.loading.statements import Statement


class Effects:
    def __init__(self, module: Module) -> None:
        self._module = module
        self.actions = cache(lambda statement: Actions([statement.node]))
        self.writers = cache(self._writers)
        self.changers = cache(self._changers)
        self._parameters_changed: dict[Function, set[str]] = {}

    def stores(self, name: str) -> Iterator[tuple[Statement, Path]]:
        """Such as `name[k] = v`, `name.a = v` and `name.append(v)`."""
        for statement in self._module.statements:
            if not statement.function and name in statement.text and name in statement.flow.reads:
                yield from ((statement, p) for p in self.actions(statement).changed if p[0] == name)

    def _changers(self, name: str) -> set[Statement]:
        """The statements that change the named object, under any name or as an argument."""
        if self._module.is_imported(name):
            return set()  # see Plan._patches
        if self._module.holds_data(name):
            return {statement for statement, names in self._changed_names if name in names}
        return {statement for statement, _ in self.stores(name)}

    def _writers(self, name: str) -> set[Statement]:
        """The statements that define a function which, when called, binds or changes the name."""
        is_data = self._module.holds_data(name)
        return {
            s
            for s in self._module.statements
            if (is_data or "global" in s.text)
            and name in s.text
            and (name in s.uses.writes or (is_data and self._changes_when_called(s, name)))
        }

    def callers(self, name: str, own: Collection[str], exercise: str) -> set[Statement]:
        """The statements that call a writer of the name, or of another name for its object."""
        found = self._callers(name, own, exercise)
        if self._module.holds_data(name):
            shared = {s: groups[name] for s, groups in self._sharing.items() if name in groups}
            for other in set().union(*shared.values()) - {name}:
                callers = self._callers(other, own, exercise)
                found |= {s for s in callers if other in shared.get(s, ())}
        return found

    def _callers(self, name: str, own: Collection[str], exercise: str) -> set[Statement]:
        """The statements that call a writer of this very name.

        State that the exercise's `own` functions keep, such as a cache or a counter, is no reason
        to run the experiments that use those functions: only a plain, direct call counts.
        """
        if not self.writers(name):
            return set()
        direct = self._directly_writing(name) - {exercise}
        indirect = self.functions_reaching(name, own)
        return {
            s
            for s in self._module.statements
            if s.flow.calls
            and (s.flow.reads & indirect or (s.flow.reads & direct and not self.actions(s).loops))
        }

    def functions_reaching(self, name: str, barred: Collection[str]) -> set[str]:
        """The names through which a writer of `name` can be called, without going by `barred`."""
        found: set[str] = set()
        new = self._directly_writing(name)
        while new := new.difference(found, barred):
            found |= new
            new = {
                bound
                for s in self._module.statements
                if any(word in s.text for word in new)
                and (s.uses.later & new or (s.flow.reads & new and self._keeps(s, new)))
                for bound in s.flow.binds
            }
        return found

    def _directly_writing(self, name: str) -> set[str]:
        return {bound for writer in self.writers(name) for bound in writer.flow.binds}

    def _keeps(self, statement: Statement, names: set[str]) -> bool:
        """Whether it binds one of these itself or an instance of one, and not a call's result."""
        called = {call.name for call in self.actions(statement).calls}
        return any(
            name not in called or not all(s.function for s in self._module.binders(name))
            for name in names & statement.flow.reads
        )

    def _changes_when_called(self, statement: Statement, name: str) -> bool:
        if name not in statement.uses.later:
            return False
        return name in self._changed_by(Actions([statement.node], deep=True))

    @cached_property
    def _sharing(self) -> dict[Statement, dict[str, set[str]]]:
        """At each statement other than a `def`, the groups of names that share an object."""
        groups: dict[str, set[str]] = {}
        found = {}
        for statement in self._module.statements:
            if rebound := (statement.flow.surely - statement.flow.reads) & groups.keys():
                groups = {name: groups[name] - rebound for name in groups.keys() - rebound}
            if statement.function:
                continue
            for pair in self.actions(statement).aliases:
                if all(map(self._module.holds_data, pair)):
                    group = set(pair).union(*(groups.get(name, ()) for name in pair))
                    groups = groups | dict.fromkeys(group, group)
            found[statement] = groups
        return found

    @cached_property
    def _changed_names(self) -> list[tuple[Statement, set[str]]]:
        changes = []
        for statement, groups in self._sharing.items():
            names = self._changed_by(self.actions(statement), through_aliases=False)
            changes.append((statement, names.union(*(groups.get(name, ()) for name in names))))
        return changes

    def _changed_by(self, actions: Actions, through_aliases: bool = True) -> set[str]:
        names = {path[0] for path in actions.changed}
        names.update(path[0] for call in actions.calls for path in self._arguments_changed(call))
        if through_aliases:
            names |= {source for alias, source in actions.aliases if alias in names}
        return names

    def _arguments_changed(self, call: Call) -> Iterator[Path]:
        for function in self.functions.get(call.name, ()):
            if function not in self._parameters_changed:
                self._parameters_changed[function] = set()  # ends a recursion
                body = Actions(function.body, deep=True)
                changed = (self._changed_by(body) | body.augmented) - body.assigned
                self._parameters_changed[function] = changed
            changed = self._parameters_changed[function]
            names = [argument.arg for argument in (*function.args.posonlyargs, *function.args.args)]
            is_method = function in self._methods
            if is_method and names and names.pop(0) in changed and call.receiver:
                yield call.receiver
            for key, path in call.arguments.items():
                if (dict(enumerate(names)).get(key) if isinstance(key, int) else key) in changed:
                    yield path

    @cached_property
    def functions(self) -> dict[str, list[Function]]:
        """Functions and methods, by name."""
        found: dict[str, list[Function]] = {}
        for statement in self._module.statements:
            node = statement.node
            for member in node.body if isinstance(node, ast.ClassDef) else [node]:
                if isinstance(member, Function):
                    found.setdefault(member.name, []).append(member)
        return found

    @cached_property
    def _methods(self) -> set[Function]:
        """Those whose first parameter is their object or their class."""
        plain = {statement.node for statement in self._module.statements}
        return {
            function
            for found in self.functions.values()
            for function in set(found) - plain
            if ("staticmethod",) not in map(path_of, function.decorator_list)
        }
