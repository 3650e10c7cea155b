"""Gathers every edit of one definition."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from grader.repair.definition import Part, Splice
from grader.repair.edits import additions, calls, extremes, statements, structure, tokens
from grader.repair.edits.edit import Context, Edit, Kind, Rewrites, name_called

_COMMON: tuple[Callable[[Part, Context], Rewrites], ...] = (
    tokens.operators,
    tokens.conditions,
    tokens.constants,
    tokens.variables,
    tokens.indices,
    calls.functions,
    calls.arguments,
    additions.common_additions,
    additions.missing_terms,
)
_REPEATED = 0.7  # for making the same edit wherever it fits


def common_edits(context: Context) -> list[Edit]:
    edits: list[Edit] = []
    for line in context.code.lines:
        if line.function and line.scope is not None:
            edits += statements.copies(line, context)
            edits += statements.earlier_values(line, context)
            edits += statements.other_statements(line, context)
            edits += statements.missing_statements(line, context)
        if line.function:
            edits += statements.moves(line, context)
    edits += structure.renamed(context)
    edits += additions.corrected_averages(context)
    if context.symptom == "changed":
        edits = [edit for edit in edits if edit.kind in (Kind.COPY, Kind.EXTRA)]
    for part in _reached(context):
        edits += structure.dropped(part, context)
        if context.symptom != "changed":
            for rewrites in _COMMON:
                edits += _placed(part, rewrites(part, context))
            edits += structure.moved(part, context, far=False)
            edits += structure.exchanged_variables(part, context)
        if context.symptom == "edge":
            edits += extremes.safer_forms(part, context)
    return edits + list(_repeated(edits, context.code.text))


def rare_edits(context: Context) -> list[Edit]:
    edits: list[Edit] = []
    for part in _reached(context) if context.symptom != "changed" else ():
        edits += structure.moved(part, context, far=True)
        if part.hole:
            edits += _placed(
                part,
                additions.rare_additions(part, context),
                0.1 * min(len(list(part.ancestors())), 3),
            )
        if context.symptom != "edge":
            edits += extremes.safer_forms(part, context)
    return edits


def _reached(context: Context) -> Iterator[Part]:
    """Only code that ran can mend the surveyed call. What is printed or asserted is no result."""
    for line in context.code.lines:
        is_print = isinstance(line.node, ast.Expr) and name_called(line.node.value) == "print"
        if line.scope is not None and not is_print:
            yield from line.parts


def _placed(part: Part, rewrites: Rewrites, extra: float = 0) -> Iterator[Edit]:
    start, end = part.span
    focus, hole = (part.span,), part.hole
    form = "({})" if part.is_value else "{}"
    # Where a missing factor could go in several places, the statement that does the work is meant.
    is_alone = not part.parent or isinstance(part.parent.node, ast.Tuple | ast.Dict)
    extra += 0.05 * (isinstance(part.node, ast.Name) and is_alone)
    for cost, kind, text in rewrites:
        if text != part.text:
            yield Edit(cost + extra, kind, ((start, end, form.format(text)),), focus, hole)


def _repeated(edits: Iterable[Edit], text: str) -> Iterator[Edit]:
    """The same slip, made in several places."""
    alike: dict[tuple[str, str], dict[Splice, Edit]] = defaultdict(dict)
    for edit in edits:
        if len(edit.splices) == 1 and edit.cost < 2.85:
            start, end, new = splice = edit.splices[0]
            old = text[start:end]
            if edit.kind in (Kind.COMPARISON, Kind.AXIS, Kind.COPY):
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
