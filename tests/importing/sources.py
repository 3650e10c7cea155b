"""Small source notebooks, and ways to import them and to grade edited copies."""

import json
import textwrap
from contextlib import closing, contextmanager
from types import SimpleNamespace

import nbformat
import pytest
from nbformat import v4

from grader.authoring.importing.importer import import_notebook
from grader.data.results.model import Identity
from grader.data.uploads.tree import File
from grader.exercises.cases.cache import plan_for
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.marking.pipeline.marking import GradingJob, RetryingJudge, Task
from grader.submissions.answer import read_submission
from tests.support.grading import write


def text(source):
    return v4.new_markdown_cell(source)


def raw(source):
    return v4.new_raw_cell(source)


def code(source, shows=None):
    outputs = [v4.new_output("execute_result", {"text/plain": shows})] if shows else []
    return v4.new_code_cell(textwrap.dedent(source).strip("\n"), outputs=outputs)


def graded(cell, name, **marks):
    cell.metadata["nbgrader"] = {"grade_id": name, **marks}
    return cell


def answer(source):
    return graded(code(source), f"answer-{len(source)}", solution=True)


def checked(name, source, points=1):
    return graded(code(source), name, grade=True, points=points)


def import_cells(folder, cells, files=None):
    pytest.importorskip("nbgrader" if any(cell.metadata for cell in cells) else "otter")
    write(folder, {"course/course.toml": "seed = 1", "course/assignments/.keep": ""})
    write(folder / "source", {"hw.ipynb": nbformat.writes(v4.new_notebook(cells=cells))})
    write(folder / "source", files or {})
    course = Course(folder / "course")
    summary, *notes = map(str.strip, import_notebook(folder / "source/hw.ipynb", "hw", course))
    return course, SimpleNamespace(summary=summary, notes=notes)


@contextmanager
def imported(folder, cells, files=None, edit=lambda course: None):
    """`mark(old=new, ...)` grades the source's own cells, with each text replaced."""
    course, report = import_cells(folder, cells, files)
    edit(course)
    loaded = LoadedAssignment(course.folders("hw"))
    with closing(RetryingJudge(GradingJob(loaded, plan_for(loaded, 1)))) as judge:

        def mark(*changes, handout=cells, ids=False):
            texts = [cell.source for cell in handout]
            for old, new in changes:
                assert any(old in each for each in texts), old
                texts = [each.replace(old, new) for each in texts]
            own = [{"cell_type": c.cell_type, "source": t} for t, c in zip(texts, handout)]
            for made, cell in zip(own, handout if ids else ()):
                made["metadata"] = cell.metadata
            file = File("hw.ipynb", lambda budget: json.dumps({"cells": own}).encode())
            submission = read_submission(file, loaded.spec, None)
            return judge.mark(Task(Identity("s"), submission))

        yield SimpleNamespace(course=course, report=report, loaded=loaded, mark=mark)


def unearned(result):
    """The exercises that lose points, and those that are held."""
    lost = [each.name for each in result.exercises if each.score < each.max_score]
    return lost, [each.name for each in result.exercises if each.held]
