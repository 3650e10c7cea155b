"""The handout and the notebook, both from `handout.md`.

A line `<!-- exercise: NAME -->` places an exercise, and `<!-- question: NAME -->` a question. Those
without one follow at the end.
"""

import re
from base64 import b64encode
from collections.abc import Iterator
from importlib.util import decode_source
from pathlib import PurePosixPath
from urllib.parse import unquote

from grader.authoring.release.examples import worked_examples
from grader.authoring.release.starter_files import HOW_TO, starter_files
from grader.authoring.release.stubs import Stubs, StubsWithStarterCode, stubs_of
from grader.data.source.notebooks import new_cell, write_notebook
from grader.data.source.set_up_cell import SET_UP
from grader.errors import AuthorError
from grader.exercises.course.loaded_assignment import LoadedAssignment

_MARKER = re.compile(r"^<!--\s*(?:exercise|question):\s*(\w+)\s*-->[ \t]*$", re.MULTILINE)
_IMAGE = re.compile(r"(!\[[^]]*\]\()([^()\s]+)")
_IMAGE_TYPES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".svg": "svg+xml"}
_HOW_TO = f"Run the next two cells first. Then you have these tools:\n\n{HOW_TO}"
_HAND_IN = (
    "## Hand in\n\n**Save the notebook**, and then run this. It checks everything from top to "
    "bottom, as grading will, and makes the zip to hand in."
)


def handout(loaded: LoadedAssignment) -> str:
    return "\n\n".join(prose for prose, _ in _sections(loaded)) + "\n"


def notebook(loaded: LoadedAssignment) -> str:
    assignment = loaded.assignment
    cells: list[tuple[str, str]] = []
    needs_set_up = bool(assignment.exercises)
    for prose, name in _sections(loaded):
        if name and needs_set_up:
            cells += _set_up(stubs_of(loaded))
            needs_set_up = False
        cells.append(("markdown", _with_images(prose, loaded)))
        if name in assignment.groups:
            cells.append(("code", f'check("{name}")'))
        elif name in assignment.exercises:
            cells += [("code", stubs_of(loaded).of(name)), ("code", f'check("{name}")')]
        elif name:
            cells += assignment.questions[name].cells(assignment.shares[name])[1:]
    experiment = loaded.folders.public / "experiment.py"
    if experiment.exists():
        cells.append(("code", _experiment(decode_source(experiment.read_bytes()), loaded.name)))
    if assignment.exercises:
        cells += [("markdown", _HAND_IN), ("code", "pack()")]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    return write_notebook({"cells": [new_cell(*cell) for cell in cells], "metadata": metadata})


def _set_up(stubs: Stubs | StubsWithStarterCode) -> list[tuple[str, str]]:
    rules = stubs.conventions.partition("\n")[2].strip()
    opening = f"{rules}\n\n{_HOW_TO}".strip()
    return [("markdown", opening), ("code", SET_UP), ("code", stubs.imports)]


def _sections(loaded: LoadedAssignment) -> Iterator[tuple[str, str]]:
    """Markdown, each with the exercise or question that it introduces, if any."""
    path = loaded.folders.public / "handout.md"
    text = path.read_text("utf-8-sig") if path.exists() else f"# {loaded.assignment.title}"
    pieces = _MARKER.split(text)
    exercises, points = loaded.assignment.exercises, loaded.assignment.shares
    placed = pieces[1::2]
    for name in placed:
        if placed.count(name) > 1 or not loaded.assignment.declares(name):
            last = max(marker.start() for marker in _MARKER.finditer(text) if marker[1] == name)
            line = text.count("\n", 0, last)
            fault = "placed twice" if placed.count(name) > 1 else "not an exercise or a question"
            raise AuthorError(f"{path}, line {line + 1}: {name} is {fault}.")
    for name in (name for name in points if name not in placed):
        pieces += [name, ""]
    for prose, name in zip(pieces[::2], [*pieces[1::2], ""]):
        if prose.strip():
            yield prose.strip(), ""
        if name in exercises:
            examples = worked_examples(loaded, exercises[name])
            shown = f"\n\nExample:\n\n```python\n{examples}\n```" if examples else ""
            worth = f"{points[name]:g} point{'s' * (points[name] != 1)}"
            yield f"**Exercise: `{name}`** ({worth}){shown}", name
        elif question := loaded.assignment.questions.get(name):
            yield question.cells(points[name])[0][1], name


def _with_images(prose: str, loaded: LoadedAssignment) -> str:
    """Embeds the assignment's own pictures, so that they show in a notebook uploaded alone."""

    def embed(link: re.Match[str]) -> str:
        name = PurePosixPath(unquote(link[2]))
        path = loaded.folders.files().get(f"assignments/{loaded.name}/{name}")
        kind = _IMAGE_TYPES.get(name.suffix.lower())
        if not (path and kind):
            return link[0]
        return f"{link[1]}data:image/{kind};base64,{b64encode(path.read_bytes()).decode()}"

    return _IMAGE.sub(embed, prose)


def _experiment(source: str, assignment: str) -> str:
    """In the notebook the student's functions are already defined, so their import goes."""
    own = rf"^from {re.escape(assignment)} import (\([^)]*\)|.*)\n"
    return re.sub(r"\n{4,}", "\n\n\n", re.sub(own, "", source, flags=re.MULTILINE)).strip()


def _module(loaded: LoadedAssignment) -> str:
    """The stubs, and then each question as comments, for those who hand in this file."""
    assignment = loaded.assignment
    parts = [stubs_of(loaded).module()] if assignment.exercises else []
    for name, question in assignment.questions.items():
        (_, heading), _, (_, closing) = question.cells(assignment.shares[name])
        parts.append(as_comment(f"{heading}\n\n{question.invitation}\n\n{closing}"))
    return "\n\n".join(parts)


def as_comment(text: str) -> str:
    return "".join(f"# {line}".rstrip() + "\n" for line in text.splitlines())


def generated_files(loaded: LoadedAssignment) -> dict[str, str]:
    """What `grade build` writes into the assignment's public folder."""
    if loaded.is_whole:
        return {}
    if starter := loaded.starter:
        starter.vet()
        if starter.reference.path.suffix != ".py":
            files = starter_files(loaded, starter).items()
            return {n: _with_images(t, loaded) if n.endswith(".ipynb") else t for n, t in files}
    return {f"{loaded.name}.py": _module(loaded), f"{loaded.name}.ipynb": notebook(loaded)}
