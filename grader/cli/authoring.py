"""`grade build`, `init` and `new`."""

import sys
from pathlib import Path

import click

from grader.authoring.release.scaffold import add_assignment, make_course, rebuild
from grader.authoring.release.summary import summary
from grader.cli import options
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment

# Each is a folder in release/templates/new.
FORMS = (
    *("function", "class", "layer", "changes", "value", "metric", "question"),
    *("starter", "notebook", "package", "torch", "pandas"),
)


@click.command()
@click.argument("assignment", required=False)
@options.course
def build(assignment: str | None, course_dir: Path | None) -> None:
    """Rebuild stubs and notebooks from the references and handouts."""
    course = Course.find(course_dir)
    for name in [assignment] if assignment else course.names:
        _build(course, name)


def _build(course: Course, name: str) -> None:
    for path in rebuild(course, name):
        click.echo(f"Wrote {path}")
    click.echo("\n".join(summary(LoadedAssignment(course.folders(name)), course.settings.seed)))
    # A draft's guesses are shown at each build, until the author deletes their comments.
    checks = (course.root / "assignments" / name / "checks.py").read_text("utf-8", "replace")
    for line in checks.splitlines():
        if line.startswith("# To check"):
            click.secho(line[2:], fg="yellow")


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--empty", is_flag=True, help="Start without the bundled assignments.")
def init(folder: Path, empty: bool) -> None:
    """Make a private, editable course with a seed of its own."""
    make_course(folder, empty)
    click.echo(f"Made a course in {folder}. Keep it private: it holds the solutions and the seed.")
    click.echo(f"Pass --course {folder} to each command, or set LOSSGRADE_COURSE.")


@click.command()
@click.argument("name")
@click.option(
    "--form",
    type=click.Choice(FORMS),
    help="Start from a template of this kind of exercise.  [default: function]",
)
@click.option(
    "--from",
    "reference",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Draft it from the right answers in this .py file, which is run.",
)
@options.course
def new(name: str, form: str | None, reference: Path | None, course_dir: Path | None) -> None:
    """Add a working assignment to a course, ready to edit."""
    if reference and form:
        raise click.UsageError("Give --from or --form, but not both.")
    if reference:
        sys.exit(_draft(Course.find(course_dir), name, reference))
    for path in add_assignment(Course.find(course_dir), name, form or "function"):
        click.echo(f"Wrote {path}")
    click.echo(f"Edit these, then run `grade build {name}` and `grade audit {name}`.")


def _draft(course: Course, name: str, reference: Path) -> int:
    """Returns 1 if some exercise needs the author's help."""
    from grader.authoring.drafting.assignment import draft_assignment

    paths, declarations = draft_assignment(course, name, reference)
    for path in paths:
        click.echo(f"Wrote {path}")
    left = [each for each in declarations if each.problem]
    if len(left) < len(declarations):
        _build(course, name)
    for each in left:
        click.secho(f"To do, in {each.name}: {each.problem}", fg="red")
    click.echo(
        "checks.py must draw only inputs that your docstrings allow. Answer each `# To check` in "
        f"it, and delete that comment. Then run `grade build {name}` and `grade audit {name}`."
    )
    return int(bool(left))
