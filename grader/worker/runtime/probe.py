"""Tries, in a throwaway worker, each thing that confinement must refuse."""

import ctypes
import os
import socket
import sys
from collections.abc import Callable
from pathlib import Path


def try_to_escape(canary: str) -> dict[str, bool]:
    """Maps each protection to whether it held. `canary` is a file that anyone may change."""
    target = Path(canary)
    return {
        "can read the standard library": not _refused(Path(os.__file__).read_bytes),
        "can write in its scratch folder": not _refused(lambda: Path("probe").write_text("x")),
        "cannot read other files": _refused(target.read_bytes),
        "cannot read the grader's own files": _refused(Path(__file__).read_bytes),
        "cannot change other files": _refused(lambda: target.write_text("x"))
        and _refused(lambda: target.chmod(0o666)),
        "cannot open sockets": _refused(lambda: socket.socket().close())
        and _refused(lambda: socket.socket(socket.AF_UNIX).close()),
        "cannot start processes": _refused(lambda: os.fork() or os._exit(0)),
        "cannot run programs": _refused(lambda: os.execv("/usr/bin/true", ["true"])),
        "cannot read the grader's environment": _refused(_read_parents_environment),
        "cannot signal others": _refused(lambda: os.kill(os.getppid(), 0)),
    }


def _read_parents_environment() -> None:
    if sys.platform == "darwin":
        name = (ctypes.c_int * 3)(1, 49, os.getppid())  # CTL_KERN, KERN_PROCARGS2
        text = ctypes.create_string_buffer(1 << 18)  # a size above ARG_MAX would be an error
        size = ctypes.c_size_t(len(text))
        if ctypes.CDLL(None).sysctl(name, 3, text, ctypes.byref(size), None, ctypes.c_size_t()):
            raise PermissionError
    else:
        Path(f"/proc/{os.getppid()}/environ").read_bytes()


def _refused(action: Callable[[], object]) -> bool:
    try:
        action()
    except OSError:
        return True
    return False
