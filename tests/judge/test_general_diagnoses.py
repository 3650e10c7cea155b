"""On an author's exercises with no catalogue of mistakes."""

import pytest

from tests.support.grading import write

REFERENCE = """
    import numpy as np
    def centre(x): return x - x.mean(axis=1, keepdims=True)
    def blend(a, b, t=0.25): return np.mean((1 - t) * a**2 + t * b)
    def squash(x): return np.logaddexp(0, x) + (x == 0)
    def both(x, w, lam): return np.sum(x @ w) + lam * np.sum(w**2), x.T @ x + lam * w @ w.T
    def parts(x): return {"low": x.min(axis=0), "high": x.max(axis=0)}
    def step(w, g, rate): return w - rate**2 * np.tanh(g)
    def pairwise(x): return np.column_stack([np.sin(x[:, 0]), x.sum(axis=1)])
"""
CHECKS = """
    from grader.author import Assignment
    assignment = Assignment("Patterns")
    def table(d): return d.floats(d.size("N"), d.size("D"), extreme=1000)
    def pair(d):
        N = d.size("N")
        return d.floats(N), d.floats(N), d.number(0.1, 0.9)
    def model(d):
        N, D = d.size("N"), d.size("D")
        return d.floats(N, D), d.floats(D, 2), d.number(0.1, 2, edges=[0])
    def moving(d):
        shape = d.shape()
        return d.floats(*shape), d.floats(*shape), d.number(0.1, 0.9)
    every = dict(centre=table, blend=pair, squash=table, both=model, parts=table, step=moving, pairwise=table)
    for name, inputs in every.items():
        assignment.exercise(name, inputs)
"""
SLIPS = [
    ("centre(x)", "return 0.5 * right(x)", "1/2 times what it should be"),
    ("centre(x)", "return -right(x)", "opposite sign"),
    ("centre(x)", "return right(x) / x.shape[1]", "D times too small"),
    ("centre(x)", "return right(x).T", "transpose"),
    ("centre(x)", "return right(x).ravel()", "The values are right"),
    ("centre(x)", "return x - x.mean(axis=0)", "wrong axis"),
    ("centre(x)", "return x - x.mean()", "as one row"),
    ("centre(x)", "right(x)", "a missing `return`"),
    ("centre(x)", "x -= x.mean(axis=1, keepdims=True); return x", "changes `x` in place"),
    ("centre(x)", "return right(x).squeeze()", "lacks an axis of length 1"),
    ("centre(x)", "return right(x).astype('f4')", "float32"),
    ("blend(a, b, t=0.25)", "return right(a, b, t) * len(a)", "N times too large (N = "),
    ("blend(a, b, t=0.25)", "return right(a, b, t) + 1", "too high by 1"),
    ("blend(a, b, t=0.25)", "return right(a, b)", "stayed the same when the checks changed `t`"),
    ("blend(a, b, t=0.5)", "return right(a, b, t)", "Keep the defaults"),
    ("blend(a, b, t=0.25)", "return (1 - t) * a**2 + t * b", "still have to combine"),
    ("squash(x)", "return np.log(1 + np.exp(x)) + (x == 0)", "far from 0, your result has inf"),
    ("squash(x)", "return np.logaddexp(0, x)", "where `x` contains a 0"),
    ("centre(x)", "return right(x).astype(int)", "after the decimal point"),
    ("centre(x)", "return (row for row in right(x))", "another kind of object"),
    ("centre(x)", "assert abs(x).max() < 500; return right(x)", "far from 0, your code raises an error"),
    ("both(x, w, lam)", "return right(x, w, lam)[::-1]", "wrong order"),
    ("both(x, w, lam)", "return right(x, w, lam)[0], 3 * right(x, w, lam)[1]", "Only `result[1]` is wrong"),
    ("both(x, w, lam)", "return right(x, w, lam**3 + lam)", "right in each check where `lam` is 0"),
    ("parts(x)", "return {'low': x.min(0), 'high': x.mean(0)}", "Only `result['high']` is wrong"),
    # factors, offsets and functions
    ("blend(a, b, t=0.25)", "return -right(a, b, t) * len(a)", "opposite sign. Apart from the sign, it is N times too large"),
    ("centre(x)", "return right(x) * len(x) / x.shape[1]", "`N / D` times"),
    ("centre(x)", "return right(x) / np.log(2)", "base 2"),
    ("blend(a, b, t=0.25)", "return round(right(a, b, t), 5)", "is rounded"),
    ("blend(a, b, t=0.25)", "return right(a, b, t + 1e-6)", "but not exact"),
    ("centre(x)", "return np.roll(right(x), 1)", "right values, but in the wrong order"),
    ("step(w, g, rate)", "return right(rate * w, g, rate)", "only the term with `w` is wrong. It is `rate` times"),
    # one term, region or line
    ("both(x, w, lam)", "return right(x, w, lam / len(x))", "term with `lam` is wrong. It is N times too small"),
    ("both(x, w, lam)", "return right(x, w, lam)[0], 2 * x.T @ x + lam * w @ w.T", "term with `lam` is right. The rest is 2 times"),
    ("both(x, w, lam)", "return -right(x, w, lam)[0], np.sin(right(x, w, lam)[1])", "`result[0]` has the opposite sign"),
    ("pairwise(x)", "return right(x) * [-1, 1]", "only in its first column"),
    ("centre(x)", "return right(x) / x.std(axis=0)", "same factor across each column"),
    # misread arguments and loops
    ("blend(a, b, t=0.25)", "return right(a, b, 1 - t)", "`1 - t` in place of `t`"),
    ("step(w, g, rate)", "return right(w, abs(g), rate)", "`abs(g)` in place of `g`"),
    ("blend(a, b, t=0.25)", "return right(a[:1], b[:1], t) / len(a)", "Only the first row counts"),
    ("blend(a, b, t=0.25)", "return right(a[:-1], b[:-1], t)", "The last row does not count"),
    ("centre(x, kept={})", "return kept.setdefault(x.shape, right(x))", "keeps something between calls"),
    # forms
    ("pairwise(x)", "return right(x).T", "shape (2, N), but an array of shape (N, 2) is expected"),
    ("centre(x)", "return right(x)[1:]", "shape (N - 1, D), but an array of shape (N, D) is expected. The first item is missing"),
    ("both(x, w, lam)", "return right(x, w, lam)[0]", "You return only the first part"),
    ("parts(x)", "return {'low': x.min(0), 'high': x.max(0, keepdims=True)}", "an extra axis of length 1"),
    # conditions and errors
    ("step(w, g, rate)", "return right(w, g, rate) if w.ndim == 1 else np.sin(w + g * rate)", "where `w` has more than one axis"),
    ("centre(x)", "return x - x.mean(axis=1)", "where N and D are different, your code raises an error. Two shapes"),
    ("both(x, w, lam)", "return right(x, w, lam)[0] + 0 / lam, right(x, w, lam)[1]", "where `lam` is 0, your code raises an error. You divide by zero"),
    ("both(x, w, lam)", "return x @ np.ones(99), 0", "matrix product"),
    ("squash(x)", "return max(0, x)", "one true or false value"),
    ("squash(x)", "import math; return math.exp(x)", "where one number is needed"),
    ("squash(x)", "return x ^ 2", "not a power"),
    ("squash(x)", "return x.sort()[0]", "is None"),
    ("squash(x)", "return x[len(x) / 2]", "other than an integer"),
    ("squash(x)", "return x.sum(axis=2)", "an axis that the array does not have"),
    ("squash(x)", "return x[len(x)]", "outside its axis"),
    ("squash(x)", "return np.zeros(*x.shape)", "A shape is one tuple"),
    ("squash(x)", "return np.concatenate([x, x[0]])", "pieces whose shapes"),
    ("squash(x)", "n, = x.shape", "unpack"),
    ("squash(x)", "y = np.zeros(x.shape, int); y += x", "float array first"),
    ("squash(x)", "return 0.5 * [x]", "a list or a tuple"),
    ("squash(x)", "return np.softplus(x)", "its module does not have"),
    ("squash(x)", "return x.exp()", "method or attribute"),
    ("squash(x)", "y += x", "before it has a value"),
    ("squash(x)", "return math.pi", "not defined"),
    ("squash(x)", "return x(1 - x)", "not a function"),
    ("squash(x)", "return x.size - x.max", "brackets missing"),
    ("squash()", "return 0", "wrong arguments"),
    ("squash(x)", "return {}['x']", "a key"),
    ("squash(x)", "import math; return math.log(0)", "does not accept"),
    ("squash(x)", "return x[:0].max()", "empty"),
    ("squash(x)", "return squash(x)", "calls itself"),
]  # fmt: skip


