"""Test files, which pytest runs beside the student's files.

They stand beside checks.py. Hidden ones are under `solutions/NAME/hidden`, at the same paths, and
an imported course keeps its solved files under `solutions/NAME/solution`.
"""

import ast
import posixpath
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import msgpack
from msgspec.structs import replace

from grader.data.source.code import Cell, Code, Package, Source
from grader.data.source.rewriting import as_script
from grader.exercises.course.answer_spec import AnswerSpec
from grader.exercises.course.layout import Folders
from grader.exercises.course.suite import HIDDEN, DeclaredTest, Suite
from grader.text import decode_source
from grader.worker.protocol.suites import PytestScript

if TYPE_CHECKING:
    from grader.exercises.course.loaded_assignment import LoadedAssignment

SOLUTION = "solution"
CONFIGS = ("pytest.toml", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
_CODING = re.compile(r"\A((?:.*\n)??[ \t]*#.*?coding[:=][ \t]*)[-\w.]+")
_TEST_FILE = re.compile(r"(test.*|.*_tests?|conftest)\.py")


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.fullmatch(posixpath.basename(path)))


class Pytest(Suite):
    """`answers` are the files that students write, and `editable` others that they may change.

    `paths` are folders to import from, `scripts` are files that are one test each, and `without`
    are tests that do not count. `config` is pytest's own file, and `options` go to pytest.
    """

    runner = "grader.worker.runtime.suites.pytest_runner"
    packages = ("pytest",)

    def __init__(
        self,
        answers: Sequence[str] = (),
        *,
        editable: Sequence[str] = (),
        paths: Sequence[str] = (),
        scripts: Sequence[str] = (),
        without: Sequence[str] = (),
        config: str = "",
        options: Sequence[str] = (),
    ) -> None:
        if any(isinstance(e, str) for e in (answers, editable, paths, scripts, without, options)):
            raise TypeError('Pytest takes lists, as in answers=["layers.py"]')
        self._answers, self._given = tuple(answers), tuple(editable)
        self._paths, self._scripts = list(paths), list(scripts)
        self._config, self._options = config, list(options)
        self.without, self.is_whole = tuple(without), bool(answers)

    @property
    def answers(self) -> tuple[str, ...]:
        return self._answers or (f"{self.name}.py",)

    @property
    def editable(self) -> tuple[str, ...]:  # type: ignore[override]
        return (*self.answers, *self._given)

    def files(self, folders: Folders, hidden: bool) -> dict[str, Path]:
        every, found = folders.files(), dict[str, Path]()
        for root in (f"assignments/{self.name}/", *[f"solutions/{self.name}/{HIDDEN}/"] * hidden):
            found |= {n.removeprefix(root): p for n, p in every.items() if n.startswith(root)}
        del found["checks.py"]
        return found

    def work(self, code: Code) -> dict[str, bytes]:
        sources = [each for each in (code.main, *code.helpers) if each.path.endswith(".py")]
        files = code.data | {each.path: as_utf8(_text(each)) for each in sources}
        work = {place: data for path, data in files.items() if (place := self._place(path, code))}
        if not code.package:  # one file, under any name
            is_script = code.main.path.endswith(".py")
            text = _text(code.main) if is_script else as_script(code)
            work[self.answers[0]] = as_utf8(text)
        return work

    def is_run(self, path: str, code: Code) -> bool:
        place = self._place(path, code)
        return place in self.editable or bool(place and not is_test_file(place))

    def _place(self, path: str, code: Code) -> str:
        """Where a student's file goes. Empty for one that pytest would take as the author's."""
        root = code.package.folder if code.package else posixpath.dirname(code.main.path)
        path = code.package.moved.get(path, path) if code.package else path
        place = posixpath.relpath(f"/{path}", f"/{root}")
        is_theirs = posixpath.basename(place) == "conftest.py" or place.startswith((".", *CONFIGS))
        return "" if is_theirs and place not in self.editable else place

    def displaces(self, path: str, fixed: Collection[str]) -> bool:
        """Also as a package of the same name, or from a folder that Python searches earlier."""
        if path in self.editable:
            return False
        folders = {posixpath.dirname(each) for each in fixed if is_test_file(each)}
        searched = {"", *(each for each in folders if f"{each}/__init__.py" not in fixed)}
        parts = path.removesuffix(".py").split("/")
        for end, name in enumerate(parts if path.endswith(".py") else ()):
            folder = "/".join(parts[:end])
            rivals = searched if folder in searched else [folder]
            if any(posixpath.join(rival, f"{name}.py") in fixed for rival in rivals):
                return True
        is_among_tests = parts[-1] == "__init__" and posixpath.dirname(path) in searched
        return path in fixed or is_among_tests

    def script(self, code: Code | None, tests: list[DeclaredTest]) -> bytes:
        files = list(dict.fromkeys(test.id.partition("::")[0] for test in tests))
        settings = self._paths, self._config, self._options
        return msgpack.encode(PytestScript(files, self._scripts, list(self.answers), *settings))

    def selects(self, declared: str, found: str) -> bool:
        return found == declared or found.startswith((f"{declared}::", f"{declared}["))

    def reference(self, loaded: "LoadedAssignment") -> Code | None:
        private = loaded.folders.private
        if not self._answers:
            return super().reference(loaded)
        if not (private and (private / SOLUTION).is_dir()):
            return None
        return self.code_in(loaded.folders.public, private / SOLUTION)

    def untouched(self, loaded: "LoadedAssignment") -> Code | None:
        return self.code_in(loaded.folders.public) if self._answers else super().untouched(loaded)

    def spec(self, loaded: "LoadedAssignment") -> AnswerSpec | None:
        if not (self._answers and (code := self.untouched(loaded)) and code.package):
            return None
        starters = {
            name: text
            for source in (code.main, *code.helpers)
            for name, text in definitions(_text(source)).items()
            if code.package.homes.get(name) == source.path
        }
        made = tuple(sorted({Path(path).suffix.lower() for path in self._given} - {".py"}))
        return AnswerSpec(self.name, tuple(starters), starters, replace(code, data={}), False, made)

    def code_in(self, public: Path, solved: Path | None = None) -> Code:
        """The editable files, and any others in `solved`, as a submission."""
        paths = {name: public / name for name in self.editable if (public / name).is_file()}
        for path in sorted(solved.rglob("*")) if solved else ():
            if solved and path.is_file() and "__pycache__" not in path.parts:
                paths[path.relative_to(solved).as_posix()] = path
        data = {name: path.read_bytes() for name, path in paths.items()}
        names = dict.fromkeys([*self.answers, *(name for name in data if name.endswith(".py"))])
        texts = {name: decode_source(data.pop(name, b"")).replace("\r\n", "\n") for name in names}
        main, *helpers = (Source(name, (Cell(text),)) for name, text in texts.items())
        homes = {name: path for path in self.answers for name in definitions(texts[path])}
        return Code(main, tuple(helpers), data, Package("", self.answers, homes))

    def signs(self, code: Code, files: Mapping[str, Path]) -> list[str]:
        """Also the use of a hidden module, and a change to a given function that judges."""
        found, work = super().signs(code, files), self.work(code)
        for path, file in files.items():
            if path.endswith(".py") and file.as_posix().endswith(f"/{HIDDEN}/{path}"):
                found += [f"The code imports the hidden file {path}."] * _imports(work, path)
        for path in self._given:
            if path in files and path in work and work[path] != (given := files[path].read_bytes()):
                own = definitions(decode_source(work[path]), ast.dump)
                tests = b" ".join(p.read_bytes() for n, p in files.items() if is_test_file(n))
                found += [
                    f"{name} in {path} was changed, and the tests use it."
                    for name, tree in definitions(decode_source(given), ast.dump).items()
                    if own.get(name, tree) != tree and _judges(name, tests.decode(errors="replace"))
                ]
        return found


