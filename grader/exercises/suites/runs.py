"""The runs of a course's own tests: faithful, relayed and replayed."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.data.source.code import Code
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.exercises.course.suite import DeclaredTest
from grader.limits import Limits
from grader.worker.isolation.launcher import Launcher
from grader.worker.isolation.orders import Setup
from grader.worker.isolation.suite_client import AnswerWorker, Site, SuiteReport
from grader.worker.protocol.suites import Call, Job, Reply, Role

_RELAYING = 5  # times the usual limits, as relaying is not the student's doing


class SuiteRuns:
    """`names` limits the course's files to those that it had when the plan was made."""

    def __init__(
        self,
        loaded: LoadedAssignment,
        launcher: Launcher,
        setup: Setup,
        limits: Limits,
        seed: int,
        names: Iterable[str] | None = None,
    ) -> None:
        assert loaded.assignment.suite
        self.suite, self.limits, self.seed = loaded.assignment.suite, limits, seed
        self.deadline = math.inf
        self._stalled: list[str] = []  # in the last scored run; the answer's side skips those
        self.declared = [t for group in loaded.assignment.groups.values() for t in group.tests]
        self._launcher = launcher
        allowed = tuple(dict.fromkeys([*setup.allowed, *self.suite.packages]))
        self._setup = replace(setup, allowed=allowed, runner=self.suite.runner)
        self.files, self._public = (
            _among(self.suite.files(loaded.folders, hidden), names)
            for hidden in (not loaded.public, False)
        )
        self.has_secrets = self.files != self._public or any(t.is_hidden for t in self.declared)

    @cached_property
    def _with_all(self) -> Site:
        return Site(self._launcher, self._setup, self.files)

    @cached_property
    def _with_public(self) -> Site:
        return Site(self._launcher, self._setup, self._public)

    def declaration(self, test: str) -> DeclaredTest | None:
        return next((each for each in self.declared if self.suite.selects(each.id, test)), None)

    def faithful(
        self,
        code: Code,
        tests: list[str] | None,
        decoys: Iterable[str] = (),
        hidden: bool = True,
        until_failure: bool = False,
        **more: Any,
    ) -> SuiteReport:
        """The tests and the student's code in one worker. Without `hidden`, it has no secret."""
        job = self._job("together", code, hidden, tests=tests, decoys=list(decoys), **more)
        site = self._with_all if hidden else self._with_public
        report = site.run(job, self.limits, None, self.deadline, until_failure)
        self._stalled = report.stalled if hidden else self._stalled
        return self._judged(report)

    def relayed(
        self,
        code: Code,
        tests: list[str],
        random: Mapping[str, bytes],
        answer: Callable[[Call, AnswerWorker], Reply],
        hidden: bool = True,
        **more: Any,
    ) -> SuiteReport:
        """The tests in one worker and the student's code in another. `answer` takes each call.

        Without `hidden`, the two change places, so that is for the reference alone.
        """
        starts = {test: random[test] for test in tests if test in random}
        job = self._job("tests", None, hidden, tests=tests, random=starts, **more)
        site = self._with_all if hidden else self._with_public
        with closing(self.answer(code, None if hidden else self._with_all)) as worker:
            report = site.run(job, self._patient, lambda call: answer(call, worker), self.deadline)
        return self._judged(report)

    def answer(
        self, code: Code, site: Site | None = None, limits: Limits | None = None, **more: Any
    ) -> AnswerWorker:
        job = self._job("answer", code, False, skipped=self._stalled, **more)
        return AnswerWorker(site or self._with_public, job, limits or self._patient, self.deadline)

    @property
    def _patient(self) -> Limits:
        limits = self.limits
        return replace(limits, cpu=_RELAYING * limits.cpu, wall=_RELAYING * limits.wall)

    def _job(self, role: Role, code: Code | None, hidden: bool, **more: Any) -> Job:
        suite, files = self.suite, self.files if hidden else self._public
        tests = [each for each in self.declared if hidden or not each.is_hidden]
        script = suite.script(code, [] if role == "answer" else tests)
        fixed = self.files.keys() - suite.editable
        own = suite.work(code) if code else {}
        work = {path: data for path, data in own.items() if not suite.displaces(path, fixed)}
        protected = [path for path in files if path.endswith(".py") and path in fixed]
        job = Job(suite.runner, role, script, work, protected, self.seed, self.limits.output)
        return replace(job, **more)

    def _judged(self, report: SuiteReport) -> SuiteReport:
        for test, verdict in report.verdicts.items():
            if declared := self.declaration(test):
                report.verdicts[test] = self.suite.judge(declared, verdict)
        return report


def _among(files: dict[str, Path], names: Iterable[str] | None) -> dict[str, Path]:
    return files if names is None else {name: files[name] for name in names if name in files}
