"""Claims about results of the wrong form.

Shapes are given by their axes' names. Numbers, keys and type names from the student's result are
never repeated, because the student's code could use them to reveal a hidden input.
"""

from collections.abc import Callable, Iterator
from itertools import permutations
from typing import Any

import numpy as np

from grader.data.values.compare import agrees, stacked
from grader.feedback.diagnosis.claims import Claim, Reach, fitted
from grader.feedback.diagnosis.finding import Phrase, phrase
from grader.feedback.diagnosis.samples import ENOUGH, Evidence, Outcome, Sample

_FEW = 4  # a count up to this reveals nothing about an input

# Each turns the student's value and the expected one into two that agree, if that is the cause.
_CAUSES: tuple[tuple[str, Callable[[Any, Any], tuple[Any, Any]]], ...] = (
    ("transposed", lambda got, wanted: (got.T, wanted)),
    ("reshaped", lambda got, wanted: (got.ravel(), wanted.ravel())),
    ("not_combined", lambda got, wanted: (got.sum() / got.size, wanted)),
    ("not_combined", lambda got, wanted: (got.sum(), wanted)),
    ("combined", lambda got, wanted: (got, wanted.sum() / wanted.size)),
    ("combined", lambda got, wanted: (got, wanted.sum())),
    ("no_first", lambda got, wanted: (got, wanted[1:])),
    ("start_only", lambda got, wanted: (got, wanted[: len(got)])),
    ("one_part", lambda got, wanted: (got, wanted[0] if type(wanted) is tuple else ())),
    ("repeats", lambda got, wanted: (np.unique(got[: len(got)]), np.sort(wanted))),
)


def reordered(evidence: Evidence) -> Iterator[Claim]:
    expected, tolerance = evidence.shown.expected, evidence.run.key.exercise.tolerance
    count = len(expected) if type(expected) is tuple else 0
    for order in list(permutations(range(count)))[1:] if count <= _FEW else ():

        def true_of(sample: Sample, order: tuple[int, ...] = order) -> bool:
            fits = type(sample.actual) is tuple and len(sample.actual) == count
            return fits and agrees(
                tuple(sample.actual[i] for i in order), sample.expected, tolerance
            )

        yield Claim(phrase("wrong_order"), true_of, Reach.EVERY | Reach.ORDINARY)


def wrong_form(evidence: Evidence) -> Claim:
    """With the axes' names where all ordinary misfits of this kind have the same ones."""
    shown, lists = evidence.shown, evidence.naming.lists
    subject = evidence.subject(shown.misfit.path)
    same = [sample for sample in evidence.alike if _kind(sample) == _kind(shown)]
    actual, expected = _named_shape(same, "actual"), _named_shape(same, "expected")
    if actual and expected and actual != expected and not lists:
        return fitted(phrase("wrong_form", subject=subject, actual=actual, expected=expected), same)
    said = _difference(shown.misfit, subject, lists)

    def true_of(sample: Sample) -> bool:
        if sample.outcome is not Outcome.WRONG_FORM or sample.misfit.path != shown.misfit.path:
            return False
        return _difference(sample.misfit, subject, lists).kind == said.kind and (
            said.kind not in ("wrong_form", "not_a_list") or _kind(sample) == _kind(shown)
        )

    return Claim(said, true_of)


def causes(evidence: Evidence) -> Iterator[Claim]:
    """What would give the right form. Each must hold for every misfit of the shown kind."""
    for name, change in _CAUSES:

        def true_of(sample: Sample, change: Any = change) -> bool | None:
            if sample.outcome is not Outcome.WRONG_FORM or _kind(sample) != _kind(evidence.shown):
                return None
            if not np.size(stacked(sample.misfit.actual)):
                return None  # an empty result sums to 0, and starts every list
            try:
                got, wanted = change(sample.misfit.actual, sample.misfit.expected)
                return agrees(got, wanted, evidence.run.key.exercise.tolerance)
            except (AttributeError, LookupError, TypeError, ValueError):
                return False

        yield Claim(phrase(f"cause.{name}"), true_of, Reach.EVERY | Reach.ORDINARY, ENOUGH)


def _kind(sample: Sample) -> tuple[Any, ...]:
    path, *values = sample.misfit
    return path, *((type(each), getattr(each, "ndim", 0)) for each in values)


def _difference(misfit: Any, subject: Phrase, lists: bool) -> Phrase:
    _, got, wanted = misfit
    if isinstance(got, np.ndarray) and got.ndim == getattr(wanted, "ndim", 0) > 1:
        return phrase("wrong_lengths", subject=subject)
    is_flat = [type(each) is tuple or getattr(each, "ndim", 0) == 1 for each in (got, wanted)]
    if all(is_flat) and len(got) != len(wanted) and (lists or type(got) is type(wanted)):
        kind = "too_many" if len(got) > len(wanted) else "too_few" if len(got) else "no_items"
        return phrase(kind, subject=subject)
    actual, expected = _form(got, lists), _form(wanted, lists)
    if isinstance(got, dict | frozenset) and is_flat[1] and lists:
        return phrase("not_a_list", subject=subject, actual=actual)
    if actual == expected:
        return phrase("wrong_keys" if isinstance(wanted, dict) else "wrong_items", subject=subject)
    return phrase("wrong_form", subject=subject, actual=actual, expected=expected)


def _form(value: Any, lists: bool) -> Phrase:
    if not isinstance(value, np.ndarray):
        known = isinstance(value, tuple | dict | str | frozenset | np.float64 | None)
        kind = type(value).__name__
        return phrase(f"form.{kind}" if known and kind != "Other" else "form.other")
    if lists:
        return phrase("form.tuple" if value.ndim == 1 else "form.nested")
    if value.ndim == 1:
        return phrase("form.vector")
    return phrase("form.axes", count=value.ndim if value.ndim <= _FEW else "many")


def _named_shape(samples: list[Sample], side: str) -> Phrase | None:
    values = [getattr(sample.misfit, side) for sample in samples]
    if not isinstance(values[0], np.ndarray):
        return None if type(values[0]) is tuple else _form(values[0], lists=False)
    axes = [_axis_name(lengths, samples) for lengths in zip(*(each.shape for each in values))]
    if len(samples) < ENOUGH or len(axes) > _FEW or not all(axes):
        return None
    return phrase("form.shape", axes=", ".join(axes) + "," * (len(axes) == 1))


def _axis_name(lengths: tuple[int, ...], samples: list[Sample]) -> str:
    """Empty where the lengths follow no size."""
    if len(set(lengths)) == 1:
        return str(lengths[0]) if lengths[0] <= _FEW else ""
    known = [sample.call.sizes | sample.call.numbers for sample in samples]
    for name in known[0]:
        for more, suffix in ((0, ""), (1, " + 1"), (-1, " - 1")):
            if all(each.get(name) == length - more for each, length in zip(known, lengths)):
                return name + suffix
    return ""
