"""Another function, axis or argument."""

import ast
from collections import defaultdict
from collections.abc import Callable

from grader.feedback.repair.definition import Part
from grader.feedback.repair.edits.edit import (
    NP,
    REDUCTIONS,
    Context,
    Kind,
    Rewrites,
    is_method,
    name_called,
    subject,
)
from grader.feedback.repair.edits.tokens import exchanged, products

_FAMILIES = (
    "sum mean, amax argmax, amin argmin, "
    "sum prod, sum max, sum cumsum, mean median, max min, amax amin, max argmax, "
    "min argmin, argmax argmin, maximum minimum, max maximum, min minimum, var std, mean var, "
    "sin cos tan tanh, floor ceil round, zeros ones empty, zeros_like ones_like empty_like, "
    "eye ones zeros, any all, log log2 log10, log log1p, log exp, exp expm1, sqrt square, "
    "abs sign, abs square, sqrt abs, dot outer multiply, matmul multiply, hstack vstack "
    "column_stack, stack concatenate column_stack array, split array_split, sort argsort, "
    "append extend, append add, pop remove, index count, sorted list tuple, int round float, "
    "rand randn, random standard_normal, uniform normal, inv pinv, lgamma gamma, "
    "add subtract, multiply divide, logical_and logical_or, asarray array, flatten ravel"
)
_RELATED: dict[str, list[str]] = defaultdict(list)
for _family in map(str.split, _FAMILIES.split(", ")):
    for _name in _family:
        _RELATED[_name] += [other for other in _family if other != _name]
_TAKE_AN_AXIS = {"concatenate", "stack", "delete", "append", "insert", "cumsum", "sort", "argsort"}
_MAKERS = {"zeros_like", "ones_like", "empty_like", "full_like", "zeros", "array", "asarray"}
_Rewrite = Callable[..., str]  # writes the same call with other arguments


def functions(part: Part, context: Context) -> Rewrites:
    node, name = part.node, name_called(part.node)
    if isinstance(node, ast.Attribute) and part.kind == "function" and part.is_value:
        yield 1, Kind.CALL, f"{part.text}()"
    if not isinstance(node, ast.Call) or not name:
        return
    function, inner = context.code[node.func], subject(part, context.code)
    owner = function.text.removesuffix(name)
    for other in _RELATED.get(name, ()):
        cost = 1.05 if other == _RELATED[name][0] else 1.8
        yield cost, Kind.FUNCTION, part.but(function, owner + other)
        if not owner and context.uses_arrays:
            yield cost + 0.1, Kind.FUNCTION, part.but(function, f"{NP}.{other}")
    if context.uses_arrays and owner in ("", "math.") and name != "len":
        yield 2.2, Kind.FUNCTION, part.but(function, f"{NP}.{name}")
    for other in context.functions if name in context.functions else ():
        if other != name and other != getattr(part.line.function, "name", ""):
            yield 1.9, Kind.FUNCTION, part.but(function, other)
    if inner and is_method(part, context.code) and inner.kind == "sequence":
        yield (
            2.2,
            Kind.FUNCTION,
            f"{inner.atom}.append({context.code[node.args[-1]].text if node.args else ''})",
        )
    yield from _replacements(part, node, owner, context)


def _replacements(part: Part, node: ast.Call, owner: str, context: Context) -> Rewrites:
    """Other expressions that a call of one particular function is mistaken for."""
    name, function, inner = name_called(node), context.code[node.func], subject(part, context.code)
    if name == "reshape" and inner and inner.shape == part.shape[::-1]:
        yield 1.3, Kind.SHAPE, f"{inner.atom}.T"
    if name == "isclose" and len(node.args) > 1:
        yield 1.6, Kind.FUNCTION, " == ".join(context.code[each].atom for each in node.args[:2])
    if name == "set" and inner:
        yield 1.7, Kind.FUNCTION, f"dict.fromkeys({inner.text})"
    if name == "norm":
        yield 1.6, Kind.STEP, f"{part.text} ** 2"
    if name == "mean" and inner and part.kind == "float":
        for size in context.sizes(part.line):
            yield 1.75, Kind.FUNCTION, f"{part.but(function, owner + 'sum')} / {size}"
    if name in ("dot", "matmul") and inner and node.args:
        other_operand = context.code[node.args[-1]]
        yield 1.5, Kind.OPERATOR, f"{inner.atom} * {other_operand.atom}"
        yield 1.3, Kind.ORDER, f"{other_operand.atom} @ {inner.atom}"
        yield from products(inner, other_operand)


