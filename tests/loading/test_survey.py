import pytest

from tests.loading.programs import failure, script


def survey(body, top=""):
    return script(f"import numpy as np\n{top}\ndef f(x):\n    {body}\n").survey("f")


@pytest.mark.parametrize(
    ("body", "top", "plain"),
    [
        ("x[0] -= np.max(x.T); return x", "import os\nnp.seterr(all='raise')", True),
        ("with np.errstate(all='ignore'): return 1 / x", "", True),
        ("return C(x)", "class C:\n    def __init__(self, x): self.x = x", True),
        ("return exp(x)", "from numpy import *\nfrom turtle import Pen", True),
        ("return g(x)", "EPS: float = 1e-8\ndef g(x: np.ndarray) -> float: return x + EPS", True),
        ("np.exp = x", "", False),
        ("del np.exp", "", False),
        ("return g()", "def g(): np.seterr(all='raise')", False),
        ("return quiet()", "from numpy import seterr as quiet", False),
        ("import sys; return sys.argv", "", False),
        ("return np.__dict__", "", False),
        ("return np.old", "np.old = 1", False),
    ],
)
def test_plain(body, top, plain):
    assert survey(body, top).plain is plain


@pytest.mark.parametrize(
    ("body", "top", "random"),
    [
        ("return np.exp(x)", "np.random.seed(0)\nimport random", False),
        ("return np.random.rand()", "", True),
        ("return draw()", "from numpy.random import normal as draw", True),
        ("return choice(x)", "from random import *", True),
    ],
)
def test_random(body, top, random):
    assert survey(body, top).random is random


def test_stub():
    idle = ["pass", "...", "'Doc.'; return", "return None", "raise NotImplementedError('x')"]
    busy = ["return x", "return 0", "raise ValueError", "return np.exp(x)"]
    assert [body for body in idle + busy if survey(body).stub] == idle


def test_reads():
    top = "K = 1\nT = 2\ndef g(): return K"
    assert survey("return len(g(x.T), absent)", top).reads == {"g", "K", "absent"}


def test_excerpt():
    program = script(
        "def f(): pass\n\n@a\ndef f():\n    return 1\n\n# next\ndef g():\n  1\n\n# end\n"
    )
    assert (program.excerpt("f").start.line, program.excerpt("g").start.line) == (3, 8)
    assert program.excerpt("f").text == "@a\ndef f():\n    return 1"
    assert program.excerpt("g").text == "def g():\n  1"
    assert program.excerpt("h") is None


@pytest.mark.parametrize("method", ["raise SystemExit", "return 5", "return '\\x1b' * 10**6"])
def test_describe_withstands_odd_exceptions(method):
    text = f"class E(Exception):\n    def __str__(self): {method}\ndef f(): raise E"
    message, location = failure(script(text))
    assert message.startswith("E") and message.isprintable() and len(message) <= 500
    assert (location.line, location.function) == (3, "f")
