"""The stub of a reference that is one script."""

import ast
import builtins
import copy
import re
import textwrap
from collections.abc import Iterable

from grader.authoring.release.examples import bracketed, worked_examples
from grader.data.source.compiling import Definition, definitions_in
from grader.data.source.modules import Modules
from grader.data.source.slicing import Slice
from grader.errors import AuthorError
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.exercises.course.starter import Starter

_WIDTH = 100
_DOCSTRING = re.compile(r"(?:[ \t]*(?:#.*)?\n)*r?(\"{3}|'{3})(?:\\[\s\S]|[^\\])*?\1")
# The decorators that decide how a class or a method is called.
_SHAPING = re.compile(r"(dataclasses\.)?dataclass\b|(property|staticmethod|classmethod)$")


def stubs_of(loaded: LoadedAssignment) -> "Stubs | StubsWithStarterCode":
    if loaded.starter:
        return StubsWithStarterCode(loaded, loaded.starter)
    return Stubs(loaded)


class StubsWithStarterCode:
    """The author's own lines. In a notebook, an exercise's cell has the code that it needs."""

    def __init__(self, loaded: LoadedAssignment, starter: Starter) -> None:
        self._text = starter.code.main.cells[0].text
        modules, lines = Modules(starter.code), self._text.split("\n")
        self.conventions, start = _opening(self._text) or (loaded.assignment.title, 0)
        # Each statement with the comments above it, by its last line.
        ends = sorted({*(each.last for each in modules.main.statements), len(lines)})
        parts = {end: lines[begin:end] for begin, end in zip([start, *ends], ends)}

        def take(wanted: Iterable[int]) -> str:
            taken = (line for end in sorted({*wanted}) for line in parts.pop(end, []))
            return "\n".join(taken).strip("\n")

        names = list(loaded.assignment.drawn)
        first = min((s.first for name in names for s in modules.definitions(name)), default=0)
        self.imports = take(end for end in ends if end < first)
        # By the reference, since a solution may need what its stub does not name.
        right, self._cells = Modules(starter.reference.code), {}
        for name in names[:-1]:
            others = set(names) - {name}
            reads = Slice(right, [name], others).reads - others
            needed = (s for read in reads for s in modules.main.binders.get(read, ()))
            self._cells[name] = take(each.last for each in needed if not each.is_demo)
        self._cells |= dict.fromkeys(names[-1:], take(ends))

    def of(self, name: str) -> str:
        return self._cells.get(name, "")

    def module(self) -> str:
        return self._text


