"""Everything that the grader and a worker say to each other."""

from enum import IntEnum
from typing import Annotated

from msgspec import Meta, Struct

from grader.data.source.code import Code, Excerpt, Location
from grader.data.values.calling import Calling
from grader.data.values.outputs import FEW, Outputs, Raised
from grader.worker.protocol.suites import FromSuite, ToSuite
from grader.worker.protocol.trials import Patch, Place, Survey, Trial

_Label = Annotated[str, Meta(max_length=1000)]


class _Message(Struct, tag=True, array_like=True):
    pass


class Open(_Message):
    """Gives a worker its student's files, which it parses but does not run yet."""

    code: Code
    allowed: tuple[str, ...]
    output_limit: int
    outline: list[tuple[str, ...]] = []  # the targets of each exercise to describe
    sleep_limit: float = 0.0  # seconds that the sleeps of one request may add up to


class CodeOutline(Struct, array_like=True):
    """What an exercise's code shows without being run."""

    reads: frozenset[str]  # the top-level names that it uses, directly or not
    self_contained: bool  # see `Slice.is_self_contained`
    has_branches: bool
    stub: bool
    excerpt: Excerpt | None
    replaced: Location | None  # an earlier answer, which the last definition replaces
    misplaced: tuple[str, Location] | None  # an answer in a kind of cell that does not run
    similar: list[tuple[str, Location]]  # names like its own, if nothing defines that


class Opened(_Message):
    outlines: list[CodeOutline]
    only_defines: bool  # no statement of the main file does more than bind a name


class Depth(IntEnum):
    """How much of the student's top-level code is run."""

    SLICE = 0  # the statements that bind the names which the targets read
    BRIEF = 1  # all statements, each for a fixed number of lines at most
    FULL = 2  # all statements, each to its end


class Load(Struct, frozen=True, array_like=True):
    targets: tuple[str, ...]  # `name` or `module:name`; plain calls go to the first
    depth: Depth = Depth.SLICE
    answered: tuple[str, ...] = ()  # prerequisites whose calls go to the reference
    is_value: bool = False  # the first target is the result itself, and not a function
    calling: Calling = Calling()
    patch: Patch = ()  # edited statements, to prove a repair
    own_time: bool = False  # see `runtime/clock.py`
    forbidden: tuple[str, ...] = ()  # library functions that raise an error during the calls


class Run(_Message):
    load: Load
    calls: list[bytes]  # each a list of arguments or an `Operation`, encoded
    seed: int
    watch: bool = False  # report changed arguments and overwritten results
    same_seed: bool = False
    afresh: bool = False  # in a new namespace, without what earlier calls left behind
    count_steps: bool = False
    skipped: list[str] = []  # top-level statements that ended an earlier worker
    # Places where an earlier call used up a whole time limit. If there are any, the first
    # interrupt stops only a call that is at one of them. See `runtime/stuck.py`.
    stuck_at: list[str] = []
    trial: Trial | None = None  # the calls are shared out among edited programs


class Locate(_Message):
    """Asks for the definitions that an exercise uses, without those that the `right` ones use."""

    load: Load
    right: tuple[str, ...]


class Located(_Message):
    places: Annotated[list[Place], FEW]


class Reached(_Message):
    """Sent before each top-level statement that does work, and with None after the last."""

    statement: _Label | None


class Unloadable(Struct):
    message: str
    location: Location | None
    missing: bool  # nothing defines the name


class Ran(_Message):
    outputs: Outputs
    changed: Annotated[list[tuple[int, int]], FEW] = []  # the call and the argument
    changed_to: Outputs = Outputs()
    overwritten: int | None = None  # a call whose result a later call changed
    printed: str = ""
    unloadable: Unloadable | None = None
    partly_loaded: bool = False  # a top-level statement was not run to its end
    cut_short: Raised | None = None  # why later calls were not made
    stuck_at: Annotated[list[_Label], Meta(max_length=8)] = []  # if it was interrupted
    overslept: bool = False
    steps: Annotated[list[int], FEW] = []
    survey: Survey | None = None


class Ask(_Message):
    """A call to a prerequisite. The grader relays it, and never decodes the arguments."""

    exercise: str
    arguments: bytes


class Answer(_Message):
    value: bytes = b""
    error: str | None = None


class CheckSandbox(_Message):
    """Asks a worker to try what confinement should refuse, on a file that the grader set up."""

    canary: str


class SandboxChecked(_Message):
    held: dict[str, bool]


ToWorker = Open | Run | Locate | Ask | CheckSandbox | ToSuite
FromWorker = Opened | Reached | Ran | Located | Ask | Answer | SandboxChecked | FromSuite
