"""What is true of a call's arguments: their named sizes, and traits such as "`x` is empty"."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from grader.data.values.arguments import Step, as_numpy
from grader.exercises.runs.answer_key import AnswerKey
from grader.feedback.diagnosis.finding import Phrase, phrase

# Values are extreme when they are this many times beyond every ordinary one.
_HUGE, _TINY = 10, 1000


class DecodedCall(NamedTuple):
    """Shared by all students, so its arguments must not be changed."""

    args: list[Any]
    arguments: dict[str, Any]  # by parameter
    named_sizes: dict[str, int]  # the author's axis lengths, such as N, where they are known
    sizes: dict[str, int]  # with those of the first argument, such as len(x)
    numbers: dict[str, float]  # the arguments that are single numbers


class Inputs:
    """The calls of one exercise."""

    def __init__(self, key: AnswerKey) -> None:
        self._key = key
        self.ordinary = self.places("reference")
        self._calls: dict[bytes, DecodedCall] = {}

    def places(self, check_name: str) -> list[int]:
        """Empty if there is no such check, or if it has no cases."""
        checks = (check for check in self._key.plan.checks if check.name == check_name)
        return [place for check in checks for case in check.cases for place in case.calls[:1]]

    def call(self, encoded: bytes) -> DecodedCall:
        if encoded not in self._calls:
            args, arguments = self._decoded(encoded)
            sizes = self._drawn_sizes.get(encoded)
            if sizes is None:
                lengths = _lengths(arguments)
                sizes = {name: lengths[at] for name, at in self._size_sources if at in lengths}
            name, first = next(iter(arguments.items()), ("", None))
            own = {}
            if isinstance(first, np.ndarray) and first.ndim:
                own = {f"{name}.size": first.size, f"len({name})": len(first)}
            numbers = {name: v for name, v in arguments.items() if type(v) in (int, float)}
            self._calls[encoded] = DecodedCall(args, arguments, sizes, sizes | own, numbers)
        return self._calls[encoded]

    @cached_property
    def traits(self) -> list[list[Phrase]]:
        """Those of each call. The plainest come first, and so win a tie."""
        bounds, calls = self._encoded("boundary_settings"), self._key.plan.calls
        return [self._traits(self.call(encoded), encoded in bounds) for encoded in calls]

    @cached_property
    def holders(self) -> dict[Phrase, set[int]]:
        """The places of the calls that have each trait."""
        holders = defaultdict(set)
        for place, traits in enumerate(self.traits):
            for trait in traits:
                holders[trait].add(place)
        return holders

    def _traits(self, call: DecodedCall, at_a_bound: bool) -> list[Phrase]:
        values = dict(_numeric_values(call))
        settings = [*self._setting_traits(call, at_a_bound)]
        magnitudes = [*self._magnitude_traits(values)]
        return [
            *_length_traits(call, values),
            # An author who tests extreme values often picks 1 for a setting.
            *(settings + magnitudes if at_a_bound else magnitudes + settings),
            *_value_traits(values),
            *_size_traits(call),
            *_list_traits(call, values),
        ]

    def _decoded(self, encoded: bytes) -> tuple[list[Any], dict[str, Any]]:
        args = as_numpy(self._key.arguments(encoded))
        plain = (arg for arg in args if not isinstance(arg, Step))
        return args, dict(zip(self._key.plan.parameters, plain))

    def _encoded(self, check_name: str) -> list[bytes]:
        return [self._key.plan.calls[place] for place in self.places(check_name)]

    @cached_property
    def _drawn_sizes(self) -> dict[bytes, dict[str, int]]:
        plan = self._key.plan
        return {
            plan.calls[place]: {
                n: size for n, size in plan.sizes[place].items() if n.isidentifier()
            }
            for place in self.ordinary
        }

    @cached_property
    def _size_sources(self) -> list[tuple[str, Any]]:
        """Where each size can be read from the arguments, for calls such as an example's."""
        drawn = [(_lengths(self._decoded(c)[1]), sizes) for c, sizes in self._drawn_sizes.items()]
        lengths, names = drawn[0] if drawn else ({}, {})
        return [
            (name, at)
            for name in names
            for at in reversed(lengths)
            if all(at in each and each[at] == sizes.get(name) for each, sizes in drawn)
        ]

    @cached_property
    def _ranges(self) -> dict[Phrase, tuple[float, float]]:
        """The least and greatest magnitude, other than 0, in each ordinary argument."""
        ranges: dict[Phrase, tuple[float, float]] = {}
        for encoded in self._encoded("reference"):
            for name, values in _numeric_values(self.call(encoded)):
                if (magnitudes := np.abs(values[values != 0])).size:
                    low, high = ranges.get(name, (np.inf, 0))
                    ranges[name] = min(low, magnitudes.min()), max(high, magnitudes.max())
        return ranges

    def _setting_traits(self, call: DecodedCall, at_a_bound: bool) -> Iterator[Phrase]:
        for name, value in call.arguments.items():
            if type(value) is str and value.isidentifier():
                yield phrase("equals", name=_code(name), value=repr(value))
            elif type(value) in (bool, int, float):
                low, high = self._ranges.get(_code(name), (0, np.inf))
                if value in (0, 1) or (at_a_bound and not low <= abs(value) <= high):
                    text = repr(value).removesuffix(".0")
                    yield phrase("equals", name=_code(name), value=text)

    def _magnitude_traits(self, values: dict[Phrase, Any]) -> Iterator[Phrase]:
        for name, array in values.items():
            if name in self._ranges and (magnitudes := np.abs(array[array != 0])).size:
                low, high = self._ranges[name]
                if magnitudes.max() > _HUGE * high:
                    yield phrase("huge" if array.ndim else "huge_number", name=name)
                if magnitudes.min() < low / _TINY:
                    yield phrase("tiny" if array.ndim else "tiny_number", name=name)


