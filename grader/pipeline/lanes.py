"""Marks submissions on several cores. Each lane is a process with a desk of its own."""

import os
import signal
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from msgspec import msgpack

from grader.errors import GraderFault, UsageError
from grader.pipeline.desk import Desk, Job, Task
from grader.results.model import SubmissionResult
from grader.sandbox.launcher import Launcher

if TYPE_CHECKING:
    from multiprocessing.connection import Connection


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1


def mark_all(
    job: Job, tasks: Iterable[Task], jobs: int, launcher: Launcher | None = None
) -> Generator[SubmissionResult, None, None]:
    """Yields results as they finish. Close the iterator to end every process."""
    tasks = iter(tasks)
    first = list(islice(tasks, jobs if sys.platform == "linux" else 1))
    if len(first) > 1:
        yield from _in_lanes(job, first, tasks, launcher)
        return
    with closing(Desk(job, launcher)) as desk:
        yield from map(desk.mark, chain(first, tasks))


def _in_lanes(
    job: Job, first: list[Task], tasks: Iterator[Task], launcher: Launcher | None
) -> Iterator[SubmissionResult]:
    import multiprocessing
    from multiprocessing.connection import wait

    context = multiprocessing.get_context("fork")
    lanes, busy = [], list[Any]()
    try:
        for task in first:
            ours, theirs = context.Pipe()
            lanes.append(context.Process(target=_serve, args=(Desk(job, launcher), theirs, task)))
            lanes[-1].start()
            theirs.close()
            busy.append(ours)
            launcher = None
        waiting = next(tasks, None)
        while busy:
            ready: Any
            for ready in wait(busy):
                result = _receive(ready)
                if waiting is None:
                    busy.remove(ready)
                else:
                    ready.send_bytes(msgpack.encode(waiting))
                    waiting = next(tasks, None)
                yield result
    finally:
        for lane in lanes:
            lane.terminate()
        for lane in lanes:
            lane.join()


def _receive(lane: "Connection") -> SubmissionResult:
    try:
        reply = msgpack.decode(lane.recv_bytes(), type=SubmissionResult | str)
    except (EOFError, OSError) as error:
        raise GraderFault("A grading process was killed. Run again to continue.") from error
    if isinstance(reply, str):
        raise UsageError(reply)
    return reply


def _serve(desk: Desk, connection: "Connection", task: Task) -> None:
    from grader.sandbox.syscalls import die_with_parent

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _leave)
    die_with_parent(signal.SIGTERM)
    try:
        while True:
            connection.send_bytes(msgpack.encode(desk.mark(task)))
            task = msgpack.decode(connection.recv_bytes(), type=Task)
    except UsageError as error:
        connection.send_bytes(msgpack.encode(str(error)))
    except (EOFError, ConnectionError):
        pass
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        desk.close()


def _leave(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit()
