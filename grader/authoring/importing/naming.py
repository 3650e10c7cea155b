"""Names a draft's exercises and questions for students, and finds the code that tests are given."""

import ast
import re

from grader.authoring.importing.draft import DraftExercise, DraftQuestion, ImportDraft, SourceCell
from grader.authoring.importing.target import ImportTarget
from grader.data.source.code import Code
from grader.data.source.modules import Modules
from grader.data.source.statements import Statement

_GENERATED = re.compile(r"cell[-_][0-9a-f]+|[0-9a-f-]{8,}")  # as nbgrader makes up an id


def as_word(key: str) -> str:
    name = re.sub(r"\W", "_", key, flags=re.ASCII)
    return name if name.isidentifier() else f"q{name}"


def add_names(draft: ImportDraft, target: ImportTarget) -> None:
    """Version 0.2 named a part by its id even where nbgrader had made that up."""
    earlier = target.earlier_notebook
    for part in draft.parts:
        name = as_word(part.key)
        if _GENERATED.fullmatch(part.key) and not (earlier and earlier.declares(name)):
            name = _readable(draft, part)
        part.name = target.name_for(part.key, name)


def _readable(draft: ImportDraft, part: DraftExercise | DraftQuestion) -> str:
    """An exercise is named after the nearest answer that it tests, if the handout shows that."""
    if isinstance(part, DraftQuestion):
        return f"question_{draft.questions.index(part) + 1}"
    above = draft.cells[: draft.cells.index(part.place)]
    shown = set(re.findall(r"\w+", " ".join(cell.handed_out for cell in above)))
    used = re.findall(r"\w+", " ".join(test.code for test in part.tests))
    for cell in (each for each in reversed(above) if each.role == "answer"):
        own = [each for each in statements_of(cell) if not each.is_import]
        for statement in sorted(own, key=lambda each: not each.is_definition):
            if name := next((n for n in used if n in statement.names.bound & shown), ""):
                return as_word(name)
    return f"exercise_{draft.exercises.index(part) + 1}"


def add_given_code(draft: ImportDraft) -> None:
    """The imports, functions and locked values that no answer defines, for the confirming run."""
    answers = (s for cell in draft.cells if cell.role == "answer" for s in statements_of(cell))
    students = {name for each in answers if not each.is_import for name in each.names.bound}
    places, seen, given = {each.place: each for each in draft.exercises}, set[str](), list[str]()
    for cell in draft.cells:
        if cell in places:
            places[cell].given, given = given, []
        for each in statements_of(cell, handed_out=True):
            is_own = each.is_import or (cell.role != "answer" and each.is_definition)
            is_own |= cell.role == "locked" and isinstance(each.node, ast.Assign)
            is_own &= not (isinstance(each.code, SyntaxError) or each.names.bound & students)
            if is_own and (text := each.text.strip()) not in seen:
                given.append(text)
                seen.add(text)


def statements_of(cell: SourceCell, handed_out: bool = False) -> list[Statement]:
    return (
        statements_in(cell.handed_out if handed_out else cell.text) if cell.kind == "code" else []
    )


def statements_in(code: str) -> list[Statement]:
    return list(Modules(Code.of_script("cell.py", code)).main.statements)
