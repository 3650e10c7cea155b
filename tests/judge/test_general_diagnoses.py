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
    for name, inputs in dict(centre=table, blend=pair, squash=table, both=model, parts=table).items():
        assignment.exercise(name, inputs)
"""
SLIPS = [
    ("centre(x)", "return 0.5 * right(x)", "always 1/2 times"),
    ("centre(x)", "return -right(x)", "opposite sign"),
    ("centre(x)", "return right(x) / x.shape[1]", "D times too small"),
    ("centre(x)", "return right(x).T", "transpose"),
    ("centre(x)", "return right(x).ravel()", "The values are right"),
    ("centre(x)", "return x - x.mean(axis=0)", "wrong axis"),
    ("centre(x)", "return x - x.mean()", "as one row"),
    ("centre(x)", "right(x)", "`return` missing"),
    ("centre(x)", "x -= x.mean(axis=1, keepdims=True); return x", "changes `x` in place"),
    ("centre(x)", "return right(x).squeeze()", "an axis has length 1"),
    ("centre(x)", "return right(x).astype('f4')", "float32"),
    ("blend(a, b, t=0.25)", "return right(a, b, t) * len(a)", "N times too large (N = "),
    ("blend(a, b, t=0.25)", "return right(a, b, t) + 1", "1 too high"),
    ("blend(a, b, t=0.25)", "return right(b, a, t)", "`a` and `b` trade places"),
    ("blend(a, b, t=0.25)", "return right(a, b)", "does not depend on `t`"),
    ("blend(a, b, t=0.5)", "return right(a, b, t)", "Keep the defaults"),
    ("blend(a, b, t=0.25)", "return (1 - t) * a**2 + t * b", "not yet combined"),
    ("squash(x)", "return np.log(1 + np.exp(x)) + (x == 0)", "values are extreme"),
    ("squash(x)", "return np.logaddexp(0, x)", "zeros or ties"),
    ("both(x, w, lam)", "return right(x, w, lam)[::-1]", "wrong order"),
    ("both(x, w, lam)", "return right(x, w, lam)[0], 3 * right(x, w, lam)[1]", "Only result[1] is wrong"),
    ("both(x, w, lam)", "return right(x, w, lam**2)", "right when `lam` is 0"),
    ("parts(x)", "return {'low': x.min(0), 'high': x.mean(0)}", "Only result['high'] is wrong"),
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
