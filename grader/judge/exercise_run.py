"""One student's attempt at one exercise: makes the calls, and holds what came back."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from grader.judge.answer_key import AnswerKey
from grader.judge.bulk import differing
from grader.results.model import Status
from grader.sandbox import messages as m
from grader.sandbox.candidate import Candidate
from grader.sandbox.supervisor import MALFORMED, Stopped
from grader.source.code import Location
from grader.values.arguments import encode
from grader.values.outputs import Malformed, OutputReader, Outputs, Raised


@dataclass
class NoResult(Exception):
    """A call gave nothing to judge."""

    status: Status
    message: str
    location: Location | None = None


class ExerciseRun:
    def __init__(self, key: AnswerKey, candidate: Candidate) -> None:
        self.key = key
        self.stop: NoResult | None = None  # why calls ceased before the end
        self.unloadable: m.Unloadable | None = None
        self.printed = ""
        self.verdicts: dict[str, Any] = {}  # by check, so that none runs twice
        self._candidate = candidate
        self._limits = candidate.limits
        self._live_calls = 0
        self._last = key.expected  # a reply mostly has the layout of the one before
        total, ordinary = len(key.plan.calls), key.plan.ordinary
        reply = self._run(total)
        if reply is None and ordinary < total:
            reply = self._run(ordinary)  # the crash may lie in an edge case alone
        self._reply, self.results = reply or (m.Ran(Outputs()), OutputReader(Outputs()))
        self.differing = {*differing(self.results, key.expected), *range(len(self.results), total)}

    def result(self, place: int) -> Any:
        """The result of a call in the batch. Raises `NoResult` where there is none."""
        return self._take(self.results, place)

    def call(self, call: bytes) -> Any:
        """Makes one more call now."""
        if self.stop:
            raise self.stop
        self._live_calls += 1
        reply = self._run([call], offset=len(self.key.plan.calls) + self._live_calls)
        return self._take(reply[1] if reply else None, 0)

    def count_lines(self, calls: list[bytes]) -> list[int]:
        reply = None if self.stop else self._run(calls, count_lines=True)
        for place in range(len(calls)):
            self._take(reply[1] if reply else None, place)
        return reply[0].lines if reply else []

    @cached_property
    def changed(self) -> list[tuple[int, int, Any]]:
        """Call, argument and new value, for each argument that was written to."""
        if not self._reply.changed:
            return []
        try:
            values = OutputReader(self._reply.changed_to)
        except Malformed:
            values = None
        if values is None or any(layout is False for layout in values.layouts):
            return [(0, 0, None)]
        places = self._reply.changed[: len(values)]
        calls = range(len(self.key.plan.calls))
        return [(call, arg, values[i]) for i, (call, arg) in enumerate(places) if call in calls]

    @cached_property
    def probed(self) -> OutputReader | None:
        """Results of the probes and of the first once more, all with one seed."""
        calls = self.key.plan.probes.calls
        return self._aside(calls + calls[:1])

    def with_defaults_given(self, place: int) -> Any:
        """The result of a call in the batch, made again with no argument left out."""
        call = encode(self.key.arguments(self.key.plan.calls[place]))
        return self._take(self._aside([call], place), 0)

    def as_a_first_call(self, place: int) -> Any:
        """The result of a call in the batch, made again in a new namespace."""
        return self._take(self._aside([self.key.plan.calls[place]], place, afresh=True), 0)

    def _aside(self, calls: list[bytes], offset: int = 0, **options: bool) -> OutputReader | None:
        """Calls that no check makes, so that what they print or suffer is not reported."""
        stop, printed = self.stop, self.printed
        reply = self._run(calls, offset, same_seed=True, **options)
        self.stop, self.printed = stop, printed
        return reply[1] if reply and len(reply[1]) == len(calls) else None

    def _take(self, results: OutputReader | None, place: int) -> Any:
        if results is None or place >= len(results):
            raise self.stop or NoResult(Status.CRASHED, MALFORMED)
        result = results[place]
        if isinstance(result, Raised):
            raise NoResult(Status.RAISED, result.message[:1000], result.location)
        return result

    def _run(
        self, calls: list[bytes] | int, offset: int = 0, **options: Any
    ) -> tuple[m.Ran, OutputReader] | None:
        request = m.Run(self.key.name, calls, self.key.plan.seed + offset, **options)
        try:
            reply, overrun = self._candidate.run(request)
            results = self._last = OutputReader(reply.outputs, self._last)
            asked = calls if isinstance(calls, int) else len(calls)
            excused = reply.cut_short or reply.unloadable
            if len(results) > asked or (len(results) < asked and not excused):
                raise Malformed
        except Stopped as stopped:
            self.stop = NoResult(stopped.status, str(stopped))
            return None
        except Malformed:
            self._candidate.close()
            self.stop = NoResult(Status.CRASHED, MALFORMED)
            return None
        self.printed = (self.printed + reply.printed)[: self._limits.output + 20]
        self.unloadable = self.unloadable or reply.unloadable
        if reply.cut_short:
            self.stop = self._explain_stop(reply.cut_short, overrun)
        return reply, results

    def _explain_stop(self, error: Raised, overrun: str | None) -> NoResult:
        if overrun:
            noisy = len(self.printed) > self._limits.output
            advice = " Printing this much takes time too." if noisy else ""
            return NoResult(Status.TIMED_OUT, overrun + advice, error.location)
        if error.kind == "MemoryError":
            message = (
                f"Your code asked for more than the {self._limits.memory} MiB of memory it has."
            )
            return NoResult(Status.CRASHED, message, error.location)
        return NoResult(Status.RAISED, error.message[:1000], error.location)
