"""The seccomp allow-list. It is compiled once and loaded by each worker."""

import ctypes
import errno
import fcntl
import os
import signal
import tempfile
from contextlib import suppress
from functools import cache

_ALLOWED = """
    read write readv writev pread64 pwrite64 recvfrom sendto close dup dup2 dup3 lseek
    ftruncate fsync
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getcwd
    getdents64 unlink unlinkat rename renameat renameat2 mkdir mkdirat rmdir chdir symlink symlinkat
    brk mmap munmap mremap mprotect madvise futex set_robust_list rseq
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall
    clock_gettime clock_getres gettimeofday time times getrusage
    nanosleep clock_nanosleep select pselect6 poll ppoll sched_yield sched_getaffinity
    getpid getppid gettid getuid geteuid getgid getegid getrandom uname exit exit_group
"""
# F_SETOWN and leases would reach other processes.
_FCNTL = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC)
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _SECCOMP_MODE_FILTER = 1, 22, 38, 2
_CLONE_THREAD, _CLONE_FILES, _CLONE_NAMESPACES = 0x10000, 0x400, 0x7E020000
_CAPABILITY_VERSION_3 = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)
_prctl = _libc.prctl
_prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]


class _FilterProgram(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


class Filter:
    def __init__(self) -> None:
        import pyseccomp as seccomp

        rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
        with suppress(OSError):  # a tree loads faster than a list; libseccomp 2.5 can make one
            rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)
        for name in _ALLOWED.split():
            rules.add_rule(seccomp.ALLOW, name)
        for command in _FCNTL:
            rules.add_rule(seccomp.ALLOW, "fcntl", seccomp.Arg(1, seccomp.EQ, command))
        rules.add_rule(seccomp.ERRNO(errno.ENOTTY), "ioctl")
        # Threads, but no processes. A filter cannot read clone3's flags, so libc must use clone.
        thread = _CLONE_THREAD | _CLONE_FILES
        is_thread = seccomp.Arg(0, seccomp.MASKED_EQ, thread | _CLONE_NAMESPACES, thread)
        rules.add_rule(seccomp.ALLOW, "clone", is_thread)
        rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
        # Before Linux 6.2, Landlock lets O_TRUNC empty a file that is not opened for writing.
        flags = [(os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)]
        for name, position in (("open", 1), ("openat", 2)):
            for mask, value in flags:
                masked = seccomp.Arg(position, seccomp.MASKED_EQ, mask, value)
                rules.add_rule(seccomp.ALLOW, name, masked)
        with tempfile.TemporaryFile() as file:
            rules.export_bpf(file)
            file.seek(0)
            code = file.read()
        self._program = _FilterProgram(len(code) // 8, code)

    def load(self) -> None:
        _check(_prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
        address = ctypes.addressof(self._program)
        _check(_prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, address, 0, 0))


compiled_filter = cache(Filter)


def drop_capabilities() -> None:
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    _check(_libc.capset(header, (ctypes.c_uint32 * 6)()))


def die_with_parent(by: int = signal.SIGKILL) -> None:
    _check(_prctl(_PR_SET_PDEATHSIG, by, 0, 0, 0))


def _check(status: int) -> None:
    if status:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
