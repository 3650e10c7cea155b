"""The grader's end of a course's own tests: runs them, in as many workers as crashes call for."""

import math
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.data.results.model import Status
from grader.limits import Limits
from grader.worker.isolation.launcher import Launcher
from grader.worker.isolation.orders import Setup
from grader.worker.isolation.supervisor import MALFORMED, Stopped, Supervisor
from grader.worker.protocol import suites as s

_SPARE_STEPS = 20  # whole time limits for all that is no test
_HANGS, _HURRY = 3, 5  # once so many tests have timed out, the limits are divided by so much
_MOST_SIGNS = 10
_MOST_TESTS = 20_000
_NOT_RUN = "This test was not found when the tests ran with your code."


@dataclass
class SuiteReport:
    verdicts: dict[str, s.Verdict] = field(default_factory=dict)
    signs: list[str] = field(default_factory=list)
    random: dict[str, bytes] = field(default_factory=dict)  # as each test began
    stalled: list[str] = field(default_factory=list)  # tests that hung, and all that crashed
    longest: float = 0.0  # seconds of computing, in one test or step
    hangs: int = 0
    problem: str = ""


class Site:
    """Starts workers that can read these files of the course, and no others."""

    def __init__(self, parent: Launcher, setup: Setup, files: Mapping[str, Path]) -> None:
        data = {name: str(path.resolve()) for name, path in files.items()}
        self.launcher = parent.sibling()
        self.launcher.set_up(replace(setup, data=data, forbidden=()))

    def run(
        self,
        job: s.Job,
        limits: Limits,
        relay: Callable[[s.Call], s.Reply] | None = None,
        deadline: float = math.inf,
        until_failure: bool = False,
    ) -> SuiteReport:
        """Every test of the job gets a verdict."""
        report, left = SuiteReport(), job
        while left.tests != []:
            with closing(Supervisor(self.launcher.launch(), limits)) as worker:
                worker.deadline = deadline
                run = _SuiteRun(worker, left, limits, report, relay)
                run.listen(until_failure)
            if until_failure or not run.casualty:
                break
            rest = None if job.tests is None else [t for t in job.tests if t not in report.verdicts]
            left = replace(left, tests=rest, skipped=[*left.skipped, run.casualty])
        for test in job.tests or ():
            missing = s.Verdict(test, "raised", message=report.problem or _NOT_RUN)
            report.verdicts.setdefault(test, missing)
        return report


