"""Clears the code that leads to right values, so that the search need not edit it."""

import ast
from collections.abc import Iterator

from grader.feedback.repair.definition import Definition, Part
from grader.feedback.repair.edits.edit import name_called
from grader.feedback.repair.evidence import RepairEvidence
from grader.feedback.repair.substitution import values_of

_FIRST_WRONG, _RIGHT = -0.5, 0.4


def cleared(evidence: RepairEvidence) -> set[Part]:
    """The statement of a right value is not cleared, since another value may be needed there."""
    found: set[Part] = set()
    for code in reversed(evidence.codes):  # the exercise's own comes first
        mentions = [p for each in evidence.codes for p in each.parts if p.text == code.name]
        if mentions and code.name != evidence.name and found.issuperset(mentions):
            found.update(code.parts)
        else:
            found.update(_leading_to([p for p in code.parts if _clears(p, evidence)], code))
    return found


def handicaps(evidence: RepairEvidence) -> dict[tuple[int, int], float]:
    """By definition and row. An edit is likeliest where right values first give a wrong one."""
    found: dict[tuple[int, int], float] = {}
    for line in evidence.lines:
        values = values_of(line)
        wrong = [part for part in values if not evidence.is_right(part)]
        if any(evidence.has_right_inputs([part, *part.descendants()]) for part in wrong):
            handicap = _FIRST_WRONG
        else:
            is_worked_out = any(part.children for part in values)
            is_right = is_worked_out and not wrong and not isinstance(line.node, ast.Return)
            handicap = _RIGHT if is_right else 0
        rows = range(line.node.lineno - 1, line.node.end_lineno or 0)
        found |= {(evidence.code_of[line].number, row): handicap for row in rows}
    return found


def _clears(part: Part, evidence: RepairEvidence) -> bool:
    """Whole numbers are too often right by chance. In a loop, only the first values are known."""
    is_real = part.kind in ("float", "array") and not (part.seen and part.seen.is_whole)
    is_worked_out = isinstance(part.node, ast.Call | ast.BinOp) or _is_a_result(part)
    return is_real and is_worked_out and not part.line.loops and evidence.is_right(part)


def _is_a_result(part: Part) -> bool:
    """One of several that are returned together."""
    above = part.parent and part.parent.node
    return isinstance(part.line.node, ast.Return) and isinstance(above, ast.Tuple | ast.Dict)


def _leading_to(right: list[Part], code: Definition) -> Iterator[Part]:
    """The statements that those values are made from, and the helpers that they call."""
    needed: set[str] = set()
    for line in reversed(code.lines):
        is_needed = line.function and line.written & needed and not line.blocks
        used = line.parts if is_needed else [part for part in right if part.line is line]
        needed.update(each.text for part in used for each in (part, *part.descendants()))
        yield from used if is_needed else (p.children[0] for p in used if name_called(p.node))
