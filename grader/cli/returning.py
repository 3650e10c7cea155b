"""`grade return`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.export import warn
from grader.text import one_line

if TYPE_CHECKING:
    from grader.data.results.model import Feedback


@click.command("return", short_help="Write each student's feedback, to upload to a course site.")
@click.argument("folder", type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.zip",
    help="The zip to write. Default: FOLDER/feedback.zip.",
)
@click.option(
    "--feedback",
    type=click.Choice(["all", "diagnosis", "score"]),
    help="What students are told about the hidden checks. Default: as in the last run.",
)
def return_feedback(folder: Path, out: Path | None, feedback: "Feedback | None") -> None:
    """Write a zip with one file of feedback for each student in FOLDER, the --out folder of a run.

    Most course sites take the zip as it is. Each file is a page or, where the site needs that, the
    student's own notebook or script with the feedback in it.
    """
    from grader.reports.returning.archive import write_returns

    out = out or folder / "feedback.zip"
    content = write_returns(folder, out, feedback, warn)
    click.echo(one_line(f"Wrote {out}: {content}"))
