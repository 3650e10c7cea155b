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
@click.option("--name", required=True, metavar="NAME", help="The new assignment's name.")
@options.course
@options.no_sandbox
def import_(
    source: Path,
    starter: Path | None,
    hidden: tuple[str, ...],
    answer: tuple[str, ...],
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

        click.echo(
            printable("\n".join(import_folder(source, starter, name, course, hidden, answer)))
        )
        return
    if starter or hidden or answer:
        raise UsageError("--starter, --hidden and --answer are for a folder, not for a notebook.")
    from grader.authoring.importing.importer import import_notebook

    report = import_notebook(source, name, course)
    for path in report.files:
        click.echo(f"Wrote {path}")
    click.echo(report.summary)
    for note in report.notes:
        click.echo(f"  {note}")
