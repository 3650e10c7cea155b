"""`grade demo`."""

import sys
from pathlib import Path
from typing import Any

import click

from grader.cli import options
from grader.cli.run import grade_and_present
from grader.cli.term import show_term
from grader.errors import UsageError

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
    from grader.authoring.audit.simulate import write_class
    from grader.authoring.audit.simulated_term import write_simulated_term
    from grader.exercises.course.layout import Course
    from grader.exercises.course.loaded_assignment import LoadedAssignment
    from grader.marking.pipeline.grading import Request, grade_class

    course = Course.find(course_dir)
    names = [assignment] if assignment else course.names
    choices = [LoadedAssignment(course.folders(name)) for name in names]
    choices.sort(key=lambda each: each.assignment.number)
    if not choices:
        raise UsageError("This course has no assignments yet. Add one with `grade new NAME`.")
    if (out / "results.db").exists() and not (out / "submissions").is_dir():
        raise UsageError(f"{out} holds a real class's results. Choose another --out.")

    def simulated(loaded: LoadedAssignment, folder: Path) -> dict[str, Any]:
        write_class(loaded, folder / "submissions", students)
        click.echo(f"Wrote a simulated class to {folder / 'submissions'}.", err=True)
        fields = {"assignment": loaded.name, "paths": (folder / "submissions",), "out": folder}
        sandbox = not no_sandbox and sys.platform == "linux"  # the code is the course's own
        return {**fields, "course_dir": course_dir, "sandbox": sandbox, "simulated": True}

    if not term:
        grade_and_present(simulated(choices[0], out))
    else:
        names = [each.name for each in choices[:_IN_A_TERM]]
        write_simulated_term(out, course if course_dir else None, names, students)
        for loaded in choices[:_IN_A_TERM]:
            with grade_class(Request(**simulated(loaded, out / loaded.name))):
                pass
        show_term(out)
