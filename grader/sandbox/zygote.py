"""A confined, warm interpreter that forks workers. It never sees an answer or a student's code."""

import gc
import os
import resource
import shutil
import signal
import socket
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from msgspec import msgpack

from grader.limits import SCRATCH_BYTES
from grader.sandbox import filesystem, orders
from grader.sandbox.frames import HEADER, frame, receive
from grader.sandbox.messages import Preload
from grader.sandbox.syscalls import compiled_filter, die_with_parent
from grader.sandbox.worker import Service, prepare, quieten

_OPEN_FILES = 16


class Zygote:
    def __init__(self, control: socket.socket, root: Path, setup: orders.Setup) -> None:
        self._control = control
        self._workers: set[int] = set()
        self._null = os.open(os.devnull, os.O_RDWR)
        self._has_data = setup.data is not None
        packages = filesystem.import_packages(setup.allowed)
        self._batches = prepare(Preload(setup.batches))
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        self._limits = list(_limits(in_use + (setup.memory << 20)))
        if setup.data:
            shutil.copytree(setup.data, root / "data", dirs_exist_ok=True)
        os.chdir(root / "scratch")
        self._filter = compiled_filter() if setup.sandbox else None
        self.mechanism = filesystem.confine(root, packages) if setup.sandbox else ""
        self._clear_scratch()
        tempfile.tempdir = str(Path.cwd())
        quieten()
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
        else:
            status = self._end(HEADER.unpack(order[1:])[0])
            if order[:1] == orders.END:
                self._control.sendall(frame(status))
        return True

    def _end(self, pid: int) -> int:
        os.kill(pid, signal.SIGKILL)
        _, status = os.waitpid(pid, 0)
        self._workers.remove(pid)
        self._clear_scratch()
        return os.waitstatus_to_exitcode(status)

    def _clear_scratch(self) -> None:
        for entry in list(os.scandir()):
            (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.name)
        if self._has_data:
            Path("data").symlink_to("../data")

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
            Service(channel, self._batches).serve()
        finally:
            os._exit(70)


def _limits(memory: int) -> Iterator[tuple[int, int]]:
    for limit, value in (
        (resource.RLIMIT_AS, memory),
        (resource.RLIMIT_FSIZE, SCRATCH_BYTES // 4),
        (resource.RLIMIT_NOFILE, _OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        hard = resource.getrlimit(limit)[1]
        yield limit, value if hard < 0 else min(value, hard)


def live(control: socket.socket) -> NoReturn:
    try:
        root, setup = msgpack.decode(receive(control), type=tuple[bytes, orders.Setup])
        try:
            zygote = Zygote(control, Path(os.fsdecode(root)), setup)
        except Exception as error:
            control.sendall(frame(orders.Ready(error=str(error))))
        else:
            control.sendall(frame(orders.Ready(zygote.mechanism)))
            zygote.serve()
    finally:
        os._exit(0)
