"""The drawn cases of an assignment, as plain data. A kit ships one from the public seed."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from msgspec import Struct

from grader.results.model import Kind
from grader.values.outputs import Outputs

# values     the result of one call, against the expected one
# accepts    the result of one call, by the exercise's validator
# function   the author's check, replayed on the batch's results
# live       the same, with calls that depend on earlier results, so none is sent ahead
# unchanged  no call changed its arguments
# lines      a large input runs few more lines than a small one
Method = Literal["values", "accepts", "function", "live", "unchanged", "lines"]


class Case(Struct, array_like=True):
    calls: list[int]  # places in the exercise's batch
    ordinary: bool  # failing it makes the answer wrong, not merely fragile
    inputs: bytes = b""  # for the author's check
    expected: Outputs | None = None  # where it is not the reference's result for `calls`
    curve: list[float] | None = None


class CheckPlan(Struct):
    name: str
    title: str
    kind: Kind
    method: Method
    cases: list[Case]  # ordinary ones first, then by size
    tolerance: float = 0.0
    floor: float = 0.0


class KnownOutputs(Struct):
    """What a known mistake returns for the batch, or for its first calls."""

    name: str
    sentence: str
    minor: bool
    outputs: Outputs


class Probes(Struct):
    """Calls that show which inputs an answer looks at. Pairs are places in `calls`."""

    calls: list[bytes]
    twins: list[tuple[int, int]]  # alike but for their values
    arguments: dict[str, list[tuple[int, int]]]  # alike but for one argument


class ExercisePlan(Struct):
    parameters: list[str]
    defaults: bytes  # of the last parameters
    seed: int  # for the global generators; tells nothing of the course's seed
    calls: list[bytes]  # the batch: ordinary calls first, beginning with the reference check's
    sizes: list[dict[str, int]]  # the named axis lengths of each call
    ordinary: int
    expected: Outputs
    checks: list[CheckPlan]
    probes: Probes
    mistakes: list[KnownOutputs]
    result_names: list[str] = []  # of the parts of a tuple, such as `loss` and `dW`


class Plan(Struct):
    key: str  # of the course's files, the seed and the engine
    libraries: str  # their versions change the draws, but not the meaning of cases once drawn
    exercises: dict[str, ExercisePlan]


class Named(NamedTuple):
    name: str
    plan: ExercisePlan


# Draws each named exercise, in any order: `map`, or the like of it on several cores.
Spread = Callable[[Callable[[str], Named], Iterable[str]], Iterable[Named]]
