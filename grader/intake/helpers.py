"""The student's own modules that an answer imports."""

import re
from collections.abc import Iterator

from grader.intake import names, skim
from grader.intake.contents import read_cells
from grader.intake.limits import Budget, Unreadable
from grader.intake.tree import File, Folder, Node
from grader.source.code import Cell, Source

Trail = tuple[Folder, ...]  # from the submission's root down to a folder
Parts = tuple[str, ...]
_MODULE = re.compile(r"\.(py(\.txt)?|ipynb)\Z", re.IGNORECASE)  # `%run` takes a notebook


def parts_of(trail: Trail) -> Parts:
    return tuple(folder.name for folder in trail[1:])


class Modules:
    """Finds and reads modules. Lists only the folders that an import leads to."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._folders: dict[Folder, dict[str, list[Node]]] = {}
        self._cells: dict[File, tuple[Cell, ...]] = {}

    def cells(self, file: File) -> tuple[Cell, ...]:
        if file not in self._cells:
            self._cells[file] = read_cells(file, self._budget)
        return self._cells[file]

    def imported_by(self, main: Source, home: Trail) -> tuple[list[Source], list[str]]:
        """The helpers of `main`, which lies in `home`, and why any could not be read."""
        found: dict[str, Source | None] = {main.path: None}
        failures: list[str] = []
        bases = [home[:length] for length in range(len(home), 0, -1)]
        if any("sys.path" in cell.text for cell in main.cells):
            inside = (node for nodes in self._index(home[-1]).values() for node in nodes)
            bases += [(*home, node) for node in inside if isinstance(node, Folder)]
        # Modules found anywhere but the root are given a path beside the answer.
        search = [(base, parts_of(home) if len(base) > 1 else ()) for base in bases]
        queue = [(main, home, parts_of(home))]
        for source, trail, parts in queue:
            for module in _module_names(source):
                dotted = module.lstrip(".")
                up = len(module) - len(dotted) - 1
                if up < 0:
                    starts = [*search, (trail, parts_of(home))]
                else:
                    starts = [(trail[: len(trail) - up], parts[: len(parts) - up])]
                    starts = starts if up <= min(len(parts), len(trail) - 1) else []
                self._budget.spend(len(starts), "places to look for imported modules")
                chains = (list(self._along(dotted, *start)) for start in starts)
                for file, place, path in next(filter(None, chains), []):
                    name = "/".join(path)
                    if name in found:
                        continue
                    try:
                        found[name] = helper = Source(name, self.cells(file))
                        queue.append((helper, place, path[:-1]))
                    except Unreadable as error:
                        found[name] = None
                        failures.append(f"{name} {error}.")
        return [helper for helper in found.values() if helper], failures

    def _along(
        self, dotted: str, trail: Trail, parts: Parts
    ) -> Iterator[tuple[File, Trail, Parts]]:
        """Each file that importing `dotted` would run, under the path that the import spells."""
        for word in dotted.split("."):
            package = self._find(trail[-1], word, Folder)
            init = self._find(package, "__init__", File) if isinstance(package, Folder) else None
            module = self._find(trail[-1], word, File)
            if isinstance(module, File) and not init:
                yield module, trail, (*parts, f"{word}.py")
                return
            if not isinstance(package, Folder):
                return
            trail, parts = (*trail, package), (*parts, word)
            if isinstance(init, File):
                yield init, trail, (*parts, "__init__.py")

    def _find(self, folder: Folder, word: str, kind: type) -> Node | None:
        nodes = [n for n in self._index(folder).get(names.fold(word), ()) if isinstance(n, kind)]
        return max(
            nodes,
            key=lambda node: (
                node.name in (word, f"{word}.py"),
                names.suffix(node.name) != ".ipynb",
                names.original(node.name)[1],
            ),
            default=None,
        )

    def _index(self, folder: Folder) -> dict[str, list[Node]]:
        if folder not in self._folders:
            index = self._folders[folder] = {}
            try:
                nodes = folder.children()
            except Unreadable:
                nodes = []
            for node in nodes:
                if isinstance(node, Folder) or _MODULE.search(node.name):
                    index.setdefault(names.original(node.name)[0], []).append(node)
        return self._folders[folder]


def _module_names(source: Source) -> dict[str, None]:
    """In order, once each. A name taken from a package may be a module too."""
    return dict.fromkeys(
        name
        for module, taken in skim.imports(source.cells)
        for name in (module, *(module + "." * (module[-1] != ".") + word for word in taken))
    )
