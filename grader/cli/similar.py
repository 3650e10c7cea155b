"""`grade similar`."""

from pathlib import Path

import click

from grader.cli.output import say, warn
from grader.data.results.store import Store
from grader.files import write_atomically
from grader.gradebook.term.settings import Term
from grader.reports.html.similar import similar_page
from grader.reports.plain import counted
from grader.reports.similar import summary as report
from grader.reports.similar.findings import find_copies
from grader.text import one_line

_PAGE = "similar.html"
_MOST_LISTED = 20


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON. Write no page.")
@click.option(
    "--earlier",
    multiple=True,
    type=Path,
    metavar="FOLDER",
    help="Results of an earlier year, to compare with too. Default: the term's earlier terms.",
)
def similar(folder: Path, as_json: bool, earlier: tuple[Path, ...]) -> None:
    """List likely copies in FOLDER, the --out folder of a run, and show them side by side.

    It compares the students with each other, and with the answers that come with lossgrade.
    It never changes a mark.
    """
    if not earlier and (found := Term.around(folder)):
        earlier = found[0].earlier_results(found[1])
    others = list(dict.fromkeys(each for each in earlier if each.resolve() != folder.resolve()))
    with Store.read(folder) as store:
        findings, name, outline = find_copies(store, others), store.assignment, store.outline()
    if as_json:
        click.echo(report.as_json(findings))
        return
    page = similar_page(findings, assignment=name, title=outline.title, simulated=outline.simulated)
    write_atomically(folder / _PAGE, page.encode())
    for notice in findings.notices:
        warn(notice)
    click.echo(f"Compared {counted(len(findings.students), 'submission')}.")
    _list(
        "Pairs that share more than chance explains",
        [f"{' and '.join(pair.students)}: {report.reasons(pair)}" for pair in findings.pairs],
    )
    if findings.answers:
        _list(
            "Like the public answers that come with lossgrade",
            [f"{copy.student}: {copy.share:.0%} of {copy.answer}" for copy in findings.bundled],
        )
    if findings.pairs or findings.bundled:
        say(f"Likeness is not proof. Open {folder / _PAGE} to judge each one.")


def _list(heading: str, lines: list[str]) -> None:
    click.echo(f"{heading}: {len(lines) or 'none'}")
    for line in lines[:_MOST_LISTED]:
        click.echo(f"  {one_line(line)}")
    if rest := len(lines[_MOST_LISTED:]):
        click.echo(f"  and {rest} more")
