"""Answers calls to prerequisites with the reference, in a limited worker of its own."""

from collections import defaultdict

from grader.sandbox import messages as m
from grader.sandbox.candidate import Candidate
from grader.sandbox.sealed import Sealed, seal

_KEPT_BYTES = 16 << 20
_AHEAD_BYTES = 1 << 18  # of one prerequisite, for one exercise
_ENTRY_BYTES = 100


class _Recent:
    """Sealed answers. The oldest make room, so that no student can fill it for good."""

    def __init__(self) -> None:
        self.answers: Sealed = {}
        self._size = 0

    def add(self, ask: m.Ask, value: bytes) -> None:
        if len(ask.arguments) + len(value) > _AHEAD_BYTES // 4:
            return
        label, sealed = seal(ask.exercise, ask.arguments, value)
        if label not in self.answers:
            self.answers[label] = sealed
            self._size += len(sealed) + _ENTRY_BYTES
        while self._size > _AHEAD_BYTES:
            self._size -= len(self.answers.pop(next(iter(self.answers)))) + _ENTRY_BYTES


class Oracle:
    """Students mostly pass a prerequisite the same arguments, so its answers are kept.

    Call `close` after each student: no worker serves two.
    """

    def __init__(self, reference: Candidate) -> None:
        self._reference = reference
        self._recent: dict[tuple[str, str], _Recent] = defaultdict(_Recent)
        self._kept: dict[tuple[str, bytes], tuple[m.Answer, float]] = {}
        self._room = _KEPT_BYTES

    def answer(self, exercise: str, ask: m.Ask, deadline: float) -> tuple[m.Answer, float]:
        """Also returns the CPU time that the answer took when it was first given."""
        answer, seconds = self._kept.get((ask.exercise, ask.arguments)) or self._work(ask, deadline)
        if answer.error is None:
            self._recent[exercise, ask.exercise].add(ask, answer.value)
        return answer, seconds

    def ahead(self, exercise: str, prerequisite: str) -> Sealed:
        """Answers that a worker is likely to ask for."""
        return self._recent[exercise, prerequisite].answers

    def close(self) -> None:
        self._reference.close()

    def _work(self, ask: m.Ask, deadline: float) -> tuple[m.Answer, float]:
        self._reference.deadline = deadline
        worker = self._reference.living_worker()
        worker.restart_clock()
        answer, seconds = worker.request(ask, m.Answer), worker.cpu_used()
        self._room -= len(ask.arguments) + len(answer.value) + 3 * _ENTRY_BYTES
        if self._room < 0:
            self._kept, self._room = {}, _KEPT_BYTES
        elif answer.error is None:
            self._kept[ask.exercise, ask.arguments] = answer, seconds
        return answer, seconds
