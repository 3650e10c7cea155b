"""Something that is missing around an expression: a sign, a factor, a step or a term."""

import ast
import math
import re
from collections import defaultdict
from collections.abc import Iterator

from grader.feedback.repair.definition import Line, Part, Splice
from grader.feedback.repair.edits.edit import (
    NP,
    NUMERIC,
    Context,
    Edit,
    Kind,
    Rewrites,
    is_operand,
    is_position,
    name_called,
)

_CURVED = ("exp", "log", "log1p", "logaddexp", "maximum", "abs", "sqrt", "tanh")
_CLIPPING = ("maximum", "clip", "where")


def other_shapes(part: Part, context: Context) -> Rewrites:
    if part.is_value and part.kind == "array" and part not in context.passed_on:
        for suffix in (".T" if len(part.shape) > 1 else "[:, None]", ".ravel()"):
            yield 1.5, Kind.SHAPE, part.atom + suffix
        for name, seen in context.variables(part, "array"):
            if seen.shape != part.shape and math.prod(seen.shape) == math.prod(part.shape):
                yield 1.6, Kind.SHAPE, f"{part.atom}.reshape({name}.shape)"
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
    it, axes, wrong_form = part.atom, len(part.shape), context.symptom == "form"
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
        # Where the result has the right shape, another shape inside matters only by broadcasting.
        if 1 in part.shape:
            yield 2.2, Kind.SHAPE, f"{it}.ravel()"
        elif part.shape == part.shape[::-1] and (axes > 1 or is_operand(part, ast.operator)):
            yield 2.9, Kind.SHAPE, it + (".T" if axes > 1 else "[:, None]")
        if wrong_form or _has_a_name(part, context):
            is_weights = wrong_form or part.text in context.parameters(part.line)
            yield 2.3 if is_weights else 3.3, Kind.INDEX, f"{it}[1:]"
        for reduction in ("sum", "mean") if wrong_form else ():
            for axis in ("", "axis=0", "axis=1")[: 3 if axes > 1 else 1]:
                yield 2.4, Kind.STEP, f"{it}.{reduction}({axis})"
    if scales(part, context):
        # `amounts` finds these at once, unless a curve or another mistake hides them.
        later = 0.06 * isinstance(part.node, ast.Name)  # than the line that works it out
        is_inside = any(name_called(each.node) in _CURVED for each in part.ancestors())
        cost = (2.3 if is_inside or part.line.loops or not context.gaps else 2.8) + later
        yield cost - 0.25, Kind.NEGATION, f"-{it}"
        yield cost + 0.3 * is_inside, Kind.FACTOR, f"{it} / 2"
        yield cost + 0.3 * is_inside, Kind.FACTOR, f"2 * {it}"
        for size in context.sizes(part.line):
            yield cost + 0.8 * is_inside, Kind.FACTOR, f"{it} / {size}"
        if part.shape and not part.parent:  # the mask of a clipped value, in a backward pass
            for name, value in context.values.items():
                if name_called(value.node) in _CLIPPING and value.shape == part.shape:
                    yield 1.9, Kind.FACTOR, f"{it} * ({name} > 0)"
    if part.kind in ("float", "array") and context.symptom == "values" and _is_inner(part):
        yield 2.6, Kind.STEP, f"{it} ** 2"
        yield 2.8, Kind.STEP, f"abs({part.text})"
        yield 2.8, Kind.STEP, f"{NP}.sqrt({part.text})"
        yield 2.9, Kind.STEP, f"1 - {it}"


def corrected_averages(context: Context) -> Iterator[Edit]:
    """Running averages start at 0, so after `n` steps they are divided by `1 - rate ** n`."""
    code, rates = context.code, dict[str, tuple[str, Line]]()
    for line in code.lines:
        found = re.search(r"\(\s*1\.?0?\s*-\s*(\w+)\s*\)", code.text[slice(*line.span)])
        if found and isinstance(line.node, ast.Assign) and found[1] in context.settings(line):
            rates.setdefault(line.parts[0].text, (found[1], line))
    by_count: dict[str, list[Splice]] = defaultdict(list)
    for name, (rate, line) in rates.items():
        uses = [p for p in code.parts if p.text == name and p.seen and p.span > line.span[::-1]]
        uses = [p for p in uses if not (p.parent and isinstance(p.parent.node, ast.Tuple))]
        for count, seen in (line.scope or {}).items():
            if uses and seen.kind == "int":
                by_count[count].append((*uses[0].span, f"({name} / (1 - {rate} ** {count}))"))
    for splices in by_count.values():
        for chosen in (sorted(splices), *([each] for each in splices)):
            yield Edit(2.2, Kind.FACTOR, tuple(chosen), tuple(each[:2] for each in chosen))


