"""`grade demo`."""

import sys
from pathlib import Path
from typing import Any

import click

from grader.authoring.audit.simulate import write_class, write_simulated_term
from grader.cli import options
from grader.cli.listing import NO_ASSIGNMENTS, in_order
from grader.cli.run import grade_and_present
from grader.cli.term import show_term
from grader.errors import UsageError
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.marking.pipeline.grading import Request, grade_class

_IN_A_TERM = 5  # assignments


@click.command()
@click.option("--out", type=Path, default="demo", show_default=True, metavar="DIR")
@click.option("--assignment", metavar="NAME", help="Default: the course's first.")
@click.option(
    "--students", type=click.IntRange(1, 100_000), default=12, show_default=True, metavar="N"
)
@click.option("--term", is_flag=True, help="A whole term: five assignments, late days and an exam.")
@options.course
@options.no_sandbox
def demo(
    out: Path,
    assignment: str | None,
    students: int,
    term: bool,
    course_dir: Path | None,
    no_sandbox: bool,
) -> None:
    """Write a simulated class from the known mistakes, and grade it."""
    course = Course.find(course_dir)
    if not (names := [assignment] if assignment else [each.name for each in in_order(course)]):
        raise UsageError(NO_ASSIGNMENTS)
    if (out / "results.db").exists() and not (out / "submissions").is_dir():
        raise UsageError(f"{out} holds a real class's results. Choose another --out.")

    def simulated(name: str, folder: Path) -> dict[str, Any]:
        write_class(LoadedAssignment(course.folders(name)), folder / "submissions", students)
        click.echo(f"Wrote a simulated class to {folder / 'submissions'}.", err=True)
        fields = {"assignment": name, "paths": (folder / "submissions",), "out": folder}
        sandbox = not no_sandbox and sys.platform == "linux"  # the code is the course's own
        return {**fields, "course_dir": course_dir, "sandbox": sandbox, "simulated": True}

    if not term:
        sys.exit(grade_and_present(simulated(names[0], out)))
    write_simulated_term(out, course if course_dir else None, names[:_IN_A_TERM], students)
    for name in names[:_IN_A_TERM]:
        with grade_class(Request(**simulated(name, out / name))):
            pass
    show_term(out)
