"""A look at a worker's threads, on Linux."""

import os
from pathlib import Path

from grader.worker.isolation.launcher import State


def thread_count(pid: int) -> int:
    try:
        return os.stat(f"/proc/{pid}/task").st_nlink - 2  # noqa: PTH116
    except OSError:
        return 0


def state_of(pid: int) -> State:
    """Asleep only if every thread is: one that waits for another's work is not to blame."""
    try:
        stats = [path.read_bytes() for path in Path(f"/proc/{pid}/task").glob("*/stat")]
    except OSError:  # a thread has just ended
        return "busy"
    states = {stat.rpartition(b") ")[2][:1] for stat in stats}
    if states & {b"T", b"t"}:
        return "paused"
    return "asleep" if states - {b"Z"} == {b"S"} else "busy"
