"""Starts workers by asking a zygote to fork. Linux only."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import msgpack

from grader.errors import GraderFault
from grader.limits import SCRATCH_BYTES, SCRATCH_FILES
from grader.sandbox import orders
from grader.sandbox.frames import HEADER, frame, receive
from grader.sandbox.launcher import ONE_THREAD

_START = (
    "import gc, sys; gc.disable(); sys.path[:] = sys.argv[3:];"
    "from grader.sandbox.nursery import main; main()"
)
# What an interpreter or its BLAS may need in order to start; nothing else is passed on.
_PASSED_ON = ("LD_LIBRARY_PATH", "PYTHONHOME", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
_PATIENCE = 120  # seconds for a zygote to answer, after which it counts as stopped


class Nursery:
    """The grader's end of the interpreter that zygotes fork from."""

    def __init__(self) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="lossgrade-", ignore_cleanup_errors=True)
        self.control, theirs = socket.socketpair()
        self.used = False
        # The current folder may hold a student's `random.py`; it must not be importable.
        engine = str(Path(__file__).parents[2])
        here = {"", str(Path.cwd())} - {engine}
        paths = [*(p for p in sys.path if p not in here), engine]
        environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        with theirs:
            arguments = [str(theirs.fileno()), self.folder.name, *paths]
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-Xutf8", "-c", _START, *arguments],
                env={**environment, **ONE_THREAD, "PYTHONHASHSEED": "0"},
                cwd=self.folder.name,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C goes to the grader, which then closes this
            )

    def close(self) -> None:
        _hang_up(self.control)
        if not self.used:
            self._process.kill()  # it may still be starting
        self._process.wait()
        self.folder.cleanup()


class ForkLauncher:
    def __init__(self, borrowed: Nursery | None = None) -> None:
        self._nursery = borrowed or Nursery()
        self._owns_nursery = not borrowed
        self._control: socket.socket | None = None

    def for_lanes(self) -> "ForkLauncher":
        self._nursery.used = True
        return ForkLauncher(self._nursery)

    def set_up(self, setup: orders.Setup) -> str:
        root = Path(tempfile.mkdtemp(dir=self._nursery.folder.name))
        self.scratch = root / "scratch"
        self.scratch.mkdir()
        (root / "data").mkdir()
        self._nursery.used = True
        self._control, theirs = socket.socketpair()
        self._control.settimeout(_PATIENCE)
        with theirs, suppress(ConnectionError):  # a nursery that has gone shows in the exchange
            socket.send_fds(self._nursery.control, [orders.FORK], [theirs.fileno()])
        ready = msgpack.decode(self._exchange(frame((bytes(root), setup))), type=orders.Ready)
        if ready.error is not None:
            raise GraderFault(ready.error)
        return ready.mechanism

    def launch(self) -> "ForkedProcess":
        ours, theirs = socket.socketpair()
        with theirs:
            pid = self.order(orders.FORK, descriptors=[theirs.fileno()])
        return ForkedProcess(self, pid, ours)

    def order(self, order: bytes, pid: int = 0, descriptors: Sequence[int] = ()) -> Any:
        answered = order != orders.DROP
        reply = self._exchange(order + HEADER.pack(pid), descriptors, answered)
        return msgpack.decode(reply) if answered else None

    def close(self) -> None:
        if self._control:
            _hang_up(self._control)
        if self._owns_nursery:
            self._nursery.close()

    def _exchange(self, data: bytes, fds: Sequence[int] = (), answered: bool = True) -> bytearray:
        assert self._control
        try:
            if fds:
                socket.send_fds(self._control, [data], fds)
            else:
                self._control.sendall(data)
            return receive(self._control) if answered else bytearray()
        except (EOFError, OSError) as error:
            raise GraderFault("The process that starts workers has stopped.") from error


class ForkedProcess:
    def __init__(self, launcher: ForkLauncher, pid: int, channel: socket.socket) -> None:
        self._launcher = launcher
        self.pid = pid
        self.channel = channel

    def cpu_time(self) -> float:
        return time.clock_gettime((~self.pid << 3) | 2)  # clock_getcpuclockid, which Python lacks

    def overflowed_scratch(self) -> bool:
        sizes = []
        for entry in os.scandir(self._launcher.scratch):
            with suppress(FileNotFoundError):
                sizes.append(entry.stat(follow_symlinks=False).st_size)
            if len(sizes) > SCRATCH_FILES:
                return True
        return sum(sizes) > SCRATCH_BYTES

    def end(self) -> int:
        try:
            return int(self._launcher.order(orders.END, self.pid))
        finally:
            self.channel.close()

    def drop(self) -> None:
        with suppress(GraderFault):
            self._launcher.order(orders.DROP, self.pid)
        self.channel.close()


def _hang_up(control: socket.socket) -> None:
    """Closing is not enough, since a forked process may hold the socket too."""
    with suppress(OSError):
        control.shutdown(socket.SHUT_RDWR)
    control.close()
