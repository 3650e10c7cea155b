"""Turns a new worker over to a runner, for the rest of its life."""

import linecache
import os
import shutil
import signal
import socket
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from itertools import islice
from pathlib import Path
from types import FrameType

from msgspec import msgpack

from grader.data.source.code import Location
from grader.data.values.arguments import seed_globals
from grader.worker.protocol import suites as s
from grader.worker.protocol.frames import frame, receive
from grader.worker.runtime import files
from grader.worker.runtime.pools import replace_pools
from grader.worker.runtime.streams import Printed
from grader.worker.runtime.suites.guard import Guard, decoy
from grader.worker.runtime.suites.relay import Relay, random_state, set_random_state
from grader.worker.runtime.suites.replies import Replier

# Students may import these where they are installed, as they could under the course's own tool.
ALSO_READABLE = ["matplotlib", "pandas", "scipy", "seaborn", "sklearn", "sympy", "tqdm"]
ALSO_READABLE += ["typing_extensions"]
_LONGEST = 2000  # characters of a message
_MOST_LINKS = 200  # a folder with more files and no code is linked as a whole
_SMALL = 64 << 10  # such a file is copied, so that a test may write to it


class OutOfTime(BaseException):
    """Raised in the running code when its time limit has passed."""


class Link:
    """All that a runner needs of the engine."""

    decoy = staticmethod(decoy)

    def __init__(self, channel: socket.socket, job: s.Job) -> None:
        self._channel, self._job = channel, job
        self._random = b""
        self._is_running = False
        self.root = Path.cwd()
        self.printed = Printed(job.output_limit)
        self.guard = Guard(lambda evidence: self.send(s.Sign(evidence)))
        self.relay = Relay(self._ask, job.is_trial)
        self._own = {str(self.root / path): path for path in job.work}
        for filename in self._own:
            self.guard.own(filename)

    def step(self, name: str) -> bool:
        """Begins work that is no test, such as loading a file. False if it is to be skipped."""
        self.relay.begin("")
        self.send(s.Started(name, is_test=False))
        self._is_running = True
        return name not in self._job.skipped

    def start(self, test: str) -> None:
        self.relay.begin(test)
        with suppress(Exception):  # the state came from a student's worker
            set_random_state(self._job.random.get(test, b""))
        before, self._random = self._random, random_state()
        self.send(s.Started(test, random=self._random * (self._random != before)))
        self._is_running = True

    def report(self, verdict: s.Verdict) -> None:
        if self._job.role == "together":
            self.guard.check()
        self._is_running = False
        self.relay.end()
        if self.relay.spoiled:
            verdict = s.Verdict(verdict.test, "skipped", message=self.relay.spoiled)
        verdict.message = _sendable(verdict.message, _LONGEST)
        verdict.printed = _sendable(verdict.printed, self._job.output_limit)
        self.send(verdict)

    def describe(self, error: BaseException) -> tuple[str, Location | None]:
        """Its text, and the deepest line in the student's files."""
        places = [(at.f_code.co_filename, line, at.f_code.co_name) for at, line in _frames(error)]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno or 1, ""))
        location = None
        for file, line, function in (place for place in places if place[0] in self._own):
            text = linecache.getline(file, line).strip()[:_LONGEST]
            location = Location(self._own[file], line, None, text, function.replace("<module>", ""))
        try:
            text = error.msg if isinstance(error, SyntaxError) else str(error)
        except Exception:
            text = ""
        text = text[:_LONGEST].strip().replace(f"{self.root}{os.sep}", "")
        if not (isinstance(error, AssertionError) and text):
            text = f"{type(error).__name__}: {text}".removesuffix(": ")
        return text, location

    def send(self, message: s.FromSuite) -> None:
        self._channel.sendall(frame(message))

    def interrupt(self, number: int, at: FrameType | None) -> None:
        if self._is_running:
            raise OutOfTime

    def _ask(self, call: s.Call) -> s.Reply:
        self.send(call)
        return msgpack.decode(receive(self._channel), type=s.Reply)


def serve_suite(channel: socket.socket, job: s.Job, course: Path | None) -> None:
    """`course` holds the author's files. The student's are written over them."""
    if course:
        _mirror(course, Path.cwd())
    for path, content in job.work.items():
        with files.unless_misnamed():
            place = files.folder_for(Path.cwd(), path) / Path(path).name
            place.unlink(missing_ok=True)
            place.write_bytes(content)
    sys.dont_write_bytecode = True
    if any(b"multiprocessing" in each or b"concurrent" in each for each in job.work.values()):
        replace_pools()
    runner, link = import_module(job.runner), Link(channel, job)
    if sys.platform != "win32":
        signal.signal(signal.SIGXCPU, link.interrupt)
    seed_globals(job.seed)
    if job.role == "answer":
        replier = Replier(runner.answers(job, link))
        with suppress(EOFError):
            while True:
                calls = msgpack.decode(receive(channel), type=s.Calls).calls
                link.send(s.Replies([replier.reply_to(call, len(calls) == 1) for call in calls]))
        return
    if job.role == "together":
        link.guard.begin()
        for path in job.protected:
            link.guard.watch(Path(path).read_text("utf-8", "replace"), str(link.root / path))
    problem = runner.run(job, link)
    if job.role == "together":
        link.guard.check(last=True)
    link.send(s.Finished(_sendable(problem or "", _LONGEST)))
    with suppress(EOFError):
        receive(channel)


def _mirror(source: Path, place: Path) -> None:
    """Code is copied, because a test finds its neighbours through its own real path."""
    for entry in source.iterdir():
        target = place / entry.name
        if entry.is_dir():
            inside = list(islice(entry.rglob("*"), _MOST_LINKS))
            if len(inside) < _MOST_LINKS or any(each.suffix == ".py" for each in inside):
                target.mkdir()
                _mirror(entry, target)
                continue
        elif entry.suffix == ".py" or entry.stat().st_size < _SMALL:
            shutil.copyfile(entry, target)
            continue
        files.link(entry, target)


def _frames(error: BaseException) -> list[tuple[FrameType, int]]:
    return [(at, line or 1) for at, line in traceback.walk_tb(error.__traceback__)]


def _sendable(text: str, longest: int) -> str:
    return text[:longest].encode(errors="replace").decode()
