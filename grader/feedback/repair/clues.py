"""Lines that the values show to be at fault, where no edit mends the code."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from grader.data.values.calling import PLAIN
from grader.feedback.repair import screen as s
from grader.feedback.repair.definition import Line, Span
from grader.feedback.repair.edits.edit import Kind, name_called
from grader.feedback.repair.evidence import RepairEvidence
from grader.feedback.repair.runner import Runner
from grader.feedback.repair.substitution import proved, values_of


class Clue(NamedTuple):
    line: Line
    span: Span
    kind: Kind


def clues(runner: Runner, evidence: RepairEvidence, raising: Line | None) -> list[Clue]:
    """Those of the surest sort that has any. A value is no proof on top of an unproved edit."""
    by_values = runner.uses_arrays and not evidence.draft.edits
    return (
        list(_not_kept(evidence))
        or (_wrong_return(evidence) if runner.key.calling == PLAIN else [])
        or not_finite(evidence)
        or list(_other_values(runner, evidence) if by_values else ())
        or _raises(evidence, raising)
    )


def not_finite(evidence: RepairEvidence) -> list[Clue]:
    """An earlier inf may be harmless, as in `1 / (1 + inf)`, so the last one is named."""
    numbers = evidence.scored.results.numbers(0), evidence.scored.probes[0].expected
    if np.isfinite(numbers[0]).all() or not np.isfinite(numbers[1]).all():
        return []
    return [
        Clue(line, part.span, Kind.NOT_FINITE)
        for line in evidence.lines
        for part in line.parts
        if isinstance(part.node, ast.Call | ast.BinOp) and name_called(part.node) != "float"
        if not evidence.is_finite(part) and all(map(evidence.is_finite, part.descendants()))
        if not evidence.calls_a_helper(part)
    ][-1:]


def findings(evidence: RepairEvidence) -> Iterator[str]:
    """What else the values show, though it names no line."""
    for code in evidence.codes:
        for name, line in code.never_read.items():
            if any(part.kind != "int" and evidence.is_right(part) for part in values_of(line)):
                yield never_used(name)


def right_up_to(evidence: RepairEvidence) -> Line | None:
    """The last of the first few statements whose values the reference has too."""
    last = None
    for line in evidence.codes[-1].lines:
        is_untried = isinstance(line.node, ast.Assign) and line not in evidence.lines
        if line.loops or is_untried or not all(map(evidence.is_right, values_of(line))):
            return last
        if any(part.children and part.kind in ("float", "array") for part in values_of(line)):
            last = line
    return None


def never_used(name: str) -> str:
    return f"`{name}` is computed and never used."


def _not_kept(evidence: RepairEvidence) -> Iterator[Clue]:
    for line in evidence.lines:
        match line.node:
            case ast.Expr(ast.Compare() | ast.BinOp() | ast.UnaryOp()):
                is_arrow = "<-" in line.parts[0].text
                yield Clue(line, line.span, Kind.ARROW if is_arrow else Kind.NOT_KEPT)


def _wrong_return(evidence: RepairEvidence) -> list[Clue]:
    """Nothing is returned, or another number of results."""
    result, expected = evidence.scored.results[0], evidence.scored.probes[0].returns
    if not s.MISSHAPEN <= evidence.score < s.SHAPED:
        return []
    own = [ln for ln in evidence.code_of if ln.function and ln.function.name == evidence.name]
    ran = [line for line in evidence.lines if line in own]
    returns = [ln for ln in own if isinstance(ln.node, ast.Return) and (ln in ran or not ln.parts)]
    if result is None and ran and not returns:
        return [Clue(ran[-1], ran[-1].head, Kind.NO_RETURN)]
    # Under a condition, the fault is as likely to lie in that.
    if len(returns) != 1 or not returns[0].parent or returns[0].parent.function:
        return []
    value = returns[0].first_value
    if value and (isinstance(value.node, ast.Tuple) or value.kind in ("array", "float", "int")):
        counts = [len(each) if isinstance(each, tuple) else 1 for each in (result, expected)]
        is_wrong = counts[0] != counts[1]
    else:
        is_wrong = result is None
    return [Clue(returns[0], returns[0].span, Kind.RETURN)] * is_wrong


def _other_values(runner: Runner, evidence: RepairEvidence) -> Iterator[Clue]:
    """The likeliest place for each part of the result."""
    wrong = evidence.scored.wrong_parts()
    found = list(proved(runner, evidence))
    # A value that also mends a later statement has only passed through the earlier one.
    latest = {each.series: each.parts for each, _ in found if not evidence.is_right(each.parts[0])}
    for substitution, left in found:
        parts = substitution.parts if substitution.parts[1:] else latest.get(substitution.series)
        parts = parts or substitution.parts
        # In a loop, what stays wrong may well be the cause.
        if wrong - left and not (left and parts[0].line.loops):
            wrong &= left
            partly = Kind.AFTER if all(map(evidence.is_right, parts)) else Kind.HELPS
            kind = partly if left else Kind.OTHER_VALUE
            yield from (Clue(part.line, part.span, kind) for part in parts)


def _raises(evidence: RepairEvidence, line: Line | None) -> list[Clue]:
    """Once it has worked out a value in a loop, the bounds or the target are as likely at fault."""
    if not line or not evidence.has_right_inputs(line.parts):
        return []
    is_begun = any(evidence.signatures(part)[0] for part in line.parts if not part.parent)
    return [] if line.loops and is_begun else [Clue(line, line.head, Kind.RAISES)]
