"""Another operator, comparison, number or variable."""

import ast
from collections.abc import Iterator
from itertools import product

from grader.feedback.repair.definition import Part
from grader.feedback.repair.edits.edit import (
    NP,
    REDUCTIONS,
    Context,
    Kind,
    Rewrites,
    is_position,
    name_called,
)

_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.MatMult)
_NUMBERS = ("int", "float")
_BITWISE = (ast.BitAnd, ast.BitOr, ast.BitXor)
_COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq, ast.In, ast.NotIn)
SYMBOLS: dict[type[ast.AST], str] = dict(
    zip(
        (*_OPERATORS, *_BITWISE, *_COMPARISONS, ast.Is, ast.IsNot),
        "+,-,*,/,//,%,**,@,&,|,^,<,<=,>,>=,==,!=,in,not in,is,is not".split(","),  # noqa: SIM905
    )
)
# What may have been meant, and at what cost.
MEANT: dict[str, dict[str, float]] = {
    "+": {"-": 1, "*": 2.2, "/": 2.9},
    "-": {"+": 1, "/": 2.2, "*": 2.6},
    "*": {"/": 1.4, "@": 1.5, "**": 1.6, "+": 2.2, "-": 2.6},
    "/": {"*": 1.4, "-": 2.2, "//": 2, "+": 2.9},
    "//": {"/": 0.8, "%": 2},
    "%": {"//": 2, "/": 2},
    "**": {"*": 1.6},
    "@": {"*": 1.5},
    "&": {"|": 1},
    "|": {"&": 1},
    "^": {"**": 0.5},
    "<": {"<=": 0.9, ">": 1.2, ">=": 1.4, "==": 2.2, "!=": 2.2},
    "<=": {"<": 0.9, ">=": 1.2, ">": 1.4, "==": 2.2},
    ">": {">=": 0.9, "<": 1.2, "<=": 1.4, "==": 2.2, "!=": 2.2},
    ">=": {">": 0.9, "<=": 1.2, "<": 1.4, "==": 2.2},
    "==": {"!=": 1.2, ">=": 1.6, "<=": 1.6, ">": 2, "<": 2, "in": 2.5},
    "!=": {"==": 1.2, ">": 2, "<": 2, "not in": 2.5},
    "in": {"not in": 1, "==": 2.5},
    "not in": {"in": 1, "!=": 2.5},
    "is": {"==": 1, "is not": 1.5},
    "is not": {"!=": 1, "is": 1.5},
}


def operators(part: Part, context: Context) -> Rewrites:
    match part.node:
        case ast.BinOp(_, operator, _) if symbol := SYMBOLS.get(type(operator)):
            yield from _binary_operators(part, symbol, context)
        case ast.Compare(_, comparisons, _):
            yield from _comparisons(part, comparisons)
        case ast.BoolOp(operator, _):
            operands = [child.atom for child in part.children]
            word, other = (" and ", " or ") if isinstance(operator, ast.And) else (" or ", " and ")
            yield 1.2, Kind.CONDITION, other.join(operands)
            yield 1.8, Kind.ORDER, word.join(reversed(operands))
            for at in range(len(operands)):
                yield 2, Kind.CONDITION, word.join(operands[:at] + operands[at + 1 :])
        case ast.IfExp():
            test, body, otherwise = (child.atom for child in part.children)
            yield 1.5, Kind.ORDER, f"{otherwise} if {test} else {body}"
            if part.children[0].shape:
                yield 1, Kind.CONDITION, f"{NP}.where({test}, {body}, {otherwise})"
        case ast.Tuple() | ast.List() if 1 < len(part.children) < 7:
            for at, first in enumerate(part.children):
                for second in part.children[at + 1 :]:
                    yield 1.3, Kind.ORDER, exchanged(part, first, second)


def _binary_operators(part: Part, symbol: str, context: Context) -> Rewrites:
    left, right = part.children
    for other, cost in MEANT[symbol].items():
        if other != "@" or (left.shape and right.shape):
            kind = Kind.SIGN if {symbol, other} == {"+", "-"} else Kind.OPERATOR
            cost -= other == "//" and left.kind == "int" and context.symptom == "form"
            yield cost, kind, f"{left.atom} {other} {right.atom}"
    if symbol in ("-", "/", "//", "@", "**") or left.kind == "sequence":
        kind = Kind.NEGATION if symbol == "-" else Kind.ORDER
        yield 1.1, kind, f"{right.atom} {symbol} {left.atom}"
    if symbol == "@" or (
        symbol == "*" and context.symptom == "form" and left.shape and right.shape
    ):
        yield from products(left, right)
    if symbol == "/" and context.symptom == "edge":
        yield 1.6, Kind.ZERO, f"{left.atom} / ({right.atom} + ({right.atom} == 0))"


