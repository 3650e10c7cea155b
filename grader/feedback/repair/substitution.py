"""Puts a right value in at a statement, to see whether the rest then gives the right result."""

import ast
from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from grader.feedback.repair import screen as s
from grader.feedback.repair.definition import Line, Part, Splice
from grader.feedback.repair.edits.edit import Edit, Kind, name_called
from grader.feedback.repair.evidence import RepairEvidence
from grader.feedback.repair.right_values import ExpressionValues
from grader.feedback.repair.runner import Candidate, Runner
from grader.worker.protocol.trials import GIVEN

_MOST_TRIED, _MOST_CONFIRMED = 120, 12
_LINES = 4000  # for one call
_APART = 4  # how many rows a statement may be from its parallel one
_EMPTY = ("zeros", "ones", "empty", "zeros_like", "ones_like", "empty_like")


class Substitution(NamedTuple):
    parts: tuple[Part, ...]
    series: tuple[ExpressionValues, ...]
    candidate: Candidate


def proved(runner: Runner, evidence: RepairEvidence) -> Iterator[tuple[Substitution, set[str]]]:
    """Those that mend a part of the result in every call, each with the parts that stay wrong."""
    tried, found = list(islice(_substitutions(evidence), _MOST_TRIED)), []
    for before in evidence.scored._replace(probes=evidence.scored.probes[:1]), evidence.scored:
        if not tried:
            return iter(())
        series = {each for substitution in tried for each in substitution.series}
        given = [{it.number: it.values[n] for it in series} for n in range(len(before.probes))]
        batch = [each.candidate for each in tried]
        after = runner.screen(evidence.draft, batch, before.probes, _LINES, given=given)
        # Whatever gets past an error may leave some part right, so there all must be.
        wrong = before.wrong_parts() if evidence.score >= s.MISSHAPEN else {""}
        rows = np.flatnonzero(after.scores.min(axis=1) >= s.MISSHAPEN).tolist()
        found = [(tried[row], left) for row in rows if (left := after.wrong_parts(row)) < wrong]
        tried = [each for each, _ in found][:_MOST_CONFIRMED]
    return iter(found)


def values_of(line: Line) -> list[Part]:
    """The numbers that a statement works out. Making an empty array works out none."""
    root = line.first_value
    if not (root and root.hole) or isinstance(line.node, ast.If | ast.While | ast.Assert):
        return []
    if isinstance(root.node, ast.Tuple) or name_called(root.node) in ("range", "append"):
        parts = [child for child in root.children if child.is_value]
    else:
        parts = [root] * (not isinstance(line.node, ast.Expr | ast.For))
    numeric = (part for part in parts if part.kind in ("int", "float", "array", "sequence"))
    return [part for part in numeric if name_called(part.node) not in _EMPTY]


def _substitutions(evidence: RepairEvidence) -> Iterator[Substitution]:
    for parts in _places(evidence):
        choices = evidence.right.pairs if parts[1:] else [(each,) for each in evidence.right.series]
        for series in choices:
            splices = [_splice(part, each, evidence) for part, each in zip(parts, series)]
            if all(splices):
                made = tuple(sorted(filter(None, splices)))
                hole = parts[0].hole if [parts[0].span] == [each[:2] for each in made] else None
                edit = Edit(0, Kind.OTHER_VALUE, made, tuple(part.span for part in parts), hole)
                yield Substitution(parts, series, (0, evidence.code_of[parts[0].line].number, edit))


def _places(evidence: RepairEvidence) -> list[tuple[Part, ...]]:
    """Values that come from right ones, alone or in pairs such as a height and a width.

    Where the code first leaves the reference is likeliest. Where it never does, a step is
    missing, and then the last right value is.
    """
    values = [part for line in evidence.lines for part in values_of(line)]
    strays = [part for part in values if part.kind != "int" and evidence.strays(part)][:1]
    values = [p for p in values if p in strays or evidence.has_right_inputs([p, *p.descendants()])]
    values = [p for p in values if not isinstance(p.line.node, ast.Return) or _is_sure(p, evidence)]
    # Merely to read off a length is no mistake.
    whole = [p for p in values if p.kind == "int" and not isinstance(p.node, ast.Subscript)]
    pairs = [
        (one, other)
        for one, other in combinations(whole, 2)
        if one.outline == other.outline and 0 <= other.node.lineno - one.node.lineno <= _APART
    ]
    real = [part for part in values if part.kind != "int"]
    last = [p for p in reversed(real) if evidence.is_right(p) and _is_final(p, evidence)]
    return [
        *((part,) for part in whole if not evidence.is_right(part)),
        *pairs,
        *((part,) for part in real if not evidence.is_right(part)),
        *((part,) for part in last),
    ]


def _is_sure(returned: Part, evidence: RepairEvidence) -> bool:
    """A right result always mends a `return`, so no other statement may work out a value."""
    earlier = [p for line in evidence.lines if line is not returned.line for p in values_of(line)]
    is_whole = bool(returned.children) and not returned.parent
    is_unusual = not evidence.scored.probes[0].is_ordinary
    return (is_whole or is_unusual) and all(part.kind == "int" for part in earlier)


def _is_final(part: Part, evidence: RepairEvidence) -> bool:
    """Whether it is worked out here, outside a loop, and no later statement changes it."""
    line = part.line
    later = evidence.lines[evidence.lines.index(line) + 1 :]
    is_changed = any(each.written & line.written for each in later)
    return bool(part.children) and not (line.loops or is_changed)


def _splice(part: Part, series: ExpressionValues, evidence: RepairEvidence) -> Splice | None:
    """What puts the series in the place of the part, unless the two are too unlike."""
    own, other, line = part.seen, series.seen, part.line
    has_form, is_update = evidence.score >= s.SHAPED, isinstance(line.node, ast.AugAssign)
    if is_update:  # its variable is given the new value
        own = (line.scope or {}).get(line.parts[0].text, own)
    if not own or (own.kind == "int") != (other.kind == "int") or (is_update and own.kind == "int"):
        return None
    if has_form and len(evidence.signatures(part)[0]) > len(series.signatures[0]):
        return None
    text = f"{GIVEN}({series.number})"
    if own.shape != other.shape:
        if own.shape == other.shape[::-1]:
            text += ".T"
        elif has_form or not (own.shape and other.shape):
            return None
    return (
        (*line.span, f"{line.parts[0].text} = {text}") if is_update else (*part.span, f"({text})")
    )
