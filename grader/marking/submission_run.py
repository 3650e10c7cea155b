"""Marks one student's exercises in three rounds: unaided, with follow-through, and for feedback."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice

from msgspec.structs import replace

from grader.data.results.model import ExerciseResult, Status
from grader.errors import GraderFault
from grader.exercises.runs.answer_key import AnswerKey
from grader.exercises.runs.exercise_run import ExerciseRun
from grader.exercises.runs.fair_run import fair_run, glance
from grader.exercises.runs.live_run import LiveRun
from grader.feedback import outcome
from grader.feedback.examine import Shrink, examined
from grader.feedback.lines import LineFinder
from grader.feedback.remarks import add_remarks, inherited_faults
from grader.limits import Limits
from grader.marking.marks import WRONG_AT_MOST, score_of
from grader.worker.isolation.worker_client import WorkerClient
from grader.worker.protocol.messages import Depth, Load

_LEAST_PATIENCE = 1.0
# How long feedback waits for code that has timed out: seconds if it hung in its first call, and
# otherwise a share of its limits.
_TO_FIND_A_HANG, _TO_FIND_A_LATER_HANG = 0.05, 1 / 4


@dataclass(frozen=True)
class Rules:
    assigned: Sequence[str]  # a prerequisite that is not among them is always answered
    follow_through: bool
    patience: float  # real seconds for one exercise, all rounds included
    shrink: Shrink
    first_only: bool  # only the first exercise to fix is shown, so no other needs its line


class SubmissionRun:
    """`new_client(scored)` gives a client for this student's code, with no worker and no history.

    An exercise is finished once it has an entry in `_results`.
    """

    def __init__(self, new_client: Callable[[bool], WorkerClient], rules: Rules) -> None:
        self._new_client, self._rules = new_client, rules
        self._runs: dict[str, list[LiveRun]] = defaultdict(list)  # those that failed
        self._slipped: set[str] = set()  # did not pass unaided, or passed with a slight error
        self._hanging: set[str] = set()  # timed out unaided, or call one that did
        self._glanced: set[str] = set()
        self._best: dict[str, tuple[float, LiveRun]] = {}  # the mark, and the run that earned it
        self._results: dict[str, ExerciseResult] = {}
        self._shown: dict[str, ExerciseRun] = {}  # the runs that feedback came from
        self._remarks: list[str] = []  # on exercises that passed
        self._spent: dict[str, float] = defaultdict(float)

    def mark(
        self, keys: list[AnswerKey], notes: list[str], finder: LineFinder | None = None
    ) -> list[ExerciseResult]:
        """Adds to `notes`, which are for the student."""
        with closing(self._new_client(True)) as client:
            try:
                opened = client.outline([key.plan.targets for key in keys])
            except (GraderFault, OSError) as error:
                return [_fault(key, error) for key in keys]
            self._outlines = {key.name: each for key, each in zip(keys, opened.outlines)}
            self._only_defines = opened.only_defines
            # Slices go first: they leave the worker as good as new, and a whole program does not.
            for deepest in (Depth.SLICE, Depth.FULL):
                for key in self._unfinished(keys):
                    with self._turn(key, client):
                        self._run_unaided(key, client, deepest)
            for key in self._unfinished(keys):
                with self._turn(key, client):
                    self._settle_mark(key, client)
        # The marks are settled. No worker from here on has seen a scored case.
        with closing(self._new_client(False)) as client:
            for key in self._unfinished(keys):
                with self._turn(key, client):
                    self._explain(key, client)
            for name, shown in self._to_search() if finder else ():
                client.deadline = time.monotonic() + self._rules.patience - self._spent[name]
                with suppress(Exception):  # a search that breaks costs only its line
                    assert finder
                    finder.add_suspects(self._results, self._outlines, shown, client)
        results = [self._results[key.name] for key in keys]
        for index, (key, result) in enumerate(zip(keys, results)):
            add_remarks(result, self._outlines[key.name], self._rules.assigned, notes)
            if key.unscored:  # a kit says this in its own way
                notes += inherited_faults(result, self._outlines[key.name], results[:index])
        notes += self._remarks
        return results

    def _to_search(self) -> list[tuple[str, ExerciseRun]]:
        tried = [n for n in self._shown if self._results[n].status is not Status.NOT_STARTED]
        if tried and self._rules.first_only:  # the fault may lie in a helper that it calls
            tried = [n for n in tried if n == tried[0] or n in self._outlines[tried[0]].reads]
        return [(name, self._shown[name]) for name in tried]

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
        if not self._outlines[key.name].self_contained:
            client.disturb()
        self._spent[key.name] += time.monotonic() - start

    def _run_unaided(self, key: AnswerKey, client: WorkerClient, deepest: Depth) -> None:
        """One that calls a faulty prerequisite gets only a glance, as follow-through comes next."""
        outline, faulty = self._outlines[key.name], self._faulty_prerequisites(key)
        self._slipped.add(key.name)
        if outline.stub and outline.self_contained:
            self._results[key.name] = outcome.unmarked(key, Status.NOT_STARTED)
        elif not faulty:
            self._try(key, client, (), deepest)
        elif self._hanging.intersection(faulty):
            self._hanging.add(key.name)
        elif key.name not in self._glanced:
            for load in islice(self._loads(key, (), deepest), 1):
                self._glanced.add(key.name)
                self._finish_if_passed(glance(key, client, load, outline))

    def _loads(self, key: AnswerKey, answered: tuple[str, ...], deepest: Depth) -> Iterator[Load]:
        """The ways to load its code that are left to try, the cheapest first."""
        self_contained = self._outlines[key.name].self_contained
        for depth in Depth:
            tried = [run for run in self._runs[key.name] if run.load.answered == answered]
            is_useful = {
                Depth.SLICE: self_contained,
                # Another statement may set up a library, as `np.seterr` does.
                Depth.BRIEF: not (self_contained and self._only_defines),
                Depth.FULL: not self_contained and any(run.partly_loaded for run in tried),
            }
            if is_useful[depth] and depth <= deepest and all(r.load.depth < depth for r in tried):
                yield replace(key.load, depth=depth, answered=answered)

    def _try(
        self, key: AnswerKey, client: WorkerClient, answered: tuple[str, ...], deepest: Depth
    ) -> bool:
        """Whether it passes."""
        for load in self._loads(key, answered, deepest):
            run = fair_run(key, client, load, self._outlines[key.name])
            self._finish_if_passed(run)
            if run.record.passes:
                return True
            self._runs[key.name].append(run)
        return False

    def _finish_if_passed(self, run: LiveRun) -> None:
        key, answered = run.key, run.load.answered
        if not run.passes:
            if run.ended(Status.TIMED_OUT) and not answered:
                self._hanging.add(key.name)
            return
        result = self._results[key.name] = outcome.passed(key)
        result.followed_through = list(answered)
        result.output = "" if key.unscored else run.printed_by(key.first_call)
        if run.remark and not key.unscored:
            self._remarks.append(f"{key.name}: {run.remark}")
        # An error within this exercise's tolerance may exceed that of one which calls it.
        inexact = any(place < key.plan.ordinary for place in run.differing)
        if not answered and not (inexact and key.exercise.is_unique):
            self._slipped.discard(key.name)

    def _settle_mark(self, key: AnswerKey, client: WorkerClient) -> None:
        """One slip costs once: faulty prerequisites are answered, and the better mark counts."""
        answered = self._faulty_prerequisites(key)
        if answered and self._try(key, client, answered, Depth.FULL):
            return
        if self._try(key, client, (), Depth.FULL):
            return
        scored = [(score_of(run.record), run) for run in self._runs[key.name]]
        if key.exercise.cache_from in answered:
            # The backward pass may expect a cache of another form than the reference's, so that
            # run counts only if it earns over half.
            half = WRONG_AT_MOST * key.points
            scored = [each for each in scored if each[0] > half or not each[1].load.answered]
        # Among equal marks, the run with follow-through shows this exercise's own mistake.
        self._best[key.name] = max(scored, key=lambda each: (each[0], bool(each[1].load.answered)))
        if not key.unscored:  # a kit hides nothing
            self._explain(key, client)

    def _faulty_prerequisites(self, key: AnswerKey) -> tuple[str, ...]:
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
        return key.exercise.with_partners(faulty) if self._rules.follow_through else ()

    def _explain(self, key: AnswerKey, client: WorkerClient) -> None:
        score, run = self._best[key.name]
        if self._outlines[key.name].stub and not score:
            self._results[key.name] = outcome.unmarked(key, Status.NOT_STARTED)
            return
        try:
            live = _run_to_show(key.unscored, client, run) if key.unscored else run
            shown = self._shown[key.name] = examined(run.record, live, self._rules.shrink)
            result = outcome.failed(run.record, score, shown)
        except (GraderFault, OSError):
            raise  # the machine failed, so the submission is tried again
        except Exception as error:
            result = outcome.unexplained(run.record, score)
            result.message = f"The grader could not explain this mark ({type(error).__name__})."
        result.followed_through = list(run.load.answered)
        self._results[key.name] = result


def _run_to_show(unscored: AnswerKey, client: WorkerClient, scored: LiveRun) -> LiveRun:
    if not client.is_clean_for(scored.load):
        client.close()
    hang = limits = None
    if scored.ended(Status.TIMED_OUT):
        hang, limits = scored.stop, Limits(cpu=_TO_FIND_A_HANG, wall=_TO_FIND_A_HANG)
        if len(scored.results):
            share, whole = _TO_FIND_A_LATER_HANG, client.limits
            limits = Limits(cpu=share * whole.cpu, wall=share * whole.wall)
    return LiveRun(unscored, client, scored.load, hang, limits)


def _fault(key: AnswerKey, error: Exception) -> ExerciseResult:
    detail = str(error) if isinstance(error, GraderFault | OSError) else type(error).__name__
    message = f"The grader failed here ({detail}). This is not your mark."
    return outcome.unmarked(key, Status.GRADER_FAULT, message)