def rare_additions(part: Part, context: Context) -> Rewrites:
    if not part.is_value or part.kind not in (*NUMERIC, "bool"):
        return
    it, text, axes = part.atom, part.text, len(part.shape)
    if isinstance(part.node, ast.Constant) or name_called(part.node) in ("len", "arange"):
        return
    is_whole = bool(part.seen and part.seen.is_whole)
    if part.kind == "array":
        cuts = ("[:-1]", "[0]", "[None]", *("[:, 1:]", "[:, 0]") * (axes > 1))
        for suffix in cuts if context.symptom == "form" or isinstance(part.node, ast.Name) else ():
            yield 3.6 if context.symptom == "form" else 4.2, Kind.INDEX, it + suffix
        if not part.parent:
            for suffix in ("[::-1]", "[:, ::-1]")[:axes]:
                yield 3.4, Kind.ORDER, it + suffix
        if is_whole or not part.parent or isinstance(part.node, ast.Compare):
            yield 3, Kind.TYPE, f"{it}.astype({'float' if is_whole else 'int'})"
        if isinstance(part.node, ast.Compare):
            yield 3, Kind.TYPE, f"{it}.astype(float)"
            yield 3, Kind.FACTOR, f"{it} / {it}.sum()"  # shared among ties
        if _has_a_name(part, context) or is_operand(part, ast.Add, ast.Mult):
            yield 3.1, Kind.INDEX, _first_as_zero(text)
        if axes == 2 and isinstance(part.node, ast.Name) and context.symptom == "form":
            yield 3.6, Kind.STEP, f"{NP}.insert({text}, 0, 1, axis=1)"
    elif context.symptom != "values":
        yield 3, Kind.TYPE, f"{'float' if part.kind == 'int' else 'int'}({text})"
    if part.shape and isinstance(part.parent and part.parent.node, ast.Call):
        for name in context.settings(part.line) if axes == 1 else ():
            if part.scope[name].kind == "int":  # only the elements so far
                yield 3.2, Kind.INDEX, f"{it}[:{name} + 1]"
    if context.symptom in ("form", "edge") or not context.uses_arrays or is_position(part):
        return
    if part.kind != "int":
        yield 3.4, Kind.STEP, f"{NP}.minimum(1, {text})"
        for function in ("sign", "exp", "log"):
            yield 3.3, Kind.STEP, f"{NP}.{function}({text})"
        for function in ("sqrt", "abs", "square") * (not _is_inner(part)):
            yield 3.5, Kind.STEP, f"{NP}.{function}({text})"
        yield 3.3, Kind.STEP, f"{NP}.maximum(0, {text})"
        yield 3.6, Kind.STEP, f"{it} > 0"
        yield 3.8, Kind.STEP, f"{NP}.exp(-{NP}.logaddexp(0, -{it}))"
        yield 3.9, Kind.STEP, f"1 / {it}"
        yield 3.9, Kind.STEP, f"1 - {it}"
        yield 4.1, Kind.STEP, f"{NP}.floor({text})"
    if axes and (isinstance(part.node, ast.Name) or not part.parent):
        yield 3.4, Kind.STEP, f"{it} - {it}.mean(axis=0)"
        yield 3.5, Kind.FACTOR, f"{it} / {it}.sum()"
    if text in context.parameters(part.line) and axes == 1:  # labels as signs, or the reverse
        yield 3.1, Kind.STEP, f"2 * {it} - 1"
    for name, seen in context.variables(part, "array") if axes == 2 else ():
        if seen.is_whole and seen.shape == part.shape[:1] and not part.parent:  # labels
            at_label = f"{NP}.eye({it}.shape[1])[{name}]"
            yield 3, Kind.TERM, f"{it} - {at_label}"
            yield 3, Kind.INDEX, f"{it} * (1 - {at_label})"
    for other in context.code.parts if isinstance(part.node, ast.Name) and axes else ():
        is_a_result = not other.parent or isinstance(other.parent.node, ast.Tuple)
        is_later = is_a_result and other.span > part.span and isinstance(other.node, ast.BinOp)
        if is_later and text in other.text and other.shape == part.shape:
            yield 3, Kind.VALUE, other.text  # its next value
    for name in context.twins(part) if isinstance(part.node, ast.Call) else ():
        yield 3, Kind.TERM, f"{it} + {name}"
    for function in context.functions:
        if function != getattr(part.line.function, "name", "") and part.kind != "int":
            yield 3.6, Kind.STEP, f"{function}({text})"
    settings = context.settings(part.line)
    counts = [name for name in settings if part.scope[name].kind == "int"]
    arrays = [
        name for name, seen in context.variables(part, "array") if _fits(seen.shape, part.shape)
    ]
    if scales(part, context):
        # A setting is likelier to be missing from a line that uses settings.
        near = 0.35 * any(
            p.text in settings and p.text in context.parameters(part.line) for p in part.line.parts
        )
        yield from (
            (3.4 - near, Kind.FACTOR, f"{it} * {size}") for size in context.sizes(part.line)
        )
        elements = (
            p for p in context.code.parts if isinstance(p.node, ast.Subscript) and p.kind == "float"
        )
        for element in dict.fromkeys(p.text for p in elements) if part.line.loops else ():
            yield 3.1, Kind.FACTOR, f"{element} * {it}"
        if part.parent and name_called(part.parent.node) in ("log", "sqrt"):
            yield 3.1, Kind.FACTOR, f"2 * {NP}.pi * {it}"
        for size in [*context.sizes(part.line)][:1]:
            yield 3.7 - near, Kind.FACTOR, f"{it} * {size} / 2"
        for name in settings + arrays:
            cost = 3.7 if name in arrays else 3.2 - near + context.rarity(name) / 5
            yield cost, Kind.FACTOR, f"{it} * {name}"
            yield cost + 0.1, Kind.FACTOR, f"{it} / {name}"
            if name not in counts:
                yield cost + 0.1, Kind.FACTOR, f"{it} * (1 - {name})"
                yield cost + 0.1 + 0.5 * (name in arrays), Kind.FACTOR, f"{it} / (1 - {name})"
            if name in arrays:
                yield cost - 0.4, Kind.FACTOR, f"{it} * ({name} > 0)"
                yield cost + 0.3, Kind.FACTOR, f"{it} * {NP}.sign({name})"
    if not is_operand(part, ast.Add) and part.kind != "int":
        yield from ((3.4, Kind.TERM, f"{it} {term}") for term in ("+ 1", "- 1", "+ 0.5"))
        for name in settings + arrays:
            yield from (
                (3.7 + context.rarity(name) / 2, Kind.TERM, f"{it} {sign} {name}") for sign in "+-"
            )
    if isinstance(part.node, ast.BinOp | ast.Call) and not is_operand(part, ast.Add):
        for name, seen in context.variables(part, "array"):
            if f"{name}[1:]" in text:  # its first element may be forgotten
                yield 3, Kind.TERM, f"{it} + {name}[0]"
            if seen.is_whole and seen.shape == part.shape and "exp" in context.code.text:
                log_factorial = f"{NP}.vectorize(__import__('math').lgamma)({name} + 1)"
                yield from ((3.6, Kind.TERM, f"{it} {sign} {log_factorial}") for sign in "+-")
    if isinstance(part.node, ast.Name) and part.kind == "float":
        yield from ((3.4 + context.rarity(n) / 3, Kind.STEP, f"{it} ** {n}") for n in counts)


