"""The drawn cases of an assignment, as plain data. A kit ships one from the public seed."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec import Struct

from grader.data.values.arguments import encode
from grader.data.values.calling import PLAIN, Calling
from grader.data.values.outputs import Outputs
from grader.exercises.checks.answers import AnswerForm, Scored
from grader.exercises.checks.authored import Live, Replayed
from grader.exercises.checks.conduct import ArgumentsUnchanged, ResultForm, Vectorised
from grader.exercises.checks.results import Comparison, Validation
from grader.exercises.suites.plan import SuitePlan

AnyCheck = (
    Comparison
    | Validation
    | Replayed
    | Live
    | ArgumentsUnchanged
    | ResultForm
    | Vectorised
    | AnswerForm
    | Scored
)


def long_calls(checks: Iterable[AnyCheck]) -> set[int]:
    """The places of the automatic cases that have one long axis."""
    long = (c for c in checks if c.name == "long_axes" and not isinstance(c, Replayed))
    return {place for check in long for case in check.cases for place in case.calls}


class KnownOutputs(Struct):
    """What a known mistake returns for the batch, or for its first calls."""

    name: str
    sentence: str
    minor: bool
    outputs: Outputs


class Probes(Struct, frozen=True):
    """Calls that show which inputs an answer looks at. Pairs are places in `calls`."""

    calls: list[bytes] = []
    twins: list[tuple[int, int]] = []  # alike but for their values
    arguments: dict[str, list[tuple[int, int]]] = {}  # alike but for one argument


class ExercisePlan(Struct):
    targets: tuple[str, ...]  # the exercise's own name, then others that its checks use
    parameters: list[str] = []
    defaults: bytes = encode([])  # of the last parameters
    seed: int = 0  # for the global generators; tells nothing of the course's seed
    calls: list[bytes] = []  # the batch: ordinary calls first, beginning with the reference check's
    sizes: list[dict[str, int]] = []  # the named axis lengths of each call
    ordinary: int = 0
    expected: Outputs = Outputs()
    checks: list[AnyCheck] = []
    probes: Probes = Probes()
    mistakes: list[KnownOutputs] = []
    result_names: list[str] = []  # of the parts of a tuple, such as `loss` and `dW`
    is_value: bool = False  # the first target need not be a function
    calling: Calling = PLAIN
    # What each check is worth, where the usual partial credit does not apply. With no entry,
    # the exercise is all or nothing.
    points: dict[str, float] | None = None
    note: str = ""  # for a student whose answer passes a kit's checks, which prove little
    left_out: dict[str, int] = {}  # how many cases were not settled, for each reason
    is_calm: bool = False  # no case was unsettled or on a boundary
    loophole: str = ""  # a way to full marks without a right answer, which stops a build

    @property
    def by_points(self) -> bool:
        return self.points is not None


class Plan(Struct):
    key: str  # of the course's files, the seed and the engine
    libraries: str  # their versions change the draws, but not the meaning of cases once drawn
    exercises: dict[str, ExercisePlan]
    # A second draw, with no scored case in it: all feedback comes from this. Empty in a kit.
    unscored: dict[str, ExercisePlan] = {}
    suite: SuitePlan | None = None


class ExerciseDraws(NamedTuple):
    name: str
    scored: ExercisePlan
    unscored: ExercisePlan | None


# Draws each named exercise, in any order: `map`, or the like of it on several cores.
Spread = Callable[[Callable[[str], ExerciseDraws], Iterable[str]], Iterable[ExerciseDraws]]
