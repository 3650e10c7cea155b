"""A right answer as its author keeps it: a script, a notebook or a folder. Nothing runs here."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path

from grader.data.source.code import Cell, Code, Package, Source
from grader.data.source.modules import Module, Modules
from grader.data.source.notebooks import Json, grade_id, read_notebook
from grader.errors import AuthorError
from grader.exercises.course.layout import is_litter
from grader.exercises.course.markers import has_markers

_SUFFIXES = (".py", ".ipynb")
_DATA_BYTES = 64_000  # for one file, since these go to the worker with every submission


class AnswerFiles:
    def __init__(self, path: Path, exercises: Collection[str]) -> None:
        self.path, self.exercises = path, exercises
        self.is_package = path.is_dir()
        self.folder = path if self.is_package else path.parent

    @staticmethod
    def locate(folder: Path, stem: str) -> Path | None:
        paths = (folder / f"{stem}{suffix}" for suffix in (*_SUFFIXES, ""))
        found = [path for path in paths if (path.is_file() if path.suffix else path.is_dir())]
        if len(found) > 1:
            raise AuthorError(f"{folder} holds both {found[0].name} and {found[1].name}. Keep one.")
        return found[0] if found else None

    @cached_property
    def files(self) -> dict[str, Path]:
        """Every file of the answer, by its path within `folder`."""
        every = sorted(self.path.rglob("*")) if self.is_package else [self.path]
        inner = {path.relative_to(self.folder): path for path in every if path.is_file()}
        return {name.as_posix(): path for name, path in inner.items() if not is_litter(name)}

    @cached_property
    def sources(self) -> dict[str, Source]:
        """The scripts and notebooks, with every kind of cell."""
        code = (name for name in self.files if name.endswith(_SUFFIXES))
        return {name: Source(name, _cells(self.files[name])) for name in code}

    @cached_property
    def is_handed_out(self) -> bool:
        """Whether students get these very files, less their solutions."""
        return self.path.suffix != ".py" or _is_marked(self.sources[self.path.name])

    @cached_property
    def code(self) -> Code:
        """The answer as a submission."""
        if not self.is_package:
            return Code(self.sources[self.path.name])
        if not self.sources:
            raise AuthorError(f"{self.path} holds no script or notebook.")
        homes, marked = self._homes([]), list[str]()
        if not all(name in homes for name in self.exercises):  # its checks may ask for any name
            marked = [path for path, source in self.sources.items() if _is_marked(source)]
            homes = self._homes(marked)
        own = (homes[name] for name in self.exercises if name in homes)
        # An exercise may be given code that only calls the solution in another script.
        worked = (p for p, each in self.sources.items() if p.endswith(".py") and _is_marked(each))
        answers = tuple(dict.fromkeys([*own, *marked, *worked]))
        scripts = (name for name in self.sources if name.endswith(".py"))
        used = list(dict.fromkeys([*answers, *scripts])) or list(self.sources)
        main, *helpers = (self.sources[name] for name in used)
        data = {
            name: path.read_bytes()
            for name, path in self.files.items()
            if name not in self.sources and path.stat().st_size <= _DATA_BYTES
        }
        return Code(main, tuple(helpers), data, Package("", answers, homes))

    def _homes(self, notebooks: Collection[str]) -> dict[str, str]:
        """Of the exercises, and of the names in the scripts and in `notebooks`.

        An exercise must have one home. Another name with several is left out.
        """
        found: dict[str, list[Module]] = defaultdict(list)
        for source in self.sources.values():
            module = Modules(Code(source)).main
            for name, binders in module.binders.items():
                wanted = name in self.exercises or source.path.endswith(".py")
                wanted |= source.path in notebooks
                if wanted and not all(each.imports and not each.is_definition for each in binders):
                    found[name].append(module)
        homes = {}
        for name, modules in found.items():
            marked = [m for m in modules if any(has_markers(s.text) for s in m.binders[name])]
            paths = [module.path for module in marked or modules]
            paths = [path for path in paths if path.endswith(".py")] or paths
            if len(paths) == 1:
                homes[name] = paths[0]
            elif name in self.exercises:
                raise AuthorError(
                    f"{self.path}: both {paths[0]} and {paths[1]} define the exercise {name}. "
                    "Rename one of them."
                )
        return homes


def authors_notebook(path: Path) -> Json:
    try:
        return read_notebook(path.read_bytes())
    except ValueError as error:
        raise AuthorError(f"{path} is not a notebook ({error}). Save it in Jupyter.") from error


def _is_marked(source: Source) -> bool:
    return any(has_markers(cell.text) for cell in source.cells if cell.kind == "code")


def _cells(path: Path) -> tuple[Cell, ...]:
    if path.suffix == ".ipynb":
        cells = enumerate(authors_notebook(path)["cells"], 1)
        return tuple(Cell(c["source"], n, c["cell_type"], grade_id(c)) for n, c in cells)
    try:
        return (Cell(decode_source(path.read_bytes())),)
    except (SyntaxError, UnicodeError) as error:
        raise AuthorError(f"{path} is not UTF-8 text. Save it as that.") from error
