"""Starts each worker as a new interpreter, for systems without a usable fork. No confinement."""

import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from grader.errors import GraderFault
from grader.isolation.interpreter import start_interpreter
from grader.isolation.launcher import State
from grader.isolation.orders import Setup
from grader.protocol.frames import frame, receive


class SpawnLauncher:
    def __init__(self) -> None:
        self._spare = SpawnedProcess()  # starts while the one before it works
        self._siblings: list[SpawnLauncher] = []

    def set_up(self, setup: Setup) -> str:
        if setup.sandbox:
            raise GraderFault("confinement needs Linux")
        self._setup = setup
        return ""

    def launch(self) -> "SpawnedProcess":
        process, self._spare = self._spare, SpawnedProcess()
        if self._setup.data:  # a copy, since nothing stops the code from changing it
            shutil.copytree(self._setup.data, process.scratch.with_name("data"))
        try:
            process.channel.sendall(frame(self._setup))
            receive(process.channel)  # start-up is not charged to the student
        except (EOFError, ConnectionError) as error:
            process.drop()
            raise GraderFault("A worker process could not start.") from error
        return process

    def sibling(self) -> "SpawnLauncher":
        self._siblings.append(SpawnLauncher())
        return self._siblings[-1]

    def close(self) -> None:
        for sibling in self._siblings:
            sibling.close()
        self._spare.drop()


class SpawnedProcess:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="lossgrade-", ignore_cleanup_errors=True)
        self.scratch = Path(self._folder.name, "scratch")
        self.scratch.mkdir()
        self.channel, theirs = socket.socketpair()
        with theirs:
            self._process = start_interpreter(
                "grader.isolation.spawned_worker",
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

    def cpu_time(self) -> float:
        with suppress(psutil.Error):
            return float(sum(psutil.Process(self._process.pid).cpu_times()[:2]))
        return 0.0

    def state(self) -> State:
        return "asleep"  # Windows and macOS call every live process running

    def interrupt(self) -> None:
        if sys.platform != "win32":
            self._process.send_signal(signal.SIGXCPU)

    def end(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)
        status = self._process.returncode
        self.drop()
        return status

    def drop(self) -> None:
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        self._process.stdin.close()
        self.channel.close()
        self._folder.cleanup()
