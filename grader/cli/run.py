"""`grade run`."""

import signal
import sys
from contextlib import ExitStack, closing, redirect_stdout
from pathlib import Path
from typing import Any

import click

from grader.cli import options
from grader.worker.isolation.launcher import start_launcher


@click.command()
@click.argument("assignment")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=Path)
@click.option("--out", type=Path, metavar="DIR", help="Write grades.csv and the reports here.")
@click.option(
    "--json", "as_json", is_flag=True, help="Print the results as JSON, and nothing else."
)
@options.course
@options.jobs
@click.option("--seed", type=click.IntRange(0, 2**63), metavar="S", help="Default: the course's.")
@options.fail_under()
@options.junit
@click.option("--single", "mode", flag_value="single", help="Read each PATH as one submission.")
@click.option("--class", "mode", flag_value="class", help="Read each PATH as a class.")
@click.option("--roster", type=Path, metavar="FILE", help="The class list, to show who is missing.")
@options.feedback
@click.option("--name-encoding", metavar="NAME", help="Of file names in a zip, such as cp949.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on the workers of this Dask scheduler.")
@click.option(
    "--no-lines", "lines", flag_value=False, default=True, help="Do not search for faulty lines."
)
@options.no_sandbox
def run(mode: str | None, no_sandbox: bool, **fields: Any) -> None:
    """Grade files, folders, zips or a course site's download."""
    shown = {name: fields.pop(name) for name in ("as_json", "fail_under", "junit")}
    fields |= {"mode": mode or "auto", "sandbox": not no_sandbox}
    sys.exit(grade_and_present(fields, **shown))


def grade_and_present(fields: dict[str, Any], **shown: Any) -> int:
    """`fields` make the `Request`, and `shown` goes to `present`. Returns the exit status."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Started before numpy is imported here, so that the two interpreters warm up side by side.
    with closing(start_launcher()) as launcher:
        from grader.cli.present import Progress, present
        from grader.marking.pipeline.grading import Request, grade_class

        request = Request(**fields)
        with closing(Progress()) as progress, ExitStack() as stack:
            with redirect_stdout(sys.stderr):  # a check may print
                graded = stack.enter_context(grade_class(request, launcher, progress))
            progress.close()
            return present(graded, request, **shown)
