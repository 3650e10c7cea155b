"""`grade import`."""

from pathlib import Path

import click

from grader.cli import options
from grader.errors import UsageError
from grader.exercises.course.layout import Course
from grader.text import printable


@click.command("import")
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--starter",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="For a folder: the folder that students are given.",
)
@click.option("--hidden", multiple=True, metavar="GLOB", help="Keep these files from the kit.")
@click.option(
    "--answer", multiple=True, metavar="GLOB", help="The files that students write, if not found."
)
@click.option(
    "--points",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="For a folder: a JSON file with the points of each test.",
)
@click.option("--name", required=True, metavar="NAME", help="The new assignment's name.")
@options.course
@options.no_sandbox
def import_(
    source: Path,
    starter: Path | None,
    hidden: tuple[str, ...],
    answer: tuple[str, ...],
    points: Path | None,
    name: str,
    course_dir: Path | None,
    no_sandbox: bool,
) -> None:
    """Make an assignment from a folder with its tests, or an nbgrader or Otter notebook."""
    course = Course.find(course_dir)
    if source.is_dir():
        if not starter:
            raise UsageError(
                "Name the folder that students are given with --starter. If you have no solution, "
                "name the same folder twice."
            )
        from grader.authoring.importing.folder import import_folder

        said = import_folder(source, starter, name, course, hidden, answer, points)
    elif starter or hidden or answer or points:
        raise UsageError("--starter, --hidden, --answer and --points are for a folder only.")
    else:
        from grader.authoring.importing.importer import import_notebook

        said = import_notebook(source, name, course)
    click.echo(printable("\n".join(said)))
