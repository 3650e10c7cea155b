"""Edited programs, as the search for a faulty line sends them to a worker."""

from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

# Builtins of edited code.
HOLE = "__hole__"  # evaluates a variant's expression where it is called
NOTE = "__note__"  # NOTE(number, value) records what an expression holds, and returns it
SCOPE = "__scope__"  # SCOPE(number) records the local variables
GIVEN = "__given__"  # GIVEN(number) returns the next value of that series in `Trial.given`
NUMPY = "__numpy__"  # the student may know it by another name, or by none

Place = tuple[str, int, int]  # of a top-level statement: its block's filename, first and last line
Patch = tuple[tuple[Place, str], ...]  # new texts of statements
_SOME = Meta(max_length=10_000)


class Trial(Struct, array_like=True):
    """Each variant in turn makes as many calls as there are seeds."""

    patches: list[Patch]
    variants: list[tuple[int, str]]  # which patch, and the expression for its hole if it has one
    seeds: list[int]
    lines: int  # the most that one call may run; 0 for code without loops, which needs no count
    given: list[dict[int, list[bytes]]] = []  # for each seed, series of encoded values
    recorded: int = 0  # how many values of each expression the survey sums up, in each call
    keeps_values: bool = False  # the survey also holds those values themselves
    is_traced: bool = False  # the survey holds a trace


class Seen(Struct, frozen=True, array_like=True):
    """What sort of value an expression or a variable had."""

    kind: Literal["bool", "int", "float", "array", "sequence", "function", "other"]
    shape: Annotated[tuple[int, ...], Meta(max_length=64)] = ()
    is_whole: bool = False  # it holds integers

    def is_like(self, other: "Seen | None") -> bool:
        if other is None or self.shape != other.shape:
            return False
        return self.kind == other.kind and self.is_whole == other.is_whole


class TraceStep(Struct, array_like=True):
    """A line that ran, and the variables that it changed or the value that it returned."""

    filename: str
    line: int
    outcome: Annotated[str, Meta(max_length=1000)]
    is_last: bool = False  # the call ended here


class Survey(Struct, array_like=True):
    """By the numbers given to NOTE and SCOPE, from the first time that each was reached."""

    values: Annotated[dict[int, Seen], _SOME] = {}
    scopes: Annotated[dict[int, Annotated[dict[str, Seen], _SOME]], _SOME] = {}
    # These two have an entry for each call, with the first values of each expression in order.
    # A statement that was begun has an empty one, under `-1 - number`.
    signatures: Annotated[list[dict[int, list[float]]], _SOME] = []
    kept: Annotated[list[dict[int, list[bytes]]], _SOME] = []
    trace: Annotated[list[TraceStep], _SOME] = []


def signature(numbers: Any, axis: int | tuple[int, ...] | None = None) -> Any:
    """One number that is equal for arrays with the same elements, in any order."""
    return np.add.reduce(np.sqrt(np.abs(numbers)) + 0.37 * numbers + 0.013, axis)
