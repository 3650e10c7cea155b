"""For learning without an instructor: `grade start` and `grade solution`."""

from pathlib import Path
from typing import Any

import click
from rich.syntax import Syntax

from grader.authoring.release import packing
from grader.cli import options
from grader.cli.check import open_work
from grader.cli.listing import NO_ASSIGNMENTS, in_order
from grader.data.results.model import Status
from grader.errors import UsageError
from grader.exercises.course.layout import Course
from grader.kits.student.syntax import Definitions


@click.command()
@click.argument("assignment", required=False)
@click.option("--out", type=Path, metavar="DIR", help="Default: a folder named after it.")
@options.course
def start(assignment: str | None, out: Path | None, course_dir: Path | None) -> None:
    """Begin an assignment on your own, by default the first."""
    course = Course.find(course_dir)
    if not course.names:
        raise UsageError(NO_ASSIGNMENTS)
    name = assignment or in_order(course)[0].name
    out = out or Path(name)
    packing.write_release(packing.study_files(course, name), out)
    click.echo(f"Wrote {out}. Go there, and begin with handout.md.\n")
    click.echo("  grade check --watch    checks each save, and has a key for hints")
    click.echo("  grade check --hidden   runs the checks that grading would")
    click.echo("  grade solution NAME    shows the reference, once your answer passes")
    if course_dir:
        click.echo(f"\nPass --course {course.root} to each, or set LOSSGRADE_COURSE.")


@click.command()
@click.argument("exercise")
@options.own_work
def solution(exercise: str, **where: Any) -> None:
    """Show the reference for an exercise that you have passed."""

    with open_work(**where, hidden=True) as work:
        result, own = work.exercise(exercise)
    if own.status is not Status.PASSED:
        work.show(result, everything=True)
        click.echo(f"\nThe reference is shown once {exercise} passes. Try `grade hint {exercise}`.")
        raise SystemExit(1)
    loaded = work.loaded
    assert loaded.reference_code
    definitions = Definitions(loaded.reference_code)
    # Other exercises stay hidden: the student may not have passed them.
    helpers = [
        name for name in definitions.used_by(exercise) if not loaded.assignment.declares(name)
    ]
    text = "\n\n\n".join(dict.fromkeys(map(definitions.text, [exercise, *helpers])))
    work.console.print(Syntax("", "python", theme="ansi_light").highlight(text), soft_wrap=True)
