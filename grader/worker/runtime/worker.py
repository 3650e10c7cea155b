"""The loop inside a worker. It holds one program: a student's, or the reference."""

import random
import signal
import socket
import sys
import warnings
from collections.abc import Callable
from itertools import count
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
import numpy.ma  # numpy would load it late, again in every worker
import numpy.random
from msgspec import msgpack

from grader.data.libraries.forbidden import without
from grader.data.values.arguments import seed_globals
from grader.data.values.operations import Objects
from grader.data.values.outputs import Outputs, Raised
from grader.worker.protocol import messages as m
from grader.worker.protocol.frames import frame, receive
from grader.worker.protocol.suites import Job
from grader.worker.runtime import stand_ins
from grader.worker.runtime.batch import Batch
from grader.worker.runtime.clock import Clock, Overslept
from grader.worker.runtime.files import lay_out
from grader.worker.runtime.importer import ON_FIRST_IMPORT
from grader.worker.runtime.pools import replace_pools
from grader.worker.runtime.probe import try_to_escape
from grader.worker.runtime.program import LoadError, Program
from grader.worker.runtime.streams import Printed
from grader.worker.runtime.stuck import places_of
from grader.worker.runtime.suites.serve import serve_suite
from grader.worker.runtime.tracing import StepCounter
from grader.worker.runtime.trials import StatementEditor, editable

_RECURSION_LIMIT = 3000  # as in Jupyter
_decode = msgpack.Decoder(m.ToWorker).decode
_decode_answer = msgpack.Decoder(m.Answer).decode


def prepare_interpreter() -> None:
    """Settings for every worker: warnings cost nothing, and unseeded generators repeat."""
    warnings.simplefilter("ignore")
    sys.argv[:] = [""]  # for a student's argparse
    sys.breakpointhook = lambda *args, **keywords: None
    ON_FIRST_IMPORT.update(multiprocessing=replace_pools, concurrent=replace_pools)
    sys.setrecursionlimit(_RECURSION_LIMIT)
    vars(np.random.bit_generator)["randbits"] = random.getrandbits


class Worker:
    """It starts in an empty scratch folder. `data` is the assignment's folder of data."""

    def __init__(self, channel: socket.socket, data: Path | None) -> None:
        self._channel, self._data = channel, data
        self._load: m.Load | None = None  # the last one that was completed
        self._running = False
        self._known_places: set[str] = set()
        self._calls: list[bytes] = []  # the present batch
        self._calls_begun = 0

    def serve(self) -> None:
        if sys.platform != "win32":
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.signal(signal.SIGXCPU, self._interrupt)
        while True:
            try:
                request = _decode(receive(self._channel))
            except EOFError:
                return None
            if isinstance(request, Job):
                return serve_suite(self._channel, request, self._data)
            self._send(self._handle(request))

    def _handle(self, request: m.ToWorker) -> m.FromWorker:
        match request:
            case m.Run():
                return self._run(request)
            case m.Open():
                return self._open(request)
            case m.Locate():
                return m.Located(editable(self._program, request))
            case m.Ask():
                alone = self._program.slice((request.exercise,), ()).is_self_contained
                load = m.Load((request.exercise,), m.Depth.SLICE if alone else m.Depth.FULL)
                return stand_ins.answer(self._program.load(load), request)
        assert isinstance(request, m.CheckSandbox)
        return m.SandboxChecked(try_to_escape(request.canary))

    def _send(self, message: object) -> None:
        self._channel.sendall(frame(message))

    def _interrupt(self, number: int, at: FrameType | None) -> None:
        """The grader's time limit. Raising here finds the student's line."""
        if not self._running:
            return
        known, self._known_places = self._known_places, set()
        call = self._calls[self._calls_begun - 1] if self._calls_begun > 1 else b""
        places = places_of(at, self._program.modules.blocks, call)
        if not known or known.intersection(places):
            self._running, self._reply.stuck_at = False, places
            raise KeyboardInterrupt

    def _open(self, request: m.Open) -> m.Opened:
        self._output_limit = request.output_limit
        packages = {name.partition(".")[0] for name in request.allowed}
        self._program = Program(request.code, packages, lay_out(request.code, self._data))
        source = "".join(block.text for block in self._program.modules.blocks.values())
        self._clock = Clock(source, request.sleep_limit)
        outlines = [self._program.outline(targets) for targets in request.outline]
        return m.Opened(outlines, self._program.only_defines)

    def _run(self, request: m.Run) -> m.Ran:
        batch, reply = Batch(request.calls, request.watch), m.Ran(Outputs())
        self._reply, self._known_places, self._calls_begun = reply, set(request.stuck_at), 0
        self._calls = request.calls
        self._clock.restart_limit()
        try:
            self._running = True
            if request.afresh or request.load != self._load:
                self._prepare(request)
            perform: Callable[[Any], Any] = without(request.load.forbidden, self._perform)
            if request.count_steps:
                perform = counter = StepCounter(perform, self._program.namespace.spaces)
                reply.steps = counter.counts
            # Seeding takes as long as a call, so code that draws nothing goes without.
            seeds = count(request.seed, 0 if request.same_seed else 1) if self._random else None
            if request.trial:
                self._editor.try_out(request.trial, batch, reply, bool(seeds))
            else:
                is_edited = request.load.patch and not request.count_steps
                batch.run(
                    self._editor.bounded(perform) if is_edited else perform, self._describe, seeds
                )
            self._running = False
        except LoadError as error:
            self._running = False
            reply.unloadable = error.reason
        except BaseException as error:
            self._running = False
            reply.cut_short, reply.overslept = self._describe(error), type(error) is Overslept
        batch.report(reply)
        reply.printed = self._printed.take()
        reply.partly_loaded = self._program.namespace.partly_loaded
        return reply

    def _perform(self, call: Any) -> Any:
        self._calls_begun += 1
        return self._objects.perform(call)

    def _prepare(self, request: m.Run) -> None:
        load, self._load = request.load, None
        self._printed = Printed(self._output_limit)
        self._random = load.depth or self._program.slice(load.targets, load.answered).may_be_random
        if self._random:
            seed_globals(0)
        if load.own_time:
            self._clock.use_own_time()
        if request.afresh or load.own_time:
            self._program.forget()
        self._editor = StatementEditor(self._program, load)
        answered = {name: stand_ins.StandIn(name, self._ask) for name in load.answered}
        try:
            with self._editor.patched():
                target = self._program.load(load, answered, request.skipped, self._announce)
        except LoadError:
            self._end_loading(load)
            raise
        self._end_loading(load)
        function = (lambda: target) if load.is_value else target
        self._objects = Objects(function, self._program.namespace.find, load.calling)
        self._load = load

    def _end_loading(self, load: m.Load) -> None:
        if load.depth is not m.Depth.SLICE:
            self._printed = Printed(self._output_limit)  # a demo's prints belong to no exercise
            self._announce(None)

    def _announce(self, statement: str | None) -> None:
        self._clock.restart_limit()
        self._send(m.Reached(statement))

    def _describe(self, error: BaseException) -> Raised:
        kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
        return Raised(kind, *self._program.describe(error))

    def _ask(self, ask: m.Ask) -> m.Answer:
        self._send(ask)
        return _decode_answer(receive(self._channel))
