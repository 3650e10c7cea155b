"""A confined, warm interpreter that forks workers. It never sees a case or a student's code."""

import gc
import os
import resource
import signal
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from grader.data.libraries.forbidden import install_guards
from grader.limits import SCRATCH_BYTES
from grader.worker.isolation import filesystem, orders
from grader.worker.isolation.packages import (
    import_packages,
    keep_caches_in,
    limit_imports,
    refuse_secrets,
)
from grader.worker.isolation.scratch import empty_current_folder
from grader.worker.isolation.syscalls import compiled_filter, die_with_parent
from grader.worker.protocol.frames import HEADER, frame
from grader.worker.runtime.rules import imitate_sandbox
from grader.worker.runtime.worker import Worker, prepare_interpreter

_OPEN_FILES = 32  # a chain of imports can hold several


class Zygote:
    def __init__(self, control: socket.socket, root: Path, setup: orders.Setup) -> None:
        self._control = control
        self._workers: set[int] = set()
        self._null = os.open(os.devnull, os.O_RDWR)
        packages = import_packages(setup.allowed, setup.runner)
        if setup.sandbox:
            refuse_secrets(packages, setup.secret)
        install_guards(setup.forbidden)
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        self._limits = list(_limits(in_use + (setup.memory << 20)))
        setup.copy_data(root / "data")
        os.chdir(root / "scratch")
        self._filter = compiled_filter() if setup.sandbox else None
        self._imitate, self._packages = setup.imitate, packages
        if setup.sandbox or setup.imitate:
            limit_imports(packages)
        self.mechanism = filesystem.confine(root, packages) if setup.sandbox else ""
        self._data = Path.cwd().with_name("data") if setup.data else None
        keep_caches_in(Path.cwd())
        prepare_interpreter()
        gc.freeze()  # a collection would otherwise copy every page in each worker
        gc.set_threshold(20_000)
        gc.enable()

    def serve(self) -> None:
        try:
            while self._obey():
                pass
        except ConnectionError:
            pass
        finally:
            for pid in list(self._workers):
                self._end(pid)

    def _obey(self) -> bool:
        order, descriptors, _, _ = socket.recv_fds(self._control, 1 + HEADER.size, 1)
        if not order:
            return False
        if order[:1] == orders.FORK:
            pid = os.fork()
            if not pid:
                self._become_worker(descriptors[0])
            os.close(descriptors[0])
            self._workers.add(pid)
            self._control.sendall(frame(pid))
        elif order[:1] == orders.DROP:
            self._end(HEADER.unpack(order[1:])[0])
        else:
            # Stopping it first tells a worker that has died from one that only closed its socket.
            self._control.sendall(frame(self._end(HEADER.unpack(order[1:])[0], signal.SIGSTOP)))
        return True

    def _end(self, pid: int, first: int = signal.SIGKILL) -> int | None:
        os.kill(pid, first)
        _, status = os.waitpid(pid, os.WUNTRACED)
        if alive := os.WIFSTOPPED(status):
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        self._workers.remove(pid)
        empty_current_folder()
        return None if alive else os.waitstatus_to_exitcode(status)

    def _become_worker(self, descriptor: int) -> NoReturn:
        try:
            die_with_parent()
            self._control.close()
            for stream in range(3):
                os.dup2(self._null, stream)
            os.close(self._null)
            channel = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, descriptor)
            for limit, value in self._limits:
                resource.setrlimit(limit, (value, value))
            if self._filter:
                self._filter.load()
            elif self._imitate:
                imitate_sandbox(Path.cwd().parent, self._packages)
            Worker(channel, self._data).serve()
        finally:
            os._exit(70)


def _limits(memory: int) -> Iterator[tuple[int, int]]:
    for limit, value in (
        (resource.RLIMIT_AS, memory),
        (resource.RLIMIT_FSIZE, SCRATCH_BYTES // 2),
        (resource.RLIMIT_NOFILE, _OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        hard = resource.getrlimit(limit)[1]
        yield limit, value if hard < 0 else min(value, hard)


def main(control: socket.socket, root: Path, setup: orders.Setup) -> NoReturn:
    try:
        try:
            zygote = Zygote(control, root, setup)
        except Exception as error:
            control.sendall(frame(orders.Ready.failed(error)))
        else:
            control.sendall(frame(orders.Ready(zygote.mechanism)))
            zygote.serve()
    finally:
        os._exit(0)
