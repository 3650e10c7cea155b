"""Says when an answer goes wrong, or which of its inputs it does not look at."""

from collections.abc import Container, Iterator
from itertools import combinations

import numpy as np

from grader.judge.diagnosis.errors import typical_error
from grader.judge.diagnosis.finding import Finding, listed
from grader.judge.diagnosis.samples import Sample, places_of, sample_at
from grader.judge.exercise_run import ExerciseRun
from grader.judge.marks import is_blind, tells_apart
from grader.judge.verdicts import FailedCase
from grader.values.compare import agrees, leaves
from grader.values.outputs import Raised

# Zeros and ties come with short axes and boundary settings, so those are asked first.
_EDGES = {
    "shortest_axes": (
        "an axis has length 1",
        "Look for a `squeeze`, an index that drops an axis, or a step that needs two values.",
    ),
    "boundary_settings": ("a setting is at the very end of its range", "Try that case by hand."),
    "zeros_and_ties": ("the input holds exact zeros or ties", "See what the docstring asks there."),
    "extreme_values": (
        "values are extreme",
        "Look for a step that overflows or underflows, or for a clip or a small added constant.",
    ),
}
_EACH_SIDE = 4  # cases that must bear a condition out, and as many its opposite


def ignored_input(run: ExerciseRun) -> Finding | None:
    plan, results = run.key.plan, run.probed
    if results is None or results.outputs.errors or not np.isfinite(results.data).all():
        return None
    if is_blind(run):
        return Finding("blind", "Your result does not depend on the values in its input.")
    names = [
        f"`{name}`"
        for name, pairs in plan.probes.arguments.items()
        # Two results of 0 may only lie on one flat stretch.
        if len(pairs) > 2
        and all(results.numbers(pair[0]).any() and not tells_apart(results, pair) for pair in pairs)
    ]
    advice = "Is it unused, or is a fixed value written in its place?"
    advice = advice if len(names) == 1 else "Is a term missing, or are they not passed on?"
    sentence = f"Your result does not depend on {listed(names, 'or')}. {advice}"
    return Finding(f"ignores {listed(names)}", sentence) if names else None


def only_when(run: ExerciseRun, failing: Container[int]) -> str | None:
    """What sets apart the ordinary calls that go well."""
    places = places_of(run, "reference")
    verdicts = [place not in failing for place in places]
    if not _EACH_SIDE <= sum(verdicts) <= len(places) - _EACH_SIDE:
        return None
    traits = [list(_traits(sample_at(run, place))) for place in places]
    shared = set.intersection(*(set(each) for each, verdict in zip(traits, verdicts) if verdict))
    shared = shared.difference(*(each for each, verdict in zip(traits, verdicts) if not verdict))
    return next((trait for trait in traits[verdicts.index(True)] if trait in shared), None)


def right_only_when(run: ExerciseRun) -> Finding | None:
    condition = only_when(run, run.differing)
    sentence = f"Your result is right only when {condition}. Try another case by hand."
    return Finding(f"unless {condition}", sentence) if condition else None


def right_at_a_bound(run: ExerciseRun) -> Finding | None:
    """The fault lies in a term that a setting of 0 or 1 switches off."""
    if not run.differing.issuperset(places_of(run, "reference")):
        return None  # it is right now and then, so a few right cases show nothing
    groups: dict[str, list[Sample]] = {}
    for place in places_of(run, "boundary_settings"):
        sample = sample_at(run, place)
        for name, value in sample.numbers.items():
            if value in (0, 1) and isinstance(value, float):
                groups.setdefault(f"{name} is {value:g}", []).append(sample)
    for bound, samples in groups.items():
        if any(map(_is_telling, samples)) and run.differing.isdisjoint(s.place for s in samples):
            sentence = f"Your result is right when {bound}, so look at the terms that vanish there."
            return Finding(f"unless {bound}", sentence)
    return None


def cut_to_whole_numbers(run: ExerciseRun) -> Finding | None:
    results, expected = run.results, run.key.expected
    wrong = [p for p in sorted(run.differing) if p < len(results)][: 2 * _EACH_SIDE]
    if not any(results.numbers(place).any() for place in wrong) or not all(
        np.array_equal(results.numbers(place), np.trunc(expected.numbers(place))) for place in wrong
    ):
        return None
    sentence = (
        "For some inputs your result is cut to whole numbers. Look for an integer array: "
        "`np.vectorize` makes one if its first result is 0 and not 0.0."
    )
    return Finding("sometimes whole", sentence)


def fragile(run: ExerciseRun, failures: list[FailedCase]) -> Finding | None:
    """For an answer that is right on ordinary inputs."""
    failed = {failure.check.name: failure for failure in failures}
    name = next((name for name in _EDGES if name in failed), None)
    failure = failed[name] if name else failures[0]
    place = failure.case.calls[-1] if failure.case.calls else None
    result = None if place is None else run.results[place]
    error = typical_error(result) if isinstance(result, Raised) else None
    if name and place is not None:
        when, advice = _EDGES[name]
        zeros = [n for n, value in sample_at(run, place).numbers.items() if value == 0]
        if name == "boundary_settings" and len(zeros) == 1:
            when = f"{zeros[0]} is 0"
        if name != "extreme_values" and "extreme_values" in failed:
            # The extreme cases hold ties too, so these may be the only cause.
            first = f"{advice} " if name == "zeros_and_ties" else ""
            when += ", or when values are extreme"
            advice = first + _EDGES["extreme_values"][1]
    elif error or any(np.isnan(array).any() for _, array in leaves(result)):
        when, advice = (
            "the input is a special case",
            "It gives nan; look for 0 / 0, 0 * inf or inf - inf.",
        )
    else:
        return None
    if isinstance(result, Raised):
        advice = "Your code raises an error there."
    sentence = (
        f"Right on ordinary inputs, but not when {when}. {error.sentence if error else advice}"
    )
    return Finding(f"{when} {error.mistake}" if error else when, sentence)


def _traits(sample: Sample) -> Iterator[str]:
    sizes = {name: size for name, size in sample.sizes.items() if name.isidentifier()}
    for (one, first), (two, second) in combinations(sizes.items(), 2):
        yield from [f"{one} equals {two}"] * (first == second)
        yield from [f"{one} is at most {two}"] * (first <= second)
        yield from [f"{one} is at least {two}"] * (first >= second)
    for name, value in sample.arguments.items():
        if isinstance(value, bool):
            yield f"`{name}` is {value}"
        elif isinstance(value, np.ndarray):
            yield f"`{name}` has {value.ndim} {'axis' if value.ndim == 1 else 'axes'}"
            yield from [f"`{name}` has more than one axis"] * (value.ndim > 1)
        elif type(value) is int and value > 0:
            yield from (f"`{name}` divides {n}" for n, size in sizes.items() if size % value == 0)


def _is_telling(sample: Sample) -> bool:
    """Many mistakes vanish where an argument is all 0, or the result is 0 or just an argument."""
    arrays = (value for value in sample.arguments.values() if isinstance(value, np.ndarray))
    given = [array.ravel() for array in arrays if array.dtype == float]
    return all(array.any() for array in given) and any(
        array.any() and not any(agrees(array.ravel(), each) for each in given)
        for _, array in leaves(sample.expected)
    )
