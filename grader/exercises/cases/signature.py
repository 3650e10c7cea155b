"""Works out from the reference what arguments a case holds, and how they are passed."""

import inspect
import re
from collections.abc import Sequence
from inspect import Parameter
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from grader.data.values.arguments import Step, by_position, typed_as
from grader.data.values.calling import Calling
from grader.exercises.cases.seeded import draw_cases
from grader.exercises.course.exercise import Example, Exercise, Function
from grader.exercises.course.loaded_assignment import LoadedAssignment


class Signature(NamedTuple):
    parameters: list[str]
    defaults: list[Any]  # of the last parameters
    calling: Calling


def signature_of(loaded: LoadedAssignment, exercise: Exercise, reference: Function) -> Signature:
    listed, keywords = _positional(reference), _keyword_only(exercise, reference)
    named = tuple((place, each.name) for place, each in enumerate(keywords, len(listed)))
    listed += keywords
    own = cache_at = 0
    if exercise.cache_from:
        if not listed or keywords:
            raise TypeError(f"{exercise.name} must take its cache and the rest by position")
        own, names = len(listed) - 1, [each.name for each in listed]
        cache_at = names.index("cache") if "cache" in names else own
        del listed[cache_at]
        listed += _positional(loaded.reference(exercise.cache_from, exercise.origin))
    names = [each.name for each in listed]
    optional = takewhile(lambda each: each.default is not each.empty, reversed(listed))
    defaults = [each.default for each in optional][: len(listed) - own][::-1]
    if isinstance(reference, type) and (exercise.changes or exercise.cache_from):
        raise TypeError(f"{exercise.name} is a class; name an attribute in a step to judge it")
    for name in (*exercise.changes, *exercise.may_change):
        if name not in names and not isinstance(reference, type):
            raise ValueError(f"{exercise.name} has no argument {name}; it has {', '.join(names)}")
    changes = tuple(map(names.index, exercise.changes))
    cache = exercise.returns_cache, exercise.cache_from, own, cache_at
    calling = Calling(named, changes, *cache, _is_iterable(reference))
    return Signature(names, defaults, calling)


def example_arguments(
    example: Example, parameters: list[str], defaults: list[Any], drawn: list[Any]
) -> list[Any]:
    """An example's arguments in the parameters' order, and in the types of the `drawn` ones."""
    args = [arg for arg in example.args if not isinstance(arg, Step)]
    steps, rest = example.args[len(args) :], parameters[len(args) :]
    if unknown := [name for name in example.keywords if name not in rest]:
        raise TypeError(f"{unknown[0]} is given twice, or is not one of {', '.join(parameters)}")
    optional = dict(zip(reversed(parameters), reversed(defaults)))
    if missing := [name for name in rest if name not in optional | example.keywords]:
        raise TypeError(f"the example gives no value for {missing[0]}")
    return _typed([*by_position(parameters, optional, args, example.keywords)[0], *steps], drawn)


def _typed(args: Sequence[Any], drawn: Sequence[Any]) -> list[Any]:
    steps = {like.name: like.args for like in drawn if isinstance(like, Step)}
    return [
        Step(arg.name, *_typed(arg.args, steps.get(arg.name, ())))
        if isinstance(arg, Step)
        else _in_type_of(arg, like)
        for arg, like in zip(args, [*drawn, *[None] * len(args)])
    ]


def _in_type_of(value: Any, like: Any) -> Any:
    if isinstance(like, np.ndarray) and value is not None:
        return np.asarray(value, dtype=like.dtype)
    if isinstance(like, dict):
        return {key: _in_type_of(item, like.get(key)) for key, item in value.items()}
    return float(value) if isinstance(like, float) else typed_as(value, like)


def _is_iterable(reference: Function) -> bool:
    """Whether it yields, or its signature promises no more than that its result has items."""
    promised = str(inspect.signature(reference).return_annotation)
    is_promised = re.match(r"(<class ')?([\w.]+\.)?Itera(ble|tor)\b", promised)
    return inspect.isgeneratorfunction(reference) or bool(is_promised)


def _positional(function: Function) -> list[Parameter]:
    listed = inspect.signature(function).parameters.values()
    return list(takewhile(lambda each: each.kind <= each.POSITIONAL_OR_KEYWORD, listed))


def _keyword_only(exercise: Exercise, reference: Function) -> list[Parameter]:
    """The keyword-only parameters for which the inputs function gives a value."""
    listed = inspect.signature(reference).parameters.values()
    keywords = [each for each in listed if each.kind is each.KEYWORD_ONLY]
    if not keywords or any(p.kind is p.VAR_POSITIONAL for p in listed):
        return []
    args = draw_cases(exercise.inputs, "ordinary", 1, 0)[0].args
    given = sum(not isinstance(arg, Step) for arg in args)
    return keywords[: max(given - len(_positional(reference)), 0)]
