"""One student's code, in as many workers as its crashes call for."""

import math
from collections.abc import Sequence

from grader.limits import PREREQUISITE_BYTES, PREREQUISITE_CALLS, Limits
from grader.loading.source import Code
from grader.results.model import Status
from grader.sandbox import messages as m
from grader.sandbox.launcher import Launcher
from grader.sandbox.supervisor import Stopped, Worker

_KEPT_BYTES = 16 << 20


class Candidate:
    """Call `begin` before each exercise, and `close` at the end."""

    def __init__(
        self, launcher: Launcher, code: Code, allowed: tuple[str, ...], limits: Limits
    ) -> None:
        self._launcher = launcher
        self._open = m.Open(code, allowed, limits.output)
        self._limits = limits
        self._worker: Worker | None = None
        self._oracle: Oracle | None = None
        self._answered: tuple[str, ...] = ()
        self._asked = 0
        self._reusable = True
        self.deadline = math.inf  # on the monotonic clock

    def outline(self, exercises: Sequence[str]) -> dict[str, m.Outline]:
        """Parses the code. None of it has run yet, so the reply can be believed."""
        return self._start(tuple(exercises)).outlines

    def begin(self, plain: bool) -> None:
        """Code that is not `plain` might alter its interpreter, so nothing runs there after it."""
        if not self._reusable:
            self.close()
        self._reusable = plain
        if self._worker and self._worker.alive:
            self._worker.restart_clock()

    def answered_by(self, oracle: "Oracle", names: tuple[str, ...]) -> "Candidate":
        """The same code in a throwaway worker, with its calls to `names` answered."""
        twin = Candidate(self._launcher, self._open.code, self._open.allowed, self._limits)
        twin.deadline, twin._oracle, twin._answered = self.deadline, oracle, names
        return twin

    def run(self, request: m.Run) -> tuple[m.Ran, str | None]:
        """Also returns the time limit that cut the calls short, if one did."""
        worker = self.living_worker()
        request.answered = self._answered
        reply = worker.request(request, m.Ran, self._relay)
        if not self._reusable:
            worker.check_scratch()
        if reply.cut_short or worker.overrun:
            worker.close()
        return reply, worker.overrun

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        if self._oracle:
            self._oracle.close()

    def living_worker(self) -> Worker:
        if not (self._worker and self._worker.alive):
            self._start(())
        assert self._worker
        self._worker.deadline = self.deadline
        return self._worker

    def _start(self, survey: tuple[str, ...]) -> m.Opened:
        self._worker = Worker(self._launcher.launch(), self._limits)
        self._open.survey = survey
        opened = self._worker.request(self._open, m.Opened)
        self._worker.restart_clock()
        return opened

    def _relay(self, ask: m.Ask) -> m.Answer:
        worker = self.living_worker()
        self._asked += 1
        if self._oracle is None or ask.exercise not in self._answered:
            worker.stop(Status.CRASHED, "Your code asked the grader for an answer.")
        if self._asked > PREREQUISITE_CALLS or len(ask.arguments) > PREREQUISITE_BYTES:
            worker.stop(Status.TIMED_OUT, f"Too many or too large calls to {ask.exercise}.")
        try:
            answer, seconds = self._oracle.answer(ask, self.deadline)
        except Stopped as stopped:
            worker.stop(stopped.status, f"A call to {ask.exercise} could not be answered.")
        worker.charge(seconds)
        return answer


class Oracle:
    """The reference, in a limited worker of its own that serves one student at most.

    Students who call a prerequisite mostly pass it the same arguments, so answers are kept.
    """

    def __init__(self, reference: Candidate) -> None:
        self._reference = reference
        self._kept: dict[tuple[str, bytes], tuple[m.Answer, float]] = {}
        self._room = _KEPT_BYTES

    def answer(self, ask: m.Ask, deadline: float) -> tuple[m.Answer, float]:
        """Also returns the CPU time that the answer took."""
        key = ask.exercise, ask.arguments
        if key in self._kept:
            return self._kept[key]
        self._reference.deadline = deadline
        worker = self._reference.living_worker()
        before = worker.cpu_used()
        answer = worker.request(ask, m.Answer), worker.cpu_used() - before
        self._room -= len(ask.arguments) + len(answer[0].value) + 300
        if self._room < 0:
            self._kept, self._room = {}, _KEPT_BYTES
        elif answer[0].error is None:
            self._kept[key] = answer
        return answer

    def close(self) -> None:
        self._reference.close()