def missing_terms(part: Part, context: Context) -> Rewrites:
    """A weight times a simple function of an argument, as most penalties and decays are."""
    above = part.parent.node if part.parent else None
    is_a_result = (
        not above or isinstance(above, ast.Tuple | ast.Dict) or name_called(above) == "dict"
    )
    if not (is_a_result and part.hole and context.symptom == "values") or part.line.loops:
        return
    given = context.parameters(part.line)
    weights = [name for name, _ in context.variables(part, "float") if name in given]
    weights = [name for name in weights if name in context.unused] or weights
    terms: list[tuple[float, str]] = []
    for name, seen in context.variables(part, "array"):
        cost = 0.0 if name in given or name[0] in "wW" or "[" in name else 0.9
        if part.kind == "array" and seen.shape == part.shape:
            for extra, each in ((0, name), (0.3, f"{NP}.sign({name})")):
                terms += (cost + extra, each), (cost + extra + 0.2, _first_as_zero(each))
        elif part.kind == "float" and not seen.is_whole:
            for extra, each in ((0, name), (0.2, f"{name}[1:]")):
                terms += (
                    (cost + extra, f"({each} ** 2).sum() / 2"),
                    (cost + extra + 0.3, f"abs({each}).sum()"),
                )
    for weight in weights:
        cost = 2.3 + context.rarity(weight) / 3
        for extra, term in terms:
            yield cost + extra, Kind.TERM, f"{part.atom} + {weight} * {term}"
            for other in (
                context.settings(part.line) if part.kind == "array" and extra < 0.2 else ()
            ):
                yield cost + 0.7, Kind.TERM, f"{part.atom} - {other} * {weight} * {term}"
        if part.kind == "float":
            yield 3.6, Kind.TERM, f"{part.atom} + {NP}.log({weight})"
            yield 3.7, Kind.TERM, f"{part.atom} + 1 / {weight}"
    if part.kind == "float":
        yield 3.4, Kind.TERM, f"{part.atom} + {NP}.log(2 * {NP}.pi) / 2"


