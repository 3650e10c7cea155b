"""A student's program, as a worker holds it."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from copy import deepcopy
from functools import cache, partial
from pathlib import Path
from typing import Any

from grader.data.source.code import Code
from grader.data.source.modules import Modules
from grader.data.source.slicing import Slice
from grader.text import one_line
from grader.worker.protocol.messages import CodeOutline, Depth, Load, Unloadable
from grader.worker.runtime.namespace import Namespace, Selection, silent
from grader.worker.runtime.outline import outline
from grader.worker.runtime.stand_ins import in_own_form, with_student_keywords
from grader.worker.runtime.tracebacks import Explanation, explain
from grader.worker.runtime.tracing import LineBudget, OutOfLines

BRIEF_LINES = 1000  # for one top-level statement


class LoadError(Exception):
    def __init__(self, reason: Unloadable) -> None:
        self.reason = reason


class Program:
    """Only `load` runs student code. `root` is the folder that holds the submitted files."""

    def __init__(self, code: Code, allowed: Collection[str], root: Path) -> None:
        self.modules, self._root = Modules(code, allowed), root
        self.slice = cache(partial(Slice, self.modules))
        self.namespace = Namespace(self.modules, root, Selection())
        self._state: object = None  # what `namespace` was loaded for
        # Parsed now, so that no exercise is charged for it.
        for module in self.modules.reached_from(self.modules.main):
            _ = module.binders
        self.only_defines = all(each.is_inert for each in self.modules.main.statements)

    def outline(self, targets: tuple[str, ...]) -> CodeOutline:
        return outline(self.modules, targets[0], self.slice(targets, ()))

    def forget(self) -> None:
        """Makes the next load start anew."""
        self._state = None

    def load(
        self,
        load: Load,
        stand_ins: Mapping[str, Callable[..., Any]] = {},
        skipped: Collection[str] = (),
        announce: Callable[[str], None] = silent,
    ) -> Any:
        """The first target's value. Exercises that need the whole program share one run of it."""
        state = load if load.depth is Depth.SLICE else (load.depth, load.answered, load.patch)
        selection = Selection(skipped=skipped, announce=announce)
        if state != self._state:
            if load.depth is Depth.SLICE:
                selection = Selection(self.slice(load.targets, load.answered).statements)
            selection.lines = BRIEF_LINES if load.depth is Depth.BRIEF else None
            selection.stand_ins = {
                name: with_student_keywords(
                    in_own_form(function, partial(self._call_own, name)),
                    next(self.modules.definitions(name), None),
                )
                for name, function in stand_ins.items()
            }
            self.namespace.close()
            self.namespace, self._state = Namespace(self.modules, self._root, selection), None
            self.namespace.run()
            self._state = state
        try:
            return self._target(load)
        finally:
            selection.announce = silent  # a module that a call imports runs on that call's time

    def describe(self, error: BaseException) -> Explanation:
        return explain(self.modules.blocks, self.namespace.failures, error)

    def _call_own(self, name: str, *args: Any, **keywords: Any) -> Any:
        """A brief call of the student's own function, apart from the rest of their program."""
        needed, space = self.slice((name,), ()), {"__builtins__": self.namespace.builtins}
        if not needed.is_self_contained:
            return None
        with suppress(Exception, OutOfLines), LineBudget(BRIEF_LINES, self.modules.blocks):
            for each in self.modules.main.statements:
                if each in needed.statements and not isinstance(each.code, SyntaxError):
                    eval(each.code, space)
            return eval(name, space)(*deepcopy(args), **deepcopy(keywords))
        return None

    def _target(self, load: Load) -> Any:
        target = load.targets[0]
        name, problem = self.modules.home_of(target)[1], "is not a function"
        try:
            value = self.namespace.find(target)
            if load.is_value or callable(value):
                return value
        except (AttributeError, ImportError):
            problem = "is not defined"
        if name in self.namespace.failures:
            message, location = self.describe(NameError(f"'{name}'"))
            raise LoadError(Unloadable(message, location, missing=False))
        if definition := next(self.modules.definitions(target), None):
            message = f"{name} {problem} once your code has run."
            raise LoadError(Unloadable(message, definition.location, missing=False))
        raise LoadError(self._missing(target))

    def _missing(self, target: str) -> Unloadable:
        module, name = self.modules.home_of(target)
        message = f"Nothing in {one_line(module.path)} defines {name}."
        return Unloadable(message, None, missing=True)
