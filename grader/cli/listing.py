"""`grade list`."""

from pathlib import Path

import click

from grader.cli import options
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment

NO_ASSIGNMENTS = "This course has no assignments yet. Add one with `grade new NAME`."


def in_order(course: Course) -> list[LoadedAssignment]:
    """The public side of each assignment, by its number."""
    loaded = (LoadedAssignment(course.folders(name), public=True) for name in course.names)
    return sorted(loaded, key=lambda each: each.assignment.number)


@click.command("list")
@click.argument("assignment", required=False)
@options.course
def list_(assignment: str | None, course_dir: Path | None) -> None:
    """List the assignments, or one assignment's exercises."""
    course = Course.find(course_dir)
    if assignment:
        points = LoadedAssignment(course.folders(assignment), public=True).assignment.shares
        rows = [(name, f"{share:6g} points") for name, share in points.items()]
    else:
        rows = [
            (each.name, f"{len(each.assignment.exercises):2} exercises  {each.assignment.title}")
            for each in in_order(course)
        ]
    if not rows:
        click.echo(NO_ASSIGNMENTS)
    for name, rest in rows:
        click.echo(f"{name:{max(len(row[0]) for row in rows)}}  {rest}")
