"""Answers calls to prerequisites with the reference, in a confined worker of its own."""

from functools import cached_property

from grader.data.source.code import Code
from grader.limits import Limits
from grader.worker.isolation.launcher import Launcher
from grader.worker.isolation.orders import Setup
from grader.worker.isolation.worker_client import WorkerClient
from grader.worker.protocol import messages as m

_CACHE_BYTES = 16 << 20
_ENTRY_BYTES = 300


class ReferenceProxy:
    """Students mostly pass a prerequisite the same arguments, so its answers are cached.

    A cached answer counts against a worker's limits as a new one does. Call `close` after
    each student.
    """

    def __init__(self, launcher: Launcher, setup: Setup, code: Code, limits: Limits) -> None:
        self._launcher, self._setup, self.code, self._limits = launcher, setup, code, limits
        self._cache: dict[tuple[str, bytes], tuple[m.Answer, float]] = {}
        self._room = _CACHE_BYTES

    def answer(self, ask: m.Ask, deadline: float) -> tuple[m.Answer, float]:
        """Also returns the CPU time that the answer took when it was first given."""
        if cached := self._cache.get((ask.exercise, ask.arguments)):
            return cached
        self.client.deadline = deadline
        worker = self.client.living_worker()
        worker.restart_clock(self._limits)
        answer, seconds = worker.request(ask, m.Answer), worker.cpu_used()
        self._room -= len(ask.arguments) + len(answer.value) + _ENTRY_BYTES
        if self._room < 0:
            self._cache, self._room = {}, _CACHE_BYTES
        elif answer.error is None:
            self._cache[ask.exercise, ask.arguments] = answer, seconds
        return answer, seconds

    def close(self) -> None:
        if "client" in vars(self):
            self.client.close()

    @cached_property
    def client(self) -> WorkerClient:
        launcher = self._launcher.sibling()  # so that it shares no scratch folder with a student
        launcher.set_up(self._setup)
        return WorkerClient(launcher, self.code, self._setup.allowed, self._limits)
