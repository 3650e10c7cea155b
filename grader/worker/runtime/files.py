"""Lays out the submitted files and the assignment's data in the worker's scratch folder."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.data.source.code import Code
from grader.data.source.modules import main_path


def lay_out(code: Code, data: Path | None) -> Path:
    """Moves to the main file's folder, where Python would start. Returns the scratch folder."""
    root = Path.cwd()
    modules = (code.main, *code.helpers) if code.package else code.helpers
    scripts = (each for each in modules if each.path.endswith(".py"))
    texts = {each.path: "\n".join(cell.text for cell in each.cells) for each in scripts}
    files = {path: text.encode(errors="replace") for path, text in texts.items()} | code.data
    for path, content in files.items():
        with unless_misnamed():
            (folder_for(root, path) / Path(path).name).write_bytes(content)
    with unless_misnamed():
        os.chdir(folder_for(root, main_path(code)))
    if data:
        link(data, Path("data"))
    return root


def folder_for(root: Path, path: str) -> Path:
    folder = Path(os.path.normpath(root / path)).parent
    if folder.relative_to(root).parts:  # raises ValueError for a path that leads outside
        folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def unless_misnamed() -> Iterator[None]:
    """A zip may hold names that no disk takes. A full disk, though, is the machine's fault."""
    try:
        yield
    except (OSError, ValueError) as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EIO):
            raise


def link(source: Path, place: Path) -> None:
    """The assignment's file replaces a student's copy, and their other files stay."""
    if place.is_dir() and source.is_dir():
        for entry in source.iterdir():
            link(entry, place / entry.name)
        return
    shutil.rmtree(place) if place.is_dir() else place.unlink(missing_ok=True)
    if sys.platform != "win32":
        place.symlink_to(source)
    elif source.is_dir():
        shutil.copytree(source, place)
    else:
        shutil.copyfile(source, place)