def _comparisons(part: Part, comparisons: list[ast.cmpop]) -> Rewrites:
    words = [part.children[0].atom]
    for comparison, operand in zip(comparisons, part.children[1:]):
        words += SYMBOLS[type(comparison)], operand.atom
    for at in range(1, len(words), 2):
        for other, cost in MEANT[words[at]].items():
            yield cost, Kind.COMPARISON, " ".join([*words[:at], other, *words[at + 1 :]])


def conditions(part: Part, context: Context) -> Rewrites:
    statement = part.line.node
    if getattr(statement, "test", None) is part.node:
        yield 2.1, Kind.CONDITION, f"not {part.atom}"
        for name, seen in context.variables(part, "sequence", "array"):
            if seen.shape[:1] == (0,):
                yield 1.7, Kind.EMPTY, f"len({name}) == 0"
                yield 1.9, Kind.EMPTY, f"len({name}) == 0 or {part.atom}"
                yield 1.9, Kind.EMPTY, f"len({name}) > 0 and {part.atom}"
        if isinstance(statement, ast.If):
            yield 2.7, Kind.CONDITION, "False"
            yield 2.8, Kind.CONDITION, "True"
    elif getattr(statement, "iter", None) is part.node:
        if name_called(part.node) != "range":
            yield 1.8, Kind.VALUE, f"range({'' if part.kind == 'int' else 'len'}({part.text}))"
            yield 2, Kind.VALUE, f"enumerate({part.text})"
            yield 2.3, Kind.COPY, f"list({part.text})"
        yield 2.4, Kind.ORDER, f"list({part.text})[::-1]"


def near_constants(part: Part, context: Context) -> Rewrites:
    value = part.node.value if isinstance(part.node, ast.Constant) else None
    if part.parent and is_position(part) and name_called(part.parent.node) in REDUCTIONS:
        return  # `calls.arguments` has those
    if isinstance(value, bool):
        yield 1, Kind.VALUE, str(not value)
    elif isinstance(value, str):
        texts = (each for each in context.code.parts if isinstance(each.node, ast.Constant))
        for text in dict.fromkeys(each.text for each in texts if each.text[-1] in "'\""):
            yield 1.5, Kind.VALUE, text
    elif isinstance(value, int | float) and abs(value) < 1e300:
        for other in (value + 1, value - 1) if 2 * value == int(2 * value) else (1 - value,):
            yield 1.25, Kind.NUMBER, repr(other)
        for name in context.settings(part.line) if part.line.function else ():
            if name in context.unused:
                yield 1, Kind.VALUE, name


def other_constants(part: Part, context: Context) -> Rewrites:
    if not isinstance(part.node, ast.Constant) or isinstance(value := part.node.value, str | bool):
        return
    if context.uses_arrays and is_position(part):
        yield from ((2.2, Kind.NUMBER, text) for text in ("0", "-1"))
        return
    if isinstance(value, int | float) and abs(value) < 1e300:
        others = [0, 1, 2, -1, 0.5, value * 2, value / 2, -value]
        if not part.line.function:  # a default, or a constant of the module
            others += [each for power in range(1, 9) for each in (10**-power, 1 - 10**-power)]
        for other in dict.fromkeys(others):
            if abs(other - value) not in (0, 1):
                yield 1.85 if other in (0, 1) or not part.hole else 2.5, Kind.NUMBER, repr(other)
    if part.line.function:
        for name in context.settings(part.line):
            if name not in context.unused or value is None:
                yield 2.4 if context.uses_arrays else 1.9, Kind.VALUE, name
        for size in context.sizes(part.line):
            yield 2.9 if context.uses_arrays and value in (0, 1, 2, 0.5) else 2, Kind.VALUE, size


def like_variables(part: Part, context: Context) -> Rewrites:
    """A variable in the place of another that holds the same sort of value, or another length."""
    is_passed_on = not part.parent and part in context.passed_on.values()
    if isinstance(part.node, ast.Name) or is_passed_on:
        for name, is_alike, _ in _replacements(part):
            if is_alike or (is_passed_on and name in context.unused):
                cost = 1.75 if is_passed_on else 2.5 if part in context.passed_on else 1.55
                yield cost + context.rarity(name), Kind.VALUE, name
    if part.is_value and (_is_size(part) or (is_passed_on and part.kind == "int")):
        yield from ((1.35, Kind.VALUE, size) for size in context.sizes(part.line))


