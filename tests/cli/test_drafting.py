"""`grade new NAME --from reference.py`."""

import pytest

from grader.authoring.drafting.notation import passages, shapes_in
from tests.support.grading import grade, graded, write

REFERENCE = '''\
"""Small layers."""

import numpy as np


def hinge(scores, y, margin=1.0):
    """The mean multiclass hinge loss.

    Inputs:
    - scores: of shape (N, C)
    - y: of shape (N,), where 0 <= y[i] < C
    """
    gaps = np.maximum(scores - scores[np.arange(len(y)), y][:, None] + margin, 0)
    return gaps.sum() / len(y) - margin


def log_loss(X, y, w):
    """X is (N, D), y is (N,) and w is (D,)."""
    p = sigmoid(X @ w)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


def slope(X, y, w):
    """손실의 기울기."""
    return X.T @ (sigmoid(X @ w) - y) / len(y)


def sigmoid(z):
    """One over 1 + exp(-z)."""
    return 1 / (1 + np.exp(-z))


def dense_forward(x, w, settings):
    """A scaled product.

    Parameters
    ----------
    x : ndarray of shape (N, D)
    w : ndarray of shape (D, M)
    settings : dict
        - mode: 'loud' or 'soft'
    """
    gain = settings["gain"] if settings["mode"] == "loud" else settings.get("hush", 0.5)
    cache = x, w, gain
    return gain * x @ w, cache


def dense_backward(dout, cache):
    """The gradients of x and w."""
    x, w, gain = cache
    return gain * dout @ w.T, gain * x.T @ dout


class Average:
    """A running mean."""

    def __init__(self, decay=0.9):
        self.decay, self.mean = decay, 0

    def update(self, x):
        """Args:
        x (ndarray): shape [D]
        """
        self.mean = self.decay * self.mean + (1 - self.decay) * x
        return self.mean


def look_up(word, table):
    """word (str): a key of table."""
    return table[word.lower()]
'''
WRONG = {
    "hinge": ("+ margin, 0)", "+ 1, 0)"),
    "log_loss": ("-np.mean(y", "-np.sum(y"),
    "slope": ("- y) / len(y)", "- y) / len(w)"),
    "dense_forward": ('settings.get("hush", 0.5)', "0.5"),
    "dense_backward": ("gain * x.T", "x.T"),
    "Average": ("self.decay * self.mean + ", ""),
}


def draft(tmp_path, text, status=0):
    write(tmp_path, {"c/course.toml": "seed = 4", "c/assignments/.keep": "", "mine.py": text})
    options = ["--from", tmp_path / "mine.py", "--course", tmp_path / "c"]
    done = grade("new", "hw", *options, status=status)
    checks = tmp_path / "c/assignments/hw/checks.py"
    return done.stdout + done.stderr, checks.read_text("utf-8") if checks.exists() else None


@pytest.mark.parametrize(
    ("doc", "shape"),
    [
        ("- x: Data, of shape (N, 4H) where x[i, j] is one", ("N", "4 * H")),
        ("x : array-like, shape=[n_rows, n_columns]\n    The data.", ("n_rows", "n_columns")),
        ("x : array\n    A matrix (m x n).\ny : (k,)", ("m", "n")),
        ("Args:\n  x (ndarray (n,)): a vector\n  y (ndarray (k,)): another", ("n",)),
        ("x (float, optional): in [0, 1]\ny: (k,)", None),
        ("Shape:\n  - x: :math:`(*, 3, H, W)`", ("batch", "3", "H", "W")),
        ("x -- 입력, (n_x, m)", ("n_x", "m")),
        ("x -- of shape (input size, batch size)", ("input_size", "batch_size")),
        (":param x: boxes, Bx8x3", ("B", "8", "3")),
        ("Here y is (k,), and x is (N, d_1, ..., d_k).", ("N", "d_1", "d_k")),
        ("x: Float[Tensor, '*batch pos']", ("batch", "pos")),
    ],
)
def test_shapes_are_read_by_their_notation(doc, shape):
    assert next(iter(shapes_in(passages("x", doc, ["x", "y"]))), None) == shape


def test_a_draft_marks_right_and_wrong_answers_and_says_what_is_left(tmp_path):
    said, checks = draft(tmp_path, REFERENCE, status=1)
    for line in (
        "y = d.integers(N, below=C)",
        'ex.gradient(of="log_loss", wrt="w")',
        '"slope", log_loss_inputs, points=1, uses=["sigmoid"]',
        'cache_from="dense_forward"',
        "dout = d.floats(N, M)",
        "# TODO look_up",
    ):
        assert line in checks
    assert "To do, in look_up" in said and "Write a value for word" in said
    assert "follows through from sigmoid" in said and "Total: 7." in said
    assert "<!-- exercise: Average -->" in (tmp_path / "c/assignments/hw/handout.md").read_text()

    # This is right only for labels of 0 and 1.
    labels = "y * np.log(p) + (1 - y) * np.log(1 - p)", "np.log(np.where(y == 1, p, 1 - p))"
    edits = WRONG | {"right": labels}
    write(tmp_path, {f"in/{name}.py": REFERENCE.replace(*edit) for name, edit in edits.items()})
    marks = graded("hw", tmp_path / "in", "--course", tmp_path / "c", "--no-lines")
    assert marks["right"]["score"] == 7
    for name in WRONG:
        assert next(e["score"] for e in marks[name]["exercises"] if e["name"] == name) <= 0.5


