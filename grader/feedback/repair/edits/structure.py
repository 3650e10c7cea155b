"""An operation that is dropped, or done earlier or later: in effect, other brackets."""

import ast
from collections.abc import Iterator

from grader.feedback.repair.definition import Definition, Part
from grader.feedback.repair.edits.edit import NP, NUMERIC, Context, Edit, Kind, subject

_FURTHEST = 12  # places that one operation may move to, in each direction


def dropped(part: Part, context: Context) -> Iterator[Edit]:
    for inner in _operands(part, context.code):
        kind, cost = Kind.EXTRA, 1.65
        if isinstance(part.node, ast.UnaryOp):
            kind, cost = Kind.SIGN if isinstance(part.node.op, ast.USub) else Kind.CONDITION, 1
        elif isinstance(part.node, ast.BinOp):
            other = next(child for child in part.children if child is not inner)
            cost = 1.2 if isinstance(other.node, ast.Constant) else 1.65 if other.shape == () else 2
        yield _edit(cost, kind, part, inner.atom)


def moved(part: Part, context: Context, far: bool) -> Iterator[Edit]:
    """`far` gives the moves past more than one operation, and no others."""
    for inner in _operands(part, context.code) if part.kind != "other" else ():
        if inner.kind not in (*NUMERIC, "unknown"):
            continue
        below = [each for each in inner.descendants() if _takes_it(each, context.uses_arrays)][
            :_FURTHEST
        ]
        for target in below:
            if far != (target.parent is inner or target is subject(inner, context.code)):
                text = inner.but(target, _applied(part, inner, target))
                yield _edit(3 if far else 1.6, Kind.BRACKETS, part, text)
        for target in [each for each in part.ancestors() if _takes_it(each)][:_FURTHEST]:
            if far != (target is part.parent or part is subject(target, context.code)):
                text = part.but(inner, f"({target.but(part, inner.atom)})")
                yield _edit(3 if far else 1.6, Kind.BRACKETS, target, text)


def _operands(part: Part, code: Definition) -> list[Part]:
    """What it could be replaced by, if its own operation were left out."""
    match part.node:
        case ast.BinOp() | ast.UnaryOp():
            return part.children
        case ast.Call() if (inner := subject(part, code)) and inner.is_value:
            numbers = [code[each] for each in part.node.args[1:2] if code[each].kind in NUMERIC]
            return [inner, *(each for each in numbers if each is not inner)]
        case ast.Attribute(_, "T") | ast.Subscript(ctx=ast.Load()) | ast.List([_], ast.Load()):
            return [] if part.children[0].kind == "other" else part.children[:1]
        case ast.IfExp():
            return part.children[1:]
    return []


def _takes_it(part: Part, even_a_list: bool = False) -> bool:
    is_list = even_a_list and part.kind == "sequence" and not isinstance(part.node, ast.Tuple)
    return part.is_value and (part.kind in (*NUMERIC, "unknown") or is_list)


def _applied(operation: Part, operand: Part, target: Part) -> str:
    """The operation, done to the target in the place of its operand."""
    text = f"{NP}.array({target.text})" if target.kind == "sequence" else target.atom
    return f"({operation.but(operand, text)})"


def _edit(cost: float, kind: Kind, part: Part, text: str) -> Edit:
    return Edit(cost, kind, ((*part.span, f"({text})"),), (part.span,), part.hole)
