"""Checks that keep results in the worker, and that reach other names than the exercise's own."""

import pytest

from tests.support.grading import Grader, write

REFERENCE = """
    RATE = 0.5
    def forward(x, w):
        return x @ w, (x, w)
    def backward(dout, cache):
        return dout @ cache[1].T
    class Mean:
        def __init__(self, total):
            self.total, self.count = total, 1
        def add(self, x):
            self.total, self.count = self.total + x, self.count + 1
            return self.total / self.count
    def output(x, w):
        return x @ w
"""
CHECKS = """
    from grader.author import Assignment, close

    assignment = Assignment("Handles")

    def inputs(d):
        x = d.floats(d.size("N"), d.size("D"))
        return x, d.floats(x.shape[1], 3)

    output = assignment.exercise("output", inputs)

    @output.sanity
    def cache(f, x, w):
        kept = f.named("forward")(x, w)
        close(f.value(f.named("backward")(kept[0], kept[1])), x @ w @ w.T)

    @output.sanity
    def attributes(f, x, w):
        mean = f.named("Mean")(f.keep(x, w))
        mean.count = 3
        close(f.value(mean.add(x @ w)), x @ w / 2)
        close(f.value(mean.count), 4)

    @output.sanity
    def variable(f):
        close(f.value(f.named("RATE")), 0.5)
"""


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    files = {"solutions/hw/reference.py": REFERENCE, "assignments/hw/checks.py": CHECKS}
    with Grader("hw", write(tmp_path_factory.mktemp("handles"), files)) as opened:
        yield opened


@pytest.mark.parametrize(
    ("code", "failing"),
    [
        ("", []),
        ("def forward(x, w): return x @ w, lambda d: d @ w.T\ndef backward(d, c): return c(d)", []),
        ("def backward(dout, cache): return -dout @ cache[1].T", ["cache"]),
        ("del backward", ["cache"]),
        ("Mean.add = lambda self, x: (self.total + x) / 2", ["attributes"]),
        ("RATE = 1", ["variable"]),
    ],
)
def test_objects_stay_in_the_worker(grader, code, failing):
    (result,) = grader.amended(code).exercises
    assert [check.name for check in result.checks if check.message] == failing
