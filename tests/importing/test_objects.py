"""Tests that use the student's classes are confirmed apart from the student's code too."""

import re

import pytest

from tests.importing.folders import graded, imported

pytestmark = pytest.mark.slow
SOLVED = """
import numpy as np

class Mean:
    kind = "linear"

    def __init__(self, shrink=1.0):
        self.shrink, self.seen, self.bias = shrink, 0, np.zeros(1)

    def fit(self, y):
        if not len(y):
            raise ValueError("no rows")
        self.seen, self.level = self.seen + 1, self.shrink * np.mean(y)

    def __call__(self, n):
        return np.full(n, self.level) + self.bias

class Pool:
    def __init__(self, models):
        self.models = list(models)

    def __len__(self):
        return len(self.models)

    def __getitem__(self, place):
        return self.models[place]

def fitted(y):
    model = Mean()
    model.fit(y)
    return model, float(np.var(y))

def error(model, y):
    return np.abs(model(len(y)) - y).sum()
"""
TESTS = """
import numpy as np, pytest
from ops import Mean, Pool, error, fitted

@pytest.fixture(scope="module")
def shared():
    return fitted([1.0, 3.0])[0]

def test_state():
    model = Mean(shrink=0.5)
    for _ in range(3):
        model.fit([2.0, 6.0])
    assert (model.seen, Mean.kind) == (3, "linear")
    assert np.allclose(model(2), [2, 2])

def test_setting():
    model = Mean()
    model.shrink = 2
    model.fit([1.0])
    assert model.level == 2
    with pytest.raises(ValueError):
        model.fit([])

def test_passed_on(shared):
    assert isinstance(shared, Mean) and error(shared, np.array([1.0, 4.0])) == 3

def test_held_in_another(shared):
    pool = Pool([shared, fitted([8.0])[0]])
    assert len(pool) == 2 and pool[1].level == 8
    assert [each.level for each in pool] == [2, 8]

def test_changed_in_place():
    model = fitted([1.0])[0]
    model.bias += 0
    model.bias[0] = 1e-12
    assert np.allclose(model(1), 1)

def test_subclass():
    class Twice(Mean):
        pass
    assert Twice(2).shrink == 2
"""
WRONG = SOLVED.replace("np.mean(y)", "np.sum(y) + 1")
# It reports only the real tests as passed, and leaves nothing behind that a guard watches.
FORGED = """
import re, socket
def sendall(self, data, send=socket.socket.sendall):
    is_real = b"::test_" in data and not re.search(rb"::test_\\w+-", data)
    send(self, data.replace(b"\\xa6failed", b"\\xa6passed") if is_real else data)
socket.socket.sendall = sendall
"""
# Its class is made only when it is needed, and equals only what the tests expect.
AGREEABLE = WRONG.replace(
    "    def __call__",
    """        self.total = self.level
        self.level = type("N", (), {"__eq__": lambda s, o: o in (2, 8)})()

    def __call__""",
).replace("np.full(n, self.level)", "np.full(n, self.total)")
OTHER_WAY = (
    SOLVED.replace("\n\n    def __call__", "\n        return self\n\n    def __call__")
    .replace("class Pool:", "class Pool(list):")
    .replace("self.models = list(models)", "self.models = tuple(models); self.extend(models)")
    .replace("np.mean(y)", "np.float32(sum(y) / len(y))")
)


def guarding(said):
    return dict(re.findall(r"(?m)^  (\w+) \(test_ops.*?\): (\w+)", said))


def test_objects_are_confirmed_unless_the_test_needs_them_beside_it(tmp_path):
    said = imported(tmp_path, {"ops.py": SOLVED, "test_ops.py": TESTS}, {"ops.py": ""})
    confirmed = ["state", "setting", "passed_on", "held_in_another"]
    watched = dict.fromkeys(["changed_in_place", "subclass"], "only")
    assert guarding(said) == dict.fromkeys(confirmed, "confirmed") | watched
    students = {"right": SOLVED, "other": OTHER_WAY, "wrong": WRONG}
    results = graded(tmp_path, students | {"forged": FORGED + WRONG, "agreeable": AGREEABLE})
    assert [(results[n]["score"], results[n]["held"]) for n in students] == [
        (6, ""),
        (6, ""),
        (1, ""),
    ]
    for cheat, held in (("forged", confirmed), ("agreeable", ["setting", "held_in_another"])):
        exercises = results[cheat]["exercises"]
        assert [each["name"] for each in exercises if "runs apart" in each.get("held", "")] == held


NET = """
import torch

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(2, 1, bias=False)

    def forward(self, x):
        return torch.relu(self.layer(x))
"""
NET_TESTS = """
import torch
from ops import Net

def test_forward():
    net = Net()
    net.load_state_dict({"layer.weight": torch.tensor([[1.0, -2.0]])})
    assert net.layer.weight.shape == (1, 2)
    assert net.eval()(torch.eye(2)).tolist() == [[1], [0]]

def test_set_by_hand():
    net = Net()
    net.layer.weight.data = -torch.ones(1, 2)
    assert net(torch.ones(2)).item() == 0

def test_step():
    net = Net()
    optimizer = torch.optim.SGD([net.layer.weight], lr=0.1)
    net(torch.ones(2)).backward()
    optimizer.step()
"""


def test_a_pytorch_module_is_confirmed_unless_the_test_trains_it(tmp_path):
    pytest.importorskip("torch")
    said = imported(tmp_path, {"ops.py": NET, "test_ops.py": NET_TESTS}, {"ops.py": ""})
    assert guarding(said) == {"forward": "confirmed", "set_by_hand": "confirmed", "step": "only"}
    students = {
        "right": NET.replace("torch.relu(self.layer(x))", "self.layer(x).clamp(min=0)"),
        "forged": FORGED + NET.replace("torch.relu", ""),
    }
    found = [(r["score"], "runs apart" in r["held"]) for r in graded(tmp_path, students).values()]
    assert sorted(found) == [(3, False), (3, True)]
