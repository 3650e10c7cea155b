"""`grade term`."""

from datetime import datetime
from pathlib import Path

import click

from grader.cli import options
from grader.cli.output import say, warn
from grader.exercises.course.layout import Course
from grader.gradebook.term.settings import Term
from grader.reports.plain import counted
from grader.reports.term import PAGE, TABLE, write_term
from grader.text import one_line

_MOST_WARNINGS = 10


@click.group()
def term() -> None:
    """One roster, calendar and grading scheme for several assignments."""


@term.command()
@click.argument("folder", metavar="TERM", type=Path)
@options.course
@click.option("--roster", type=Path, metavar="FILE", help="The class list.")
def init(folder: Path, course_dir: Path | None, roster: Path | None) -> None:
    """Make a term. Results folders that are in TERM already join it."""
    from grader.authoring.terms import make_term

    names = make_term(folder, Course.find(course_dir) if course_dir else None, roster)
    click.echo(f"Made a term of {counted(len(names), 'assignment')} in {folder}.")
    click.echo(f"Put the deadlines and weights in {folder / 'term.toml'}.")
    click.echo(f"Then grade each with `grade run NAME DOWNLOAD --out {folder / 'NAME'}`.")


@term.command()
@click.argument("folder", metavar="TERM", type=Path)
def report(folder: Path) -> None:
    """Write the term's page and its table of grades, and say what is left to do."""
    show_term(folder)


@term.command("next")
@click.argument("folder", metavar="TERM", type=Path)
@click.argument("new", metavar="NEW", type=Path)
@click.option(
    "--first-due",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    help="The day of the first deadline. Default: 52 weeks after this term's.",
)
def next_(folder: Path, new: Path, first_due: datetime | None) -> None:
    """Copy the term and its course for next year, with a new seed and moved dates."""
    from grader.authoring.terms import copy_for_next_year

    shift = copy_for_next_year(Term.open(folder), new, first_due.date() if first_due else None)
    click.echo(f"Made {new}, with each deadline moved by {shift.days} days and no students yet.")
    click.echo(f"Check the dates in {new / 'term.toml'} against this year's holidays.")
    click.echo("Rubric items that you made in `grade review` were not copied.")


@term.command()
@click.argument("folder", metavar="TERM", type=Path)
@click.argument("assignment")
@click.option("--out", required=True, type=Path, metavar="DIR", help="A new or empty folder.")
@click.option("--anyway", is_flag=True, help="Even if someone may still hand it in.")
def solutions(folder: Path, assignment: str, out: Path, anyway: bool) -> None:
    """Write an assignment's solutions for students, once everyone's deadline has passed."""
    from grader.authoring.terms import release_solutions

    opened = Term.open(folder)
    names = release_solutions(opened, assignment, Course.find(opened.course), out, anyway)
    say(f"Wrote {out}: {', '.join(names)}. Read them before you hand them out.")


def show_term(folder: Path) -> None:
    written = write_term(Term.open(folder))
    for concern in written.concerns[:_MOST_WARNINGS]:
        warn(concern)
    if more := len(written.concerns[_MOST_WARNINGS:]):
        click.echo(f"The page lists {more} more.", err=True)
    width = max(map(len, written.left), default=0)
    for name, work in written.left.items():
        counts = (f"{n} {what.replace('_', ' ')}" for what, n in work._asdict().items() if n)
        click.echo(f"{one_line(name):{width}}  {', '.join(counts) or 'no results yet'}")
    students = written.grades.students
    click.echo(f"Final grades: {sum(each.is_final for each in students)} of {len(students)}.")
    say(f"Open {folder / PAGE}. Beside it is {TABLE}.")
