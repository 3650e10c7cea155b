"""Says when an answer goes wrong, or which of its inputs it does not look at."""

from grader.judge.diagnosis.finding import Finding
from grader.judge.diagnosis.patterns import Sample
from grader.judge.marks import is_blind, tells_apart
from grader.judge.sitting import NoResult, Sitting
from grader.judge.verdicts import Miss
from grader.values.compare import agrees
from grader.values.outputs import Raised

_EDGES = {
    "shortest_axes": "an axis has length 1. Look for a `squeeze`, or an index that drops an axis",
    "zeros_and_ties": "the input holds exact zeros or ties. See what the docstring asks there",
    "boundary_settings": "a setting is at the very end of its range",
    "extreme_values": "values are extreme. Look for a step that overflows or underflows",
}


def samples_of(sitting: Sitting, places: list[int]) -> list[Sample] | None:
    """None if a call gave no result."""
    key, samples = sitting.key, []
    for place in places:
        try:
            actual = sitting.result(place)
        except NoResult:
            return None
        named = zip(key.plan.parameters, key.arguments(key.plan.calls[place]))
        numbers = {name: value for name, value in named if type(value) in (int, float)}
        samples.append(Sample(actual, key.expected[place], key.plan.sizes[place], numbers))
    return samples


def ignored_input(sitting: Sitting) -> Finding | None:
    plan, results = sitting.key.plan, sitting.probed
    if results is None or any(isinstance(results[i], Raised) for i in range(len(results))):
        return None
    if is_blind(sitting):
        return Finding("blind", "Your result does not depend on the values in its input.")
    for name, pairs in plan.probes.arguments.items():
        if len(pairs) > 1 and not any(tells_apart(results, pair) for pair in pairs):
            advice = "Is it unused, or is a fixed value written in its place?"
            return Finding(f"ignores {name}", f"Your result does not depend on `{name}`. {advice}")
    return None


def right_at_zero(sitting: Sitting) -> Finding | None:
    """The fault lies in the term that a hyperparameter switches on."""
    key = sitting.key
    bounds = [
        c for check in key.plan.checks if check.name == "boundary_settings" for c in check.cases
    ]
    for sample in samples_of(sitting, [case.calls[0] for case in bounds]) or []:
        zeros = [name for name, value in sample.numbers.items() if value == 0]
        if len(zeros) == 1 and agrees(sample.actual, sample.expected, key.exercise.tolerance):
            name = zeros[0]
            sentence = (
                f"Your result is right when `{name}` is 0, so look at how `{name}` enters it."
            )
            return Finding(f"unless {name} is 0", sentence)
    return None


def fragile(misses: list[Miss]) -> Finding | None:
    """For an answer that is right on ordinary inputs."""
    failed = [miss.check.name for miss in misses if miss.check.name in _EDGES]
    # Zeros and ties come with short axes and boundary settings, so those are asked first.
    if not failed or (len(failed) > 1 and "extreme_values" in failed):
        return None
    name = next(n for n in ("shortest_axes", "boundary_settings", *failed) if n in failed)
    return Finding(name, f"Right on ordinary inputs, but not when {_EDGES[name]}.")
