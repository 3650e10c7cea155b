"""Answers that are values, results that are text, and exercises of authored checks alone."""

import struct

import pytest

from grader.authoring.release.slim import slimmed
from grader.data.results.model import Status
from grader.exercises.cases.cache import encode_plan
from tests.judge.forms import failing, opened, refusal, share, text_of

REFERENCE = """
    mean = 0.73125
    tiny = 3e-12
    count = 123456789012
    noise = 1e-17
    city = "Ouagadougou"
    choice = "b"
    table = np.array([[1.5, 8642.0], [np.nan, 4]])
    words = {"okapi", "quokka"}
    def constant(): return 9753.125
    def label(x): return {int(i): "up" if v > 0 else "down" for i, v in enumerate(x)}
    def find(x): return None if x[0] > 0 else int(x.argmin())
    def square(x):
        if x < 0: raise ValueError("negative")
        return x * x
    total = 4242.5
"""
CHECKS = """
    mean = assignment.value("mean", tolerance=1e-3)
    @mean.sanity
    def is_a_share(f):
        assert 0 <= f() <= 1, "A share lies between 0 and 1."
    for name in ("tiny", "count", "city", "table", "words"):
        assignment.value(name)
    assignment.value("choice", options=["a", "b", "c"])
    assignment.exercise("constant", lambda d: ())

    label = assignment.exercise("label", lambda d: d.floats(d.size("N")))
    @label.sanity
    def reads_a_value(f):
        assert f.value(f.named("mean")) > 0
    assignment.exercise("find", lambda d: d.floats(d.size("N")))

    q1 = assignment.exercise("q1")
    @q1.sanity(points=1)
    def squares(f):
        close(f.value(f.named("square")(3)), 9)
    @q1.sanity(points=2)
    def refuses(f):
        with raises(ValueError):
            f.named("square")(-1)
    @q1.sanity(points=0)
    def positive(f):
        assert f.value(f.named("total")) > 0

    @assignment.exercise("square").sanity
    def by_its_own_name(f):
        close(f(x=2), 4)
"""
HIDDEN = """
    @checks.q1.sanity(points=5)
    def exact(f):
        close(f.value(f.named("total")), 4242.5)
"""
MISTAKES = """
    @mistake("mean", "That is the median.")
    def median(): return 0.615
"""
SECRETS = ["0.731", "3e-12", "Ouaga", "8642", "okapi", "9753", "4242"]


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    folder = tmp_path_factory.mktemp("values")
    with opened(folder, REFERENCE, CHECKS, hidden=HIDDEN, mistakes=MISTAKES) as both:
        yield both


def test_the_reference_earns_all(grader):
    assert grader.amended("").score == 100


@pytest.mark.parametrize(
    ("name", "code", "earned", "passes_in_kit"),
    [
        ("mean", "mean = np.float32(0.731)", 1, True),
        ("mean", "mean = 0.3656", 0, True),
        ("mean", "mean = 73.0", 0, False),
        ("mean", "mean = 'x'", 0, False),
        ("tiny", "tiny = 0", 0, True),
        ("count", "count = 123456789013", 0, True),
        ("city", "city = 'Lima'", 0, True),
        ("choice", "choice = 'a'", 0, True),
        ("choice", "choice = 'd'", 0, False),
        ("table", "table = table.tolist()", 1, True),
        ("table", "table = np.zeros((2, 2))", 0, True),
        ("words", "words = {'gnu'}", 0, True),
        ("constant", "def constant(): return 1.0", 0, True),
        ("constant", "def constant(): return 1 / 0", 0, False),
    ],
)
def test_a_value_is_judged_and_never_shown(grader, name, code, earned, passes_in_kit):
    graded, in_kit = grader.one(name, code), grader.one(name, code, kit=True)
    assert share(graded) == earned
    assert (in_kit.status is Status.PASSED) == passes_in_kit
    assert ("Only the form" in in_kit.message) == passes_in_kit
    graded.code = in_kit.code = None
    assert not [each for each in SECRETS if each in text_of(graded) + text_of(in_kit)]


