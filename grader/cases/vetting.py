"""Catches authors' slips that would otherwise go unseen, or be blamed on the wrong line."""

import inspect
from collections.abc import Sequence
from typing import Any

from grader.cases.seeded import draw_cases
from grader.course.exercise import Exercise, Function, origin_of
from grader.course.mistakes import Mistake
from grader.errors import AuthorError
from grader.sandbox.batch import mutable_part
from grader.values.arguments import Step, decode, encode, invoke
from grader.values.compare import agrees
from grader.values.outputs import as_result


def vet(exercise: Exercise, reference: Function, mistakes: Sequence[Mistake]) -> None:
    first, again = (draw_cases(exercise.inputs, "ordinary", 1, 0)[0].args for _ in range(2))
    if encode(first) != encode(again):
        raise ValueError("the inputs differ for the same seed; take all randomness from `d`")
    if problem := _misfit(reference, first):
        raise TypeError(
            f"the inputs must be a tuple of the arguments of {exercise.name}: {problem}"
        )
    for made in mistakes:
        if problem := _misfit(made.function, first):
            place = origin_of(made.function)
            raise AuthorError(
                f"{place}: {made.name} must take what {exercise.name} does: {problem}"
            )
    given = decode(encode(first))
    invoke(reference, given)
    if not agrees(*(as_result(list(map(mutable_part, args))) for args in (given, first))):
        raise AuthorError(f"{origin_of(reference)}: {exercise.name} changes its arguments.")


def _misfit(function: Function, args: list[Any]) -> str | None:
    try:
        inspect.signature(function).bind(*(arg for arg in args if not isinstance(arg, Step)))
    except TypeError as error:
        return str(error)
    return None
