"""Stops a reference that never returns."""

import faulthandler
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

ENDLESS = "It did not finish in time. Look in the reference for a loop that never ends."


class Overdue(BaseException):
    """It is no `Exception`, so that the reference does not catch it."""


class Watchdog:
    def allow(self, seconds: float) -> None:
        self._deadline = monotonic() + seconds

    @contextmanager
    def watching(self, seconds: float) -> Iterator[None]:
        self.allow(seconds)
        before = signal.signal(signal.SIGALRM, self._check)
        signal.setitimer(signal.ITIMER_REAL, 1, 1)
        self._check()
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, before)
            faulthandler.cancel_dump_traceback_later()

    def _check(self, *_: object) -> None:
        if monotonic() > self._deadline:
            raise Overdue(ENDLESS)
        # A loop in C, or one that catches everything, ends the process with the line that it is on.
        faulthandler.dump_traceback_later(60, exit=True, file=2)
