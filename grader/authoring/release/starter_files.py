"""The files that students get when the reference is a notebook or a package."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from grader.data.source.code import Source
from grader.data.source.modules import Modules
from grader.data.source.notebooks import Json, new_cell, write_notebook
from grader.data.source.set_up_cell import SET_UP
from grader.errors import AuthorError
from grader.exercises.course.answer_files import authors_notebook
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.exercises.course.starter import Starter
from grader.kits.student.kit import KIT_DATA, PRIVATE

HOW_TO = """\
- `check("name")` checks an exercise.
- `hint("name")` gives the next hint, once you have tried.
- `debug("name")` runs your function here, on an input that it fails.
- `pack()` checks the saved notebook, and says what to hand in."""
_QUESTION = re.compile(r"^<!--\s*question:\s*(\w+)\s*-->[ \t]*$", re.MULTILINE)
_TAKEN = {"checks.py", "hidden.py", "mistakes.py", "handout.md", "experiment.py", "test_public.py"}
_TAKEN |= {PRIVATE, *KIT_DATA}


def starter_files(loaded: LoadedAssignment, starter: Starter) -> dict[str, str]:
    """The scripts and notebooks, by their paths in a kit."""
    reference = starter.reference
    for name in reference.files:
        if name.partition("/")[0] in _TAKEN:
            raise AuthorError(f"{reference.files[name]}: a kit needs that name. Choose another.")
    books = {
        name: _blank_notebook(reference.files[name], source)
        for name, source in starter.sources.items()
        if name.endswith(".ipynb")
    }
    scripts = {n: source.cells[0].text for n, source in starter.sources.items() if n not in books}
    own = f"{loaded.name}.ipynb"
    if not reference.is_package:
        books = {own: books[reference.path.name]}
        _add_checks(books[own], Modules(starter.code), loaded.assignment.exercises)
    if rest := _place_questions(books.values(), loaded):
        books.setdefault(own, {"cells": []})["cells"] += rest
    return scripts | {name: write_notebook(book) for name, book in books.items()}


def given_files(loaded: LoadedAssignment) -> dict[str, bytes]:
    """A package's other files, which are handed out as they are."""
    if not (reference := loaded.reference_files):
        return {}
    others = (name for name in reference.files if name not in reference.sources)
    return {name: reference.files[name].read_bytes() for name in others}


def _blank_notebook(path: Path, stub: Source) -> Json:
    """Outputs, the state of widgets and a solution's pictures would all show answers."""
    book = authors_notebook(path)
    book.setdefault("metadata", {}).pop("widgets", None)
    for cell, blank in zip(book["cells"], stub.cells):
        cell["source"] = blank.text
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
        if pictures := cell.get("attachments"):
            cell["attachments"] = {name: p for name, p in pictures.items() if name in blank.text}
    return book


def _add_checks(book: Json, stubs: Modules, exercises: Iterable[str]) -> None:
    """The set-up cell, and a `check` after each answer, unless the author has placed them."""
    code = "\n".join(cell["source"] for cell in book["cells"] if cell["cell_type"] == "code")
    after = defaultdict(list)
    for name in exercises:
        definition = next(stubs.definitions(name), None)
        if definition and not re.search(rf"^check\(.*\b{re.escape(name)}\b", code, re.MULTILINE):
            after[definition.block.cell].append(f'"{name}"')
    cells, needs_set_up = [], bool(exercises) and "grader.notebook import" not in code
    for number, cell in enumerate(book["cells"], 1):
        if needs_set_up and cell["cell_type"] == "code":
            opening = f"Run the next cell first. Then you have these tools:\n\n{HOW_TO}"
            cells += [new_cell("markdown", opening), new_cell("code", SET_UP)]
            needs_set_up = False
        cells.append(cell)
        if after[number]:
            cells.append(new_cell("code", f"check({', '.join(after[number])})"))
    book["cells"] = cells


def _place_questions(books: Iterable[Json], loaded: LoadedAssignment) -> list[Json]:
    """Puts each question at its marker. Returns the cells of those that have none."""
    assignment = loaded.assignment
    waiting = {
        name: [new_cell(*cell) for cell in question.cells(assignment.shares[name])]
        for name, question in assignment.questions.items()
        if not question.after
    }
    for book in books:
        cells = []
        for cell in book["cells"]:
            pieces = _QUESTION.split(cell["source"]) if cell["cell_type"] == "markdown" else []
            if len(pieces) < 2:
                cells.append(cell)
                continue
            for prose, name in zip(pieces[::2], [*pieces[1::2], ""]):
                if name and not assignment.declares(name):
                    raise AuthorError(f"A notebook of {loaded.name} places {name}: no question.")
                cells += [{**cell, "source": prose.strip()}] * bool(prose.strip())
                cells += waiting.pop(name, [])
        book["cells"] = cells
    return [cell for cells in waiting.values() for cell in cells]
