"""`grade remove`."""

from pathlib import Path

import click

from grader.text import one_line


@click.command(short_help="Take a row that was graded by mistake out of the results.")
@click.argument("folder", type=Path)
@click.argument("students", metavar="STUDENT...", nargs=-1, required=True)
def remove(folder: Path, students: tuple[str, ...]) -> None:
    """Take rows out of FOLDER, the --out folder of a run. STUDENT is an id from grades.csv.

    Running the same download again does not bring a row back. Grading its files alone does.
    """
    from grader.marking.pipeline.removal import remove_students

    for notice in remove_students(folder, students):
        click.echo(f"Note: {one_line(notice)}", err=True)
    click.echo(one_line(f"Removed {', '.join(students)}. `grade export history` has the scores."))
