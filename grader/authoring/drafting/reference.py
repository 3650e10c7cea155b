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

import numpy as np

from grader.authoring.drafting.notation import Shape, passages, shapes_in, types_in
from grader.authoring.drafting.usage import Usage, finds, kinds_of
from grader.authoring.drafting.watchdog import Overdue, Watchdog
from grader.data.values.arguments import as_numpy

REQUIRED = inspect.Parameter.empty
_MOST_LINES = 200_000  # in one call, after which it counts as endless
_MOST_SECONDS = 30


@dataclass
class Argument:
    """A parameter, or a key of one that is a dict, with all that the file tells of it."""

    name: str
    default: Any
    text: str  # its type hint, and its passages of the docstring
    opening: str  # its type hint, and the start of each passage, where a type stands
    code: str  # of the function that takes it, as `Usage` writes it
    symbol: str  # its name there
    doc: str  # the whole docstring
    example: Any = None
    keys: list["Argument"] = field(default_factory=list)

    @cached_property
    def kinds(self) -> set[str]:
        return kinds_of(self.symbol, self.code)

    @cached_property
    def types(self) -> set[str]:
        """By its default, or else by its text, its example and what the code does with it."""
        if self.default is not REQUIRED and self.default is not None:
            return types_in(type(self.default).__name__) | types_in(self.opening) & {"float"}
        found = types_in(self.opening) or types_in(type(self.example).__name__)
        used = self.kinds & {"list"} or self.kinds & {"array"}
        return self.kinds & {"other"} or found or used or self.kinds & {"int"}

    @cached_property
    def shapes(self) -> list[Shape]:
        """From its text, then as the code unpacks it, and then from an example."""
        shapes = [] if isinstance(self.default, int | float) else shapes_in(self.text)
        for names in self.uses(r"unpack\((?:list\()?X\.(?:shape|size\(\))\)?, ([\w, ]+)\)"):
            axes = enumerate(names.split(", "))
            shapes += [tuple(f"{self.name}_{n}" if axis == "_" else axis for n, axis in axes)]
        if isinstance(self.example, np.ndarray | list):
            shape = np.array(self.example, dtype=object).shape
            shapes += [tuple(f"N{n}" if n > 1 else "1" for n in shape), tuple(map(str, shape))]
        return list(dict.fromkeys(filter(None, shapes)))

    def uses(self, pattern: str) -> list[str]:
        """The last group of each match in the code, where `X` stands for this argument."""
        return [each[each.lastindex or 0] for each in finds(pattern, self.symbol, self.code)]


class ReferenceFile:
    def __init__(self, path: Path, source: str, watchdog: Watchdog) -> None:
        self._watchdog = watchdog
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
        mention = r"torch\." if tops & {"numpy", "jax"} else r"(?i)torch|tensor"
        if re.search(mention, ast.unparse(self.tree)) and find_spec("torch"):
            tops.add("torch")
        return sorted(tops - {*sys.stdlib_module_names, "numpy", ""})

    def arguments(self, function: Any, context: str = "") -> list[Argument]:
        """`context` is the docstring of a method's class."""
        listed = inspect.signature(function).parameters.values()
        named = [p for p in listed if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        named = named[named[0].name in ("self", "ctx") :] if named else []
        names, code = [each.name for each in named], code_of(function)
        nodes = [node for node in ast.walk(self.tree) if isinstance(node, ast.FunctionDef)]
        starts = {min([n.lineno, *(d.lineno for d in n.decorator_list)]): n for n in nodes}
        if not (code and code.co_filename == self.path and code.co_firstlineno in starts):
            return []
        node = starts[code.co_firstlineno]
        given = (each for each in ast.walk(node.args) if isinstance(each, ast.arg))
        hints = {each.arg: ast.unparse(each.annotation) for each in given if each.annotation}
        docs = [inspect.cleandoc(doc or "") for doc in (ast.get_docstring(node), context)]
        body = Usage({n.name: n for n in nodes}, {each: f"${each}" for each in names}).code(node)

        def argument(symbol: str, default: Any, hint: str) -> Argument:
            name = symbol.rpartition("$")[2]
            said = [passages(name, doc, names, "array" in kinds_of(symbol, body)) for doc in docs]
            opening = " ".join([hint, *(word for each in said for word in each.split()[:5])])
            example = self._examples.get(code, {}).get(name)
            text = " ".join([hint, *said])
            found = Argument(name, default, text, opening, body, symbol, docs[0], example)
            for key in dict.fromkeys(re.findall(rf"{re.escape(symbol)}\$(\w+)", body)):
                # A default such as `np.zeros_like(w)` tells of an array, and of its shape.
                value = "".join(found.uses(rf"X\.(?:get|setdefault)\('{key}', (.*)\)")[:1])
                default, hint = REQUIRED, f"array {value}" * ("(" in value)
                with suppress(ValueError, SyntaxError):
                    default = ast.literal_eval(value)
                if value and default is REQUIRED and not hint:
                    continue
                hint += "".join(re.findall(rf"\b{key}'?:(.*?)(?= - |$)", found.text))
                found.keys.append(argument(f"{symbol}${key}", default, hint))
            return found

        return [argument(f"${each.name}", each.default, hints.get(each.name, "")) for each in named]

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
        self._watchdog.allow(_MOST_SECONDS)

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
        mains = [each for each in guards if ast.unparse(each.test) == "__name__ == '__main__'"]
        scripts = [[ast.unparse(n) for n in guard.body] for guard in mains]
        with suppress(ValueError):  # for a docstring that doctest cannot read
            tests = doctest.DocTestFinder().find(self.module)
            scripts += [[example.source for example in test.examples] for test in tests]
        for script in scripts:
            names = {"np": np, **vars(self.module)}
            for statement in script:
                with suppress(Exception, SystemExit, Overdue), self.traced():
                    exec(statement, names)


def code_of(function: Any) -> Any:
    return getattr(inspect.unwrap(function), "__code__", None)
