"""Marks whole submissions, one at a time, with one launcher."""

import math
import sys
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from grader import __version__
from grader.cases.plan import Plan
from grader.course.loaded_assignment import LoadedAssignment
from grader.intake.submission import Submission
from grader.judge.answer_key import AnswerKey
from grader.judge.examine import Shrink, unmarked
from grader.judge.submission_run import Rules, SubmissionRun
from grader.results.model import ExerciseResult, Identity, Status, SubmissionResult
from grader.sandbox.candidate import Answerer, Candidate
from grader.sandbox.launcher import Launcher
from grader.sandbox.oracle import Oracle
from grader.sandbox.orders import Setup
from grader.sandbox.verify import set_up_verified
from grader.source.code import Code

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
    ) -> None:
        assignment = loaded.assignment
        self._allowed = assignment.allowed
        self._launcher = launcher
        self._limits = replace(
            assignment.limits, memory=min(assignment.limits.memory, memory or 1 << 30)
        )
        self._keys = {
            name: AnswerKey(assignment.exercises[name], plan.exercises[name], points)
            for name, points in assignment.points.items()
        }
        reference = None if loaded.public else loaded.reference_code
        self._oracle = Oracle(self._candidate(reference)) if reference else None
        self._rules = Rules(list(self._keys), reference is not None, patience, shrink)
        batches = {name: exercise.calls for name, exercise in plan.exercises.items()}
        data = str(loaded.folders.data) if loaded.folders.data else None
        set_up_verified(
            launcher, Setup(sandbox, assignment.allowed, self._limits.memory, batches, data)
        )

    def mark(
        self, identity: Identity, submission: Submission, only: Sequence[str] = ()
    ) -> SubmissionResult:
        """Always gives a result. `only` names the exercises to mark, by default all."""
        keys = [self._keys[name] for name in only or self._keys]
        if submission.code is None:
            results = [unmarked(key, Status.NOT_STARTED, "") for key in keys]
        else:
            results = self._mark_code(submission.code, keys)
        return SubmissionResult(
            identity.student,
            round(math.fsum(result.score for result in results), 2),
            round(math.fsum(key.points for key in keys), 2),
            results,
            identity,
            submission.code.main.path if submission.code else "",
            submission.problem,
            list(submission.notes),
            _VERSIONS,
        )

    def _mark_code(self, code: Code, keys: list[AnswerKey]) -> list[ExerciseResult]:
        candidate = self._candidate(code, self._oracle)
        try:
            with np.errstate(all="ignore"):
                return SubmissionRun(candidate, self._rules).mark(keys)
        finally:
            candidate.close()
            if self._oracle:
                self._oracle.close()

    def _candidate(self, code: Code, answerer: Answerer | None = None) -> Candidate:
        names = tuple(self._keys)
        return Candidate(self._launcher, code, self._allowed, names, self._limits, answerer)
