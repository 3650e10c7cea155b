from contextlib import suppress
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from msgspec import msgpack

from grader.data.values.arguments import Formula, decode, decode_untrusted, encode
from grader.data.values.compare import Mismatch, agrees, compare
from grader.data.values.outputs import Malformed, OutputReader, Outputs, as_result, outputs_of
from grader.data.values.show import show

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
shapes = arrays.array_shapes(min_dims=0, min_side=0, max_side=3)
numbers = st.floats(allow_nan=False) | st.integers(-9, 9) | st.booleans()
numeric = numbers | arrays.arrays(
    st.sampled_from([float, int, bool]), shapes, elements=st.integers(0, 1)
)


def nested(leaves):
    return st.recursive(
        leaves,
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.tuples(inner, inner)
            | st.dictionaries(st.text("ab", max_size=2), inner, max_size=3)
        ),
        max_leaves=6,
    )


@seeded
@given(nested(numeric | st.none() | st.text(max_size=3)))
def test_arguments_arrive_as_they_were_sent(value):
    assert repr(decode(encode(value))) == repr(value)


def test_each_decoding_is_a_fresh_writable_copy():
    data = encode([np.zeros((2, 3)).T])
    decode(data)[0][...] = 1
    assert not decode(data)[0].any() and decode(data)[0].flags.owndata


def test_a_generator_keeps_its_state():
    rng = np.random.default_rng(5)
    rng.random(3)
    assert decode(encode(rng)).random() == rng.random()


def test_student_data_cannot_carry_a_formula():
    data = encode([(Formula("lambda x: a * x", a=2),)])
    assert decode(data)[0][0](3) == 6
    with pytest.raises(ValueError, match="only arrays"):
        decode_untrusted(data)


@seeded
@given(st.lists(nested(numeric), max_size=4))
def test_results_in_a_batch_do_not_disturb_each_other(values):
    batch = OutputReader(outputs_of(*values))
    assert [repr(batch[i]) for i in range(len(batch))] == [repr(as_result(v)) for v in values]


@seeded
@given(
    st.lists(nested(st.integers(-1, 3) | st.booleans() | st.none() | st.floats()), max_size=3),
    st.integers(0, 4),
)
def test_hostile_layouts_are_refused_or_harmless(layouts, count):
    try:
        reader = OutputReader(Outputs(msgpack.encode(layouts), bytes(8 * count)))
    except Malformed:
        return
    assert reader.offsets[-1] == count
    for place in range(len(reader)):
        assert show(reader[place])
        with suppress(Mismatch):
            compare(reader[place], np.zeros(2))


@pytest.mark.parametrize(
    "layouts", [b"\x91" * 100_000, b"\xc1", msgpack.encode([[0, 2**62]]), b"\x90" * 2**21]
)
def test_deep_large_or_broken_layouts_are_refused(layouts):
    with pytest.raises(Malformed):
        OutputReader(Outputs(layouts))


@pytest.mark.parametrize(
    "actual",
    [
        [1, [[2, 3]]],
        (np.float32(1), np.matrix([[2, 3]])),
        (np.array(1), [np.array([2 + 0j, 3])]),
        (Decimal(1), np.array([[2, 3]], dtype=object)),
    ],
)
def test_containers_and_dtypes_count_alike(actual):
    assert agrees(as_result(actual), as_result((1.0, np.array([[2.0, 3.0]]))))


@pytest.mark.parametrize(
    "actual", [1.0, [[1.0, 1.0]], [1.0], [1.0, np.nan], [1.0, 1 + 1j], "11", None]
)
def test_nothing_is_broadcast_or_guessed(actual):
    assert not agrees(as_result(actual), np.ones(2))
