"""The loop inside a worker. It holds one student's code and the arguments, and nothing secret."""

import random
import signal
import socket
import sys
import warnings
from collections.abc import Callable, Sequence
from functools import cache, partial
from types import FrameType
from typing import Any

import numpy as np
import numpy.ma  # numpy would load it late, again in every worker
import numpy.random
from msgspec import msgpack

from grader.loading.program import LoadError, Program
from grader.sandbox import messages as m
from grader.sandbox.batch import Batch, counting_lines, seed_globals
from grader.sandbox.frames import frame, receive
from grader.sandbox.probe import try_to_escape
from grader.sandbox.sealed import Sealed, unseal
from grader.sandbox.streams import Printed
from grader.values.arguments import decode, decode_untrusted, encode, invoke
from grader.values.outputs import Outputs, OutputWriter, Raised, outputs_of

_RECURSION_LIMIT = 3000  # as in Jupyter
_decode = msgpack.Decoder(m.ToWorker).decode
_decode_answer = msgpack.Decoder(m.Answer).decode


def quieten() -> None:
    """Settings for every worker: warnings cost nothing, and unseeded generators repeat."""
    warnings.simplefilter("ignore")
    sys.argv[:] = [""]  # for a student's argparse
    sys.setrecursionlimit(_RECURSION_LIMIT)
    vars(np.random.bit_generator)["randbits"] = random.getrandbits


def prepare(preload: m.Preload) -> dict[str, Batch]:
    return {name: Batch(calls) for name, calls in preload.batches.items()}


class Service:
    def __init__(self, channel: socket.socket, batches: dict[str, Batch]) -> None:
        self._channel = channel
        self._batches = batches
        self._loaded: dict[tuple[str, tuple[str, ...]], Callable[..., Any]] = {}
        self._ahead: dict[str, Sealed] = {}
        self._running = False

    def serve(self) -> None:
        signal.signal(signal.SIGINT, self._interrupt)
        while True:
            try:
                request = _decode(receive(self._channel))
            except EOFError:
                return
            if reply := self.handle(request):
                self._send(reply)

    def handle(self, request: m.ToWorker) -> m.FromWorker | None:
        match request:
            case m.Run():
                return self._run(request)
            case m.Open():
                return self._open(request)
            case m.Ask():
                return self._answer(request)
            case m.Probe():
                return m.Probed(try_to_escape(request.canary))
            case m.Preload():
                self._batches = prepare(request)
        return None

    def _send(self, message: object) -> None:
        self._channel.sendall(frame(message))

    def _interrupt(self, number: int, at: FrameType | None) -> None:
        """The grader's time limit. Raising here finds the student's line."""
        if self._running:
            self._running = False
            raise KeyboardInterrupt

    def _open(self, request: m.Open) -> m.Opened:
        self._output_limit = request.output_limit
        packages = {name.partition(".")[0] for name in request.allowed}
        self._program = program = Program(request.code, packages, request.exercises)
        self._survey = cache(program.survey)
        outlines = {}
        for name in request.survey:
            survey = self._survey(name)
            excerpt = program.excerpt(name)
            outlines[name] = m.Outline(
                survey.reads, survey.plain, survey.stub, survey.buries_work, excerpt
            )
        return m.Opened(outlines)

    def _load(self, name: str, answered: tuple[str, ...] = ()) -> Callable[..., Any]:
        if (name, answered) not in self._loaded:
            self._printed = Printed(self._output_limit)
            self._random = self._survey(name).random
            stand_ins = {other: partial(self._ask, other) for other in answered}
            self._loaded = {}  # frees the last exercise's memory first
            if self._random:
                seed_globals(0)
            self._loaded = {(name, answered): self._program.load(name, stand_ins)}
        return self._loaded[name, answered]

    def _run(self, request: m.Run) -> m.Ran:
        if isinstance(request.calls, int):
            batch, count = self._batches[request.exercise].fresh(), request.calls
        else:
            batch, count = Batch(request.calls, watch=False), len(request.calls)
        self._ahead.update(request.ahead)
        if request.afresh:
            self._loaded = {}
        writer = OutputWriter()
        reply = m.Ran(Outputs())
        step = 0 if request.same_seed else 1
        try:
            self._running = True
            function = self._load(request.exercise, request.answered)
            call = (lambda *args: invoke(function, args)) if batch.has_steps else function
            batch.run(
                counting_lines(call, reply.lines) if request.count_lines else call,
                count,
                writer,
                self._describe,
                # Seeding takes as long as a call, so code that draws nothing goes without.
                (lambda index: request.seed + step * index) if self._random else None,
            )
            self._running = False
        except LoadError as error:
            self._running = False
            reply.unloadable = m.Unloadable(error.message, error.location, error.missing)
        except BaseException as error:
            self._running = False
            reply.cut_short = self._describe(error)
        reply.outputs = writer.finish()
        if changed := batch.changed():
            reply.changed = [place for place, _ in changed]
            reply.changed_to = outputs_of(*(value for _, value in changed))
        reply.printed = self._printed.take()
        return reply

    def _describe(self, error: BaseException) -> Raised:
        kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
        return Raised(kind, *self._program.describe(error))

    def _ask(self, name: str, /, *args: Any, **keywords: Any) -> Any:
        arguments = encode([[*args], keywords])
        encoded = unseal(self._ahead.get(name, {}), name, arguments)
        if encoded is None:
            self._send(m.Ask(name, arguments))
            answer = _decode_answer(receive(self._channel))
            if answer.error is not None:
                raise ValueError(f"{name} cannot be called with these arguments ({answer.error})")
            encoded = answer.value
        value, advanced = decode(encoded)
        for ours, theirs in zip(_generators(args, keywords) if advanced else (), advanced):
            ours.bit_generator.state = theirs.bit_generator.state
        return value

    def _answer(self, request: m.Ask) -> m.Answer:
        """In the worker that holds the reference. Only an error's class goes back."""
        try:
            args, keywords = decode_untrusted(request.arguments)
            value = self._load(request.exercise)(*args, **keywords)
            return m.Answer(encode([value, _generators(args, keywords)]))
        except Exception as error:
            return m.Answer(error=type(error).__name__)


def _generators(args: Sequence[Any], keywords: dict[str, Any]) -> list[np.random.Generator]:
    return [arg for arg in (*args, *keywords.values()) if isinstance(arg, np.random.Generator)]
