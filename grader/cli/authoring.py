"""`grade list`, `build`, `init` and `new`."""

from pathlib import Path

import click

from grader.cli import options

# Each is a folder in release/templates/new.
FORMS = (
    *("function", "class", "layer", "changes", "value", "metric", "question"),
    *("starter", "notebook", "package", "torch", "pandas"),
)


@click.command("list")
@click.argument("assignment", required=False)
@options.course
def list_(assignment: str | None, course_dir: Path | None) -> None:
    """List the assignments, or one assignment's exercises."""
    from grader.exercises.course.layout import Course
    from grader.exercises.course.loaded_assignment import LoadedAssignment

    course = Course.find(course_dir)
    if assignment:
        points = LoadedAssignment(course.folders(assignment), public=True).assignment.shares
        rows = [(name, f"{share:6g} points") for name, share in points.items()]
    else:
        found = {
            name: LoadedAssignment(course.folders(name), True).assignment for name in course.names
        }
        rows = [
            (name, f"{len(each.exercises):2} exercises  {each.title}")
            for name, each in sorted(found.items(), key=lambda item: item[1].number)
        ]
    if not rows:
        click.echo("This course has no assignments yet. Add one with `grade new NAME`.")
    for name, rest in rows:
        click.echo(f"{name:{max(len(row[0]) for row in rows)}}  {rest}")


@click.command()
@click.argument("assignment", required=False)
@options.course
def build(assignment: str | None, course_dir: Path | None) -> None:
    """Rebuild stubs and notebooks from the references and handouts."""
    from grader.authoring.release.scaffold import rebuild
    from grader.exercises.course.layout import Course

    course = Course.find(course_dir)
    for name in [assignment] if assignment else course.names:
        for path in rebuild(course, name):
            click.echo(f"Wrote {path}")


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--empty", is_flag=True, help="Start without the bundled assignments.")
def init(folder: Path, empty: bool) -> None:
    """Make a private, editable course with a seed of its own."""
    from grader.authoring.release.scaffold import make_course

    make_course(folder, empty)
    click.echo(f"Made a course in {folder}. Keep it private: it holds the solutions and the seed.")
    click.echo(f"Pass --course {folder} to each command, or set LOSSGRADE_COURSE.")


@click.command()
@click.argument("name")
@click.option(
    "--form",
    type=click.Choice(FORMS),
    default="function",
    show_default=True,
    help="The kind of exercise that it shows.",
)
@options.course
def new(name: str, form: str, course_dir: Path | None) -> None:
    """Add a working assignment to a course, ready to edit."""
    from grader.authoring.release.scaffold import add_assignment
    from grader.exercises.course.layout import Course

    for path in add_assignment(Course.find(course_dir), name, form):
        click.echo(f"Wrote {path}")
    click.echo(f"Edit these, then run `grade build {name}` and `grade audit {name}`.")