def test_a_kit_is_the_same_whatever_the_answers(grader, tmp_path):
    other = REFERENCE
    for old, new in [("0.73125", "0.2"), ("Ouaga", "W"), ('"b"', '"c"'), ("8642.0", "1")]:
        other = other.replace(old, new)
    other = other.replace("9753.125", "1.0").replace("4242.5", "7").replace('"okapi", ', "")
    with opened(tmp_path, other, CHECKS) as second:
        assert encode_plan(slimmed(second.kit)) == encode_plan(slimmed(grader.kit))
    assert struct.pack("d", 0.615) not in encode_plan(grader.kit)


def test_a_known_wrong_value_is_named(grader):
    assert grader.one("mean", "mean = 0.615").diagnosis == "That is the median."


@pytest.mark.parametrize("kit", [False, True])
def test_a_placeholder_is_not_started(grader, kit):
    assert grader.one("mean", "mean = ...", kit).status is Status.NOT_STARTED


def test_strings_and_keys_are_compared(grader):
    result = grader.one("label", "def label(x): return {i: 'up' for i in range(len(x))}")
    assert share(result) < 0.5
    assert "Expected 'down' for `result[" in result.first_failure.message
    as_text = "_l = label\ndef label(x): return {str(k): v for k, v in _l(x).items()}"
    assert share(grader.one("label", as_text)) < 0.5
    result = grader.one("label", "def label(x): return str(x)")
    assert result.diagnosis == "Your result is a string, but a dict is expected."


def test_none_counts_where_the_reference_gives_it_at_times(grader):
    result = grader.one("find", "def find(x): return int(x.argmin())")
    assert share(result) <= 0.5
    assert "should return None" in result.diagnosis


@pytest.mark.parametrize(
    ("code", "failed", "earned"),
    [
        ("total = 1", ["exact"], 0.37),
        ("def square(x): return x * x", ["refuses"], 0.75),
        ("def square(x): return x * x if x > 0 else {}[x]", ["refuses"], 0.75),
        ("class No(ValueError): ...\ndef square(x):\n if x < 0: raise No\n return 9", [], 1),
        ("del square", ["squares", "refuses"], 0.62),
        ("import os\n_s = square\ndef square(x): return os._exit(0) if x > 0 else _s(x)",
         ["squares"], 0.87),
        ("total = 'many'", ["positive", "exact"], 0.37),
    ],
)  # fmt: skip
def test_each_check_earns_its_own_points(grader, code, failed, earned):
    result = grader.one("q1", code)
    assert failing(result) == failed
    assert share(result) == pytest.approx(earned, abs=0.011)
    assert "4242" not in text_of(result.checks)


def test_an_exercise_of_checks_alone_may_be_a_function(grader):
    assert share(grader.one("square", "def square(x): return x")) == 0
    stub = "def square(x): raise NotImplementedError"
    assert grader.one("square", stub).status is Status.NOT_STARTED


@pytest.mark.parametrize(
    ("checks", "words"),
    [
        ('assignment.value("choice", options=["x", "y"])', "not one of its options"),
        ('assignment.value("label")', "must be real numbers or strings"),
        ('assignment.value("noise")', "Round it"),
        ('assignment.value("absent")', "absent"),
        ('assignment.exercise("q1")', "needs inputs, or a check"),
        ('assignment.value("mean"); assignment.value("tiny", uses=["mean"])', "only calls"),
        (
            'assignment.exercise("constant", lambda d: ())\n'
            'assignment.exercise("find", lambda d: d.floats(3), uses=["constant"])',
            "would give its answer away",
        ),
    ],
)
def test_an_unusable_declaration_is_refused(tmp_path, checks, words):
    assert words in refusal(tmp_path, REFERENCE, checks)