def other_variables(part: Part, context: Context) -> Rewrites:
    """A variable in the place of an unlike one, or of a whole expression."""
    is_name = isinstance(part.node, ast.Name)
    if not part.is_value or isinstance(part.node, ast.Constant):
        return
    # An array of another shape seldom leaves the result with its right shape.
    keeps_shape = part.kind == "array" and context.symptom != "form"
    for name, is_alike, is_akin in _replacements(part):
        if is_name and not is_alike and (is_akin or context.symptom == "form"):
            cost = 3.6 if keeps_shape else 2.5 if is_akin else 2.9
            yield cost + context.rarity(name), Kind.VALUE, name
        elif is_alike and not is_name:
            yield 2.9 + context.rarity(name), Kind.VALUE, name
    is_returned = isinstance(part.line.node, ast.Return)
    if (part.kind == "int" and not _is_size(part)) or (not part.seen and is_returned):
        cost = 2.9 if context.uses_arrays and is_position(part) else 2.1
        yield from ((cost, Kind.VALUE, size) for size in context.sizes(part.line))
    if is_returned and not part.parent and not context.uses_arrays:
        yield from ((2.9, Kind.VALUE, text) for text in ("0", "[]", *context.sizes(part.line)))


def _replacements(part: Part) -> Iterator[tuple[str, bool, bool]]:
    """Each other variable, whether its value is alike, and whether it is at least of that kind."""
    own, kind = part.seen, part.kind
    if not part.is_value or (kind in ("other", "function") and part.text not in part.scope):
        return
    # numpy takes very long over a list that holds itself.
    holder = part.parent.text.partition(".append(")[0] if part.parent else ""
    for name, seen in part.scope.items():
        if name != part.text and name != holder:
            is_akin = seen.kind == kind or (kind in _NUMBERS and seen.kind in _NUMBERS)
            yield name, not own or seen.is_like(own) or (is_akin and kind == "sequence"), is_akin


def _is_size(part: Part) -> bool:
    return name_called(part.node) == "len" or part.text.endswith(("size", "shape[0]", "shape[1]"))


def indices(part: Part, context: Context) -> Rewrites:
    match part.node:
        case ast.Subscript(_, ast.Tuple()):
            counters = [loop.parts[0].text for loop in part.line.loops]
            for at in part.children[1].children:
                for other in counters if at.text == ":" else [":"] * (at.text in counters):
                    yield 1.9, Kind.INDEX, part.but(at, other)
        case ast.Slice(lower, upper, step):
            low, high, by = (context.code[n].text if n else "" for n in (lower, upper, step))
            for first, last in (("", high), (low, ""), ("1", high), (low, "-1"), (high, low)):
                yield 1.7, Kind.INDEX, f"{first}:{last}:{by}".removesuffix(":" * (not by))
        case ast.Subscript(_, index, ast.Load()) if not isinstance(index, ast.Tuple):
            array, at = part.children
            if len(array.shape) == 2:
                yield 1.8, Kind.INDEX, f"{array.atom}[:, {at.text}]"
                if at.shape:
                    rows = f"range(len({array.text}))"
                    yield 1.8, Kind.INDEX, f"{array.atom}[{rows}, {at.text}]"
        case ast.Tuple([ast.Slice(None, None, None), _]) if part.parent:
            rows = f"range(len({part.parent.children[0].text}))"
            yield 1.5, Kind.INDEX, f"{rows}, {part.children[1].text}"


def products(left: Part, right: Part) -> Rewrites:
    """A matrix product in the other order, or with other transposes."""
    bare = (each.atom.removesuffix(".T").removesuffix(".transpose()") for each in (left, right))
    forms = [(text, f"{text}.T") for text in bare]
    for one, other in product(*forms) if max(len(left.shape), len(right.shape)) > 1 else ():
        yield 1.9, Kind.SHAPE, f"{one} @ {other}"
        yield 1.9, Kind.ORDER, f"{other} @ {one}"


def exchanged(whole: Part, first: Part, second: Part) -> str:
    """`first` comes before `second` in the text."""
    start, a, b, c, d = whole.span[0], *first.span, *second.span
    text = whole.text
    between = text[b - start : c - start]
    return text[: a - start] + second.text + between + first.text + text[d - start :]
