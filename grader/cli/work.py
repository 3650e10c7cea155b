"""A student's file or folder, and what their commands do with it. Slow to import."""

import sys
from pathlib import Path

from rich.console import Console

from grader.data.results.mark import is_under
from grader.data.results.model import ExerciseResult, SubmissionResult
from grader.errors import UsageError
from grader.kits.student import hand_in
from grader.kits.student.checker import Checker
from grader.kits.student.hints import next_hints, was_tried
from grader.reports import github, terminal


class WorkToCheck:
    def __init__(self, file: Path | None, checker: Checker) -> None:
        self.checker, self.loaded = checker, checker.loaded
        self.path = file or (Path() if self.loaded.folders.private else self.loaded.folders.public)
        self.folder = self.path if self.path.is_dir() else self.path.parent
        self.console = Console(highlight=False)

    def check(self, only: tuple[str, ...] = (), junit: Path | None = None) -> SubmissionResult:
        submission = self.checker.read(self.path)
        result = self.checker.check(submission, only)
        if self.path.suffix != ".zip":
            result = hand_in.with_helpers_noted(result, submission, "`grade pack`")
        if junit:
            from grader.reports.junit import write_junit

            write_junit(junit, self.loaded.name, [result])
        return result

    def exercise(self, name: str | None) -> tuple[SubmissionResult, ExerciseResult]:
        """The named exercise, or else the first to fix."""
        result = self.check((name,) if name else ())
        if result.problem:
            raise UsageError(result.problem)
        named = (each for each in result.exercises if each.name == name)
        if not (exercise := next(named, result.first_to_fix)):
            raise UsageError("Every exercise passes. Name the one that you mean.")
        return result, exercise

    def show(self, result: SubmissionResult, everything: bool = False) -> None:
        title, points = self.loaded.assignment.title, not self.loaded.public
        details: terminal.Details = "all" if everything else "first"
        terminal.print_submission(self.console, result, title=title, points=points, details=details)

    def report(self, result: SubmissionResult, everything: bool, is_whole: bool) -> None:
        """Shows it, and then annotates it under GitHub Actions or says what to do next."""
        with github.commands_paused(sys.stdout):
            self.show(result, everything)
        if github.in_actions():
            title = self.loaded.assignment.title
            github.report(sys.stdout, title, [(result, None)], [self.path], single=True)
        elif advice := self._next_step(result, is_whole):
            self.console.print(f"\n{advice}", style="dim", markup=False)

    def show_hints(self, name: str | None) -> None:
        console, (_, result) = self.console, self.exercise(name)
        facts = next_hints(self.loaded.assignment.exercises[result.name], result, self.folder)
        heading = terminal.exercise_heading(console, result)
        terminal.print_lines(console, [heading, *terminal.fact_lines(console, facts)])

    def pack(self) -> SubmissionResult:
        result, lines = hand_in.pack(self.checker, self.path)
        self.show(result)
        self.console.print("", *lines, sep="\n", markup=False, emoji=False, soft_wrap=True)
        return result

    def script_of(self, name: str, graded: str) -> tuple[Path, Path | None]:
        """The script that defines an exercise and, in a package, the folder to import it from."""
        if group := self.loaded.assignment.groups.get(name):
            tests = " ".join(f'"{test.id}"' for test in group.tests[:1])
            raise UsageError(f"Run this exercise's own test, as in: python -m pytest --pdb {tests}")
        path, root = self.folder / graded, None
        if (code := self.checker.read(self.path).code) and code.package:
            home = code.package.homes[name]
            above = (self.folder, *self.folder.resolve().parents)  # a named file may lie deep in it
            if not (top := next((each for each in above if (each / home).is_file()), None)):
                raise UsageError(
                    f"There is no {home} here. Keep the folders as they were handed out."
                )
            path, root = top / home, top / code.package.folder
        if path.suffix != ".py" or not path.is_file():
            raise UsageError(f'Your answer is in {graded}. Run debug("{name}") there.')
        return path, root

    def _next_step(self, result: SubmissionResult, is_whole: bool) -> str:
        loaded, first = self.loaded, result.first_to_fix
        if result.problem or self.path.suffix == ".zip":
            return ""
        if first:
            advice = f"Stuck? Try `grade hint {first.name}` or `grade debug {first.name}`."
            return advice if was_tried(first) else ""
        if is_whole and loaded.assignment.questions and not loaded.folders.private:
            names = ", ".join(loaded.assignment.questions)
            return f"A person marks your answer to {names}. `grade pack` makes the zip to hand in."
        if not loaded.public:
            return "`grade solution NAME` shows the reference, to compare with yours."
        if loaded.folders.private:
            return "`grade check --hidden` runs the checks that grading would."
        return "`grade pack` makes the zip to hand in." if is_whole else ""

    def exit(self, result: SubmissionResult, fail_under: float = 100) -> None:
        sys.exit(3 if result.faulted else int(is_under(result.score, result.max_score, fail_under)))
