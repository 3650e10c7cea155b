import json

import jupytext
import nbformat
import pytest

from grader.data.source.code import Cell
from grader.data.uploads import limits
from grader.text import decode
from tests.benchmarks.rosters import NAMES, rosters
from tests.intake.downloads import write
from tests.intake.samples import KIT, WORK, read, submit, text_of

FUNCTION = "def softmax(x):\n    return x * SCALE"
KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
MARIMO = """import marimo

__generated_with = "0.16.3"
app = marimo.App(width="medium")

with app.setup:
    import math


@app.cell(hide_code=True)
def _(
    SCALE,
    half,
):
    _offset = SCALE * half()

    def softmax(x):
        return x + _offset
    return (softmax,)


@app.cell
def _():
    _offset = 100
    SCALE = math.floor(4.5)
    return (SCALE,)


@app.function
def half():
    return 0.5


@app.cell
def _(softmax):
    _offset = 1000
    return


if __name__ == "__main__":
    app.run()
"""


def run(submission):
    names = {}
    for cell in submission.code.main.cells:
        exec(cell.text, names)
    return names


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_unicode_is_never_overruled(encoding):
    texts = [text for _, _, size, text in rosters() if size == 1][::10]
    for text in (*texts, "name\nPäivi Määttä\n", "β1 = 0.9\n", "a +AGE- b ~{<:~}\n"):
        assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("language", NAMES)
def test_names_in_the_encoding_of_their_windows(language):
    encoding, first, second = NAMES[language]
    space = "" if language in ("Korean", "Chinese", "Taiwanese") else " "
    names = [a + space + b for a in first.split() for b in second.split()]
    text = "student,name\n" + "s1,Ann Smith\n" * 200 + "".join(f"s2,{name}\n" for name in names)
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('# coding: shift_jis\nx = "予測機能"\n', "shift_jis"),  # ends in a backslash's byte
        ("#!/usr/bin/python\n# -*- coding: iso-8859-2 -*-\nx = 'ő'\n", "iso-8859-2"),
        ("# coding: iso2022_jp\nx = '予測'\n", "iso2022_jp"),
        ("β1 = 0.9\n", "utf-8"),
        ("β1 = 0.9\n", "utf-16-le"),
        ("# coding: utf-8\n# 손실을 계산한다\n", "cp949"),  # an editor kept the comment
        ("# coding: ascii\nβ1 = 0.9\n", "utf-8"),
        *((f"# coding: {name}\nx = 1\n", "ascii") for name in ("nonsense", "zlib", "punycode")),
    ],
)
def test_a_scripts_encoding(tmp_path, text, encoding):
    assert text_of(submit(tmp_path, {"softmax.py": text.encode(encoding)})) == text


@pytest.mark.parametrize(
    ("name", "form"),
    [
        *(("softmax.md", form) for form in ("md", "md:myst")),
        ("softmax.Rmd", "Rmd"),
        *(("softmax.py", f"py:{form}") for form in ("percent", "light", "nomarker")),
    ],
)
def test_jupytext_notebooks_keep_their_lines(tmp_path, name, form):
    cells = [
        nbformat.v4.new_markdown_cell("# Softmax\n\n```python\nraise ValueError\n```"),
        nbformat.v4.new_code_cell("%%time\nSCALE = 2", metadata={"tags": ["slow"]}),
        nbformat.v4.new_code_cell(FUNCTION),
        nbformat.v4.new_code_cell("%%bash\necho hello"),
        nbformat.v4.new_raw_cell("SCALE = 3"),
    ]
    text = jupytext.writes(nbformat.v4.new_notebook(cells=cells, metadata=KERNEL), form)
    submission = submit(tmp_path, {**KIT, name: text})
    assert submission.code.main.path == name
    assert run(submission)["softmax"](5) == 10
    line = text.split("\n").index("    return x * SCALE")
    assert text_of(submission).split("\n")[line] == "    return x * SCALE"


@pytest.mark.parametrize("label", ["python", "{python}", "{.python .marimo}", "python {.marimo}"])
def test_markdown_without_a_header(tmp_path, label):
    blocks = [(label, FUNCTION), (label, "SCALE = 2"), (label, "#| eval: false\nSCALE = 3")]
    blocks += [("", "output"), ("pycon", ">>> 1")]
    text = "".join(f"Words.\r\n```{kind}\r\n{code}\r\n```\r\n" for kind, code in blocks)
    assert run(submit(tmp_path, {"answer.qmd": text}))["softmax"](5) == 10


@pytest.mark.parametrize("name", ["README.md", "handout.md", "Handout (1).md"])
def test_instructions_are_never_the_answer(tmp_path, name):
    submission = submit(tmp_path, {**KIT, name: f"```python\n{WORK}```\n"})
    assert (submission.code.main.path, submission.notes) == ("softmax.py", ())


def test_a_markdown_notebook_named_alone(tmp_path):
    write(tmp_path, {"s1.md": f"---\njupyter:\n  jupytext:\n---\n```python\n{WORK}```\n"})
    assert text_of(read(tmp_path / "s1.md")["s1"]).strip() == WORK.strip()


def test_markdown_past_the_limit(tmp_path):
    text = "---\njupyter:\n---" + "\n" * (limits.CELLS + 1)
    write(tmp_path, {"s1.md": text})
    assert "20,000 lines" in read(tmp_path / "s1.md")["s1"].problem


def test_marimo_cells_run_after_what_they_need_and_keep_their_private_names(tmp_path):
    submission = submit(tmp_path, {"softmax.py": MARIMO})
    assert run(submission)["softmax"](1) == 3
    [cell] = (cell for cell in submission.code.main.cells if "def softmax" in cell.text)
    assert (cell.number, cell.text.split("\n")[2]) == (2, "def softmax(x):")


def test_a_marimo_cell_that_does_not_parse_is_kept_for_the_student_to_hear_of(tmp_path):
    broken = 'app._unparsable_cell(\n    r"""\n    def loss(x:\n    """,\n    name="_"\n)\n\n\n'
    text = MARIMO.replace("@app.function", broken + "@app.function")
    assert Cell("def loss(x:", 4) in submit(tmp_path, {"softmax.py": text}).code.main.cells


@pytest.mark.parametrize("lines", [FUNCTION, FUNCTION.splitlines(), FUNCTION.splitlines(True)])
def test_version_3_notebooks(tmp_path, lines):
    cells = [{"cell_type": "heading", "source": ["Title"]}, {"cell_type": "code", "input": lines}]
    text = json.dumps({"nbformat": 3, "worksheets": [{"cells": cells}]})
    assert submit(tmp_path, {"softmax.ipynb": text}).code.main.cells == (Cell(FUNCTION, 2),)


def test_other_cells_are_kept_only_if_they_may_hold_an_answer(tmp_path):
    found = [("markdown", "Words"), ("markdown", FUNCTION), ("raw", "class A: 1"), ("code", "x")]
    text = json.dumps({"cells": [{"cell_type": kind, "source": code} for kind, code in found]})
    assert submit(tmp_path, {"softmax.ipynb": text}).code.main.cells == (
        Cell(FUNCTION, 2, "markdown"),
        Cell("class A: 1", 3, "raw"),
        Cell("x", 4),
    )
