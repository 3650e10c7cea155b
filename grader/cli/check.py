"""A student's commands: `grade check`, `hint`, `debug` and `pack`."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, NoReturn

import click

from grader.cli import options
from grader.errors import UsageError

if TYPE_CHECKING:
    from rich.console import Console

    from grader.data.results.model import ExerciseResult, SubmissionResult
    from grader.kits.student.checker import Checker
    from grader.kits.student.kit import Kit


class WorkToCheck(NamedTuple):
    """A student's file or folder, with the means to check it."""

    path: Path
    kit: "Kit"
    checker: "Checker"
    console: "Console"

    @property
    def folder(self) -> Path:
        return self.path if self.path.is_dir() else self.path.parent

    def check(self, only: tuple[str, ...] = ()) -> "SubmissionResult":
        from grader.kits.student.hand_in import with_helpers_noted

        submission = self.checker.read(self.path)
        result = self.checker.check(submission, only)
        if self.path.suffix == ".zip":
            return result
        return with_helpers_noted(result, submission, "`grade pack`")

    def exercise(self, name: str | None) -> tuple["SubmissionResult", "ExerciseResult"]:
        """The named exercise, or else the first to fix."""
        result = self.check((name,) if name else ())
        if result.problem:
            raise UsageError(result.problem)
        named = (each for each in result.exercises if each.name == name)
        if not (exercise := next(named, result.first_to_fix)):
            raise UsageError("Every exercise passes. Name the one that you mean.")
        return result, exercise

    def show(self, result: "SubmissionResult", everything: bool = False) -> None:
        from grader.reports.terminal import print_submission

        print_submission(
            self.console,
            result,
            title=self.kit.loaded.assignment.title,
            points=not self.kit.loaded.public,
            details="all" if everything else "first",
        )


@contextmanager
def open_work(
    file: Path | None,
    assignment: str | None,
    course_dir: Path | None,
    hidden: bool = False,
    first_only: bool = False,
) -> Iterator[WorkToCheck]:
    from grader.worker.isolation.launcher import start_launcher

    with closing(start_launcher()) as launcher:
        from rich.console import Console

        from grader.kits.student.checker import Checker, find_kit

        kit = find_kit(file, assignment, course_dir, hidden)
        path = file or (Path() if kit.loaded.folders.private else kit.loaded.folders.public)
        yield WorkToCheck(
            path, kit, Checker(kit, launcher, first_only=first_only), Console(highlight=False)
        )


@click.command()
@click.argument("file", required=False, type=Path)
@click.option(
    "-e", "--exercise", "only", multiple=True, metavar="NAME", help="Check only this one."
)
@click.option("--watch", is_flag=True, help="Check again after each save.")
@click.option(
    "--all", "everything", is_flag=True, help="Explain every failure, not only the first."
)
@click.option("--hint", "hint_for", metavar="NAME", help="The same as `grade hint NAME`.")
@click.option("--hidden", is_flag=True, help="Run grading's own checks. Needs the full package.")
@options.assignment
@options.course
@options.fail_under(100)
@options.junit
def check(
    file: Path | None,
    only: tuple[str, ...],
    watch: bool,
    everything: bool,
    hint_for: str | None,
    hidden: bool,
    assignment: str | None,
    course_dir: Path | None,
    fail_under: float,
    junit: Path | None,
) -> None:
    """Check your work, and see what to fix first."""
    if file and not file.exists() and str(file).isidentifier():
        file, only = None, (*only, str(file))
    shows_more = only or watch or everything or hint_for or junit or "GITHUB_ACTIONS" in os.environ
    with open_work(file, assignment, course_dir, hidden, not shows_more) as work:
        from grader.reports import github

        def check_once() -> "SubmissionResult":
            result = work.check(only)
            if junit:
                from grader.reports.junit import write_junit

                write_junit(junit, work.kit.loaded.name, [result])
            return result

        if hint_for:
            _show_hints(work, hint_for)
        elif watch and work.kit.plan.exercises:
            import grader.exercises.cases.strategies  # noqa: F401  (loaded now, so that shrinking is quick)
            from grader.kits.student.watch import watch as watch_saves

            with suppress(KeyboardInterrupt):
                watch_saves(work.console, work.kit.loaded.assignment, work.folder, check_once)
        else:
            result = check_once()
            with github.commands_paused(sys.stdout):
                work.show(result, everything or bool(only))
            if github.in_actions():
                title = work.kit.loaded.assignment.title
                github.report(sys.stdout, title, [(result, None)], [work.path], single=True)
            elif advice := _next_step(work, result, whole=not only):
                work.console.print(f"\n{advice}", style="dim", markup=False)
            _exit(result, fail_under)


