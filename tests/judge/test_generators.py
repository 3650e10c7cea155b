"""A generator is judged by what it yields."""

from tests.judge.forms import failing, opened

REFERENCE = """
    def batches(x, size):
        for start in range(0, len(x), size):
            yield x[start : start + size]
    def doubled(x):
        return [2 * each for each in x]
"""
CHECKS = """
    def inputs(d):
        return d.floats(d.size("N", least=3)), d.integer(1, 3)
    exercise = assignment.exercise("batches", inputs, large=30, skip=["long_axes"])
    assignment.exercise("doubled", lambda d: (d.floats(d.size("N")),), large=30)
    @exercise.sanity
    def through_a_handle(f):
        close(f.items(f.keep(np.arange(4), 2)), [[0, 1], [2, 3]])
"""


def test_generators(tmp_path):
    with opened(tmp_path, REFERENCE, CHECKS) as grader:
        for body, is_right in (
            ("return [x[n : n + size] for n in range(0, len(x), size)]", True),
            ("return (x[n : n + size] for n in range(0, len(x), size))", True),
            ("return (x[n : n + size] for n in range(0, len(x) - 1, size))", False),
            ("while True: yield x[:size]", False),
        ):
            result = grader.one("batches", f"def batches(x, size):\n    {body}")
            assert ("reference" not in failing(result)) == is_right, body
            assert (result.score == result.max_score) == is_right
        result = grader.one("doubled", "def doubled(x):\n    return (2 * each for each in x)")
        assert result.score == 0 and "generator" in result.checks[0].message
