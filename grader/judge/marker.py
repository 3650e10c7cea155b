"""Marks whole submissions, one at a time, with one launcher."""

import math
import time
from collections.abc import Sequence
from contextlib import closing

import numpy as np
from msgspec.structs import replace

from grader.cases.plan import Plan
from grader.course.load import Loaded
from grader.errors import GraderFault
from grader.intake.submission import Submission
from grader.judge.examine import Shrink, examine, passes, unmarked
from grader.judge.key import Key
from grader.judge.sitting import Sitting
from grader.loading.source import Code
from grader.results.model import ExerciseResult, Identity, Status, SubmissionResult
from grader.sandbox.candidate import Candidate, Oracle
from grader.sandbox.launcher import Launcher
from grader.sandbox.messages import Outline
from grader.sandbox.orders import Setup
from grader.sandbox.supervisor import Stopped
from grader.sandbox.verify import set_up_verified


class Marker:
    """For hosted platforms: `memory` lowers the assignment's limit, in MiB, and `patience` caps
    the real seconds spent on one exercise, retries and follow-through included.
    """

    def __init__(
        self,
        loaded: Loaded,
        plan: Plan,
        launcher: Launcher,
        *,
        sandbox: bool = True,
        memory: int | None = None,
        patience: float = math.inf,
        shrink: Shrink = "none",
    ) -> None:
        assignment = loaded.assignment
        self._loaded = loaded
        self._launcher = launcher
        self._shrink = shrink
        self._patience = patience
        self._limits = replace(
            assignment.limits, memory=min(assignment.limits.memory, memory or 1 << 30)
        )
        self._keys = {
            name: Key(assignment.exercises[name], plan.exercises[name], points)
            for name, points in assignment.points.items()
        }
        reference = None if loaded.public else loaded.reference_code
        self._oracle = Oracle(self._candidate(reference)) if reference else None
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
            with np.errstate(all="ignore"), closing(self._candidate(submission.code)) as candidate:
                results = self._mark_code(candidate, keys)
        return SubmissionResult(
            identity.student,
            round(math.fsum(result.score for result in results), 2),
            round(math.fsum(key.points for key in keys), 2),
            results,
            identity,
            submission.code.main.path if submission.code else "",
            submission.problem,
            list(submission.notes),
        )

    def _candidate(self, code: Code) -> Candidate:
        return Candidate(self._launcher, code, self._loaded.assignment.allowed, self._limits)

    def _mark_code(self, candidate: Candidate, keys: list[Key]) -> list[ExerciseResult]:
        try:
            outlines = candidate.outline([key.name for key in keys])
        except Stopped:
            message = "Your file is too large or too deeply nested to be read within the limits."
            return [unmarked(key, Status.CRASHED, message) for key in keys]
        except (GraderFault, OSError) as error:
            return [unmarked(key, Status.GRADER_FAULT, _fault(error)) for key in keys]
        results: list[ExerciseResult] = []
        slipped: set[str] = set()
        for key in keys:
            outline = outlines[key.name]
            candidate.deadline = time.monotonic() + self._patience
            try:
                result = self._mark_exercise(key, candidate, outline, slipped)
            except Exception as error:
                candidate.close()
                result = unmarked(key, Status.GRADER_FAULT, _fault(error))
            result.code = (
                None if outline.stub or result.status is Status.PASSED else outline.excerpt
            )
            results.append(result)
        return results

    def _mark_exercise(
        self, key: Key, candidate: Candidate, outline: Outline, slipped: set[str]
    ) -> ExerciseResult:
        """Adds the exercise to `slipped` unless it passes unaided."""
        if outline.stub:
            slipped.add(key.name)
            return unmarked(key, Status.NOT_STARTED, "")
        candidate.begin(outline.plain)
        sitting = Sitting(key, candidate, self._limits)
        if passes(sitting):
            return examine(sitting)
        slipped.add(key.name)
        helped = self._follow_through(key, candidate, outline, slipped)
        if helped and helped.status is Status.PASSED:
            return helped
        results = filter(None, [examine(sitting, self._shrink), helped])
        return max(results, key=lambda result: (result.score, bool(result.diagnosis)))

    def _follow_through(
        self, key: Key, first: Candidate, outline: Outline, slipped: set[str]
    ) -> ExerciseResult | None:
        """One slip costs once: grades again with the faulty prerequisites answered correctly."""
        names = tuple(
            name
            for name in key.exercise.uses
            if name in outline.reads and (name in slipped or name not in self._keys)
        )
        if not names or self._oracle is None:
            return None
        with closing(first.answered_by(self._oracle, names)) as candidate:
            candidate.begin(outline.plain)
            result = examine(Sitting(key, candidate, self._limits))
        result.followed_through = list(names)
        return result


def _fault(error: Exception) -> str:
    detail = str(error) if isinstance(error, GraderFault | OSError) else type(error).__name__
    return f"The grader failed here ({detail}). This is not your mark."
