"""`grade remove`."""

from pathlib import Path

import click

from grader.cli.output import say, tell
from grader.marking.pipeline.removal import remove_students


@click.command()
@click.argument("folder", type=Path)
@click.argument("students", metavar="STUDENT...", nargs=-1, required=True)
def remove(folder: Path, students: tuple[str, ...]) -> None:
    """Take rows out of FOLDER, the --out folder of a run. STUDENT is an id from grades.csv.

    Running the same download again does not bring a row back. Grading its files alone does.
    """
    for notice in remove_students(folder, students):
        tell(f"Note: {notice}")
    say(f"Removed {', '.join(students)}. `grade export history` has the scores.")
