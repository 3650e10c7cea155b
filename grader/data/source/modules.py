"""The Python files of a submission, and where a name is defined among them."""

import ast
import builtins
import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from msgspec.structs import replace

from grader.data.source.blocks import Block, blocks_of
from grader.data.source.code import Code
from grader.data.source.splitting import split
from grader.data.source.statements import Statement

ROOT_PACKAGE = "_submission"  # holds every file, so that relative imports always work


def main_path(code: Code) -> str:
    """The path of the file that Python starts with. For a package, that is an empty file."""
    return posixpath.join(code.package.folder, "__start__.py") if code.package else code.main.path


class Module:
    """One file. It is parsed only when its statements are asked for."""

    def __init__(self, path: str, blocks: list[Block], is_main: bool = False) -> None:
        self.path, self.blocks, self.is_main = path, blocks, is_main
        self.folder = posixpath.dirname(path)
        # What an import spells, with slashes. Case is ignored, as sites and Windows change it.
        self.key = posixpath.splitext(path)[0].removesuffix("/__init__").casefold()

    @property
    def import_name(self) -> str:
        parts = posixpath.splitext(self.path)[0].removesuffix("/__init__").split("/")
        return ".".join([ROOT_PACKAGE, *(part.replace(".", "/") for part in parts)])

    @cached_property
    def statements(self) -> list[Statement]:
        every = [each for block in self.blocks if not block.ignored for each in split(block)]
        library = [each for each in every if not each.is_demo]
        if not self.is_main:
            return library
        return [each for each in every if not (each.is_demo and _spoils(each, library))]

    @cached_property
    def binders(self) -> dict[str, list[Statement]]:
        """The statements that may bind each name, in order. Star imports are under "*"."""
        found = defaultdict(list)
        for statement in self.statements:
            for name in statement.names.bound | statement.names.bound_later:
                found[name].append(statement)
        return dict(found)


