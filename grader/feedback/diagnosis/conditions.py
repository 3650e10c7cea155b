"""Says when an answer goes wrong, or which of its inputs it does not use."""

from collections.abc import Callable

import numpy as np

from grader.data.values.compare import agrees, leaves, stacked
from grader.data.values.outputs import as_result
from grader.exercises.runs.blindness import is_blind, tells_apart
from grader.exercises.runs.exercise_run import ExerciseRun
from grader.feedback.diagnosis.finding import Phrase, phrase
from grader.feedback.diagnosis.samples import ENOUGH, Evidence, Sample, is_wrong, sample_at


def ignored_input(run: ExerciseRun) -> Phrase | None:
    plan, results = run.key.plan, run.probed
    if results is None or results.outputs.errors or not np.isfinite(results.data).all():
        return None
    if is_blind(run):
        return phrase("blind")
    names = tuple(
        phrase("code", code=name)
        for name, pairs in plan.probes.arguments.items()
        # Two results of 0 prove nothing: a function such as ReLU is 0 for many inputs.
        if len(pairs) > 2
        and all(results.numbers(pair[0]).any() and not tells_apart(results, pair) for pair in pairs)
    )
    kind = "ignores_one" if len(names) == 1 else "ignores_several"
    return phrase(kind, names=names) if names else None


def returned_input(evidence: Evidence) -> Phrase | None:
    def returns(sample: Sample, name: str) -> bool:
        given, actual = sample.arguments.get(name, ""), stacked(sample.actual)
        return actual is not None and np.array_equal(actual, given)

    samples = evidence.ordinary
    for name in evidence.shown.arguments if len(samples) >= ENOUGH else ():
        if all(returns(sample, name) for sample in samples):
            return phrase("returns_input", name=name)
    return None


def not_changed(evidence: Evidence) -> Phrase | None:
    """An argument that the exercise must change in place is always left as it was."""
    samples = [sample for sample in evidence.ordinary if type(sample.actual) is tuple]
    for part, name in enumerate(evidence.run.key.exercise.changes, 1):
        pairs = [(s, as_result(s.arguments.get(name))) for s in samples if part < len(s.actual)]
        kept = all(agrees(sample.actual[part], given, strict=True) for sample, given in pairs)
        if kept and pairs and not agrees(pairs[0][0].expected[part], pairs[0][1], strict=True):
            return phrase("not_changed", name=name)
    return None


def failing_trait(evidence: Evidence, fails: Callable[[Sample], bool]) -> Phrase | None:
    """A trait of the shown input that exactly the failing ordinary inputs have."""
    verdicts = [fails(sample) for sample in evidence.ordinary]
    if not ENOUGH <= sum(verdicts) <= len(verdicts) - ENOUGH:
        return None
    calls = evidence.run.key.plan.calls
    traits = [evidence.inputs.traits(calls[sample.place]) for sample in evidence.ordinary]
    for trait in traits[0]:
        if all((trait in each) == failed for each, failed in zip(traits, verdicts)):
            return trait
    return None


def wrong_when(evidence: Evidence) -> Phrase | None:
    trait = failing_trait(evidence, lambda sample: is_wrong(evidence.run, sample.place))
    return trait and phrase("wrong_when", trait=trait)


def right_at_a_bound(evidence: Evidence) -> Phrase | None:
    """The fault lies in a term that a setting of 0 or 1 switches off."""
    run = evidence.run
    if not run.differing.issuperset(evidence.inputs.ordinary):
        return None  # some ordinary cases are right too, so a right one at a bound proves nothing
    groups: dict[tuple[str, float], list[Sample]] = {}
    for place in evidence.inputs.places("boundary_settings"):
        sample = sample_at(run, place)
        for name, value in sample.numbers.items():
            if value in (0, 1) and isinstance(value, float):
                groups.setdefault((name, value), []).append(sample)
    for (name, value), samples in groups.items():
        right = run.differing.isdisjoint(sample.place for sample in samples)
        if right and evidence.shown.numbers.get(name) != value and any(map(_tests_much, samples)):
            trait = phrase("equals", name=phrase("code", code=name), value=int(value))
            return phrase("right_when", trait=trait)
    return None


def cut_to_whole_numbers(run: ExerciseRun, shown: int) -> Phrase | None:
    results, expected = run.results, run.key.expected

    def is_cut(place: int) -> bool:
        got, wanted = results.numbers(place), expected.numbers(place)
        return np.array_equal(got, np.trunc(wanted)) and not np.array_equal(got, wanted)

    if not is_cut(shown):
        return None
    wrong = [place for place in sorted(run.differing) if is_wrong(run, place)][: 2 * ENOUGH]
    cut = all(map(is_cut, wrong)) and any(results.numbers(place).any() for place in wrong)
    return phrase("whole_numbers") if cut else None


def _tests_much(sample: Sample) -> bool:
    """False where an argument is all 0, or the result is 0 or an argument: many mistakes pass."""
    arrays = (value for value in sample.arguments.values() if isinstance(value, np.ndarray))
    given = [array.ravel() for array in arrays if array.dtype == float]
    return all(array.any() for array in given) and any(
        array.any() and not any(agrees(array.ravel(), each) for each in given)
        for _, array in leaves(sample.expected)
    )
