"""A student's notebook with a feedback cell at the top, and one below each cell that has any."""

import json
from collections import defaultdict
from importlib import import_module

from grader.data.results.outline import Question
from grader.data.source.notebooks import Json, read_notebook
from grader.reports import markdown
from grader.reports.returning.sections import Letter, Section

_TAG = "lossgrade-feedback"
_NUMBERING = "*Cells are counted as you handed them in, without the feedback.*"


def annotated(content: bytes, path: str, letter: Letter) -> bytes:
    """Always valid. Feedback from an earlier return, which the student handed in again, goes."""
    cells, metadata = _read(content)
    below: dict[int, list[Section]] = defaultdict(list)
    for section in letter.sections:
        below[_cell_of(section, path, cells)].append(section)
    opening = "\n\n".join([_markdown(letter.summary, "##"), _NUMBERING])
    made = [_feedback(opening), *(_feedback(_markdown(each, "###")) for each in below[0])]
    for number, cell in enumerate(cells, 1):
        if cell["cell_type"] != "markdown" or _TAG not in cell["metadata"].get("tags", ()):
            made.append(cell)
        made += (_feedback(_markdown(each, "### Feedback:")) for each in below[number])
    taken: set[str] = set()
    for number, cell in enumerate(made):
        while cell["id"] in taken:
            cell["id"] = f"cell-{number}-{len(taken)}"
            number += 1
        taken.add(cell["id"])
    text = json.dumps(_book(made, metadata), indent=1, ensure_ascii=False)
    return f"{text}\n".encode(errors="backslashreplace")


def _read(content: bytes) -> tuple[list[Json], Json]:
    """The cells and metadata, in the current format. A damaged notebook has none."""
    try:
        book = read_notebook(content)
        cells = [_valid(cell, number) for number, cell in enumerate(book["cells"], 1)]
    except (ValueError, TypeError, RecursionError):
        return [], {}
    metadata = book.get("metadata", {})
    return cells, metadata if _is_valid(_book([], metadata)) else {}


def _valid(cell: Json, number: int) -> Json:
    """A valid cell, with as much of the student's cell as the format allows."""
    kind = cell["cell_type"] if cell["cell_type"] in ("code", "raw") else "markdown"
    bare: Json = {"cell_type": kind, "id": f"cell-{number}", "metadata": {}}
    bare["source"] = cell["source"]
    if kind == "code":
        bare |= {"execution_count": None, "outputs": []}
    if _is_valid(_book([whole := bare | cell], {})):
        return whole
    return bare | {k: v for k, v in cell.items() if _is_valid(_book([bare | {k: v}], {}))}


def _is_valid(book: Json) -> bool:
    return not next(import_module("nbformat.validator").iter_validate(book), None)


def _book(cells: list[Json], metadata: object) -> Json:
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def _cell_of(section: Section, path: str, cells: list[Json]) -> int:
    """The cell that it follows, or 0 for the top."""
    number = next((p.cell for p in section.places if p.file == path and p.cell), 0)
    if number > len(cells):
        return 0
    # Before a question's closing line, feedback would become part of the answer.
    following = cells[number]["source"] if 0 < number < len(cells) else ""
    closing = section.question and Question(section.question).closing in following
    return number + bool(closing)


def _markdown(section: Section, prefix: str) -> str:
    return f"{prefix} {markdown.text(section.heading)}\n\n{markdown.facts(section.facts)}".strip()


def _feedback(text: str) -> Json:
    """A cell of feedback. It is a quotation, to set it apart from the student's own text."""
    quoted = [f"> {line}\n" for line in text.split("\n")]
    return {"cell_type": "markdown", "id": _TAG, "metadata": {"tags": [_TAG]}, "source": quoted}
