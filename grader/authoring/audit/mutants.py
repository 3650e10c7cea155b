"""Small automatic changes to a reference, each of which the checks ought to notice."""

import ast
import copy
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from grader.data.source.compiling import definitions_in
from grader.data.source.rewriting import definitions_reached

_OPERATORS: dict[type[ast.AST], list[type[ast.AST]]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
_PAIRS = (
    "sum mean, max min, maximum minimum, argmax argmin, var std, sin cos, floor ceil, "
    "zeros ones, zeros_like ones_like, any all, log log1p, exp expm1, sqrt square, abs sign"
)
_OPPOSITES = {a: b for pair in _PAIRS.split(", ") for a, b in (pair.split(), pair.split()[::-1])}


@dataclass(frozen=True)
class Mutant:
    function: str
    before: str  # the changed statement's first line
    after: str
    exercises: tuple[str, ...]  # those that run the function as their own code
    definition: str  # the whole function or class, changed

    @property
    def diff(self) -> str:
        return f"@@ {self.function}\n- {self.before}\n+ {self.after}"


def mutants_of(source: str, exercises: Collection[str]) -> Iterator[Mutant]:
    tree = ast.parse(source)
    own_code = {name: definitions_reached(tree, [name], stop_at=exercises) for name in exercises}
    for name, definition in definitions_in(tree).items():
        users = tuple(each for each in exercises if definition in own_code[each])
        original = ast.unparse(definition)
        seen = {original}
        for holder, field, index, node in list(_places(definition)) if users else ():
            for changed in _changes(node):
                _put(holder, field, index, ast.copy_location(changed, node))
                text = ast.unparse(ast.fix_missing_locations(definition))
                _put(holder, field, index, node)
                if text not in seen:
                    seen.add(text)
                    lines = zip(original.splitlines(), text.splitlines())
                    before, after = next((a.strip(), b.strip()) for a, b in lines if a != b)
                    yield Mutant(name, before, after, users, text)


def _places(holder: ast.AST) -> Iterator[tuple[ast.AST, str, int | None, ast.AST]]:
    for field, value in ast.iter_fields(holder):
        if field in ("annotation", "returns", "decorator_list"):
            continue
        for index, node in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if isinstance(node, ast.AST):
                yield holder, field, index, node
                yield from _places(node)


def _put(holder: ast.AST, field: str, index: int | None, node: ast.AST) -> None:
    if index is None:
        setattr(holder, field, node)
    else:
        getattr(holder, field)[index] = node


def _but(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    yield from (other() for other in _OPERATORS.get(type(node), ()))
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield ast.Constant(value + 1)
            yield from [ast.Constant(value - 1)] * (value > 0)
        case ast.Constant(float(value)):
            yield ast.Constant(value * 1.01 or 0.01)
        case ast.BinOp(left, operator, right):
            yield from (copy.copy(left), copy.copy(right))
            if isinstance(operator, ast.Sub | ast.Div | ast.MatMult | ast.Pow):
                yield _but(node, left=right, right=left)
        case ast.UnaryOp(_, operand):
            yield copy.copy(operand)
        case ast.Attribute(value, "T"):
            yield copy.copy(value)
        case ast.Attribute(_, name) if name in _OPPOSITES:
            yield _but(node, attr=_OPPOSITES[name])
        case ast.Return(ast.Tuple([first, second, *rest])):
            yield ast.Return(ast.Tuple([second, first, *rest], ast.Load()))
        case ast.AugAssign() | ast.Assign([ast.Subscript()]) | ast.Break():
            yield ast.Pass()
        case ast.Call():
            yield from _call_changes(node)


def _call_changes(node: ast.Call) -> Iterator[ast.AST]:
    name = node.func.attr if isinstance(node.func, ast.Attribute) else ast.unparse(node.func)
    for keyword in node.keywords:
        if keyword.arg != "dtype":
            yield _but(node, keywords=[other for other in node.keywords if other is not keyword])
    symmetric = ("maximum", "minimum", "logaddexp", "max", "min", "hypot", "clip")
    for place in range(len(node.args) - 1) if name not in symmetric else ():
        args = list(node.args)
        args[place], args[place + 1] = args[place + 1], args[place]
        yield _but(node, args=args)
    if len(node.args) == 1 and name not in ("float", "int", "asarray", "array", "list", "tuple"):
        yield copy.copy(node.args[0])
    if not node.args and isinstance(node.func, ast.Attribute):
        yield copy.copy(node.func.value)
