"""Writes the declarations of an imported assignment, and a notebook's reference."""

import json
import textwrap
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from grader.authoring.importing.declaring import TestFunction, function_of
from grader.authoring.importing.draft import (
    DraftExercise,
    DraftQuestion,
    DraftTest,
    ImportDraft,
    SourceCell,
)
from grader.exercises.course.notebook_starter import HANDED_OUT, without_solutions

_WIDTH = 100
_INDENT = "    "


def folder_files(
    head: Mapping[str, Any], suite: Mapping[str, Any], groups: list[TestFunction], failed: list[str]
) -> tuple[str, str]:
    """checks.py and hidden.py for a folder of tests. `head` has the options of `Assignment`."""
    public = ["from grader.author import Assignment, Pytest", "", _call("suite = Pytest", **suite)]
    options = (f"{name}={_literal(value)}" for name, value in head.items())
    public += [f"assignment = Assignment({', '.join(options)}, suite=suite)", ""]
    private = ["from .checks import assignment", ""]
    shown = {each.id: each.points for each in groups if not each.is_hidden}
    for each in groups:
        name, id = _literal(each.name), _literal(each.id)
        if each.is_hidden and not any(shown.values()):  # a kit must have an exercise
            public.append(f"assignment.tests({name}, points={each.points:g})")
            private.append(f"assignment.groups[{name}].test({id}, points=1)")
        else:
            line = f"assignment.tests({name}, {id}, points={each.points:g})"
            (private if each.is_hidden else public).append(line)
    for test in failed:
        line = f"assignment.suite.without += ({_literal(test)},)"
        (public if function_of(test) in shown else private).append(line)
    return "\n".join(public) + "\n", "\n".join(private) + "\n"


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


def reference_file(source: list[SourceCell]) -> str:
    nb: Any = import_module("nbformat.v4")  # slow to import, and untyped
    cells = []
    for n, cell in enumerate((each for each in source if each.text.strip()), 1):
        extra = {"attachments": cell.attachments} if cell.attachments else {}
        made = getattr(nb, f"new_{cell.kind}_cell")(cell.text, id=f"cell-{n}", **extra)
        if cell.grade_id:
            made.metadata["nbgrader"] = {"grade_id": cell.grade_id}
        if _by_its_markers(cell.text, cell.kind) != cell.handed_out:
            made.metadata[HANDED_OUT] = cell.handed_out
        cells.append(made)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return f"{nb.writes(nb.new_notebook(cells=cells, metadata={'kernelspec': kernel}))}\n"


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
