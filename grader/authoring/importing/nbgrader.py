"""Has nbgrader read a source notebook, with the course's own settings."""

import ast
from collections.abc import Iterator
from copy import deepcopy
from importlib import import_module
from importlib.resources import files
from itertools import takewhile
from pathlib import Path
from typing import Any

from grader.authoring.importing.draft import (
    STUDENTS_VERSION,
    DraftQuestion,
    DraftTest,
    ImportDraft,
    SourceCell,
    title_of,
)
from grader.data.source.scanner import without_magics
from grader.errors import UsageError


def is_nbgrader(cells: list[Any]) -> bool:
    return any(cell.metadata.get("nbgrader", {}).get("grade_id") for cell in cells)


def read_nbgrader(book: Any, path: Path) -> ImportDraft:
    draft, (root, config) = ImportDraft("nbgrader"), _settings(path)
    steps, marks = import_module("nbgrader.preprocessors"), import_module("nbgrader.utils")
    numbers = {id(cell): number for number, cell in enumerate(book.cells, 1)}
    _complete(book, steps, config, path.parent, root)
    solutions, hidden, scheme = (
        step(config=config, enforce_metadata=False)
        for step in (steps.ClearSolutions, steps.ClearHiddenTests, steps.ClearMarkScheme)
    )
    draft.markers[solutions.begin_solution_delimeter] = "BEGIN SOLUTION"
    draft.markers[solutions.end_solution_delimeter] = "END SOLUTION"
    draft.students_files = config.Autograde.get("exclude_overwriting", {}).get(path.parent.name, [])
    for cell in book.cells:
        number = numbers.get(id(cell), 0)
        whole, public = (_after(cell, number, *each) for each in ([solutions], [hidden, scheme]))
        if public.count(hidden.end_test_delimeter) or whole.count(
            hidden.end_test_delimeter
        ) > whole.count(hidden.begin_test_delimeter):
            raise UsageError(f"Cell {number}: {hidden.end_test_delimeter} has no partner.")
        if _after(cell, number, scheme) != cell.source:
            draft.notes.append((number, "Its mark scheme is left out. Write it as a rubric."))
        own = SourceCell(
            number, cell.cell_type, public, _after(cell, number, solutions, hidden, scheme)
        )
        own.grade_id = str(cell.metadata.get("nbgrader", {}).get("grade_id", ""))
        own.attachments = cell.get("attachments")
        own.is_solution = solutions.begin_solution_delimeter in cell.source
        draft.cells.append(own)
        _add_part(draft, cell, whole, marks)
    if all("checksum" in cell.metadata.nbgrader for cell in book.cells if marks.is_grade(cell)):
        draft.notes += [(0, STUDENTS_VERSION)] * (not any(c.is_solution for c in draft.cells))
    if config.IgnorePattern.get("enabled", False):
        for test in draft.tests:
            test.options["lenient"] = True
    return draft


def _settings(path: Path) -> tuple[Path, Any]:
    """The course's folder and its `nbgrader_config.py`, which stands above `source/NAME/`."""
    loader = import_module("traitlets.config.loader")
    for folder in path.parents[:3]:
        if (file := folder / "nbgrader_config.py").is_file():
            try:
                return folder, loader.PyFileConfigLoader(str(file)).load_config()
            except Exception as error:
                raise UsageError(f"{file} fails: {error}") from error
    return path.parents[:3][-1], loader.Config()


def _complete(book: Any, steps: Any, config: Any, folder: Path, root: Path) -> None:
    """Adds the course's header and footer, and turns AUTOTEST lines into tests."""
    frame, autotests = (
        steps.IncludeHeaderFooter(config=config),
        steps.InstantiateTests(config=config),
    )
    frame.header, frame.footer = (n and str(root / n) for n in (frame.header, frame.footer))
    frame.preprocess(book, {})
    example = Path(str(files("nbgrader"))) / "docs/source/user_guide/autotests.yml"
    places = (folder / autotests.autotest_filename, root / autotests.autotest_filename)
    autotests.autotest_filename = str(next(filter(Path.is_file, places), example))
    book.metadata["kernelspec"] = {"name": "python3"}
    autotests.preprocess(book, {"metadata": {"path": str(folder)}})


def _after(cell: Any, number: int, *steps: Any) -> str:
    """The cell's text after these steps of nbgrader's."""
    cell = deepcopy(cell)
    try:
        for step in steps:
            step.preprocess_cell(cell, {"language": "python"}, number)
    except RuntimeError as error:
        raise UsageError(f"Cell {number}: nbgrader says: {error}.") from error
    return str(cell.source)


def _add_part(draft: ImportDraft, cell: Any, whole: str, marks: Any) -> None:
    own, is_code = draft.cells[-1], cell.cell_type == "code"
    key = own.grade_id or f"cell_{own.number}"
    points = float(cell.metadata.get("nbgrader", {}).get("points") or 0)
    if marks.is_solution(cell) or (own.text != own.handed_out and not marks.is_grade(cell)):
        own.role = "answer"
    elif is_code and (marks.is_grade(cell) or whole != own.handed_out):
        own.role = "test"
        if tests := list(_tests(own, whole)):
            draft.add_exercise(key, points * marks.is_grade(cell), tests)
        elif points:
            draft.notes.append((own.number, f"{key} holds no test, so it has no points."))
        return
    elif is_code and marks.is_locked(cell):
        own.role = "locked"
    if marks.is_grade(cell) or marks.is_task(cell):
        draft.parts.append(_question(draft, key, points))


def _tests(cell: SourceCell, whole: str) -> Iterator[DraftTest]:
    """The cell is cut where its hidden lines begin, or at the last whole statement above them."""
    public = cell.handed_out
    is_tested = _has_code(public) is not False
    if is_tested:
        yield DraftTest(cell.number, public, False, options={"title": title_of(public)})
    lines = whole.split("\n")
    if whole != public and _has_code(whole) is not False:
        same = takewhile(lambda pair: pair[0] == pair[1], zip(lines, public.split("\n")))
        cut = len(list(same)) if is_tested and not whole.lstrip().startswith("%%") else 0
        while cut and None in map(_has_code, map("\n".join, (lines[:cut], lines[cut:]))):
            cut -= 1
        options = {"after_line": cut} if is_tested else {}
        yield DraftTest(cell.number, "\n".join(lines[cut:]), True, options=options)


def _has_code(text: str) -> bool | None:
    """None if it is not Python."""
    try:
        body = ast.parse(without_magics(text)).body
    except (SyntaxError, ValueError):
        return None
    return not all(isinstance(n, ast.Expr) and isinstance(n.value, ast.Constant) for n in body)


def _question(draft: ImportDraft, key: str, points: float) -> DraftQuestion:
    """A task has no cell for its answer, so that is whatever the student adds below it."""
    cell, end = draft.cells[-1], len(draft.cells)
    if cell.role != "answer":
        return DraftQuestion(key, points, cell.number, cell.handed_out, end, end)
    texts = (c.handed_out for c in draft.cells[::-1] if (c.kind, c.role) == ("markdown", "given"))
    question = DraftQuestion(key, points, cell.number, next(texts, ""), end - 1, end)
    question.answer = "code" if cell.kind == "code" else "text"
    question.placeholder = cell.handed_out
    return question
