"""A student's code as text, and places in it."""

from typing import Annotated

from msgspec import Meta, Struct

_Short = Annotated[str, Meta(max_length=20_000)]  # a worker could forge a far longer one


# The path of a source whose cells are all that a kernel has run, with every rerun of each.
KERNEL_HISTORY = "this notebook"


class Cell(Struct, frozen=True, omit_defaults=True):
    """A notebook's cell, or the whole of a script. Lines end in a bare newline."""

    text: str
    number: int | None = None  # from 1, counting every cell of the notebook; None in a script
    kind: str = "code"  # or "markdown" or "raw", which never run
    grade_id: str = ""  # nbgrader's name for it


class Source(Struct, frozen=True):
    """One file. `path` is relative to the submission, with forward slashes."""

    path: str
    cells: tuple[Cell, ...]


class Package(Struct, frozen=True):
    """Where the answers are in an assignment of several files. Paths are those after `moved`."""

    folder: str  # where Python starts
    answers: tuple[str, ...]  # the files that hold exercises
    homes: dict[str, str]  # the file of each name that a check may ask for
    moved: dict[str, str] = {}  # for a file that is not in its folder, where it belongs


class Code(Struct, frozen=True, omit_defaults=True):
    """The file that holds the answers, and the student's other modules and data files."""

    main: Source
    helpers: tuple[Source, ...] = ()
    data: dict[str, bytes] = {}  # by path
    package: Package | None = None  # with it, `main` is one module among the others
    starters: dict[str, str] = {}  # by exercise, the unfinished definition that was handed out

    @classmethod
    def of_script(cls, path: str, text: str) -> "Code":
        return cls(Source(path, (Cell(text),)))


class Location(Struct, frozen=True):
    """A line of the student's code, counted from 1 within its cell or script."""

    file: _Short
    line: int
    cell: int | None = None
    text: _Short = ""
    function: _Short = ""

    def __str__(self) -> str:
        cell = f", cell {self.cell}" if self.cell else ""
        return f"{self.file}{cell}, line {self.line}"


class Excerpt(Struct, frozen=True):
    """The student's own definition of an exercise."""

    start: Location
    text: str
