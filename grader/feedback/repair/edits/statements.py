"""A statement that is dropped, moved, indented, added or of another kind."""

import ast
import textwrap
from collections.abc import Iterator
from functools import partial

from grader.feedback.repair.definition import Definition, Line, Splice
from grader.feedback.repair.edits.edit import Context, Edit, Kind, changed_by
from grader.feedback.repair.edits.tokens import MEANT, SYMBOLS

_JUMPS = (ast.Return, ast.Break, ast.Continue)
_COPY = "__import__('copy').copy"


def other_statements(line: Line, context: Context) -> Iterator[Edit]:
    code, node, becomes = context.code, line.node, partial(_becomes, line)
    yield from _other_assignments(line, context)
    match node:
        case ast.Return() if line.loops:
            yield from (becomes(2.2, Kind.FLOW, jump) for jump in ("continue", "break"))
        case ast.Expr(ast.Compare(target, [ast.Eq()], [value])):
            yield becomes(0.8, Kind.OPERATOR, f"{code[target].text} = {code[value].text}")
        case ast.Expr(ast.Compare(target, [ast.Lt(), *_])) if (
            code.text[code[target].span[1] :].lstrip().startswith("<-")
        ):
            at = code.text.index("<-", code[target].span[1])
            yield Edit(0.5, Kind.ARROW, ((at, at + 2, "="),), ((at, at + 2),))
        case ast.Expr(value):
            yield from _uses_of_value(line, value, code)
        case ast.Break() | ast.Continue():
            yield becomes(1.5, Kind.FLOW, "continue" if isinstance(node, ast.Break) else "break")
    if (
        isinstance(node, ast.Pass | ast.Break | ast.Continue)
        or code.text[slice(*line.span)] == "return"
    ):
        for cost, value_text in _results(line, context):
            yield becomes(cost + 0.2, Kind.FLOW, f"return {value_text}")
    is_needed = isinstance(node, ast.Pass | ast.FunctionDef) or _new_names(line)
    if not is_needed and not code.text.startswith("elif", line.span[0]):
        yield Edit(2.5 if line.blocks else 1.75, Kind.EXTRA, ((*line.span, "pass"),), (line.head,))


def _becomes(line: Line, cost: float, kind: Kind, text: str) -> Edit:
    return Edit(cost, kind, ((*line.span, text),), (line.span,))


def _other_assignments(line: Line, context: Context) -> Iterator[Edit]:
    code, becomes = context.code, partial(_becomes, line)
    match line.node:
        case ast.AugAssign(target, operator, value) if symbol := SYMBOLS.get(type(operator)):
            left, right = code[target].text, code[value].atom
            for other, cost in MEANT[symbol].items():
                if cost < 2.3 and other not in ("@", "**"):
                    kind = Kind.SIGN if {symbol, other} == {"+", "-"} else Kind.OPERATOR
                    yield becomes(cost, kind, f"{left} {other}= {right}")
            yield becomes(1.5, Kind.ASSIGNMENT, f"{left} = {right}")
            cost = 0.5 if context.symptom == "changed" else 2.2
            yield becomes(cost, Kind.COPY, f"{left} = {left} {symbol} {right}")
        case ast.Assign([ast.Name() | ast.Subscript() | ast.Attribute() as target], value):
            left, right = code[target].text, code[value].text
            if left in (line.scope or ()) or not isinstance(target, ast.Name):
                for symbol, cost in (("+", 1.3 if line.loops else 1.9), ("-", 2), ("*", 2.6)):
                    yield becomes(cost, Kind.ASSIGNMENT, f"{left} {symbol}= {right}")
                if code[value].kind == "other":  # as in `items = items.append(x)`
                    yield becomes(1.4, Kind.ASSIGNMENT, right)


def _uses_of_value(line: Line, value: ast.expr, code: Definition) -> Iterator[Edit]:
    """For a value that is worked out and then dropped."""
    becomes = partial(_becomes, line)
    names = (part.text for part in line.parts if part.text in (line.scope or ()))
    for name in list(dict.fromkeys(names))[:2]:
        yield becomes(1.3, Kind.ASSIGNMENT, f"{name} = {code[value].text}")
    for before in line.block[: line.block.index(line)][-1:]:  # the rest of that line
        if code[value].text[0] in "+-" and not before.blocks:
            splice = before.span[1], line.span[0], " "
            yield Edit(1, Kind.BRACKETS, (splice,), (line.span,))
    yield becomes(1.7 if line is line.block[-1] else 2, Kind.RETURN, f"return {code[value].text}")
    if isinstance(value, ast.Call) and value.args and line is line.block[-1]:
        yield becomes(2.1, Kind.RETURN, f"return {code[value.args[-1]].text}")


