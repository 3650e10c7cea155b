"""Spreads marking over threads, where this process cannot fork. The workers do the heavy part."""

import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack
from itertools import islice
from typing import TypeVar

from grader.worker.isolation.supervisor import cancelled

Task = TypeVar("Task")
Result = TypeVar("Result")

_POLL = 0.2  # on Windows, Ctrl-C does not end a wait


def in_threads(
    open_work: Callable[[], AbstractContextManager[Callable[[Task], Result]]],
    tasks: Iterable[Task],
    threads: int,
) -> Generator[Result, None, None]:
    """Yields results as they finish. Each thread gets its own function from `open_work`."""
    own, tasks, stop = threading.local(), iter(tasks), threading.Event()

    def work(task: Task) -> Result:
        if not hasattr(own, "work"):
            cancelled.set(stop)
            own.work = opened.enter_context(open_work())
        result: Result = own.work(task)
        return result

    with ExitStack() as opened, ThreadPoolExecutor(threads) as pool, ExitStack() as first:
        first.callback(stop.set)  # or the pool would wait for each student's code to finish
        running: set[Future[Result]] = set()
        while True:
            running |= {pool.submit(work, task) for task in islice(tasks, threads - len(running))}
            if not running:
                return
            done, running = wait(running, _POLL, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
