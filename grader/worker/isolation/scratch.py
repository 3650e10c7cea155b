"""A worker's scratch folder. Student code chose what is in it, so nothing about it is assumed."""

import os
from pathlib import Path

from grader.limits import SCRATCH_BYTES, SCRATCH_FILES

_LONGEST_PATH = 1000  # deeper folders are slow to measure


def is_overfull(scratch: Path) -> bool:
    folders, files, size = [str(scratch)], 0, 0
    for folder in folders:
        try:
            for entry in os.scandir(folder):
                files += 1
                size += entry.stat(follow_symlinks=False).st_size
                if files > SCRATCH_FILES or size > SCRATCH_BYTES or len(folder) > _LONGEST_PATH:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue  # the worker has just removed it
        except OSError:
            return True  # a folder that cannot be listed may hold any amount
    return False


def empty_current_folder() -> None:
    """Unlike `shutil.rmtree`, this copes with any depth and with folders that have no rights."""
    parents: list[tuple[str, list[os.DirEntry[str]]]] = []
    entries = list(os.scandir())
    while entries or parents:
        if not entries:
            name, entries = parents.pop()
            os.chdir("..")
            Path(name).rmdir()
        elif (entry := entries.pop()).is_dir(follow_symlinks=False):
            Path(entry.name).chmod(0o700)
            os.chdir(entry.name)
            parents.append((entry.name, entries))
            entries = list(os.scandir())
        else:
            Path(entry.name).unlink()
