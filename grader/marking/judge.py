"""Marks whole submissions, one at a time, with one launcher."""

import math
import sys
from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace

from grader import __version__
from grader.data.results.model import ExerciseResult, Identity, Status, SubmissionResult
from grader.data.source.code import Code
from grader.exercises.cases.plan import Plan
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.exercises.course.suite import TestGroup
from grader.exercises.runs.answer_key import AnswerKey
from grader.feedback.examine import Shrink
from grader.feedback.lines import LineFinder
from grader.feedback.outcome import unmarked
from grader.marking.submission_run import Rules, SubmissionRun
from grader.submissions.submission import Submission
from grader.worker.isolation.launcher import Launcher
from grader.worker.isolation.orders import Setup
from grader.worker.isolation.reference_proxy import ReferenceProxy
from grader.worker.isolation.verify import set_up_verified
from grader.worker.isolation.worker_client import WorkerClient

_VERSIONS = {"lossgrade": __version__, "python": sys.version.split()[0], "numpy": np.__version__}


class Judge:
    """For hosted platforms: `memory` lowers the assignment's limit, in MiB, and `patience` caps
    the real seconds spent on one exercise, retries and follow-through included.
    """

    def __init__(
        self,
        loaded: LoadedAssignment,
        plan: Plan,
        launcher: Launcher,
        *,
        sandbox: bool = True,
        memory: int | None = None,
        patience: float = math.inf,
        shrink: Shrink = "none",
        lines: bool = True,
        first_only: bool = False,
    ) -> None:
        assignment = loaded.assignment
        self._allowed = assignment.allowed
        self._launcher, self._lines = launcher, lines
        self._limits = replace(
            assignment.limits, memory=min(assignment.limits.memory, memory or 1 << 30)
        )
        self._keys = {
            name: AnswerKey(
                assignment.exercises[name], plan.exercises[name], points, plan.unscored.get(name)
            )
            for name, points in assignment.points.items()
        }
        has_calls = any(not isinstance(key.exercise, TestGroup) for key in self._keys.values())
        data = str(loaded.folders.data) if loaded.folders.data and has_calls else None
        folders = loaded.folders
        setup = Setup(
            sandbox,
            assignment.allowed,
            self._limits.memory,
            data,
            imitate=loaded.public,
            forbidden=assignment.forbidden,
            secret=() if loaded.public else (str(folders.public), str(folders.private)),
        )
        code = None if loaded.public else loaded.reference_code
        # One for scored runs and one for feedback, so that nothing passes between them this way.
        self._references = {
            scored: ReferenceProxy(launcher, setup, code, self._limits)
            for scored in (True, False)
            if code
        }
        self._rules = Rules(list(self._keys), code is not None, patience, shrink, first_only)
        set_up_verified(launcher, setup)
        self._suite = None
        if plan.suite:
            from grader.marking.suite_marker import SuiteMarker

            self._suite = SuiteMarker(loaded, plan.suite, launcher, setup, self._limits, patience)

    def mark(
        self, identity: Identity, submission: Submission, only: Sequence[str] = ()
    ) -> SubmissionResult:
        """Always gives a result. `only` names the exercises to mark, by default all."""
        keys = [self._keys[name] for name in only or self._keys]
        notes = list(submission.notes)
        if submission.code is None:
            results = [unmarked(key, Status.NOT_STARTED, "") for key in keys]
        else:
            tested = [key for key in keys if isinstance(key.exercise, TestGroup)]
            drawn = [key for key in keys if key not in tested]
            results = self._mark_code(submission.code, drawn, notes) if drawn or not tested else []
            if self._suite and tested:
                results += self._suite.mark(submission.code, tested, not only, self._explain)
                results.sort(key=lambda result: list(self._keys).index(result.name))
        return SubmissionResult(
            identity.student,
            round(math.fsum(result.score for result in results), 2),
            round(math.fsum(key.points for key in keys), 2),
            results,
            identity,
            submission.code.main.path if submission.code else "",
            submission.problem,
            notes,
            _VERSIONS,
        )

    def _explain(
        self, code: Code, keys: list[AnswerKey], accept: Callable[[Code], bool]
    ) -> list[ExerciseResult]:
        """For the calls that a course's own tests make."""
        return self._mark_code(code, keys, [], accept)

    def _mark_code(
        self,
        code: Code,
        keys: list[AnswerKey],
        notes: list[str],
        accept: Callable[[Code], bool] | None = None,
    ) -> list[ExerciseResult]:
        def new_client(scored: bool) -> WorkerClient:
            reference = self._references.get(scored)
            return WorkerClient(self._launcher, code, self._allowed, self._limits, reference)

        try:
            with np.errstate(all="ignore"):
                reference = self._references.get(False)
                finder = LineFinder(code, reference, accept) if self._lines else None
                return SubmissionRun(new_client, self._rules).mark(keys, notes, finder)
        finally:
            for reference in self._references.values():
                reference.close()
