"""Strings, bytes, sets and keys on their way from a worker."""

import numpy as np
import pytest
from msgspec import msgpack

from grader.data.values.compare import agrees, close
from grader.data.values.outputs import Other, OutputReader, Outputs, as_result


@pytest.mark.parametrize(
    "value",
    ["é", "x" * 100_000, b"\xff" * 100, {1, "a", (2, "b")}, {(1, "a"): "x", None: b"", 2.5: ""}],
    ids=type,
)
def test_they_arrive_as_they_were(value):
    assert as_result(value) == value


def test_only_equal_ones_agree():
    assert agrees(as_result(np.array(["a", "b"])), as_result(["a", "b"]))
    assert agrees(as_result({np.int64(1): 2}), as_result({1.0: 2}))
    for one, two in [("a", b"a"), ("x" * 99 + "a", "x" * 99 + "b"), ({1: 0}, {"1": 0}), ({1}, [1])]:
        assert not agrees(as_result(one), as_result(two))
    with pytest.raises(AssertionError, match="Expected None"):
        close(1, None)


@pytest.mark.parametrize(
    "layout", [b"", b"#unknown", b"s\xff", b"{\xc1", b"{\x91\x80", b"{" + b"\x91" * 50_000], ids=len
)
def test_a_forged_one_is_only_a_wrong_value(layout):
    assert isinstance(OutputReader(Outputs(msgpack.encode([layout])))[0], Other)
