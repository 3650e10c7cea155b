"""One student's exercises: first each unaided, then follow-through for those that need it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from grader.errors import GraderFault
from grader.judge.answer_key import AnswerKey
from grader.judge.examine import Shrink, examine, passes, unmarked
from grader.judge.exercise_run import ExerciseRun
from grader.results.model import ExerciseResult, Status
from grader.sandbox.candidate import Candidate
from grader.sandbox.supervisor import Stopped


@dataclass(frozen=True)
class Rules:
    set_exercises: Sequence[str]  # a prerequisite that is not among them is always answered
    follow_through: bool
    patience: float  # real seconds for one exercise, all retries included
    shrink: Shrink


class SubmissionRun:
    def __init__(self, candidate: Candidate, rules: Rules) -> None:
        self._candidate = candidate
        self._rules = rules
        self._results: dict[str, ExerciseResult] = {}
        self._slipped: set[str] = set()  # did not pass unaided, or passed with a slight error
        self._waiting: list[tuple[ExerciseRun, tuple[str, ...]]] = []
        self._spent: dict[str, float] = {}

    def mark(self, keys: list[AnswerKey]) -> list[ExerciseResult]:
        try:
            self._outlines = self._candidate.outline([key.name for key in keys])
        except Stopped:
            message = "Your file is too large or too deeply nested to be read within the limits."
            return [unmarked(key, Status.CRASHED, message) for key in keys]
        except (GraderFault, OSError) as error:
            return [_fault(key, error) for key in keys]
        for key in keys:
            self._record(key, partial(self._unaided, key))
        for run, names in self._waiting:
            self._record(run.key, partial(self._followed_through, run, names))
        return [self._results[key.name] for key in keys]

    def _record(self, key: AnswerKey, step: Callable[[], ExerciseResult | None]) -> None:
        start = time.monotonic()
        self._candidate.deadline = start + self._rules.patience - self._spent.get(key.name, 0)
        try:
            result = step()
        except Exception as error:
            self._candidate.close()
            result = _fault(key, error)
        self._spent[key.name] = time.monotonic() - start
        if result:
            outline = self._outlines[key.name]
            if not outline.stub and result.status is not Status.PASSED:
                result.code = outline.excerpt
            self._results[key.name] = result

    def _unaided(self, key: AnswerKey) -> ExerciseResult | None:
        outline = self._outlines[key.name]
        if outline.stub:
            self._slipped.add(key.name)
            if not (outline.buries_work and outline.excerpt):
                return unmarked(key, Status.NOT_STARTED, "")
            message = (
                "This empty stub comes after your answer, and so replaces it. Delete the stub."
            )
            return unmarked(key, Status.NOT_STARTED, message, outline.excerpt.start)
        self._candidate.begin(outline.plain)
        run = ExerciseRun(key, self._candidate)
        passed = passes(run)
        # An error within this exercise's tolerance may exceed that of one which calls it.
        inexact = not key.exercise.validator and any(p < key.plan.ordinary for p in run.differing)
        if inexact or not passed:
            self._slipped.add(key.name)
        names = () if passed else self._to_answer(key)
        if names and self._rules.follow_through:
            self._waiting.append((run, names))
            return None
        result = examine(run, self._rules.shrink)
        if names and not result.message:
            result.message = f"It calls `{names[0]}`, which may be the cause. Look at that first."
        return result

    def _to_answer(self, key: AnswerKey) -> tuple[str, ...]:
        """The faulty prerequisites that it calls, unless they are defined by it in turn."""
        return tuple(
            name
            for name in key.exercise.uses
            if name in self._outlines[key.name].reads
            and (
                name not in self._rules.set_exercises
                or (name in self._slipped and key.name not in self._outlines[name].reads)
            )
        )

    def _followed_through(self, unaided: ExerciseRun, names: tuple[str, ...]) -> ExerciseResult:
        """One slip costs once: grades again with the faulty prerequisites answered correctly."""
        key = unaided.key
        begin = partial(self._candidate.begin, self._outlines[key.name].plain, key.exercise.uses)
        begin(answered=names)
        helped = examine(ExerciseRun(key, self._candidate))
        helped.followed_through = list(names)
        if helped.status is Status.PASSED:
            return helped
        begin()
        return max(examine(unaided), helped, key=lambda r: (r.score, bool(r.diagnosis)))


def _fault(key: AnswerKey, error: Exception) -> ExerciseResult:
    detail = str(error) if isinstance(error, GraderFault | OSError) else type(error).__name__
    message = f"The grader failed here ({detail}). This is not your mark."
    return unmarked(key, Status.GRADER_FAULT, message)
