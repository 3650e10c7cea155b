"""The calls, stores and aliases in a piece of code: the ways in which it may change an object."""

import ast
from collections.abc import Iterable, Iterator

import numpy as np
from msgspec import Struct

from grader.loading.compiling import Function

Path = tuple[str, ...]  # `a.b[0].c` is ("a", "b", "c")
_CHANGES_ITSELF = {
    *("append", "appendleft", "extend", "insert", "remove", "pop", "popitem", "clear", "sort"),
    *("reverse", "update", "setdefault", "add", "discard", "subtract", "difference_update"),
    *("intersection_update", "fill", "resize", "put", "setflags", "register", "__setitem__"),
    *("add_argument", "set_defaults", "read_string", "read_dict"),
}
_CHANGES_FIRST_ARGUMENT = {
    *("setattr", "delattr", "fill_diagonal", "copyto", "put", "place", "putmask", "at"),
    *("put_along_axis", "shuffle", "heappush", "heappop", "heapify", "insort"),
}
_GIVES_A_VIEW = {"get", "setdefault", "values", "items", "reshape", "ravel", "view"}
_PASSES_ITEMS_ON = {("enumerate",), ("zip",), ("reversed",)}


class Call(Struct):
    name: str  # of the function or the method
    receiver: Path
    arguments: dict[int | str, Path]


class Actions:
    """What the nodes do when they run, which leaves out the bodies of functions unless `deep`."""

    def __init__(self, nodes: Iterable[ast.AST], deep: bool = False) -> None:
        self.changed: set[Path] = set()
        self.augmented: set[str] = set()  # `name += ...`, which changes a list or an array
        self.assigned: set[str] = set()
        self.aliases: list[tuple[str, str]] = []
        self.calls: list[Call] = []
        self.loops = False
        pending = list(nodes)
        while pending:
            node = pending.pop()
            self._note(node)
            if isinstance(node, Function) and not deep:
                pending += [*node.decorator_list, node.args]
            else:
                pending += ast.iter_child_nodes(node)
        self.changed.discard(())

    def _note(self, node: ast.AST) -> None:
        match node:
            case (
                ast.Attribute(ctx=ast.Store() | ast.Del())
                | ast.Subscript(ctx=ast.Store() | ast.Del())
            ):
                self.changed.add(path_of(node))
            case ast.AugAssign(ast.Name(name)):
                self.augmented.add(name)
            case ast.Assign(targets, value):
                for target in targets:
                    self._alias(target, [value, *targets])
            case ast.AnnAssign(target, _, value) if value:
                self._alias(target, [value])
            case ast.For(target, iterable):
                self._alias(target, [iterable])
            case ast.Call(function, arguments, keywords):
                given: dict[int | str, ast.expr] = dict(enumerate(arguments))
                self._call(function, given | {word.arg or "": word.value for word in keywords})
        for decorator in getattr(node, "decorator_list", ()):
            self._call(decorator, {})
        self.loops |= isinstance(node, ast.For | ast.While)

    def _alias(self, target: ast.expr, values: list[ast.expr]) -> None:
        names = list(_held(target))
        if isinstance(target, ast.Name):
            self.assigned.add(target.id)
        self.aliases += [(a, b) for value in values for b in _held(value) for a in names if a != b]

    def _call(self, function: ast.expr, given: dict[int | str, ast.expr]) -> None:
        if isinstance(function, ast.Attribute):
            name, receiver = function.attr, path_of(function.value)
        elif isinstance(function, ast.Name):
            name, receiver = function.id, ()
        else:
            return
        arguments = {key: path for key, value in given.items() if (path := path_of(value))}
        self.calls.append(Call(name, receiver, arguments))
        if name in _CHANGES_ITSELF:
            self.changed.add(receiver)
        if name in _CHANGES_FIRST_ARGUMENT:
            self.changed.add(arguments.get(0, ()))
        self.changed.add(arguments.get("out", ()))
        if isinstance(ufunc := vars(np).get(name), np.ufunc):
            self.changed.add(arguments.get(ufunc.nin, ()))  # `out`, by position


def path_of(node: ast.AST) -> Path:
    """Empty unless the expression is a name, or a part or a view of one."""
    attributes: list[str] = []
    while not isinstance(node, ast.Name):
        match node:
            case ast.Attribute(value, attribute):
                attributes.append(attribute)
            case ast.Subscript(value):
                pass
            case ast.Call(ast.Attribute(value, method)) if method in _GIVES_A_VIEW:
                pass
            case ast.Call(ast.Name("vars"), [value]):
                pass
            case _:
                return ()
        node = value
    return (node.id, *reversed(attributes))


def _held(node: ast.expr) -> Iterator[str]:
    """The names whose objects the expression's value is, is part of, or holds."""
    if isinstance(node, ast.List | ast.Tuple | ast.Dict):
        for item in node.values if isinstance(node, ast.Dict) else node.elts:
            yield from _held(item)
    elif isinstance(node, ast.Call) and path_of(node.func) in _PASSES_ITEMS_ON:
        for argument in node.args:
            yield from _held(argument)
    else:
        yield from path_of(node)[:1]
