"""Disguises a program as a copier would: other names, another order, and new comments."""

import ast
import builtins

WORDS = ["first", "then", "now", "compute", "find", "the", "our", "result", "value", "total", "row"]


def disguise(source, chance, kept=()):
    """`kept` has the functions whose names must stay."""
    tree = ast.parse(source)
    _rename(tree, chance, kept)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.FunctionDef) and ast.get_docstring(node):
            node.body = node.body[1:] or [ast.Pass()]
        if isinstance(node, ast.FunctionDef | ast.For | ast.If):
            _swap_independent(node.body, chance)
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    chance.shuffle(functions)
    tree.body = [node for node in tree.body if node not in functions] + functions
    lines = []
    for line in ast.unparse(tree).split("\n"):
        if chance.random() < 0.3:
            lines.append(f"{line.removesuffix(line.lstrip())}# {' '.join(chance.sample(WORDS, 6))}")
        lines.append(line)
    return "\n".join(lines) + "\n"


def _rename(tree, chance, kept):
    field = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name"}
    nodes = [(node, field[type(node)]) for node in ast.walk(tree) if type(node) in field]
    bound = {getattr(n, f) for n, f in nodes if not isinstance(getattr(n, "ctx", None), ast.Load)}
    passed_by_name = {node.arg for node in ast.walk(tree) if isinstance(node, ast.keyword)}
    names = sorted(bound - {*kept, *passed_by_name, *vars(builtins)})
    new = {name: f"{chance.choice(WORDS)}_{index}" for index, name in enumerate(names)}
    for node, name in nodes:
        setattr(node, name, new.get(getattr(node, name), getattr(node, name)))


def _swap_independent(body, chance):
    def names(node):
        return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}

    for index in range(len(body) - 1):
        a, b = body[index : index + 2]
        if isinstance(a, ast.Assign) and isinstance(b, ast.Assign) and chance.random() < 0.7:
            clash = names(a.targets[0]) & names(b) or names(b.targets[0]) & names(a)
            if not clash:
                body[index : index + 2] = b, a
