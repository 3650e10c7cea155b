"""The grader's end of a worker: enforces the limits, and trusts nothing that comes back."""

import math
import os
import signal
import sys
import time
from collections.abc import Callable
from typing import NoReturn, TypeVar

from msgspec import DecodeError, msgpack

from grader.limits import REPLY_BYTES, Limits
from grader.results.model import Status
from grader.sandbox import messages as m
from grader.sandbox.frames import HEADER, frame
from grader.sandbox.launcher import Process

Reply = TypeVar("Reply")

MALFORMED = "Your code sent the grader something that is not a result, so it was stopped."
_POLL = 0.02
_GRACE = 0.3  # for an interrupted worker to say which line it was on
_decode = msgpack.Decoder(m.FromWorker).decode


class Stopped(Exception):
    """The worker is gone, through the doing of the code in it."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status = status


class Worker:
    def __init__(self, process: Process, limits: Limits) -> None:
        self._process = process
        self._limits = limits
        self._inbox = bytearray()
        self.alive = True
        self.deadline = math.inf
        process.channel.settimeout(_POLL)
        self.restart_clock()

    def restart_clock(self) -> None:
        self._cpu_start = self._process.cpu_time()
        self._idle = 0.0
        self._answered = False  # since the last look, so its waiting was for the grader
        self._checked = time.monotonic()
        self.overrun: str | None = None  # set once a time limit has passed

    def cpu_used(self) -> float:
        return self._process.cpu_time() - self._cpu_start

    def charge(self, seconds: float) -> None:
        self._cpu_start -= seconds

    def request(
        self,
        message: m.ToWorker,
        reply_type: type[Reply],
        answer: Callable[[m.Ask], m.Answer] | None = None,
    ) -> Reply:
        self._checked = time.monotonic()
        self._send(message)
        while True:
            reply = self._receive()
            if isinstance(reply, reply_type):
                return reply
            if not (answer and isinstance(reply, m.Ask)):
                self.stop(Status.CRASHED, MALFORMED)
            self._send(answer(reply))
            self._answered = True

    def check_scratch(self) -> None:
        if self._process.overflowed_scratch():
            self.stop(Status.CRASHED, "Your code wrote too much to disk, so it was stopped.")

    def stop(self, status: Status, message: str) -> NoReturn:
        self.close()
        raise Stopped(status, message)

    def close(self) -> None:
        if self.alive:
            self.alive = False
            self._process.drop()

    def _send(self, message: m.ToWorker) -> None:
        data = memoryview(frame(message))
        while data:
            try:
                data = data[self._process.channel.send(data) :]
            except TimeoutError:
                self._enforce()
            except ConnectionError:
                self._died()

    def _receive(self) -> object:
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
        now = time.monotonic()
        waited = min(now - self._checked, 5 * _POLL)  # the grader itself may have been paused
        if waited < _POLL:
            return
        self._checked = now
        self.check_scratch()
        if now > self.deadline:
            self.stop(Status.TIMED_OUT, self.overrun or "Stopped at the time limit of this site.")
        # Waiting for a core is the machine's doing, and must change no mark.
        self._idle += waited if not self._answered and self._asleep() else waited / 100
        self._answered = False
        cpu, wall = self._limits.cpu, self._limits.wall
        over_cpu, over_wall = self.cpu_used() - cpu, self._idle - wall
        if self.overrun and max(over_cpu, over_wall) > _GRACE:
            self.stop(Status.TIMED_OUT, self.overrun)
        if self.overrun or max(over_cpu, over_wall) <= 0:
            return
        if over_cpu > 0:
            self.overrun = f"Stopped after {cpu:g} s of computing. Look for a loop that never ends."
        else:
            self.overrun = f"Stopped after {wall:g} s of sleeping or waiting."
        if sys.platform != "win32":
            os.kill(self._process.pid, signal.SIGINT)

    def _asleep(self) -> bool:
        if self._idle == 0:  # the first wait is common, and not worth an import
            return False
        import psutil

        try:
            status = psutil.Process(self._process.pid).status()
        except psutil.Error:
            return True
        # Windows and macOS call every live process running.
        return sys.platform != "linux" or status != psutil.STATUS_RUNNING

    def _died(self) -> NoReturn:
        self.alive = False
        status = self._process.end()
        if self.overrun:
            raise Stopped(Status.TIMED_OUT, self.overrun)
        if status >= 0:
            cause = f"it exited with status {status}"
        else:
            cause = (signal.strsignal(-status) or f"signal {-status}").lower()
        raise Stopped(Status.CRASHED, f"Your code ended the Python process ({cause}).")
