"""Writes whole submissions from a course's right answers and known mistakes."""

import ast
import copy
from collections.abc import Callable, Iterable
from functools import cache, cached_property

from grader.authoring.release.stubs import Stubs
from grader.data.source.code import Code
from grader.data.source.compiling import Definition, definitions_in, first_line
from grader.data.source.rewriting import with_definition
from grader.exercises.cases.form_builders import has_one_answer
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.exercises.course.mistakes import Mistake

_Names = dict[str, ast.stmt | tuple[str, str]]
_SUFFIXES = {"reference": "helper", "mistakes": "part"}
_BLANK = """
def _blank(value, fill):
    import numpy
    if isinstance(value, dict):
        return {key: _blank(item, fill) for key, item in value.items()}
    if isinstance(value, (tuple, list)):
        return [_blank(item, fill) for item in value]
    if isinstance(value, str) or value is None:
        return value and ""
    if isinstance(value, (numpy.ndarray, numpy.generic, int, float)):
        return numpy.full(numpy.shape(value), fill)
    try:
        return value * 0 + fill  # a tensor or a data frame
    except Exception:
        return None
"""
_BLIND = """
def {name}(*args, **keywords):
    import copy
    return _blank(_shape_of_{name}(*copy.deepcopy(args), **keywords), {fill!r})
"""


class Answers:
    def __init__(self, loaded: LoadedAssignment) -> None:
        self._loaded = loaded
        self._top_level = cache(self._parse)

    @property
    def right(self) -> dict[str, str]:
        """The reference, and each `right_*` beside it, as scripts."""
        return {name: self._loaded.source(name) for name in self._right_names()}

    @property
    def right_code(self) -> dict[str, Code]:
        """The reference and each `right_*` as they are kept, by file name."""
        found = filter(None, map(self._loaded.answer_files, self._right_names()))
        return {files.path.name: files.code for files in found}

    @property
    def stub(self) -> Code:
        if starter := self._loaded.starter:
            return starter.code
        return Code.of_script(f"{self._loaded.name}.py", Stubs(self._loaded).module())

    @cached_property
    def single_answers(self) -> set[str]:
        """Variables, and functions without arguments. A kit does not know these answers."""
        with self._loaded.authors_code():
            exercises = self._loaded.assignment.exercises.values()
            return {each.name for each in exercises if has_one_answer(each)}

    def constant(self, fill: float) -> Code:
        """Right in shape, and blind to every value. A class stays as in the stub."""
        code = self.stub
        for name, exercise in self._loaded.assignment.exercises.items():
            # Where there is one right answer, a constant may be that answer.
            if not exercise.form.is_function or name in self.single_answers:
                continue
            if isinstance(self._top_level("reference").get(name), ast.FunctionDef):
                right = self.standalone("reference", name, f"_shape_of_{name}")
                blind = _BLIND.format(name=name, fill=fill)
                code = with_definition(code, name, f"{_BLANK}\n\n{right}\n\n{blind}")
        return code

    def mistaken(self, made: Mistake) -> Code:
        """The reference, with the mistake in place of its exercise."""
        assert self._loaded.reference_code
        return with_definition(self._loaded.reference_code, made.exercise, self._wrong(made))

    def with_mistakes(self, base: str, mistakes: Iterable[Mistake]) -> str:
        """`base`, with each mistake in place of its exercise."""
        for made in mistakes:
            base = replace_definition(base, made.exercise, self._wrong(made))
        return base

    def _wrong(self, made: Mistake) -> str:
        if not self._loaded.assignment.exercises[made.exercise].form.is_variable:
            return self.standalone("mistakes", made.name, made.exercise)
        return f"{self.standalone('mistakes', made.name, '_wrong')}\n\n{made.exercise} = _wrong()"

    def _right_names(self) -> list[str]:
        private = self._loaded.folders.private
        others = private.glob("right_*") if private else ()
        stems = {path.stem for path in others if path.suffix in (".py", ".ipynb") or path.is_dir()}
        return ["reference", *sorted(stems)]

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
            elif isinstance(node, Definition):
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
        if isinstance(node, Definition):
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
    if not (node := definitions_in(ast.parse(source)).get(name)):
        return f"{source}\n\n{text}\n"
    lines = source.splitlines()
    lines[first_line(node) - 1 : node.end_lineno] = [text]
    return "\n".join(lines) + "\n"


def _bound_in(node: ast.AST) -> set[str]:
    return {
        each.arg if isinstance(each, ast.arg) else each.id
        for each in ast.walk(node)
        if isinstance(each, ast.arg)
        or (isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store))
    }
