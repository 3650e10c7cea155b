"""Has Otter read a source notebook, or one that `otter assign` has made."""

import ast
import os
import re
from collections.abc import Iterator
from importlib import import_module
from itertools import groupby
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from grader.authoring.importing.draft import (
    STUDENTS_VERSION,
    DraftQuestion,
    DraftTest,
    ImportDraft,
    SourceCell,
)
from grader.authoring.importing.older_otter import has_older_questions, with_raw_cells
from grader.errors import UsageError
from grader.exercises.course.notebook_starter import without_solutions

_WRITE_HERE = "_Type your answer here, replacing this text._"
_QUESTION = re.compile(r"^\s*#\s+BEGIN\s+QUESTION", re.I | re.M)
_CHECK = re.compile(r"""\s*\w+\.check\(\s*["']([^"']+)["']\s*\)\s*""")
_CLIENT = re.compile(r"\botter\.Notebook\(|^\w+\.(check_all|export)\(", re.M)


def is_otter(cells: list[Any]) -> bool:
    return _is_source(cells) or any(_CLIENT.search(cell.source) for cell in cells)


def _is_source(cells: list[Any]) -> bool:
    marked = (c for c in cells if c.cell_type == "raw" or "```otter" in c.source)
    return any(_QUESTION.search(cell.source) for cell in marked) or has_older_questions(cells)


def read_otter(book: Any, path: Path) -> ImportDraft:
    draft = ImportDraft("Otter")
    settings = import_module("otter.assign.assignment").Assignment()
    settings.master, settings.lang = path, "python"
    book.cells = list(_labelled(book.cells))
    previous, is_source = Path.cwd(), _is_source(book.cells)
    os.chdir(path.parent)  # its settings name files from there
    try:
        book, tests = _assigned(book, settings) if is_source else (book, _tests(book))
    finally:
        os.chdir(previous)
    _configure(draft, settings)
    cells = list(_with_handout(book, settings))
    for _, group in groupby(cells, lambda pair: pair[0].metadata["asked_in"]):
        _add_cells(draft, list(group), tests)
    for cell in draft.cells:
        cell.is_solution = is_source and cell.role == "answer"
    if not (is_source or any(test.is_hidden for test in draft.tests)):
        draft.notes.append((0, STUDENTS_VERSION))
    for name, file in tests.items():  # Otter runs the rest at the end
        _add_exercise(draft, name, file, draft.cells[-1].number, False)
    return draft


def _labelled(cells: list[Any]) -> Iterator[Any]:
    """Notes in each cell its number and its question, which Otter's own steps would lose."""
    blocks = import_module("otter.assign.blocks")
    is_older = has_older_questions(cells)
    asked_in, question = 0, {}
    for number, whole in with_raw_cells(cells) if is_older else enumerate(cells, 1):
        for cell in blocks.extract_all_fenced_otter_cells([whole]) if whole.source.strip() else ():
            if blocks.is_block_boundary_cell(cell, blocks.BlockType.QUESTION):
                asked_in, question = asked_in + 1, blocks.get_cell_config(cell)
            elif blocks.is_block_boundary_cell(cell, blocks.BlockType.QUESTION, end=True):
                asked_in, question = asked_in + 1, {}
            own = {"number": number, "asked_in": asked_in, "question": question}
            cell.metadata = {**cell.metadata, **own}
            if cell.cell_type == "code":  # a warning is no part of the expected output
                cell.outputs = [each for each in cell.outputs if each.get("name") != "stderr"]
            yield cell
    if question:
        raise UsageError("The notebook ends with no # END QUESTION.")


def _assigned(book: Any, settings: Any) -> tuple[Any, dict[str, Any]]:
    """The notebook with its solutions and without its markers, and the tests by question."""
    manager = import_module("otter.assign.tests_manager").AssignmentTestsManager(settings)
    steps = import_module("otter.assign.notebook_transformer").NotebookTransformer
    made = steps(settings, manager).transform_notebook(book).transformed_nb
    settings.tests.files, written = False, SimpleNamespace()
    manager.write_tests(written, "")
    return made, {name: _test_file(name, each) for name, each in written.tests.items()}


def _tests(book: Any) -> dict[str, Any]:
    """Those that `otter assign` has put in the notebook, or in `tests/`."""
    found = dict(book.metadata.get("otter", {}).get("tests") or {})
    for path in sorted(Path("tests").glob("*.py")) if not found else ():
        space: dict[str, Any] = {}
        exec(text := path.read_text("utf-8"), space)
        found[path.stem] = space["test"] if isinstance(space.get("test"), dict) else text
    return {name: _test_file(name, each) for name, each in found.items()}


def _test_file(name: str, content: Any) -> Any:
    """Each case has its share of the points, and its code as `body`."""
    kinds = import_module("otter.test_files")
    if not isinstance(content, str):
        return kinds.OKTestFile.from_spec(content, name)
    file, nodes = kinds.ExceptionTestFile.from_string(content, name), ast.parse(content).body
    cases = [n for n in nodes if isinstance(n, ast.FunctionDef) and "@test_case" in ast.unparse(n)]
    own = re.compile(r"from otter|(OK_FORMAT|name|points|all_or_nothing) = ")
    helpers = [text for n in nodes if n not in cases and not own.match(text := ast.unparse(n))]
    for case in file.test_cases:
        node = next(n for n in cases if n.name == case.body.test_func.__name__)
        node.decorator_list = []
        case.body = "\n".join([*helpers, ast.unparse(node)])
    return file


