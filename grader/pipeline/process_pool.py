"""Spreads work over the cores. Each process of the pool is a fork of this one."""

import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import msgpack

from grader.errors import GraderFault, UsageError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Task = TypeVar("Task")
Result = TypeVar("Result")

# Reading, storing and publishing are quicker several at a time, while the caches are warm.
_LARGEST_CHUNK = 8
_CHUNK_SECONDS = 0.5  # after which a process hands back what it has not begun


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1


def in_parallel(
    work: Callable[[Task], Result],
    tasks: Iterable[Task],
    *,
    processes: int,
    kind: type[Result],
    tidy: Callable[[], None] = lambda: None,
) -> Generator[Result, None, None]:
    """Yields results as they finish. Closing the iterator ends each process, after `tidy`."""
    tasks = iter(tasks)
    first = list(islice(tasks, processes if sys.platform == "linux" and hasattr(os, "fork") else 1))
    if len(first) < 2:
        yield from map(work, chain(first, tasks))
        return
    import multiprocessing

    context = multiprocessing.get_context("fork")
    children, connections = [], []
    try:
        for _ in first:
            ours, theirs = context.Pipe()
            connections.append(ours)
            process = context.Process(target=_serve, args=(work, tidy, theirs, connections))
            process.start()
            children.append(process)
            theirs.close()
        yield from _distribute(chain(first, tasks), connections, kind)
    except BaseException:
        for process in children:
            process.terminate()
        raise
    finally:
        # Surer than a signal, whose exception is lost if it is raised during a collection.
        for connection in connections:
            connection.close()
        for process in children:
            process.join()


def _distribute(
    tasks: Iterator[Task], pipes: list["Connection"], kind: type[Result]
) -> Iterator[Result]:
    from multiprocessing.connection import wait

    idle = list(pipes)
    shares = 2 * len(pipes)  # chunks shrink towards the end, so that all finish together
    chunks: dict[Any, list[Task]] = {}
    backlog: deque[Task] = deque()
    results: list[Result] = []
    while True:
        backlog.extend(islice(tasks, max(0, shares * _LARGEST_CHUNK - len(backlog))))
        while idle and backlog:
            pipe = idle.pop()
            chunks[pipe] = [backlog.popleft() for _ in range(len(backlog) // shares or 1)]
            with suppress(
                ConnectionError
            ):  # a process that has gone is noticed when no reply comes
                pipe.send(chunks[pipe])
        yield from results
        if not chunks:
            return
        ready: Any = wait(chunks)[0]
        results = _receive(ready, kind)
        backlog.extendleft(reversed(chunks.pop(ready)[len(results) :]))
        idle.append(ready)


def _receive(pipe: "Connection", kind: Any) -> list[Any]:
    try:
        reply: list[Any] | str = msgpack.decode(pipe.recv_bytes(), type=list[kind] | str)
    except (EOFError, OSError) as error:
        raise GraderFault("A grading process was killed. Run again to continue.") from error
    if isinstance(reply, str):
        raise UsageError(reply)
    return reply


def _serve(
    work: Callable[[Any], Any],
    tidy: Callable[[], None],
    connection: "Connection",
    parents_ends: list["Connection"],
) -> None:
    from grader.isolation.syscalls import die_with_parent

    for inherited in parents_ends:
        inherited.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _exit_once)
    die_with_parent(signal.SIGTERM)
    try:
        while True:
            first, *others = connection.recv()
            due = time.monotonic() + _CHUNK_SECONDS
            results = [work(first), *(work(task) for task in others if time.monotonic() < due)]
            connection.send_bytes(msgpack.encode(results))
    except UsageError as error:
        with suppress(ConnectionError):
            connection.send_bytes(msgpack.encode(str(error)))
    except (EOFError, ConnectionError):
        pass
    finally:
        signal.signal(signal.SIGTERM, _ignore)
        tidy()


def _exit_once(*_: object) -> None:
    signal.signal(signal.SIGTERM, _ignore)
    sys.exit()


def _ignore(*_: object) -> None:
    """Not SIG_IGN, under which Python prints an error for a signal that has just arrived."""