def unused_variables(part: Part, context: Context) -> Rewrites:
    """A variable that nothing reads, as a factor, a term or a power."""
    if part.kind not in NUMERIC or not part.is_value or isinstance(part.node, ast.Constant):
        return
    if part in context.passed_on or is_position(part):
        return
    it, cost = part.atom, 1.7 + 0.06 * bool(part.parent)
    for name, seen in context.variables(part, *NUMERIC):
        if name in context.unused and _fits(seen.shape, part.shape):
            later = 0.4 * (name not in context.parameters(part.line) and "[" not in name)
            if not is_operand(part, ast.Mult):
                yield cost + later, Kind.FACTOR, f"{name} * {it}"
                yield cost + later + 0.6, Kind.FACTOR, f"{it} / {name}"
            if not is_operand(part, ast.Add):
                yield cost + later + 0.5 * (not seen.shape), Kind.TERM, f"{it} + {name}"
            if seen.kind == "int" and part.kind == "float":
                yield cost + later + 0.4, Kind.STEP, f"{it} ** {name}"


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
        yield 2.7, Kind.STEP, f"len({part.text})"
    if isinstance(part.node, ast.Subscript) and context.symptom == "form":
        array, index = part.children
        if index.kind == "int":  # a slice is never out of range
            yield 2, Kind.INDEX, f"{array.atom}[{index.text}:{index.atom} + 1]"


def scales(part: Part, context: Context) -> bool:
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


def _has_a_name(part: Part, context: Context) -> bool:
    return isinstance(part.node, ast.Name) or part in context.passed_on.values()


def _is_inner(part: Part) -> bool:
    """Whether a square, a root or the like is often forgotten in such a place."""
    return (
        isinstance(part.node, ast.Name)
        or is_operand(part, ast.Mult, ast.Div)
        or any(name_called(each.node) for each in list(part.ancestors())[:2])
        or (not part.parent and isinstance(part.line.node, ast.Assign))
    )


def _fits(shape: tuple[int, ...], other: tuple[int, ...]) -> bool:
    """Whether it broadcasts to the other."""
    return len(shape) <= len(other) and all(a in (1, b) for a, b in zip(shape[::-1], other[::-1]))


def _first_as_zero(text: str) -> str:
    return f"{NP}.insert(({text})[1:], 0, 0, axis=0)"
