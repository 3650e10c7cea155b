"""Values keep their types on the way from a student's code to a test."""

import collections
import datetime
import fractions

import numpy as np
import pytest
from msgspec import msgpack

from grader.worker.runtime.session import plain


def crossed(value):
    packed = msgpack.encode(plain.pack(value, lambda other: type(other).__name__))
    return plain.unpack(msgpack.decode(packed), lambda name: f"a handle to a {name}")


@pytest.mark.parametrize(
    "value",
    [
        [1, 1.0, True, None, "1", b"1", 1j, -(10**40), (), {1: {2}}, range(3), ...],
        collections.Counter("aab"),
        collections.defaultdict(list, a=[1]),
        collections.namedtuple("Point", "x y")(1, 2),
        [fractions.Fraction(1, 3), datetime.date(2020, 2, 29), {1: 2}.keys()],
        [np.float32(0.1), np.bool_(True), np.str_("a"), np.str_(""), np.dtype("int8")],
        [np.eye(2, dtype="int8").T, np.zeros((0, 3)), np.array(["a", "bc"]), np.array(3.0)],
        [np.array([None, [1]], object), np.zeros(2, [("a", "i4"), ("b", "f8")])],
    ],
)
def test_types_are_kept(value):
    assert repr(crossed(value)) == repr(value)


def test_frames_are_kept():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(
        {
            "text": ["a", None, "c"],
            "mixed": [1, "b", None],
            "whole": pd.array([1, None, 3], "Int64"),
            "bins": pd.cut([1, 5, 9], 2),
            "when": pd.date_range("2020", periods=3, tz="Europe/Oslo"),
            "month": pd.period_range("2020", periods=3, freq="M"),
        }
    )
    for each in (frame, frame.set_index(["text", "bins"]), frame.set_index("when"), frame[[]]):
        pd.testing.assert_frame_equal(crossed(each), each)
    pd.testing.assert_series_equal(crossed(frame.dtypes), frame.dtypes)


def test_a_subclass_is_not_data():
    assert crossed([type("Equal", (int,), {})(1)]) == ["a handle to a Equal"]


def test_bytes_never_become_objects():
    with pytest.raises(ValueError, match="OBJECT"):
        plain.unpack(["numpy.ndarray", "O", ["builtins.tuple", 1], b"\1" * 8], str)
