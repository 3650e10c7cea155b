"""Claims about what an answer does, which one result at a time can bear out or refute."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.data.values.compare import agrees, exact_parts, stacked
from grader.data.values.outputs import as_result
from grader.exercises.runs.blindness import is_blind, tells_apart
from grader.feedback.diagnosis.claims import Claim, Reach
from grader.feedback.diagnosis.errors import typical_error
from grader.feedback.diagnosis.finding import Phrase, phrase
from grader.feedback.diagnosis.samples import ENOUGH, Evidence, Outcome, Sample

_MOST_PARTS = 6
_WIDELY = Reach.EVERY | Reach.ORDINARY


def is_wrong() -> Claim:
    return Claim(phrase("wrong"), lambda sample: sample.is_wrong, Reach.CONDITION)


def raises(evidence: Evidence) -> Iterator[Claim]:
    """The cause of an error, with the inputs that give it if those are not all."""

    def cause(sample: Sample) -> Phrase | None:
        return typical_error(sample.actual.message, sample.actual.location)

    def true_of(sample: Sample) -> bool:
        return sample.outcome is Outcome.RAISED and sample.actual.kind == error.kind

    error = evidence.shown.actual
    if not (typical := cause(evidence.shown)):
        yield Claim(phrase("raises"), true_of, Reach.CONDITION)
        return
    yield Claim(phrase("raises_as", cause=typical), true_of, Reach.CONDITION | Reach.SOME)
    yield Claim(typical, lambda sample: sample is evidence.shown or None)


def returns_none() -> Iterator[Claim]:
    yield Claim(phrase("none"), lambda sample: sample.outcome is Outcome.NONE, _WIDELY)
    yield Claim(phrase("none_on_a_path"), lambda sample: sample.outcome is Outcome.NONE)


def none_expected() -> Claim:
    return Claim(phrase("none_expected"), lambda sample: sample.expected is None or None)


def not_finite(evidence: Evidence) -> Iterator[Claim]:
    for kind, test in (("gives_nan", np.isnan), ("gives_inf", np.isinf)):

        def true_of(sample: Sample, test: Any = test) -> bool:
            broken = sample.outcome is Outcome.NOT_FINITE
            return broken and bool(test(evidence.run.results.numbers(sample.place)).any())

        yield Claim(phrase(kind), true_of)


def not_changed(evidence: Evidence) -> Iterator[Claim]:
    """An argument that the exercise must change in place is left as it was."""
    for part, name in enumerate(evidence.run.key.exercise.changes, 1):

        def true_of(sample: Sample, part: int = part, name: str = name) -> bool | None:
            given = as_result(sample.call.arguments.get(name))
            if type(sample.actual) is not tuple or part >= len(sample.actual):
                return None
            if agrees(sample.expected[part], given, strict=True):
                return None
            return agrees(sample.actual[part], given, strict=True)

        yield Claim(phrase("not_changed", name=name), true_of, _WIDELY)


def returns_input(evidence: Evidence) -> Iterator[Claim]:
    for path in evidence.shown.wrong_paths[:_MOST_PARTS] or [""]:
        for name in evidence.shown.call.arguments:

            def true_of(sample: Sample, path: str = path, name: str = name) -> bool:
                got = sample.parts.get(path, [None])[0] if path else stacked(sample.actual)
                given = stacked(as_result(sample.call.arguments.get(name)))
                return got is not None and given is not None and np.array_equal(got, given)

            said = phrase("returns_input", subject=evidence.subject(path), name=name)
            yield Claim(said, true_of, _WIDELY, ENOUGH)


def ignores_input(evidence: Evidence) -> Iterator[Claim]:
    """The probes are pairs of calls that differ in one argument, or in the values of all."""
    run, shown = evidence.run, evidence.shown
    probed, results = run.probed, run.results
    if probed is None or probed.outputs.errors or not np.isfinite(probed.data).all():
        return

    def is_the_same(sample: Sample) -> bool | None:
        if results.layouts[sample.place] != results.layouts[shown.place]:
            return None
        return np.array_equal(results.numbers(sample.place), results.numbers(shown.place))

    def is_ignored(name: str, pairs: list[tuple[int, int]]) -> bool:
        # Results that take few values, such as True and False, are often equal by chance.
        values = {probed.numbers(first).tobytes() for first, _ in pairs}
        if len(values) <= 2 or any(tells_apart(probed, pair) for pair in pairs):
            return False
        # Two calls of the batch may differ in that argument alone too.
        rest = (repr({**each.call.arguments, name: None}) for each in evidence.samples)
        seen = {(text, results.numbers(place).tobytes()) for place, text in enumerate(rest)}
        return len(dict(seen)) == len(seen)

    if is_blind(run) and shown.parts:
        yield Claim(phrase("blind"), is_the_same, Reach.EVERY, least=2)
    for name, pairs in run.key.plan.probes.arguments.items():
        if is_ignored(name, pairs):
            yield Claim(phrase("ignores", name=name), lambda sample: sample is shown or None)


def wrong_parts(evidence: Evidence) -> Claim | None:
    shown, wrong = evidence.shown, evidence.shown.wrong_paths
    texts = (path for path, part in exact_parts(shown.expected) if part is not None)
    if not 0 < len(wrong) <= _MOST_PARTS or {*shown.parts, *texts} <= {*wrong}:
        return None

    def true_of(sample: Sample) -> bool | None:
        if sample.misfit or sample.place in evidence.run.reshaped:
            return False
        return {*sample.wrong_paths} <= {*wrong} if sample.wrong_paths else None

    parts = tuple(map(evidence.subject, wrong))
    return Claim(phrase("only_part" if len(parts) == 1 else "only_parts", parts=parts), true_of)


def left_at_zero(evidence: Evidence) -> Iterator[Claim]:
    def true_of(sample: Sample) -> bool | None:
        parts = [sample.parts[path] for path in sample.wrong_paths if path in sample.parts]
        if not parts:
            return None
        return all(got.any() and np.isclose(got, wanted)[got != 0].all() for got, wanted in parts)

    if not evidence.naming.lists:
        yield Claim(phrase("left_at_zero"), true_of, least=ENOUGH)


def right_at_a_bound(evidence: Evidence) -> Iterator[Claim]:
    """The fault lies in a term that a setting of 0 or 1 switches off."""
    if not evidence.run.differing.issuperset(evidence.inputs.ordinary):
        return  # some ordinary cases are right too, so a right one at a bound proves nothing
    for place in evidence.inputs.places("boundary_settings"):
        at_bound = evidence.samples[place]
        for name, value in at_bound.call.numbers.items() if _tests_much(at_bound) else ():

            def true_of(sample: Sample, name: str = name, value: float = value) -> bool:
                return sample.call.numbers.get(name) != value or sample.is_wrong is False

            if value in (0, 1) and isinstance(value, float):
                said = phrase("right_when", name=name, value=int(value))
                yield Claim(said, true_of, Reach.EVERY)


def _tests_much(sample: Sample) -> bool:
    """False where an argument is all 0, or the result is 0 or an argument: many mistakes pass."""
    arrays = (value for value in sample.call.arguments.values() if isinstance(value, np.ndarray))
    given = [array.ravel() for array in arrays if array.dtype == float]
    return all(array.any() for array in given) and any(
        array.any() and not any(agrees(array.ravel(), each) for each in given)
        for _, array in sample.parts.values()
    )
