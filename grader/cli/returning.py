"""`grade return`."""

from pathlib import Path

import click

from grader.cli.output import say, warn
from grader.data.results.model import Feedback
from grader.reports.returning.archive import write_returns


@click.command("return")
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
def return_(folder: Path, out: Path | None, feedback: Feedback | None) -> None:
    """Write a zip with one file of feedback for each student in FOLDER, the --out folder of a run.

    Most course sites take the zip as it is. Each file is a page or, where the site needs that, the
    student's own notebook or script with the feedback in it.
    """
    out = out or folder / "feedback.zip"
    content = write_returns(folder, out, feedback, warn)
    say(f"Wrote {out}: {content}")
