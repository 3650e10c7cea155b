from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from msgspec import msgpack

from grader.data.values import changes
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


hashable = (
    st.integers()
    | st.sampled_from([2**63, -(2**63), 10**30])
    | st.fractions()
    | st.decimals(allow_nan=False)
    | st.complex_numbers(allow_nan=False)
    | st.dates()
    | st.times()
    | st.datetimes()
    | st.timedeltas()
)


@seeded
@given(nested(hashable | st.sets(hashable, max_size=3) | st.dictionaries(hashable, hashable)))
def test_exact_types_survive_in_data_from_a_student(value):
    back = decode_untrusted(encode(value))
    assert back == value and encode(back) == encode(value)


@pytest.mark.parametrize(
    "value",
    [
        namedtuple("Fit", "w b")(np.ones(2), 3),
        Counter("abb"),
        OrderedDict(b=1, a=2),
        defaultdict(list, {(1, 2): [3]}),
        deque([1, 2], 5),
        {np.int64(3): range(4)},
        np.array([1, "a", None], dtype=object),
        np.array(["", "ab"]),
        np.str_("a"),
        np.array(["2020-01-02"], "datetime64[D]"),
        np.ones((1, 2)).view(np.matrix),
    ],
    ids=repr,
)
def test_rarer_types_arrive_as_they_were_sent(value):
    assert repr(decode_untrusted(encode(value))) == repr(value)


def test_what_a_call_did_to_its_arguments_is_copied_back():
    frame = pytest.importorskip("pandas").DataFrame({"a": [1.0, np.nan]})

    def call(seen, queue, counts, table, weights):
        seen.add(2)
        queue.append(weights)
        counts["a"] += 1
        table.loc[1, "a"] = 2.0
        weights += 1

    ours = [{1}, deque([0]), Counter("a"), frame, np.zeros(2)]
    theirs = decode(encode(ours))
    watch = changes.Watch(theirs)
    call(*theirs)
    changes.apply(decode(encode(watch.changes())), ours)
    assert repr(ours) == repr(theirs) and ours[1][1] is ours[4]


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