@pytest.fixture(scope="module")
def patterns(grader_for, tmp_path_factory):
    files = {"solutions/patterns/reference.py": REFERENCE, "assignments/patterns/checks.py": CHECKS}
    return grader_for("patterns", write(tmp_path_factory.mktemp("patterns"), files))


@pytest.mark.parametrize(("signature", "body", "diagnosis"), SLIPS)
def test_the_slip_is_named(patterns, signature, body, diagnosis):
    result = patterns.alone(signature.partition("(")[0], f"def {signature}: {body}")
    assert diagnosis in (result.diagnosis or "")


def test_what_fits_nothing_is_shown_and_grouped_but_not_guessed_at(patterns):
    first, same, other = (
        patterns.alone("centre", f"def centre(x): return {answer}")
        for answer in ("np.sin(x)", "np.cos(x - np.pi / 2)", "np.tanh(x)")
    )
    assert first.diagnosis is None and first.first_failure.counterexample.worst
    assert first.behaviour == same.behaviour != other.behaviour


@pytest.mark.parametrize(
    "answer",
    [
        "{'secret': x}",
        "type('secret', (), {})()",
        "np.zeros((0, 731))",
        "(x,) * 731",
        "right(x) * 0.731",
        "right(x) + 731",
        "getattr(x, 'secret')",
    ],
)
def test_a_diagnosis_repeats_nothing_that_the_code_chose(patterns, answer):
    diagnosis = patterns.alone("centre", f"def centre(x): return {answer}").diagnosis
    assert diagnosis and "secret" not in diagnosis and "731" not in diagnosis


@pytest.mark.parametrize(
    ("default", "scale", "diagnosis"),
    [("False", "1 - p", "Keep the defaults"), ("True", "1", "scales them up")],
)
def test_a_changed_default_is_told_from_the_mistake_that_it_mimics(
    grader_for, default, scale, diagnosis
):
    source = f"""
        def dropout(x, p, rng, training={default}):
            mask = (rng.random(x.shape) >= p) / ({scale}) if training else np.ones(x.shape)
            return x * mask, mask"""
    assert diagnosis in grader_for("regularizers").alone("dropout", source).diagnosis