class Stubs:
    """Made from signatures and docstrings alone, so that no line of a solution can slip in."""

    def __init__(self, loaded: LoadedAssignment) -> None:
        self._loaded = loaded
        self._tree = ast.parse(loaded.source("reference"))
        self._definitions = definitions_in(self._tree)

    @property
    def conventions(self) -> str:
        return ast.get_docstring(self._tree) or self._loaded.assignment.title

    @property
    def imports(self) -> str:
        """numpy, the allowed packages, and whatever the signatures name."""
        stubs = ast.parse("\n".join(map(self.of, self._loaded.assignment.drawn)))
        named = _names_used(stubs) - {"np"}
        allowed = {name.partition(".")[0] for name in self._loaded.assignment.allowed} - {"numpy"}
        lines = []
        for node in self._tree.body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                kept = copy.copy(node)
                # Not `from scipy.special import erf`, which would be a part of the answer.
                whole = allowed if isinstance(node, ast.Import) else set()
                kept.names = [
                    alias
                    for alias in node.names
                    if _bound_by(alias) in named or alias.name.partition(".")[0] in whole
                ]
                lines += [ast.unparse(kept)] * bool(kept.names)
        return "\n".join([*lines, *[""] * bool(lines), "import numpy as np"])

    def of(self, name: str, examples: str = "") -> str:
        node = self._definitions.get(name)
        exercise = self._loaded.assignment.exercises[name]
        if stub := exercise.form.stub(name):
            return stub
        if node is None and not exercise.form.is_function:
            raise AuthorError(
                f"{exercise.origin}: {name} is not a function or a class, so no stub can be made "
                "for it. Put the answers in reference.py between ### BEGIN SOLUTION and "
                "### END SOLUTION."
            )
        if node is None or not (docstring := ast.get_docstring(node)):
            origin = exercise.origin
            raise AuthorError(f"{origin}: reference.py must define {name}, with a docstring.")
        rules = [rule for rule in exercise.stated_rules() if not _states(docstring, rule)]
        example = examples and f"Example:\n{textwrap.indent(examples, '    ')}"
        notes = "\n".join(textwrap.fill(rule, _WIDTH - 4) for rule in rules), example
        return self._stub(node, "", *notes)

    def module(self) -> str:
        parts = [f"{_docstring(self.conventions, '')}\n\n{self.imports}"]
        for name, exercise in self._loaded.assignment.drawn.items():
            parts.append(self.of(name, worked_examples(self._loaded, exercise)))
        return "\n\n\n".join(parts) + "\n"

    def _stub(self, node: Definition, indent: str, *notes: str) -> str:
        inner = indent + "    "
        text = "\n\n".join(filter(None, [ast.get_docstring(node), *notes]))
        lines = [_docstring(text, inner)] if text else []
        decorators = filter(_SHAPING.match, map(ast.unparse, node.decorator_list))
        head = [f"{indent}@{decorator}" for decorator in decorators]
        if isinstance(node, ast.FunctionDef):
            signature = self._signature(node, indent)
            return "\n".join([*head, signature, *lines, f"{inner}raise NotImplementedError"])
        fields = [
            f"{inner}{ast.unparse(field.target)}: {self._annotation(field.annotation) or 'object'}"
            + (f" = {self._default(field.value)}" if field.value else "")
            for field in node.body
            if head and isinstance(field, ast.AnnAssign)
        ]
        methods = [
            self._stub(method, inner)
            for method in node.body
            if isinstance(method, ast.FunctionDef)
            and (not method.name.startswith("_") or method.name.endswith("__"))
        ]
        bases = ", ".join(ast.unparse(base) for base in node.bases if self._is_public(base))
        title = f"{node.name}({bases})" if bases else node.name
        opening = "\n".join([*head, f"{indent}class {title}:", *lines])
        return "\n\n".join(filter(None, [opening, "\n".join(fields), *methods]))

    def _signature(self, node: ast.FunctionDef, indent: str) -> str:
        args = node.args
        listed = [*args.posonlyargs, *args.args]
        defaults = [*[None] * (len(listed) - len(args.defaults)), *args.defaults]
        parts = list(map(self._parameter, listed, defaults))
        if args.vararg or args.kwonlyargs:
            parts.append(f"*{args.vararg.arg if args.vararg else ''}")
        parts += map(self._parameter, args.kwonlyargs, args.kw_defaults)
        parts += [f"**{args.kwarg.arg}"] if args.kwarg else []
        end = f") -> {returns}:" if (returns := self._annotation(node.returns)) else "):"
        line = bracketed(f"def {node.name}(", parts, end, _WIDTH - len(indent))
        return textwrap.indent(line, indent)

    def _parameter(self, arg: ast.arg, default: ast.expr | None) -> str:
        annotation = self._annotation(arg.annotation)
        name, equals = (f"{arg.arg}: {annotation}", " = ") if annotation else (arg.arg, "=")
        return name + equals + self._default(default) if default else name

    def _annotation(self, node: ast.expr | None) -> str:
        """Empty where it names what only the reference defines, such as a type alias."""
        return ast.unparse(node) if node and self._is_public(node) else ""

    def _is_public(self, node: ast.expr) -> bool:
        """Whether it names only builtins and imports."""
        imports = (n for n in self._tree.body if isinstance(n, ast.Import | ast.ImportFrom))
        known = {_bound_by(alias) for each in imports for alias in each.names}
        return _names_used(node) <= known | vars(builtins).keys()

    def _default(self, node: ast.expr) -> str:
        if not self._is_public(node):
            place = f"{self._loaded.folders.private}/reference.py, line {node.lineno}"
            raise AuthorError(f"{place}: write the default {ast.unparse(node)} as a literal.")
        return ast.unparse(node).replace("e-0", "e-")


def require_stated_rules(loaded: LoadedAssignment) -> None:
    """Starter code is handed out as its author wrote it, so nothing can be added there."""
    if not loaded.starter:
        return
    text = " ".join(cell.text for each in loaded.starter.sources.values() for cell in each.cells)
    for exercise in loaded.assignment.drawn.values():
        for rule in (exercise.ties, exercise.kinks):
            if isinstance(rule, str) and not _states(text, rule):
                raise AuthorError(
                    f"{exercise.origin}: students get your own docstring of {exercise.name}, so "
                    f"add this rule to it: {rule}"
                )


def _states(text: str, rule: str) -> bool:
    return " ".join(rule.split()) in " ".join(text.split())


def _docstring(text: str, indent: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    ending = "\n" if "\n" in text or text.endswith('"') else ""
    return textwrap.indent(f'"""{escaped}{ending}"""', indent)


def _names_used(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _opening(text: str) -> tuple[str, int] | None:
    """A script's docstring and its last line. The rest may hold magics, and so is not parsed."""
    found = _DOCSTRING.match(text)
    docstring = found and ast.get_docstring(ast.parse(found[0]))
    return (docstring, found[0].count("\n") + 1) if found and docstring else None
