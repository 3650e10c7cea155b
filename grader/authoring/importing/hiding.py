"""Takes the hidden tests out of a test file, with whatever only they use."""

import ast
import io
import re
from collections.abc import Collection


def without_tests(text: str, hidden: Collection[str], secret: str = "", shown: str = "") -> str:
    """`hidden` are ids within the file, such as `TestLayers::test_relu`.

    `secret` and `shown` are the texts of other tests that use this file.
    """
    lines, tree = io.StringIO(text, None).readlines(), ast.parse(text)
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    nodes = [("", node) for node in tree.body]
    nodes += [(f"{scope.name}::", node) for scope in classes for node in scope.body]
    gone = {n for p, node in nodes if p + getattr(node, "name", "") in hidden for n in _span(node)}
    while unused := [node for _, node in nodes if _is_orphan(node, lines, gone, secret, shown)]:
        gone.update(*map(_span, unused))
    for scope in classes:
        if scope.lineno - 1 not in gone and all(node.lineno - 1 in gone for node in scope.body):
            first = scope.body[0]
            lines[first.lineno - 1] = " " * first.col_offset + "pass\n"
            gone.remove(first.lineno - 1)
    for number in reversed(range(len(lines) - 1)):  # the comments above what is gone
        if number + 1 in gone and lines[number].lstrip().startswith("#"):
            gone.add(number)
    return "".join(line for number, line in enumerate(lines) if number not in gone)


def _is_orphan(node: ast.stmt, lines: list[str], gone: set[int], secret: str, shown: str) -> bool:
    """Whether the code that is gone names it, and no other code does."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        names = set() if node.name.lower().startswith(("test", "setup", "__")) else {node.name}
    elif isinstance(node, ast.Assign | ast.AnnAssign):
        stored = (n for n in ast.walk(node) if isinstance(n, ast.Name))
        names = {each.id for each in stored if isinstance(each.ctx, ast.Store)}
    else:
        return False
    kept = (line for n, line in enumerate(lines) if n not in gone and n not in _span(node))
    was_used = names & set(
        re.findall(r"\w+", " ".join([secret, *(lines[number] for number in gone)]))
    )
    is_used = names & set(re.findall(r"\w+", " ".join([shown, *kept])))
    return node.lineno - 1 not in gone and bool(was_used) and not is_used


def _span(node: ast.stmt) -> range:
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    return range(first - 1, node.end_lineno or first)
