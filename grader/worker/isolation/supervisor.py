"""The grader's end of one worker: enforces the limits, and trusts nothing that comes back."""

import math
import signal
import time
from collections.abc import Callable
from contextvars import ContextVar
from threading import Event
from typing import NoReturn, TypeVar

from msgspec import DecodeError, msgpack

from grader.data.results.model import Status
from grader.errors import GraderFault
from grader.limits import REPLY_BYTES, THREADS, Limits
from grader.worker.isolation.launcher import Process, State
from grader.worker.isolation.scratch import is_overfull
from grader.worker.protocol import messages as m
from grader.worker.protocol.frames import HEADER, frame

Reply = TypeVar("Reply")

MALFORMED = "Your code sent the grader something that is not a result, so it was stopped."
OVERRAN = "Your code passed its time limit."
_POLL = 0.02
_GRACE = 0.3  # seconds for an interrupted worker to say which line it was on
_LONGEST_PAUSE = 60
# A confined worker can send no signal, so any but these came from outside.
_OWN_SIGNALS = ("SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL", "SIGABRT", "SIGTRAP", "SIGSYS")
_decode = msgpack.Decoder(m.FromWorker).decode

# Ctrl-C reaches only the main thread, which passes it on to the others through this.
cancelled: ContextVar[Event | None] = ContextVar("cancelled", default=None)


class Stopped(Exception):
    """The worker is gone, through the doing of the code in it."""

    def __init__(self, status: Status, message: str, overrun: str | None = None) -> None:
        super().__init__(message)
        self.status, self.overrun = status, overrun


class Supervisor:
    def __init__(self, process: Process, limits: Limits) -> None:
        self._process = process
        self._inbox = bytearray()
        self.alive = True
        self.deadline = math.inf  # on the monotonic clock
        process.channel.settimeout(_POLL)
        self.restart_clock(limits)

    def restart_clock(self, limits: Limits, early: float = math.inf) -> None:
        """An extra interrupt is sent once the share `early` of a time limit has passed."""
        self._limits, self.early = limits, early
        self._cpu_start = self._process.cpu_time()
        self.slept = self._paused = 0.0
        self._answered = False  # since the last look, so its waiting was for the grader
        self._checked = time.monotonic()
        self.overrun: str | None = None  # "computing" or "sleeping", once that limit has passed

    def cpu_used(self) -> float:
        return self._process.cpu_time() - self._cpu_start

    def charge(self, seconds: float) -> None:
        self._cpu_start -= seconds

    def request(
        self,
        message: m.ToWorker,
        reply_type: type[Reply],
        meanwhile: Callable[[m.Ask | m.Reached], m.Answer | None] | None = None,
    ) -> Reply:
        self._checked = time.monotonic()
        self._send(message)
        while not isinstance(reply := self.receive(), reply_type):
            if not (meanwhile and isinstance(reply, m.Ask | m.Reached)):
                self.stop(Status.CRASHED, MALFORMED)
            if answer := meanwhile(reply):
                self._send(answer)
                self._answered = True
        return reply

    def send(self, message: m.ToWorker) -> None:
        """For a worker that was waiting for the grader, which is not held against it."""
        self._checked, self._answered = time.monotonic(), True
        self._send(message)

    def check_scratch(self) -> None:
        if is_overfull(self._process.scratch):
            self.stop(Status.CRASHED, "Your code wrote too much to disk, so it was stopped.")

    def stop(self, status: Status, message: str) -> NoReturn:
        self.close()
        raise Stopped(status, message, self.overrun)

    def close(self) -> None:
        if self.alive:
            self.alive = False
            self._process.drop()

    def _send(self, message: m.ToWorker | m.Answer) -> None:
        data = memoryview(frame(message))
        while data:
            try:
                data = data[self._process.channel.send(data) :]
            except TimeoutError:
                self._enforce()
            except ConnectionError:
                self._died()

    def receive(self) -> object:
        inbox = self._inbox
        while True:
            if len(inbox) >= HEADER.size:
                end = HEADER.size + HEADER.unpack_from(inbox)[0]
                if end > REPLY_BYTES:
                    self.stop(Status.CRASHED, "Your code sent back far more than a result holds.")
                if len(inbox) >= end:
                    break
            try:
                chunk = self._process.channel.recv(1 << 16)
            except TimeoutError:
                chunk = None
            except ConnectionError:
                chunk = b""
            if chunk == b"":
                self._died()
            inbox += chunk or b""
            self._enforce()
        body = inbox[HEADER.size : end]
        del inbox[:end]
        try:
            return _decode(body)
        except (DecodeError, RecursionError, UnicodeError):
            self.stop(Status.CRASHED, MALFORMED)

    def _enforce(self) -> None:
        if (event := cancelled.get()) and event.is_set():
            raise KeyboardInterrupt
        now = time.monotonic()
        waited = min(now - self._checked, 5 * _POLL)  # the grader itself may have been paused
        if waited < _POLL:
            return
        self._checked = now
        self.check_scratch()
        if self._process.threads() > THREADS:
            self.stop(Status.CRASHED, f"Your code ran more than {THREADS} threads at once.")
        if now > self.deadline:
            self.stop(Status.TIMED_OUT, "Stopped at the time limit of this site.")
        if (state := self._process.state()) == "out of memory":
            memory = self._limits.memory
            self.stop(Status.CRASHED, f"Your code used more than its {memory} MiB of memory.")
        self._count_waiting(waited, state)
        over_cpu, over_wall = self.cpu_used() - self._limits.cpu, self.slept - self._limits.wall
        if max(over_cpu / self._limits.cpu, over_wall / self._limits.wall) + 1 > self.early:
            self.early = math.inf
            self._process.interrupt()
        elif self.overrun and max(over_cpu, over_wall) > _GRACE:
            self.stop(Status.TIMED_OUT, OVERRAN)
        elif not self.overrun and max(over_cpu, over_wall) > 0:
            self.overrun = "computing" if over_cpu > 0 else "sleeping"
            self._process.interrupt()

    def _count_waiting(self, waited: float, state: State) -> None:
        """Waiting for a core is the machine's doing, and must change no mark."""
        if self._answered or not self.slept:  # it may have been waiting for the grader
            state = "busy"
        self._answered = False
        # Any time counts a little, so that a worker which never gets a core ends too.
        self.slept += waited if state == "asleep" else waited / 100
        self._paused += waited if state == "paused" else 0
        if self._paused > _LONGEST_PAUSE:
            self.close()
            raise GraderFault("a worker was paused from outside")

    def _died(self) -> NoReturn:
        self.alive = False
        status = self._process.end()
        if self.overrun:
            raise Stopped(Status.TIMED_OUT, OVERRAN, self.overrun)
        if status is None:
            cause = "it closed its link to the grader"
        elif status >= 0:
            cause = f"it exited with status {status}"
        elif any(getattr(signal, name, None) == -status for name in _OWN_SIGNALS):
            cause = (signal.strsignal(-status) or "").lower()
        else:
            raise GraderFault(f"a worker was ended from outside, by signal {-status}")
        raise Stopped(Status.CRASHED, f"Your code ended the Python process ({cause}).")
