"""Runs a plan in fresh modules, remembering why a name was left unbound."""

import builtins
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import ModuleType
from typing import Any

from grader.loading.compiling import ATTEMPT, attempt
from grader.loading.library import Library
from grader.loading.module import Module
from grader.loading.plan import Plan
from grader.loading.statements import Statement
from grader.loading.training import barred

Failure = tuple[Statement, BaseException]
FAILURES = "<failures>"  # the key, in a module's builtins, of its dict[str, Failure]


class RefusedImport(ModuleNotFoundError):
    """An ImportError, so that the student's own fallback for a missing module applies."""


class UndefinedImport(ImportError):
    """The helper module has a statement for this name, but that statement failed."""

    def __init__(self, name: str, failure: Failure) -> None:
        super().__init__(f"cannot import name {name!r}")
        self.cause = name, failure


class _Shell:
    """Stands in for IPython: every attribute and every call gives the same idle object."""

    def __getattr__(self, name: str) -> "_Shell":
        return self

    def __call__(self, *arguments: object, **keywords: object) -> "_Shell":
        return self


def _display(*values: object, **options: object) -> None:
    print(*values, sep="\n")


class Run:
    def __init__(
        self, library: Library, plan: Plan, replace: Mapping[str, Callable[..., Any]]
    ) -> None:
        self._library, self._plan, self._replace = library, plan, replace
        self._loaded: dict[Module, ModuleType] = {}

    def module(self, module: Module) -> ModuleType:
        if module in self._loaded:
            return self._loaded[module]
        loaded = self._loaded[module] = ModuleType("__main__" if module.is_main else module.name)
        failures: dict[str, Failure] = {}
        space = vars(loaded)
        space.update(self._replace, __file__=module.path)
        space["__builtins__"] = vars(builtins) | {
            "__import__": partial(self._import, module),
            "display": _display,
            "get_ipython": _Shell(),
            ATTEMPT: attempt,
            FAILURES: failures,
        }
        for statement in sorted(self._plan.statements.get(module, ()), key=lambda s: s.index):
            if self._is_needless_training(module, statement):
                with barred(self._library.exercises, map(vars, self._loaded.values())):
                    error = _execute(statement, space)
            else:
                error = _execute(statement, space)
            if error:
                failures.update(dict.fromkeys(_may_bind(module, statement), (statement, error)))
            space.update(self._replace)
        return loaded

    def _is_needless_training(self, module: Module, statement: Statement) -> bool:
        """Training that gives a needed name its first value has to run."""
        return self._library.trains(module, statement) and all(
            name in vars(self._loaded[module])
            for name in _may_bind(module, statement) & self._plan.names[module]
        )

    def _import(
        self,
        importer: Module,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        library = self._library
        if not level and library.is_installed(name):
            return __import__(name, globals, locals, fromlist or ())
        chain = library.resolve(importer, name, level)
        if not chain:
            raise self._refusal(importer, name, level)
        outermost = package = self.module(chain[0])
        for helper in chain[1:]:
            package = self._attach(package, helper)
        if fromlist and "*" in fromlist:
            inherited = package.__builtins__[FAILURES]
            self._loaded[importer].__builtins__[FAILURES].update(inherited)
            return package
        for member in fromlist or ():
            if member not in vars(package):
                if inner := library.submodule(chain[-1], member):
                    self._attach(package, inner)
                elif failure := package.__builtins__[FAILURES].get(member):
                    raise UndefinedImport(member, failure)
        return package if fromlist else outermost

    def _attach(self, package: ModuleType, helper: Module) -> ModuleType:
        loaded = self.module(helper)
        vars(package).setdefault(helper.name.rpartition(".")[2], loaded)
        return loaded

    def _refusal(self, importer: Module, name: str, level: int) -> RefusedImport:
        top = name.partition(".")[0]
        if level or self._library.resolve(importer, top):
            return RefusedImport(f"The module {name} is not among the submitted files.", name=name)
        allowed = "".join(f"{package}, " for package in sorted(self._library.allowed))
        return RefusedImport(
            f"Importing {top} is not allowed. You may use {allowed}"
            "the standard library and modules of your own that you submit.",
            name=top,
        )


def _may_bind(module: Module, statement: Statement) -> set[str]:
    called = [s for name in statement.flow.reads for s in module.binders(name)]
    return statement.flow.binds.union(*(s.uses.writes for s in called))


def _execute(statement: Statement, space: dict[str, Any]) -> BaseException | None:
    if statement.code is None:
        for name in statement.flow.surely:
            space.pop(name, None)
        return statement.error
    try:
        awaiting = eval(statement.code, space)  # a coroutine, if there is a top-level await
        for _ in awaiting.__await__() if awaiting else ():
            pass
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        return error
    return None
