"""Refuses in an unconfined worker what the sandbox would, so that `grade check` agrees with it.

This protects nothing: code that wants to can get around it.
"""

import errno
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import FrameType
from typing import Any

_PROGRAMS = "Grading does not allow other programs or processes"
_MULTIPROCESSING = "Grading does not allow the locks and queues of `multiprocessing`"
_NETWORK = "Grading does not allow the network"
_FILES = "Grading cannot reach this place on your computer. Put the file beside your answer"
_REFUSED = {
    **dict.fromkeys(("os.exec", "os.fork", "os.posix_spawn", "os.spawn", "os.system"), _PROGRAMS),
    **dict.fromkeys(("subprocess.Popen", "_winapi.CreateProcess"), _PROGRAMS),
    **dict.fromkeys(("socket.bind", "socket.connect", "socket.getaddrinfo"), _NETWORK),
}
# How many of each event's first arguments are paths. A notebook's check runs old cells again,
# and must not repeat one that deleted or replaced a file.
_PATHS = {
    **dict.fromkeys(("open", "os.listdir", "os.scandir", "os.mkdir", "os.remove", "os.rmdir"), 1),
    **dict.fromkeys(("os.chmod", "os.truncate", "shutil.rmtree"), 1),
    **dict.fromkeys(("os.rename", "shutil.copyfile"), 2),
}
# Libraries look here to learn about the machine.
_SYSTEM = ("/dev", "/etc", "/proc", "/sys", "/usr", "/System", os.environ.get("SYSTEMROOT", "/dev"))


def imitate_sandbox(own_folder: Path, readable: Iterable[Path] = ()) -> None:
    """`own_folder` holds the scratch folder and the assignment's data. `readable`: packages."""
    standard = str(Path(os.__file__).parent)
    roots = (own_folder, *readable, sys.base_prefix, *_SYSTEM, *filter(None, sys.path))
    allowed = tuple(_plain(root) for root in roots)

    def by_a_library(frame: FrameType | None) -> bool:
        """Such as one that asks a program for the number of cores, which Linux has in a file."""
        while frame:
            file = frame.f_code.co_filename
            between = file.startswith((standard, "<frozen")) and "-packages" not in file
            if not (between or file == __file__):
                return "-packages" in file
            frame = frame.f_back
        return False

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event in _PATHS:
            for path in args[: _PATHS[event]]:
                named = isinstance(path, str | bytes | os.PathLike) and path != os.devnull
                if named and not _plain(path).startswith(allowed):
                    raise PermissionError(errno.EACCES, _FILES, os.fsdecode(path))
        elif event in _REFUSED and not by_a_library(sys._getframe(1)):
            raise PermissionError(_REFUSED[event])

    sys.addaudithook(hook)
    _refuse_semaphores()
    if sys.platform != "win32":  # `multiprocessing` calls this, which raises no event of its own
        module = import_module("_posixsubprocess")
        start = module.fork_exec

        def fork_exec(*args: Any) -> Any:
            sys.audit("os.fork")
            return start(*args)

        vars(module)["fork_exec"] = fork_exec


def _refuse_semaphores() -> None:
    """The locks and queues of `multiprocessing` need them."""

    def refuse(*args: object) -> None:
        raise PermissionError(_MULTIPROCESSING)

    with suppress(ImportError, AttributeError):  # not every Python has them
        module = import_module("_multiprocessing")
        vars(module)["SemLock"] = type("SemLock", (module.SemLock,), {"__new__": refuse})


def _plain(path: Any) -> str:
    return os.path.normcase(os.path.realpath(os.fsdecode(path))) + os.sep
