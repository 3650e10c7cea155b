"""Finds the top-level statements that train with the exercises, and cuts them short."""

import ast
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

from grader.loading.actions import Actions, path_of
from grader.loading.compiling import Function, names_used
from grader.loading.flow import Flow
from grader.loading.statements import Statement


class TrainingSkipped(SystemExit):
    """Not an Exception, so that the student's own handler lets it pass."""


@contextmanager
def barred(exercises: Collection[str], spaces: Iterable[dict[str, Any]]) -> Iterator[None]:
    """Meanwhile, calling an exercise ends the statement. What it set up before that stays."""
    training = True

    def call(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        if training:
            raise TrainingSkipped("training loops are not run, so their results cannot be used")
        return function(*arguments, **keywords)  # the statement kept it for later

    bars = [(s, name, partial(call, s[name])) for s in spaces for name in exercises if name in s]
    for space, name, bar in bars:
        space[name] = bar
    yield
    training = False
    for space, name, bar in bars:
        if space.get(name) is bar:
            space[name] = bar.args[0]


class Training:
    def __init__(self, functions: dict[str, list[Function]], exercises: Collection[str]) -> None:
        self._exercises = set(exercises)
        self._helpers = {name: functions[name] for name in functions.keys() - self._exercises}

    def happens_in(self, statement: Statement) -> bool:
        return self._trains(statement.node) or bool(_calls(statement.node) & self._trainers)

    @cached_property
    def _graded(self) -> set[str]:
        """The exercises, and the functions that call one."""
        return self._with_callers(self._exercises)

    @cached_property
    def _trainers(self) -> set[str]:
        helpers = self._helpers.items()
        return self._with_callers(
            {name for name, found in helpers if any(map(self._trains, found))}
        )

    @cached_property
    def _called_by(self) -> dict[str, set[str]]:
        return {name: set().union(*map(_calls, found)) for name, found in self._helpers.items()}

    def _with_callers(self, names: set[str]) -> set[str]:
        while more := {n for n, called in self._called_by.items() if called & names} - names:
            names = names | more
        return names

    def _trains(self, node: ast.AST) -> bool:
        loops = (loop for loop in ast.walk(node) if isinstance(loop, ast.For | ast.While))
        return any(_calls(loop) & self._graded and self._feeds_back(loop) for loop in loops)

    def _feeds_back(self, loop: ast.For | ast.While) -> bool:
        """Whether results become arguments. A loop that fills a table with them does not."""
        steps = list(self._steps(loop))
        results = set(self._graded)
        while more := {n for reads, writes in steps if reads & results for n in writes} - results:
            results |= more
        results -= self._graded | (names_used(loop.target) if isinstance(loop, ast.For) else set())
        return any(names_used(call) & results for call in ast.walk(loop) if self._is_graded(call))

    def _steps(self, loop: ast.AST) -> Iterator[tuple[set[str], set[str]]]:
        """What each simple statement in the loop reads, and what it may change."""
        for step in ast.walk(loop):
            if isinstance(step, ast.Expr) and self._is_graded(step.value):
                yield _calls(step), names_used(step)  # its result is dropped, so it works in place
            elif isinstance(step, ast.Assign | ast.AugAssign | ast.Expr):
                changed = {path[0] for path in Actions([step]).changed}
                yield names_used(step) | _calls(step), Flow([step]).binds | changed

    def _is_graded(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Call) and not self._graded.isdisjoint(path_of(node.func)[-1:])


def _calls(node: ast.AST) -> set[str]:
    return {call.name for call in Actions([node], deep=True).calls}
