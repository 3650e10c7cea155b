"""What the grader needs of a worker's process, however it was started."""

import os
import socket
import sys
from typing import Protocol

from grader.sandbox.orders import Setup

ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Process(Protocol):
    pid: int
    channel: socket.socket

    def cpu_time(self) -> float: ...

    def overflowed_scratch(self) -> bool: ...

    def end(self) -> int:
        """Kills the process if it still runs. Returns its exit status, or minus its signal."""

    def drop(self) -> None:
        """Kills the process without waiting."""


class Launcher(Protocol):
    def set_up(self, setup: Setup) -> str:
        """Called once. Returns the name of the mechanism that guards files."""

    def launch(self) -> Process: ...

    def for_lanes(self) -> "Launcher":
        """One that each fork of this process may set up and close, while this one stays open."""

    def close(self) -> None: ...


def start_launcher() -> Launcher:
    """Returns at once, so that the workers' interpreter warms up beside the grader's."""
    if sys.platform == "linux" and hasattr(os, "fork"):
        from grader.sandbox.forked import ForkLauncher

        return ForkLauncher()
    from grader.sandbox.spawned import SpawnLauncher

    return SpawnLauncher()