def arguments(part: Part, context: Context) -> Rewrites:
    node, name, code = part.node, name_called(part.node), context.code
    if not isinstance(node, ast.Call) or any(k.arg is None for k in node.keywords):
        return
    if any(isinstance(each, ast.GeneratorExp) for each in node.args):
        return
    function = code[node.func].text
    given = [code[each].text for each in node.args]
    named = {str(each.arg): code[each.value].text for each in node.keywords}

    def call(args: list[str] = given, function: str = function, **changes: object) -> str:
        keywords = [f"{k}={v}" for k, v in (named | changes).items() if v is not None]
        return f"{function}({', '.join(args + keywords)})"

    yield from _positions(part, node, given, call, context)
    for keyword in named:
        kind = Kind.AXIS if keyword in ("axis", "keepdims") else Kind.ARGUMENTS
        yield 1.15, kind, call(**{keyword: None})  # type: ignore[arg-type]
    inner = subject(part, code)
    if (name in REDUCTIONS and inner and len(inner.shape) > 1) or name in _TAKE_AN_AXIS:
        yield from _axes(part, function, given, call, context)
    if name in _MAKERS:
        yield 1.9, Kind.TYPE, call(dtype="float")
    if ".random." in f".{function}":  # the global generator, where another is given
        for generator, _ in context.variables(part, "other"):
            yield 1.9 + context.rarity(generator), Kind.FUNCTION, call(given, f"{generator}.{name}")
    if name in ("range", "arange") and given:
        yield from _ranges(part, given, call, context)
    for each in context.parameters(part.line) if name in context.functions else ():
        if each not in part.text:
            yield 2.2 + context.rarity(each), Kind.ARGUMENTS, call([*given, each])


def _positions(
    part: Part, node: ast.Call, given: list[str], call: _Rewrite, context: Context
) -> Rewrites:
    for at, first in enumerate(node.args):
        for second in node.args[at + 1 : at + 3]:
            yield 1.35, Kind.ORDER, exchanged(part, context.code[first], context.code[second])
        if len(given) > 1:
            yield 2.1, Kind.ARGUMENTS, call(given[:at] + given[at + 1 :])


def _axes(
    part: Part, function: str, given: list[str], call: _Rewrite, context: Context
) -> Rewrites:
    name, code, inner = name_called(part.node), context.code, subject(part, context.code)
    before_axis = (not is_method(part, code)) + (name == "norm")
    args = given if name in _TAKE_AN_AXIS else given[:before_axis]
    reducer = f"{NP}.{name}" if function == name else function
    axes = tuple(range(len(inner.shape) if inner else 0))
    for axis in (1, 0, None, *((2, axes[1:], axes[:-1]) if axes[2:] else ())):
        yield 1.1, Kind.AXIS, call(args, reducer, axis=axis, keepdims=None)
        if name not in _TAKE_AN_AXIS and axis is not None:
            yield 1.15, Kind.AXIS, call(args, reducer, axis=axis, keepdims=True)


def _ranges(part: Part, given: list[str], call: _Rewrite, context: Context) -> Rewrites:
    start, stop, *step = ["0"] * (len(given) == 1) + given
    # Other bounds may get an empty input through by chance.
    is_empty = any(each.shape == (0,) for each in part.descendants())
    kind = Kind.EMPTY if is_empty else Kind.INDEX
    yield 1.3, kind, call([start, f"({stop}) + 1", *step])
    yield 1.6, kind, call([f"{start} + 1", stop, *step])
    yield 1.6, kind, call([f"{start} + 1", f"({stop}) + 1", *step])
    yield 1.6, kind, call([f"{start} - 1", f"({stop}) - 1", *step])
    for size in (*context.sizes(part.line), *context.settings(part.line)):
        yield 2.3, kind, call([start, size, *step])
        yield 2.8, kind, call([size, stop, *step])