@pytest.mark.slow
def test_a_module_gets_related_sizes_a_mask_and_a_gradient_check(tmp_path):
    pytest.importorskip("torch")
    _, checks = draft(
        tmp_path,
        '''
        import torch

        class Pool(torch.nn.Module):
            """Shape:
                - x: (B, T, width)
                - keep: (B, T)
            """
            def __init__(self, width: int, heads: int = 2):
                super().__init__()
                self.score, self.heads = torch.nn.Linear(width, heads), heads

            def forward(self, x, keep):
                weights = self.score(x).masked_fill(~keep[..., None], -torch.inf).softmax(1)
                return (weights[..., None] * x.unflatten(-1, (self.heads, -1))).sum(1)
        ''',
    )
    for line in 'width = heads * d.size("width")', "tensor(d.mask(B, T))", "ex.gradient()":
        assert line in checks


def test_example_calls_give_shapes_and_labels(tmp_path):
    text = '''
        import numpy as np

        def margins(X, y, w):
            """Each row's margin."""
            return y * (X @ w)

        if __name__ == "__main__":
            margins(np.ones((4, 3)), np.array([1, -1, 1, 1]), np.ones(3))
        '''
    checks = draft(tmp_path, text)[1]
    assert "X = d.floats(N4, N3)" in checks and "np.array([-1, 1])[" in checks


def test_two_labels_and_named_tuples_are_read_as_notation(tmp_path):
    text = '''
        def weighed(y, box):
            """y: (N,), 0 oder 1
            box: tuple (left, right)
            """
            return y * (box[1] - box[0])
        '''
    checks = draft(tmp_path, text)[1]
    assert "y = d.integers(N, below=2)" in checks and "box = (d.integer(1, 3), d." in checks


def test_kinds_follow_from_the_code_and_build_repeats_each_guess(tmp_path):
    text = '''
        import numpy as np

        def surprise(p, y):
            """p: (N, C)
            y is a numpy.ndarray of shape (N, C)
            """
            logs = np.log(p + 1e-9)
            return -np.sum(y * logs)

        def gain(grades, k):
            """grades: (N,) integers from 0 to 3
            k: 1 <= k <= N
            """
            return np.sum(2.0 ** grades[:k])

        def descend(w, slope, config=None):
            """w: (D,)"""
            config = config or {}
            return w - config.get("rate", 0.1) * slope(w) / np.sqrt(config.get("v", np.ones_like(w)))
        '''
    said, checks = draft(tmp_path, text)
    for line in (
        "y = np.eye(C)[d.integers(N, below=C)]",
        "p = d.uniform(N, C,",
        "grades = d.integers(N, below=3 + 1)",
        "k = d.integer(1, N)",
        "slope = formula(",
        "v = d.uniform(D,",
    ):
        assert line in checks
    question = "To check, in descend: May w hold any real numbers?"
    assert question in said and "To check, in surprise: `y = " in said
    write(tmp_path, {"c/assignments/hw/checks.py": checks.replace(f"# {question}", "")})
    said = grade("build", "hw", "--course", tmp_path / "c").stdout
    assert question not in said and "To check, in surprise: `y = " in said


@pytest.mark.slow
def test_a_window_fits_and_its_upstream_gradient_has_the_shape_of_the_result(tmp_path):
    text = '''
        import numpy as np

        def slide_forward(x, w):
            """x: (T,)
            w: (K,)
            """
            cache = x, w
            return np.lib.stride_tricks.sliding_window_view(x, len(w)) @ w, cache

        def slide_backward(dout, cache):
            """The gradients of x and w."""
            x, w = cache
            return np.convolve(dout, w), np.correlate(x, dout)
        '''
    checks = draft(tmp_path, text)[1]
    assert "dout = d.floats(T - K + 1)" in checks and "ex.gradient()" in checks


def test_a_draft_asks_about_what_its_cases_leave_open(tmp_path):
    text = '''
        import numpy as np

        def axes(X, unused):
            """X: Tensor of shape (N, D)
            unused: (D,)
            """
            return np.linalg.svd(X)[1]

        def total(rows):
            """Their sums."""
            return rows.sum(axis=1)

        def run(cell, x):
            """x: (N,)"""
            return cell.advance(x)
        '''
    said, checks = draft(tmp_path, text, status=1)
    for question in (
        "in axes: No case tests unused",
        "in axes: May a vector of the result have either sign?",
        "in total: No shape is given for rows",
        "Only data can be drawn for cell",
    ):
        assert question in said
    assert "torch" not in checks


def test_a_class_is_fitted_before_it_is_used(tmp_path):
    text = '''
        class Centre:
            """X: rows of shape (N, D), of which there is an integer number."""

            def transform(self, X):
                return X - self.mean

            def fit(self, X):
                self.mean = X.mean(axis=0)
        '''
    checks = draft(tmp_path, text)[1]
    assert 'step("fit", X), step("transform", X2)' in checks and "X = d.floats(N, D)" in checks


@pytest.mark.slow
@pytest.mark.parametrize(
    ("loop", "message"),
    [("while True:\n        x", "too many steps"), ("import time; time.sleep(999)", "never ends")],
)
def test_an_endless_reference_gets_a_message(tmp_path, loop, message):
    assert message in draft(tmp_path, f'def f(x):\n    "x: (N,)"\n    {loop}', status=1)[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1\nimport no_such_package", "mine.py, line 2: ModuleNotFoundError"),
        ("def f(:", "line 1"),
        ("x = 1".encode("utf-16"), "not UTF-8"),
        ("def f(x): return x", "no function or class with a docstring"),
    ],
)
def test_a_file_that_cannot_be_drafted_leaves_the_course_as_it_was(tmp_path, text, message):
    said, checks = draft(tmp_path, text, status=2)
    assert message in said and checks is None
