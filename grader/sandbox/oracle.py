"""Answers calls to prerequisites with the reference, in a limited worker of its own."""

from collections import defaultdict
from dataclasses import dataclass

from grader.sandbox import messages as m
from grader.sandbox.candidate import Candidate

_KEPT_BYTES = 16 << 20
_ENTRY_BYTES = 300
_MOST_SENT_AHEAD = 500


@dataclass(slots=True)
class _Kept:
    answer: m.Answer
    seconds: float
    student: int


class Oracle:
    """Students mostly pass a prerequisite the same arguments, so its answers are kept.

    Call `close` after each student: no worker serves two.
    """

    def __init__(self, reference: Candidate) -> None:
        self._reference = reference
        self._student = 0
        self._forget()

    def answer(self, exercise: str, ask: m.Ask, deadline: float) -> tuple[m.Answer, float]:
        """Also returns the CPU time that the answer took when it was first given."""
        key = ask.exercise, ask.arguments
        if kept := self._kept.get(key):
            usual = self._usual[exercise, ask.exercise]
            if kept.student != self._student and len(usual) < _MOST_SENT_AHEAD:
                usual[ask.arguments] = kept.answer.value
            return kept.answer, kept.seconds
        self._reference.deadline = deadline
        worker = self._reference.living_worker()
        worker.restart_clock()
        kept = _Kept(worker.request(ask, m.Answer), worker.cpu_used(), self._student)
        self._room -= len(ask.arguments) + len(kept.answer.value) + _ENTRY_BYTES
        if self._room < 0:
            self._forget()
        elif kept.answer.error is None:
            self._kept[key] = kept
        return kept.answer, kept.seconds

    def usual(self, exercise: str, prerequisite: str) -> dict[bytes, bytes]:
        """Answers worth sending ahead. Two students asked for each, so it is nobody's own work."""
        return self._usual[exercise, prerequisite]

    def close(self) -> None:
        self._reference.close()
        self._student += 1

    def _forget(self) -> None:
        self._kept: dict[tuple[str, bytes], _Kept] = {}
        self._usual: dict[tuple[str, str], dict[bytes, bytes]] = defaultdict(dict)
        self._room = _KEPT_BYTES
