"""Runs a student's top-level statements, and remembers why a name was left unbound."""

import ast
import builtins
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import FrameType
from typing import Any

from grader.data.source.code import Location
from grader.data.source.compiling import ANNOTATION, OPTIONAL_IMPORT
from grader.data.source.modules import Module, Modules
from grader.data.source.rewriting import words_in
from grader.data.source.statements import Statement
from grader.worker.runtime.importer import Importer
from grader.worker.runtime.tracing import LineBudget, OutOfLines

# For each name that was left unbound: the statement's place, and its error.
Failures = dict[str, tuple[Location, BaseException]]
_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError"}


class Unfinished(Exception):
    """Stands for the error of a statement that was stopped."""


class _Absent:
    """Stands for a refused package while a definition is made. Whatever is asked of it is false."""

    def __getattr__(self, name: str) -> "_Absent":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **keywords: Any) -> "_Absent":
        return self

    def __bool__(self) -> bool:
        return False

    def __repr__(self) -> str:
        return "<a value from a package that is not allowed>"


def silent(label: str) -> None:
    pass


@dataclass
class Selection:
    """Which statements run, and for how long."""

    only: Collection[Statement] | None = None  # None is all
    lines: int | None = None  # the most that one statement may run
    skipped: Collection[str] = ()
    announce: Callable[[str], None] = silent  # gets the label of each statement that does work
    stand_ins: Mapping[str, Callable[..., Any]] = field(default_factory=dict)


class Namespace:
    """One run of the program, in new modules. A statement that fails does not stop the rest."""

    def __init__(self, modules: Modules, root: Path, selection: Selection) -> None:
        self.failures: Failures = {}
        self.partly_loaded = False
        self._modules, self._selection = modules, selection
        self._importer = Importer(modules, root, self._execute)
        self.builtins = vars(builtins) | {
            "__import__": self._importer.checked_import,
            "display": display,
            "get_ipython": Shell,
            ANNOTATION: _annotation,
            OPTIONAL_IMPORT: self._optional_import,
        }
        self.spaces = [self.builtins]  # and the globals of each module that has run

    def run(self) -> None:
        self._main = self._importer.import_main()
        for module in self._modules.answers:
            import_module(module.import_name)
        if torch := sys.modules.get("torch"):  # a last cell may switch it off, to evaluate
            torch.set_grad_enabled(True)

    def reopen(self) -> None:
        """After `close`, lets its functions import its modules again."""
        sys.meta_path.insert(0, self._importer)

    def find(self, target: str) -> Any:
        """The value of `name` or `module:name`, where the name may go on with attributes."""
        module, name = self._modules.home_of(target)[0], target.rpartition(":")[2]
        value = self._main if module.is_main else import_module(module.import_name)
        for attribute in name.split("."):
            value = getattr(value, attribute)
        return value

    def close(self) -> None:
        self._importer.uninstall()

    def _execute(self, module: Module, space: dict[str, Any]) -> None:
        selection = self._selection
        self.spaces.append(space)
        space.update(selection.stand_ins, __builtins__=self.builtins)
        for index, statement in enumerate(module.statements):
            if selection.only is None or statement in selection.only:
                label = f"{module.path[-900:]} {index}"
                error = self._run_statement(statement, label, space)
                if error and not self._define_without_refused(statement, label, space, error):
                    self._blame(module, statement, error)
                space.update(selection.stand_ins)

    def _define_without_refused(
        self, statement: Statement, label: str, space: dict[str, Any], error: BaseException
    ) -> bool:
        """A default or a class attribute may need a refused package, though no call does."""
        if not (statement.is_definition and isinstance(error, NameError)):
            return False
        failed = (self.failures.keys() & statement.names.read) - space.keys()
        refused = [n for n in failed if isinstance(self.failures[n][1], ImportError | NameError)]
        if not refused or any(_is_built_on(statement, name) for name in refused):
            return False
        space.update(dict.fromkeys(refused, _Absent()))
        try:
            return self._run_statement(statement, label, space) is None
        finally:
            for name in refused:
                space.pop(name, None)

    def _run_statement(
        self, statement: Statement, label: str, space: dict[str, Any]
    ) -> BaseException | None:
        selection = self._selection
        if isinstance(statement.code, SyntaxError):
            for name in statement.names.bound if statement.is_definition else ():
                space.pop(name, None)  # the last definition counts, even a broken one
            return statement.code
        if label in selection.skipped:
            return Unfinished("This statement crashed, or did not end within the limits.")
        budget = None
        if statement.is_import or not statement.is_inert:
            selection.announce(label)
            budget = selection.lines and LineBudget(selection.lines, self._modules.blocks)
        try:
            with budget or nullcontext():
                awaiting = eval(statement.code, space)  # a coroutine, after a top-level await
                for _ in awaiting.__await__() if awaiting else ():
                    pass
        except OutOfLines:
            return Unfinished("This statement takes long, and was not run to its end.")
        except (Exception, SystemExit) as error:
            return error
        finally:
            self.partly_loaded |= bool(budget and budget.is_spent)
        return None

    def _blame(self, module: Module, statement: Statement, error: BaseException) -> None:
        called = [each for name in statement.names.read for each in module.binders.get(name, ())]
        line = statement.code.lineno if isinstance(statement.code, SyntaxError) else None
        for name in statement.names.bound.union(*(each.names.bound_later for each in called)):
            # `from helper import name` fails because of an earlier failure, which says more.
            if not (type(error) in (ImportError, AttributeError) and name in self.failures):
                self.failures[name] = statement.block.locate(line or statement.first), error

    @contextmanager
    def _optional_import(self, name: str) -> Iterator[None]:
        try:
            yield
        except ImportError as error:
            frame: FrameType | None = sys._getframe(2)
            assert frame
            block, line = self._modules.blocks[frame.f_code.co_filename], frame.f_lineno
            while frame := frame.f_back:
                mine = frame.f_code.co_filename in self._modules.blocks
                if mine and _IMPORT_ERRORS.intersection(frame.f_code.co_names):
                    raise  # a caller is testing whether the module is there
            self.failures[name] = block.locate(line), error


def _is_built_on(definition: Statement, name: str) -> bool:
    """Whether one of its decorators or bases names it, or a decorator of one of its methods."""
    fields = (vars(node) for node in ast.walk(definition.node))
    parts = (
        n for each in fields for n in (*each.get("decorator_list", ()), *each.get("bases", ()))
    )
    return name in words_in(parts)


def _annotation(evaluate: Callable[[], object]) -> object:
    """An annotation may name a module that cannot be imported here."""
    try:
        return evaluate()
    except Exception:
        return object


class Shell:
    """What `get_ipython()` returns. Apart from `reset`, every use of it does nothing."""

    def __getattr__(self, name: str) -> "Shell":
        return self

    def __call__(self, *arguments: object, **keywords: object) -> "Shell":
        return self

    def reset(self) -> None:
        space = sys._getframe(1).f_globals
        for name in [name for name in space if not name.startswith("__")]:
            del space[name]


def display(*values: object, **options: object) -> None:
    print(*values, sep="\n")
