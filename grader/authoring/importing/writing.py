"""Writes a draft as the files of an assignment."""

import json
import textwrap
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from grader.authoring.importing.draft import DraftExercise, DraftQuestion, DraftTest, ImportDraft
from grader.exercises.course.notebook_starter import HANDED_OUT, without_solutions

NAMES = "lossgrade_names"  # in the reference's metadata: each part's name, by the source's own
_WIDTH = 100
_INDENT = "    "


def checks_file(draft: ImportDraft, title: str, options: Mapping[str, Any]) -> str:
    blocks = [
        f'"""The public tests and the questions, imported from {draft.tool}."""',
        "from grader.author import NotebookAssignment",
        _call("assignment = NotebookAssignment", title, tool=draft.tool, **options),
    ]
    locked = (cell for cell in draft.cells if cell.role == "locked" and cell.grade_id)
    blocks += [_call("assignment.locked", cell.grade_id, cell.handed_out) for cell in locked]
    for part in draft.parts:
        blocks.append(_question(part) if isinstance(part, DraftQuestion) else _exercise(part))
    return "\n\n".join(blocks) + "\n"


def hidden_file(draft: ImportDraft, report: list[str]) -> str:
    blocks = ['"""The hidden tests."""', "from .checks import assignment"]
    blocks += [_call("assignment.each_cell", draft.each_cell)] * bool(draft.each_cell)
    blocks += [_call("assignment.rubric", q.name, q.rubric) for q in draft.questions if q.rubric]
    for exercise in draft.exercises:
        if tests := [test for test in exercise.kept if test.is_hidden]:
            lines = [f"exercise = assignment.tested[{_literal(exercise.name)}]"]
            blocks.append("\n".join(lines + [_test(test) for test in tests]))
    if report:
        lines = [line for each in report for line in textwrap.wrap(each, _WIDTH - 2)]
        blocks.append("\n".join(f"# {line}" for line in ["What the import reported:", *lines]))
    return "\n\n".join(blocks) + "\n"


def reference_file(draft: ImportDraft) -> str:
    nb: Any = import_module("nbformat.v4")  # slow to import, and untyped
    cells = []
    for n, cell in enumerate((each for each in draft.cells if each.text.strip()), 1):
        extra = {"attachments": cell.attachments} if cell.attachments else {}
        made = getattr(nb, f"new_{cell.kind}_cell")(cell.text, id=f"cell-{n}", **extra)
        if cell.grade_id:
            made.metadata["nbgrader"] = {"grade_id": cell.grade_id}
        if _by_its_markers(cell.text, cell.kind) != cell.handed_out:
            made.metadata[HANDED_OUT] = cell.handed_out
        cells.append(made)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, NAMES: {part.key: part.name for part in draft.parts}}
    return f"{nb.writes(nb.new_notebook(cells=cells, metadata=metadata))}\n"


def _by_its_markers(text: str, kind: str) -> str | None:
    try:
        return without_solutions(text, kind)
    except ValueError:
        return None


def _exercise(exercise: DraftExercise) -> str:
    options = {"points": exercise.kept_points, "cell": exercise.key, "before": exercise.before}
    lines = [_call("exercise = assignment.tests", exercise.name, **options, hint=exercise.hint)]
    lines += [_call("exercise.given", "\n".join(exercise.given))] if exercise.given else []
    return "\n".join(lines + [_test(test) for test in exercise.kept if not test.is_hidden])


def _test(test: DraftTest) -> str:
    return _call("exercise.test", test.code, points=test.points or None, **test.options)


def _question(question: DraftQuestion) -> str:
    options = {name: getattr(question, name) for name in ("after", "until", "placeholder")}
    answer = "code" if question.answer == "code" else None
    head = "assignment.question", question.name, question.prompt
    return _call(*head, points=question.points, answer=answer, **options)


def _call(function: str, *args: Any, **keywords: Any) -> str:
    """Leaves out the keywords that are empty."""
    parts = [_literal(each, as_block=True) for each in args]
    parts += [f"{k}={_literal(v)}" for k, v in keywords.items() if v not in (None, "", (), [])]
    line = f"{function}({', '.join(parts)})"
    if len(line) <= _WIDTH and "\n" not in line:
        return line
    return f"{function}(\n" + "".join(f"{_INDENT}{part},\n" for part in parts) + ")"


def _literal(value: Any, as_block: bool = False) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, float):
        return f"{value:.12g}"
    if not isinstance(value, str):
        return repr(value)
    quotes = next((each for each in ('"""', "'''") if each not in value), "")
    is_plain = value.replace("\n", "").replace("\t", "").isprintable()
    body = textwrap.indent(value, _INDENT)
    is_exact = textwrap.dedent(body).rstrip() == value.rstrip()  # spaces may count in a test
    if as_block and quotes and is_plain and is_exact and set(value) & set('\n"\\'):
        return f"{'r' * (chr(92) in value)}{quotes}\n{body}\n{_INDENT}{quotes}"
    value = "\n" + value if as_block and value.startswith("\n") else value
    return json.dumps(value, ensure_ascii=False) if is_plain else ascii(value)
