"""Loads the allowed packages, and leaves a worker no way to import any other."""

import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from grader.data.libraries.installed import files_needed
from grader.data.libraries.preload import preload

_COMPILED = ("lib-dynload", "DLLs")  # folders of the standard library
_ENGINE = Path(__file__).parents[2]
_NOT_STDLIB = {"site-packages", "dist-packages", "test", "idlelib"}
# These link to system libraries, which a confined process cannot open.
_LINKED_MODULES = ("zlib", "_bz2", "_lzma", "_hashlib", "_decimal", "_uuid")
# Packages that are imported only after confinement link to these.
_SYSTEM_LIBRARIES = ("libdl.so.2", "librt.so.1", "libutil.so.1", "libpthread.so.0", "libz.so.1")


@cache
def import_packages(allowed: tuple[str, ...], runner: str = "") -> list[Path]:
    """Returns their files, those of what they import, and those of what they require."""
    before = set(sys.modules)
    preload(allowed)
    if runner:
        import_module(runner)
    imported = {name.partition(".")[0] for name in set(sys.modules) - before} - {_ENGINE.name}
    names = imported | {name.partition(".")[0] for name in allowed}
    paths = set()
    for name in names - sys.stdlib_module_names:
        if file := getattr(sys.modules.get(name), "__file__", None):
            path = Path(file).parent if Path(file).stem == "__init__" else Path(file)
            paths |= {path, *path.parent.glob(f"{name}.libs")}
    if others := {name.partition(".")[0] for name in allowed} - {"numpy"}:
        paths |= files_needed(others)
    unloaded = getattr(sys.modules.get(runner), "ALSO_READABLE", ())
    for library in _SYSTEM_LIBRARIES if unloaded and sys.platform == "linux" else ():
        with suppress(OSError):
            import_module("ctypes").CDLL(library)
    return sorted(paths | files_needed(filter(find_spec, unloaded)) if unloaded else paths)


def keep_caches_in(folder: Path) -> None:
    """Libraries keep their caches in the home folder or the temporary one."""
    tempfile.tempdir = os.environ["HOME"] = os.environ["TMPDIR"] = str(folder)
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(folder)
    os.environ["USER"] = "student"  # for `getpass.getuser`, which may not read the list of users


def refuse_secrets(readable: Iterable[Path], secret: Iterable[str]) -> None:
    """The engine counts as secret, since it holds the bundled course's solutions."""
    folders = [_ENGINE.resolve(), *(Path(folder).resolve() for folder in secret)]
    for path in map(Path.resolve, readable):
        for folder in folders:
            if folder.is_relative_to(path) or path.is_relative_to(folder):
                raise OSError(f"an allowed package would let students read {folder}")


def limit_imports(packages: list[Path]) -> None:
    """An optional import must find nothing, not a package that it may not read."""
    sys.meta_path.append(_Finder(packages))
    stdlib = str(Path(os.__file__).parent)
    sys.path[:] = [stdlib, *(entry for entry in sys.path if Path(entry).name in _COMPILED)]


def readable_paths(packages: list[Path]) -> list[Path]:
    """All that a confined worker may read of this machine. Call it after `limit_imports`."""
    for name in _LINKED_MODULES:
        with suppress(ImportError):
            import_module(name)
    stdlib = Path(os.__file__).parent
    readable = [path for path in stdlib.iterdir() if path.name not in _NOT_STDLIB] + packages
    readable += map(Path, sys.path[1:])
    readable += map(Path, getattr(sys.modules.get("zoneinfo"), "TZPATH", ()))
    return [path for path in readable if path.exists()]


class _Finder:
    """Finds packages without listing site-packages, which confined code may not do."""

    def __init__(self, packages: list[Path]) -> None:
        self._metadata = [path for path in packages if path.suffix == ".dist-info"]
        names = {path.name.partition(".")[0]: path for path in packages}
        self._specs = {
            name: PathFinder.find_spec(name, [str(path.parent)])
            for name, path in names.items()
            if name.isidentifier()  # also if it is loaded, since a test may unload it
        }

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        return self._specs.get(name)

    def find_distributions(self, context: Any) -> Iterator[Any]:
        from importlib.metadata import PathDistribution

        wanted = (context.name or "").lower().replace("-", "_")
        for path in self._metadata:
            if wanted in ("", path.name.partition("-")[0].lower()):
                yield PathDistribution(path)
