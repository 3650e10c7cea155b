"""Makes calls to one student's code, in as many workers as its crashes call for."""

import math
from collections import defaultdict
from collections.abc import Collection
from functools import partial
from typing import Protocol

from msgspec.structs import replace

from grader.data.results.model import Status
from grader.data.source.code import Code
from grader.errors import GraderFault
from grader.limits import PREREQUISITE_BYTES, PREREQUISITE_CALLS, RELAY_SECONDS, Limits
from grader.worker.isolation.launcher import Launcher
from grader.worker.isolation.supervisor import MALFORMED, OVERRAN, Stopped, Supervisor
from grader.worker.protocol import messages as m

_PARSING = Limits(cpu=300, wall=300)  # the grader's own work, and no student's
_BRIEF_SHARE = 1 / 8  # of the CPU limit, for one statement of a brief load
_LOADING_SHARE = 5  # times the CPU limit, for all statements of a load together
_MOST_SKIPPED = 6  # statements, after which only the slice is loaded


class Answerer(Protocol):
    def answer(self, ask: m.Ask, deadline: float) -> tuple[m.Answer, float]: ...


class WorkerClient:
    """Keeps its worker from call to call. `close` ends it, and the next call starts another."""

    def __init__(
        self,
        launcher: Launcher,
        code: Code,
        allowed: tuple[str, ...],
        limits: Limits,
        answerer: Answerer | None = None,
    ) -> None:
        self.limits = limits
        self.deadline = math.inf  # on the monotonic clock
        self._launcher, self._answerer = launcher, answerer
        self._open = m.Open(code, allowed, limits.output, sleep_limit=limits.wall)
        self._worker: Supervisor | None = None
        self._skipped: dict[m.Depth, list[str]] = defaultdict(list)
        self._given_up: set[m.Depth] = set()  # for these, only the slice is loaded
        self._load: m.Load | None = None  # the one that the clock is running for
        self._told: set[str] = set()  # prerequisites whose answers this worker has seen
        # The depth and the answered prerequisites, once this worker has run the whole program.
        self._whole: tuple[m.Depth, tuple[str, ...]] | None = None
        self._is_disturbed = False  # its code may have changed what later exercises use
        self._stuck: dict[str, str] = {}  # places that used up a limit, and its activity
        self._early = math.inf
        self._statement: str | None = None  # the top-level statement that is running
        self._loading_left: float | None = None  # seconds; None when no statement is expected

    @property
    def is_used(self) -> bool:
        """Whether student code has run in the present worker."""
        return bool(self._worker and self._worker.alive and self._load)

    def is_clean_for(self, load: m.Load) -> bool:
        """Whether the present worker would give what a new one gives."""
        is_same = self._whole in (None, (load.depth, load.answered))
        return not self.is_used or (is_same and not self._is_disturbed)

    def disturb(self) -> None:
        """Says that calls were made which could change what a whole program has set up."""
        self._is_disturbed |= self._whole is not None

    def outline(self, exercises: list[tuple[str, ...]]) -> m.Opened:
        """Parses the code. None of it has run yet, so the reply can be believed."""
        return self._start(replace(self._open, outline=exercises))

    def run(
        self,
        request: m.Run,
        may_know: Collection[str] = (),
        limits: Limits | None = None,
        early: float = math.inf,
    ) -> tuple[m.Ran, str | None]:
        """Also returns the activity, such as "computing", whose limit cut the calls short.

        The worker has seen answers of no other prerequisites than `may_know`. A top-level
        statement that crashes or passes a limit is skipped from then on. Code that is stuck where
        it was stuck before is stopped after the share `early` of its limit.
        """
        self._early = early if self._stuck else math.inf
        request.stuck_at = list(self._stuck) if self._early < 1 else []
        if not self._told.issubset(may_know):
            self.close()
        depth = request.load.depth
        request.skipped = skipped = self._skipped[depth]
        while True:
            if depth in self._given_up:
                request.load = replace(request.load, depth=m.Depth.SLICE)
            try:
                worker = self.living_worker()
                self._is_disturbed = not self.is_clean_for(request.load)
                if request.afresh:
                    self.disturb()
                self._whole = self._whole or ((depth, request.load.answered) if depth else None)
                reply, overrun = self._exchange(worker, request, limits or self.limits)
                reply.partly_loaded |= bool(skipped)
                return reply, overrun
            except Stopped:
                if self._statement is None:
                    raise
                skipped.append(self._statement)
                if len(skipped) > _MOST_SKIPPED or (self._loading_left or 0) < 0:
                    self._given_up.add(depth)

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def living_worker(self) -> Supervisor:
        if not (self._worker and self._worker.alive):
            self._start(self._open)
        assert self._worker
        self._worker.deadline = self.deadline
        return self._worker

    def _start(self, request: m.Open) -> m.Opened:
        self._worker = Supervisor(self._launcher.launch(), _PARSING)
        self._load, self._told, self._whole = None, set(), None
        try:
            return self._worker.request(request, m.Opened)
        except Stopped as stopped:
            raise GraderFault("the submitted files could not be opened") from stopped

    def _exchange(
        self, worker: Supervisor, request: m.Run, limits: Limits
    ) -> tuple[m.Ran, str | None]:
        load = request.load
        self._statement = self._loading_left = None
        if request.afresh or load != self._load:
            self._load, self._asked = load, 0
            self._told.update(load.answered)
            self._loading_left = _LOADING_SHARE * self.limits.cpu if load.depth else None
            worker.restart_clock(limits)
        elif request.watch:  # each batch has a whole limit
            self._asked = 0
            worker.restart_clock(limits)
        worker.early = math.inf if self._loading_left else self._early
        reply = worker.request(request, m.Ran, partial(self._meanwhile, worker, load, limits))
        if request.watch:
            worker.check_scratch()
        if reply.cut_short and self._statement is not None:
            worker.stop(Status.TIMED_OUT, OVERRAN)
        if reply.cut_short or worker.overrun:
            worker.close()
        if worker.overrun:
            self._stuck.update(dict.fromkeys(reply.stuck_at, worker.overrun))
        if reply.overslept:
            return reply, "sleeping"
        known = (self._stuck[place] for place in reply.stuck_at if place in self._stuck)
        return reply, worker.overrun or next(known, None)

    def _meanwhile(
        self, worker: Supervisor, load: m.Load, limits: Limits, message: m.Ask | m.Reached
    ) -> m.Answer | None:
        if isinstance(message, m.Ask):
            return self._relay(worker, load, message)
        if self._loading_left is None:
            worker.stop(Status.CRASHED, MALFORMED)
        self._loading_left -= worker.cpu_used() + worker.slept * self.limits.cpu / self.limits.wall
        if worker.overrun or self._loading_left < 0:
            worker.stop(Status.TIMED_OUT, OVERRAN)
        self._statement = message.statement
        if message.statement is None:
            self._loading_left, self._asked = None, 0
        elif load.depth is m.Depth.BRIEF:
            seconds = self.limits.cpu * _BRIEF_SHARE
            limits = Limits(cpu=seconds, wall=seconds)
        else:
            limits = self.limits
        worker.restart_clock(limits, self._early if message.statement is None else math.inf)
        return None

    def _relay(self, worker: Supervisor, load: m.Load, ask: m.Ask) -> m.Answer:
        self._asked += 1
        if self._answerer is None or ask.exercise not in load.answered:
            worker.stop(Status.CRASHED, "Your code asked the grader for an answer.")
        if self._asked > PREREQUISITE_CALLS or len(ask.arguments) > PREREQUISITE_BYTES:
            worker.stop(Status.TIMED_OUT, f"Too many or too large calls to {ask.exercise}.")
        try:
            answer, seconds = self._answerer.answer(ask, self.deadline)
        except Stopped as stopped:
            worker.stop(stopped.status, f"A call to {ask.exercise} could not be answered.")
        worker.charge(seconds - RELAY_SECONDS)
        return answer
