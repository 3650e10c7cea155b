"""`grade review`."""

import getpass
import signal
import sys
from pathlib import Path

import click

from grader.cli.output import say
from grader.reports.review.merging import merge
from grader.text import one_line


@click.command()
@click.argument("folder", type=Path)
@click.option("--as", "name", metavar="NAME", help="Who is marking. Default: your user name.")
@click.option("--hide-names", is_flag=True, help="Hide students' names, until you show them.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option(
    "--merge",
    "copies",
    type=Path,
    multiple=True,
    metavar="COPY",
    help="Take in the marks from an assistant's copy of FOLDER, or its review.db, and stop.",
)
def review(
    folder: Path,
    name: str | None,
    hide_names: bool,
    port: int,
    no_browser: bool,
    copies: tuple[Path, ...],
) -> None:
    """Open FOLDER, the --out folder of a run, in an app that runs on this machine alone."""
    name = one_line(name or getpass.getuser())
    if copies:
        merge(folder, copies, name, say, _confirm)
        return
    from grader.reports.review.server import serve

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    serve(folder, name, hide_names, port, not no_browser, say)


def _confirm() -> None:
    if sys.stdin.isatty():
        click.confirm("Merge, and move these totals?", abort=True)
