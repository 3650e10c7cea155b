"""Makes an assignment from a course's repository, whose tests stay as they are."""

import math
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from grader.authoring.importing import declaring
from grader.authoring.importing.declaring import TestFunction, function_of
from grader.authoring.importing.hiding import without_tests
from grader.authoring.importing.repository import Repository, files_in, matches
from grader.authoring.release.packing import write_files
from grader.authoring.release.scaffold import require_new_name
from grader.errors import AuthorError, UsageError
from grader.exercises.course.layout import Course, Folders
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.exercises.course.pytest_suite import CONFIGS, HIDDEN, SOLUTION, as_utf8, definitions
from grader.exercises.suites.trial import SuiteTrial, runs_of, try_suite
from grader.reports.plain import counted
from grader.text import decode_source, one_line

_WRITTEN = "imported.txt"  # the files that the last import wrote, so that the next can replace them
_WHILE_TRYING = 300  # seconds of computing for one test
_LEAST_SECONDS, _MARGIN, _MEMORY = 10, 10, 2048
_RESERVED = ("checks.py", "kit.json", "cases.bin", "versions.json", "starter.json", "private")
_FROM_HIDDEN = "from .checks import assignment"


def import_folder(
    folder: Path,
    starter: Path,
    name: str,
    course: Course,
    hidden: Sequence[str],
    named: Sequence[str],
) -> list[str]:
    """Returns what to tell the author. Leaves the course as it was if the import fails."""
    earlier = course.root / "solutions" / name / _WRITTEN
    if not earlier.exists():
        require_new_name(course, name)
    solved = files_in(folder, [starter, course.root])
    repository = Repository(solved, files_in(starter, [folder, course.root]), named)
    for pattern in (*hidden, *named):
        if not any(matches(path, [pattern]) for path in repository.files):
            raise UsageError(f"No file in {folder} matches {pattern}.")
    with tempfile.TemporaryDirectory(prefix="lossgrade-") as scratch:
        draft = _FolderImport(repository, name, Path(scratch), hidden, course.settings.seed)
        draft.settle()
        files = draft.files(course.root)
    for path in earlier.read_text("utf-8").splitlines() if earlier.exists() else ():
        if path not in files:
            (course.root / path).unlink(missing_ok=True)
            with suppress(OSError):  # unless it holds more
                (course.root / path).parent.rmdir()
    write_files(files | {f"solutions/{name}/{_WRITTEN}": "\n".join(files).encode()}, course.root)
    return draft.account()


