"""Runs an assignment's own Python files, and blames their faults on the right line."""

import builtins
import os
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cached_property
from importlib.util import decode_source
from itertools import count
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from grader.course.answer_spec import AnswerSpec
from grader.course.assignment import Assignment
from grader.course.exercise import Function, origin_of
from grader.course.layout import Folders
from grader.course.mistakes import Mistake, mistakes_in
from grader.errors import AuthorError
from grader.source.code import Code

_packages = count()


class LoadedAssignment:
    """An assignment's checks, and on demand its references and mistakes.

    Its public and private files form one package, so `from .checks import x` works in both.
    With `public`, the hidden checks are left out.
    """

    def __init__(self, folders: Folders, public: bool = False) -> None:
        self.folders = folders
        self.name = folders.name
        self.public = public or folders.private is None
        self._package = ModuleType(f"_assignment{next(_packages)}")
        with self.authors_code():
            found = {v for v in vars(self._module("checks")).values() if isinstance(v, Assignment)}
            if not self.public and self._path("hidden"):
                self._module("hidden")
        if len(found) != 1:
            raise AuthorError(f"{self._path('checks')}: declare one Assignment.")
        self.assignment: Assignment = found.pop()
        if not self.assignment.shares:
            raise AuthorError(f"{self._path('checks')}: declare an exercise with points above 0.")

    @property
    def spec(self) -> AnswerSpec:
        return AnswerSpec(self.name, tuple(self.assignment.exercises))

    def reference(self, name: str, origin: str) -> Function:
        function: Function | None = getattr(self._module("reference"), name, None)
        if function is None or not callable(function):
            raise AuthorError(f"{origin}: {self._path('reference')} does not define {name}.")
        return function

    def find(self, target: str) -> Any:
        """The reference's value for a target that a check names."""
        return attrgetter(target.rpartition(":")[2])(self._module("reference"))

    @cached_property
    def reference_code(self) -> Code | None:
        path = self._path("reference")
        return Code.of_script(path.name, decode_source(path.read_bytes())) if path else None

    @cached_property
    def mistakes(self) -> list[Mistake]:
        with self.authors_code():
            found = mistakes_in(self._module("mistakes")) if self._path("mistakes") else []
            for made in found:
                self.reference(made.exercise, origin_of(made.function))
        return [made for made in found if made.exercise in self.assignment.exercises]

    def source(self, module: str) -> str:
        return decode_source(self._require(module).read_bytes())

    @contextmanager
    def authors_code(self, origin: str | None = None) -> Iterator[None]:
        """Runs it beside its data, and turns its errors into one line with the place."""
        previous = Path.cwd() if self.folders.data else None
        if previous:
            os.chdir(self.folders.public)
        try:
            with warnings.catch_warnings(), np.errstate(all="ignore"), redirect_stdout(sys.stderr):
                warnings.simplefilter("ignore")
                yield
        except AuthorError:
            raise
        except SyntaxError as error:
            raise AuthorError(f"{error.filename}, line {error.lineno or 1}: {error.msg}") from error
        except Exception as error:
            place = self._place(error) or origin or self.folders.public
            if isinstance(error, AssertionError):
                raise AuthorError(f"{place}: the reference fails this. {error}") from error
            raise AuthorError(f"{place}: {type(error).__name__}: {error}") from error
        finally:
            if previous:
                os.chdir(previous)

    def _place(self, error: Exception) -> str | None:
        roots = (self.folders.public, self.folders.private)
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            if Path(frame.filename).parent in roots:
                return f"{frame.filename}, line {frame.lineno}"
        return None

    def _path(self, module: str) -> Path | None:
        roots = (self.folders.private, self.folders.public)
        paths = (root / f"{module}.py" for root in roots if root)
        return next((path for path in paths if path.is_file()), None)

    def _require(self, module: str) -> Path:
        if path := self._path(module):
            return path
        raise AuthorError(f"{self.folders.private or self.folders.public}/{module}.py is missing.")

    def _module(self, name: str) -> ModuleType:
        # Compiled from source each time: cached bytecode can be stale, and -O would drop asserts.
        if name not in vars(self._package):
            path = self._require(name)
            module = ModuleType(f"{self._package.__name__}.{name}")
            module.__file__ = str(path)
            vars(module)["__builtins__"] = {**vars(builtins), "__import__": self._import}
            sys.modules[module.__name__] = vars(self._package)[name] = module
            if b"\0" in (source := path.read_bytes()):
                raise AuthorError(f"{path} is not UTF-8 text. Save it as that.")
            code = compile(source, path, "exec", dont_inherit=True, optimize=0)
            exec(code, vars(module))
        found: ModuleType = vars(self._package)[name]
        return found

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        if not level:
            return __import__(name, globals, locals, fromlist)
        if name:
            return self._module(name)
        for module in fromlist:
            self._module(module)
        return self._package
