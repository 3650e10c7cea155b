"""Generated suites and honest answers get the verdicts that pytest itself gives them."""

import random
import re
import subprocess
import sys

import pytest

from tests.importing.folders import graded, imported, write

HEAD = """
import collections, typing, unittest, warnings
from unittest import mock
import numpy as np
"""
# For each name: the tests, then the answers. The first answer is right; any other may be.
PARTS = {
    "sigmoid": (
        [
            "with np.errstate(over='raise'):\n"
            "    assert ops.sigmoid(np.array([-@n@000.0]))[0] < 1e-9",
            "with warnings.catch_warnings():\n    warnings.simplefilter('error')\n"
            "    ops.sigmoid(np.array([-900.0 - @n@]))",
            "assert ops.sigmoid(np.array([@n@.0]))[0] == pytest.approx(1 / (1 + np.exp(-@n@)))",
        ],
        [
            "def sigmoid(z): return np.exp(-np.logaddexp(0, -z))",
            "def sigmoid(z): return 1 / (1 + np.exp(-z))",
            "def sigmoid(z): return (np.tanh(z / 2) + 1) / 2",
            "def sigmoid(z): return np.tanh(z)",
        ],
    ),
    "top": (
        [
            "a = np.ones(@n@ + 2)\nops.top(a)[0] = 9\nassert a[0] == 1",
            "assert list(ops.top(np.arange(@n@ + 2))) == [0, 1]",
            "assert len(ops.top(np.ones((1000, 784)))) == 2",
        ],
        [
            "def top(a): return a[:2].copy()",
            "def top(a): return a[:2]",
            "def top(a): return list(a[:2])",
            "def top(a): return a[:3]",
        ],
    ),
    "mean": (
        [
            "with mock.patch('numpy.mean') as m:\n    ops.mean([1.0, @n@])\nm.assert_not_called()",
            "with pytest.raises(ZeroDivisionError):\n    ops.mean([])",
            "x = np.random.default_rng(@n@).random(5)\n"
            "np.testing.assert_allclose(ops.mean(x), x.mean())",
        ],
        [
            "def mean(v): return sum(v) / len(v)",
            "def mean(v): return np.mean(v)",
            "def mean(v): return float(sum(each / len(v) for each in v))",
            "def mean(v): return sum(v)",
        ],
    ),
    "noise": (
        [
            "np.random.seed(@n@)\na = ops.noise(3)\nnp.random.seed(@n@)\n"
            "assert np.allclose(a, np.random.randn(3))",
            "np.random.seed(@n@)\nassert abs(np.std(ops.noise(4000)) - 1) < 0.1",
        ],
        [
            "def noise(n): return np.random.randn(n)",
            "def noise(n): return -np.random.standard_normal(n)",
            "def noise(n): return np.random.rand(n)",
        ],
    ),
    "grid": (
        ["g = ops.grid(@n@ + 1)\ng[0][0] = 1\nassert g[1][0] == 0", "assert ops.grid(1) == [[0]]"],
        ["def grid(n): return [[0] * n for _ in range(n)]", "def grid(n): return [[0] * n] * n"],
    ),
    "Vec": (
        ["assert ops.Vec(3 * @n@, 4 * @n@).norm() == 5 * @n@", "assert ops.Vec(1, @n@).y == @n@"],
        [
            "class Vec:\n    def __init__(s, x, y): s.x, s.y = x, y\n"
            "    def norm(s): return np.hypot(s.x, s.y)",
            "class Vec(typing.NamedTuple):\n    x: int\n    y: int\n"
            "    def norm(s): return (s.x**2 + s.y**2) ** 0.5",
            "Vec = collections.namedtuple('Vec', 'y x')",
        ],
    ),
    "save": (
        ["ops.save('out@n@.txt', @n@)\nassert open('out@n@.txt').read() == '@n@'"],
        [
            "def save(path, n):\n    with open(path, 'w') as f: f.write(str(n))",
            "def save(path, n): print(n)",
        ],
    ),
    "halve": (
        ["a = np.full(2, @n@.0)\nops.halve(a)\nassert a[0] == @n@ / 2"],
        [
            "def halve(a): a /= 2",
            "def halve(a): return a / 2",
            "def halve(a): a[:] = a * 0.5; return a",
        ],
    ),
    "evens": (
        ["assert list(ops.evens(@n@)) == list(range(0, 2 * @n@, 2))"],
        [
            "def evens(n): return [2 * k for k in range(n)]",
            "def evens(n): return (2 * k for k in range(n))",
            "def evens(n): return np.arange(n) * 2",
            "def evens(n): return range(n)",
        ],
    ),
}
FORMS = [
    "def test_@k@():\n@body@",
    "@pytest.mark.parametrize('_', ['a b', 2])\ndef test_@k@(_):\n@body@",
    "class Test@k@(unittest.TestCase):\n  def test_@k@(self):\n@body@",
    "class Test@k@(unittest.TestCase):\n  def test_@k@(self):\n   with self.subTest(1):\n@body@",
    "@pytest.fixture\ndef made@k@():\n@body@\ndef test_@k@(made@k@, tmp_path, capsys): pass",
    "@given(st.integers(0, 2))\ndef test_@k@(_):\n@body@",
]


def suite(rng):
    tests = [test for tests, _ in PARTS.values() for test in tests]
    texts = ["import ops, pytest\nfrom hypothesis import given, strategies as st" + HEAD]
    for k, test in enumerate(rng.sample(tests, len(tests))):
        body = re.sub("(?m)^", "    ", test.replace("@n@", str(rng.randint(1, 9))))
        texts.append(rng.choice(FORMS).replace("@k@", f"t{k}").replace("@body@", body))
    return "\n\n".join(texts) + "\n"


def failed_under_pytest(folder):
    command = [sys.executable, "-m", "pytest", "-q", "-rfE", "--tb=no", "-p", "no:cacheprovider"]
    said = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
    assert " passed" in said
    return set(re.findall(r"(?m)^(?:FAILED|ERROR|SUBFAIL).*?::test_(t\d+)", said))


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "size"), [(0, 2), (1, 8)])
def test_verdicts_equal_those_of_pytest(tmp_path, seed, size):
    rng = random.Random(seed)
    tests = {"test_ops.py": suite(rng)}
    right = HEAD + "\n".join(answers[0] for _, answers in PARTS.values())
    said = imported(tmp_path, {"ops.py": right, **tests}, {"ops.py": "", **tests})
    assert "Left out" not in said
    students = {
        f"s{n}": HEAD + "\n".join(rng.choice(answers) for _, answers in PARTS.values())
        for n in range(size)
    }
    for name, result in graded(tmp_path, students, "--no-lines").items():
        theirs = failed_under_pytest(write(tmp_path / name, {"ops.py": students[name], **tests}))
        ours = {each["name"] for each in result["exercises"] if each["status"] != "passed"}
        assert (ours, result["held"]) == (theirs, "")
        assert theirs
