"""Each notebook, with the references filled in, runs top to bottom in a real kernel."""

import ast

import nbformat
import pytest
from nbclient import NotebookClient

from grader.exercises.course.layout import Course
from tests.support.grading import REPO, grade


def solved_notebook(name, kit):
    source = (REPO / "solutions" / name / "reference.py").read_text()
    parts = {
        getattr(n, "name", n.lineno): ast.get_source_segment(source, n)
        for n in ast.parse(source).body
    }
    book = nbformat.read(kit / f"{name}.ipynb", 4)
    stubs = [cell for cell in book.cells if "raise NotImplementedError" in cell.source]
    for cell in stubs:
        cell.source = parts.pop(ast.parse(cell.source).body[0].name)
    stubs[0].source = "\n\n".join([*parts.values(), stubs[0].source])
    return NotebookClient(book, resources={"metadata": {"path": kit}}).execute()


@pytest.mark.parametrize("name", Course.find().names)
@pytest.mark.slow
def test_it_passes_its_checks_and_draws_its_plot(name, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)  # a student's kernel draws inline
    grade("release", name, "--out", tmp_path)
    book = solved_notebook(name, tmp_path)
    checks = [
        cell.outputs[0].data["text/plain"]
        for cell in book.cells
        if cell.source.startswith('check("')
    ]
    assert checks and all("1 of 1 exercise passed" in text for text in checks)
    experiment, _, packing = book.cells[-3:]
    assert any("image/png" in output.get("data", {}) for output in experiment.outputs)
    assert f"{name}-hand-in.zip" in packing.outputs[0].text
