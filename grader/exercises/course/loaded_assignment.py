"""Runs an assignment's own Python files, and blames their faults on the right line."""

import builtins
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from functools import cached_property
from importlib.util import decode_source
from itertools import count
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from grader.data.source.code import Code
from grader.data.source.rewriting import as_script
from grader.errors import AuthorError, UsageError
from grader.exercises.course.answer_files import AnswerFiles
from grader.exercises.course.answer_spec import STARTER_FILE, AnswerSpec
from grader.exercises.course.assignment import Assignment
from grader.exercises.course.exercise import Function, origin_of
from grader.exercises.course.layout import Folders
from grader.exercises.course.mistakes import Mistake, mistakes_in
from grader.exercises.course.slips import describe_slip, did_you_mean
from grader.exercises.course.starter import Starter

if TYPE_CHECKING:
    from grader.exercises.course.reference_program import ReferenceProgram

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
            if len(found) != 1:
                raise AuthorError(f"{self._path('checks')}: declare one Assignment.")
            self.assignment: Assignment = found.pop()
            if not self.public and self._path("hidden"):
                self._module("hidden")
        if self.public and (hidden := self._path("hidden")) and b"accepts" in hidden.read_bytes():
            for name, graded in LoadedAssignment(folders).assignment.exercises.items():
                if graded.form.is_function and graded.validator and not graded.validator.is_public:
                    self._hide_validator(name)
        if self.assignment.suite:
            self.assignment.suite.name = self.name
        if not self.assignment.shares:
            raise AuthorError(f"{self._path('checks')}: declare an exercise with points above 0.")

    @cached_property
    def spec(self) -> AnswerSpec:
        names = self.name, tuple(self.assignment.exercises)
        suite = self.assignment.suite
        if self.folders.private and suite and (spec := suite.spec(self)):
            return spec
        if self.starter:
            code = self.starter.code
            package = code if code.package else None
            return AnswerSpec(self.name, tuple(self.starter.answers), code.starters, package)
        if self.folders.private or not (path := self.folders.public / STARTER_FILE).exists():
            return AnswerSpec(*names)
        try:
            return msgspec.json.decode(path.read_bytes(), type=AnswerSpec)
        except msgspec.DecodeError as error:
            raise UsageError(f"{path} has been edited. Restore it from the kit.") from error

    @property
    def is_whole(self) -> bool:
        """Whether its public folder is handed out as it is, as for an imported repository."""
        return bool(self.assignment.suite and self.assignment.suite.is_whole)

    def reference(self, name: str, origin: str) -> Function:
        function: Function | None = getattr(self._module("reference"), name, None)
        if function is None or not callable(function):
            near = did_you_mean(name, dir(self._package.reference))
            path = self._require("reference")
            raise AuthorError(f"{origin}: {path} does not define {name}.{near}")
        return function

    def find(self, target: str) -> Any:
        """The reference's value for a target that a check names."""
        if self._program:
            return self._program.find(target)
        return attrgetter(target.rpartition(":")[2])(self._module("reference"))

    def answer_files(self, stem: str) -> AnswerFiles | None:
        """The reference, or another right answer."""
        path = AnswerFiles.locate(self.folders.private, stem) if self.folders.private else None
        return AnswerFiles(path, list(self.assignment.exercises)) if path else None

    @cached_property
    def reference_files(self) -> AnswerFiles | None:
        return self.answer_files("reference")

    @property
    def reference_code(self) -> Code | None:
        if self.assignment.suite:
            return self.assignment.suite.reference(self)
        return self.reference_files.code if self.reference_files else None

    @cached_property
    def starter(self) -> Starter | None:
        """None where the stub is made of signatures and docstrings."""
        files = self.reference_files
        if files and files.is_handed_out and self.assignment.suite:
            return self.assignment.suite.starter(files)
        return Starter(files) if files and files.is_handed_out else None

    @cached_property
    def _program(self) -> "ReferenceProgram | None":
        if not (self.reference_files and self.starter):
            return None
        from grader.exercises.course.reference_program import ReferenceProgram

        allowed = {name.partition(".")[0] for name in self.assignment.allowed}
        return ReferenceProgram(self.reference_files, allowed, self.folders.data)

    @cached_property
    def mistakes(self) -> list[Mistake]:
        with self.authors_code():
            found = mistakes_in(self._module("mistakes")) if self._path("mistakes") else []
            for made in found:
                if not self.assignment.declares(made.exercise):
                    self.reference(made.exercise, origin_of(made.function))
        return [made for made in found if made.exercise in self.assignment.exercises]

    def source(self, module: str) -> str:
        """A module as plain Python. A notebook, a package or starter code comes as one script."""
        if (files := self.answer_files(module)) and files.is_handed_out:
            return as_script(files.code)
        return decode_source(self._require(module).read_bytes())

    @contextmanager
    def authors_code(self, origin: str | None = None) -> Iterator[None]:
        """Runs it beside its data, and turns its errors into one line with the place."""
        program = self._program if "assignment" in vars(self) else None
        previous = Path.cwd() if self.folders.data else None
        if previous:
            os.chdir(self.folders.public)
        try:
            with (
                warnings.catch_warnings(),
                np.errstate(all="ignore"),
                redirect_stdout(sys.stderr),
                program.active() if program else nullcontext(),
            ):
                warnings.simplefilter("ignore")
                yield
        except AuthorError:
            raise
        except SyntaxError as error:
            raise AuthorError(f"{error.filename}, line {error.lineno or 1}: {error.msg}") from error
        except Exception as error:
            if program and (cause := program.explain(error)):
                raise AuthorError(cause) from error
            raise AuthorError(describe_slip(error, self.folders, origin)) from error
        finally:
            if previous:
                os.chdir(previous)

    def _hide_validator(self, name: str) -> None:
        """A kit then judges by the public `accepts`, or else by the result's shape alone."""

        def form(result: Any) -> None:
            """Has the right shape. Grading checks whether the values are right."""

        if (exercise := self.assignment.exercises.get(name)) and exercise.is_unique:
            exercise.accepts(form)
            exercise.kit_note = "Only shapes are checked here. Grading checks the values."

    def _path(self, module: str) -> Path | None:
        roots = (self.folders.private, self.folders.public)
        paths = (root / f"{module}.py" for root in roots if root)
        return next((path for path in paths if path.is_file()), None)

    def _require(self, module: str) -> Path:
        if path := self._path(module):
            return path
        if module == "reference" and self.reference_files:
            return self.reference_files.path
        raise AuthorError(f"{self.folders.private or self.folders.public}/{module}.py is missing.")

    def _module(self, name: str) -> ModuleType:
        # Compiled from source each time: cached bytecode can be stale, and -O would drop asserts.
        if name == "reference" and name not in vars(self._package) and self._is_program():
            # Its names, whichever file or cell defines them, for `from . import reference`.
            module = vars(self._package)[name] = ModuleType(name)
            vars(module)["__getattr__"] = self._find_attribute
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

    def _is_program(self) -> bool:
        """Asked while checks.py may still be running, before the exercises are known."""
        path = self.folders.private and AnswerFiles.locate(self.folders.private, "reference")
        return bool(path and AnswerFiles(path, ()).is_handed_out)

    def _find_attribute(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if "assignment" not in vars(self):
            raise AuthorError(f"{self._path('checks')}: a public file cannot use the reference.")
        return self.find(name)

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
