"""The student's modules, and what each import refers to."""

import ast
import sys
from collections.abc import Collection, Iterator
from functools import cache

from msgspec.structs import replace

from grader.loading.effects import Effects
from grader.loading.module import Module, is_definition
from grader.loading.pages import Page, pages_of
from grader.loading.statements import Statement
from grader.loading.training import Training
from grader.source.code import Code


class Library:
    def __init__(self, code: Code, allowed: Collection[str], exercises: Collection[str]) -> None:
        self.allowed, self.exercises = frozenset(allowed), exercises
        self.effects = cache(Effects)
        self.trains = cache(self._trains)
        self._training = cache(lambda module: Training(self.effects(module).functions, exercises))
        self.pages: dict[str, Page] = {}  # by the filename of their code objects
        files: dict[str, list[Page]] = {}
        main_name = _dotted(code.main.path)
        own_script = code.main.path.removesuffix(".ipynb") + ".py"
        for source in (*code.helpers, code.main):
            files[source.path] = []
            for page in pages_of(source):
                self.pages[page.filename] = page
                path = source.path
                if page.writes and (written := _beside(path, page.writes)) != code.main.path:
                    path = written
                    if not page.appends or path not in files:
                        files[path] = []
                    if path == own_script and source is code.main:
                        # The script supplies whatever the notebook itself does not define.
                        own = f"from {_dotted(path).rpartition('.')[2]} import *"
                        files[source.path].insert(0, replace(page, text=own))
                        main_name += "_notebook"  # which leaves its name to that script
                files[path].append(page)
        path = code.main.path
        self.main = Module(main_name, path, files.pop(path), is_main=True)
        self.modules = {self.main.name: self.main}
        for path in sorted(files, key=lambda path: not path.endswith(".py")):
            if path.endswith((".py", ".ipynb")):
                self.modules.setdefault(_dotted(path), Module(_dotted(path), path, files[path]))
        for name in list(self.modules):
            while name := name.rpartition(".")[0]:
                self.modules.setdefault(name, Module(name, f"{name}/__init__.py", ()))
        self.modules.setdefault("", Module("", "__init__.py", ()))

    def is_installed(self, name: str) -> bool:
        """Whether the module belongs to the standard library or to an allowed package."""
        top = name.partition(".")[0]
        return top in sys.stdlib_module_names or top in self.allowed

    def resolve(self, importer: Module, name: str, level: int = 0) -> list[Module]:
        """The helper for each part of a dotted name, outermost first. Empty if it is no helper."""
        parts = name.split(".") if name else []
        if level:
            bases = [".".join(importer.package.split(".")[: 1 - level or None])]
        elif self.is_installed(name):
            return []
        else:  # any folder may have been put on sys.path
            bases = [importer.package, self.main.package, *sorted(self.modules, key=len)]
        for base in bases:
            names = [".".join(filter(None, [base, *parts[: n + 1]])) for n in range(len(parts))]
            if all(name in self.modules for name in names or [base]):
                return [self.modules[name] for name in names or [base]]
        return []

    def origin(self, importer: Module, node: ast.ImportFrom) -> Module | None:
        chain = self.resolve(importer, node.module or "", node.level)
        return chain[-1] if chain else None

    def submodule(self, package: Module, name: str) -> Module | None:
        return self.modules.get(f"{package.name}.{name}".lstrip("."))

    def definition(self, name: str) -> Statement | None:
        """The statement that binds the name last, followed into helpers."""
        return next(self._definitions(self.main, name, set()), None)

    def _trains(self, module: Module, statement: Statement) -> bool:
        if not statement.flow.calls or is_definition(statement):
            return False
        looping = any("for" in s.text or "while" in s.text for s in module.statements)
        return looping and self._training(module).happens_in(statement)

    def _definitions(self, module: Module, name: str, seen: set[Module]) -> Iterator[Statement]:
        if module in seen:
            return
        seen.add(module)
        binders = {*module.binders(name), *module.binders("*")}
        for statement in sorted(binders, key=lambda s: -s.index):
            node = None if statement.function else statement.node
            if isinstance(node, ast.ImportFrom) and (helper := self.origin(module, node)):
                original = node.names[0].name
                yield from self._definitions(helper, name if original == "*" else original, seen)
            if name in statement.flow.binds:
                yield statement


def _beside(path: str, name: str) -> str:
    return path[: path.rfind("/") + 1] + name.removeprefix("/content/").removeprefix("./")


def _dotted(path: str) -> str:
    parts = [part.replace(".", "_") for part in (path.rpartition(".")[0] or path).split("/")]
    return ".".join(parts[:-1] if parts[-1] == "__init__" else parts)
