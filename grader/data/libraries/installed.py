"""What package metadata says: the names to import and to install, and what a package needs."""

import sys
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # slow to import, and a numpy course has no use for it
    from importlib.metadata import Distribution

# For a machine that lacks the package, and so its metadata: a kit must still say what to install.
_IMPORTED_AS = {"scikit-learn": "sklearn", "scikit_learn": "sklearn"}


def import_name(name: str) -> str:
    """`name` is a module, or a package as pip knows it."""
    top = name.partition(".")[0]
    if name.lower() in _IMPORTED_AS or top in sys.modules or find_spec(top):
        return _IMPORTED_AS.get(name.lower(), name)
    found = _distribution(name)
    modules = [path.stem for path in _entries(found) if _is_module(path)] if found else []
    return min(modules, key=lambda module: (module.startswith("_"), len(module)), default=name)


def install_name(module: str) -> str:
    providers = _providers(module)
    unknown = next((name for name, each in _IMPORTED_AS.items() if each == module), module)
    return providers[0].name if providers else unknown


def files_needed(modules: Iterable[str]) -> set[Path]:
    """The installed folders and files of these modules' packages, and of all that those require."""
    from packaging.requirements import Requirement

    pending = [(found, "") for module in modules for found in _providers(module)]
    seen: set[tuple[str, str]] = set()
    paths: set[Path] = set()
    while pending:
        found, extra = pending.pop()
        if (found.name, extra) in seen:
            continue
        seen.add((found.name, extra))
        paths |= _entries(found)
        for needed in map(Requirement, found.requires or ()):
            applies = not needed.marker or needed.marker.evaluate({"extra": extra})
            if applies and (other := _distribution(needed.name)):
                pending += [(other, each) for each in ("", *needed.extras)]
    return paths


def _distribution(name: str) -> "Distribution | None":
    from importlib.metadata import distributions

    return next(iter(distributions(name=name)), None)


@cache
def _providers(module: str) -> list["Distribution"]:
    from importlib.metadata import distributions

    def provides(found: "Distribution") -> bool:
        return any(path.name.partition(".")[0] == module for path in _entries(found))

    # Reading every package's list of files is the slow way.
    likely = (module, *(name for name, each in _IMPORTED_AS.items() if each == module))
    named = [found for found in map(_distribution, likely) if found and provides(found)]
    return named[:1] or list(filter(provides, distributions()))


def _entries(found: "Distribution") -> set[Path]:
    """What it put at the top of site-packages. `found.files` takes a second for PyTorch."""
    lines = (found.read_text("RECORD") or "").splitlines()
    names = {line.partition(",")[0].partition("/")[0] for line in lines}
    names.update((found.read_text("top_level.txt") or "").split())
    return {Path(str(found.locate_file(name))) for name in names - {"", ".", "..", "__pycache__"}}


def _is_module(path: Path) -> bool:
    return path.suffix == ".py" or (path / "__init__.py").exists()
