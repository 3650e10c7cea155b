"""Pools of processes that do their tasks one by one, since a worker can start no process."""

import copy
from collections.abc import Callable, Iterable, Iterator
from typing import Any

Function = Callable[..., Any]


def replace_pools() -> None:
    """Called once student code imports one of these modules, which are slow to load."""
    import concurrent.futures
    import multiprocessing.pool

    class Executor(concurrent.futures.ThreadPoolExecutor):
        def __init__(
            self,
            max_workers: Any = None,
            mp_context: Any = None,
            initializer: Any = None,
            initargs: Any = (),
            **options: Any,
        ) -> None:
            super().__init__(1, "", initializer, initargs)

        def submit(self, function: Function, /, *args: Any, **keywords: Any) -> Any:
            return super().submit(Pool().apply, function, *copy.deepcopy((args, keywords)))

    vars(multiprocessing.pool).update(Pool=Pool, ThreadPool=ThreadPool)
    vars(concurrent.futures)["ProcessPoolExecutor"] = Executor


class _Done:
    """The result of a task that has run."""

    def __init__(
        self, task: Callable[[], Any], callback: Any = None, error_callback: Any = None
    ) -> None:
        self._value, self._error = None, None
        try:
            self._value = task()
        except Exception as error:
            self._error = error
        if report := callback if self.successful() else error_callback:
            report(self._error or self._value)

    def get(self, timeout: Any = None) -> Any:
        if self._error:
            raise self._error
        return self._value

    def successful(self) -> bool:
        return self._error is None

    def ready(self, timeout: Any = None) -> bool:
        return True

    wait = ready


class Pool:
    _sent: Any = staticmethod(copy.deepcopy)  # another process would get copies

    def __init__(
        self,
        processes: Any = None,
        initializer: Function | None = None,
        initargs: Iterable[Any] = (),
        *more: Any,
        **options: Any,
    ) -> None:
        if initializer:
            self.apply(initializer, initargs)

    def apply(self, func: Function, args: Iterable[Any] = (), kwds: Any = None) -> Any:
        return self._sent(func(*self._sent(args), **self._sent(kwds or {})))

    def imap(self, func: Function, iterable: Iterable[Any], chunksize: Any = 1) -> Iterator[Any]:
        return iter(self.starmap(func, zip(iterable)))

    imap_unordered = imap

    def map(self, func: Function, iterable: Iterable[Any], chunksize: Any = None) -> list[Any]:
        return self.starmap(func, zip(iterable))

    def starmap(self, func: Function, iterable: Iterable[Any], chunksize: Any = None) -> list[Any]:
        return [self.apply(func, args) for args in iterable]

    def apply_async(
        self, func: Function, args: Any = (), kwds: Any = None, *calls: Any, **named: Any
    ) -> _Done:
        return _Done(lambda: self.apply(func, args, kwds), *calls, **named)

    def map_async(self, func: Function, iterable: Any, *more: Any, **named: Any) -> _Done:
        return self.starmap_async(func, zip(iterable), *more, **named)

    def starmap_async(
        self, func: Function, iterable: Any, chunksize: Any = None, *calls: Any, **named: Any
    ) -> _Done:
        return _Done(lambda: self.starmap(func, iterable), *calls, **named)

    def __enter__(self) -> "Pool":
        return self

    def close(self, *error: object) -> None:
        pass

    join = terminate = __exit__ = close


class ThreadPool(Pool):
    """The real one needs semaphores that are shared between processes."""

    _sent = staticmethod(lambda value: value)
