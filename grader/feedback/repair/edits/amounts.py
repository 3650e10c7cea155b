"""A factor or a term that is worked out from how far off the result is, and not guessed."""

import ast
import math
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations_with_replacement

from grader.feedback.repair.definition import Line, Part, Span
from grader.feedback.repair.edits.additions import scales
from grader.feedback.repair.edits.edit import Context, Kind, Rewrites, is_operand

_Factors = dict[float, list[tuple[float, str]]]  # by `_key`: a cost, and text such as `/ 2`
_SUSPECT = -0.6  # added to the cost of edits in a term that is off by a usual factor


def amounts(part: Part, context: Context) -> Rewrites:
    if part in context.passed_on or not scales(part, context):
        return
    it, factors = part.atom, _factors(part.line, context)
    later = 0.06 * isinstance(part.node, ast.Name)  # than the line that works it out
    for ratio in (*(gap.ratio for gap in context.gaps), *_ratios_as_a_term(part, context)):
        if ratio < 0 == _key(ratio):
            yield 1.8 + later, Kind.NEGATION, f"-{it}"
        for cost, text in factors.get(_key(ratio), ()) if ratio > 0 and _key(ratio) else ():
            yield cost + later, Kind.FACTOR, f"{it} {text}"
    if is_operand(part, ast.Add, ast.Sub):
        return
    for gap in context.gaps:
        if math.isclose(part.total, gap.total):  # it is that part of the result
            for name, seen in context.variables(part, "array", "float"):
                if seen.shape == part.shape and seen.total:
                    for cost, text in factors.get(_key(gap.distance / seen.total), ()):
                        for sign in "+-":
                            yield cost + later, Kind.TERM, f"{it} {sign} {name} {text}"


def suspect_terms(context: Context) -> list[tuple[Span, float]]:
    """The terms that would mend the result if they were left out, or had a usual factor."""
    found: list[Span] = []
    for part in context.code.parts if context.gaps else ():
        if not (found and part.span[1] <= found[-1][1]) and part.children and scales(part, context):
            factors = _factors(part.line, context)
            ratios = _ratios_as_a_term(part, context)
            found += [part.span] * any(abs(r) < 1e-7 or _key(r) in factors for r in ratios)
    for use, value in context.passed_on.items():  # the slip may as well lie where it is used
        found += [use.span] * (value.span in found and use.span not in found)
    return [(span, _SUSPECT) for span in found]


def _ratios_as_a_term(part: Part, context: Context) -> Iterator[float]:
    """What it would have to be multiplied by, if it is added to the result or taken from it."""
    for gap in context.gaps:
        if part.total and not math.isclose(part.total, gap.total):
            yield from (1 + sign * gap.distance / part.total for sign in (1, -1))


def _factors(line: Line, context: Context) -> _Factors:
    scope = line.scope or {}
    settings = tuple((name, scope[name].total) for name in context.settings(line))
    return _products(tuple(context.sizes(line).items()), settings)


@lru_cache(maxsize=64)
def _products(
    sizes: tuple[tuple[str, int], ...], settings: tuple[tuple[str, float], ...]
) -> _Factors:
    rests = [(f"(1 - {name})", 1 - value) for name, value in settings if value < 1]
    singles = [
        (cost, f"{symbol} {text}", value**power)
        for cost, group in ((1.85, [("2", 2), *sizes]), (2.1, settings), (2.2, rests))
        for text, value in group
        for symbol, power in (("*", 1), ("/", -1))
        if 1e-100 < value < 1e100 and value != 1
    ]
    pairs = (
        (one[0] + other[0] - 1.2, f"{one[1]} {other[1]}", one[2] * other[2])
        for one, other in combinations_with_replacement(singles, 2)
        if one[1][2:] == "2" or one[0] == other[0] == 2.1
    )
    found: _Factors = defaultdict(list)
    for cost, text, value in (*singles, *pairs):
        if key := _key(value):
            found[key].append((cost, text))
    found[0].append((2.2, ""))
    return found


def _key(ratio: float) -> float:
    """Equal for sizes that agree to six digits."""
    return round(math.log(abs(ratio)), 6) if ratio else math.nan
