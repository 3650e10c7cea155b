"""Another operator, comparison, number or variable."""

import ast
from itertools import product

from grader.repair.definition import Part
from grader.repair.edits.edit import NP, NUMERIC, Context, Kind, Rewrites, name_called

_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.MatMult)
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
            left, right = part.children
            for other, cost in MEANT[symbol].items():
                if other != "@" or (left.shape and right.shape):
                    kind = Kind.SIGN if {symbol, other} == {"+", "-"} else Kind.OPERATOR
                    yield cost, kind, f"{left.atom} {other} {right.atom}"
            if symbol in ("-", "/", "//", "@", "**") or left.kind == "sequence":
                yield 1.1, Kind.ORDER, f"{right.atom} {symbol} {left.atom}"
            if symbol == "@" or (
                symbol == "*" and context.symptom == "form" and left.shape and right.shape
            ):
                yield from products(left, right)
            if symbol == "//":
                yield 1.8, Kind.OPERATOR, f"-(-{left.atom} // {right.atom})"
            if symbol == "+" and name_called(left.node) in ("std", "norm"):
                yield 1.8, Kind.BRACKETS, f"({left.text} ** 2 + {right.atom}) ** 0.5"
            if symbol in "*@" and len(left.shape) == len(right.shape) == 1:
                yield 2, Kind.SHAPE, f"{left.atom}[:, None] * {right.atom}"
        case ast.Compare(_, comparisons, _):
            words = [part.children[0].atom]
            for comparison, operand in zip(comparisons, part.children[1:]):
                words += SYMBOLS[type(comparison)], operand.atom
            for at in range(1, len(words), 2):
                for other, cost in MEANT[words[at]].items():
                    yield cost, Kind.COMPARISON, " ".join([*words[:at], other, *words[at + 1 :]])
            if len(words) == 5:
                yield 2.2, Kind.COMPARISON, " ".join(words[:3])
                yield 2.2, Kind.COMPARISON, " ".join(words[2:])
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
            if part.children[0].children:
                tested = part.children[0].children[0].text
                yield 2, Kind.CONDITION, f"{body} * {NP}.sign({tested})"
        case ast.Tuple([]):
            yield 1.5, Kind.TYPE, "[]"
        case ast.Tuple() | ast.List() if 1 < len(part.children) < 7:
            for at, first in enumerate(part.children):
                for second in part.children[at + 1 :]:
                    yield 1.3, Kind.ORDER, exchanged(part, first, second)
            for child in part.children if part.is_value else ():
                others = ", ".join(each.text for each in part.children if each is not child)
                yield 2.6, Kind.EXTRA, others if isinstance(part.node, ast.Tuple) else f"[{others}]"


def conditions(part: Part, context: Context) -> Rewrites:
    statement = part.line.node
    if getattr(statement, "test", None) is part.node:
        yield 2.1, Kind.CONDITION, f"not {part.atom}"
        for name, seen in context.variables(part, "sequence", "array"):
            if seen.shape[:1] == (0,):
                yield 1.7, Kind.EMPTY, f"len({name}) == 0"
                yield 1.9, Kind.EMPTY, f"len({name}) == 0 or {part.atom}"
                yield 1.9, Kind.EMPTY, f"len({name}) > 0 and {part.atom}"
        for name, _ in context.variables(part, "bool"):
            yield 2.8 + context.rarity(name), Kind.CONDITION, f"{name} and {part.atom}"
            yield 2.8 + context.rarity(name), Kind.CONDITION, f"not {name} or {part.atom}"
        if isinstance(statement, ast.If):
            yield 2.7, Kind.CONDITION, "False"
            yield 2.8, Kind.CONDITION, "True"
    elif getattr(statement, "iter", None) is part.node:
        if name_called(part.node) != "range":
            yield 1.8, Kind.VALUE, f"range({'' if part.kind == 'int' else 'len'}({part.text}))"
            yield 2, Kind.VALUE, f"enumerate({part.text})"
            yield 2.3, Kind.COPY, f"list({part.text})"
        yield 2.4, Kind.ORDER, f"list({part.text})[::-1]"


def constants(part: Part, context: Context) -> Rewrites:
    if not isinstance(part.node, ast.Constant):
        return
    value = part.node.value
    if isinstance(value, bool):
        yield 1, Kind.VALUE, str(not value)
    elif isinstance(value, str):
        texts = (each for each in context.code.parts if isinstance(each.node, ast.Constant))
        for text in dict.fromkeys(each.text for each in texts if each.text[-1] in "'\""):
            yield 1.5, Kind.VALUE, text
    elif isinstance(value, int | float) and abs(value) < 1e300:
        near = [value + 1, value - 1] if value == int(value) else [1 - value]
        far = [0, 1, 2, -1, 0.5, value * 2, value / 2, -value]
        if not part.line.function:  # a default, or a constant of the module
            far += [0.9, 0.99, 0.999, *(10.0**-power for power in range(1, 13))]
        for other in dict.fromkeys(near + far):
            if other != value:
                yield 1.25 if other in near else 1.7, Kind.NUMBER, repr(other)
        is_start = isinstance(part.line.node, ast.Assign) and len(list(part.ancestors())) < 2
        if context.uses_arrays and is_start and context.code.may_loop:
            yield 2, Kind.NUMBER, "float('inf')"
            yield 2, Kind.NUMBER, "float('-inf')"
    if part.line.function and not isinstance(value, str | bool):
        for name in context.settings(part.line):
            yield 1.9 + context.rarity(name), Kind.VALUE, name
        for size in context.sizes(part.line):
            yield 2, Kind.VALUE, size
        if value is None:
            yield 2, Kind.VALUE, "0"


