"""Chooses the quick cases: those that an answer must pass to earn full marks without the rest.

Every edge case is among them, since each is designed for a fault of its own. Random ordinary cases
mostly repeat each other, so only a few are kept, which together show every trait that any shows.
That is not enough for an answer with branches of its own, which `runs/fair_run.py` gives all cases.
"""

import sys
from collections.abc import Callable, Hashable, Iterator
from itertools import combinations, islice
from types import FrameType
from typing import Any

import numpy as np

from grader.data.values.arguments import as_numpy, decode, parts_of
from grader.data.values.compare import agrees, exact_parts, leaves
from grader.data.values.outputs import OutputReader
from grader.exercises.cases.mistakes import is_general
from grader.exercises.cases.plan import ExercisePlan
from grader.exercises.checks.authored import Replayed
from grader.exercises.checks.results import Comparison
from grader.exercises.course.exercise import Exercise

_FEWEST = 12
_DENOMINATOR = 720_720  # every number up to 16 divides it
_FEW_OPTIONS = 6

Traits = dict[int, set[Hashable]]  # by place


@np.errstate(all="ignore")
def select(
    plan: ExercisePlan, exercise: Exercise, reference: Callable[..., Any], folder: str
) -> None:
    """Marks the cases that are not quick. `folder` holds the files of the reference."""
    compared = (c for c in plan.checks if c.name == "reference" and isinstance(c, Comparison))
    if not (check := next(compared, None)):
        return  # the author's own checks decide, and nothing is known of what they need
    places = [case.calls[0] for case in check.cases[:-1]]  # the last is the large one
    expected = OutputReader(plan.expected)
    if _is_coarse([expected[place] for place in places]):
        return
    given = {place: parts_of(as_numpy(decode(plan.calls[place]))) for place in places}
    # A fault may show only for some combinations of options, so each option doubles the count.
    columns = zip(*given.values())
    options = [{part for part in each if isinstance(part, int | str | None)} for each in columns]
    if (count := _FEWEST * 2 ** sum(len(values) > 1 for values in options)) >= len(places):
        return
    traits = _traits(plan, given, expected)
    for place in places:
        traits[place] |= _branches(reference, decode(plan.calls[place]), folder)
    for known in (each for each in plan.mistakes if not is_general(each)):
        wrong = OutputReader(known.outputs)
        caught = (p for p in places if not agrees(wrong[p], expected[p], exercise.tolerance))
        for place in islice(caught, 1):
            traits[place].add(("mistake", known.name))
    spare = set(places) - _covering(traits, count)
    drawn = {c.name: c.cases for c in exercise.checks if c.kind != "edge" and c.mode == "ordinary"}
    for each in plan.checks:
        for number, case in enumerate(each.cases, 1):
            if isinstance(each, Replayed):  # its largest random case, and its largest simple one
                case.quick = number in (drawn.get(each.name, number), len(each.cases))
            else:
                case.quick = spare.isdisjoint(case.calls)


def _is_coarse(results: list[Any]) -> bool:
    """Whether they hold text, labels, counts or shares, which are often right by chance."""
    if any(part is not None for result in results for _, part in exact_parts(result)):
        return True
    parts: dict[str, list[Any]] = {}
    for path, array in (leaf for result in results for leaf in leaves(result)):
        parts.setdefault(path, []).append(array.ravel())
    for numbers in filter(len, map(np.concatenate, parts.values())):
        scaled = np.nan_to_num(numbers, posinf=0, neginf=0) * _DENOMINATOR
        if np.mean(np.abs(scaled - scaled.round()) < 0.05) > 0.8 and len(set(numbers)) > 1:
            return True
    return False


def _traits(plan: ExercisePlan, given: dict[int, list[Any]], expected: OutputReader) -> Traits:
    traits: Traits = {}
    settings: dict[str | int, dict[int, Any]] = {}
    for place, parts in given.items():
        result = expected[place]
        arrays = {n: part for n, part in enumerate(parts) if isinstance(part, np.ndarray)}
        single = {n: p for n, p in enumerate(parts) if isinstance(p, int | float | str | None)}
        whole = plan.sizes[place] | {n: p for n, p in single.items() if type(p) is int}
        traits[place] = {*_of_sizes(whole), *_of_arrays(arrays, dict(leaves(result)), whole)}
        traits[place] |= {("none", path) for path, _ in exact_parts(result)}
        for name, value in (plan.sizes[place] | single).items():
            settings.setdefault(name, {})[place] = value
    for name, values in settings.items():
        options = set(values.values())
        numbers = [value for value in options if isinstance(value, int | float)]
        ends = {min(numbers, default=None), max(numbers, default=None)}
        for place, value in values.items():
            is_option = len(options) <= _FEW_OPTIONS or not isinstance(value, int | float)
            traits[place].add((name, value if is_option or value in ends else "between"))
    for check in (each for each in plan.checks if not isinstance(each, Replayed)):
        for place in (place for case in check.cases for place in case.calls):
            traits.get(place, set()).add(("check", check.name))
    return traits


def _of_sizes(sizes: dict[Any, int]) -> Iterator[Hashable]:
    yield from ((name, "odd", size % 2) for name, size in sizes.items())
    for (one, first), (two, second) in combinations(sizes.items(), 2):
        yield one, two, (first > second) - (first < second)
        yield one, two, "divides", bool(first and second and first % second and second % first)


def _of_arrays(
    given: dict[int, Any], results: dict[str, Any], sizes: dict[Any, int]
) -> Iterator[Hashable]:
    for name, array in (*given.items(), *results.items()):
        if array.dtype.kind in "biuf" and array.size:
            signs = np.sign(np.atleast_1d(array).astype(float))
            yield name, "zeros", signs.any(), signs.all()
            yield (
                name,
                "row of one sign",
                1 in signs.min(-1, keepdims=True),
                -1 in signs.max(-1, keepdims=True),
            )
        if array.dtype.kind in "iu" and array.size:
            labels = set(array.flat)
            yield name, "repeats", len(labels) < array.size, len(labels) == 1
            yield name, "gaps", len(labels) <= max(labels), min(labels) == 0
            yield from ((name, "reaches", n, max(labels) + 1 == size) for n, size in sizes.items())
    for path, result in results.items():
        yield from ((path, "is", n) for n, array in given.items() if np.array_equal(array, result))


def _branches(reference: Callable[..., Any], args: list[Any], folder: str) -> set[Hashable]:
    """The steps from line to line that the reference takes."""
    lines: list[tuple[str, int]] = []

    def trace(frame: FrameType, event: str, arg: Any) -> Any:
        if not (file := frame.f_code.co_filename).startswith((folder, "<")):
            return None
        lines.append((file, frame.f_lineno))
        return trace

    outer = sys.gettrace()
    sys.settrace(trace)
    try:
        reference(args)
    finally:
        sys.settrace(outer)
    return set(zip(lines, lines[1:]))


def _covering(traits: Traits, count: int) -> set[int]:
    """At least `count` places that show every trait. The first stays, to judge a hang by."""
    places = list(traits)
    chosen, missing = {places[0]}, set().union(*traits.values()) - traits[places[0]]
    while missing:
        best = max(places, key=lambda place: len(traits[place] & missing))
        chosen.add(best)
        missing -= traits[best]
    while len(chosen) < count:
        chosen.add(max(places, key=lambda place: min(abs(place - other) for other in chosen)))
    return chosen
