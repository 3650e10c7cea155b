"""Catches authors' slips that would otherwise go unseen, or be blamed on the wrong line."""

import inspect
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from grader.cases.seeded import draw_cases
from grader.course.exercise import Exercise, Function, origin_of
from grader.course.mistakes import Mistake
from grader.errors import AuthorError
from grader.text import one_line
from grader.values.arguments import Step, decode, encode, invoke, mutable_part
from grader.values.compare import FLOOR, agrees, largest, leaves
from grader.values.outputs import Other, OutputReader, as_result, outputs_of
from grader.values.show import kind_of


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
    result = invoke(reference, given)
    if not agrees(*(as_result(list(map(mutable_part, args))) for args in (given, first))):
        raise AuthorError(f"{origin_of(reference)}: {exercise.name} changes its arguments.")
    repeated = outputs_of(invoke(reference, decode(encode(first)))) == outputs_of(result)
    if not (repeated or exercise.validator):
        raise ValueError(f"{exercise.name} gives other results each time; pass it d.rng()")


def vet_kind(exercise: Exercise, result: Any) -> None:
    if odd := next(_not_numbers(result), None if any(leaves(result)) else kind_of(result)):
        raise TypeError(f"{exercise.name} must return real numbers, but returns {odd}")


def vet_results(
    exercise: Exercise, calls: list[bytes], results: OutputReader, ordinary: int
) -> None:
    """Refuses results that no answer could match, or that wrong answers would.

    The first `ordinary` calls are those on ordinary inputs.
    """
    if exercise.validator:
        return
    name = exercise.name
    if (with_nan := results.owners[np.isnan(results.data)]).size:
        inputs = one_line(repr(decode(calls[with_nan[0]])))[:200]
        raise ValueError(f"{name} returns nan for {inputs}; narrow its inputs, or use d.assume")
    usual = results.data[: results.offsets[ordinary]]
    top = largest(usual)
    if 0 < top < 100 * FLOOR * exercise.tolerance:
        raise ValueError(f"{name} returns at most {top:.1g}, too near 0 to check; scale its inputs")
    if top * exercise.tolerance >= 1 and top < 2**50 and np.all(usual == np.round(usual)):
        raise ValueError(f"{name} returns whole numbers up to {top:.1g}; give it tolerance=1e-15")


def _not_numbers(result: Any) -> Iterator[str]:
    if isinstance(result, Other):
        yield result.description
    elif isinstance(result, dict | tuple):
        for part in result.values() if isinstance(result, dict) else result:
            yield from _not_numbers(part)


def _misfit(function: Function, args: list[Any]) -> str | None:
    try:
        inspect.signature(function).bind(*(arg for arg in args if not isinstance(arg, Step)))
    except TypeError as error:
        return str(error)
    return None
