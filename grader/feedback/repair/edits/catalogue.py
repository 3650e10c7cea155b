"""Gathers the edits of one definition in tiers, so that most searches make only the first."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from grader.feedback.repair.definition import Part, Splice
from grader.feedback.repair.edits import (
    additions,
    amounts,
    calls,
    extremes,
    statements,
    structure,
    tokens,
)
from grader.feedback.repair.edits.edit import RARE, Context, Edit, Kind, Rewrites, name_called

_Rewriter = Callable[[Part, Context], Rewrites]
_LIKELIEST: tuple[_Rewriter, ...] = (
    tokens.operators,
    tokens.conditions,
    tokens.near_constants,
    tokens.like_variables,
    tokens.indices,
    calls.functions,
    calls.arguments,
)
_COMMON: tuple[_Rewriter, ...] = (
    tokens.other_constants,
    tokens.other_variables,
    additions.common_additions,
    additions.missing_terms,
)
_REPEATED = 0.7  # for making the same edit wherever it fits
_ALIKE_ANYWHERE = (Kind.COMPARISON, Kind.AXIS, Kind.COPY, Kind.FUNCTION)


def _likeliest_edits(context: Context) -> list[Edit]:
    edits, symptom = context.likeliest, context.symptom
    for line in context.code.lines:
        if line.function and line.scope is not None:
            edits += statements.other_statements(line, context)
            edits += statements.copies(line, context) if symptom == "changed" else ()
        if line.function:
            edits += statements.moves(line, context)
    edits += structure.renamed(context)
    if symptom == "changed":
        edits[:] = [edit for edit in edits if edit.kind in (Kind.COPY, Kind.EXTRA)]
    for part in _reached(context):
        if part.children:
            edits += structure.dropped(part, context)
        if symptom != "changed":
            edits += _placed(part, context, _LIKELIEST if part.children else _LIKELIEST[:4])
            edits += structure.moved(part, context, far=False) if part.children else ()
        if symptom == "form":
            edits += _placed(part, context, [additions.other_shapes])
        if symptom in ("values", "edge", "unknown") and context.unused:
            edits += _placed(part, context, [additions.unused_variables])
        if context.gaps:
            edits += _placed(part, context, [amounts.amounts])
        if symptom == "edge":
            edits += extremes.safer_forms(part, context)
    return edits


def _common_edits(context: Context) -> list[Edit]:
    edits: list[Edit] = []
    if context.symptom != "changed":
        for line in context.code.lines:
            if line.function and line.scope is not None:
                edits += statements.copies(line, context)
                edits += statements.earlier_values(line, context)
                edits += statements.missing_statements(line, context)
        edits += additions.corrected_averages(context)
        for part in _reached(context):
            edits += _placed(part, context, _COMMON)
            edits += structure.exchanged_variables(part, context)
    return edits + list(_repeated(context.likeliest + edits, context.code.text))


def _rare_edits(context: Context) -> list[Edit]:
    edits: list[Edit] = []
    for part in _reached(context) if context.symptom != "changed" else ():
        edits += structure.moved(part, context, far=True)
        edits += structure.moved_between_lines(part, context)
        if part.hole and part not in context.passed_on:
            depth = min(len(list(part.ancestors())), 3)
            edits += _placed(part, context, [additions.rare_additions], 0.1 * depth)
        if context.symptom != "edge":
            edits += extremes.safer_forms(part, context)
    return edits


# Each with the cost at which the search needs it.
TIERS = ((0.6, _likeliest_edits), (1.85, _common_edits), (RARE, _rare_edits))


def _reached(context: Context) -> Iterator[Part]:
    """Only code that ran can mend the surveyed call. What is printed or asserted is no result."""
    for line in context.code.lines:
        is_print = isinstance(line.node, ast.Expr) and name_called(line.node.value) == "print"
        is_unused = line.function is None and line.blocks and not context.uses_defaults
        if line.scope is not None and not (is_print or is_unused):
            yield from line.parts


def _placed(
    part: Part, context: Context, rewriters: Iterable[_Rewriter], extra: float = 0
) -> list[Edit]:
    (start, end), focus, hole = part.span, (part.span,), part.hole
    before, after = "()" if part.is_value else ("", "")
    return [
        Edit(cost + extra, kind, ((start, end, f"{before}{text}{after}"),), focus, hole)
        for rewriter in rewriters
        for cost, kind, text in rewriter(part, context)
        if text != part.text
    ]


def _repeated(edits: Iterable[Edit], text: str) -> Iterator[Edit]:
    """The same slip, made in several places."""
    alike: dict[tuple[str, str], dict[Splice, Edit]] = defaultdict(dict)
    for edit in edits:
        if edit.cost < 2.85 and len(edit.splices) == 1:
            start, end, new = splice = edit.splices[0]
            old = text[start:end]
            if edit.kind in _ALIKE_ANYWHERE:
                old, new = _difference(old, new)
            elif old[-1:].isdigit() and old.isidentifier():  # as with `beta1` and `beta2`
                old, new = old[:-1], new.replace(old, "")
            if start < end:
                alike[old, new][splice] = edit
    for group in alike.values():
        if len(group) < 2:
            continue
        subsets = [sorted(group)]
        holes = dict.fromkeys(edit.hole for edit in group.values() if edit.hole)
        for hole in holes if len(group) > 2 and len(holes) > 1 else ():
            subsets.append([splice for splice in subsets[0] if group[splice].hole == hole])
        for splices in subsets:
            if len(splices) > 1 and all(a[1] <= b[0] for a, b in zip(splices, splices[1:])):
                first = group[splices[0]]
                focus = tuple(group[splice].focus[0] for splice in splices)
                shared = first.hole if first.hole == group[splices[-1]].hole else None
                yield Edit(first.cost + _REPEATED, first.kind, tuple(splices), focus, shared)


def _difference(old: str, new: str) -> tuple[str, str]:
    """The characters that go and those that come, whatever stands around them."""
    gone, come = list(old), []
    for character in new:
        if character in gone:
            gone.remove(character)
        else:
            come.append(character)
    return "".join(sorted(gone)).strip("() "), "".join(sorted(come)).strip("() ")
