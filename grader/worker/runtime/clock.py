"""The `time` module as student code sees it. A sleep moves the clock forward, and takes no time."""

import _thread
import time
from collections.abc import Callable
from functools import partial

_START = 1_700_000_000.0  # the same in every worker, so that a seed taken from the time repeats
_CLOCKS = {name: getattr(time, name) for name in ("time", "monotonic", "perf_counter")}
_sleep = time.sleep


class Overslept(KeyboardInterrupt):
    """The sleeps add up to more than their limit."""


class Clock:
    """`source` is the text of the student's program. Its sleeps may add up to `limit` seconds."""

    def __init__(self, source: str, limit: float) -> None:
        self._limit = self._left = limit
        self._ahead, self._is_own = 0.0, False
        # The clock of `datetime` cannot be moved, and the code may be waiting for it.
        self._may_skip = "datetime" not in source
        if "sleep" in source:
            self._replace(_CLOCKS)

    def restart_limit(self) -> None:
        self._left = self._limit

    def use_own_time(self) -> None:
        """From now on, only this process's computing and sleeping count.

        An answer that trains for a number of seconds then does as much on a busy machine as on an
        idle one.
        """
        self._ahead, self._is_own = _START - time.process_time(), True
        self._replace(dict.fromkeys(_CLOCKS, time.process_time))

    def _replace(self, clocks: dict[str, Callable[[], float]]) -> None:
        for name, clock in clocks.items():
            vars(time)[name] = partial(self._now, clock)
            vars(time)[f"{name}_ns"] = partial(self._now_ns, clock)
        vars(time)["sleep"] = self._sleep

    def _now(self, clock: Callable[[], float]) -> float:
        return clock() + self._ahead

    def _now_ns(self, clock: Callable[[], float]) -> int:
        return int(self._now(clock) * 1e9)

    def _sleep(self, seconds: float) -> None:
        if not (self._may_skip and seconds > 0) or _thread._count():  # it may wait for a thread
            _sleep(seconds)
            self._ahead += seconds * self._is_own
        elif seconds > self._left:
            raise Overslept
        else:
            self._left -= seconds
            self._ahead += seconds
