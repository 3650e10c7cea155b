from pathlib import Path

import pytest

from grader.data.source.code import Cell
from grader.worker.runtime.program import Program
from tests.runtime.programs import failure, notebook, script, whole


def outline(text, name="f"):
    return Program(script(text), {"numpy"}, Path()).outline((name,))


def outline_of(body, top=""):
    return outline(f"import numpy as np\n{top}\ndef f(x):\n    {body}\n")


@pytest.mark.parametrize(
    ("body", "top", "self_contained"),
    [
        ("x[0] -= np.max(x.T); return x", "import os\nT = [np.seterr(all='raise')]", True),
        ("with np.errstate(all='ignore'): return 1 / x", "", True),
        ("return C(x)", "class C:\n    def __init__(self, x): self.x = x", True),
        ("return exp(x)", "from numpy import *\nfrom turtle import Pen", True),
        ("return g(x)", "EPS: float = 1e-8\ndef g(x: np.ndarray) -> float: return x + EPS", True),
        ("return T[0]", "T = [1]", False),
        ("return K", "K = 1\ndef setup():\n    global K\n    K = 2", False),
        ("return K", "K = 1\nexec(text)", False),
        ("return x", "f.__code__ = g.__code__", False),
        ("np.exp = x", "", False),
        ("del np.exp", "", False),
        ("return g()", "def g(): np.seterr(all='raise')", False),
        ("return quiet()", "from numpy import seterr as quiet", False),
        ("import sys; return sys.argv", "", False),
        ("return np.__dict__", "", False),
        ("return np.old", "np.old = 1", False),
    ],
)
def test_self_contained(body, top, self_contained):
    assert outline_of(body, top).self_contained is self_contained


def test_stub():
    idle = ["pass", "...", "'Doc.'; return", "return None", "raise NotImplementedError('x')"]
    busy = ["return x", "return 0", "raise ValueError", "return np.exp(x)"]
    assert [body for body in idle + busy if outline_of(body).stub] == idle


def test_reads():
    top = "K = 1\nT = 2\ndef g(): return K"
    assert outline_of("return g(x.T, absent)", top).reads == {"g", "K", "absent"}


def test_excerpt():
    text = "def f(): pass\n\n@a\ndef f():\n    return 1\n\n# next\ndef g():\n  1\n\n# end\n"
    f, g, h = (outline(text, name).excerpt for name in "fgh")
    assert (f.start.line, f.text) == (3, "@a\ndef f():\n    return 1")
    assert (g.start.line, g.text) == (8, "def g():\n  1")
    assert h is None


@pytest.mark.parametrize("method", ["raise SystemExit", "return 5", "return '\\x1b' * 10**6"])
def test_odd_exceptions_are_described(method):
    text = f"class E(Exception):\n    def __str__(self): {method}\ndef f(): raise E"
    message, location = failure(script(text))
    assert message.startswith("E") and message.isprintable() and len(message) <= 500
    assert (location.line, location.function) == (3, "f")


def test_a_student_is_told_that_a_later_definition_won():
    (note,) = whole(notebook("def f(): return 7", "x = 1", "def f(): return 1")).notes
    assert "cell 3, line 1) replaces your earlier one (hw.ipynb, cell 1, line 1)" in note
    message, location = failure(notebook("def f(): return 7", "def f(): pass"))
    assert "Delete the stub" in message and location.cell == 2


def test_an_earlier_definition_that_is_still_used_is_not_called_replaced():
    assert not whole(script("def f(): return 7\nold = f\ndef f(): return old() + 1")).notes


@pytest.mark.parametrize("stub", ["", "def f(): pass"])
@pytest.mark.parametrize(
    ("cell", "kind"),
    [
        (Cell("Mine:\ndef f(): return 7", 2, "markdown"), "Markdown"),
        (Cell("\ndef f(): return 7", 2, "raw"), "raw"),
        (Cell("%%timeit\ndef f(): return 7", 2), "%%timeit"),
    ],
)
def test_an_answer_in_a_cell_that_defines_nothing_is_pointed_out(stub, cell, kind):
    message, location = failure(notebook(stub, cell))
    assert f"in a {kind} cell" in message
    assert (location.cell, location.line) == (2, 2)
