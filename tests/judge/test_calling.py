"""Caches, arguments that change, keyword-only arguments, required errors and skipped checks."""

import numpy as np
import pytest

from grader.data.results.model import Status
from tests.judge.forms import failing, opened, refusal, share

REFERENCE = """
    def forward(x, w, b):
        return np.tanh(x @ w + b), (x, w, b)
    def backward(dout, cache):
        x, w, b = cache
        dz = dout * (1 - np.tanh(x @ w + b) ** 2)
        return dz @ w.T, x.T @ dz, dz.sum(0)
    def input_slope(x, w, b):
        out, cache = forward(x, w, b)
        return backward(np.ones_like(out), cache)[0]
    def centre(x, state):
        if state["mode"] not in ("train", "test"):
            raise ValueError("mode")
        if state["mode"] == "train":
            state["mean"] = 0.9 * state.get("mean", 0) + 0.1 * x.mean(0)
        return x - state["mean"]
    def descend(w, dw, *, rate=0.1):
        w -= rate * dw
        return w
"""
CHECKS = """
    def inputs(d):
        N, D, M = d.size("N"), d.size("D"), d.size("M")
        return d.floats(N, D), d.floats(D, M, scale=0.3), d.floats(M)
    def backward_inputs(d):
        x, w, b = inputs(d)
        return d.floats(len(x), len(b)), x, w, b
    assignment.exercise("forward", inputs, large=100)
    assignment.exercise("backward", backward_inputs, cache_from="forward", large=100).gradient()
    assignment.exercise("input_slope", inputs, uses=["backward"], large=100)

    def with_state(d):
        x = d.floats(d.size("N"), d.size("D"))
        return x, {"mode": d.choice(["train", "test"]), "mean": d.floats(x.shape[1])}
    centre = assignment.exercise("centre", with_state, changes=["state"], large=100)
    centre.example([[1], [3]], {"mode": "train", "mean": [0]}, gives=[[0.8], [2.8]])
    @centre.sanity
    def converges(f, x):
        state = {"mode": "train"}
        for _ in range(3):
            f(x, state)
        close(state["mean"], (1 - 0.9**3) * x.mean(0))
    @centre.edge
    def bad_mode(f, x, state):
        with raises(ValueError):
            f(x, {**state, "mode": "other"})

    def weights(d):
        N = d.size("N")
        return d.floats(N), d.floats(N), d.number(0.01, 1)
    assignment.exercise("descend", weights, may_change=["w"], skip=["long_axes", "result_form"])
"""
MISTAKES = """
    from . import reference
    @mistake("backward", "You leave out the slope of tanh.")
    def linear(dout, cache):
        return dout @ cache[1].T, cache[0].T @ dout, dout.sum(0)
"""
CLOSURE = """
def forward(x, w, b):
    out = np.tanh(x @ w + b)
    return out, lambda: (x, w, out)
def backward(dout, cache):
    x, w, out = cache()
    dz = dout * (1 - out**2)
    return dz @ w.T, x.T @ dz, dz.sum(0)
"""


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("calling"), REFERENCE, CHECKS, mistakes=MISTAKES) as both:
        yield both


def test_any_cache_will_do(grader):
    assert grader.amended("").score == grader.amended(CLOSURE).score == 100
    assert grader.one("backward", CLOSURE, kit=True).status is Status.PASSED


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [("* (1 - out**2)", "", "slope of tanh"), ("dz.sum(0)", "-dz.sum(0)", "sign")],
)
def test_a_wrong_backward_pass_is_diagnosed_and_costs_once(grader, old, new, words):
    code = CLOSURE.replace(old, new)
    forward, backward, slope, *_ = grader.amended(code).exercises
    assert share(forward) == share(slope) == 1 and share(backward) < 0.5
    assert "gradient" in failing(backward) and words in backward.diagnosis
    names = {"np": np}
    exec(code, names)
    assert len(eval(backward.first_failure.counterexample.call, names)) == 3


def test_a_backward_pass_keeps_its_marks_without_a_forward_pass(grader):
    result = grader.amended("def forward(x, w, b): raise NotImplementedError").exercises[1]
    assert share(result) == 1 and result.followed_through == ["forward"]


