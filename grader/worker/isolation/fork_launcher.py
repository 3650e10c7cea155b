"""Starts workers by forking, which takes a millisecond where a new Python takes a hundred.

The launcher asks the fork server for a zygote, and then asks the zygote for each worker.
"""

import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import msgpack

from grader.errors import GraderFault
from grader.worker.isolation import orders
from grader.worker.isolation.interpreter import start_interpreter
from grader.worker.isolation.launcher import State
from grader.worker.protocol.frames import HEADER, frame, receive

_PATIENCE = 120  # seconds for a zygote to answer, after which it counts as stopped


class ForkServerClient:
    def __init__(self) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="lossgrade-", ignore_cleanup_errors=True)
        self.control, theirs = socket.socketpair()
        self.used = False
        with theirs:
            self._process = start_interpreter(
                "grader.worker.isolation.fork_server",
                str(theirs.fileno()),
                self.folder.name,
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )

    def close(self) -> None:
        _hang_up(self.control)
        if not self.used:
            self._process.kill()  # it may still be starting
        self._process.wait()
        self.folder.cleanup()


class ForkLauncher:
    def __init__(self, shared: ForkServerClient | None = None) -> None:
        self._server = shared or ForkServerClient()
        self._owns_server = not shared
        self._control: socket.socket | None = None
        self._siblings: list[ForkLauncher] = []

    def sibling(self) -> "ForkLauncher":
        self._server.used = True
        self._siblings.append(ForkLauncher(self._server))
        return self._siblings[-1]

    def set_up(self, setup: orders.Setup) -> str:
        root = Path(tempfile.mkdtemp(dir=self._server.folder.name))
        self.scratch = root / "scratch"
        self.scratch.mkdir()
        (root / "data").mkdir()
        self._server.used = True
        self._control, theirs = socket.socketpair()
        self._control.settimeout(_PATIENCE)
        with theirs, suppress(ConnectionError):  # if the server has gone, the exchange says so
            socket.send_fds(self._server.control, [orders.FORK], [theirs.fileno()])
        ready = msgpack.decode(self._exchange(frame((bytes(root), setup))), type=orders.Ready)
        if ready.error is not None:
            raise ready.as_exception()
        return ready.mechanism

    def warm_up(self, allowed: tuple[str, ...]) -> None:
        ours, theirs = socket.socketpair()
        with ours, theirs, suppress(ConnectionError):
            ours.sendall(frame((b"", orders.Setup(False, allowed, 0))))
            socket.send_fds(self._server.control, [orders.FORK], [theirs.fileno()])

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
        for sibling in self._siblings:
            sibling.close()
        if self._control:
            _hang_up(self._control)
        if self._owns_server:
            self._server.close()

    def _exchange(self, data: bytes, fds: Sequence[int] = (), answered: bool = True) -> bytearray:
        assert self._control
        try:
            if fds:
                socket.send_fds(self._control, [data], fds)
            else:
                self._control.sendall(data)
            return receive(self._control) if answered else bytearray()
        except (EOFError, OSError) as error:
            raise GraderFault("the process that starts workers has stopped") from error


class ForkedProcess:
    def __init__(self, launcher: ForkLauncher, pid: int, channel: socket.socket) -> None:
        self._launcher = launcher
        self.pid = pid
        self.channel = channel
        self.scratch = launcher.scratch

    def cpu_time(self) -> float:
        return time.clock_gettime((~self.pid << 3) | 2)  # clock_getcpuclockid, which Python lacks

    def state(self) -> State:
        """Asleep only if every thread is: one that waits for another's work is not to blame."""
        try:
            stats = [path.read_bytes() for path in Path(f"/proc/{self.pid}/task").glob("*/stat")]
        except OSError:  # a thread has just ended
            return "busy"
        states = {stat.rpartition(b") ")[2][:1] for stat in stats}
        if states & {b"T", b"t"}:
            return "paused"
        return "asleep" if states - {b"Z"} == {b"S"} else "busy"

    def threads(self) -> int:
        try:
            return Path(f"/proc/{self.pid}/task").stat().st_nlink - 2
        except OSError:
            return 0

    def interrupt(self) -> None:
        os.kill(self.pid, signal.SIGXCPU)

    def end(self) -> int | None:
        try:
            status: int | None = self._launcher.order(orders.END, self.pid)
            return status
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
