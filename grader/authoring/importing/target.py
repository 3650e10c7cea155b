"""Tries an import's files, and puts them in the course in place of those of the last import."""

import math
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import count
from pathlib import Path

from msgspec import DecodeError, Struct, json

from grader.authoring.release.packing import write_files
from grader.authoring.release.scaffold import rebuild, require_new_name
from grader.errors import UsageError
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.exercises.course.notebook_assignment import NotebookAssignment
from grader.exercises.suites.trial import SuiteTrial, try_suite

MEMORY = 2048
_WHILE_TRYING, _LEAST_SECONDS = 300, 10  # of computing, for one cell or test
_MARGIN = 10  # times the reference's time
_BEGIN = "# `grade import` writes this file as far as the line below that says so.\n\n"
_END = "# `grade import` writes no further. What you add after this line is kept."


class _Record(Struct):
    """Marks by hand are stored under `names`, so a name stays taken when its test is gone."""

    files: list[str] = []
    names: dict[str, str] = {}


class ImportTarget:
    """Files are given by their paths in the course, which start with `public` or `private`."""

    def __init__(self, course: Course, name: str) -> None:
        self.course, self.name = course, name
        self.public, self.private = f"assignments/{name}", f"solutions/{name}"
        self.checks, self.hidden = f"{self.public}/checks.py", f"{self.private}/hidden.py"
        self._record_path = course.root / self.private / "imported.json"
        self._record = self._read_record()
        self._asked, self._taken = set[str](), set(self._record.names.values())

    @cached_property
    def earlier_notebook(self) -> NotebookAssignment | None:
        if self.name not in self.course.names:
            return None
        earlier = LoadedAssignment(self.course.folders(self.name)).assignment
        return earlier if isinstance(earlier, NotebookAssignment) else None

    def name_for(self, key: str, wanted: str) -> str:
        """The name that this part of the source has had, or else one that no other has had."""
        while key in self._asked:
            key += "+"
        self._asked.add(key)
        if key not in self._record.names:
            options = (f"{wanted}_{n}" if n > 1 else wanted for n in count(1))
            self._record.names[key] = next(each for each in options if each not in self._taken)
            self._taken.add(self._record.names[key])
        return self._record.names[key]

    @contextmanager
    def staged(self, files: Mapping[str, bytes]) -> Iterator[LoadedAssignment]:
        """The assignment that these files make, outside the course."""
        with tempfile.TemporaryDirectory(prefix="lossgrade-") as scratch:
            write_files(files, root := Path(scratch).resolve())
            yield LoadedAssignment(Course(root).folders(self.name))

    def try_out(self, files: Mapping[str, bytes]) -> SuiteTrial:
        with self.staged(files) as loaded:
            return try_suite(loaded, self.course.settings.seed)

    def save(self, files: dict[str, bytes]) -> list[str]:
        """Returns what to tell the author. If the build fails, the course stays as it was."""
        root = self.course.root
        files = files | {p: _with_additions(files[p], root / p) for p in (self.checks, self.hidden)}
        there = [path for path in {*self._record.files, *files} if (root / path).is_file()]
        old = [path for path in there if (root / path).read_bytes() != files.get(path)]
        new = {path: data for path, data in files.items() if path in old or path not in there}
        places = (root / self.private / ".replaced" / str(n) for n in count(1))
        kept = next(place for place in places if not place.exists())
        self._move(old, root, kept)
        try:
            write_files(new, root)
            rebuild(self.course, self.name)
        except BaseException:
            for path in new:
                (root / path).unlink(missing_ok=True)
            self._move(old, kept, root)
            raise
        self._record.files = list(files)
        write_files({self._record_path.name: json.encode(self._record)}, self._record_path.parent)
        replaced = f" The files that this import replaced are kept in {kept}." * bool(old)
        return [f"Wrote {self.public} and {self.private} in {root}.{replaced}"]

    def _read_record(self) -> _Record:
        if self._record_path.exists():
            try:
                return json.decode(self._record_path.read_bytes(), type=_Record)
            except DecodeError as error:
                raise UsageError(f"{self._record_path} is damaged. Restore it.") from error
        if not self.earlier_notebook:
            require_new_name(self.course, self.name)
            return _Record()
        # Version 0.2 kept no record, and put even private files among the data.
        files = self.course.folders(self.name).files()
        return _Record([path for path in files if path.startswith(f"{self.public}/data/")])

    def _move(self, paths: list[str], source: Path, target: Path) -> None:
        """It leaves no empty folder, since a file may need that name."""
        self._prune()
        for path in paths:
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            (source / path).rename(target / path)
        self._prune()

    def _prune(self) -> None:
        for side in (self.course.root / self.public, self.course.root / self.private):
            for folder in sorted([side, *side.rglob("*")], reverse=True):
                with suppress(OSError):
                    folder.rmdir()


def seconds_for(trial: SuiteTrial | None) -> int:
    """The limit for one cell or test. It is generous until the reference has been timed."""
    return (
        max(_LEAST_SECONDS, math.ceil(_MARGIN * trial.report.longest)) if trial else _WHILE_TRYING
    )


def passed_in(trial: SuiteTrial) -> set[str]:
    return {test for test, verdict in trial.report.verdicts.items() if verdict.earned == 1}


def _with_additions(text: bytes, earlier: Path) -> bytes:
    own = earlier.read_text("utf-8-sig").partition(_END)[2] if earlier.exists() else ""
    return f"{_BEGIN}{text.decode()}\n{_END}{own or chr(10)}".encode()
