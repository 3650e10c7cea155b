"""Serves the student's modules to Python's import system, and refuses other packages."""

import os
import posixpath
import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.data.source.modules import ROOT_PACKAGE, Module, Modules

# By module: what a worker does when student code first imports it.
ON_FIRST_IMPORT: dict[str, Callable[[], None]] = {}


class RefusedImport(ModuleNotFoundError):
    """An ImportError, so that the student's own fallback for a missing module applies."""


class Importer:
    """A finder and loader. `execute` runs a module's statements, once, in its namespace."""

    def __init__(
        self, modules: Modules, root: Path, execute: Callable[[Module, dict[str, Any]], None]
    ) -> None:
        self._modules, self._root, self._execute = modules, root, execute
        self._folders = {""} | {
            key[:end] for key in modules.by_key for end, char in enumerate(key) if char == "/"
        }
        self._loaded: dict[Module, ModuleType] = {}
        self._names: list[str] = []

    def import_main(self) -> ModuleType:
        sys.meta_path.insert(0, self)
        main = sys.modules["__main__"] = ModuleType("__main__")
        self._start(self._modules.main, main)
        return main

    def uninstall(self) -> None:
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
        for name in self._names:
            sys.modules.pop(name, None)

    def checked_import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        """The student's `__import__`. This gives the message; the sandbox does the enforcing."""
        top = name.partition(".")[0]
        if set_up := ON_FIRST_IMPORT.pop(top, None):
            set_up()
        if not level and (module := self._modules.shadowing(name)):
            # Jupyter may have loaded the standard one already, so that supplies any other name.
            own = import_module(module.import_name)
            vars(own).setdefault("__getattr__", partial(getattr, import_module(name)))
            return own
        if level or top == "__main__" or self._modules.is_installed(top) or self._find(top, None):
            return __import__(name, globals, locals, fromlist, level)
        allowed = "".join(f"{package}, " for package in sorted(self._modules.allowed))
        raise RefusedImport(
            f"Importing {top} is not allowed. You may use {allowed}"
            "the standard library and modules of your own that you submit.",
            name=top,
        )

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        top, last = name.partition(".")[0], name.rpartition(".")[2]
        if self._modules.is_installed(top) or (path and top not in self._names):
            return None
        if (key := "" if name == ROOT_PACKAGE else self._find(last, path)) is None:
            return None
        self._names.append(name)
        spec = ModuleSpec(name, self, loader_state=self._modules.by_key.get(key))  # type: ignore[arg-type]
        if key in self._folders or (spec.loader_state and "__init__" in spec.loader_state.path):
            spec.submodule_search_locations = [str(self._root / key)]
        return spec

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return self._loaded.get(spec.loader_state)

    def exec_module(self, loaded: ModuleType) -> None:
        module = loaded.__spec__.loader_state if loaded.__spec__ else None
        if module and module not in self._loaded:
            self._start(module, loaded)

    def _start(self, module: Module, loaded: ModuleType) -> None:
        self._loaded[module] = loaded
        loaded.__file__ = str(self._root / module.path)
        folders = (part.replace(".", "/") for part in module.folder.split("/") if part)
        loaded.__package__ = ".".join([ROOT_PACKAGE, *folders])
        self._execute(module, vars(loaded))

    def _find(self, name: str, path: Sequence[str] | None) -> str | None:
        """Looks beside the main file and on `sys.path`, then in every folder, outermost first."""
        places = path or [".", str(self._root / self._modules.main.folder), *sys.path]
        folders = [
            Path(os.path.abspath(place)).as_posix()[len(self._root.as_posix()) + 1 :]  # noqa: PTH100
            for place in places
            if os.path.abspath(place).startswith(str(self._root))  # noqa: PTH100
        ]
        folders += [] if path else sorted(self._folders, key=lambda folder: (len(folder), folder))
        keys = (posixpath.join(folder, name.replace("/", ".")).casefold() for folder in folders)
        return next((k for k in keys if k in self._modules.by_key or k in self._folders), None)
