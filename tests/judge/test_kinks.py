"""At a kink, any slope is right unless the author declares one."""

from tests.judge.forms import failing, opened

REFERENCE = '''
    def relu(x):
        return np.maximum(x, 0)
    def unsaid(dout, x):
        """The backward pass of relu. Any subgradient is accepted at 0."""
        return dout * (x > 0)
    def said(dout, x):
        """0에서의 기울기는 0입니다."""
        return dout * (x > 0)
    def square(x):
        return x**2
    def smooth(dout, x):
        return 2 * dout * x
'''
CHECKS = """
    def inputs(d):
        N = d.size("N")
        return d.floats(N), d.floats(N)
    for name, of in (("unsaid", "relu"), ("said", "relu"), ("smooth", "square")):
        exercise = assignment.exercise(name, inputs, large=50, kinks=name == "said")
        exercise.gradient(of=of, upstream="dout", wrt="x")
"""


def test_only_a_stated_slope_is_required(tmp_path):
    with opened(tmp_path, REFERENCE, CHECKS) as grader:
        for name, slope, failed in (
            ("unsaid", "(x >= 0)", []),
            ("unsaid", "(np.sign(x) + 1) / 2", []),
            ("unsaid", "np.where((x == 0) & (dout != 0), np.nan, x > 0)", ["kinks"]),
            ("said", "(x >= 0)", ["zeros_and_ties"]),
            ("smooth", "np.where(x == 0, 1, 2 * x)", ["zeros_and_ties"]),
        ):
            result = grader.one(name, f"def {name}(dout, x):\n    return dout * {slope}")
            assert failing(result) == failed, slope
