"""`grade check`."""

import sys
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import click

from grader.cli import options
from grader.errors import UsageError


@click.command()
@click.argument("file", required=False, type=Path)
@click.option(
    "-e", "--exercise", "only", multiple=True, metavar="NAME", help="Check only this one."
)
@click.option("--hint", metavar="NAME", help="Show this exercise's hint, and check nothing.")
@click.option("--watch", is_flag=True, help="Check again after each save.")
@click.option(
    "--all", "everything", is_flag=True, help="Explain every failure, not only the first."
)
@click.option("--assignment", metavar="NAME", help="Outside a kit, if FILE has another name.")
@options.course
@options.fail_under(100)
@options.junit
def check(
    file: Path | None,
    only: tuple[str, ...],
    hint: str | None,
    watch: bool,
    everything: bool,
    assignment: str | None,
    course_dir: Path | None,
    fail_under: float,
    junit: Path | None,
) -> None:
    """Run the public checks on your own work."""
    from grader.sandbox.launcher import start_launcher

    with closing(start_launcher()) as launcher:
        from rich.console import Console

        from grader.reports import github
        from grader.reports.terminal import print_submission
        from grader.results.mark import is_under
        from grader.student.checker import Checker, find_kit, require_exercise

        kit = find_kit(file, assignment, course_dir)
        title, console = kit.loaded.assignment.title, Console(highlight=False)
        if hint:
            require_exercise(kit.loaded, hint)
            click.echo(kit.loaded.assignment.exercises[hint].hint or f"{hint} has no hint.")
            return
        if file and not file.exists() and str(file) in kit.loaded.assignment.exercises:
            file, only = None, (*only, str(file))
        path = file or (Path() if kit.loaded.folders.private else kit.loaded.folders.public)
        checker = Checker(kit, launcher)

        def check_once() -> int:
            result = checker.check(checker.read(path), only)
            if watch:
                console.clear()
            with github.commands_paused(sys.stdout):
                details = "all" if everything or only else "first"
                print_submission(console, result, title=title, points=False, details=details)  # type: ignore[arg-type]
            if junit:
                from grader.reports.junit import write_junit

                write_junit(junit, kit.loaded.name, [result])
            if github.in_actions():
                github.report(sys.stdout, title, [(result, result.score)], [path], single=True)
            return (
                3 if result.faulted else int(is_under(result.score, result.max_score, fail_under))
            )

        if not watch:
            sys.exit(check_once())
        check_once()
        with suppress(KeyboardInterrupt):
            _watch(path if path.is_dir() else path.parent, check_once)


def _watch(folder: Path, check_once: Callable[[], int]) -> None:
    import watchfiles

    import grader.cases.strategies  # noqa: F401  (loaded now, so that shrinking is quick later)

    waiting = "\nWatching for saves. Ctrl-C stops."
    click.echo(waiting)
    code_only = watchfiles.PythonFilter(extra_extensions=[".ipynb"])
    for _ in watchfiles.watch(folder, watch_filter=code_only, debounce=200, step=20):
        try:
            check_once()
        except UsageError as error:  # an editor may have the file away for a moment
            click.echo(error)
        click.echo(waiting)
