"""The grader's machine is imitated by taking names from this one's list."""

import sys

import pytest
from msgspec.structs import replace

from grader.data.results.model import Status
from grader.data.source.code import Cell, Code, Source
from grader.kits.student.versions import Versions, find_gaps
from tests.support.grading import REFERENCE

HERE = Versions.of_this_machine()
WITHOUT = {"amax", "ptp", "prod", "argmax", "hypot"}
OTHER = replace(
    HERE,
    numpy="9.0",
    names={owner: [n for n in names if n not in WITHOUT] for owner, names in HERE.names.items()},
    advice={"amax": "Use `np.max` instead."},
)


@pytest.fixture
def predict(check, checker, monkeypatch):
    monkeypatch.setattr(checker, "versions", OTHER)
    return lambda body: check(f"import numpy as np\n{body}", "predict").exercises[0]


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("def predict(s):\n    é = np.amax(s); return (-s).argmin(1)", "Use `np.max` instead."),
        ("import math as m\ndef predict(s): return (-s * m.hypot(1)).argmin(1)", "`math.hypot`"),
        ("def predict(s):\n    from numpy import argmax as a; return a(s, 1)", "`numpy.argmax`"),
        ("def predict(s):\n    return (s + 0).argmax(axis=1)", "`numpy.ndarray.argmax`"),
    ],
)
def test_a_name_that_grading_lacks_fails_here_too(predict, source, said):
    result = predict(source)
    assert (result.status, result.score) == (Status.FAILED, 0) and said in result.message
    assert (result.location.line, result.location.text) == (3, source.split("\n")[1])


@pytest.mark.parametrize(
    "source",
    [
        "def unused(): return np.amax\ndef predict(s): return (-s).argmin(1)",
        "try: np.amax\nexcept AttributeError: pass\ndef predict(s): return (-s).argmin(1)",
        "class Mine:\n    def argmax(self, s): return (-s).argmin(1)\n"
        "def predict(s): return Mine().argmax(s)",
    ],
)
def test_a_name_that_would_cost_nothing_is_let_be(predict, source):
    assert predict(source).status is Status.PASSED


def test_an_import_counts_in_later_cells_and_past_magics():
    cells = (Cell("%matplotlib inline\nimport numpy", 1), Cell("!ls\nnumpy.amax", 4))
    (gap,) = find_gaps(Code(Source("a.ipynb", cells)), OTHER)
    assert str(gap.location) == "a.ipynb, cell 4, line 2"


@pytest.mark.skipif(sys.version_info < (3, 11), reason="needs a Python newer than the grader's")
def test_newer_syntax_is_a_gap():
    older = replace(HERE, python=(3, 10))
    (gap,) = find_gaps(Code.of_script("a.py", "try: pass\nexcept* OSError: pass"), older)
    assert "Grading uses Python 3.10" in gap.message
    assert not find_gaps(Code.of_script("a.py", REFERENCE), older)


@pytest.mark.skipif(sys.version_info < (3, 12), reason="older Pythons refuse these themselves")
@pytest.mark.parametrize(
    ("text", "newer"),
    [
        ('f"{d["W"]}"', True),
        ('f"{f"{x}"}"', True),
        ('''f"{'a"b'}"''', True),
        (r"""f"{'\n'.join(x)}" """, True),
        ('f"{x +\n1}"', True),
        ('f"""{x # why\n}"""', True),
        ("""f"{d['W']:>{width}} \\" \\n" """, False),
        ('''f"""{d["W"] +\n1}"""''', False),
        ("""f"{f'{x}'}" """, False),
        ('f"a \\\nb {x}"', False),
    ],
)
def test_f_strings_that_python_3_11_cannot_read(text, newer):
    assert bool(find_gaps(Code.of_script("a.py", text), replace(HERE, python=(3, 11)))) == newer
