"""Relations between wrong and expected results that hold on every ordinary case."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations
from typing import Any

import numpy as np

from grader.judge.diagnosis.finding import Finding
from grader.values.compare import Mismatch, agrees, conform, largest, leaves
from grader.values.outputs import Floats
from grader.values.show import kind_of


@dataclass(frozen=True)
class Sample:
    actual: Any
    expected: Any
    sizes: dict[str, int]
    numbers: dict[str, float]  # the arguments that are single numbers


def wrong_form(samples: list[Sample], tolerance: float) -> Finding | None:
    if all(sample.actual is None for sample in samples):
        return Finding("no_return", "Your function returns None. Is a `return` missing?")
    if all(map(_fits, samples)):
        return None
    return _reordered(samples, tolerance) or _misshapen(samples, tolerance)


def pattern(samples: list[Sample], tolerance: float) -> Finding | None:
    """The samples are ordinary cases, of which at least one is wrong."""
    try:
        parts = [dict(leaves(conform(s.actual, s.expected))) for s in samples]
    except Mismatch:
        return wrong_form(samples, tolerance)
    wanted = [dict(leaves(sample.expected)) for sample in samples]
    paths = [path for path in wanted[0] if all(path in each for each in wanted)]
    wrong = [
        path
        for path in paths
        if not all(agrees(got[path], due[path], tolerance) for got, due in zip(parts, wanted))
    ]
    if not wrong:
        return None
    if found := _reordered(samples, tolerance):
        return found
    only = len(wrong) < len(paths) and all(len(each) == len(paths) for each in wanted)
    subject = " and ".join(f"result{path}" for path in wrong) if only else "result"
    opening = f"Only {subject} {'is' if len(wrong) == 1 else 'are'} wrong. " if only else ""
    pairs = [
        Sample(got[path], due[path], sample.sizes, sample.numbers)
        for got, due, sample in zip(parts, wanted, samples)
        for path in wrong
    ]
    for name, relation in _relations(pairs, tolerance):
        return Finding(f"{name} {subject}", f"{opening}Your {subject} {relation}")
    return Finding(f"only {subject}", opening + "The rest is right.") if only else None


def _relations(pairs: list[Sample], tolerance: float) -> Iterator[tuple[str, str]]:
    def holds(predict: Callable[[Sample], Floats], within: float = tolerance) -> bool:
        return all(agrees(pair.actual, np.asarray(predict(pair)), within) for pair in pairs)

    if holds(lambda p: -p.expected):
        yield "sign", "has the right size but the opposite sign. Look for a missing or extra minus."
    if holds(lambda p: p.expected.T):
        yield "transposed", "is the transpose of the expected one. Check which axis is which."
    if not all(np.isfinite(pair.actual).all() for pair in pairs):
        yield (
            "not finite",
            "holds nan or inf on ordinary inputs. Look for 0 / 0, or a log or root of a negative number.",
        )
        return
    first = max(pairs[:4], key=lambda pair: largest(pair.expected))
    for name in first.sizes:
        here = f"({name} = {first.sizes[name]} here)" if len(name) < 4 else ""
        size = name if here else f"({name})"
        if holds(lambda p, n=name: p.expected * p.sizes.get(n, np.nan)):  # type: ignore[misc]
            advice = "Is there a sum where a mean is due?"
            yield f"times {name}", f"is {size} times too large {here}. {advice}".replace(" .", ".")
        if holds(lambda p, n=name: p.expected / p.sizes.get(n, np.nan)):  # type: ignore[misc]
            advice = "Is there a mean where a sum is due, or one division too many?"
            yield f"over {name}", f"is {size} times too small {here}. {advice}".replace(" .", ".")
    for name in first.numbers:
        if holds(lambda p, n=name: p.expected / p.numbers.get(n, np.nan)):  # type: ignore[misc]
            yield f"lacks {name}", f"lacks a factor of `{name}`."
        if holds(lambda p, n=name: p.expected * p.numbers.get(n, np.nan)):  # type: ignore[misc]
            yield f"extra {name}", f"has one factor of `{name}` too many."
    factor = float(np.sum(first.actual * first.expected) / np.sum(first.expected**2))
    if 0 < abs(factor) < np.inf and abs(factor - 1) > 1e-6 and holds(lambda p: p.expected * factor):
        amount = _tidy(factor)
        yield f"times {amount}", f"is always {amount} times the expected one. Check its constants."
    offset = float(np.mean(first.actual - first.expected))
    if abs(offset) > 1e-6 and holds(lambda p: p.expected + offset):
        amount = f"{abs(offset):.6g} too {'high' if offset > 0 else 'low'}"
        yield amount, f"is always {amount}. Look for a constant term that is missing or extra."
    if holds(lambda p: p.expected, 1e-5) and all(
        np.array_equal(p.actual, p.actual.astype(np.float32)) for p in pairs
    ):
        yield "float32", "has only float32 precision. Keep every array in float64."
    if all(np.array_equal(p.actual, np.trunc(p.expected)) for p in pairs):
        yield "integer", "is cut to whole numbers. Is it stored in an integer array?"


def _tidy(factor: float) -> str:
    fraction = Fraction(factor).limit_denominator(12)
    return str(fraction) if abs(fraction - factor) < 1e-9 * abs(factor) else f"{factor:.6g}"


def _reordered(samples: list[Sample], tolerance: float) -> Finding | None:
    count = len(samples[0].expected) if type(samples[0].expected) is tuple else 0
    if not 2 <= count <= 4 or any(type(s.actual) is not tuple for s in samples):
        return None
    for order in list(permutations(range(count)))[1:]:
        if all(
            len(s.actual) == count
            and agrees(tuple(s.actual[i] for i in order), s.expected, tolerance)
            for s in samples
        ):
            sentence = "You return the right values in the wrong order. See the docstring's order."
            return Finding("swapped_results", sentence)
    return None


def _misshapen(samples: list[Sample], tolerance: float) -> Finding | None:
    sample = next((s for s in samples if not _fits(s)), samples[0])
    actual, expected = sample.actual, sample.expected
    if any(_fits(s) for s in samples if _is_oblong(s)):
        return None
    if type(actual) is type(expected) is tuple and len(actual) == len(expected):
        keys: Any = range(len(actual))
    elif type(actual) is type(expected) is dict and actual.keys() == expected.keys():
        keys = list(actual)
    else:
        return _shape_sentence(samples, sample, tolerance, "result")
    for key in keys:
        try:
            parts = [Sample(s.actual[key], s.expected[key], s.sizes, s.numbers) for s in samples]
        except (LookupError, TypeError):
            return None
        if misfit := next((part for part in parts if not _fits(part)), None):
            return _shape_sentence(parts, misfit, tolerance, f"result[{key!r}]")
    return None


def _shape_sentence(samples: list[Sample], shown: Sample, tolerance: float, name: str) -> Finding:
    def holds(mend: Callable[[Any, Any], Any]) -> bool:
        return all(
            isinstance(s.actual, np.ndarray | np.generic)
            and isinstance(s.expected, np.ndarray | np.generic)
            and s.actual.size > 0
            and agrees(mend(s.actual, s.expected), s.expected, tolerance)
            for s in samples
        )

    fact = f"Your {name} is {kind_of(shown.actual)} where {kind_of(shown.expected)} is due."
    if holds(lambda got, due: got.reshape(due.shape) if got.size == due.size else None):
        advice = "The values are right; check `keepdims` and any reshape."
        return Finding("reshape", f"{fact} {advice}")
    if holds(lambda got, due: got.T):
        return Finding("transposed", f"{fact} It is the transpose of the expected one.")
    if holds(lambda got, due: np.mean(got)) or holds(lambda got, due: np.sum(got)):
        return Finding("unreduced", f"{fact} The terms are right, but they are not yet combined.")
    return Finding(f"shape of {name}", fact)


def _fits(sample: Sample) -> bool:
    try:
        conform(sample.actual, sample.expected)
    except Mismatch:
        return False
    return True


def _is_oblong(sample: Sample) -> bool:
    """Square cases hide a wrong shape, so their fitting is no evidence against one."""
    return len(set(sample.sizes.values())) == len(sample.sizes) > 1
