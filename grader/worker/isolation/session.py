"""Runs a notebook's tests against one student's code, each side in a confined worker."""

import math
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

from msgspec.structs import replace

from grader.data.results.model import Status
from grader.data.source.cell_tests import Test
from grader.errors import GraderFault
from grader.limits import Limits
from grader.worker.isolation.launcher import Launcher
from grader.worker.isolation.supervisor import Stopped, Supervisor
from grader.worker.protocol.session import Begin, Begun, Step, Turn, Verdict

_STARTING = Limits(cpu=300, wall=300)  # the grader's own work, and no student's
_LOADING_SHARE = 10  # times the CPU limit, for all the notebook's statements together
_MOST_SKIPPED = 6  # statements that end the worker, after which no further one runs
_REAL_SHARE = 20  # times the limits, for a test of very many calls that each sleep briefly


@dataclass(frozen=True)
class Stage:
    """What runs at one place in the notebook."""

    set_up: Sequence[Test]
    tests: Sequence[Test]


@dataclass
class Outcome:
    status: Status
    verdict: Verdict = field(default_factory=Verdict)


class SetUpFailed(GraderFault):
    def __init__(self, stage: int, cause: str) -> None:
        super().__init__(f"the code given to the tests failed: {cause}")
        self.stage = stage


class Session:
    """A statement or test that ends a worker is left out, and the rest start again without it.

    `launchers` start the student's side and the tests' side, which must share no scratch folder.
    """

    def __init__(
        self,
        launchers: tuple[Launcher, Launcher],
        begin: Begin,
        limits: Limits,
        deadline: float = math.inf,
    ) -> None:
        self._launchers, self._begin, self._limits = launchers, begin, limits
        self._deadline = deadline  # on the monotonic clock
        self._skipped: list[int] = []
        self._fatal: dict[tuple[int, int], Outcome] = {}
        self._outcomes: dict[tuple[int, int], Outcome] = {}
        self.slowest = 0.0  # CPU seconds of one statement or test

    def run(self, stages: Sequence[Stage]) -> list[list[Outcome]]:
        while time.monotonic() < self._deadline and not self._run_once(stages):
            pass
        late = Outcome(Status.TIMED_OUT, Verdict("Stopped at the time limit of this site."))
        known = self._outcomes | self._fatal
        return [
            [known.get((number, n), late) for n in range(len(stage.tests))]
            for number, stage in enumerate(stages)
        ]

    def _run_once(self, stages: Sequence[Stage]) -> bool:
        with ExitStack() as workers:
            # The seed decides the tests' random inputs, so the student's side is not told it.
            self._student, begun = self._start(workers, replace(self._begin, seed=0))
            self._tester, _ = self._start(workers, replace(self._begin, code=None))
            self._loading_left = _LOADING_SHARE * self._limits.cpu
            for number, (stage, start, end) in enumerate(
                zip(stages, [0, *begun.places], begun.places)
            ):
                if not all(map(self._step, range(start, end))):
                    return False
                for code in stage.set_up:
                    if (outcome := self._test(code)).status is not Status.PASSED:
                        if time.monotonic() > self._deadline:
                            return False
                        raise SetUpFailed(number, outcome.verdict.failure)
                for n, test in enumerate(stage.tests):
                    if (number, n) not in self._fatal:
                        outcome = self._outcomes[number, n] = self._test(test)
                        if not (self._student.alive and self._tester.alive):
                            self._fatal[number, n] = outcome
                            return False
        return True

    def _start(self, workers: ExitStack, begin: Begin) -> tuple[Supervisor, Begun]:
        worker = Supervisor(self._launchers[begin.code is None].launch(), _STARTING)
        workers.callback(worker.close)
        try:
            begun = worker.request(begin, Begun)
        except Stopped as stopped:
            raise GraderFault("the submitted files could not be opened") from stopped
        worker.deadline = self._deadline
        return worker, begun

    def _step(self, statement: int) -> bool:
        """Whether the worker lives on."""
        given_up = len(self._skipped) > _MOST_SKIPPED and statement > self._skipped[-1]
        if statement in self._skipped or given_up or self._loading_left < 0:
            return True
        student, limits = self._student, self._limits
        student.restart_clock(limits)
        try:
            student.request(Step(statement), Turn)
        except Stopped:
            self._skipped.append(statement)
            return False
        self.slowest = max(self.slowest, student.cpu_used())
        self._loading_left -= student.cpu_used() + student.slept * limits.cpu / limits.wall
        return True

    def _test(self, test: Test) -> Outcome:
        student, tester, limits = self._student, self._tester, self._limits
        student.restart_clock(limits)
        tester.restart_clock(limits)
        end = min(self._deadline, time.monotonic() + _REAL_SHARE * (limits.cpu + limits.wall))
        too_long = (
            f"Stopped at the time limit of {limits.cpu:g} s. Look for a loop that never ends."
        )
        message: Test | Turn = test
        try:
            while isinstance(reply := tester.request(message, (Turn, Verdict)), Turn):  # type: ignore[arg-type,var-annotated]
                # A supervisor looks at its limits only while one request lasts.
                if student.cpu_used() > limits.cpu + 1 or time.monotonic() > end:
                    student.stop(Status.TIMED_OUT, too_long)
                message = student.request(reply, Turn)
        except Stopped as stopped:
            return Outcome(stopped.status, Verdict(too_long if stopped.overrun else str(stopped)))
        self.slowest = max(self.slowest, student.cpu_used(), tester.cpu_used())
        if student.overrun:
            return Outcome(Status.TIMED_OUT, replace(reply, failure=too_long))
        status = Status.RAISED if reply.raised else Status.FAILED
        return Outcome(status if reply.failure else Status.PASSED, reply)
