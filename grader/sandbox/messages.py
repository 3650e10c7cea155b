"""Everything that the grader and a worker say to each other."""

from typing import Annotated

from msgspec import Struct

from grader.sandbox.sealed import Sealed
from grader.source.code import Code, Excerpt, Location
from grader.values.outputs import FEW, Outputs, Raised


class _Message(Struct, tag=True, array_like=True):
    pass


class Preload(_Message):
    """Each exercise's arguments, the same for every student. Never expected values."""

    batches: dict[str, list[bytes]]


class Open(_Message):
    code: Code
    allowed: tuple[str, ...]
    exercises: tuple[str, ...]
    output_limit: int
    survey: tuple[str, ...] = ()


class Outline(Struct, array_like=True):
    """What an exercise's code shows without being run."""

    reads: frozenset[str]
    plain: bool  # cannot alter the interpreter, so its worker may take the next exercise
    stub: bool
    buries_work: bool
    excerpt: Excerpt | None


class Opened(_Message):
    outlines: dict[str, Outline]


class Run(_Message):
    exercise: str
    calls: list[bytes] | int  # encoded arguments, or how many of the preloaded ones
    seed: int
    answered: tuple[str, ...] = ()  # prerequisites to ask the grader for
    ahead: dict[str, Sealed] = {}  # some of their answers, for this run and those that follow
    same_seed: bool = False
    afresh: bool = False  # in a new namespace, without what earlier calls left behind
    count_lines: bool = False


class Unloadable(Struct):
    message: str
    location: Location | None
    missing: bool


class Ran(_Message):
    outputs: Outputs
    changed: Annotated[list[tuple[int, int]], FEW] = []  # the call and the argument
    changed_to: Outputs = Outputs()
    printed: str = ""
    unloadable: Unloadable | None = None
    cut_short: Raised | None = None  # why later calls were not made
    lines: Annotated[list[int], FEW] = []


class Ask(_Message):
    """A call to a prerequisite. The grader relays it, and never decodes the arguments."""

    exercise: str
    arguments: bytes


class Answer(_Message):
    value: bytes = b""
    error: str | None = None


class Probe(_Message):
    """Asks a worker to try what confinement should refuse, on a file that the grader set up."""

    canary: str


class Probed(_Message):
    held: dict[str, bool]


ToWorker = Preload | Open | Run | Ask | Answer | Probe
FromWorker = Opened | Ran | Ask | Answer | Probed
