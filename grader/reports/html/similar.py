"""Likely copies side by side, for the instructor."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from grader.data.source.code import Cell, Code
from grader.reports.html.rendering import render
from grader.reports.html.student import page_name
from grader.reports.html.text import code_line
from grader.reports.similar.features import NAME, OTHER, Feature, cells_of, definitions, features_of
from grader.reports.similar.findings import Findings
from grader.reports.similar.summary import reasons

_MOST_LINES = 150  # of one part
_LINE_LENGTH = 400


class Listing(NamedTuple):
    """Lines of one cell. Those that the other side has too are marked."""

    place: str
    lines: Markup


def similar_page(findings: Findings, *, assignment: str, title: str, simulated: bool) -> str:
    given = {
        line.strip()
        for code in findings.starter
        for _, cell in cells_of(code)
        for line in cell.text.split("\n")
    }
    return render(
        "similar.html",
        assignment=assignment,
        title=title,
        simulated=simulated,
        findings=findings,
        reasons=reasons,
        link=partial(_link, findings),
        listings=partial(_listings, exercises=sorted(findings.exercises), given=given),
    )


def _link(findings: Findings, student: str) -> str:
    folder, student = findings.earlier.get(student, (None, student))
    start = f"{folder.resolve().as_uri()}/" if folder else ""
    return f"{start}reports/{quote(page_name(student))}#class"


def _listings(
    code: Code, shared: frozenset[Feature], exercises: Sequence[str], given: set[str]
) -> dict[str, list[Listing]]:
    """Each exercise without the starter's docstring. Of the rest, only what is shared."""
    cells = cells_of(code)
    marked = {
        (place.cell, line)
        for feature, place in features_of(code, exercises)
        if feature in shared and feature.kind != NAME
        for line in range(place.first, place.last + 1)
    }
    rows = {
        part: [(p.cell, line) for p in places for line in range(p.first, p.last + 1)]
        for part, places in definitions(code, exercises).items()
    }
    rows[OTHER] = sorted(marked.difference(*rows.values()))
    texts = [cell.text.split("\n") for _, cell in cells]
    listings = {}
    for part, wanted in rows.items():
        by_cell, room = defaultdict(list), _MOST_LINES
        for cell, line in wanted:
            text, is_marked = texts[cell][line - 1], (cell, line) in marked
            if text.strip() and (is_marked or text.strip() not in given or text[0] != " "):
                by_cell[cell].append(code_line(line, text[:_LINE_LENGTH], is_marked))
                if not (room := room - 1):
                    by_cell[cell].append(code_line(line + 1, "(The rest is not shown.)", False))
                    break
        listings[part] = [
            Listing(_place(*cells[index]), Markup("".join(lines)))
            for index, lines in by_cell.items()
        ]
    return listings


def _place(path: str, cell: Cell) -> str:
    return f"{path}, cell {cell.number}" if cell.number else path
