"""Results of the wrong form. Shapes are told by their axes' names: a student's own numbers, keys
and type names could carry hidden inputs out."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np

from grader.judge.diagnosis.finding import Finding
from grader.judge.diagnosis.samples import Sample
from grader.values.compare import Mismatch, agrees, conform, leaves

_FEW = 4  # a count up to this tells nothing of an input

Mend = Callable[[Any, Any], tuple[Any, Any]]

# What turns the student's array and the expected one into two that agree.
_REPAIRS: tuple[tuple[str, Mend, str], ...] = (
    ("transposed", lambda got, due: (got.T, due), "It is the transpose of the expected one."),
    (
        "reshape",
        lambda got, due: (got.ravel(), due.ravel()),
        "The values are right; check `keepdims` and any reshape.",
    ),
    *(
        ("unreduced", mend, "The terms are right, but they are not yet combined.")
        for mend in (lambda got, due: (got.mean(), due), lambda got, due: (got.sum(), due))
    ),
    *(
        ("reduced", mend, "You combine values that should stay apart. Look for a sum or a mean.")
        for mend in (lambda got, due: (got, due.mean()), lambda got, due: (got, due.sum()))
    ),
    ("no first", lambda got, due: (got, due[1:]), "It is right but for a missing first entry."),
    ("no last", lambda got, due: (got, due[:-1]), "It is right but for a missing last entry."),
    ("extra first", lambda got, due: (got[1:], due), "It is right but for an extra first entry."),
    ("extra last", lambda got, due: (got[:-1], due), "It is right but for an extra last entry."),
    ("first only", lambda got, due: (got, due[0]), "It is only the first entry of those due."),
    ("last only", lambda got, due: (got, due[-1]), "It is only the last entry of those due."),
)


def wrong_form(samples: list[Sample], tolerance: float, name: str = "result") -> Finding | None:
    misfits = [sample for sample in samples if not _fits(sample)]
    if not misfits:
        return None
    if name == "result" and all(sample.actual is None for sample in misfits):
        when = "" if len(misfits) == len(samples) else " for some inputs"
        return Finding("no_return", f"Your function returns None{when}. Is a `return` missing?")
    if found := reordered(samples, tolerance):
        return found
    if keys := _shared_keys(samples):
        for key in keys:
            parts = [replace(s, actual=s.actual[key], expected=s.expected[key]) for s in samples]
            if found := wrong_form(parts, tolerance, f"{name}[{key!r}]"):
                return found
    actual = _form([sample.actual for sample in misfits], misfits)
    expected = _form([sample.expected for sample in misfits], misfits)
    fact = f"Your {name} is {actual} where {expected} is due."
    if actual == expected:
        aspect = "keys" if isinstance(misfits[0].expected, dict) else "shape"
        fact = f"Your {name} does not have the {aspect} that the docstring asks for."
    cause, advice = next(_causes(misfits, tolerance), ("shape", ""))
    return Finding(f"{cause} of {name}", f"{fact} {advice}".strip())


def reordered(samples: list[Sample], tolerance: float) -> Finding | None:
    count = len(samples[0].expected) if type(samples[0].expected) is tuple else 0
    if not 2 <= count <= _FEW or not _shared_keys(samples):
        return None
    for order in list(permutations(range(count)))[1:]:
        if all(agrees(tuple(s.actual[i] for i in order), s.expected, tolerance) for s in samples):
            sentence = "You return the right values in the wrong order. See the docstring's order."
            return Finding("swapped_results", sentence)
    return None


def _causes(misfits: list[Sample], tolerance: float) -> Iterator[tuple[str, str]]:
    def holds(mend: Mend) -> bool:
        try:
            return all(agrees(*mend(s.actual, s.expected), tolerance) for s in misfits)
        except (LookupError, ValueError):
            return False

    def are(kind: Any, side: str) -> bool:
        return all(isinstance(getattr(sample, side), kind) for sample in misfits)

    numeric = np.ndarray | np.generic
    if are(numeric, "actual") and are(numeric, "expected"):
        if all(sample.actual.size for sample in misfits):
            yield from ((name, advice) for name, mend, advice in _REPAIRS if holds(mend))
        if are(np.generic, "actual"):
            yield "collapsed", "Look for a sum, a maximum or the like that has no `axis=`."
        if are(np.generic, "expected"):
            yield "left over", "Look for an axis that is never summed or averaged away."
    elif are(tuple, "expected"):
        for index in range(min(len(misfits[0].expected), _FEW)):
            if holds(lambda got, due, index=index: (got, due[index])):  # type: ignore[misc]
                yield (
                    "one part",
                    f"You return item {index} alone. It is right; return the rest too.",
                )
    elif are(tuple, "actual") and holds(lambda got, due: (_joined(got), _joined(due))):
        yield "pieces", "The values are right, but they belong together in one array."


def _joined(result: Any) -> Any:
    return np.concatenate([array.ravel() for _, array in leaves(result)])


def _shared_keys(samples: list[Sample]) -> list[Any]:
    """The keys or places that every result has, where they are the expected ones."""

    def keys(result: Any) -> list[Any]:
        if type(result) is tuple:
            return list(range(len(result)))
        return sorted(result) if isinstance(result, dict) else []

    wanted = keys(samples[0].expected)
    return wanted if all(keys(s.actual) == keys(s.expected) == wanted for s in samples) else []


def _form(results: list[Any], samples: list[Sample]) -> str:
    first = results[0]
    if isinstance(first, np.ndarray):
        if not all(isinstance(r, np.ndarray) and r.ndim == first.ndim <= _FEW for r in results):
            return "an array"
        axes = [_axis_name(lengths, samples) for lengths in zip(*(r.shape for r in results))]
        if all(axes):
            return f"an array of shape ({', '.join(axes)}{',' * (len(axes) == 1)})"
        return "an array with one axis" if first.ndim == 1 else f"an array with {first.ndim} axes"
    if type(first) is tuple:
        alike = all(type(result) is tuple and len(result) == len(first) for result in results)
        return f"a sequence of {len(first)}" if alike and len(first) <= _FEW else "a sequence"
    if isinstance(first, np.generic):
        return "one number"
    if isinstance(first, dict):
        return "a dict"
    return "None" if first is None else "something else, such as a generator or text,"


def _axis_name(lengths: tuple[int, ...], samples: list[Sample]) -> str:
    if len(set(lengths)) == 1:
        return str(lengths[0]) if lengths[0] <= _FEW and len(lengths) > 2 else ""
    known = [{**sample.sizes, **sample.numbers} for sample in samples]
    for name in known[0]:
        for more, suffix in ((0, ""), (1, " + 1"), (-1, " - 1")):
            if all(each.get(name) == length - more for each, length in zip(known, lengths)):
                return name.strip("`") + suffix
    return ""


def _fits(sample: Sample) -> bool:
    try:
        conform(sample.actual, sample.expected)
    except Mismatch:
        return False
    return True
