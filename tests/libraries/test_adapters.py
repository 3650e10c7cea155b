"""Tensors and data frames as arguments, as results and as code to paste."""

import subprocess
import sys

import numpy as np
import pytest

from grader.data.values.arguments import decode_untrusted, encode
from grader.data.values.compare import agrees
from grader.data.values.literal import literal, modules_for
from grader.data.values.outputs import as_result
from grader.feedback.diagnosis.errors import typical_error
from tests.support.grading import REPO

pd, torch = pytest.importorskip("pandas"), pytest.importorskip("torch")

TABLE = pd.DataFrame(
    {
        "x": [0.1, np.nan, 3.0],
        "n": [1, 2, 3],
        "city": ["Oslo", None, "Lima"],
        "size": pd.Categorical(["s", "l", "s"], ["s", "m", "l"], ordered=True),
        "day": pd.to_datetime(["2020-01-01", None, "2021-03-04"]),
        "count": pd.array([1, None, 3], dtype="Int64"),
    }
)


def copies(value):
    code = literal(value)
    return decode_untrusted(encode(value)), eval(code, modules_for(code))


@pytest.mark.parametrize(
    "value",
    [
        TABLE,
        TABLE[:0],
        TABLE.set_index("day"),
        TABLE.set_index(["n", "size"]),
        TABLE[TABLE.n > 1],
        TABLE.groupby("city").x.mean(),
        TABLE.city,
    ],
)
def test_frames_cross_unchanged(value):
    same = pd.testing.assert_frame_equal if value.ndim == 2 else pd.testing.assert_series_equal
    for copy in copies(value):
        same(copy, value)


@pytest.mark.parametrize(
    "value",
    [
        torch.tensor([[0.1, 1e-30], [3.3, -torch.inf]]).T,
        torch.tensor(0.1, dtype=torch.float64, requires_grad=True),
        torch.tensor([0.3], dtype=torch.bfloat16),
        torch.tensor([True]),
        torch.zeros((0, 2), dtype=torch.int64),
    ],
)
def test_tensors_cross_unchanged(value):
    for copy in copies(value):
        assert torch.equal(copy, value)
        assert (copy.dtype, copy.requires_grad) == (value.dtype, value.requires_grad)


def test_frames_are_judged_by_their_cells():
    numbers = TABLE[["x", "n", "city"]].fillna({"x": 2})
    assert agrees(
        as_result(numbers.astype({"x": "Float64", "city": "category"})), as_result(numbers)
    )
    for other in (numbers.fillna(""), numbers[::-1], numbers.set_axis([1, 2, 3]), numbers[["x"]]):
        assert not agrees(as_result(other), as_result(numbers))
    assert agrees(as_result([1, 2, 3]), as_result(TABLE.n))


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("x @ x", "matrix product"),
        ("x + x.T", "shapes do not fit"),
        ("x - x.max(1)", "`.values`"),
        ("x.sum(2)", "an axis that the array does not have"),
        ("x.T.view(6)", "`reshape`"),
        ("x @ x.T.double()", "two types"),
        ("torch.nn.Parameter(x).add_(1)", "no_grad"),
    ],
)
def test_errors_of_pytorch_are_put_into_words(code, words):
    with pytest.raises((RuntimeError, TypeError, IndexError)) as raised:
        eval(code, {"x": torch.ones(2, 3), "torch": torch})
    assert words in str(typical_error(f"{raised.typename}: {raised.value}"))


def test_a_numpy_course_imports_no_other_library():
    code = (
        "import sys; from tests.support.grading import Grader\n"
        "with Grader('softmax') as grader: assert grader.mark(grader.reference).score == 100\n"
        "assert not {'torch', 'jax', 'pandas', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=REPO, check=True)
