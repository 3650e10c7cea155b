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
    "from grader.sandbox.zygote import main; main()"
)
# What an interpreter or its BLAS may need in order to start; nothing else is passed on.
_PASSED_ON = ("LD_LIBRARY_PATH", "PYTHONHOME", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


class ForkLauncher:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="lossgrade-")
        root = Path(self._folder.name, "root")
        self.scratch = root / "scratch"
        self.scratch.mkdir(parents=True)
        (root / "data").mkdir()
        self._control, theirs = socket.socketpair()
        # The current folder may hold a student's `random.py`; it must not be importable.
        here = ("", str(Path.cwd()))
        paths = [*(p for p in sys.path if p not in here), str(Path(__file__).parents[2])]
        environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        with theirs:
            self._zygote = subprocess.Popen(
                [sys.executable, "-S", "-Xutf8", "-c", _START, str(theirs.fileno()), root, *paths],
                env={**environment, **ONE_THREAD, "PYTHONHASHSEED": "0"},
                cwd=self.scratch,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C goes to the grader, which then closes this
            )

    def set_up(self, setup: orders.Setup) -> str:
        ready = msgpack.decode(self._exchange(frame(setup)), type=orders.Ready)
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
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        self._control.close()
        self._zygote.kill()  # its workers die with it
        self._zygote.wait()
        self._folder.cleanup()

    def _exchange(self, data: bytes, fds: Sequence[int] = (), answered: bool = True) -> bytearray:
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