class _SuiteRun:
    """One worker's part of a job. `casualty` names the test or step that ended it early."""

    def __init__(
        self,
        worker: Supervisor,
        job: s.Job,
        limits: Limits,
        report: SuiteReport,
        relay: Callable[[s.Call], s.Reply] | None,
    ) -> None:
        self._worker, self._job, self._limits = worker, job, limits
        self._report, self._relay = report, relay
        self._waiting = None if job.tests is None else set(job.tests)
        self._now: s.Started | None = None
        self._hurried = replace(limits, cpu=limits.cpu / _HURRY, wall=limits.wall / _HURRY)
        self._random = b""
        self._spare = float(_SPARE_STEPS)
        self.casualty = ""

    def listen(self, until_failure: bool) -> None:
        try:
            self._worker.send(self._job)
            while not isinstance(message := self._worker.receive(), s.Finished):
                self._take(message)
                if until_failure and isinstance(message, s.Verdict) and message.earned < 1:
                    return
            self._report.problem = self._report.problem or message.problem
            if self._now and self._now.is_test:
                raise Stopped(Status.CRASHED, "Your code ended the run of the tests.")
        except Stopped as stopped:
            self._blame(stopped)

    def _take(self, message: Any) -> None:
        report, now = self._report, self._now
        match message:
            case s.Started() if not (now and now.is_test) and self._may_start(message):
                self._start(message)
            case s.Verdict() if now and now.is_test and now.name == message.test:
                if self._worker.overrun:
                    message = self._timed_out(message)
                    report.stalled.append(message.test)
                message.printed = message.printed[: self._limits.output]
                report.verdicts[message.test], self._now = message, None
            case s.Sign():
                report.signs += [message.evidence] * (len(report.signs) < _MOST_SIGNS)
            case s.Call() if self._relay:
                self._worker.send(self._relay(message))
            case _:
                report.signs.append(
                    "The code sent the grader a report that the tests did not make."
                )
                self._worker.stop(Status.CRASHED, MALFORMED)

    def _may_start(self, started: s.Started) -> bool:
        if self._waiting is None:
            return len(self._report.verdicts) < _MOST_TESTS
        return not started.is_test or started.name in self._waiting

    def _start(self, started: s.Started) -> None:
        if self._report.hangs >= _HANGS:
            self._limits = self._hurried
        worker, limits = self._worker, self._limits
        used = worker.cpu_used()
        self._report.longest = max(self._report.longest, 0 if worker.overrun else used)
        if self._now:  # steps could otherwise go on for ever
            self._spare -= max(used / limits.cpu, worker.slept / limits.wall)
        if started.is_test or self._spare > 0:
            worker.restart_clock(limits)
        self._now, self._random = started, started.random or self._random
        if started.is_test:
            self._report.random[started.name] = self._random
            if self._waiting:
                self._waiting.remove(started.name)

    def _blame(self, stopped: Stopped) -> None:
        now, job = self._now, self._job
        self._report.stalled += [now.name] if now else []
        if now and now.is_test:
            verdict = s.Verdict(now.name, "crashed", message=str(stopped))
            is_slow = stopped.status is Status.TIMED_OUT
            self._report.verdicts[now.name] = self._timed_out(verdict) if is_slow else verdict
        else:
            self._report.problem = self._report.problem or str(stopped)
        is_endless = now and not now.is_test and len(job.skipped) > _SPARE_STEPS
        if now and now.name not in job.skipped and not is_endless:
            self.casualty = now.name

    def _timed_out(self, verdict: s.Verdict) -> s.Verdict:
        limits, message = self._limits, verdict.message
        self._report.hangs += 1
        if self._worker.overrun == "computing":
            message = f"Your code needs more than {limits.cpu:g} s of computing in this test."
        elif self._worker.overrun:
            message = f"Your code needs more than {limits.wall:g} s of waiting in this test."
        return replace(verdict, outcome="timed_out", share=None, message=message)


class AnswerWorker:
    """A worker with one answer and no tests. Once it is lost, every call is an error."""

    def __init__(self, site: Site, job: s.Job, limits: Limits, deadline: float = math.inf) -> None:
        self._worker, self._limits = Supervisor(site.launcher.launch(), limits), limits
        self._worker.deadline = deadline
        self._test, self._spare = "", float(_SPARE_STEPS)
        self._lost = s.Reply(error=("RuntimeError", MALFORMED))
        with suppress(Stopped):
            self._worker.send(job)

    def ask(self, calls: list[s.Call]) -> list[s.Reply]:
        try:
            if self._worker.alive and calls:
                if calls[-1].test != self._test:
                    self._test = calls[-1].test
                    self._worker.restart_clock(self._limits)
                self._worker.send(s.Calls(calls))
                while isinstance(reply := self._worker.receive(), s.Started):
                    # A runner may announce the steps by which it loads the answer.
                    used, slept = self._worker.cpu_used(), self._worker.slept
                    self._spare -= max(used / self._limits.cpu, slept / self._limits.wall)
                    if self._spare > 0:
                        self._worker.restart_clock(self._limits)
                if isinstance(reply, s.Replies) and len(reply.replies) == len(calls):
                    return reply.replies
                self.close()
        except Stopped as stopped:
            self._lost = s.Reply(error=("RuntimeError", str(stopped)))
        return [self._lost] * len(calls)

    def close(self) -> None:
        self._worker.close()
