"""The interface that hides how each operating system starts, watches and ends a worker."""

import os
import socket
import sys
from pathlib import Path
from typing import Literal, Protocol

from grader.worker.isolation.orders import Setup

# Paused: stopped by a signal from outside. Out of memory: where the system does not refuse more.
State = Literal["busy", "asleep", "paused", "out of memory"]


class Process(Protocol):
    channel: socket.socket
    scratch: Path

    def cpu_time(self) -> float: ...

    def state(self) -> State:
        """Waiting for a core or for the disk counts as busy."""

    def threads(self) -> int: ...

    def interrupt(self) -> None:
        """Asks it to give up its calls and say which line it was on, where that is possible."""

    def end(self) -> int | None:
        """Returns its exit status, or minus its signal. If it still runs, kills it: None."""

    def drop(self) -> None:
        """Kills the process without waiting."""


class Launcher(Protocol):
    """It has one scratch folder at a time, so it runs one worker at a time."""

    def set_up(self, setup: Setup) -> str:
        """Called once. Returns the name of the mechanism that guards files."""

    def warm_up(self, allowed: tuple[str, ...]) -> None:
        """Starts to import the packages that `set_up` will name, and does not wait."""

    def launch(self) -> Process: ...

    def sibling(self) -> "Launcher":
        """Another, not set up yet, which shares what is slow to start. A fork may use it."""

    def close(self) -> None:
        """Also closes the siblings that this process made of it."""


def start_launcher() -> Launcher:
    """Returns at once, so that the workers' interpreter warms up beside the grader's."""
    if sys.platform == "linux" and hasattr(os, "fork"):
        from grader.worker.isolation.fork_launcher import ForkLauncher

        return ForkLauncher()
    from grader.worker.isolation.spawn_launcher import SpawnLauncher

    return SpawnLauncher()
