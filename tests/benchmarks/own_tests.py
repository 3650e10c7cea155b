"""A class under `grade run`, and under pytest for each student.

`python -m tests.benchmarks.own_tests [STUDENTS]`. Both use every core. Pytest runs for a sample of
the class, and its time is scaled up.
"""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.timing import ours, timed
from tests.support.grading import write

SAMPLE = 20
NUMPY = """
import numpy as np

def softmax(z):
    e = np.exp(z - z.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)

def mse(y, t):
    return np.mean((y - t) ** 2)

def standardise(x):
    return (x - x.mean(axis=0)) / x.std(axis=0)
"""
NUMPY_TESTS = """
import numpy as np, pytest
from ops import mse, softmax, standardise

@pytest.fixture(params=range(10))
def x(request):
    return np.random.default_rng(request.param).normal(size=(4 + request.param, 3))

def test_softmax(x):
    np.testing.assert_allclose(softmax(x), np.exp(x) / np.exp(x).sum(1, keepdims=True))

def test_mse(x):
    assert mse(x, x[::-1]) == pytest.approx(((x - x[::-1]) ** 2).sum() / x.size)

def test_standardise(x):
    assert np.allclose(standardise(x).mean(0), 0) and np.allclose(standardise(x).std(0), 1)
"""
TORCH = """
import torch

class Net(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.one, self.two = torch.nn.Linear(3, width), torch.nn.Linear(width, 1)

    def forward(self, x):
        return self.two(torch.relu(self.one(x)))

def mse(y, t):
    return ((y - t) ** 2).mean()
"""
TORCH_TESTS = """
import pytest, torch
from ops import Net, mse

@pytest.mark.parametrize("seed", range(5))
def test_mse(seed):
    torch.manual_seed(seed)
    y, t = torch.randn(2, 8)
    torch.testing.assert_close(mse(y, t), torch.nn.functional.mse_loss(y, t))

@pytest.mark.parametrize("seed", range(5))
def test_trains(seed):
    torch.manual_seed(seed)
    net, x = Net(16), torch.randn(32, 3)
    optimizer, losses = torch.optim.SGD(net.parameters(), lr=0.1), []
    for _ in range(20):
        optimizer.zero_grad()
        losses.append(mse(net(x), x.sum(1, keepdim=True)))
        losses[-1].backward()
        optimizer.step()
    assert losses[-1] < losses[0] / 2
"""
COURSES = {"numpy, 30 tests": (NUMPY, NUMPY_TESTS), "PyTorch, 10 tests": (TORCH, TORCH_TESTS)}


def measure(root, right, tests, size):
    """Half of the students have one slip."""
    write(root / "source", {"ops.py": right, "test_ops.py": tests})
    write(root / "starter", {"ops.py": "", "test_ops.py": tests})
    for n in range(size):
        answer = right.replace("(y - t)", "(y + t)") if n % 2 else right
        write(root / f"class/s{n}", {"ops.py": f"{answer}# {n}\n", "test_ops.py": tests})
    ours("init", "course", "--empty", cwd=root)
    ours("import", "source", "--starter", "starter", "--name", "hw", "--course", "course", cwd=root)
    ours("run", "hw", "class/s0", "--course", "course", cwd=root)  # the plan is made once
    sample = min(SAMPLE, size)
    command = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload"]
    theirs = timed(*((command, root / f"class/s{n}") for n in range(sample)))
    assert sorted(set(theirs.statuses)) == [0, 1]
    yield "pytest", theirs.wall * size / sample, theirs.cpu * size / sample
    for options in (["--no-lines"], []):
        timing = ours("run", "hw", "class", "--course", "course", *options, cwd=root)
        yield " ".join(["grade run", *options]), timing.wall, timing.cpu


def main(size=200):
    print(f"| {size} students | command | seconds | CPU seconds | times as fast |\n{'|---' * 5}|")
    for name, (right, tests) in COURSES.items():
        with tempfile.TemporaryDirectory() as folder:
            rows = list(measure(Path(folder), right, tests, size))
        for command, wall, cpu in rows:
            print(f"| {name} | {command} | {wall:.1f} | {cpu:.1f} | {rows[0][1] / wall:.1f} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
