"""Writes whole submissions from a course's right answers and known mistakes."""

import ast
import copy
from collections.abc import Callable, Iterable
from functools import cache

from grader.course.loaded_assignment import LoadedAssignment
from grader.course.mistakes import Mistake

_Names = dict[str, ast.stmt | tuple[str, str]]
_SUFFIXES = {"reference": "helper", "mistakes": "part"}
_BLANK = """
import numpy

def _blank(value):
    if isinstance(value, dict):
        return {key: _blank(item) for key, item in value.items()}
    if isinstance(value, (tuple, list)):
        return [_blank(item) for item in value]
    return numpy.full(numpy.shape(value), FILL)
"""


class Answers:
    def __init__(self, loaded: LoadedAssignment) -> None:
        self._loaded = loaded
        self._top_level = cache(self._parse)

    @property
    def right(self) -> dict[str, str]:
        """The reference, and each `right_*.py` beside it."""
        private = self._loaded.folders.private
        others = sorted(path.stem for path in private.glob("right_*.py")) if private else []
        return {name: self._loaded.source(name) for name in ("reference", *others)}

    def constant(self, fill: float) -> str:
        """Right in shape, and blind to every value."""
        lines = [_BLANK.replace("FILL", repr(fill))]
        for name, exercise in self._loaded.assignment.exercises.items():
            if not isinstance(self._loaded.reference(name, exercise.origin), type):
                lines += [self.standalone("reference", name, f"_shape_of_{name}")]
                lines += [f"def {name}(*args):\n    return _blank(_shape_of_{name}(*args))"]
        return "\n\n".join(lines)

    def with_mistakes(self, base: str, mistakes: Iterable[Mistake]) -> str:
        """`base`, with each mistake in place of its exercise."""
        for made in mistakes:
            wrong = self.standalone("mistakes", made.name, made.exercise)
            base = replace_definition(base, made.exercise, wrong)
        return base

    def _parse(self, module: str) -> _Names:
        """Each top-level name's statement, or the sibling module and name that it stands for."""
        names: _Names = {}
        for node in ast.parse(self._loaded.source(module)).body:
            if isinstance(node, ast.ImportFrom) and node.level:
                for alias in node.names:
                    target = (node.module, alias.name) if node.module else (alias.name, "")
                    names[alias.asname or alias.name] = target
            elif isinstance(node, ast.Import | ast.ImportFrom):
                names |= {(a.asname or a.name).partition(".")[0]: node for a in node.names}
            elif isinstance(node, ast.FunctionDef | ast.ClassDef):
                names[node.name] = node
            else:
                names |= dict.fromkeys(_bound_in(node), node)
        return names

    def standalone(self, module: str, name: str, new_name: str) -> str:
        """A definition with private copies of all that it needs, so it relies on no exercise."""
        written: dict[tuple[str, str], str] = {}

        def include(module: str, name: str, root: bool = False) -> str:
            node = self._top_level(module)[name]
            if isinstance(node, tuple):
                return include(*node)
            if isinstance(node, ast.Import | ast.ImportFrom):
                written[module, name] = ast.unparse(node)
                return name
            alias = new_name if root else f"{name.lstrip('_')}_{_SUFFIXES.get(module, module)}"
            if (module, name) not in written:
                written[module, name] = ""
                renamed = _Renamer(self._top_level(module), module, include).rewrite(node, alias)
                del written[module, name]  # so that it follows what it needs
                written[module, name] = ast.unparse(renamed)
            return alias

        include(module, name, root=True)
        return "\n\n\n".join(dict.fromkeys(written.values()))


class _Renamer(ast.NodeTransformer):
    def __init__(self, names: _Names, module: str, include: Callable[[str, str], str]) -> None:
        self._names, self._module, self._include = names, module, include

    def rewrite(self, node: ast.stmt, name: str) -> ast.AST:
        node = copy.deepcopy(node)
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            local = _bound_in(node)
            self._names = {key: value for key, value in self._names.items() if key not in local}
            node.name = name
            node.decorator_list = [
                each for each in node.decorator_list if not ast.unparse(each).startswith("mistake(")
            ]
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        target = self._names.get(node.value.id) if isinstance(node.value, ast.Name) else None
        if isinstance(target, tuple) and not target[1]:
            return ast.Name(self._include(target[0], node.attr))
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(self._include(self._module, node.id)) if node.id in self._names else node


def replace_definition(source: str, name: str, text: str) -> str:
    lines = source.splitlines()
    for node in reversed(ast.parse(source).body):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
            start = min(each.lineno for each in [node, *node.decorator_list])
            lines[start - 1 : node.end_lineno] = [text]
            return "\n".join(lines) + "\n"
    return f"{source}\n\n{text}\n"


def _bound_in(node: ast.AST) -> set[str]:
    return {
        each.arg if isinstance(each, ast.arg) else each.id
        for each in ast.walk(node)
        if isinstance(each, ast.arg)
        or (isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store))
    }
