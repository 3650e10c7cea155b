"""Marks one student's exercises in three rounds: unaided, with follow-through, and for feedback."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass

from grader.data.results.model import ExerciseResult, Status
from grader.errors import GraderFault
from grader.exercises.runs.answer_key import AnswerKey
from grader.exercises.runs.exercise_run import ExerciseRun
from grader.exercises.runs.runs_by_depth import runs_by_depth
from grader.feedback import outcome as feedback
from grader.feedback.lines import LineFinder
from grader.feedback.remarks import add_remarks
from grader.marking.marks import WRONG_AT_MOST, score_of
from grader.worker.isolation.worker_client import WorkerClient

_LEAST_PATIENCE = 1.0


@dataclass(frozen=True)
class Rules:
    assigned: Sequence[str]  # a prerequisite that is not among them is always answered
    follow_through: bool
    patience: float  # real seconds for one exercise, all rounds included
    shrink: feedback.Shrink


class SubmissionRun:
    """`new_client(scored)` gives a client for this student's code, with no worker and no history.

    An exercise is finished once it has an entry in `_results`.
    """

    def __init__(self, new_client: Callable[[bool], WorkerClient], rules: Rules) -> None:
        self._new_client, self._rules = new_client, rules
        self._runs: dict[str, list[ExerciseRun]] = defaultdict(list)
        self._slipped: set[str] = set()  # did not pass unaided, or passed with a slight error
        self._results: dict[str, ExerciseResult] = {}
        self._shown: dict[str, ExerciseRun] = {}  # the runs that feedback came from
        self._spent: dict[str, float] = defaultdict(float)

    def mark(
        self, keys: list[AnswerKey], notes: list[str], finder: LineFinder | None = None
    ) -> list[ExerciseResult]:
        """Adds to `notes`, which are for the student."""
        best: dict[str, tuple[float, ExerciseRun]] = {}
        with closing(self._new_client(True)) as client:
            try:
                opened = client.outline([key.plan.targets for key in keys])
            except (GraderFault, OSError) as error:
                return [_fault(key, error) for key in keys]
            self._outlines = {key.name: each for key, each in zip(keys, opened.outlines)}
            self._only_defines = opened.only_defines
            for key in keys:
                with self._turn(key, client):
                    self._run_unaided(key, client)
            for key in self._unfinished(keys):
                with self._turn(key, client):
                    best[key.name] = self._best_run(key, client)
                    if not (key.unscored or key.name in self._results):  # a kit hides nothing
                        self._results[key.name] = self._explained(*best[key.name], client)
        # The marks are settled. No worker from here on has seen a scored case.
        with closing(self._new_client(False)) as client:
            for key in self._unfinished(keys):
                with self._turn(key, client):
                    self._results[key.name] = self._explained(*best[key.name], client)
            for name, shown in self._shown.items() if finder else ():
                client.deadline = time.monotonic() + self._rules.patience - self._spent[name]
                with suppress(Exception):  # a search that breaks costs only its line
                    assert finder
                    finder.add_suspects(self._results, self._outlines, shown, client)
        for key in keys:
            add_remarks(self._results[key.name], self._outlines[key.name], notes)
        return [self._results[key.name] for key in keys]

    def _unfinished(self, keys: list[AnswerKey]) -> list[AnswerKey]:
        return [key for key in keys if key.name not in self._results]

    @contextmanager
    def _turn(self, key: AnswerKey, client: WorkerClient) -> Iterator[None]:
        """Keeps an exercise to its share of a hosted site's time, and a fault to that exercise."""
        start = time.monotonic()
        client.deadline = start + max(self._rules.patience - self._spent[key.name], _LEAST_PATIENCE)
        try:
            yield
        except Exception as error:
            client.close()
            self._results[key.name] = _fault(key, error)
        self._spent[key.name] += time.monotonic() - start

    def _try(self, key: AnswerKey, client: WorkerClient, answered: tuple[str, ...]) -> ExerciseRun:
        """Finishes the exercise if it passes."""
        alone = self._outlines[key.name].self_contained
        self._runs[key.name] += runs_by_depth(key, client, answered, alone, self._only_defines)
        run = self._runs[key.name][-1]
        if run.passes:
            result = self._results[key.name] = feedback.passed(key)
            result.followed_through = list(answered)
            result.output = "" if key.unscored else run.printed_by(key.first_call)
        return run

    def _run_unaided(self, key: AnswerKey, client: WorkerClient) -> None:
        outline = self._outlines[key.name]
        self._slipped.add(key.name)
        if outline.stub and outline.self_contained:
            self._results[key.name] = feedback.unmarked(key, Status.NOT_STARTED)
            return
        run = self._try(key, client, ())
        # An error within this exercise's tolerance may exceed that of one which calls it.
        inexact = any(place < key.plan.ordinary for place in run.differing)
        if run.passes and (key.exercise.validator or not inexact):
            self._slipped.remove(key.name)

    def _best_run(self, key: AnswerKey, client: WorkerClient) -> tuple[float, ExerciseRun]:
        """One slip costs once: faulty prerequisites are answered, and the better mark counts."""
        answered = self._to_answer(key) if self._rules.follow_through else ()
        if answered and (helped := self._try(key, client, answered)).passes:
            return key.points, helped
        scored = [(score_of(run), run) for run in self._runs[key.name]]
        if key.exercise.cache_from in answered:
            # The backward pass may expect a cache of another form than the reference's, so that
            # run counts only if it earns over half.
            half = WRONG_AT_MOST * key.points
            scored = [each for each in scored if each[0] > half or not each[1].load.answered]
        # Among equal marks, the run with follow-through shows this exercise's own mistake.
        return max(scored, key=lambda each: (each[0], bool(each[1].load.answered)))

    def _to_answer(self, key: AnswerKey) -> tuple[str, ...]:
        """The faulty prerequisites that it calls, unless they call it in turn."""
        faulty = tuple(
            name
            for name in key.exercise.uses
            if name in self._outlines[key.name].reads
            and (
                name not in self._rules.assigned
                or (name in self._slipped and key.name not in self._outlines[name].reads)
            )
        )
        return key.exercise.with_partners(faulty)

    def _explained(self, score: float, scored: ExerciseRun, client: WorkerClient) -> ExerciseResult:
        key = scored.key
        if self._outlines[key.name].stub and not score:
            return feedback.unmarked(key, Status.NOT_STARTED)
        try:
            result = self._with_feedback(score, scored, client)
        except (GraderFault, OSError):
            raise  # the machine failed, so the submission is tried again
        except Exception as error:
            result = feedback.unexplained(scored, score)
            result.message = f"The grader could not explain this mark ({type(error).__name__})."
        result.followed_through = list(scored.load.answered)
        return result

    def _with_feedback(
        self, score: float, scored: ExerciseRun, client: WorkerClient
    ) -> ExerciseResult:
        key, shown = scored.key, scored
        if key.unscored:
            if client.is_disturbed:
                client.close()
            hangs = scored.stop and scored.stop.status is Status.TIMED_OUT and not scored.results
            shown = ExerciseRun(key.unscored, client, scored.load, scored.stop if hangs else None)
        self._shown[key.name] = shown
        return feedback.failed(scored, score, shown, self._rules.shrink)


def _fault(key: AnswerKey, error: Exception) -> ExerciseResult:
    detail = str(error) if isinstance(error, GraderFault | OSError) else type(error).__name__
    message = f"The grader failed here ({detail}). This is not your mark."
    return feedback.unmarked(key, Status.GRADER_FAULT, message)