class Modules:
    """`allowed` names the packages beyond the standard library. No module can shadow those."""

    def __init__(self, code: Code, allowed: Collection[str] = ()) -> None:
        self.allowed = frozenset(allowed)
        self.blocks: dict[str, Block] = {}  # by the filename of their code objects
        files: dict[str, list[Block]] = {}
        for source in (*code.helpers, code.main):
            files[source.path] = own = []
            for block in blocks_of(source):
                self.blocks[block.filename] = block
                path = _beside(source.path, block.writes) if block.writes else source.path
                if path in (source.path, code.main.path):
                    own.append(block)
                    continue
                files[path] = [*files.get(path, ()), block] if block.appends else [block]
                if path == source.path.removesuffix(".ipynb") + ".py":
                    # The notebook's own script supplies whatever the notebook does not define.
                    stem = posixpath.basename(path).removesuffix(".py")
                    own.insert(0, replace(block, text=f"from {stem} import *"))
        self.main = Module(main_path(code), files.pop(main_path(code), []), is_main=True)
        moved = code.package.moved if code.package else {}
        every = [
            *(Module(moved.get(path, path), blocks) for path, blocks in files.items()),
            self.main,
        ]
        every.sort(key=lambda module: module.path.endswith(".py"))  # a script wins over a notebook
        self.by_key = {module.key: module for module in every}
        self._starters = code.starters
        self._homes: dict[str, Module] = {}
        self.answers: list[Module] = []  # in a package, the modules that hold exercises
        if code.package:
            by_path = {module.path: module for module in every}
            self._homes = {name: by_path[path] for name, path in code.package.homes.items()}
            self.answers = [by_path[path] for path in code.package.answers]

    def is_installed(self, top: str) -> bool:
        return top in sys.stdlib_module_names or top in self.allowed

    def shadowing(self, top: str) -> Module | None:
        """A script beside the main file that has the name of a module of the standard library."""
        module = self.by_key.get(posixpath.join(self.main.folder, top).casefold())
        is_script = module and not module.is_main and module.path.endswith(f"{top}.py")
        return module if is_script and top in sys.stdlib_module_names else None

    def imported_by(self, statement: Statement) -> list[Module]:
        """The student's modules that its imports may mean, judged by their last names."""
        own = (p for p in statement.imported if not self.is_installed(p[0]) or self.shadowing(p[0]))
        return self.named({part for parts in own for part in parts})

    def named(self, stems: Collection[str]) -> list[Module]:
        folded = {stem.casefold() for stem in stems}
        return [m for key, m in self.by_key.items() if posixpath.basename(key) in folded]

    def reached_from(self, module: Module) -> list[Module]:
        """The module, and those that its import statements lead to."""
        reached = [module]
        for each in reached:
            imported = (m for s in each.statements if s.imports for m in self.imported_by(s))
            reached += [found for found in dict.fromkeys(imported) if found not in reached]
        return reached

    def in_use(self) -> list[Module]:
        """The answers, each after the modules that it imports."""
        starts = self.answers or [self.main]
        return [*dict.fromkeys(m for start in starts for m in reversed(self.reached_from(start)))]

    def home_of(self, target: str) -> tuple[Module, str]:
        """The module and the top-level name of a target: `name` or `package.module:name`."""
        dotted, _, name = target.rpartition(":")
        top = name.partition(".")[0]
        if not dotted:
            return self._homes.get(top, self.main), top
        ending = "/" + dotted.replace(".", "/").casefold()
        found = (m for key, m in self.by_key.items() if f"/{key}".endswith(ending))
        return min(found, key=lambda m: len(m.key), default=self.main), top

    def has_work(self, name: str, definition: Statement) -> bool:
        if definition.is_blank and isinstance(definition.node, ast.ClassDef):
            return any(_may_add_methods(each, name) for each in self.home_of(name)[0].statements)
        return not (definition.is_blank or self.is_untouched(name, definition))

    def is_untouched(self, name: str, definition: Statement) -> bool:
        """Whether it is still the starter code, and no other statement could complete it."""
        if name not in self._starters or not definition.is_same_as(self._starters[name]):
            return False
        others = [each for each in self.home_of(name)[0].statements if each is not definition]
        return not any(
            name in each.names.bound_later
            or (isinstance(definition.node, ast.ClassDef) and _may_add_methods(each, name))
            for each in others
        )

    def definitions(self, target: str) -> Iterator[Statement]:
        """The statements that bind it, last first, followed through imports."""
        return self._definitions(*self.home_of(target), ())

    def _definitions(
        self, module: Module, name: str, seen: tuple[Module, ...]
    ) -> Iterator[Statement]:
        binders = [*module.binders.get(name, ()), *module.binders.get("*", ())]
        for statement in sorted(binders, key=module.statements.index, reverse=True):
            if statement.is_import and isinstance(statement.node, ast.ImportFrom):
                taken = statement.node.names[0].name.replace("*", name)
                for other in self.imported_by(statement):
                    if other not in seen and len(seen) < 4:
                        yield from self._definitions(other, taken, (*seen, module))
            if name in statement.names.bound:
                yield statement


def _may_add_methods(statement: Statement, name: str) -> bool:
    """Whether it may extend a class, as `Model.fit = fit`, `setattr` and `@add_to(Model)` do."""
    pattern = rf"^\s*(@.*\b{name}\b|{name}\.\w+\s*=(?!=))|\bsetattr\(\s*{name}\b"
    return name in statement.names.read and bool(re.search(pattern, statement.text, re.M))


def _spoils(demo: Statement, library: list[Statement]) -> bool:
    """Whether a script's demo reuses a name that the file needs when it is imported instead."""
    if demo.is_definition or demo.block.cell is not None:
        return False
    for name in demo.names.bound:
        binders = [each for each in library if name in each.names.bound]
        if any(each.is_definition and not each.is_stub for each in binders):
            return True
        is_module = any(each.is_import for each in binders)
        if not demo.is_import and (is_module or (not binders and hasattr(builtins, name))):
            return True
    return False


def _beside(path: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(path, "..", name.removeprefix("/content/")))
