"""`grade import`."""

from pathlib import Path

import click

from grader.cli import options


@click.command("import")
@click.argument("notebook", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--name", required=True, metavar="NAME", help="The new assignment's name.")
@options.course
@options.no_sandbox
def import_(notebook: Path, name: str, course_dir: Path | None, no_sandbox: bool) -> None:
    """Make an assignment from an nbgrader or Otter source notebook."""
    from grader.authoring.importing.importer import import_notebook
    from grader.exercises.course.layout import Course

    report = import_notebook(notebook, name, Course.find(course_dir), not no_sandbox)
    for path in report.files:
        click.echo(f"Wrote {path}")
    click.echo(report.summary)
    for note in report.notes:
        click.echo(f"  {note}")
