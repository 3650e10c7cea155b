"""Starts each worker as a new interpreter, for systems without a usable fork."""

import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from msgspec import msgpack

from grader.errors import GraderFault
from grader.worker.isolation.interpreter import start_interpreter
from grader.worker.isolation.launcher import State
from grader.worker.isolation.orders import Ready, Setup
from grader.worker.protocol.frames import frame, receive

_PATIENCE = 300  # seconds for a worker to start
_LEAST_SHARE = 0.01  # of a core, which even a very busy machine gives to a process that wants it
_LONGEST_TURN = 2.0  # seconds that such a process may wait for its next turn


class SpawnLauncher:
    def __init__(self, early: "list[SpawnedProcess] | None" = None) -> None:
        # One interpreter starts at once, for whichever of the siblings is set up first.
        self._early = [SpawnedProcess()] if early is None else early
        self._owns_early = early is None
        self._processes: list[SpawnedProcess] = []  # the last is a spare, which warms up
        self._siblings: list[SpawnLauncher] = []

    def set_up(self, setup: Setup) -> str:
        if setup.sandbox and sys.platform == "win32":
            raise GraderFault("there is no sandbox for Windows")
        self._setup = setup
        return self._start_spare().wait_until_ready() if setup.sandbox else ""

    def warm_up(self, allowed: tuple[str, ...]) -> None:
        """Each interpreter imports for itself."""

    def launch(self) -> "SpawnedProcess":
        process = self._processes[-1] if self._processes else self._start_spare()
        self._processes = [process]
        self._start_spare()
        process.wait_until_ready()  # start-up is not charged to the student
        return process

    def sibling(self) -> "SpawnLauncher":
        self._siblings.append(sibling := SpawnLauncher(self._early))
        return sibling

    def close(self) -> None:
        for sibling in self._siblings:
            sibling.close()
        for process in self._processes + (self._early if self._owns_early else []):
            process.drop()

    def _start_spare(self) -> "SpawnedProcess":
        try:
            spare = self._early.pop()
        except IndexError:
            spare = SpawnedProcess()
        self._processes.append(spare)
        spare.set_up(self._setup)
        return spare


class SpawnedProcess:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="lossgrade-", ignore_cleanup_errors=True)
        self.scratch = Path(self._folder.name, "scratch")
        self.scratch.mkdir()
        self.channel, theirs = socket.socketpair()
        with theirs:
            self._process = start_interpreter(
                "grader.worker.isolation.spawned_worker",
                str(theirs.fileno()),
                str(self.scratch),
                stdin=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pass_fds=() if sys.platform == "win32" else [theirs.fileno()],
            )
            assert self._process.stdin
            if sys.platform == "win32":
                self._process.stdin.write(theirs.share(self._process.pid).hex().encode() + b"\n")
                self._process.stdin.flush()
        self._mechanism: str | None = None
        self._cpu = self._cpu_seen = self._busy_until = 0.0

    def set_up(self, setup: Setup) -> None:
        self._setup, data = setup, self.scratch.with_name("data")
        setup.copy_data(data)
        with suppress(ConnectionError):  # if it has gone, the wait says so
            self.channel.sendall(frame(setup))

    def wait_until_ready(self) -> str:
        """Returns the name of the mechanism that confines it."""
        if self._mechanism is None:
            try:
                self.channel.settimeout(_PATIENCE)
                ready = msgpack.decode(receive(self.channel), type=Ready)
                self._watched = psutil.Process(self._process.pid)
                self._most_memory = self._watched.memory_info().rss + (self._setup.memory << 20)
            except (EOFError, OSError, psutil.Error):
                ready = Ready(error="a worker process could not start")
            if ready.error is not None:
                self.drop()
                raise ready.as_exception()
            self._mechanism, self._cpu_seen = ready.mechanism, self.cpu_time()
        return self._mechanism

    def cpu_time(self) -> float:
        with suppress(psutil.Error):
            self._cpu = float(sum(self._watched.cpu_times()[:2]))
        return self._cpu

    def state(self) -> State:
        """Windows and macOS call every live process running, so its use of the CPU must tell."""
        now, used = time.monotonic(), self.cpu_time() - self._cpu_seen
        self._cpu_seen += used
        earned = max(self._busy_until, now) + used / _LEAST_SHARE
        self._busy_until = min(earned, now + _LONGEST_TURN)
        with suppress(psutil.Error):
            if self._watched.memory_info().rss > self._most_memory:  # macOS ignores RLIMIT_AS
                return "out of memory"
            if self._busy_until <= now:
                # Windows has no signal that pauses, and would list every process to answer.
                paused = not psutil.WINDOWS and self._watched.status() == psutil.STATUS_STOPPED
                return "paused" if paused else "asleep"
        return "busy"

    def threads(self) -> int:
        with suppress(psutil.Error):
            if self._setup.sandbox:
                return self._watched.num_threads() - 1  # one is the grader's
        return 1

    def interrupt(self) -> None:
        if sys.platform != "win32":
            self._process.send_signal(signal.SIGXCPU)

    def end(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_LONGEST_TURN)
        status = self._process.returncode
        self.drop()
        return status

    def drop(self) -> None:
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        self._process.stdin.close()
        self.channel.close()
        try:
            self._folder.cleanup()
        except RecursionError:  # student code has made a very deep folder
            if sys.platform != "win32":
                subprocess.run(["/bin/rm", "-rf", self._folder.name], stderr=subprocess.DEVNULL)
