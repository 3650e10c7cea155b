"""`grade export`."""

import math
import re
from pathlib import Path

import click

from grader.cli.output import say, warn
from grader.errors import UsageError
from grader.platforms import SITES
from grader.reports.export import Export

_FILE = click.Path(dir_okay=False, path_type=Path)


def _weights(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> list[tuple[str, float]]:
    weights = []
    for text in given:
        if not (match := re.fullmatch(r"(.+)=\s*([0-9]{1,9}(?:[.,][0-9]+)?|\.[0-9]+)\s*%?", text)):
            raise UsageError(f"--weight takes a name and a number, as in softmax=20, not {text}.")
        weights.append((match[1].strip(), float(match[2].replace(",", "."))))
    return weights


@click.command(
    epilog=f"The course sites are {', '.join(SITES)}.",
)
@click.argument(
    "kind",
    metavar="FORMAT",
    type=click.Choice([*SITES, "csv", "history"], case_sensitive=False),
)
@click.argument(
    "folders", metavar="FOLDER...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("--sheet", type=_FILE, help="The platform's downloaded gradebook, as CSV or .xlsx.")
@click.option("--column", help="The column to fill in, if it is not named like the assignment.")
@click.option("--points", type=float, help="What full marks are worth, if not the sheet's maximum.")
@click.option(
    "--weight",
    "weights",
    multiple=True,
    metavar="NAME=N",
    callback=_weights,
    help="For csv: an assignment's weight. Give one for each.",
)
@click.option(
    "--drop-lowest",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="For csv: leave out each student's N worst assignments.",
)
@click.option(
    "--never-drop", multiple=True, metavar="NAME", help="For csv: an assignment that always counts."
)
@click.option("--out", type=_FILE, help="The file to write.")
def export(
    kind: str,
    folders: tuple[Path, ...],
    sheet: Path | None,
    column: str | None,
    points: float | None,
    weights: list[tuple[str, float]],
    drop_lowest: int,
    never_drop: tuple[str, ...],
    out: Path | None,
) -> None:
    """Export the marks in FOLDER, the --out folder of a run, with its overrides and late rule.

    \b
    FORMAT is one of:
      a course site   an import file, most often filled in from --sheet
      csv             one table across several folders
      history         the scores that regrades replaced
    """
    if kind != "csv" and len(folders) > 1:
        raise UsageError(f"{kind} takes one folder. Export each in turn, or use csv.")
    if kind not in SITES and (sheet or column or points is not None):
        raise UsageError(f"--sheet, --column and --points are for {', '.join(SITES)}.")
    if kind != "csv" and (weights or drop_lowest or never_drop):
        raise UsageError("--weight, --drop-lowest and --never-drop are for csv.")
    if never_drop and not drop_lowest:
        raise UsageError("--never-drop goes with --drop-lowest.")
    if points is not None and not 0 < points < math.inf:
        raise UsageError("--points must be a number above 0.")
    if out is None:
        name = f"{kind}-import.csv" if kind in SITES else f"{kind}.csv"
        out = Path("all-assignments.csv") if kind == "csv" else folders[0] / name
    job = Export(folders, out, warn, sheet)
    if kind in SITES:
        content = job.upload(kind, column, points)
    elif kind == "csv":
        content = job.course(weights, drop_lowest, never_drop)
    else:
        content = job.history()
    say(f"Wrote {out}: {content}.")