class _FolderImport:
    def __init__(
        self, repository: Repository, name: str, scratch: Path, globs: Sequence[str], seed: int
    ) -> None:
        self._repo, self._name, self._scratch, self._seed = repository, name, scratch, seed
        self._doctests = _doctests(repository) if repository.wants_doctests else {}
        self._sources = [*repository.tests, *self._doctests]
        if not self._sources:
            raise UsageError("No tests were found: no test_*.py, script of asserts or doctest.")
        if not repository.answers:
            raise UsageError("The tests import no file of the course. Name one with --answer.")
        self._content = {p: repository.files[p].read_bytes() for p in repository.needed}
        self._content |= self._doctests
        self._public = self._first_public(globs)
        for path in (p for p in repository.tests if re.search(r"(?m)^from \.", repository.text(p))):
            # `python -m unittest` does without this file, and pytest does not.
            if (mark := str(Path(path).with_name("__init__.py").as_posix())) not in self._content:
                self._public.setdefault(mark, b"")
        if taken := [path for path in self._public if path.partition("/")[0] in _RESERVED]:
            raise UsageError(f"A kit needs the name {taken[0]} for itself. Rename that file.")
        self._groups = [
            TestFunction(path, [], 1, True, f"f{n}") for n, path in enumerate(self._sources)
        ]
        self._seconds = _WHILE_TRYING
        self._options: list[str] = []
        self._failed: dict[str, str] = {}  # by test, why it does not count
        self._free: list[str] = []  # tests that the untouched starter code passes

    def _first_public(self, globs: Sequence[str]) -> dict[str, bytes]:
        """The starter's files. If it has no test, the tests are taken to be meant for it too."""
        repo = self._repo
        public = {path: file.read_bytes() for path, file in repo.given.items()}
        if not any(path in public for path in repo.tests):
            public |= {path: self._content[path] for path in (*repo.tests, *repo.support)}
            marks = (p for p in repo.used if p.endswith("__init__.py") and not repo.text(p).strip())
            public |= dict.fromkeys(marks, b"")
        public |= self._doctests
        public = {path: data for path, data in public.items() if not matches(path, globs)}
        return dict.fromkeys(repo.answers, b"") | public

    def settle(self) -> None:
        """Runs the tests, to learn which there are, which count, and which students can run."""
        self._trial = try_suite(self._load(), self._seed)
        if self._trial.report.problem and self._config:  # it may ask for a plugin of pytest
            self._options = ["-o", "addopts="]
            self._trial = try_suite(self._load(), self._seed)
        verdicts, has_solution = self._trial.report.verdicts, self._repo.has_solution
        for test, verdict in verdicts.items():
            is_file = "::" not in test and test not in self._scripts
            if verdict.earned < 1 and (has_solution or is_file or verdict.outcome == "skipped"):
                skipped = "it is skipped. " * (verdict.outcome == "skipped")
                self._failed[test] = one_line(skipped + verdict.message)[:160]
        if not (tests := [test for test in verdicts if test not in self._failed]):
            causes = [f"{test}: {cause}" for test, cause in self._failed.items()]
            cause = next(iter(causes), self._trial.report.problem)
            raise AuthorError(f"No test passes here, so nothing was imported. {cause}".strip())
        self._seconds = max(_LEAST_SECONDS, math.ceil(_MARGIN * self._trial.report.longest))
        marked = {function_of(test) for test in verdicts if verdicts[test].is_hidden}
        self._hide(marked, tests)
        self._groups = declaring.groups_of(self._trial, tests, self._out_of_reach(tests) | marked)

    def _out_of_reach(self, tests: list[str]) -> set[str]:
        """The functions that cannot run with the public files alone."""
        repo, known = self._repo, self._trial.report.verdicts
        shown = [test for test in tests if test.partition("::")[0] in self._public]
        paths = dict.fromkeys(test.partition("::")[0] for test in shown)
        self._groups = [
            TestFunction(p, [], 1, p not in paths, f"f{n}") for n, p in enumerate(self._sources)
        ]
        with runs_of(loaded := self._load(), self._seed) as runs:
            starter = runs.suite.untouched(loaded)
            assert starter
            if runs.has_secrets and shown:
                alone = runs.faithful(runs.suite.reference(loaded) or starter, shown, hidden=False)
                shown = [t for t in shown if alone.verdicts[t].outcome == known[t].outcome]
            free = runs.faithful(starter, tests).verdicts if repo.has_solution else known
        self._free = [test for test in tests if free[test].earned == 1]
        if self._free == tests:
            raise UsageError(
                "The starter passes every test, so it would give the solution away. Name the "
                "folder that students are given with --starter."
            )
        hidden = {function_of(test) for test in set(tests) - set(shown)}
        self._hide({each for each in hidden if each.partition("::")[0] not in repo.given}, tests)
        return hidden

    def _hide(self, functions: Iterable[str], tests: list[str]) -> None:
        by_file = defaultdict(set)
        for function in functions:
            by_file[function.partition("::")[0]].add(function.partition("::")[2])
        for path in by_file.keys() & self._public.keys():
            own = {function_of(t).partition("::")[2] for t in tests if t.partition("::")[0] == path}
            if own <= by_file[path]:
                del self._public[path]
            else:
                text = decode_source(self._public[path])
                self._public[path] = as_utf8(without_tests(text, by_file[path]))
        repo = self._repo
        for path in (p for p in repo.support if p in self._public and p not in repo.given):
            shown = (decode_source(self._public.get(each, b"")) for each in repo.tests)
            texts = " ".join(map(repo.text, repo.tests)), " ".join(shown)
            self._public[path] = as_utf8(without_tests(repo.text(path), (), *texts))

    def _load(self) -> LoadedAssignment:
        shutil.rmtree(root := self._scratch / "course", ignore_errors=True)
        write_files(self.files(root), root)
        name = self._name
        return LoadedAssignment(
            Folders(name, root / "assignments" / name, root / "solutions" / name)
        )

    @property
    def _config(self) -> str:
        found = (path for path in CONFIGS if path in self._repo.files)
        return next((p for p in found if re.search(r"(?m)^\[.*pytest", self._repo.text(p))), "")

    @property
    def _scripts(self) -> list[str]:
        return [path for path in self._repo.tests if self._repo.is_script(path)]

    def files(self, course: Path) -> dict[str, bytes]:
        """By their paths in the course."""
        repo, public, private = self._repo, f"assignments/{self._name}", f"solutions/{self._name}"
        solution = repo.solution if repo.has_solution else set()
        files = {f"{public}/{path}": data for path, data in self._public.items()}
        files |= {f"{private}/{SOLUTION}/{p}": repo.files[p].read_bytes() for p in sorted(solution)}
        for path in sorted({*self._content, *filter(None, [self._config])} - solution):
            data = self._content.get(path) or repo.files[path].read_bytes() * (path in repo.files)
            if data != self._public.get(path) and path not in (*repo.answers, *repo.editable):
                files[f"{private}/{HIDDEN}/{path}"] = data
        for path, (opening, lines) in zip(
            (f"{public}/checks.py", f"{private}/hidden.py"), self._declarations()
        ):
            earlier = (course / path).read_text("utf-8-sig") if (course / path).exists() else ""
            files[path] = declaring.file_text(opening, lines, earlier)
        return files

    def _declarations(self) -> list[tuple[str, list[str]]]:
        repo = self._repo
        options = {"allow": repo.packages, "cpu": self._seconds, "memory": _MEMORY}
        suite = {"answers": repo.answers, "editable": repo.editable, "paths": repo.roots}
        more = {"scripts": self._scripts, "config": self._config, "options": self._options}
        opening = declaring.checks_text(self._name, options, suite | more)
        shown = [each for each in self._groups if not each.is_hidden]
        hidden = [each for each in self._groups if each.is_hidden]
        ids = {each.id for each in shown}
        partly = [test for test in self._failed if function_of(test) in ids]
        public = [*map(declaring.declaration, shown), *declaring.left_out(partly)]
        private = declaring.left_out([test for test in self._failed if test not in partly])
        if any(each.points for each in shown):
            private += map(declaring.declaration, hidden)
        else:  # a kit must have an exercise
            public += [declaring.declaration(each, with_id=False) for each in hidden]
            private += map(declaring.hidden_test, hidden)
        return [(opening, public), (_FROM_HIDDEN, private)]

    def account(self) -> list[str]:
        repo, groups = self._repo, self._groups
        count, points = sum(len(each.tests) for each in groups), sum(e.points for e in groups)
        lines = [
            f"Imported {count} of {counted(count + len(self._failed), 'test')} as {self._name}: "
            f"{counted(len(groups), 'exercise')}, {points:g} points.",
            f"Students write {', '.join(repo.answers)}.",
        ]
        added = " (not in the starter: --hidden keeps it private)"
        public = [
            p + added * (p in repo.tests + repo.support and p not in repo.given)
            for p in sorted(self._public)
        ]
        prefix = f"solutions/{self._name}/{HIDDEN}/"
        private = [
            p.removeprefix(prefix) for p in self.files(self._scratch) if p.startswith(prefix)
        ]
        failed = [f"{test}: {cause}" for test, cause in self._failed.items()]
        for heading, items in (
            ("Public, in the kit. Every other file is private:", public),
            ("Private, and beside every student's work when it is graded:", private),
            ("How well each test is guarded:", [_guarding(each, self._trial) for each in groups]),
            ("Left out, as they do not pass here with the solution:", failed),
            ("The untouched starter code passes these, so everyone gets their points:", self._free),
        ):
            lines += [heading, *(f"  {item}" for item in items)] if items else []
        if not repo.has_solution:
            lines.append(
                "There is no solution, so nobody has shown that the tests can pass. No test is "
                "confirmed, feedback has no expected values or faulty lines, and there is no audit."
            )
        return lines


def _guarding(group: TestFunction, trial: SuiteTrial) -> str:
    reasons = [trial.unconfirmed[test] for test in group.tests if test in trial.unconfirmed]
    some = f" in {len(reasons)} of {len(group.tests)} cases" * (len(reasons) < len(group.tests))
    how = f"only watched{some}, as {reasons[0]}" if reasons else "confirmed apart from the answer"
    return f"{group.name} ({group.id}{', hidden' * group.is_hidden}): {how}"


def _doctests(repo: Repository) -> dict[str, bytes]:
    """As files of their own, since students could change the docstrings in their answers."""
    files = {}
    for path in repo.answers:
        module = path.removesuffix(".py").removesuffix("/__init__")
        module = min((module.removeprefix(f"{root}/") for root in ("", *repo.roots)), key=len)
        for name, text in repo.doctests(path).items():
            used = [
                each for each in definitions(repo.text(path)) if re.search(rf"\b{each}\b", text)
            ]
            imports = (
                f">>> from {module.replace('/', '.')} import {each}\n" for each in ["*", *used]
            )
            files[f"doctests/{name or Path(path).stem}.txt"] = (
                f"{''.join(imports)}\n{text}\n".encode()
            )
    return files