def definitions(text: str, write: Callable[[ast.AST], str] | None = None) -> dict[str, str]:
    """A file's top-level functions and classes, each as it is written or as `write` gives it."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        lines = text.split("\n")
        return {
            node.name: write(node)
            if write
            else "\n".join(lines[_first_line(node) - 1 : node.end_lineno])
            for node in ast.parse(text).body
            if isinstance(node, ast.FunctionDef | ast.ClassDef)
        }
    return {}


def _imports(work: Mapping[str, bytes], path: str) -> bool:
    *folders, name = path.removesuffix(".py").split("/")
    if any(other != path and posixpath.basename(other) == f"{name}.py" for other in work):
        return False  # the student has a module of that name too
    before = "".join(rf"(?:{re.escape(folder)}(?:\.| import ))?" for folder in folders)
    opening = r"""(?m)(?:^\s*(?:import|from) +|(?:modules\[|import_module\(|__import__\()["'])"""
    pattern = rf"{opening}{before}{re.escape(name)}\b".encode()
    code = (
        data for other, data in work.items() if other.endswith(".py") and not is_test_file(other)
    )
    return any(re.search(pattern, data) for data in code)


def _first_line(node: ast.FunctionDef | ast.ClassDef) -> int:
    return min([node.lineno, *(each.lineno for each in node.decorator_list)])


def _judges(name: str, tests: str) -> bool:
    """Whether a test calls it in an assertion, or as a statement of its own."""
    return bool(re.search(rf"(?m)^\s*(?:(?:self\.)?assert.*\b|[\w.]*\.|){name}\(", tests))


def as_utf8(text: str) -> bytes:
    """The text was decoded already, so a line that names its old encoding would now mislead."""
    return _CODING.sub(r"\1utf-8", text).encode(errors="replace")


def _text(source: Source) -> str:
    return "\n".join(cell.text for cell in source.cells)
