"""Checks a claim against every result, and says it only as widely as it holds."""

from collections.abc import Callable, Sequence
from enum import Flag, auto
from typing import NamedTuple

from grader.feedback.diagnosis.finding import Phrase, phrase
from grader.feedback.diagnosis.samples import ENOUGH, Evidence, Sample
from grader.feedback.diagnosis.sentences import ADVICE

_MOST = 0.75  # the least share of the inputs that a condition must account for


class Reach(Flag):
    """The inputs that a claim holds for."""

    EVERY = auto()
    ORDINARY = auto()
    CONDITION = auto()  # those with a trait, such as an empty list
    SOME = auto()
    ANY = EVERY | ORDINARY | CONDITION | SOME


class Claim(NamedTuple):
    phrase: Phrase
    true_of: Callable[[Sample], bool | None]  # None for a result that it says nothing about
    reach: Reach = Reach.ANY  # with any other reach, it is not worth saying
    least: int = 1  # how many results must bear it out


def fitted(said: Phrase, samples: Sequence[Sample]) -> Claim:
    """For a pattern that was tested on all of `samples` at once."""
    places, outcome = {sample.place for sample in samples}, samples[0].outcome

    def true_of(sample: Sample) -> bool | None:
        if sample.place in places:
            return True
        return False if sample.is_ordinary and sample.outcome is not outcome else None

    return Claim(said, true_of)


def checked(claim: Claim, evidence: Evidence) -> Phrase | None:
    """The claim with its reach. None if it is false of the shown result, or says too little."""
    if (of_shown := claim.true_of(evidence.shown)) is not None and not of_shown:
        return None
    verdicts = [claim.true_of(sample) for sample in evidence.samples]
    true = {place for place, verdict in enumerate(verdicts) if verdict}
    false = {place for place, verdict in enumerate(verdicts) if verdict is not None} - true
    if len(true) < claim.least:
        return None
    ordinary = {sample.place for sample in evidence.samples if sample.is_ordinary}
    if of_shown and not false:
        reach, said = Reach.EVERY, claim.phrase
    elif true & ordinary and not false & ordinary:
        reach, said = Reach.ORDINARY, phrase("on_ordinary", claim=claim.phrase)
    elif of_shown and len(false) >= ENOUGH and (when := _when(claim, evidence, true, ordinary)):
        reach, said = Reach.CONDITION, when
    else:
        reach, said = Reach.SOME, phrase("for_some", claim=claim.phrase)
    return said if reach in claim.reach else None


def _when(claim: Claim, evidence: Evidence, true: set[int], ordinary: set[int]) -> Phrase | None:
    """The claim under one or two conditions on the input, of which the first is the shown one's."""
    only_at_edges = not true & ordinary
    usual = ordinary if only_at_edges else set()
    traits, held = _condition(evidence, evidence.shown.place, true, true, usual)
    if not traits:
        return None
    condition = phrase("all_of", traits=traits)
    advice = ADVICE.get(traits[0].kind, "")

    def sets_apart(held: set[int]) -> bool:
        """Whether the claim mostly holds for these inputs, and mostly not for the others."""
        others = len(evidence.samples) - len(held)
        is_rare_elsewhere = others >= ENOUGH and len(true - held) <= (1 - _MOST) * others
        return is_rare_elsewhere and len(held & true) >= _MOST * len(held | true)

    if not held <= true:
        is_close = sets_apart(held)
        if not (is_close or (only_at_edges and not held & ordinary)):
            return None
        how_many = "most" if is_close else "some"
        return phrase(
            "partly", share=how_many, condition=condition, claim=claim.phrase, text=advice
        )
    if left := true - held:
        traits, held = _condition(evidence, min(left & ordinary or left), left, true, usual)
        if held <= true and len(held & left) >= ENOUGH:
            condition = phrase("either", one=condition, two=phrase("all_of", traits=traits))
            left -= held
    if not only_at_edges and not sets_apart(true - left):
        return None
    return phrase("when", condition=condition, claim=claim.phrase, text=advice)


def _condition(
    evidence: Evidence, place: int, wanted: set[int], true: set[int], usual: set[int]
) -> tuple[tuple[Phrase, ...], set[int]]:
    """Traits of the input at `place` that best pick out `wanted`, and the places that have them.

    A trait that no `usual` input has is preferred. A second trait only removes exceptions.
    """
    holders = evidence.inputs.holders
    own = {trait: holders[trait] for trait in evidence.inputs.traits[place]}
    if not own:
        return (), set()
    best = max(own, key=lambda t: (not own[t] & usual, len(own[t] & wanted) / len(own[t] | wanted)))
    for other in () if own[best] <= true else own:
        if (both := own[best] & own[other]) == own[best] & true:
            return (best, other), both
    return (best,), own[best]