@lru_cache(maxsize=256)
def inputs_of(key: AnswerKey) -> Inputs:
    return Inputs(key)


def _code(text: str) -> Phrase:
    return phrase("code", code=text)


def _lengths(arguments: dict[str, Any]) -> dict[Any, int]:
    """Each whole number and axis length, keyed by its argument and its place there."""
    lengths: dict[Any, int] = {}
    for name, value in arguments.items():
        if isinstance(value, dict):
            lengths |= _lengths({f"{name}[{key!r}]": item for key, item in value.items()})
        elif isinstance(value, np.ndarray):
            lengths |= {(name, value.ndim, axis): n for axis, n in enumerate(value.shape)}
        elif type(value) in (int, list, tuple):
            lengths[name] = value if type(value) is int else len(value)
    return lengths


def _numeric_values(call: DecodedCall) -> Iterator[tuple[Phrase, Any]]:
    """Each array, flat list and number among the arguments, as an array."""
    named = [(_code(name), value) for name, value in call.arguments.items()]
    for name, value in call.arguments.items():
        if isinstance(value, dict):
            named += [(_code(f"{name}[{key!r}]"), item) for key, item in value.items()]
    for step in (arg for arg in call.args if isinstance(arg, Step)):
        named += [(phrase("step_argument", step=step.name), arg) for arg in step.args]
    for subject, value in named:
        items = value if type(value) in (list, tuple) else [value]
        if isinstance(value, np.ndarray) or all(isinstance(item, int | float) for item in items):
            yield subject, np.asarray(value).real.astype(float)


def _length_traits(call: DecodedCall, values: dict[Phrase, Any]) -> Iterator[Phrase]:
    arrays = {name: array for name, array in values.items() if array.ndim}
    yield from (phrase("empty", name=name) for name, array in arrays.items() if not array.size)
    yield from (phrase("one_item", name=name) for name, a in arrays.items() if a.shape == (1,))
    yield from (
        phrase("equals", name=name, value=1) for name, n in call.named_sizes.items() if n == 1
    )
    for name, array in arrays.items():
        if array.ndim > 1 and 1 in array.shape:
            yield phrase("short_axis", name=name)


def _value_traits(values: dict[Phrase, Any]) -> Iterator[Phrase]:
    for name, array in values.items():
        if array.ndim and array.size:
            if not array.all():
                yield phrase("has_zero", name=name)
            if len(set(array.flat)) < array.size:
                yield phrase("repeats", name=name)


def _size_traits(call: DecodedCall) -> Iterator[Phrase]:
    for (one, first), (two, second) in combinations(call.named_sizes.items(), 2):
        if first != second:
            yield phrase("sizes_differ", one=one, two=two)
            yield phrase("smaller" if first < second else "larger", one=one, two=two)
    for name, value in call.arguments.items():
        if isinstance(value, np.ndarray) and value.ndim > 1:
            yield phrase("several_axes", name=_code(name))


def _list_traits(call: DecodedCall, values: dict[Phrase, Any]) -> Iterator[Phrase]:
    """The type of each plain sequence, and where each number lies among its items."""
    for name, items in call.arguments.items():
        if type(items) not in (list, tuple):
            continue
        yield phrase("is_a", name=_code(name), type=type(items).__name__)
        for number, value in call.numbers.items() if items and _code(name) in values else ():
            relations = {
                "among": value in items,
                "is_largest": value == max(items),
                "is_smallest": value == min(items),
                "above_all": value > max(items),
                "below_all": value < min(items),
                "below_some": value <= max(items),
            }
            kinds = (kind for kind, holds in relations.items() if holds)
            yield from (phrase(kind, number=_code(number), name=_code(name)) for kind in kinds)
