"""Runs a notebook, a package or starter code in this process, as a worker would load it."""

import io
import linecache
import os
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from grader.data.source.modules import Modules
from grader.data.source.slicing import Slice
from grader.data.values.arguments import seed_globals
from grader.errors import AuthorError
from grader.exercises.course.answer_files import AnswerFiles
from grader.worker.runtime.files import lay_out
from grader.worker.runtime.namespace import Namespace, Selection
from grader.worker.runtime.program import BRIEF_LINES
from grader.worker.runtime.tracebacks import explain


class ReferenceProgram:
    """It works in a scratch folder, so that what the reference writes stays out of the course."""

    def __init__(self, files: AnswerFiles, allowed: Collection[str], data: Path | None) -> None:
        self._files = files
        self._modules = Modules(files.code, allowed)
        self._runs: dict[int | None, Namespace] = {}
        self._scratch = tempfile.TemporaryDirectory(prefix="lossgrade-")
        self._root, self._is_active = Path(self._scratch.name).resolve(), False
        with self.active():
            lay_out(files.code, data)
        for name, block in self._modules.blocks.items():  # for `inspect.getsource`
            linecache.cache[name] = (0, None, block.original.splitlines(keepends=True), name)

    def find(self, target: str) -> Any:
        """Raises AttributeError if nothing defines it."""
        with self.active():
            run = self._run(BRIEF_LINES)
            # A long training loop is run to its end only for an answer that may depend on it.
            needed = Slice(self._modules, [target]).statements if run.partly_loaded else ()
            if not all(each.is_inert or each.is_definition for each in needed):
                run = self._run(None)
            name = self._modules.home_of(target)[1]
            try:
                return run.find(target)
            except AttributeError:
                if name not in run.failures:
                    raise
        raise AuthorError(self.explain(NameError(f"'{name}'")))

    def explain(self, error: BaseException) -> str | None:
        """The place and cause of an error, if it was raised in the reference."""
        failures = {name: why for run in self._runs.values() for name, why in run.failures.items()}
        message, location = explain(self._modules.blocks, failures, error)
        return f"{self._files.folder}/{location}: {message}" if location else None

    @contextmanager
    def active(self) -> Iterator[None]:
        """Lets its code find its own files and modules."""
        if self._is_active:
            yield
            return
        previous, self._is_active = Path.cwd(), True
        os.chdir(self._root)
        for run in self._runs.values():
            run.reopen()
        try:
            yield
        finally:
            for run in self._runs.values():
                run.close()
            os.chdir(previous)
            self._is_active = False

    def _run(self, lines: int | None) -> Namespace:
        if lines not in self._runs:
            for earlier in self._runs.values():
                earlier.close()
            run = self._runs[lines] = Namespace(self._modules, self._root, Selection(lines=lines))
            os.environ.setdefault("MPLBACKEND", "agg")  # a window would wait to be closed
            ours = sys.modules["__main__"], sys.path, sys.argv, sys.stdin
            sys.path, sys.argv, sys.stdin = [*sys.path], [""], io.StringIO()
            seed_globals(0)
            try:
                with redirect_stdout(io.StringIO()):
                    run.run()
            finally:
                sys.modules["__main__"], sys.path, sys.argv, sys.stdin = ours
        return self._runs[lines]
