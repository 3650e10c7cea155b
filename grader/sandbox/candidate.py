"""One student's code, in as many workers as its crashes call for."""

import math
from collections.abc import Collection, Sequence
from functools import partial
from typing import Protocol

from grader.limits import PREREQUISITE_BYTES, PREREQUISITE_CALLS, RELAY_SECONDS, Limits
from grader.results.model import Status
from grader.sandbox import messages as m
from grader.sandbox.launcher import Launcher
from grader.sandbox.sealed import Sealed
from grader.sandbox.supervisor import Stopped, Worker
from grader.source.code import Code


class Answerer(Protocol):
    def answer(self, exercise: str, ask: m.Ask, deadline: float) -> tuple[m.Answer, float]: ...

    def ahead(self, exercise: str, prerequisite: str) -> Sealed: ...


class Candidate:
    """Call `begin` before each exercise, and `close` at the end."""

    def __init__(
        self,
        launcher: Launcher,
        code: Code,
        allowed: tuple[str, ...],
        exercises: tuple[str, ...],
        limits: Limits,
        answerer: Answerer | None = None,
    ) -> None:
        self.limits = limits
        self.deadline = math.inf  # on the monotonic clock
        self._launcher = launcher
        self._open = m.Open(code, allowed, exercises, limits.output)
        self._answerer = answerer
        self._worker: Worker | None = None
        self._served: set[str] = set()  # by this worker
        self._told: set[str] = set()  # prerequisites whose answers this worker has seen
        self.begin(plain=True)

    def outline(self, exercises: Sequence[str]) -> dict[str, m.Outline]:
        """Parses the code. None of it has run yet, so the reply can be believed."""
        return self._start(tuple(exercises)).outlines

    def begin(
        self, plain: bool, uses: Collection[str] = (), answered: tuple[str, ...] = ()
    ) -> None:
        """Keeps the worker only if it is unspoilt, and has seen no answers beyond `uses`.

        Code that is not `plain` might alter its interpreter, so nothing runs there after it.
        """
        if self._worker and self._worker.alive:
            if self._plain and self._told.issubset(uses):
                self._worker.restart_clock()
            else:
                self._worker.close()
        self._plain: bool = plain
        self._answered = answered
        self._asked = 0

    def run(self, request: m.Run) -> tuple[m.Ran, str | None]:
        """Also returns the time limit that cut the calls short, if one did."""
        worker = self.living_worker()
        self._served.add(request.exercise)
        self._told.update(self._answered)
        request.answered = self._answered
        if self._answerer and isinstance(request.calls, int):
            request.ahead = {n: self._answerer.ahead(request.exercise, n) for n in self._answered}
        reply = worker.request(request, m.Ran, partial(self._relay, request.exercise))
        if not self._plain:
            worker.check_scratch()
        if reply.cut_short or worker.overrun:
            worker.close()
        if reply.cut_short and reply.cut_short.kind == "MemoryError" and len(self._served) > 1:
            return self.run(request)  # an earlier exercise may still have held the memory
        return reply, worker.overrun

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def living_worker(self) -> Worker:
        if not (self._worker and self._worker.alive):
            self._start(())
        assert self._worker
        self._worker.deadline = self.deadline
        return self._worker

    def _start(self, survey: tuple[str, ...]) -> m.Opened:
        self._worker = Worker(self._launcher.launch(), self.limits)
        self._served, self._told = set(), set()
        self._open.survey = survey
        opened = self._worker.request(self._open, m.Opened)
        self._worker.restart_clock()
        return opened

    def _relay(self, exercise: str, ask: m.Ask) -> m.Answer:
        worker = self.living_worker()
        self._asked += 1
        if self._answerer is None or ask.exercise not in self._answered:
            worker.stop(Status.CRASHED, "Your code asked the grader for an answer.")
        if self._asked > PREREQUISITE_CALLS or len(ask.arguments) > PREREQUISITE_BYTES:
            worker.stop(Status.TIMED_OUT, f"Too many or too large calls to {ask.exercise}.")
        try:
            answer, seconds = self._answerer.answer(exercise, ask, self.deadline)
        except Stopped as stopped:
            worker.stop(stopped.status, f"A call to {ask.exercise} could not be answered.")
        worker.charge(seconds - RELAY_SECONDS)
        return answer
