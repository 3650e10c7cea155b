"""For an answer that is right on ordinary inputs: what is special about the input that fails."""

import numpy as np

from grader.data.values.compare import leaves
from grader.exercises.checks.check_plan import FailedCase, NoResult
from grader.exercises.runs.exercise_run import ExerciseRun
from grader.feedback.diagnosis.conditions import cut_to_whole_numbers
from grader.feedback.diagnosis.errors import typical_error
from grader.feedback.diagnosis.finding import Phrase, phrase
from grader.feedback.diagnosis.inputs import inputs_of
from grader.feedback.diagnosis.samples import is_wrong, place_of

_EXTREME = ("huge", "tiny", "huge_number", "tiny_number", "extreme")
_ADVICE = {
    "short_axis": "advice.short",
    **dict.fromkeys(("has_zero", "all_zeros", "repeats"), "advice.ties"),
    **dict.fromkeys(_EXTREME, "advice.extreme"),
}


def edge_case(run: ExerciseRun, failure: FailedCase, failures: list[FailedCase]) -> list[Phrase]:
    """Describes `failure`, which is one of `failures`. Empty where there is nothing to say."""
    call, place = failure.call, place_of(run, failure.call)
    if call is None or not inputs_of(run.key).ordinary:
        return []
    raised = isinstance(failure.error, NoResult)
    if not (raised or failure.is_one_call or (place is not None and is_wrong(run, place))):
        return []  # the check made several calls, and this last one need not be the faulty one
    if place is not None and (cut := cut_to_whole_numbers(run, place)):
        return [cut]
    symptom = _symptom(run, failure, place)
    found = _special_trait(run, call, failures)
    if found is None:
        return [symptom] if symptom else []
    trait, always = found
    # An author's check builds its input for a reason of its own, which its title gives. So a trait
    # of that input counts only if it always fails, and no changed default could be the cause.
    if not (failure.is_one_call or symptom) and (not always or run.key.leaves_out(call)):
        return []
    phrases = [
        phrase("edge.always" if always else "edge.sometimes", trait=trait),
        symptom
        or (phrase("raises") if raised else _advice(trait, inputs_of(run.key).traits(call))),
    ]
    if trait.kind not in _EXTREME and any(
        other.check.name == "extreme_values" for other in failures if other is not failure
    ):
        phrases.append(phrase("edge.also_extreme"))
    return phrases


def _special_trait(
    run: ExerciseRun, call: bytes, failures: list[FailedCase]
) -> tuple[Phrase, bool] | None:
    """The trait of this call that best matches the failing calls, and whether they always fail.

    A trait that an ordinary input has cannot be the cause, since those all pass.
    """
    inputs, calls = inputs_of(run.key), run.key.plan.calls
    usual = {trait for place in inputs.ordinary for trait in inputs.traits(calls[place])}
    failing = {calls[place] for place in run.differing if is_wrong(run, place)}
    failing |= {call, *(each.call for each in failures if each.call and each.is_one_call)}
    holders = {
        trait: {each for each in (call, *calls) if trait in inputs.traits(each)}
        for trait in inputs.traits(call)
        if trait not in usual
    }
    if not holders:
        return None
    best = max(holders, key=lambda t: len(holders[t] & failing) / len(holders[t] | failing))
    return best, holders[best] <= failing


def _symptom(run: ExerciseRun, failure: FailedCase, place: int | None) -> Phrase | None:
    if isinstance(failure.error, NoResult):
        return typical_error(failure.error.message)
    result = failure.result if place is None else run.results[place]
    if result is None:
        return phrase("none_there")
    arrays = [array for _, array in leaves(result)]
    if any(np.isnan(array).any() for array in arrays):
        return phrase("gives_nan")
    finite = place is not None and np.isfinite(run.key.expected.numbers(place)).all()
    return phrase("gives_inf") if finite and any(np.isinf(a).any() for a in arrays) else None


def _advice(trait: Phrase, traits: list[Phrase]) -> Phrase:
    facts = dict(trait.facts)
    is_a_size = trait.kind == "equals" and isinstance(facts["name"], str)
    if is_a_size and any(each.kind == "short_axis" for each in traits):
        return phrase("advice.short")
    return phrase(_ADVICE.get(trait.kind, "try_by_hand"))
