"""Sorts the files of a course's repository: answers, tests, given code, and what is private."""

import ast
import os
import posixpath
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from grader.data.libraries.installed import import_name
from grader.errors import UsageError
from grader.exercises.course.layout import is_litter
from grader.exercises.course.pytest_suite import CONFIGS, definitions
from grader.text import decode_source

_MOST_FILES, _MOST_BYTES = 20_000, 1 << 30
_TEST_FOLDER = re.compile(r"(.*[_-])?tests?([_-].*)?|autograder", re.IGNORECASE)
_CHECKS = re.compile(r"(?i)(?<![a-z])(tests?|checks?|sanity|(auto)?grader?)(?![a-z])|^test")
_NOT_STARTED = re.compile(
    r"NotImplemented|\bTODO\b|(?i:(your|start) code)|^\s+(pass|\.\.\.)\s*$", re.M
)
_TO_WRITE = re.compile(r"NotImplementedError|(?i:(your|start) code)")
_TYPED_IN = (".txt", ".json", ".yaml", ".yml", ".toml", ".md", ".sql")
_TABLES = (".json", ".yaml", ".yml", ".toml", ".csv", ".ini")
_PLUGINS = {
    "mocker": "pytest_mock",
    "mark.asyncio": "pytest_asyncio",
    "mark.timeout": "pytest_timeout",
}


def files_in(folder: Path, apart: Iterable[Path]) -> dict[str, Path]:
    """Without caches, environments, links that lead outside, and the folders `apart`."""
    found, size, root = {}, 0, folder.resolve()
    skipped = {each.resolve() for each in apart}
    for parent, folders, names in os.walk(root):
        here = Path(parent)
        folders[:] = sorted(n for n in folders if _is_source(here / n) and here / n not in skipped)
        for path in (here / name for name in sorted(names) if _is_source(here / name)):
            if path.is_file() and path.resolve().is_relative_to(root):
                found[path.relative_to(root).as_posix()] = path
                size += path.stat().st_size
        if len(found) > _MOST_FILES or size > _MOST_BYTES:
            raise UsageError(f"{folder} is over the limit of {_MOST_FILES:,} files or 1 GiB.")
    return found


def _is_source(path: Path) -> bool:
    is_built = path.suffix in (".pyc", ".egg-info") or (path / "pyvenv.cfg").exists()
    return not (is_built or is_litter(Path(path.name)))


def matches(path: str, globs: Iterable[str]) -> bool:
    """A pattern may name the path, its end, or a folder on the way to it."""
    parts = path.split("/")
    spans = {"/".join(parts[a:b]) for a in range(len(parts)) for b in range(a + 1, len(parts) + 1)}
    patterns = (each.replace("\\", "/").removeprefix("./").rstrip("/") for each in globs)
    return any(fnmatchcase(span, p.removeprefix("**/")) for p in patterns for span in spans)


