import ast
import json

import nbformat
import pytest

from grader.data.source.code import Location
from grader.reports.plain import Fact
from grader.reports.returning import notebook, script
from grader.reports.returning.sections import Letter, Section

HOSTILE = "x\rimport os\x0c\x00 ```\n```\n<script>alert(1)</script> ![](//e.test/a) coding: utf-7 β"


def letter(*places):
    facts = [Fact("Result", HOSTILE), Fact("Printed", HOSTILE, True)]
    return Letter(Section("Total", facts), [Section(HOSTILE, facts, [p]) for p in places])


SCRIPTS = [
    b"x = 1",
    b"#!/usr/bin/env python\n\nx = 1\n",
    b'"""One\nTwo"""\nx = """a\nb""" + \\\n  "c"\ny = (\n  1,  # one\n)\n',
    b"def f():\r\n\treturn 1\r\n",
    "# coding: shift_jis\nx = '予測'\n".encode("shift_jis"),
    "#!/bin/python\n# -*- coding: latin-1 -*-\nx = 'é'\n".encode("latin-1"),
    "x = '\u2028'\n\x0c\ny = f'''{x}\n'''\n".encode("utf-8-sig"),
    b"",
]


@pytest.mark.parametrize("source", SCRIPTS)
def test_a_script_is_the_same_program_on_the_same_lines(source):
    told = letter(*(Location("a.py", line) for line in range(1, 12)))
    once = script.annotated(source, "a.py", told)
    before, after = (ast.dump(ast.parse(code), include_attributes=True) for code in (source, once))
    assert before == after and "β" in once.decode()
    assert script.annotated(once, "a.py", told) == once


def test_a_pointer_stands_on_its_line_even_above_a_syntax_error():
    told = letter(Location("a.py", 2), Location("other.py", 3), Location("a.py", 1, 4, "z = 3"))
    lines = script.annotated(b"x = 1\ny = 2\nz = 3\nw = '''", "a.py", told).decode().split("\n")
    assert lines[:4] == [
        "x = 1  # <-- FEEDBACK is at the end of this file",
        "y = 2  # <-- FEEDBACK [1], at the end of this file",
        "z = 3  # <-- FEEDBACK [3], at the end of this file",
        "w = '''",
    ]


OUTPUT = {"output_type": "stream", "name": "stdout", "text": "1"}
CODE = {"cell_type": "code", "source": "x = 1", "metadata": {}, "outputs": [OUTPUT]}
OLD_OUTPUT = {"output_type": "stream", "stream": "stdout", "text": "1"}
OLD_CODE = {"cell_type": "code", "input": "x = 1", "language": "python", "outputs": [OLD_OUTPUT]}
NOTEBOOKS = {
    "no ids": {"cells": [CODE, CODE], "nbformat": 4, "nbformat_minor": 0, "metadata": {}},
    "one id twice": {"cells": [{**CODE, "id": "a"}] * 2},
    "unknown keys": {"cells": [{**CODE, "id": "?", "x": 1}, CODE], "metadata": {"kernelspec": 1}},
    "odd values": {"cells": [{**CODE, "metadata": {"x": [float("nan"), "\ud800"]}}, CODE]},
    "version 3": {"worksheets": [{"cells": [OLD_CODE] * 2}], "nbformat": 3, "metadata": {}},
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", NOTEBOOKS)
@pytest.mark.filterwarnings("error")
def test_a_notebook_comes_back_valid_with_its_code_and_outputs(name, encoding):
    content = json.dumps(NOTEBOOKS[name]).encode(encoding)
    once = notebook.annotated(content, "a.ipynb", letter(Location("a.ipynb", 1, 1)))
    book = json.loads(once, parse_constant=pytest.fail)
    nbformat.validate(book)
    assert [cell["cell_type"] for cell in book["cells"]] == ["markdown", "code"] * 2
    for cell in book["cells"][1::2]:
        assert (cell["source"], cell["outputs"]) == ("x = 1", [OUTPUT])
    twice = notebook.annotated(once, "a.ipynb", letter(Location("a.ipynb", 1, 2)))
    assert json.loads(twice) == book


def test_a_students_text_stays_text_in_markdown():
    from markdown_it import MarkdownIt

    cell = json.loads(notebook.annotated(b"", "a.ipynb", letter()))["cells"][0]
    page = MarkdownIt().render("".join(cell["source"]))
    assert page.count("&lt;script&gt;alert(1)") == 2
    assert "<script" not in page and "<img" not in page