def copies(line: Line, context: Context) -> Iterator[Edit]:
    """For a value that is changed in place while something else still needs it."""
    code, node = context.code, line.node
    cost, in_place = 0.7 if context.symptom == "changed" else 2.4, context.changed_in_place
    for part in line.parts:
        above = part.parent.node if part.parent else node
        is_kept = isinstance(above, ast.Assign | ast.Tuple | ast.List) or "append(" in (
            part.parent.text if part.parent else ""
        )
        is_new = isinstance(part.node, ast.BinOp | ast.List | ast.Tuple)
        if part.kind in ("array", "sequence") and is_kept and part.is_value and not is_new:
            is_shared = isinstance(part.node, ast.Name) and {part.text, *line.written} & in_place
            splice = *part.span, f"{part.atom}.copy()"
            own = min(cost, 1.2) if is_shared else cost
            yield Edit(own, Kind.COPY, (splice,), (part.span,), part.hole)
    if context.symptom == "changed" and (name := changed_by(line)) in (line.scope or ()):
        outermost = line
        while outermost.parent and outermost.parent.node is not line.function:
            outermost = outermost.parent
        splice = _before(outermost, f"{name} = {_COPY}({name})", code)
        yield Edit(0.9, Kind.COPY, (splice,), (line.span,))


def moves(line: Line, context: Context) -> Iterator[Edit]:
    code, at, parent = context.code, line.block.index(line), line.parent
    if not (_starts_its_row(line, code) and parent) or code.text.startswith("elif", line.span[0]):
        return
    start, end = code.row_start(line.span[0]), code.row_end(line.span[1])
    text, focus = textwrap.dedent(code.text[start:end]).rstrip("\n"), line.head
    gone = start, end, "" if len(line.block) > 1 else f"{_indent(line, code)}pass\n"

    def goes(cost: float, kind: Kind, arrival: Splice) -> Edit:
        return Edit(cost, kind, tuple(sorted((gone, arrival))), (focus,))

    outer: Line | None = parent
    while outer and outer.node is not line.function:
        if _can_be_beside(outer, code):
            is_last = line is line.block[-1] and outer.span[1] == line.span[1]
            yield goes(
                1.3 if is_last else 2.5,
                Kind.INDENT if is_last else Kind.POSITION,
                _after(outer, text, code),
            )
            if not isinstance(line.node, _JUMPS):
                yield goes(2.3, Kind.POSITION, _before(outer, text, code))
        outer = outer.parent
    inner = line.block[at - 1] if at else line
    while (
        inner is not line and inner.blocks and _starts_its_row(inner := inner.blocks[-1][-1], code)
    ):
        if _can_be_beside(inner, code):
            # Where it would not run, moving a statement only gets it out of the way.
            is_idle = inner.scope is None or isinstance(inner.node, (*_JUMPS, ast.Raise))
            yield goes(1.4, Kind.HELPS if is_idle else Kind.INDENT, _after(inner, text, code))
    for cost, arrival in _later_places(line, text, code):
        yield goes(cost, Kind.POSITION, arrival)


def _later_places(line: Line, text: str, code: Definition) -> Iterator[tuple[float, Splice]]:
    if isinstance(line.node, _JUMPS):
        return
    at = line.block.index(line)
    for distance, later in enumerate(line.block[at + 1 : at + 4]):
        if _new_names(line) & _names(later) and not later.blocks:
            break
        if not isinstance(later.node, _JUMPS) and _interferes(line, later):
            yield 2.2 + 0.3 * distance, _after(later, text, code)
        if isinstance(later.node, ast.For | ast.While) and later.blocks:
            yield 1.6, _before(later.blocks[0][0], text, code)


