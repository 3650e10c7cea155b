"""Spreads work over the cores. Each process of the pool is a fork of this one."""

import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import msgpack

from grader.data.libraries.preload import survives_fork
from grader.errors import GraderFault, UsageError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

Task = TypeVar("Task")
Result = TypeVar("Result")

CAN_FORK = sys.platform == "linux" and hasattr(os, "fork")
# Reading, storing and publishing are quicker several at a time, while the caches are warm.
_LARGEST_CHUNK = 8
_CHUNK_SECONDS = 0.5  # after which a process hands back what it has not begun
_MOST_KILLED = 3


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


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
    first = list(islice(tasks, processes if CAN_FORK and survives_fork() else 1))
    if len(first) < 2:
        yield from map(work, chain(first, tasks))
        return
    with closing(_ProcessPool(work, tidy, len(first), kind)) as pool:
        yield from pool.run(chain(first, tasks))


class _ProcessPool:
    def __init__(
        self, work: Callable[[Any], Any], tidy: Callable[[], None], size: int, kind: Any
    ) -> None:
        self._work, self._tidy, self._size = work, tidy, size
        # A reply holds results, or a user's error.
        self._decode = msgpack.Decoder(list[kind] | str).decode
        self._processes: dict[Connection, BaseProcess] = {}
        self._chunks: dict[Connection, list[Any]] = {}  # the tasks of each busy process
        self._backlog: deque[Any] = deque()
        self._killed = 0

    def run(self, tasks: Iterator[Any]) -> Iterator[Any]:
        from multiprocessing.connection import wait

        results: list[Any] = []
        shares = 2 * self._size  # chunks shrink towards the end, so that all finish together
        while True:
            backlog = self._backlog
            backlog.extend(islice(tasks, max(0, shares * _LARGEST_CHUNK - len(backlog))))
            while backlog and len(self._chunks) < self._size:
                self._send([backlog.popleft() for _ in range(len(backlog) // shares or 1)])
            yield from results
            if not self._chunks:
                return
            ready: Any = wait(self._chunks)[0]
            results = self._receive(ready)

    def close(self) -> None:
        for pipe, process in self._processes.items():
            if pipe in self._chunks:
                process.terminate()
            pipe.close()  # surer than a signal, whose exception is lost during a collection
        for process in self._processes.values():
            process.join()

    def _send(self, chunk: list[Any]) -> None:
        idle = (pipe for pipe in self._processes if pipe not in self._chunks)
        pipe = next(idle, None) or self._start_process()
        self._chunks[pipe] = chunk
        with suppress(ConnectionError):  # a process that has gone is noticed when no reply comes
            pipe.send(chunk)

    def _receive(self, pipe: "Connection") -> list[Any]:
        try:
            reply: list[Any] | str = self._decode(pipe.recv_bytes())
        except (EOFError, OSError) as error:
            self._killed += 1
            if self._killed >= _MOST_KILLED:
                message = "Grading processes keep being killed. Run again to continue."
                raise GraderFault(message) from error
            self._processes.pop(pipe).join()
            pipe.close()
            reply = []
        if isinstance(reply, str):
            raise UsageError(reply)
        self._backlog.extendleft(reversed(self._chunks.pop(pipe)[len(reply) :]))
        return reply

    def _start_process(self) -> "Connection":
        import multiprocessing

        context = multiprocessing.get_context("fork")
        ours, theirs = context.Pipe()
        process = context.Process(target=self._serve, args=[theirs, [ours, *self._processes]])
        with theirs:
            process.start()
        self._processes[ours] = process
        return ours

    def _serve(self, pipe: "Connection", parents_ends: list["Connection"]) -> None:
        """The life of one process of the pool."""
        from grader.worker.isolation.syscalls import die_with_parent

        for inherited in parents_ends:
            inherited.close()
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, _exit_once)
        die_with_parent(signal.SIGTERM)
        try:
            while True:
                pipe.send_bytes(msgpack.encode(list(self._do(pipe.recv()))))
        except UsageError as error:
            with suppress(ConnectionError):
                pipe.send_bytes(msgpack.encode(str(error)))
        except (EOFError, ConnectionError):
            pass
        finally:
            signal.signal(signal.SIGTERM, _ignore)
            self._tidy()

    def _do(self, chunk: list[Any]) -> Iterator[Any]:
        due = time.monotonic() + _CHUNK_SECONDS
        for task in chunk:
            yield self._work(task)
            if time.monotonic() > due:
                break


def _exit_once(*_: object) -> None:
    signal.signal(signal.SIGTERM, _ignore)
    sys.exit()


def _ignore(*_: object) -> None:
    """Not SIG_IGN, under which Python prints an error for a signal that has just arrived."""
