"""The `d` that an inputs function draws from. One description serves every kind of case."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any, Literal, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from grader.data.values.outputs import Floats

Item = TypeVar("Item")
Axes = int | str | Sequence[int | str]  # lengths and names, one by one or as a tuple

# ordinary  dense, distinct values and axes of at least 2
# large     the same, with long axes
# long      one axis far longer than the others
# axes      for `shape`: one or three axes, where ordinary inputs have two
# thin      axes at their least length
# ties      a few exact values, with zeros and repeats
# bounds    one hyperparameter at one of its `edges`
# extreme   values out to their stated limit
# simple    small, exact values chosen by Hypothesis
Mode = Literal["ordinary", "large", "long", "axes", "thin", "ties", "bounds", "extreme", "simple"]

_NAMES = re.compile(r"\(?[\w, ]*\)?")
_GRID = np.array([0.0, 1.0, -1.0, 2.0, -2.0, 0.5, -0.5, 3.0, -3.0])
_ALL_ZERO = {1: 1, 3: 2, 4: 3}  # in these cases of `ties`, which array alone is all 0
# In this last case of `ties`, arrays open with zeros and go on as ordinary ones. Code that takes
# its type from a first result of 0, as np.vectorize does, then loses every fraction.
LEADING_ZEROS = 8


class Rejected(Exception):
    """This draw breaks an assumption; another is tried."""


class Stream(Protocol):
    """A numpy Generator, or Hypothesis in its guise. Only `simple` mode gets the latter."""

    def integers(self, high: int, /, *, size: Any = None) -> Any: ...


class Draw:
    def __init__(
        self, mode: Mode, index: int, shapes: Stream, numbers: Any, values: Any, length: int = 0
    ) -> None:
        self.mode = mode
        self.sizes: dict[str, int] = {}
        self.special = mode in ("ordinary", "large", "simple")  # whether the mode had any effect
        self._index = index
        self._shapes, self._numbers, self._values = shapes, numbers, values
        self._length = length
        self._leading = mode == "ties" and index == LEADING_ZEROS
        self._coarse = mode in ("ties", "simple") and not self._leading
        self._edges_seen = 0
        self._arrays_seen = 0

    def size(self, name: str, least: int = 1, most: int | None = None) -> int:
        """An axis length, the same each time that `name` is used. Feedback calls it by that."""
        if not isinstance(name, str):
            raise TypeError('d.size takes the name of an axis, as in d.size("N", least=2, most=5)')
        if most is not None and most < least:
            raise ValueError(f"{name} cannot be at least {least} and at most {most}")
        if name not in self.sizes:
            return self._new_size(name, least, most)
        self.assume(least <= self.sizes[name] <= (most or math.inf))
        return self.sizes[name]

    def _new_size(self, name: str, least: int, most: int | None) -> int:
        low = max(least, 4 if self._leading else 2)
        if self.mode == "large":
            size = max(low, self._length + len(self.sizes))
        elif self.mode == "long" and self._index == len(self.sizes):
            size, self.special = max(low, self._length), most is None or most > 2 * low
        elif self.mode == "simple":
            size = least + int(self._shapes.integers(4))
        elif self.mode == "thin" and self._index in (0, len(self.sizes) + 1):
            size, self.special = least, True
        else:
            size = low + int(self._shapes.integers(min(2 + self._index // 4, 7)))
        self.sizes[name] = size if most is None else min(size, most)
        return self.sizes[name]

    def shape(self) -> tuple[int, ...]:
        """Any shape of one to three axes."""
        count = (2, 1, 3, 2)[int(self._shapes.integers(4))]
        if self.mode in ("ordinary", "large", "long"):
            count = 2
        elif self.mode == "axes":
            count, self.special = (1, 3)[self._index % 2], True
        most = 4 if count == 3 else None
        return tuple(self._new_size(f"the length of axis {n}", 1, most) for n in range(count))

    def floats(self, *axes: Axes, scale: float = 1.0, extreme: float | None = None) -> Floats:
        """Values around 0. With `extreme`, edge cases reach that magnitude."""
        shape = self._lengths(axes)
        if self._coarse:
            exact_scale = 2.0 ** round(math.log2(scale))
            return np.asarray(exact_scale * _GRID[self._picks(len(_GRID), shape)])
        values = self._led(self._values.normal(0, scale, shape))
        return self._extreme(values, extreme) if extreme and self.extreme else values

    def uniform(self, *axes: Axes, low: float = 0.0, high: float = 1.0) -> Floats:
        """Values from `low` to `high`. Edge cases include both ends."""
        shape = self._lengths(axes)
        if self._coarse:
            shares = np.array([0, 1, 0.5, 0.25, 0.75])[self._picks(5, shape)]
        else:
            shares = self._led(self._values.random(shape))
        return np.asarray(low + (high - low) * shares)

    def integers(self, *axes: Axes, below: int | str) -> NDArray[np.int64]:
        """Labels or counts, from 0 up to but not including `below`."""
        shape, (below,) = self._lengths(axes), self._lengths([below])
        picks = self._picks(below, shape) if self._coarse else None
        return np.asarray(self._values.integers(below, size=shape) if picks is None else picks)

    def mask(self, *axes: Axes, empty: bool = False) -> NDArray[np.bool_]:
        """True and False. Unless `empty`, each row along the last axis holds a True."""
        mask = self.integers(*axes, below=2).astype(bool)
        if not empty:
            rows = mask.reshape(-1, *mask.shape[-1:] or [1])
            places = self._values.integers(rows.shape[1], size=(len(rows),))
            rows[np.arange(len(rows)), places] |= ~rows.any(axis=1)
        return mask

    def probabilities(self, *axes: Axes, zeros: bool = True) -> Floats:
        """Distributions along the last axis. Edge cases hold tiny values and, with `zeros`, 0."""
        shape = self._lengths(axes)
        if self._coarse:
            weights = np.array([1.0, 0.0 if zeros else 1.0, 2.0, 4.0])[self._picks(4, shape)]
            weights[..., 0] += weights.sum(axis=-1) == 0
        elif self.extreme:
            exponents = self._values.uniform(0, (20, 60, 250)[self._index % 3], shape)
            weights = 10.0**-exponents
        else:
            weights = np.exp(self._values.normal(0, 1, shape))
            if zeros:
                self._led(weights.reshape(-1, shape[-1])[0, :-1])
        return np.asarray(weights / weights.sum(axis=-1, keepdims=True))

    def number(self, low: float, high: float, edges: Sequence[float] = ()) -> float:
        """A hyperparameter, spread over its orders of magnitude. `edges` are tried one by one."""
        _require_range(low, high)
        if (edge := self._edge(edges)) is not None:
            return float(edge)
        if self._coarse:
            exact = [v for v in (1, 0.5, 2, 0.25, 0.75, 4) if low <= v <= high] or [low, high]
            return float(self.choice([*exact, *edges]))
        share = self._numbers.random()
        wide = low > 0 and high > 10 * low
        value = low * (high / low) ** share if wide else low + (high - low) * share
        return float(min(max(float(f"{value:.4g}"), low), high))

    def integer(self, low: int, high: int, edges: Sequence[int] = ()) -> int:
        """A whole hyperparameter from `low` to `high`, both included."""
        _require_range(low, high)
        edge = self._edge(edges)
        return low + int(self._numbers.integers(high - low + 1)) if edge is None else edge

    def choice(self, options: Sequence[Item]) -> Item:
        return options[int(self._numbers.integers(len(options)))]

    def rng(self) -> np.random.Generator:
        """A generator to pass as an argument."""
        return np.random.default_rng(int(self._numbers.integers(2**31)))

    def assume(self, condition: Any) -> None:
        """Draws again unless `condition` holds everywhere, for instance to keep clear of a kink."""
        if not np.all(condition):
            raise Rejected

    @property
    def extreme(self) -> bool:
        """True in the cases that should reach the limits that the contract states."""
        self.special |= self.mode == "extreme"
        return self.mode == "extreme"

    def _lengths(self, axes: Sequence[Any]) -> tuple[int, ...]:
        lengths: list[int] = []
        for axis in axes:
            if isinstance(axis, int | np.integer) and axis >= 0:
                lengths.append(int(axis))
            elif isinstance(axis, tuple | list):
                lengths += self._lengths(axis)
            elif isinstance(axis, str) and _NAMES.fullmatch(axis):
                names = re.findall(r"\w+", axis)
                lengths += (int(name) if name.isdecimal() else self.size(name) for name in names)
            else:
                what = "an array" if np.ndim(axis) else repr(axis)
                raise TypeError(
                    f'{what} is not the length or name of an axis. Give a shape, as in ("N", 3) '
                    "or x.shape, and give all else by keyword, as in low=0.5"
                )
        return tuple(lengths)

    def _edge(self, edges: Sequence[Item]) -> Item | None:
        position = self._index - self._edges_seen
        self._edges_seen += len(edges)
        if self.mode != "bounds" or not 0 <= position < len(edges):
            return None
        self.special = True
        return edges[position]

    def _led(self, values: Floats) -> Floats:
        if self._leading:
            values.flat[: (values.size + 1) // 2] = 0
            self.special = True
        return values

    def _picks(self, options: int, shape: tuple[int, ...]) -> NDArray[np.int64]:
        if self.mode == "simple":
            return np.asarray(self._values.integers(options, size=shape))
        self.special = True
        self._arrays_seen += 1
        picks = np.asarray(self._values.integers(min(options, 3 + self._index), size=shape))
        if self._index == 0 or _ALL_ZERO.get(self._index) == self._arrays_seen:
            picks[...] = 0
        elif self._index == 2 and picks.ndim == 2:
            picks[:, 0] = picks[0, 0]
        elif self._index > LEADING_ZEROS and picks.ndim:
            # In the later cases whole rows repeat, and every other case has few distinct values.
            picks = picks[self._values.integers(len(picks), size=len(picks))]
            picks %= 3 if self._index % 2 else options
        return picks

    def _extreme(self, values: Floats, limit: float) -> Floats:
        signs = self._values.permutation(np.resize([1.0, -1.0], values.size)).reshape(values.shape)
        inward = np.minimum(np.abs(values), limit)
        rows = np.resize([1.0, -1.0], len(values)).reshape(-1, *[1] * (values.ndim - 1))
        spread = self._values.random(values.shape)
        patterns = (
            signs * (limit - inward),
            rows * (limit - inward),
            limit - inward,
            inward - limit,
            signs * spread * limit,
            signs * spread * limit / 16,
            signs * limit,
        )
        return np.asarray(patterns[self._index % len(patterns)])


Inputs = Callable[[Draw], Any]


def _require_range(low: float, high: float) -> None:
    if low > high:
        raise ValueError(f"the range from {low} to {high} is empty. Give its lower end first")
