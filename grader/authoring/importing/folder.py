"""Makes an assignment from a course's repository, whose tests stay as they are."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from grader.authoring.importing import declaring, writing
from grader.authoring.importing.declaring import TestFunction, function_of
from grader.authoring.importing.hiding import without_tests
from grader.authoring.importing.repository import Repository, files_in, matches
from grader.authoring.importing.target import MEMORY, ImportTarget, passed_in, seconds_for
from grader.errors import AuthorError, UsageError
from grader.exercises.course.layout import Course
from grader.exercises.course.pytest_suite import SOLUTION, as_utf8, definitions
from grader.exercises.course.suite import HIDDEN
from grader.exercises.suites.trial import SuiteTrial, runs_of
from grader.reports.plain import counted
from grader.text import decode_source, one_line

_RESERVED = ("checks.py", "kit.json", "cases.bin", "versions.json", "starter.json", "private")


def import_folder(
    folder: Path,
    starter: Path,
    name: str,
    course: Course,
    hidden: Sequence[str],
    named: Sequence[str],
    points: Path | None = None,
) -> list[str]:
    """Returns what to tell the author. Leaves the course as it was if the import fails."""
    target = ImportTarget(course, name)
    solved = files_in(folder, [starter, course.root])
    repository = Repository(solved, files_in(starter, [folder, course.root]), named)
    for pattern in (*hidden, *named):
        if not any(matches(path, [pattern]) for path in repository.files):
            raise UsageError(f"No file in {folder} matches {pattern}.")
    draft = _FolderImport(repository, target, hidden)
    draft.settle(points)
    return draft.account() + target.save(draft.files())


class _FolderImport:
    def __init__(self, repo: Repository, target: ImportTarget, globs: Sequence[str]) -> None:
        self._repo, self._target = repo, target
        doctests = _doctests(repo) if repo.wants_doctests else {}
        self._sources = [*repo.tests, *doctests]
        if not self._sources:
            raise UsageError("No tests were found: no test_*.py, script of asserts or doctest.")
        if not repo.answers:
            raise UsageError("The tests import no file of the course. Name one with --answer.")
        self._unclaimed = sorted(path for path in repo.unclaimed if not matches(path, globs))
        needed = {*repo.needed, repo.config} - {"", *self._unclaimed}
        self._content = {path: repo.files[path].read_bytes() for path in needed} | doctests
        self._public = self._first_public(doctests, globs)
        for path in (p for p in repo.tests if re.search(r"(?m)^from \.", repo.text(p))):
            # `python -m unittest` does without this file, and pytest does not.
            if (mark := str(Path(path).with_name("__init__.py").as_posix())) not in self._content:
                self._public.setdefault(mark, b"")
        if taken := [path for path in self._public if path.partition("/")[0] in _RESERVED]:
            raise UsageError(f"A kit needs the name {taken[0]} for itself. Rename that file.")
        self._declare_files(())
        self._seconds = seconds_for(None)
        self._options: list[str] = []
        self._failed: dict[str, str] = {}  # by test, why it does not count
        self._free: list[str] = []  # tests that the untouched starter code passes

    def _first_public(self, doctests: dict[str, bytes], globs: Sequence[str]) -> dict[str, bytes]:
        """The starter's files. If it has no test, the tests are taken to be meant for it too."""
        repo = self._repo
        public = {path: file.read_bytes() for path, file in repo.given.items()}
        if not any(path in public for path in repo.tests):
            public |= {path: self._content[path] for path in (*repo.tests, *repo.support)}
            marks = (p for p in repo.used if p.endswith("__init__.py") and not repo.text(p).strip())
            public |= dict.fromkeys(marks, b"")
        public = {
            path: data for path, data in (public | doctests).items() if not matches(path, globs)
        }
        return dict.fromkeys(repo.answers, b"") | public

    def _declare_files(self, shown: Collection[str]) -> None:
        """Each as one exercise, until it is known which tests they hold."""
        numbered = enumerate(self._sources)
        self._groups = [TestFunction(p, [], 1, p not in shown, f"f{n}") for n, p in numbered]

    def settle(self, points_file: Path | None) -> None:
        """Runs the tests, to learn which there are, which count, and which students can run."""
        self._trial = self._target.try_out(self.files())
        if self._trial.report.problem and self._repo.config:  # it may ask for a plugin of pytest
            self._options = ["-o", "addopts="]
            self._trial = self._target.try_out(self.files())
        self._ask_about_unclaimed()
        verdicts, has_solution = self._trial.report.verdicts, self._repo.has_solution
        for test, verdict in verdicts.items():
            is_file = "::" not in test and test not in self._repo.scripts
            if verdict.earned < 1 and (has_solution or is_file or verdict.outcome == "skipped"):
                skipped = "it is skipped. " * (verdict.outcome == "skipped")
                self._failed[test] = one_line(skipped + verdict.message)[:160]
        if not (tests := [test for test in verdicts if test not in self._failed]):
            causes = [f"{test}: {cause}" for test, cause in self._failed.items()]
            cause = next(iter(causes), self._trial.report.problem)
            raise AuthorError(f"No test passes here, so nothing was imported. {cause}".strip())
        self._seconds = seconds_for(self._trial)
        points = self._points(points_file)
        marked = {function_of(test) for test in verdicts if verdicts[test].is_hidden}
        self._hide(marked, tests)
        hidden = self._out_of_reach(tests) | marked
        self._groups = declaring.groups_of({test: points[test] for test in tests}, hidden)
        declaring.add_names(self._groups, self._trial, self._target.name_for)

    def _ask_about_unclaimed(self) -> None:
        """If students must make such a file, the solution's copy would pass the tests for them."""
        passed, repo = passed_in(self._trial), self._repo
        if not self._unclaimed or (passed and passed == self._trial.report.verdicts.keys()):
            return
        folder = f"{self._target.private}/{HIDDEN}"
        more = {f"{folder}/{path}": repo.files[path].read_bytes() for path in self._unclaimed}
        if needy := passed_in(self._target.try_out(self.files() | more)) - passed:
            raise UsageError(
                f"{min(needy)} needs some of these files, which your solution adds or changes: "
                f"{', '.join(self._unclaimed[:30])}. Name all that students write or make with "
                f"--answer GLOB, beside {', '.join(repo.answers)}. Name those that belong to the "
                "tests with --hidden GLOB."
            )

    def _points(self, file: Path | None) -> dict[str, float]:
        """By test. `_about_points` then says where they come from."""
        verdicts = self._trial.report.verdicts
        if file:
            self._about_points = f"The points are those in {file}."
            return declaring.points_in(file, verdicts)
        if any(each.weight for test, each in verdicts.items() if test not in self._failed):
            self._about_points = "The points are the weights that the tests carry."
            return {test: verdict.weight or 0 for test, verdict in verdicts.items()}
        tables = self._repo.tables_naming({function_of(t).rpartition("::")[2] for t in verdicts})
        unread = "".join(f"{path} names tests, but was not read. " for path in tables)
        self._about_points = (
            f"Each test has 1 point, as none carries a weight. {unread}For other points, import "
            f"again with --points FILE, which holds JSON such as {declaring.EXAMPLE}."
        )
        return dict.fromkeys(verdicts, 1)

    def _out_of_reach(self, tests: list[str]) -> set[str]:
        """The functions that cannot run with the public files alone."""
        repo, known = self._repo, self._trial.report.verdicts
        shown = [test for test in tests if test.partition("::")[0] in self._public]
        self._declare_files({test.partition("::")[0] for test in shown})
        seed = self._target.course.settings.seed
        with self._target.staged(self.files()) as loaded, runs_of(loaded, seed) as runs:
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

    def _private(self) -> dict[str, bytes]:
        """What grading has in addition to the public files, or in their place."""
        theirs = {*self._repo.solution, *self._repo.answers, *self._repo.editable}
        content = sorted(self._content.items())
        return {p: data for p, data in content if p not in theirs and data != self._public.get(p)}

    def files(self) -> dict[str, bytes]:
        """By their paths in the course."""
        repo, to = self._repo, self._target
        files = {f"{to.public}/{path}": data for path, data in self._public.items()}
        files |= {f"{to.private}/{HIDDEN}/{path}": data for path, data in self._private().items()}
        for path in sorted(repo.solution) if repo.has_solution else ():
            files[f"{to.private}/{SOLUTION}/{path}"] = repo.files[path].read_bytes()
        head = {"title": to.name, "total": None, "allow": repo.packages, "cpu": self._seconds}
        suite = {"answers": repo.answers, "editable": repo.editable, "paths": repo.roots}
        more = {"scripts": repo.scripts, "config": repo.config, "options": self._options}
        checks, hidden = writing.folder_files(
            head | {"memory": MEMORY}, suite | more, self._groups, list(self._failed)
        )
        return files | {to.checks: checks.encode(), to.hidden: hidden.encode()}

    def account(self) -> list[str]:
        repo, groups, private = self._repo, self._groups, self._private()
        count, points = sum(len(each.tests) for each in groups), sum(e.points for e in groups)
        made = [path for path in repo.editable if not path.endswith(".py")]
        lines = [
            f"Imported {count} of {counted(count + len(self._failed), 'test')} as "
            f"{self._target.name}: {counted(len(groups), 'exercise')}, {points:g} points.",
            self._about_points,
            f"Students write {', '.join(repo.answers + made)}.",
        ]
        added = set(repo.tests + repo.support) - repo.given.keys()
        remarks = dict.fromkeys(added, " (not in the starter: --hidden keeps it private)")
        remarks |= dict.fromkeys(private, " (the students' version; marks come from yours)")
        for heading, items in {
            "Public, in the kit. Every other file is private:": [
                path + remarks.get(path, "") for path in sorted(self._public)
            ],
            "Private, and beside every student's work when it is graded:": [
                path for path in private if path not in self._public
            ],
            "Not copied, as no test needs them. --hidden adds them:": self._unclaimed,
            "How well each test is guarded:": [_guarding(each, self._trial) for each in groups],
            "These have no points:": [each.id for each in groups if not each.points],
            "Left out, as they do not pass here with the solution:": [
                f"{test}: {cause}" for test, cause in self._failed.items()
            ],
            "The untouched starter code passes these, so everyone gets their points:": self._free,
        }.items():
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