def missing_statements(line: Line, context: Context) -> Iterator[Edit]:
    code, node, scope = context.code, line.node, line.scope or {}
    if not _can_be_beside(line, code):
        return

    def then(cost: float, text: str) -> Edit:
        return Edit(cost, Kind.AFTER, (_after(line, text, code),), (line.head,))

    outermost = bool(line.parent and line.parent.node is line.function)
    falls_off = line is line.block[-1] and not isinstance(node, _JUMPS)
    if context.symptom == "form" and falls_off and not line.loops:
        for cost, value in _results(line, context):
            yield then(cost + 0.1 * (not outermost), f"return {value}")
    if line is line.block[-1] and line.loops and not isinstance(node, _JUMPS):
        yield then(2.6, "break")
        for name in context.settings(line):  # a counter that is never reset
            yield then(2.5, f"{name} = 0")
    if outermost and line is line.block[0]:
        empty = [name for name, seen in scope.items() if seen.shape[:1] == (0,)]
        for name in empty:
            uses = [p.span for p in code.parts if p.text == name and p.seen and p.parent]
            blamed = context.failing_line
            focus = blamed.head if blamed else uses[0] if uses else line.head
            for value in ("0", "[]", "0.0", "None", "False"):
                guard = _before(line, f"if len({name}) == 0: return {value}", code)
                yield Edit(2.15, Kind.EMPTY, (guard,), (focus,))


def earlier_values(line: Line, context: Context) -> Iterator[Edit]:
    """A variable that is read after it was updated, where its old value is meant."""
    code, node = context.code, line.node
    if not (isinstance(node, ast.Assign | ast.AugAssign) and _can_be_beside(line, code)):
        return
    for name in sorted(line.written & set(line.scope or ())):
        kept = _before(line, f"old_{name} = {_COPY}({name})", code)
        uses = [
            p.span for p in code.parts if p.text == name and p.seen and p.span[0] > line.span[1]
        ]
        for span in uses[:4]:
            yield Edit(2.1, Kind.VALUE, (kept, (*span, f"old_{name}")), (span,))
        if line.loops and _can_be_beside(line.loops[-1], code):  # each round builds on the last
            kept = _before(line.loops[-1], f"old_{name} = {_COPY}({name})", code)
            for span in (p.span for p in line.parts if p.text == name and p.seen):
                yield Edit(2.1, Kind.VALUE, (kept, (*span, f"old_{name}")), (span,))


def _names(line: Line) -> set[str]:
    own = {part.text for part in line.parts if isinstance(part.node, ast.Name)}
    return own.union(*(_names(inner) for block in line.blocks for inner in block))


def _new_names(line: Line) -> set[str]:
    """Those that it is the first to assign, outside a loop."""
    if not isinstance(line.node, ast.Assign) or line.scope is None or line.loops:
        return set()
    stored = (
        p for p in line.parts if isinstance(p.node, ast.Name) and isinstance(p.node.ctx, ast.Store)
    )
    return {part.text for part in stored} - set(line.scope)


def _interferes(one: Line, other: Line) -> bool:
    nested = one.blocks or other.blocks
    return bool(nested or one.written & _names(other) or other.written & _names(one))


def _results(line: Line, context: Context) -> list[tuple[float, str]]:
    lines = [each for each in context.code.lines if each.function is line.function]
    stored = [
        p.text
        for each in lines
        for p in each.parts
        if isinstance(p.node, ast.Name) and not p.is_value
    ]
    known = {name for each in lines for name in each.scope or ()}
    names = [
        name
        for name in stored[::-1] + context.parameters(line)
        if name in known or line.parts and name == line.parts[0].text
    ]
    values = [*context.sizes(line), *dict.fromkeys(names), "0", "[]"]
    return [(1.8 + place / 100, value) for place, value in enumerate(values)]


def _indent(line: Line, code: Definition) -> str:
    return code.text[code.row_start(line.span[0]) : line.span[0]]


def _starts_its_row(line: Line, code: Definition) -> bool:
    return _indent(line, code).isspace()


def _can_be_beside(line: Line, code: Definition) -> bool:
    return _starts_its_row(line, code) and not code.text.startswith("elif", line.span[0])


def _before(line: Line, text: str, code: Definition) -> Splice:
    at = code.row_start(line.span[0])
    return at, at, textwrap.indent(text, _indent(line, code)) + "\n"


def _after(line: Line, text: str, code: Definition) -> Splice:
    at = code.row_end(line.span[1])
    return at, at, textwrap.indent(text, _indent(line, code)) + "\n"