@click.command()
@click.argument("exercise", required=False)
@options.file
@options.assignment
@options.course
def hint(
    exercise: str | None, file: Path | None, assignment: str | None, course_dir: Path | None
) -> None:
    """Show the next hint for an exercise that you have tried."""
    with open_work(file, assignment, course_dir) as work:
        _show_hints(work, exercise)


@click.command()
@click.argument("exercise", required=False)
@options.file
@options.assignment
@options.course
def debug(
    exercise: str | None, file: Path | None, assignment: str | None, course_dir: Path | None
) -> None:
    """Run an exercise on one input, where breakpoint() works."""
    with open_work(file, assignment, course_dir) as work:
        result, chosen = work.exercise(exercise)
    from grader.kits.student.debugging import debug_file

    if group := work.kit.loaded.assignment.groups.get(chosen.name):
        tests = " ".join(f'"{test.id}"' for test in group.tests[:1])
        raise UsageError(f"Run this exercise's own test, as in: python -m pytest --pdb {tests}")
    code = work.checker.read(work.path).code
    path, root = work.folder / result.file, None
    if code and code.package:
        home = code.package.homes[chosen.name]
        above = (work.folder, *work.folder.resolve().parents)  # a named file may lie deep in it
        if not (top := next((each for each in above if (each / home).is_file()), None)):
            raise UsageError(f"There is no {home} here. Keep the folders as they were handed out.")
        path, root = top / home, top / code.package.folder
    if path.suffix != ".py" or not path.is_file():
        raise UsageError(f'Your answer is in {result.file}. Run debug("{chosen.name}") there.')
    debug_file(path, chosen, work.kit.plan.exercises[chosen.name], root)


@click.command()
@click.argument("file", required=False, type=Path)
@options.assignment
@options.course
def pack(file: Path | None, assignment: str | None, course_dir: Path | None) -> None:
    """Make the zip to hand in, and check that zip."""
    with open_work(file, assignment, course_dir) as work:
        from grader.kits.student import hand_in

        result, lines = hand_in.pack(work.checker, work.path)
        work.show(result)
        work.console.print("", *lines, sep="\n", markup=False, emoji=False, soft_wrap=True)
        _exit(result, 100)


def _show_hints(work: WorkToCheck, name: str | None) -> None:
    from grader.kits.student.hints import next_hints
    from grader.reports import terminal

    _, result = work.exercise(name)
    facts = next_hints(work.kit.loaded.assignment.exercises[result.name], result, work.folder)
    heading = terminal.exercise_heading(work.console, result)
    terminal.print_lines(work.console, [heading, *terminal.fact_lines(work.console, facts)])


def _next_step(work: WorkToCheck, result: "SubmissionResult", whole: bool) -> str:
    from grader.kits.student.hints import was_tried

    loaded, first = work.kit.loaded, result.first_to_fix
    if result.problem or work.path.suffix == ".zip":
        return ""
    if first:
        advice = f"Stuck? Try `grade hint {first.name}` or `grade debug {first.name}`."
        return advice if was_tried(first) else ""
    if whole and loaded.assignment.questions and not loaded.folders.private:
        names = ", ".join(loaded.assignment.questions)
        return f"A person marks your answer to {names}. `grade pack` makes the zip to hand in."
    if not loaded.public:
        return "`grade solution NAME` shows the reference, to compare with yours."
    if loaded.folders.private:
        return "`grade check --hidden` runs the checks that grading would."
    return "`grade pack` makes the zip to hand in." if whole else ""


def _exit(result: "SubmissionResult", fail_under: float) -> NoReturn:
    from grader.data.results.mark import is_under

    sys.exit(3 if result.faulted else int(is_under(result.score, result.max_score, fail_under)))
