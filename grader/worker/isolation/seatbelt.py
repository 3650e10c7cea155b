"""Confines a worker on macOS, through nono. The same calls apply Landlock on Linux, for tests."""

import os
import resource
import sys
from pathlib import Path

import nono_py as nono

from grader.limits import SCRATCH_BYTES

if sys.platform == "linux":  # nono ignores the rules below, so the filter takes their place
    from grader.worker.isolation.syscalls import compiled_filter, drop_capabilities

    _FILTER = compiled_filter()

# nono's profile is made for programs that run other programs. These rules come after it, and take
# that back. Each repeats nono's name of the operation, since a wider name would not override it.
_RULES = (
    "(deny process-fork process-exec* signal pseudo-tty system-fsctl system-info file-ioctl)",
    "(deny mach-lookup mach-per-user-lookup mach-task-name)",
    "(deny ipc-posix-shm-read-data ipc-posix-shm-write-data ipc-posix-shm-write-create)",
    '(deny file-read* (literal "/"))',
    # Either of these two would show the environment of other processes.
    "(deny process-info* sysctl-read)",
    "(allow process-info* (target self))",
    '(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "kern.os")'
    ' (sysctl-name "kern.hostname") (sysctl-name "kern.version") (sysctl-name "kern.usrstack64"))',
    # As on Linux. `Path.exists` would otherwise raise an error.
    "(allow file-read-metadata)",
    "(deny file-link file-write-mode file-write-flags file-write-xattr)",
    # "Deny by default" leaves these out. The two commands change a file that is open for reading.
    "(deny nvram* iokit-get-properties)",
    '(deny mach-lookup (xpc-service-name-prefix ""))',
    "(deny system-fcntl (fcntl-command 80 110))",
    # nono allows the DNS service's socket after these rules, so the calls themselves are refused:
    # socket, connect, socketpair, connect_nocancel, connectx and socket_delegate.
    "(deny syscall-unix (syscall-number 97 98 135 409 447 450))",
    # A signal to itself would pass for one from outside: kill, setitimer and __pthread_kill.
    "(deny syscall-unix (syscall-number 37 83 328))",
)


def confine(root: Path, readable: list[Path]) -> str:
    """`root` holds `scratch` and `data`. Call it before any thread starts. Names the mechanism."""
    allowed = nono.CapabilitySet()
    for path in [*readable, root / "data", Path("/dev/urandom")]:
        allow = allowed.allow_path if path.is_dir() else allowed.allow_file
        allow(str(path), nono.AccessMode.READ)
    allowed.allow_path(str(root / "scratch"), nono.AccessMode.READ_WRITE)
    allowed.allow_file(os.devnull, nono.AccessMode.READ_WRITE)
    allowed.block_network()
    for rule in _RULES:
        allowed.platform_rule(rule)
    resource.setrlimit(resource.RLIMIT_FSIZE, (SCRATCH_BYTES // 2,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    nono.apply(allowed)
    if sys.platform == "linux":
        drop_capabilities()
        _FILTER.load()
    return "Seatbelt" if sys.platform == "darwin" else "Landlock"
