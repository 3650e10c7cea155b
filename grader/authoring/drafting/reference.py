"""The author's file: its definitions, what they say of their parameters, and traced calls."""

import ast
import doctest
import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from grader.authoring.drafting.notation import passages, types_in
from grader.data.values.arguments import as_numpy

REQUIRED = inspect.Parameter.empty
_MOST_LINES = 200_000  # in one call, after which it counts as endless


@dataclass
class Argument:
    """A parameter, or a key of one that is a dict, with all that the file tells of it."""

    name: str
    default: Any
    text: str  # its type hint, and its passages of the docstring
    opening: str  # its type hint, and the start of each passage, where a type stands
    code: str  # of the function that takes it
    example: Any = None
    keys: list["Argument"] = field(default_factory=list)

    @cached_property
    def types(self) -> set[str]:
        """By its default, or else by its text, its example and what the code does with it."""
        if self.default is not REQUIRED and self.default is not None:
            return types_in(type(self.default).__name__) | types_in(self.opening) & {"float"}
        if re.search(rf"(?<![\w.]){self.name}\(", self.code):
            return {"other"}
        uses = rf"\b{self.name}(\.(shape|ndim|T|reshape|sum|dot)\b|\[| @)|(@ |len\(){self.name}\b"
        found = types_in(self.opening) or types_in(type(self.example).__name__)
        return found or ({"array"} if re.search(uses, self.code) else set())


class ReferenceFile:
    def __init__(self, path: Path, source: str) -> None:
        self.path, self.tree = str(path), ast.parse(source, path)
        self.module = sys.modules["_drafted"] = ModuleType("_drafted")
        exec(compile(self.tree, path, "exec", dont_inherit=True), vars(self.module))
        self.definitions = {
            node.name: node
            for node in self.tree.body
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.name.startswith("_")
        }
        self.lines: set[int] = set()  # that ran under `traced`
        self.steps = 0  # how many times they ran
        self.calls: dict[Any, dict[str, Any]] = {}  # the first arguments of each code object
        self._run_examples()
        self._examples = dict(self.calls)

    @property
    def packages(self) -> list[str]:
        """What it imports besides numpy and the standard library, or needs for its tensors."""
        nodes = list(ast.walk(self.tree))
        names = [alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names]
        names += [n.module or "" for n in nodes if isinstance(n, ast.ImportFrom)]
        tops = {name.partition(".")[0] for name in names}
        tops |= {"torch"} if "torch." in ast.unparse(self.tree) and find_spec("torch") else set()
        return sorted(tops - {*sys.stdlib_module_names, "numpy", ""})

    def arguments(self, function: Any, context: str = "") -> list[Argument]:
        """`context` is the docstring of a method's class."""
        listed = inspect.signature(function).parameters.values()
        named = [
            each for each in listed if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        ]
        named = named[named[0].name in ("self", "ctx") :] if named else []
        names = [each.name for each in named]
        code = getattr(inspect.unwrap(function), "__code__", None)
        nodes = [node for node in ast.walk(self.tree) if isinstance(node, ast.FunctionDef)]
        first = code.co_firstlineno if code and code.co_filename == self.path else None
        node = next((n for n in nodes if first in (n.lineno, *_lines(n.decorator_list))), None)
        hints = {a.arg: ast.unparse(a.annotation) for a in _annotated(node) if a.annotation}
        docs = [inspect.cleandoc(doc or "") for doc in (node and ast.get_docstring(node), context)]
        body = _statements(node) if node else ""

        called = (n for n in nodes if n is not node and re.search(rf"(?<![\w.]){n.name}\(", body))
        body += "".join(f"\n{_statements(each)}" for each in called)

        def argument(name: str, default: Any, example: Any) -> Argument:
            hint, said = hints.get(name, ""), [passages(name, doc, names) for doc in docs]
            starts = [" ".join(each.split()[:5]) for each in said]
            return Argument(
                name, default, " ".join([hint, *said]), " ".join([hint, *starts]), body, example
            )

        found = []
        for each in named:
            example = self._examples.get(code, {}).get(each.name)
            found.append(argument(each.name, each.default, example))
            for key, default in _keys(each.name, body).items():
                found[-1].keys.append(argument(key, default, None))
                found[-1].keys[-1].text += " ".join(
                    re.findall(rf"\b{key}'?:(.*?)(?= - |$)", found[-1].text)
                )
        return found

    def unreached(self, name: str) -> list[int]:
        """The lines of a definition's results and assignments that have not run."""
        kinds = ast.Return | ast.Assign | ast.AugAssign
        functions = (n for n in ast.walk(self.definitions[name]) if isinstance(n, ast.FunctionDef))
        nodes = (n for each in functions for n in ast.walk(each) if isinstance(n, kinds))
        spans = (range(n.lineno, (n.end_lineno or 0) + 1) for n in nodes)
        return sorted({span[0] for span in spans if self.lines.isdisjoint(span)})

    @contextmanager
    def traced(self) -> Iterator[None]:
        """Notes which of its lines and functions run, and stops an endless loop."""
        most = self.steps + _MOST_LINES

        def trace(frame: FrameType, event: str, _: Any) -> Any:
            if frame.f_code.co_filename != self.path:
                return None
            if event == "call" and frame.f_code not in self.calls:
                self.calls[frame.f_code] = as_numpy(dict(frame.f_locals))
            self.lines.add(frame.f_lineno)
            self.steps += 1
            if self.steps > most:
                raise TimeoutError("it takes too many steps")
            return trace

        before = sys.gettrace()
        sys.settrace(trace)
        try:
            yield
        finally:
            sys.settrace(before)

    def _run_examples(self) -> None:
        """Those after `>>>` in docstrings, and those under `if __name__ == "__main__":`."""
        guards = [n for n in self.tree.body if isinstance(n, ast.If)]
        scripts = [[ast.unparse(n) for n in guard.body] for guard in guards if _is_main(guard)]
        with suppress(ValueError):  # for a docstring that doctest cannot read
            tests = doctest.DocTestFinder().find(self.module)
            scripts += [[example.source for example in test.examples] for test in tests]
        for script in scripts:
            names = {"np": sys.modules["numpy"], **vars(self.module)}
            for statement in script:
                with suppress(Exception, SystemExit), self.traced():
                    exec(statement, names)


def _statements(node: ast.FunctionDef) -> str:
    return "\n".join(map(ast.unparse, node.body[bool(ast.get_docstring(node)) :]))


def _is_main(node: ast.If) -> bool:
    return ast.unparse(node.test) == "__name__ == '__main__'"


def _lines(nodes: list[ast.expr]) -> list[int]:
    return [node.lineno for node in nodes]


def _annotated(node: ast.FunctionDef | None) -> list[ast.arg]:
    return [each for each in ast.walk(node.args) if isinstance(each, ast.arg)] if node else []


def _keys(name: str, code: str) -> dict[str, Any]:
    """The keys that the code reads from a dict, with their defaults."""
    keys: dict[str, Any] = {}
    for key, default in re.findall(rf"\b{name}\.(?:get|setdefault)\('(\w+)', ([^()]*)\)", code):
        with suppress(ValueError, SyntaxError):
            keys[key] = ast.literal_eval(default)
    read = re.findall(rf"\b{name}\['(\w+)'\](?! = )", code)
    return dict.fromkeys(read, REQUIRED) | keys
