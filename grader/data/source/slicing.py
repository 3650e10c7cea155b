"""Finds the statements that an exercise names, and says whether they are all that it needs."""

from collections.abc import Collection, Iterable
from functools import cached_property

from grader.data.source.modules import Module, Modules
from grader.data.source.statements import Statement

# With these, code can read or bind a global that it does not name.
_REFLECTION = {"globals", "locals", "vars", "exec", "eval", "setattr", "delattr", "__import__"}
_FUNCTION_PARTS = {"__code__", "__defaults__", "__kwdefaults__"}
# Importing any other part of the standard library may give a hold on the interpreter.
_PURE_MODULES = {
    *("math", "cmath", "typing", "itertools", "functools", "collections", "copy", "operator"),
    *("numbers", "heapq", "bisect", "random", "time", "statistics"),
}
_HARMLESS_DUNDERS = {
    *("__name__", "__module__", "__qualname__", "__doc__", "__init__", "__call__"),
    *("__annotations__", "__firstlineno__", "__static_attributes__", "__classcell__"),
}
_RANDOM = ("rand", "seed", "drop")  # in a name: random, randn, Dropout


class Slice:
    """Every statement that binds a name which `targets` read, directly or through others.

    The names in `replaced` get stand-ins, so they are not followed.
    """

    def __init__(
        self, modules: Modules, targets: Iterable[str], replaced: Collection[str] = ()
    ) -> None:
        self._modules, self._replaced = modules, replaced
        self.statements: set[Statement] = set()
        self.reads: set[str] = set()
        homes = [modules.home_of(target) for target in targets]
        names = [name for _, name in homes]
        self._follow([modules.main], names)
        self._is_one_file = all(home.is_main for home, _ in homes) and not any(
            modules.imported_by(statement) for statement in self.statements if statement.imports
        )
        if not self._is_one_file:
            self.reads.clear()
            self._follow([m for home, _ in homes for m in modules.reached_from(home)], names)
        self.mentioned = {name for each in self.statements for name in each.names.mentioned}

    @cached_property
    def is_self_contained(self) -> bool:
        """True if it uses only functions, classes, pure modules and constants.

        No other statement can then change a value that it reads, and it can change nothing that
        another exercise reads. In doubt this is False, which costs only time.
        """
        attributes = self.mentioned | _FUNCTION_PARTS
        return (
            self._is_one_file
            and all(each.is_inert and self._is_pure(each) for each in self.statements)
            and not any(
                each.names.read & _REFLECTION or each.changed_attributes & attributes
                for each in self._modules.main.statements
            )
        )

    @cached_property
    def may_be_random(self) -> bool:
        text = " ".join(self.mentioned).lower()
        if self._modules.allowed - {"numpy"}:  # a layer or a model draws its own starting values
            return True
        return not self.is_self_contained or any(word in text for word in _RANDOM)

    def _follow(self, modules: list[Module], names: list[str]) -> None:
        pending = [*names, "*"]
        while pending:
            if (name := pending.pop()) in self.reads:
                continue
            self.reads.add(name)
            for module in () if name in self._replaced else modules:
                for statement in _not_overwritten(module, name):
                    self.statements.add(statement)
                    # Across files, `helper.name` reads a global too.
                    pending += statement.names.read
                    pending += statement.names.mentioned if len(modules) > 1 else ()

    def _is_pure(self, statement: Statement) -> bool:
        names, allowed = statement.names, self._modules.allowed
        return (
            not names.bound_later
            and not statement.changed_attributes
            and all(
                parts[0] in _PURE_MODULES or parts[0] in allowed for parts in statement.imported
            )
            and not any(
                name.startswith(("__", "seterr", "set_", "getattr", "ctypes"))
                for name in names.mentioned - _HARMLESS_DUNDERS
            )
        )


def _not_overwritten(module: Module, name: str) -> list[Statement]:
    """The binders of a name, without earlier definitions that nothing could have kept."""
    binders = module.binders.get(name, [])
    if len(binders) < 2 or not all(s.is_definition and name in s.names.bound for s in binders):
        return binders
    first, last = map(module.statements.index, (binders[0], binders[-1]))
    between = module.statements[first : last + 1]
    # A later definition can keep an earlier one too, as a default or as a base class.
    kept = any(name in each.names.read and not _only_calls(each, name) for each in between)
    return binders if kept else binders[-1:]


def _only_calls(statement: Statement, name: str) -> bool:
    """Whether it is a function that reads the name only when it is called."""
    return statement.is_definition and name not in getattr(statement.code, "co_names", ())
