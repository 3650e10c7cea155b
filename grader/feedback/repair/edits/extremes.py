"""The usual ways to keep `exp`, `log` and division finite. None changes an ordinary result."""

import ast
from collections.abc import Iterator

from grader.feedback.repair.definition import Definition, Part, Splice
from grader.feedback.repair.edits.edit import NP, Context, Edit, Kind, name_called, subject


def safer_forms(part: Part, context: Context) -> Iterator[Edit]:
    cost = 0.6 if context.symptom == "edge" else 3.0
    for extra, text in _forms(part, context):
        yield Edit(
            cost + extra, Kind.EXTREMES, ((*part.span, f"({text})"),), (part.span,), part.hole
        )
    if not part.parent and part.hole:
        for splices in _whole_statement(part, context):
            yield Edit(cost + 0.5, Kind.EXTREMES, splices, (part.span,), part.hole)


def _forms(part: Part, context: Context) -> Iterator[tuple[float, str]]:
    code, name = context.code, name_called(part.node)
    inner = subject(part, code)
    if name == "exp" and inner:
        for shifted in _shifted(inner, context):
            yield 0.1 + 0.6 * ("max(" in inner.text), part.but(inner, shifted)
        yield 0.7, part.but(inner, f"-abs({inner.text})")
        yield 1, f"{NP}.exp({NP}.minimum({inner.text}, 700))"
    elif name in ("log", "log1p") and inner:
        if power := (_power(inner, code) if name == "log1p" else _one_plus_exp(inner, code)):
            yield 0, f"{NP}.logaddexp(0, {power.text})"
        if name == "log":
            yield from _logs(inner, context)
    elif name in ("max", "amax") and inner and len(inner.shape) == 1:
        yield 1, f"{inner.atom}.max()"
    elif isinstance(part.node, ast.BinOp) and isinstance(part.node.op, ast.Div):
        top, bottom = part.children
        if power := _one_plus_exp(bottom, code):
            exponent = _power(top, code)
            factor, start = ("1", exponent.atom) if exponent else (top.atom, "0")
            yield 0, f"{factor} * {NP}.exp({start} - {NP}.logaddexp(0, {power.text}))"
        if not isinstance(bottom.node, ast.Constant):
            yield 0.9, f"{top.atom} / {NP}.where({bottom.atom} == 0, 1, {bottom.text})"
    elif isinstance(part.node, ast.BinOp) and isinstance(part.node.op, ast.Mult):
        for weight in part.children:
            if "log" in part.text and "log" not in weight.text:
                if weight.shape:
                    yield 0.4, f"{NP}.where({weight.atom} == 0, 0, {part.text})"
                else:
                    yield 0.4, f"0 if {weight.atom} == 0 else {part.text}"
    if name == "clip" and inner and not part.parent:
        yield 1, inner.text


def _logs(inner: Part, context: Context) -> Iterator[tuple[float, str]]:
    code = context.code
    yield 0.5, f"{NP}.log({NP}.where({inner.atom} == 0, 1, {inner.text}))"
    at, inner = inner, _definition_of(inner, code)
    if inner.line is not at.line and any(p.text == at.text for p in inner.descendants()):
        inner = at  # the name had another value there
    operand = subject(inner, code)
    if isinstance(inner.node, ast.BinOp) and isinstance(inner.node.op, ast.Div):
        top, bottom = inner.children
        exponent = _power(_definition_of(top, code), code)
        first = exponent.atom if exponent else f"{NP}.log({top.text})"
        yield 0.3, f"{first} - {NP}.log({bottom.text})"
    if operand and name_called(inner.node) == "prod":
        yield 0, f"{NP}.log({operand.text}).sum()"
    summed = operand if name_called(inner.node) == "sum" else None
    if exponent := summed and _power(_definition_of(summed, code), code):
        axis = "-1" if inner.shape else "None"
        keeps = len(inner.shape) == len(exponent.shape)
        yield 0, f"{NP}.logaddexp.reduce({exponent.text}, axis={axis}, keepdims={keeps})"
    if not inner.shape:  # a product that was built up, or one probability of a row
        for name, seen in context.variables(inner, "array"):
            if len(seen.shape) == 1:
                yield 1, f"{NP}.log({name}).sum()"
    # The log of a probability, worked out from the scores that it came from.
    picked = isinstance(inner.node, ast.Subscript)
    table = inner.children[0] if picked else inner
    if isinstance(inner.node, ast.BinOp) and isinstance(inner.node.op, ast.Add):
        yield from _logs(inner.children[0], context)  # without its small constant
    elif name_called(inner.node) in ("clip", "maximum") and operand:
        yield from _logs(operand, context)
    elif isinstance(inner.node, ast.BinOp) and isinstance(inner.children[0].node, ast.Subscript):
        inner, picked = inner.children[0], True  # as in `e[label] / e.sum()`
        table = inner.children[0]
    for scores in _scores(inner, context, table.shape) if table.shape else ():
        text = f"({scores} - {NP}.logaddexp.reduce({scores}, axis=-1, keepdims=True))"
        yield 0.7, inner.but(table, text) if picked else text


