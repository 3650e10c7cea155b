"""Answers calls to prerequisites with the reference, in a limited worker of its own."""

from grader.sandbox import messages as m
from grader.sandbox.candidate import Candidate

_KEPT_BYTES = 16 << 20
_ENTRY_BYTES = 300


class Oracle:
    """Students mostly pass a prerequisite the same arguments, so its answers are kept.

    Call `close` after each student: no worker serves two.
    """

    def __init__(self, reference: Candidate) -> None:
        self._reference = reference
        self._kept: dict[tuple[str, bytes], tuple[m.Answer, float]] = {}
        self._room = _KEPT_BYTES

    def answer(self, ask: m.Ask, deadline: float) -> tuple[m.Answer, float]:
        """The CPU time that comes with a kept answer is what it first took."""
        key = ask.exercise, ask.arguments
        if key in self._kept:
            return self._kept[key]
        self._reference.deadline = deadline
        worker = self._reference.living_worker()
        worker.restart_clock()
        answer = worker.request(ask, m.Answer), worker.cpu_used()
        self._room -= len(ask.arguments) + len(answer[0].value) + _ENTRY_BYTES
        if self._room < 0:
            self._kept, self._room = {}, _KEPT_BYTES
        elif answer[0].error is None:
            self._kept[key] = answer
        return answer

    def close(self) -> None:
        self._reference.close()