class Repository:
    """`solved` has the solution and the tests. `given` is what students were meant to have."""

    def __init__(
        self, solved: dict[str, Path], given: dict[str, Path], named: Sequence[str]
    ) -> None:
        """`named` are patterns for the answers, where the author has said which they are."""
        for path in given.keys() - solved.keys():  # the solution may have a folder of its own
            copies = [each for each in solved.keys() - given.keys() if each.endswith(f"/{path}")]
            if len(copies) == 1 and path.endswith(".py"):
                solved[path] = solved.pop(copies[0])
        self.solved, self.given, self.files = solved, given, given | solved
        self._named = [path for path in self.files if matches(path, named)]
        self._imports = cache(self._read_imports)
        self._modules = {path: _dotted(path) for path in self.files if path.endswith(".py")}
        self.tests = [path for path in self._modules if self._holds_tests(path)]
        self.support = [path for path in self._modules if path.rpartition("/")[2] == "conftest.py"]
        self.scripts = list(filter(self.is_script, self.tests))
        self.changed = {path for path in solved if not self._is_as_given(path)}
        with_examples = [path for path in given if self.doctests(path)] * (not self.tests)
        self.used = self.reached([*self.tests, *self.support, *with_examples])
        self.answers = [path for path in self._named if path in self._modules] or self._answers()
        self.has_solution = bool(self.changed.intersection(self.answers))
        self.used |= self.reached(self.answers)

    def text(self, path: str, given: bool = False) -> str:
        return decode_source((self.given if given else self.files)[path].read_bytes())

    def reached(self, starts: Iterable[str]) -> set[str]:
        found = list(starts)
        for path in found:
            found += [each for each in self._imports(path)[0] if each not in found]
        return set(found)

    def is_script(self, path: str) -> bool:
        """Whether it asserts as it runs, and has no test function that does so for pytest."""
        body = _parsed(self.text(path)).body
        functions = {node.name: node for node in body if isinstance(node, ast.FunctionDef)}
        run = [node for node in body if not isinstance(node, ast.FunctionDef | ast.ClassDef)]
        tests = [node for node in body if _is_test(node)]
        if tests:
            return _asserts(run) and not _asserts(tests)
        for node in run:  # which grows by the functions that it calls
            names = (each.id for each in ast.walk(node) if isinstance(each, ast.Name))
            run += [functions.pop(name) for name in names if name in functions]
        return _asserts(run)

    def doctests(self, path: str) -> dict[str, str]:
        """By function or class, the docstrings with examples, as students are given them."""
        is_given = path in self.given and path.endswith(".py")
        tree = _parsed(self.text(path, given=True) if is_given else "")
        kinds = ast.Module | ast.FunctionDef | ast.ClassDef
        tops = [(getattr(n, "name", ""), n) for n in (tree, *tree.body) if isinstance(n, kinds)]
        classes = [(name, node) for name, node in tops if isinstance(node, ast.ClassDef)]
        tops += [
            (f"{c}_{n.name}", n) for c, k in classes for n in k.body if type(n) is ast.FunctionDef
        ]
        texts = {name: ast.get_docstring(node) or "" for name, node in tops}
        return {name: text for name, text in texts.items() if re.search(r"(?m)^\s*>>> ", text)}

    @cached_property
    def wants_doctests(self) -> bool:
        """Beside test files, examples count only if pytest's configuration says so."""
        configs = (self.text(path) for path in CONFIGS if path in self.files)
        return not self.tests or any("--doctest-modules" in text for text in configs)

    @cached_property
    def editable(self) -> list[str]:
        """The given files that belong with the answers, and other files that students fill in."""
        near = self.reached(self.answers) | {p for p in self.used if p.endswith("__init__.py")}
        code = [p for p in self.given if p in near - set(self.answers) and not _is_among_tests(p)]
        words = " ".join(map(self.text, sorted(self.used)))
        filled = (p for p in self.given if p in self.changed and p.endswith(_TYPED_IN))
        named = [path for path in self._named if path not in self._modules]
        return [
            *dict.fromkeys([*code, *(p for p in filled if "/" not in p and p in words), *named])
        ]

    @cached_property
    def solution(self) -> set[str]:
        """Also the modules that only the solved answers import."""
        tests = self.tests + self.support
        theirs = {*tests, *self.given, *(each for path in tests for each in self._imports(path)[0])}
        helpers = self.reached(self.answers) - theirs
        return (helpers | {*self.answers, *self.editable}) & self.changed

    @cached_property
    def unclaimed(self) -> set[str]:
        """What the tests may read, and what could be either students' work or the tests' own."""
        known = {*self.solution, *self.tests, *self.support, *CONFIGS}
        found = (self.needed & self.changed) - known
        return {p for p in found if not (_is_among_tests(p) or p.endswith("__init__.py"))}

    @cached_property
    def config(self) -> str:
        found = (path for path in CONFIGS if path in self.files)
        return next((path for path in found if re.search(r"(?m)^\[.*pytest", self.text(path))), "")

    def tables_naming(self, words: set[str]) -> list[str]:
        """Small files of settings or data that have one of these words."""
        tables = (p for p in self.files if p.endswith(_TABLES) and p != self.config)
        small = (path for path in tables if self.files[path].stat().st_size < 100_000)
        return [path for path in small if words.intersection(re.findall(r"\w+", self.text(path)))]

    @cached_property
    def needed(self) -> set[str]:
        """What the tests may read: their code, and whatever lies near them or is named in it."""
        words = set(re.findall(r"\w+", " ".join(map(self.text, sorted(self.used)))))
        named = {
            path
            for path in self.files.keys() - self._modules.keys()
            if _is_among_tests(path) or words & set(re.findall(r"\w+", posixpath.splitext(path)[0]))
        }
        return self.used | named | {p for p in self._modules if _is_among_tests(p)}

    @cached_property
    def packages(self) -> list[str]:
        """What the code imports or the course lists, as far as it is installed here."""
        names = {name for path in self.used for name in self._imports(path)[1]}
        for path in (
            p for p in self.files if re.fullmatch(r"requirements\.txt|pyproject\.toml", p)
        ):
            names.update(map(import_name, _requirements(path, self.text(path))))
        texts = " ".join(map(self.text, self.tests))
        names = {name for name in names if not name.startswith(("pytest", "_pytest"))}
        names |= {plugin for word, plugin in _PLUGINS.items() if word in texts}
        names -= {*sys.stdlib_module_names, "numpy", "grader"}
        found = sorted(name for name in names if name.isidentifier() and find_spec(name))
        return [name.replace("matplotlib", "matplotlib.pyplot") for name in found]

    @cached_property
    def roots(self) -> list[str]:
        """The folders from which the tests import the answers."""
        found = set()
        for path in self.answers:
            for name in (name for each in self.used for name in self._imports(each)[2]):
                if f".{self._modules[path]}.".find(f".{name}.") > 0 and not _is_among_tests(path):
                    found.add(f".{self._modules[path]}.".partition(f".{name}.")[0][1:])
        packages = {_dotted(path) for path in self.files if path.endswith("__init__.py")}
        return sorted(each.replace(".", "/") for each in found - packages)

    def _holds_tests(self, path: str) -> bool:
        name, body = posixpath.basename(path), _parsed(self.text(path)).body
        if name == "conftest.py" or not (_CHECKS.search(name) or _is_among_tests(path)):
            return False
        tests = [
            n for n in body if _is_test(n) and (_CHECKS.search(name) or type(n) is ast.ClassDef)
        ]
        return bool(tests) or self.is_script(path)

    def _answers(self) -> list[str]:
        code = [p for p in self._modules if p in self.used and p not in self.tests + self.support]
        code = [p for p in code if not p.endswith("__init__.py") or definitions(self.text(p))]
        unfinished = {
            p for p in code if p in self.given and _NOT_STARTED.search(self.text(p, True))
        }
        code = [path for path in code if path in unfinished or not _is_among_tests(path)]
        found = [path for path in code if path in self.changed and path in self.given]
        for test in self.tests:  # a test with nothing else to judge needs a file that is not given
            if not self.reached([test]).intersection(found):
                found += [p for p in self._imports(test)[0] if p in code and p not in self.given]
        marked = [p for p in code if p in unfinished and _TO_WRITE.search(self.text(p, True))]
        return found or marked or [path for path in code if path in unfinished] or code

    def _is_as_given(self, path: str) -> bool:
        if (
            path not in self.given
            or self.given[path].read_bytes() == self.solved[path].read_bytes()
        ):
            return path in self.given
        if not path.endswith(".py"):
            return False
        solved, given = (_essence(self.text(path, each)) for each in (False, True))
        return solved == given

    def _read_imports(self, path: str) -> tuple[list[str], set[str], set[str]]:
        """The course's files that it imports, the packages that it does, and all that it names."""
        texts = {self.text(path), self.text(path, path in self.given)}
        names = {name for text in texts for name in _imported(_parsed(text), path)}
        absolute = {name.partition(".")[0] for name in names if not name.startswith((".", "/"))}
        absolute -= sys.stdlib_module_names
        names = {n for n in names if n.partition(".")[0] not in sys.stdlib_module_names}
        own = [
            other
            for name in sorted(names)
            for other in self._modules_named(name.lstrip("/"), posixpath.dirname(path))
        ]
        folders = {part for each in self._modules.values() for part in each.split(".")}
        is_package = {name for name in absolute if name not in folders or find_spec(name)}
        return list(dict.fromkeys(own)), is_package - {Path(p).stem for p in own}, absolute

    def _modules_named(self, name: str, folder: str) -> list[str]:
        """With a dot first, the name is a whole path. Otherwise the nearest that ends in it."""
        whole = name.startswith(".")
        fits = [
            path
            for path, dotted in self._modules.items()
            if (f".{dotted}" == name if whole else f".{dotted}".endswith(f".{name}"))
        ]
        fits.sort(key=lambda p: (p not in self.given, posixpath.dirname(p) != folder, p.count("/")))
        return fits[:1]


