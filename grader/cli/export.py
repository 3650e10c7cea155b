"""`grade export`."""

import math
from pathlib import Path

import click

from grader.errors import UsageError
from grader.text import one_line

_PLATFORMS = ("canvas", "moodle", "blackboard", "brightspace")
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command(short_help="Write marks for a course site, or across assignments.")
@click.argument(
    "kind",
    metavar="FORMAT",
    type=click.Choice([*_PLATFORMS, "csv", "history"], case_sensitive=False),
)
@click.argument(
    "folders", metavar="FOLDER...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("--sheet", type=_FILE, help="The platform's downloaded gradebook, to fill in.")
@click.option("--column", help="The column to fill in, if it is not named like the assignment.")
@click.option("--points", type=float, help="What full marks are worth, if not the sheet's maximum.")
@click.option("--out", type=_FILE, help="The file to write.")
def export(
    kind: str,
    folders: tuple[Path, ...],
    sheet: Path | None,
    column: str | None,
    points: float | None,
    out: Path | None,
) -> None:
    """Export the marks in FOLDER, the --out folder of a run, with its overrides and late rule.

    \b
    FORMAT is one of:
      canvas               an import file, from --sheet if one is given
      brightspace          an import file, from --sheet or --points
      moodle, blackboard   an import file, from --sheet
      csv                  one table across several folders
      history              the scores that regrades replaced
    """
    from grader.reports.export import Export

    if kind != "csv" and len(folders) > 1:
        raise UsageError(f"{kind} takes one folder. Export each in turn, or use csv.")
    if kind not in _PLATFORMS and (sheet or column or points is not None):
        raise UsageError(f"--sheet, --column and --points are for {', '.join(_PLATFORMS)}.")
    if points is not None and not 0 < points < math.inf:
        raise UsageError("--points must be a number above 0.")
    if out is None:
        name = f"{kind}-import.csv" if kind in _PLATFORMS else f"{kind}.csv"
        out = Path("all-assignments.csv") if kind == "csv" else folders[0] / name
    job = Export(folders, out, _warn, sheet)
    if kind in _PLATFORMS:
        content = job.upload(kind, column, points)
    else:
        content = {"csv": job.course, "history": job.history}[kind]()
    click.echo(one_line(f"Wrote {out}: {content}."))


def _warn(message: str) -> None:
    click.echo(f"Warning: {one_line(message)}", err=True)
