"""Changes to a reference that leave it a right answer, so that the checks ought to pass them."""

import ast
import copy
from collections.abc import Iterator

from grader.data.source.compiling import Definition
from grader.exercises.cases.variants import is_contest

_OTHER_SIDE = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
_LAST_FIRST = """
def _last_first(keys, sign):
    import numpy
    if not isinstance(keys, (numpy.ndarray, list)) or numpy.asarray(keys).dtype == bool:
        return keys
    ranks = numpy.unique(keys, return_inverse=True)[1].ravel()
    return (ranks * ranks.size + sign * numpy.arange(ranks.size)).reshape(numpy.shape(keys))
"""


class OtherArithmetic(ast.NodeTransformer):
    """Equal algebra, which rounds in another way."""

    label = "with its arithmetic in another order"

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.BinOp(ast.BinOp(a, ast.Add(), b), ast.Add() | ast.Sub() as then, c):
                return ast.BinOp(a, ast.Add(), ast.BinOp(b, then, c))
            case ast.BinOp(ast.BinOp(a, ast.Mult(), b), ast.Mult() as then, c):
                return ast.BinOp(a, then, ast.BinOp(b, then, c))
            case ast.BinOp(ast.BinOp(a, ast.Div(), b), ast.Mult(), c):
                return ast.BinOp(ast.BinOp(a, ast.Mult(), c), ast.Div(), b)
            case ast.BinOp(ast.BinOp(a, ast.Add() as plus, b), ast.Div() as over, c):
                return ast.BinOp(ast.BinOp(a, over, c), plus, ast.BinOp(b, over, c))
            case ast.BinOp(ast.BinOp(ast.Constant(1), ast.Sub(), b), ast.Mult(), ast.Call() as c):
                return ast.BinOp(c, ast.Sub(), ast.BinOp(b, ast.Mult(), c))
        return node


class OtherTies(ast.NodeTransformer):
    """The last of several equal candidates wins, where the first did."""

    label = "with other winners of ties"

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self.generic_visit(node)
        if "_last_first(" in ast.unparse(node):
            node.body[:0] = ast.parse(_LAST_FIRST).body
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        method, helper = node.func, ast.Name("_last_first", ast.Load())
        if not (
            isinstance(method, ast.Attribute) and method.attr in ("argmax", "argmin", "argsort")
        ):
            return node
        sign = ast.Constant(1 if method.attr == "argmax" else -1)
        if ast.unparse(method.value) not in ("np", "numpy"):
            method.value = ast.Call(helper, [method.value, sign], [])
        elif node.args:
            node.args[0] = ast.Call(helper, [node.args[0], sign], [])
        return node

    def visit_If(self, node: ast.If) -> ast.AST:
        if isinstance(test := node.test, ast.Compare) and is_contest(test, node.body):
            test.ops = [_OTHER_SIDE[type(test.ops[0])]()]
        return self.generic_visit(node)


def rewritings_of(
    definitions: list[Definition], has_rule: bool
) -> Iterator[tuple[str, list[Definition]]]:
    """What was done, and the definitions that it changed. `has_rule` is for ties."""
    for kind in (OtherArithmetic,) if has_rule else (OtherArithmetic, OtherTies):
        pairs = ((each, kind().visit(copy.deepcopy(each))) for each in definitions)
        if changed := [new for old, new in pairs if ast.dump(old) != ast.dump(new)]:
            yield kind.label, [ast.fix_missing_locations(each) for each in changed]
