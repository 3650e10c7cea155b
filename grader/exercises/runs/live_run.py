"""Makes the calls of one exercise in a worker: its batch, and those that its checks ask for."""

import math
from functools import cached_property
from typing import Any

from grader.data.results.model import Status
from grader.data.source.code import Location
from grader.data.values.arguments import encode
from grader.data.values.outputs import Malformed, OutputReader, Outputs, Raised
from grader.exercises.checks.check_plan import CheckPlan, FailedCase, NoResult
from grader.exercises.checks.exceptions import as_exception
from grader.exercises.runs.answer_key import AnswerKey
from grader.exercises.runs.bulk import differing
from grader.exercises.runs.exercise_run import ExerciseRun
from grader.limits import Limits
from grader.worker.isolation.supervisor import MALFORMED, Stopped
from grader.worker.isolation.worker_client import WorkerClient
from grader.worker.protocol import messages as m


class LiveRun:
    """Making one runs the whole batch. An author's check may make more calls as it judges.

    `hang` is how another run of this code timed out. This one then waits only for `limits`, to
    find the line.
    """

    def __init__(
        self,
        key: AnswerKey,
        client: WorkerClient,
        load: m.Load,
        hang: NoResult | None = None,
        limits: Limits | None = None,
        afresh: bool = False,
    ) -> None:
        self.key, self.load = key, load
        self.stop: NoResult | None = None  # why calls ceased before the end
        self.unloadable: m.Unloadable | None = None
        self.printed = self.remark = ""
        self._client, self._hang, self._limits = client, hang, limits
        self._verdicts: dict[str, FailedCase | None] = {}  # so that no check runs twice
        self._live_calls = 0
        self._last = key.expected  # a reply mostly has the layout of the one before
        total, ordinary, long = len(key.calls), key.plan.ordinary, key.long_calls
        reply = self._run(key.calls, watch=True, afresh=afresh)
        if reply is None and ordinary < total:
            # The worker is lost, with its results. The cause may lie in an edge case alone.
            reply = self._run(key.calls[:ordinary], watch=True)
            if reply and len(reply[1]) == ordinary and long:
                reply = self._run(key.calls[: min(long)], watch=True) or reply
        self._reply, results = reply or (m.Ran(Outputs()), OutputReader(Outputs()))
        self.results, places = results.reshaped(key.expected.layouts)
        if self.ended(Status.TIMED_OUT) and len(results) in long:
            # The author never asked for such sizes, so being slow at them costs nothing.
            self.stop, total = None, len(results)
        self.reshaped = {place: results[place] for place in places}
        self.differing = {*differing(self.results, key.expected), *range(len(results), total)}
        self.overwritten, self.partly_loaded = self._reply.overwritten, self._reply.partly_loaded

    @cached_property
    def record(self) -> ExerciseRun:
        """Makes the last calls that a mark can need."""
        failures = [] if self.unloadable else self.failures
        earning = sum(check.earns_credit for check in self.key.plan.checks)
        # The probes decide whether a wrong answer keeps the credit for the checks that it passes.
        has_credit = sum(failure.check.earns_credit for failure in failures) < earning
        is_wrong = any(failure.case.ordinary for failure in failures)
        probed = self.probed if is_wrong and has_credit and self.key.plan.probes.calls else None
        return ExerciseRun(
            self.key,
            self.load,
            self.results,
            self.differing,
            self.reshaped,
            self.changed,
            self.stop,
            self.unloadable,
            failures,
            probed,
        )

    def ended(self, status: Status) -> bool:
        return self.stop is not None and self.stop.status is status

    @cached_property
    def passes(self) -> bool:
        """Stops at the first failure."""
        return not (self.unloadable or any(map(self._failure_of, self.key.plan.checks)))

    @cached_property
    def failures(self) -> list[FailedCase]:
        """The first failing case of each check."""
        return list(filter(None, map(self._failure_of, self.key.plan.checks)))

    def result(self, place: int) -> Any:
        """The result of a call in the batch. Raises `NoResult` where there is none."""
        return self._take(self.results, place)

    def call(self, call: bytes, layout: Any) -> Any:
        """Makes one more call now. `layout` is that of the expected result, if known."""
        # A check with points of its own gets a new worker after a crash in another.
        if self.stop and not (self.key.plan.points and self._live_calls):
            raise self.stop
        self._live_calls += 1
        reply = self._run([call], offset=len(self.key.calls) + self._live_calls)
        return self._take(reply[1].reshaped([layout])[0] if reply else None, 0)

    def count_steps(self, calls: list[bytes]) -> list[int]:
        reply = None if self.stop else self._run(calls, count_steps=True)
        for place in range(len(calls)):
            self._take(reply[1] if reply else None, place)
        return reply[0].steps if reply else []

    @cached_property
    def changed(self) -> list[tuple[int, int, Any]]:
        if not self._reply.changed:
            return []
        try:
            values = OutputReader(self._reply.changed_to)
        except Malformed:
            values = None
        if values is None or any(layout is False for layout in values.layouts):
            return [(0, 0, None)]
        places, calls = self._reply.changed[: len(values)], range(len(self.key.calls))
        return [(call, arg, values[i]) for i, (call, arg) in enumerate(places) if call in calls]

    @cached_property
    def probed(self) -> OutputReader | None:
        """Results of the probe calls, then of the first again to show randomness. One seed."""
        calls = self.key.plan.probes.calls
        return self._aside(calls + calls[:1])[0]

    def with_defaults_given(self, place: int) -> Any:
        """The result of a call in the batch, made again with no argument left out."""
        call = encode(self.key.arguments(self.key.calls[place]))
        return self._take(self._aside([call], place)[0], 0)

    def as_a_first_call(self, place: int) -> Any:
        """The result of a call in the batch, made again in a new namespace."""
        return self._take(self._aside([self.key.calls[place]], place, afresh=True)[0], 0)

    def printed_by(self, call: bytes | None) -> str:
        """What that one call prints. After a limit or a crash, all that was printed."""
        if not self.printed or self.stop or call is None:
            return self.printed
        place = self.key.calls.index(call) if call in self.key.calls else 0
        return self._aside([call], place, afresh=True)[1]

    def _failure_of(self, check: CheckPlan) -> FailedCase | None:
        if check.name not in self._verdicts:
            self._verdicts[check.name] = check.first_failure(self)
        return self._verdicts[check.name]

    def _aside(
        self, calls: list[bytes], offset: int = 0, afresh: bool = False
    ) -> tuple[OutputReader | None, str]:
        """Results and prints of calls that no check makes. What goes wrong is not reported."""
        before, self.printed = (self.stop, self.unloadable, self.printed), ""
        reply = self._run(calls, offset, same_seed=True, afresh=afresh)
        aside = self.printed
        self.stop, self.unloadable, self.printed = before
        return reply[1] if reply and len(reply[1]) == len(calls) else None, aside

    def _take(self, results: OutputReader | None, place: int) -> Any:
        if results is None or place >= len(results):
            raise self.stop or NoResult(Status.CRASHED, MALFORMED)
        result = results[place]
        if isinstance(result, Raised):
            raise as_exception(result)
        return result

    def _run(
        self, calls: list[bytes], offset: int = 0, **options: Any
    ) -> tuple[m.Ran, OutputReader] | None:
        request = m.Run(self.load, calls, self.key.plan.seed + offset, **options)
        # A batch's first call is its smallest. If that one takes twice its share of the limit, on
        # a line that has used up a whole limit before, the batch is not waited for.
        early = 2 / self.key.batch_size if request.watch and len(calls) > 2 else math.inf
        try:
            reply, overrun = self._client.run(request, self.key.exercise.uses, self._limits, early)
            results = self._last = OutputReader(reply.outputs, self._last)
            excused = reply.cut_short or reply.unloadable
            if len(results) > len(calls) or (len(results) < len(calls) and not excused):
                raise Malformed
        except Stopped as stopped:
            overran = stopped.overrun and self._timed_out(stopped.overrun, None)
            self.stop = overran or NoResult(stopped.status, str(stopped))
            return None
        except Malformed:
            self._client.close()
            self.stop = NoResult(Status.CRASHED, MALFORMED)
            return None
        self.printed = (self.printed + reply.printed)[: self._client.limits.output + 20]
        self.unloadable = self.unloadable or reply.unloadable
        if error := reply.cut_short:
            self.stop = self._timed_out(overrun, error.location) if overrun else self._cut(error)
        return reply, results

    def _timed_out(self, activity: str, location: Location | None) -> NoResult:
        if self._hang:  # the short limit of this run proves nothing
            return NoResult(Status.TIMED_OUT, self._hang.message, location)
        limits = self._client.limits
        if activity == "computing":
            message = (
                f"Your code needs more than {limits.cpu:g} s of computing, so it was stopped. "
                "That is for many calls together. Look for a loop that never ends."
            )
        else:
            message = f"Your code needs more than {limits.wall:g} s of sleeping or waiting."
        advice = " Printing this much takes time too." if len(self.printed) > limits.output else ""
        return NoResult(Status.TIMED_OUT, message + advice, location)

    def _cut(self, error: Raised) -> NoResult:
        if error.kind != "MemoryError":
            return NoResult(Status.RAISED, error.message[:1000], error.location)
        memory = self._client.limits.memory
        message = f"Your code asked for more than the {memory} MiB of memory that it has."
        return NoResult(Status.CRASHED, message, error.location)
