"""Writes a draft as the files of an assignment."""

import json
import textwrap
from importlib import import_module
from typing import Any

from grader.authoring.importing.draft import Draft, DraftExercise, DraftQuestion, DraftTest

_WIDTH = 100
_INDENT = "    "


def checks_file(draft: Draft, title: str, options: dict[str, Any]) -> str:
    opening = _call("assignment = NotebookAssignment", title, each_cell=draft.each_cell, **options)
    blocks = [
        f'"""The public tests and the questions, imported from {draft.format}."""',
        "from grader.author import NotebookAssignment",
        opening,
    ]
    for part in draft.parts:
        blocks.append(_question(part) if isinstance(part, DraftQuestion) else _exercise(part))
    return "\n\n".join(filter(None, blocks)) + "\n"


def hidden_file(draft: Draft, report: list[str]) -> str:
    blocks = ['"""The hidden tests."""', "from .checks import assignment"]
    for exercise in draft.exercises:
        if tests := [test for test in exercise.kept if test.is_hidden]:
            lines = [f"exercise = assignment.tested[{_literal(exercise.name)}]"]
            blocks.append("\n".join(lines + [_test(test) for test in tests]))
    if report:
        lines = [line for each in report for line in textwrap.wrap(each, _WIDTH - 2)]
        blocks.append(_commented("\n".join(["What the import reported:", *lines])))
    for exercise in draft.exercises:
        for test in (each for each in exercise.tests if each.left_out):
            heading = f"Left out of {exercise.name} (cell {test.cell}):"
            blocks.append(_commented(f"{heading}\n{_test(test)}"))
    return "\n\n".join(blocks) + "\n"


def reference_file(draft: Draft) -> str:
    nb: Any = import_module("nbformat.v4")  # slow to import, and untyped
    cells = []
    for n, cell in enumerate((each for each in draft.cells if each.text.strip()), 1):
        extra = {"attachments": cell.attachments} if cell.attachments else {}
        cells.append(getattr(nb, f"new_{cell.kind}_cell")(cell.text, id=f"cell-{n}", **extra))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return f"{nb.writes(nb.new_notebook(cells=cells, metadata={'kernelspec': kernel}))}\n"


def _exercise(exercise: DraftExercise) -> str:
    if not (exercise.kept or exercise.given):
        return ""
    points = round(exercise.kept_points, 10)
    lines = [
        _call("exercise = assignment.tests", exercise.name, points=points, before=exercise.before)
    ]
    lines += [_call("exercise.given", "\n".join(exercise.given))] if exercise.given else []
    return "\n".join(lines + [_test(test) for test in exercise.kept if not test.is_hidden])


def _test(test: DraftTest) -> str:
    run = test.run
    options = {"title": test.title, "points": round(test.points, 10) or None, "advice": test.advice}
    names = {"reads": run.reads, "sets": run.sets, "trusts": run.trusts or ()}
    shows = {} if run.shows is None else {"shows": run.shows or " "}
    return _call("exercise.test", run.code, **shows, **options, **names)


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
    if not isinstance(value, str):
        return repr(int(value) if value == int(value) else value)
    quotes = next((each for each in ('"""', "'''") if each not in value), "")
    is_plain = value.replace("\n", "").replace("\t", "").isprintable()
    if as_block and quotes and is_plain and ("\n" in value or '"' in value or "\\" in value):
        body, prefix = textwrap.indent(value, _INDENT), "r" * ("\\" in value)
        return f"{prefix}{quotes}\n{body}\n{_INDENT}{quotes}"
    return json.dumps(value, ensure_ascii=False) if is_plain else ascii(value)


def _commented(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.splitlines())
