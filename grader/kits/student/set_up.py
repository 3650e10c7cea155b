"""Run by a notebook's set-up cell, from the folder that the cell has unpacked.

Nothing is installed yet, so it imports only what every Jupyter kernel has.
"""

import importlib
import json
import shutil
import subprocess
import sys
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from importlib.util import find_spec
from pathlib import Path


def set_up(folder: Path) -> None:
    needs = json.loads((folder / "needs.json").read_bytes())
    if missing := [line for line in needs["packages"] if _is_missing(line)]:
        print("Installing what the checks need ...")
        before = _imported_versions()
        pip = [sys.executable, "-m", "pip", "install", "--quiet", *missing]
        done = subprocess.run(pip, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise RuntimeError(
                f"pip could not install {', '.join(missing)}:\n{done.stderr[-2000:]}"
            )
        importlib.invalidate_caches()
        _forget({name for name, _ in before - _imported_versions()})
    for name in needs["data"]:
        _place(folder / "kit" / name, Path(name))
    # The notebook's own engine comes first: an installed one may belong to another kit.
    if (engine := str(folder / "engine")) not in sys.path:
        sys.path.insert(0, engine)
    sys.path += [] if str(folder / "kit") in sys.path else [str(folder / "kit")]
    importlib.invalidate_caches()
    vars(importlib.import_module("grader.notebook"))["CARRIED_KIT"] = folder / "kit"
    print("Ready.")


def _imported_versions() -> set[tuple[str, str]]:
    """Each library that the kernel has imported, with the version that is installed now."""
    owners = packages_distributions()
    return {(name, version(owners[name][0])) for name in owners.keys() & sys.modules.keys()}


def _forget(upgraded: set[str]) -> None:
    """The next import then gets the new version. Compiled code can be loaded only once."""
    stale = [name for name in sys.modules if name.partition(".")[0] in upgraded]
    files = (getattr(sys.modules[name], "__file__", None) or "" for name in stale)
    if any(file.endswith((".so", ".pyd")) for file in files):
        raise RuntimeError(
            "The checks needed a newer version of a library that is in use. Restart the kernel "
            "(on Colab: Runtime > Restart session), and run this cell again."
        )
    for name in stale:
        del sys.modules[name]


def _is_missing(line: str) -> bool:
    from packaging.requirements import Requirement

    wanted = Requirement(line)
    if wanted.marker and not wanted.marker.evaluate():
        return False
    try:
        return not wanted.specifier.contains(version(wanted.name), prereleases=True)
    except PackageNotFoundError:
        return not (line.isidentifier() and find_spec(line))  # `sklearn` is no package's name


def _place(in_kit: Path, beside_notebook: Path) -> None:
    """The checks and the student's own cells both read the data, so both places need it."""
    for source, target in ((in_kit, beside_notebook), (beside_notebook, in_kit)):
        if source.exists() and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
    if not in_kit.exists():
        raise FileNotFoundError(
            f"{beside_notebook} is missing. The data is too large to travel in the notebook: put "
            "the kit's data folder beside it (on Colab, in the Files pane), and run this again."
        )


if __name__ == "__main__":
    set_up(Path(__file__).parent)
