"""`python machines.py KIND COMMAND...` runs a command as if on another kind of machine."""

import ctypes
import errno
import os
import sys
from pathlib import Path

NOBODY = 65534
_NEW_MOUNTS, _BIND, _RECURSIVE, _PRIVATE = 0x20000, 0x1000, 0x4000, 1 << 18


def prefix(kind):
    return [sys.executable, "-I", __file__, kind]


def without_landlock():
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for number in (444, 445, 446):
        rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), number)
    rules.load()


def as_ordinary_user():
    if os.geteuid():
        return
    _reveal([Path(sys.base_prefix), Path(sys.prefix), Path(__file__).parents[2]])
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)


def _reveal(folders):
    """Python may live under root's home. Shows it, and only it, in a private mount namespace."""
    hidden = {
        folder: parent
        for folder in folders
        for parent in folder.parents
        if not parent.stat().st_mode & 1
    }
    if not hidden:
        return
    libc = ctypes.CDLL(None)
    assert libc.unshare(_NEW_MOUNTS) == 0
    assert libc.mount(None, b"/", None, _RECURSIVE | _PRIVATE, None) == 0
    handles = {folder: os.open(folder, os.O_PATH) for folder in hidden}
    for parent in set(hidden.values()):
        assert libc.mount(b"tmpfs", bytes(parent), b"tmpfs", 0, b"mode=755") == 0
    for folder, handle in handles.items():
        folder.mkdir(parents=True, exist_ok=True)
        assert libc.mount(f"/proc/self/fd/{handle}".encode(), bytes(folder), None, _BIND, None) == 0


if __name__ == "__main__":
    if "user" in sys.argv[1]:
        as_ordinary_user()
    if "no-landlock" in sys.argv[1]:
        without_landlock()
    os.execvp(sys.argv[2], sys.argv[2:])