def _imported(tree: ast.Module, path: str) -> Iterator[str]:
    """A relative import comes with a dot first, and a module named in a text with a slash."""
    for node in ast.walk(tree):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parents = ["", *path.split("/")[: -node.level]] if node.level else []
            start = [*parents, *filter(None, [node.module])]
            names = [".".join([*start, alias.name]) for alias in node.names]
        elif isinstance(node, ast.Call):
            texts = (a.value for a in node.args if isinstance(a, ast.Constant))
            loads = re.search(r"import|spec_from|run_path", ast.unparse(node.func))
            names = [f"/{_dotted(each)}" for each in texts if loads and isinstance(each, str)]
        for name in names:
            yield from (
                ".".join(name.split(".")[: n + 1]) or "." for n in range(name.count(".") + 1)
            )


def _requirements(path: str, text: str) -> list[str]:
    if path.endswith(".toml"):
        lists = re.findall(r"(?ms)^dependencies\s*=\s*\[(.*?)\]\s*$", text)
        return re.findall(r"""["']([A-Za-z][\w-]*)[^"']*["']""", "".join(lists))
    return re.findall(r"(?m)^[A-Za-z][\w-]*", text)


def _is_test(node: ast.AST) -> bool:
    if isinstance(node, ast.ClassDef):
        return any(map(_is_test, node.body)) or (node.name.startswith("Test") and bool(node.bases))
    return isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name.startswith("test")


def _asserts(statements: list[ast.stmt]) -> bool:
    nodes = [node for each in statements for node in ast.walk(each)]
    names = (getattr(node, "attr", None) or getattr(node, "id", "") for node in nodes)
    return any(type(n) is ast.Assert for n in nodes) or any(n.startswith("assert") for n in names)


def _is_among_tests(path: str) -> bool:
    return any(_TEST_FOLDER.fullmatch(part) for part in PurePosixPath(path).parts[:-1])


def _essence(text: str) -> str:
    """Without comments, layout and docstrings."""
    return re.sub(
        r"""(?s)Expr\(value=Constant\(value=(['"]).*?\1\)\)(, )?""", "", ast.dump(_parsed(text))
    )


def _dotted(path: str) -> str:
    return f"/{path}".removesuffix(".py").removesuffix("/__init__")[1:].replace("/", ".")


@cache
def _parsed(text: str) -> ast.Module:
    with suppress(SyntaxError, ValueError):
        return ast.parse(text)
    return ast.Module([ast.Expr(ast.Constant(text))], [])
