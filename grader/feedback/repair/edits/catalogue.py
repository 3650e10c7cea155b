"""Gathers the edits of one definition in tiers, so that most searches make only the first."""

import ast
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from grader.feedback.repair.definition import Definition, Line, Part, Splice
from grader.feedback.repair.edits import (
    additions,
    calls,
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
)
_REPEATED = 0.7  # for making the same edit wherever it fits
_PARALLEL = 0.2
_ALIKE_ANYWHERE = (Kind.COMPARISON, Kind.AXIS, Kind.COPY, Kind.FUNCTION, Kind.ARROW)


def _likeliest_edits(context: Context) -> list[Edit]:
    edits, symptom = context.likeliest, context.symptom
    for line in context.code.lines:
        if line.function and line.scope is not None:
            edits += statements.other_statements(line, context)
            edits += statements.copies(line, context) if symptom == "changed" else ()
        if line.function:
            edits += statements.moves(line, context)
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
    return edits


def _common_edits(context: Context) -> list[Edit]:
    edits: list[Edit] = []
    if context.symptom != "changed":
        for line in context.code.lines:
            if line.function and line.scope is not None:
                edits += statements.copies(line, context)
                edits += statements.earlier_values(line, context)
                edits += statements.missing_statements(line, context)
        for part in _reached(context):
            edits += _placed(part, context, _COMMON)
    return edits + list(_repeated(edits, context.code))


def _repeated_edits(context: Context) -> list[Edit]:
    return list(_repeated(context.likeliest, context.code))


def _rare_edits(context: Context) -> list[Edit]:
    edits: list[Edit] = []
    for part in _reached(context) if context.symptom != "changed" else ():
        edits += structure.moved(part, context, far=True)
        if part.hole and part not in context.passed_on:
            depth = min(len(list(part.ancestors())), 3)
            edits += _placed(part, context, [additions.rare_additions], 0.1 * depth)
    return edits


# Each with the cost at which the search needs it.
TIERS = (
    (0.6, _likeliest_edits),
    (1.2, _repeated_edits),
    (1.85, _common_edits),
    (RARE, _rare_edits),
)


def _reached(context: Context) -> Iterator[Part]:
    """Only code that ran can mend the surveyed call. What is printed or asserted is no result."""
    for line in context.code.lines:
        is_print = isinstance(line.node, ast.Expr) and name_called(line.node.value) == "print"
        is_unused = line.function is None and line.blocks and not context.uses_defaults
        if line.scope is not None and not (is_print or is_unused or _is_guard(line, context)):
            yield from (part for part in line.parts if part not in context.cleared)


def _is_guard(line: Line, context: Context) -> bool:
    """A test of the arguments, which the surveyed call passed."""
    if not (context.uses_arrays and isinstance(line.node, ast.If) and len(line.blocks) == 1):
        return False
    end = line.blocks[0][-1]
    gives_up = isinstance(end.node, ast.Return) and "None" in context.code.text[slice(*end.span)]
    if isinstance(end.node, ast.Raise):
        return any(ln.scope is not None and ln.parts for ln in line.block if ln.span > line.span)
    return gives_up and end.scope is None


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


def _repeated(edits: Iterable[Edit], code: Definition) -> Iterator[Edit]:
    """The same slip, made in several places or on parallel lines."""
    alike: dict[tuple[str, ...], dict[Splice, Edit]] = defaultdict(dict)
    shapes = {p.span: (p.outline, p.parent.outline if p.parent else "") for p in code.parts}
    parallel = Counter(shapes.values())
    for edit in edits:
        if edit.cost < 2.85 and len(edit.splices) == 1:
            start, end, new = splice = edit.splices[0]
            old, shape = code.text[start:end], shapes.get((start, end), ("", ""))
            if edit.kind in _ALIKE_ANYWHERE:
                alike[_difference(old, new)][splice] = edit
            elif start < end:
                alike[old, new][splice] = edit
                if parallel[shape] > 1:
                    alike[(*shape, *_difference(old, new))][splice] = edit
                if parallel[shape] > 1 and old.isidentifier():  # two variables change places
                    alike[(*shape, *sorted((f"({old})", new)))][splice] = edit
    for key, group in alike.items():
        if len(group) < 2:
            continue
        subsets = [sorted(group)]
        holes = dict.fromkeys(edit.hole for edit in group.values() if edit.hole)
        for hole in holes if len(group) > 2 and len(holes) > 1 else ():
            subsets.append([splice for splice in subsets[0] if group[splice].hole == hole])
        subsets += map(list, pairwise(subsets[0]) if 2 < len(group) < 5 else ())
        for splices in subsets:
            if len(splices) > 1 and all(a[1] <= b[0] for a, b in zip(splices, splices[1:])):
                first = group[splices[0]]
                focus = tuple(group[splice].focus[0] for splice in splices)
                shared = first.hole if first.hole == group[splices[-1]].hole else None
                yield Edit(
                    first.cost + (_REPEATED if len(key) == 2 else _PARALLEL),
                    first.kind,
                    tuple(splices),
                    focus,
                    shared,
                )


def _difference(old: str, new: str) -> tuple[str, str]:
    """The characters that go and those that come, whatever stands around them."""
    gone, come = list(old), []
    for character in new:
        if character in gone:
            gone.remove(character)
        else:
            come.append(character)
    return "".join(sorted(gone)).strip("() "), "".join(sorted(come)).strip("() ")