def _whole_statement(root: Part, context: Context) -> Iterator[tuple[Splice, ...]]:
    """Changes that hold only if they are made throughout."""
    parts = [root, *root.descendants()]
    logs = [
        (p, inner)
        for p in parts
        if name_called(p.node) == "log" and (inner := subject(p, context.code))
    ]
    if logs and not any("log" in inner.text for _, inner in logs):
        yield tuple(
            sorted((*p.span, f"{NP}.log({NP}.where({i.atom} == 0, 1, {i.text}))") for p, i in logs)
        )
        for scores in _scores(root, context, logs[0][1].shape):
            signs = [
                (p, "" if inner.text.lstrip("( ").startswith("1") else "-") for p, inner in logs
            ]
            yield tuple(
                sorted((*p.span, f"(-{NP}.logaddexp(0, {sign}{scores}))") for p, sign in signs)
            )
    for name, seen in context.variables(root, "array"):
        uses = sorted(each.span for each in parts if each.text == name)
        if len(uses) > 1 and "exp" in root.text and not seen.is_whole:
            yield tuple((*span, f"({name} - {name}.max(axis=-1, keepdims=True))") for span in uses)


def _shifted(exponent: Part, context: Context) -> Iterator[str]:
    if exponent.kind == "array":
        yield f"{exponent.atom} - {exponent.atom}.max(axis=-1, keepdims=True)"
    elif isinstance(exponent.node, ast.Subscript):  # one element, inside a loop
        array, index = exponent.children
        row = (
            f"{array.atom}[{index.children[0].text}]"
            if len(array.shape) == 2 and index.children
            else array.atom
        )
        yield f"{exponent.atom} - max({row})"
    else:
        for name, seen in context.variables(exponent, "array", "sequence"):
            if len(seen.shape) == 1:
                yield f"{exponent.atom} - max({name})"


def _scores(part: Part, context: Context, shape: tuple[int, ...]) -> list[str]:
    """Expressions of that shape, of which a probability may have been made."""
    found = [k for k, seen in context.variables(part, "array", "float") if seen.shape == shape]
    for each in context.code.parts:
        if name_called(each.node) and each.span[0] < part.span[1]:
            inner = subject(each, context.code)
            if inner and inner.seen and inner.shape == shape and name_called(each.node) != "log":
                found.append(
                    (inner.children[0] if isinstance(inner.node, ast.UnaryOp) else inner).atom
                )
    return list(dict.fromkeys(found))[:8]


def _definition_of(part: Part, code: Definition) -> Part:
    """For a variable, the value that was last assigned to it above."""
    for line in reversed(code.lines) if isinstance(part.node, ast.Name) else ():
        match line.node:
            case ast.Assign([ast.Name(name)], value) if name == part.text:
                if line.span[1] < part.span[0]:
                    return code[value]
    return part


def _power(part: Part, code: Definition) -> Part | None:
    return subject(part, code) if name_called(part.node) == "exp" else None


def _one_plus_exp(part: Part, code: Definition) -> Part | None:
    if isinstance(part.node, ast.BinOp) and isinstance(part.node.op, ast.Add):
        for one, other in (part.children, part.children[::-1]):
            if one.text in ("1", "1.", "1.0"):
                return _power(_definition_of(other, code), code)
    return None
