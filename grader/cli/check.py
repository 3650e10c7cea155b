"""A student's commands: `grade check`, `hint`, `debug` and `pack`."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.cli import options
from grader.worker.isolation.launcher import start_launcher

if TYPE_CHECKING:
    from grader.cli.work import WorkToCheck


@contextmanager
def open_work(
    file: Path | None,
    assignment: str | None,
    course_dir: Path | None,
    hidden: bool = False,
    first_only: bool = False,
) -> Iterator["WorkToCheck"]:
    # Started before numpy is imported here, so that the two interpreters warm up side by side.
    with closing(start_launcher()) as launcher:
        from grader.cli.work import WorkToCheck
        from grader.kits.student.checker import Checker, find_kit

        kit = find_kit(file, assignment, course_dir, hidden)
        yield WorkToCheck(file, Checker(kit, launcher, first_only=first_only))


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
    fail_under: float,
    junit: Path | None,
    **where: Any,
) -> None:
    """Check your work, and see what to fix first."""
    if file and not file.exists() and str(file).isidentifier():
        file, only = None, (*only, str(file))
    shows_more = only or watch or everything or hint_for or junit or "GITHUB_ACTIONS" in os.environ
    with open_work(file, first_only=not shows_more, **where) as work:
        if hint_for:
            work.show_hints(hint_for)
        elif watch and work.checker.plan.exercises:
            import grader.exercises.cases.strategies  # noqa: F401  (loaded now, so that shrinking is quick)
            from grader.kits.student.watch import watch as watch_saves

            check_again = partial(work.check, only, junit)
            with suppress(KeyboardInterrupt):
                watch_saves(work.console, work.loaded.assignment, work.folder, check_again)
        else:
            result = work.check(only, junit)
            work.report(result, everything or bool(only), is_whole=not only)
            work.exit(result, fail_under)


@click.command()
@click.argument("exercise", required=False)
@options.own_work
def hint(exercise: str | None, **where: Any) -> None:
    """Show the next hint for an exercise that you have tried."""
    with open_work(**where) as work:
        work.show_hints(exercise)


@click.command()
@click.argument("exercise", required=False)
@options.own_work
def debug(exercise: str | None, **where: Any) -> None:
    """Run an exercise on one input, where breakpoint() works."""
    with open_work(**where) as work:
        result, chosen = work.exercise(exercise)
    from grader.kits.student.debugging import debug_file

    path, root = work.script_of(chosen.name, result.file)
    debug_file(path, chosen, work.checker.plan.exercises[chosen.name], root)


@click.command()
@click.argument("file", required=False, type=Path)
@options.assignment
@options.course
def pack(**where: Any) -> None:
    """Make the zip to hand in, and check that zip."""
    with open_work(**where) as work:
        work.exit(work.pack())
