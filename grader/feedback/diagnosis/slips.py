"""Matches what was recorded for the first calls: general slips, and known mistakes rescaled."""

from collections.abc import Iterator

import numpy as np

from grader.data.values.compare import FLOOR
from grader.data.values.outputs import Floats, OutputReader
from grader.exercises.cases.mistakes import CALLS_FOR_A_SLIP, SLIP, TERM, is_general
from grader.feedback.diagnosis.finding import Phrase, phrase
from grader.feedback.diagnosis.known import authors_words
from grader.feedback.diagnosis.pairs import ROUGHLY
from grader.feedback.diagnosis.samples import ENOUGH, Evidence


def known_slip(evidence: Evidence) -> list[Phrase | None]:
    for slip, outputs in evidence.run.key.mistakes:
        if slip.name.startswith(SLIP) and _matches(evidence, outputs):
            return [phrase("quoted", name=slip.name, text=slip.sentence), _source(evidence)]
    return []


def terms(evidence: Evidence) -> Iterator[tuple[str, OutputReader]]:
    """Each argument that scales one term, with the results that are left without that term."""
    if _source(evidence):
        return
    for term, outputs in evidence.run.key.mistakes:
        if term.name.startswith(TERM):
            yield term.name.removeprefix(TERM), outputs


def scaled_mistake(evidence: Evidence) -> list[Phrase | None]:
    """A known mistake in an answer that also has the wrong sign, or a sum instead of a mean."""
    run = evidence.run
    sizes = run.key.plan.sizes[: _count(evidence)]
    if not sizes:
        return []
    counts = np.diff(run.results.offsets[: len(sizes) + 1])
    factors = {phrase("after_sign"): -np.ones(counts.sum())}
    if (axis := next(iter(sizes[0]), "")).isidentifier():
        lengths = [each.get(axis, np.nan) for each in sizes]
        factors[phrase("after_mean", size=axis)] = np.repeat(lengths, counts)
    for mistake, outputs in run.key.mistakes:
        for fault, factor in () if is_general(mistake) else factors.items():
            if _matches(evidence, outputs, factor):
                words = authors_words(mistake, evidence.shown.sizes)
                return [fault, words, _source(evidence)]
    return []


def _count(evidence: Evidence) -> int:
    """How many of the first calls to compare. 0 where they are too few to prove anything."""
    count = min(CALLS_FOR_A_SLIP, len(evidence.run.results), len(evidence.inputs.ordinary))
    return count if count >= ENOUGH else 0


def _source(evidence: Evidence) -> Phrase | None:
    """With whole numbers, a match on the first calls says too little about any other call."""
    unproved = evidence.whole_numbers and evidence.shown.place >= _count(evidence)
    return phrase("see_check", here="reference") if unproved else None


def _matches(evidence: Evidence, known: OutputReader, factor: Floats | float = 1.0) -> bool:
    results, count = evidence.run.results, _count(evidence)
    if not count or results.layouts[:count] != known.layouts[:count]:
        return False
    actual = results.data[: results.offsets[count]]
    predicted = known.data[: len(actual)] * factor
    return bool((np.abs(actual - predicted) <= ROUGHLY * (np.abs(actual) + FLOOR)).all())