def _configure(draft: ImportDraft, settings: Any) -> None:
    draft.public_files, draft.private_files = settings.files, settings.autograder_files
    draft.students_files = settings.student_files
    variable = getattr(settings.seed, "variable", None)
    seed = getattr(settings.seed, "autograder_value", None)
    seed = getattr(settings.generate, "seed", None) if seed is None else seed
    variable = variable or getattr(settings.generate, "seed_variable", None)
    if seed is not None:
        seeding = f'__import__("numpy").random.seed({seed}); __import__("random").seed({seed})'
        draft.each_cell = f"{variable} = {seed}" if variable else seeding
    unused = (n for n in ("points_possible", "score_threshold") if getattr(settings.generate, n, 0))
    for name in [*unused, *["plugins"] * bool(settings.plugins)]:
        draft.notes.append((0, f"Otter's setting `{name}` has no effect here."))


def _with_handout(book: Any, settings: Any) -> Iterator[tuple[Any, str | None]]:
    """The author's cells, each with the text that students get, if any."""
    solutions = import_module("otter.assign.solutions")
    book.cells = [cell for cell in book.cells if "number" in cell.metadata]
    for place, cell in enumerate(book.cells):
        cell.metadata["place"] = place
    blank = solutions.strip_solutions_and_output(settings, book)
    if variable := getattr(settings.seed, "variable", None):
        blank = solutions.overwrite_seed_vars(blank, variable, settings.seed.student_value)
    texts = {cell.metadata["place"]: cell.source for cell in blank.cells}
    for place, cell in enumerate(book.cells):
        text = texts.get(place)
        # Otter hands out a solution that is marked outside a solution block.
        yield cell, text and without_solutions(text, cell.cell_type)


def _add_cells(
    draft: ImportDraft, group: list[tuple[Any, str | None]], tests: dict[str, Any]
) -> None:
    """Those of one question, or those between two."""
    start, about = len(draft.cells), group[0][0].metadata
    question, number = about["question"], about["number"]
    for cell, text in group:
        own = SourceCell(cell.metadata["number"], cell.cell_type, cell.source, text or "")
        own.attachments = cell.get("attachments")
        if call := _CHECK.fullmatch(cell.source):
            if (name := Path(call[1]).stem) in tests and not question:
                _add_exercise(draft, name, tests.pop(name), own.number, True)
        elif not (own.kind == "code" and _CLIENT.search(cell.source) and _is_only_otter(own.text)):
            tags = cell.metadata.get("tags", ())
            is_answer = any(tag.startswith(("otter_assign", "otter_answer")) for tag in tags)
            is_answer &= "otter_include" not in tags
            own.role = "answer" if is_answer or own.text != own.handed_out else "given"
            draft.cells += (
                [own] if text is not None else _prompt(draft.cells[start:], own, question)
            )
        # Otter notes in a cell's metadata the tests that follow it with no `check`.
        for name in cell.metadata.get("otter", {}).get("tests", ()):
            _add_exercise(draft, name, tests.pop(name, None), own.number, False)
    name, end = str(question.get("name")), len(draft.cells)
    _add_exercise(draft, name, tests.pop(name, None), number, True)
    is_tested = any(each.key == name for each in draft.exercises)
    if question.get("manual"):
        points = 1 if is_tested or question.get("points") is None else question["points"]
        if is_tested:
            note = f"The points of {name} go to its tests. {name}_by_hand has 1 point more."
            draft.notes.append((number, note))
        key = f"{name}_by_hand" if is_tested else name
        _add_question(draft, DraftQuestion(key, float(points), number, "", start, end))
    elif question and not is_tested:
        draft.notes.append((number, f"{name} has no tests and is not manual: no points."))


def _is_only_otter(code: str) -> bool:
    lines = (line for line in code.split("\n") if line.strip()[:1] not in ("", "#"))
    return all(_CLIENT.search(line) or line.strip() == "import otter" for line in lines)


def _prompt(above: list[SourceCell], solution: SourceCell, question: Any) -> list[SourceCell]:
    """Stands for a written solution, unless the question has a place for its answer."""
    if not question.get("manual") or any(c.role == "answer" and c.kind != "code" for c in above):
        return []
    return [SourceCell(solution.number, "markdown", _WRITE_HERE, _WRITE_HERE, "answer")]


def _add_exercise(draft: ImportDraft, name: str, file: Any, number: int, is_called: bool) -> None:
    tests = [
        DraftTest(
            number,
            case.body.rstrip(),
            case.hidden,
            0 if file.all_or_nothing else case.points,
            {} if case.hidden else {"advice": case.failure_message},
        )
        for case in (file.test_cases if file else ())
    ]
    if tests:
        draft.add_exercise(name, file.possible, tests)
        draft.exercises[-1].is_called = is_called


def _add_question(draft: ImportDraft, question: DraftQuestion) -> None:
    """It comes with all its cells, of which the first are its text."""
    cells = draft.cells[question.first : question.end]
    asking = next((n for n, cell in enumerate(cells) if cell.role == "answer"), len(cells))
    prompt = "\n\n".join(cell.handed_out for cell in cells[:asking] if cell.kind == "markdown")
    question.prompt = re.sub(r"(?s)\s*<!--\s*(BEGIN|END) QUESTION.*?-->", "", prompt).strip()
    question.first += asking
    question.answer = "code" if any(cell.kind == "code" for cell in cells[asking:]) else "text"
    question.placeholder = cells[asking].handed_out if cells[asking:] else _WRITE_HERE
    # Otter's own handout has this comment, so one text ends the answer in both.
    question.until, closing = "END QUESTION", "<!-- END QUESTION -->"
    draft.cells.insert(question.end, SourceCell(question.cell, "markdown", closing, closing))
    draft.parts.append(question)