def test_the_references_cache_is_not_held_against_a_backward_pass(grader):
    result = grader.amended(CLOSURE.replace("np.tanh(", "np.sin(")).exercises[1]
    assert result.status is Status.FAILED and not result.followed_through


def test_a_forward_pass_must_return_a_cache(grader):
    result = grader.one("forward", "def forward(x, w, b): return np.tanh(x @ w + b)")
    assert share(result) == 0 and "then its cache" in result.first_failure.message


@pytest.mark.parametrize("kit", [False, True])
def test_a_required_change_is_judged(grader, kit):
    result = grader.one("centre", "_c = centre\ndef centre(x, s): return _c(x, dict(s))", kit)
    assert share(result) <= 0.5 and "leaves `state` as it was" in result.diagnosis
    assert "`state['mean']`" in result.first_failure.message
    assert "and then state is" in result.first_failure.counterexample.expected


@pytest.mark.parametrize(
    ("name", "code", "failed"),
    [
        ("centre", "_c = centre\ndef centre(x, s): x[:] = _c(x, s); return x", ["arguments_unchanged"]),
        ("centre", "_c = centre\ndef centre(x, s): return _c(x, s) if s['mode'] != 'other' else x", ["bad_mode"]),
        ("descend", "def descend(w, dw, *, rate=0.1): return w - rate * dw", []),
        ("descend", "def descend(w, dw, *, rate=0.1): dw *= rate; return w - dw", ["arguments_unchanged"]),
        ("descend", "def descend(w, dw, *, rate=0.2): return w - rate * dw", ["default_arguments"]),
    ],
)  # fmt: skip
def test_other_conduct(grader, name, code, failed):
    assert failing(grader.one(name, code)) == failed


def test_checks_can_be_skipped(grader):
    names = {check.name for check in grader.job.plan.exercises["descend"].checks}
    assert "zeros_and_ties" in names and not names & {"long_axes", "result_form"}


def test_a_keyword_is_named_in_the_call_to_paste(grader):
    result = grader.one("descend", "def descend(w, dw, *, rate=0.1): return w - dw")
    assert ", rate=" in result.first_failure.counterexample.call


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("", 'may_change=["w"]'),
        ('changes=["v"]', "has no argument v"),
        ('changes="w"', "takes a list"),
        ('changes=["w"], skip=["gradients"]', "skip takes some of"),
        ('changes=["w"], skip=["reference", "default_arguments"]', "a check of your own"),
    ],
)
def test_an_unusable_declaration_is_refused(tmp_path, options, words):
    checks = f'assignment.exercise("descend", lambda d: (d.floats(3), d.floats(3)), {options})'
    assert words in refusal(tmp_path, REFERENCE, checks)


def test_slowness_on_long_axes_alone_costs_nothing(tmp_path):
    checks = """
        assignment.limits = type(assignment.limits)(cpu=0.2)
        assignment.exercise("total", lambda d: d.floats(d.size("N"), d.size("D")))
    """
    slow = "def total(x):\n while {}: pass\n return x.sum()"
    with opened(tmp_path, "def total(x): return x.sum()", checks) as grader:
        assert share(grader.one("total", slow.format("max(x.shape) > 200"))) == 1
        assert grader.one("total", slow.format("not x.any()")).status is Status.TIMED_OUT


def test_a_class_takes_keywords(tmp_path):
    reference = """
        class Scale:
            def __init__(self, *, by): self.by = by
            def apply(self, x): return self.by * x
    """
    checks = 'assignment.exercise("Scale", lambda d: (d.number(2, 3), step("apply", d.floats(3))))'
    with opened(tmp_path, reference, checks) as grader:
        assert share(grader.one("Scale")) == 1
        assert share(grader.one("Scale", "Scale.apply = lambda self, x: x")) < 0.5


def test_a_function_may_only_change_its_argument(tmp_path):
    checks = 'assignment.exercise("double", lambda d: d.floats(d.size("N")), changes=["x"])'
    with opened(tmp_path, "def double(x): x *= 2", checks) as grader:
        assert share(grader.one("double", "def double(x): x += x; return x")) == 1
        assert share(grader.one("double", "def double(x): return 2 * x")) < 0.2