def variables(part: Part, context: Context) -> Rewrites:
    """A variable in the place of another, or of a whole expression."""
    is_name, scope = isinstance(part.node, ast.Name), part.scope
    if is_name and not part.is_value:
        if part.text in scope and not isinstance(part.line.node, ast.For):
            yield from (
                (2.4, Kind.VALUE, k) for k, seen in scope.items() if seen == scope[part.text]
            )
        return
    if not part.is_value or isinstance(part.node, ast.Constant):
        return
    if part.kind in ("other", "function") and part.text not in scope:
        return
    for name, seen in scope.items():
        if part.parent and part.parent.text.startswith(f"{name}.append("):
            continue  # numpy takes very long over a list that holds itself
        alike = part.seen in (seen, None) or seen.kind == part.kind == "sequence"
        akin = seen.kind == part.kind or {seen.kind, part.kind} == {"int", "float"}
        if name != part.text and (alike or (is_name and (akin or context.symptom == "form"))):
            cost = 1.55 if alike and is_name else 2.5 if is_name and akin else 2.9
            yield cost + context.rarity(name), Kind.VALUE, name
    is_size = name_called(part.node) == "len" or part.text.endswith(
        ("size", "shape[0]", "shape[1]")
    )
    if part.kind == "int" or is_size or (not part.seen and isinstance(part.line.node, ast.Return)):
        for size in context.sizes(part.line):
            yield 1.35 if is_size else 2.1, Kind.VALUE, size
    if isinstance(part.line.node, ast.Return) and not part.parent and not context.uses_arrays:
        yield from ((2.9, Kind.VALUE, text) for text in ("0", "[]", *context.sizes(part.line)))
    if (
        part.kind in NUMERIC
        and is_name
        and part.line.loops
        and isinstance(part.line.node, ast.AugAssign)
    ):
        yield 2.9, Kind.VALUE, "1"


def indices(part: Part, context: Context) -> Rewrites:
    match part.node:
        case ast.Slice(lower, upper, step):
            low, high, by = (context.code[n].text if n else "" for n in (lower, upper, step))
            for first, last in (("", high), (low, ""), ("1", high), (low, "-1"), (high, low)):
                yield 1.7, Kind.INDEX, f"{first}:{last}:{by}".removesuffix(":" * (not by))
            if low and high:
                yield 1.9, Kind.INDEX, f"{low}:{low} + {high}"
            yield 2.4, Kind.INDEX, low or high or "0"
        case ast.Subscript(_, index, ast.Load()) if not isinstance(index, ast.Tuple):
            array, at = part.children
            if len(array.shape) == 2:
                yield 1.8, Kind.INDEX, f"{array.atom}[:, {at.text}]"
                if at.shape:
                    rows = f"range(len({array.text}))"
                    yield 1.8, Kind.INDEX, f"{array.atom}[{rows}, {at.text}]"
            if at.kind == "int":
                yield 2.4, Kind.INDEX, f"{array.atom}[{at.text}:]"
                yield 2.4, Kind.INDEX, f"{array.atom}[:{at.text}]"
        case ast.Tuple([ast.Slice(None, None, None), _]) if part.parent:
            rows = f"range(len({part.parent.children[0].text}))"
            yield 1.5, Kind.INDEX, f"{rows}, {part.children[1].text}"
        case ast.Attribute(_, "shape"):
            for name, _ in context.variables(part, "array"):
                yield 2, Kind.SHAPE, f"{name}.shape"
            yield 2.2, Kind.SHAPE, f"{part.text}[0]"
            yield 2.2, Kind.SHAPE, f"{part.text}[-1]"
            yield 2.6, Kind.SHAPE, f"{part.text}[:1] + (1,)"


def products(left: Part, right: Part) -> Rewrites:
    """A matrix product in the other order, or with other transposes."""
    forms = [
        (each.atom.removesuffix(".T"), f"{each.atom.removesuffix('.T')}.T")
        for each in (left, right)
    ]
    for one, other in product(*forms) if max(len(left.shape), len(right.shape)) > 1 else ():
        yield 1.9, Kind.SHAPE, f"{one} @ {other}"
        yield 1.9, Kind.ORDER, f"{other} @ {one}"


def exchanged(whole: Part, first: Part, second: Part) -> str:
    """`first` comes before `second` in the text."""
    start, a, b, c, d = whole.span[0], *first.span, *second.span
    text = whole.text
    between = text[b - start : c - start]
    return text[: a - start] + second.text + between + first.text + text[d - start :]
