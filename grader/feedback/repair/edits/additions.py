"""Something that is missing around an expression: a sign, a factor, a step or a term."""

import ast
import math

from grader.feedback.repair.definition import Part
from grader.feedback.repair.edits.edit import (
    NP,
    NUMERIC,
    Context,
    Kind,
    Rewrites,
    is_operand,
    is_position,
    name_called,
)

_FUNCTIONS = ("sqrt", "abs", "exp", "log", "sign", "floor")


def other_shapes(part: Part, context: Context) -> Rewrites:
    if part.is_value and part.kind == "array" and part not in context.passed_on:
        for suffix in (".T" if len(part.shape) > 1 else "[:, None]", ".ravel()"):
            yield 1.5, Kind.SHAPE, part.atom + suffix
        for name, seen in context.variables(part, "array"):
            if seen.shape != part.shape and math.prod(seen.shape) == math.prod(part.shape):
                yield 1.6, Kind.SHAPE, f"{part.atom}.reshape({name}.shape)"
    is_outermost = not part.parent or isinstance(part.parent.node, ast.Tuple)
    if part.kind == "array" and isinstance(part.line.node, ast.Return) and is_outermost:
        yield from ((2.6, Kind.SHAPE, part.atom + cut) for cut in ("[1:]", "[None]", "[0]"))
    if part.is_value and not isinstance(part.node, ast.Constant):
        above = part.parent.node if part.parent else part.line.node
        if context.uses_arrays:
            is_joined = part.kind == "float" and isinstance(above, ast.List | ast.Tuple)
        else:
            is_joined = isinstance(above, ast.BinOp | ast.AugAssign | ast.Assign)
        if is_joined:
            yield 1.6, Kind.TYPE, f"[{part.text}]"


def common_additions(part: Part, context: Context) -> Rewrites:
    if not part.is_value or isinstance(part.node, ast.Constant):
        return
    it = part.atom
    if part.kind == "int":
        yield 1.85, Kind.NUMBER, f"{it} + 1"
        yield 1.85, Kind.NUMBER, f"{it} - 1"
    if part.kind == "float" and part.line is context.failing_line:
        yield 1.9, Kind.TYPE, f"int({part.text})"
    if not context.uses_arrays or part.kind == "sequence":
        yield from _for_lists(part, context)
    if context.uses_arrays and (part in context.passed_on or is_position(part)):
        return
    if part.kind == "array":
        yield from _for_arrays(part, context)
    if _scales(part, context):
        cost = 2 + 0.06 * isinstance(part.node, ast.Name)  # the line that works it out comes first
        yield cost - 0.1, Kind.NEGATION, f"-{it}"
        yield from ((cost, Kind.FACTOR, text) for text in (f"{it} / 2", f"2 * {it}"))
        yield from ((cost, Kind.FACTOR, f"{it} / {size}") for size in context.sizes(part.line))
    if part.kind in ("float", "array") and context.symptom == "values":
        yield 2.6, Kind.STEP, f"{it} ** 2"


def rare_additions(part: Part, context: Context) -> Rewrites:
    """A common function of the value, or any variable that fits as a factor or a term."""
    if not part.is_value or part.kind not in ("float", "array") or context.symptom != "values":
        return
    if isinstance(part.node, ast.Constant) or is_position(part):
        return
    it = part.atom
    yield from ((3, Kind.STEP, f"{NP}.{function}({part.text})") for function in _FUNCTIONS)
    yield 3, Kind.STEP, f"1 - {it}"
    if _scales(part, context):
        yield from ((3.3, Kind.FACTOR, f"{it} * {size}") for size in context.sizes(part.line))
        for name, seen in context.variables(part, *NUMERIC):
            for symbol in "*/+-" if _fits(seen.shape, part.shape) else ():
                kind = Kind.FACTOR if symbol in "*/" else Kind.TERM
                yield 3.1 + 0.4 * bool(seen.shape), kind, f"{it} {symbol} {name}"


def unused_variables(part: Part, context: Context) -> Rewrites:
    """A variable that nothing reads, as a function, a factor or a term."""
    if part.kind not in NUMERIC or not part.is_value or isinstance(part.node, ast.Constant):
        return
    it, cost = part.atom, 1.7 + 0.06 * bool(part.parent)
    for name, _ in context.variables(part, "function"):
        if name in context.unused:
            yield cost, Kind.STEP, f"{name}({part.text})"
    if part in context.passed_on or is_position(part):
        return
    for name, seen in context.variables(part, *NUMERIC):
        if name in context.unused and _fits(seen.shape, part.shape):
            later = 0.4 * (name not in context.parameters(part.line) and "[" not in name)
            if not is_operand(part, ast.Mult):
                yield cost + later, Kind.FACTOR, f"{name} * {it}"
                yield cost + later + 0.6, Kind.FACTOR, f"{it} / {name}"
            if not is_operand(part, ast.Add):
                yield cost + later + 0.5 * (not seen.shape), Kind.TERM, f"{it} + {name}"


def _for_arrays(part: Part, context: Context) -> Rewrites:
    it, axes, wrong_form = part.atom, len(part.shape), context.symptom == "form"
    # Where the result has the right shape, another shape inside matters only by broadcasting.
    if 1 in part.shape:
        yield 2.2, Kind.SHAPE, f"{it}.ravel()"
    elif part.shape == part.shape[::-1] and (axes > 1 or is_operand(part, ast.operator)):
        yield 2.9, Kind.SHAPE, it + (".T" if axes > 1 else "[:, None]")
    for reduction in ("sum", "mean") if wrong_form else ():
        for axis in ("", "axis=0", "axis=1")[: 3 if axes > 1 else 1]:
            yield 2.4, Kind.STEP, f"{it}.{reduction}({axis})"


def _for_lists(part: Part, context: Context) -> Rewrites:
    if part.kind == "sequence":
        yield 2, Kind.TYPE, f"list({part.text})"
        yield (
            2.4,
            Kind.TYPE,
            f"{NP}.array({part.text})" if context.uses_arrays else f"tuple({part.text})",
        )
        for suffix in ("[1:]", "[:-1]", "[::-1]", "[0]"):
            yield 2.7 + context.uses_arrays, Kind.INDEX, part.atom + suffix


def _scales(part: Part, context: Context) -> bool:
    """Of the factors of one product, only the whole is scaled."""
    in_product = is_operand(part, ast.Mult, ast.Div, ast.MatMult)
    is_real = part.kind == "float" or (
        part.seen and part.kind == "array" and not part.seen.is_whole
    )
    above = part.parent and part.parent.node
    return bool(
        context.symptom in ("values", "unknown")
        and is_real
        and not in_product
        and not isinstance(above, ast.UnaryOp | ast.Subscript | ast.Attribute)
        and not (above and name_called(above) in ("sum", "mean", "len", "dot"))
    )


def _fits(shape: tuple[int, ...], other: tuple[int, ...]) -> bool:
    """Whether it broadcasts to the other."""
    return len(shape) <= len(other) and all(a in (1, b) for a, b in zip(shape[::-1], other[::-1]))
