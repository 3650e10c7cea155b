"""Runs edited versions of a student's definitions. Which of them is right is judged outside."""

import sys
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from itertools import cycle
from traceback import walk_tb
from types import CodeType, FrameType, FunctionType
from typing import Any

import numpy as np

from grader.data.source.code import Location
from grader.data.source.compiling import compile_text
from grader.data.source.modules import Module
from grader.data.source.statements import Statement
from grader.data.values.operations import Objects
from grader.data.values.outputs import Raised
from grader.worker.protocol import messages as m
from grader.worker.protocol.trials import HOLE, NUMPY, Patch, Place, Trial
from grader.worker.runtime.batch import Batch
from grader.worker.runtime.program import Program
from grader.worker.runtime.surveyor import Surveyor, Tracer
from grader.worker.runtime.tracing import LineBudget, OutOfLines

Perform = Callable[[Any], Any]

_PROOF_LINES = 1_000_000  # for all calls of one request
_LARGEST = 20_000  # items or bits in a variable, on the small cases of a trial


def editable(program: Program, request: m.Locate) -> list[Place]:
    load = request.load
    used = program.slice(load.targets, load.answered).statements
    used = used - program.slice(request.right, ()).statements
    # Defining one of these again would undo the later statement that binds its name.
    used -= {each for binders in program.modules.main.binders.values() for each in binders[:-1]}
    return sorted(
        _place(each)
        for each in used
        if isinstance(each.code, CodeType)
        and (each.is_definition or (each.is_inert and not each.is_import))
    )


class StatementEditor:
    """Puts edited statements in the place of loaded ones."""

    def __init__(self, program: Program, load: m.Load) -> None:
        self._program, self._load = program, load
        self._applied: dict[Place, str] = {}
        self._compiled: dict[tuple[Place, str], CodeType] = {}
        self._homes: dict[Place, tuple[Statement, dict[str, Any]]] = {}

    @contextmanager
    def patched(self) -> Iterator[None]:
        """For a proof: a program loaded meanwhile is as if the student had made the edits."""
        edited = {self._find(place)[1]: text for place, text in self._load.patch}
        originals = {statement: statement.code for statement in edited}
        try:
            for statement, text in edited.items():
                statement.code = compile_text(text, statement.block.filename, 1)
            yield
            if edited:
                self._program.namespace.builtins[NUMPY] = np
        finally:
            for statement, code in originals.items():
                statement.code = code

    def _apply(self, patch: Patch) -> Any:
        """For a trial, which cannot afford a new load. Undoes the patch before it."""
        self._program.namespace.builtins[NUMPY] = np
        wanted = dict(patch)
        for place in [place for place in self._applied if place not in wanted]:
            self._define(place, None)
            del self._applied[place]
        for place, text in patch:
            if self._applied.get(place) != text:
                if (place, text) not in self._compiled:
                    self._compiled[place, text] = compile_text(text, place[0], 1)
                self._applied[place] = ""  # so that it is undone even if it fails half way
                self._define(place, self._compiled[place, text])
                self._applied[place] = text
        return self._program.namespace.find(self._load.targets[0])

    def bounded(self, perform: Perform) -> Perform:
        """An edited loop may never end."""
        budget = LineBudget(_PROOF_LINES, self._program.modules.blocks)

        def bounded_perform(call: Any) -> Any:
            with budget:
                return perform(call)

        return bounded_perform

    def try_out(self, trial: Trial, batch: Batch, reply: m.Ran, is_random: bool) -> None:
        namespace, blocks = self._program.namespace, self._program.modules.blocks
        surveyor = Surveyor(trial)
        turns = (variant for variant in trial.variants for _ in trial.seeds)
        current = patch_number = objects = expression = None

        def hole() -> Any:
            frame = sys._getframe(1)
            assert expression
            if CodeType in map(type, expression.co_consts):  # a comprehension sees only globals
                return eval(expression, frame.f_globals | frame.f_locals)
            return eval(expression, frame.f_globals, frame.f_locals)

        def perform(call: Any) -> Any:
            nonlocal current, patch_number, objects, expression
            surveyor.begin_call()
            if (variant := next(turns)) is not current:
                number, text = variant
                if number != patch_number:
                    current = patch_number = None
                    function = self._apply(trial.patches[number])
                    objects = Objects(function, namespace.find, self._load.calling)
                    patch_number = number
                filename = trial.patches[number][0][0][0] if text else ""
                expression = compile(text, filename, "eval") if text else None
                current = variant
            assert objects
            if trial.is_traced:
                with Tracer(trial.lines, blocks, surveyor.survey.trace):
                    return objects.perform(call)
            budget = _TrialBudget(trial.lines, blocks) if trial.lines else None
            try:
                if not budget:
                    return objects.perform(call)
                with budget:
                    return objects.perform(call)
            except MemoryError:
                raise OutOfLines from None  # which ends this call, and not the batch
            finally:
                reply.steps.append(budget.used if budget else 0)

        namespace.builtins.update({HOLE: hole, **surveyor.builtins})
        reply.steps, reply.survey = [], surveyor.survey
        batch.run(perform, self._how_far, cycle(trial.seeds) if is_random else None)
        self._apply(())

    def _how_far(self, error: BaseException) -> Raised:
        """Only the line that the outermost function had reached, counted from its start."""
        for frame, line in walk_tb(error.__traceback__):
            if frame.f_code.co_filename in self._program.modules.blocks:
                return Raised("Exception", "", Location("", line - frame.f_code.co_firstlineno))
        return Raised("Exception", "")

    def _define(self, place: Place, code: CodeType | None) -> None:
        """A function is changed in place, since other modules may have imported it."""
        if place not in self._homes:
            module, statement = self._find(place)
            path = "" if module.is_main else module.key.replace("/", ".")
            self._homes[place] = statement, self._program.namespace.find(f"{path}:__dict__")
        statement, space = self._homes[place]
        before = {name: space.get(name) for name in statement.names.bound}
        assert isinstance(statement.code, CodeType)
        exec(code or statement.code, space)
        for name, old in before.items():
            new = space.get(name)
            if type(old) is type(new) is FunctionType and not (old.__closure__ or new.__closure__):
                old.__code__, old.__defaults__ = new.__code__, new.__defaults__
                space[name] = old

    def _find(self, place: Place) -> tuple[Module, Statement]:
        modules = self._program.modules
        for module in (modules.main, *modules.by_key.values()):
            if any(block.filename == place[0] for block in module.blocks):
                for statement in module.statements:
                    if statement.first == place[1] and _place(statement) == place:
                        return module, statement
        raise LookupError(place)


class _TrialBudget(LineBudget):
    """Also stops a loop that doubles a value, which would fill the memory in a few lines."""

    def __init__(self, lines: int, filenames: Container[str]) -> None:
        self._left, self._lines, self._filenames = lines, lines, filenames

    @property
    def used(self) -> int:
        return self._lines - self._left

    def _trace(self, frame: FrameType, event: str, arg: Any) -> Any:
        if frame.f_code.co_filename not in self._filenames:
            return None
        self._left -= 1
        if self._left < 0 or (not self._left % 16 and any(map(_is_huge, frame.f_locals.values()))):
            raise OutOfLines
        return self._trace


def _is_huge(value: Any) -> bool:
    if type(value) is int:
        return value.bit_length() > _LARGEST // 16
    if type(value) is np.ndarray:
        return value.size > 10 * _LARGEST
    return type(value) in (list, tuple, str) and len(value) > _LARGEST


def _place(statement: Statement) -> Place:
    return statement.block.filename, statement.first, statement.last
