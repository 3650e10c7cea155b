"""Results of the wrong form.

Shapes are given by their axes' names. Numbers, keys and type names from the student's result are
never repeated, because the student's code could use them to reveal a hidden input.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np

from grader.data.values.compare import agrees, leaves, stacked
from grader.data.values.exact import EXACT
from grader.feedback.diagnosis.finding import Phrase, phrase
from grader.feedback.diagnosis.samples import ENOUGH, Evidence, Outcome, Sample

_FEW = 4  # a count up to this reveals nothing about an input

# Turns the student's array and the expected one into two that agree, if that is the cause.
Transform = Callable[[Any, Any], tuple[Any, Any]]

_CAUSES: tuple[tuple[str, Transform], ...] = (
    ("transposed", lambda got, wanted: (got.T, wanted)),
    ("reshaped", lambda got, wanted: (got.ravel(), wanted.ravel())),
    ("not_combined", lambda got, wanted: (got.sum() / got.size, wanted)),
    ("not_combined", lambda got, wanted: (got.sum(), wanted)),
    ("combined", lambda got, wanted: (got, wanted.sum() / wanted.size)),
    ("combined", lambda got, wanted: (got, wanted.sum())),
    ("no_first", lambda got, wanted: (got, wanted[1:])),
    ("no_last", lambda got, wanted: (got, wanted[:-1])),
    ("extra_first", lambda got, wanted: (got[1:], wanted)),
    ("extra_last", lambda got, wanted: (got[:-1], wanted)),
    ("first_only", lambda got, wanted: (got, wanted[0])),
    ("first_only", lambda got, wanted: (got, wanted[:1])),
    ("last_only", lambda got, wanted: (got, wanted[-1])),
    ("last_only", lambda got, wanted: (got, wanted[-1:])),
    ("start_only", lambda got, wanted: (got, wanted[: len(got)])),
)


def wrong_form(evidence: Evidence) -> list[Phrase]:
    return _wrong_form(evidence, evidence.alike, evidence.ordinary, "")


def reordered(samples: list[Sample], tolerance: float) -> Phrase | None:
    count = len(samples[0].expected) if type(samples[0].expected) is tuple else 0
    if not 2 <= count <= _FEW or not _shared_keys(samples):
        return None
    for order in list(permutations(range(count)))[1:]:
        if all(agrees(tuple(s.actual[i] for i in order), s.expected, tolerance) for s in samples):
            return phrase("wrong_order")
    return None


def _wrong_form(
    evidence: Evidence, samples: list[Sample], every: list[Sample], path: str
) -> list[Phrase]:
    """Describes the first sample. The others show which pattern is more than chance.

    `every` also has the samples that fit, which help to name the expected axes.
    """
    misfits = [s for s in samples if s.outcome in (Outcome.WRONG_FORM, Outcome.NONE)]
    if not misfits or misfits[0] is not samples[0]:
        return []
    if found := reordered(misfits, evidence.run.key.exercise.tolerance):
        return [found]
    if keys := _shared_keys(misfits[:1]):
        whole = [sample for sample in misfits if _shared_keys([sample]) == keys]
        for key in keys:
            parts = [replace(s, actual=s.actual[key], expected=s.expected[key]) for s in whole]
            all_parts = [
                replace(s, expected=s.expected[key]) for s in every if key in _keys(s.expected)
            ]
            if phrases := _wrong_form(evidence, parts, all_parts, f"{path}[{key!r}]"):
                return phrases
    if evidence.naming.lists:
        misfits = [_with_lists_as_arrays(sample) for sample in misfits]
    misfits = [sample for sample in misfits if _kinds(sample) == _kinds(misfits[0])]
    every = [sample for sample in every if _kinds(sample)[1] == _kinds(misfits[0])[1]]
    fact = _difference(misfits, every, evidence.subject(path), evidence.naming.lists)
    cause = next(_causes(evidence, misfits, path), None) if len(misfits) >= ENOUGH else None
    return [fact, cause] if cause else [fact]


def _difference(misfits: list[Sample], every: list[Sample], subject: Phrase, lists: bool) -> Phrase:
    got, wanted = misfits[0].actual, misfits[0].expected
    actual = _form([sample.actual for sample in misfits], misfits, lists)
    expected = _form([sample.expected for sample in every], every, lists)
    if _is_words(wanted) and (_is_words(got) or (_is_flat(got) and not len(got))):
        kind = "too_many" if len(got) > len(wanted) else "too_few" if len(got) else "no_items"
        return phrase(kind, subject=subject)
    both_flat = _is_flat(got) and _is_flat(wanted) and len(got) != len(wanted)
    if both_flat and not len(got):
        return phrase("no_items", subject=subject)
    if both_flat and (actual == expected or lists or "form.vector" in (actual.kind, expected.kind)):
        return phrase("too_many" if len(got) > len(wanted) else "too_few", subject=subject)
    if lists and type(got) is tuple and _is_flat(wanted):
        return phrase("not_numbers", subject=subject)  # a tuple of numbers is an array by now
    same_rank = isinstance(got, np.ndarray) and got.ndim == getattr(wanted, "ndim", None)
    if actual == expected or (same_rank and actual.kind != expected.kind):
        return phrase("wrong_keys" if isinstance(wanted, dict) else "wrong_shape", subject=subject)
    return phrase("wrong_form", subject=subject, actual=actual, expected=expected)


def _causes(evidence: Evidence, misfits: list[Sample], path: str) -> Iterator[Phrase]:
    tolerance, lists = evidence.run.key.exercise.tolerance, evidence.naming.lists

    def holds(transform: Transform) -> bool:
        try:
            return all(agrees(*transform(s.actual, s.expected), tolerance) for s in misfits)
        except (LookupError, TypeError, ValueError):
            return False

    got, wanted = misfits[0].actual, misfits[0].expected
    numeric = np.ndarray | np.generic
    if isinstance(got, numeric) and isinstance(wanted, numeric):
        if not got.size:
            return
        for name, transform in _CAUSES:
            if holds(transform):
                yield phrase("cause.nested" if lists and name == "reshaped" else f"cause.{name}")
        if got.ndim == wanted.ndim == 1:
            yield from _causes_in_vectors(misfits)
        if not got.ndim and not lists:
            yield phrase("cause.no_axis")
        if not wanted.ndim and not lists:
            yield phrase("cause.axis_left")
    elif type(wanted) is tuple:
        for index in range(min(len(wanted), _FEW)):
            if holds(lambda got, wanted, index=index: (got, wanted[index])):  # type: ignore[misc]
                yield phrase("cause.one_part", name=evidence.naming.name(f"{path}[{index}]"))
    elif type(got) is tuple and holds(lambda got, wanted: (_joined(got), _joined(wanted))):
        yield phrase("cause.pieces")


def _causes_in_vectors(misfits: list[Sample]) -> Iterator[Phrase]:
    pairs = [(sample.actual.tolist(), sample.expected.tolist()) for sample in misfits]
    if all(set(got) == set(wanted) and len(got) > len(wanted) for got, wanted in pairs):
        yield phrase("cause.repeats")
    if all(set(got) < set(wanted) and len(got) < len(wanted) for got, wanted in pairs):
        yield phrase("cause.leaves_out")


def _with_lists_as_arrays(sample: Sample) -> Sample:
    """A tuple of numbers counts like a list of them, which arrives as an array."""
    array = stacked(sample.actual) if isinstance(sample.expected, np.ndarray) else None
    return sample if array is None else replace(sample, actual=array)


def _kinds(sample: Sample) -> list[tuple[type, int]]:
    return [(type(each), getattr(each, "ndim", 0)) for each in (sample.actual, sample.expected)]


def _is_flat(result: Any) -> bool:
    return isinstance(result, np.ndarray) and result.ndim == 1


def _is_words(result: Any) -> bool:
    return type(result) is tuple and all(isinstance(item, str) for item in result)


def _joined(result: Any) -> Any:
    return np.concatenate([array.ravel() for _, array in leaves(result)])


def _keys(result: Any) -> list[Any]:
    if type(result) is tuple:
        return list(range(len(result)))
    return sorted(result, key=str) if isinstance(result, dict) else []


def _shared_keys(samples: list[Sample]) -> list[Any]:
    """The keys or indices that every result has, if they are the expected ones."""
    wanted = _keys(samples[0].expected)
    return wanted if all(_keys(s.actual) == _keys(s.expected) == wanted for s in samples) else []


def _form(results: list[Any], samples: list[Sample], lists: bool) -> Phrase:
    """The results have one type and one number of axes."""
    first = results[0]
    if isinstance(first, np.ndarray):
        if lists:
            return phrase("form.sequence" if first.ndim == 1 else "form.nested")
        if first.ndim > _FEW:
            return phrase("form.array")
        axes = [_axis_name(lengths, samples) for lengths in zip(*(r.shape for r in results))]
        if all(axes):
            return phrase("form.shape", axes=", ".join(axes) + "," * (len(axes) == 1))
        return phrase("form.vector") if first.ndim == 1 else phrase("form.axes", count=first.ndim)
    if type(first) is tuple:
        counted = 1 < len(first) <= _FEW and all(len(result) == len(first) for result in results)
        return phrase("form.items", count=len(first)) if counted else phrase("form.sequence")
    if isinstance(first, np.generic):
        return phrase("form.number")
    if isinstance(first, dict):
        return phrase("form.dict")
    if isinstance(first, EXACT):
        return phrase(f"form.{type(first).__name__}")
    return phrase("form.none" if first is None else "form.other")


def _axis_name(lengths: tuple[int, ...], samples: list[Sample]) -> str:
    """Empty where the lengths follow no size, or are too few to tell."""
    if len(lengths) < ENOUGH:
        return ""
    if len(set(lengths)) == 1:
        return str(lengths[0]) if lengths[0] <= _FEW else ""
    known = [{**sample.sizes, **sample.numbers} for sample in samples]
    for name in known[0]:
        for more, suffix in ((0, ""), (1, " + 1"), (-1, " - 1")):
            if all(each.get(name) == length - more for each, length in zip(known, lengths)):
                return name + suffix
    return ""
