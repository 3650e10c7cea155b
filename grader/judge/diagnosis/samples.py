"""A student's results beside the expected ones, with the inputs that gave them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.judge.exercise_run import ExerciseRun


@dataclass(frozen=True)
class Sample:
    place: int
    actual: Any  # `Raised` where the call gave no result
    expected: Any
    sizes: dict[str, int]  # axis lengths, by what a sentence calls them
    numbers: dict[str, float]  # the arguments that are single numbers
    arguments: dict[str, Any]


def sample_at(run: ExerciseRun, place: int) -> Sample:
    key = run.key
    arguments = dict(zip(key.plan.parameters, key.arguments(key.plan.calls[place])))
    numbers = {f"`{name}`": v for name, v in arguments.items() if type(v) in (int, float)}
    sizes = {name: size for name, size in key.plan.sizes[place].items() if name.isidentifier()}
    name, first = next(iter(arguments.items()), ("", None))
    if isinstance(first, np.ndarray) and first.ndim:
        sizes |= {f"`{name}.size`": first.size, f"`len({name})`": len(first)}
    return Sample(place, run.results[place], key.expected[place], sizes, numbers, arguments)


def places_of(run: ExerciseRun, check_name: str) -> list[int]:
    checks = (check for check in run.key.plan.checks if check.name == check_name)
    return [case.calls[0] for check in checks for case in check.cases]
