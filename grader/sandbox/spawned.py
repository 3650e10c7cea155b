"""Starts each worker as a new interpreter, for systems without a usable fork. No confinement."""

import multiprocessing
import os
import shutil
import socket
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import psutil

from grader.errors import GraderFault
from grader.sandbox.frames import frame, receive
from grader.sandbox.launcher import ONE_THREAD
from grader.sandbox.orders import Setup


class SpawnLauncher:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="lossgrade-", ignore_cleanup_errors=True)
        self._spare = SpawnedProcess(self._folder.name)

    def set_up(self, setup: Setup) -> str:
        from grader.sandbox.messages import Preload

        if setup.sandbox:
            raise GraderFault("confinement needs Linux")
        if setup.data:
            shutil.copytree(setup.data, Path(self._folder.name, "data"))
        self._preload = frame(Preload(setup.batches))
        return ""

    def launch(self) -> "SpawnedProcess":
        process, self._spare = self._spare, SpawnedProcess(self._folder.name)
        try:
            receive(process.channel)  # start-up is not charged to the student
        except EOFError as error:
            raise GraderFault("A worker process could not start.") from error
        process.channel.sendall(self._preload)
        return process

    def for_lanes(self) -> "SpawnLauncher":
        return self  # without fork there is one lane

    def close(self) -> None:
        self._spare.end()
        self._folder.cleanup()


class SpawnedProcess:
    def __init__(self, folder: str) -> None:
        self.channel, theirs = socket.socketpair()
        context = multiprocessing.get_context("spawn")
        self._process = context.Process(target=_serve, args=(theirs, folder), daemon=True)
        with theirs:
            self._process.start()
        self.pid = self._process.pid or 0

    def cpu_time(self) -> float:
        with suppress(psutil.Error):
            return float(sum(psutil.Process(self.pid).cpu_times()[:2]))
        return 0.0

    def overflowed_scratch(self) -> bool:
        return False

    def end(self) -> int:
        self._process.kill()
        self._process.join()
        self.channel.close()
        return self._process.exitcode or 0

    def drop(self) -> None:
        self.end()


def _serve(channel: socket.socket, folder: str) -> None:
    os.environ.update(ONE_THREAD)
    from grader.sandbox.worker import Service, quieten

    os.chdir(folder)
    null = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(null, stream)
    quieten()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    channel.sendall(frame(None))
    Service(channel, {}).serve()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(70)
