"""Reads an nbgrader source notebook, whose cells' metadata say what each is."""

import re
from typing import Any

from grader.authoring.importing.autotests import with_hashed_hidden
from grader.authoring.importing.draft import (
    Draft,
    DraftQuestion,
    DraftTest,
    SourceCell,
    as_solution,
    title_of,
)
from grader.data.source.cell_tests import Test
from grader.errors import UsageError
from grader.exercises.course.notebook_starter import WRITE_HERE

_HIDDEN = re.compile(r"^.*BEGIN HIDDEN TESTS.*\n((?:.*\n)*?).*END HIDDEN TESTS.*\n?", re.MULTILINE)
_SCHEME = re.compile(r"^.*BEGIN MARK SCHEME.*\n((?:.*\n)*?).*END MARK SCHEME.*\n?", re.MULTILINE)


def is_nbgrader(cells: list[Any]) -> bool:
    return any(cell.metadata.get("nbgrader", {}).get("grade_id") for cell in cells)


def read_nbgrader(cells: list[Any]) -> Draft:
    draft = Draft("nbgrader", tests_share_names=True)
    if any("checksum" in cell.metadata.get("nbgrader", {}) for cell in cells) and not any(
        "BEGIN SOLUTION" in cell.source for cell in cells
    ):
        raise UsageError(
            "This is a students' version. Import the notebook from nbgrader's source/."
        )
    for number, cell in enumerate(cells, 1):
        marks, kind = cell.metadata.get("nbgrader", {}), cell.cell_type
        cell.source = with_hashed_hidden(cell.source)
        text = _SCHEME.sub("", _HIDDEN.sub("", cell.source)).rstrip()
        if left := re.search("(BEGIN|END) (HIDDEN TESTS|MARK SCHEME)", text):
            raise UsageError(f"Cell {number}: {left[0]} has no partner.")
        if _SCHEME.search(cell.source):
            draft.notes.append((number, "Its mark scheme is left out. Write it as a rubric."))
        own = SourceCell(number, kind, text, attachments=cell.get("attachments"))
        draft.cells.append(own)
        if marks.get("solution") or "BEGIN SOLUTION" in text:
            own.role = "answer"
            own.text = text if "BEGIN SOLUTION" in text else as_solution(text, kind)
        is_test = marks.get("grade") and not marks.get("solution") and kind == "code"
        if not is_test and _HIDDEN.search(cell.source):
            draft.notes.append((number, "Its hidden tests are left out, as it is no test cell."))
        if not (marks.get("grade") or marks.get("task")):
            continue
        name = draft.name_for(marks.get("grade_id", f"cell_{number}"), number)
        points = float(marks.get("points") or 0)
        if is_test:
            own.role = "test"
            draft.add_exercise(name, points, _tests(number, cell.source, text))
        else:
            draft.parts.append(_question(draft, name, points))
    return draft


def _tests(number: int, whole: str, public: str) -> list[DraftTest]:
    tests = [DraftTest(number, Test(public), False, title=title_of(public))]
    if hidden := _HIDDEN.search(whole):
        # Hidden lines among public ones, or inside a block, make sense only with all the rest.
        stands_alone = not whole[hidden.end() :].strip() and not re.match(r"\n*[ \t]", hidden[1])
        code = hidden[1] if stands_alone else _HIDDEN.sub(r"\1", whole)
        tests.append(DraftTest(number, Test(code.rstrip()), True))
    return tests


def _question(draft: Draft, name: str, points: float) -> DraftQuestion:
    """A task has no cell for its answer, so that is whatever the student adds below it."""
    cell, end = draft.cells[-1], len(draft.cells)
    if cell.role != "answer":
        return DraftQuestion(name, points, cell.number, cell.text, "text", end, end)
    texts = (
        each.text for each in draft.cells[::-1] if (each.kind, each.role) == ("markdown", "given")
    )
    question = DraftQuestion(name, points, cell.number, next(texts, ""), "text", end - 1, end)
    question.answer = "code" if cell.kind == "code" else "text"
    question.placeholder = cell.handed_out() or WRITE_HERE
    return question
