"""Results as one flat run of float64 and a layout for each, so that a batch compares at once.

A layout is a shape for numbers, `[True, ...]` for a sequence, a dict for a dict, None for None,
bytes for a string or a set, a description for anything else, and False for a call that raised.
"""

import builtins
import hashlib
import math
import struct
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from numbers import Number
from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import DecodeError, Meta, Struct, msgpack
from msgspec.structs import replace
from numpy.typing import NDArray

from grader.data.source.code import Location
from grader.data.values import exact
from grader.data.values.adapters import adapter_for

Floats = NDArray[np.float64]

MAX_ELEMENTS = 500_000  # in one array
MAX_LAYOUT_BYTES = 1 << 20
FEW = Meta(max_length=100_000)  # checked before decoding, so a forged list cannot fill memory
_MAX_DEPTH = 6
_MOST_PARTS = 16
_LONG_TEXT = 64  # bytes; a layout holds only the digest of a longer one
_FLOAT64, _FLOAT32 = np.dtype(np.float64), np.dtype(np.float32)
_NUMBERS = (np.ndarray, np.generic, Number)
_SEQUENCES = (tuple, list, range)
_BUILTIN_ERRORS = {id(v): k for k, v in vars(builtins).items() if isinstance(v, type)}
_pack_float = struct.Struct("d").pack


class Malformed(Exception):
    """Outputs that no honest worker would send."""


class Other(NamedTuple):
    """Stands for a value that cannot be sent."""

    description: str


class Raised(Struct, frozen=True):
    kind: str  # the exception's class
    message: str
    location: Location | None = None
    base: str = ""  # the nearest built-in class that it derives from


class Outputs(Struct, frozen=True):
    layouts: bytes = b"\x90"
    data: bytes = b""
    errors: Annotated[dict[int, Raised], FEW] = {}
    integers: bytes = b""  # a bit for each number, set unless it was a float; or empty
    long_texts: Annotated[dict[bytes, bytes], FEW] = {}  # by digest
    truths: bytes = b""  # like `integers`, set where the number was True or False


class OutputWriter:
    """Copies each result as it is added, so that later calls cannot change it."""

    def __init__(self) -> None:
        self._layouts: list[Any] = []
        self._chunks: list[bytes] = []
        self._errors: dict[int, Raised] = {}
        self._kinds: dict[int, str] = {}  # numpy's, of each chunk that was not of floats
        self._long_texts: dict[bytes, bytes] = {}

    def add(self, value: Any) -> None:
        start = len(self._chunks)
        try:
            self._layouts.append(self._flatten(value, 0))
        except BaseException:
            self._kinds = {index: kind for index, kind in self._kinds.items() if index < start}
            del self._chunks[start:]
            raise

    def add_error(self, error: Raised) -> None:
        self._errors[len(self._layouts)] = error
        self._layouts.append(False)

    def finish(self) -> Outputs:
        layouts, data = msgpack.encode(self._layouts), b"".join(self._chunks)
        integers, truths = self._bits("biu"), self._bits("b")
        return Outputs(layouts, data, self._errors, integers, self._long_texts, truths)

    def _bits(self, kinds: str) -> bytes:
        if set(kinds).isdisjoint(self._kinds.values()):
            return b""
        flags = [self._kinds.get(index, "f") in kinds for index in range(len(self._chunks))]
        return np.packbits(np.repeat(flags, [len(c) // 8 for c in self._chunks])).tobytes()

    def _flatten(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind is np.ndarray and value.dtype is _FLOAT64 and value.size <= MAX_ELEMENTS:
            self._chunks.append(value.tobytes())
            return value.shape
        if kind is np.float64 or kind is float:
            self._chunks.append(_pack_float(value))
            return ()
        if value is None:
            return None
        if kind is np.ndarray and value.dtype is _FLOAT32 and value.size <= MAX_ELEMENTS:
            self._chunks.append(value.astype(_FLOAT64).tobytes())
            return value.shape
        if kind is not tuple and kind is not list and kind is not dict:
            if adapter := adapter_for(value):
                return self._flatten(adapter.numbers(value), depth)
            if isinstance(value, _NUMBERS):
                return self._flatten_numbers(value, depth)
        if depth < _MAX_DEPTH and isinstance(value, _SEQUENCES):
            return self._flatten_sequence(value, depth)
        if depth < _MAX_DEPTH and isinstance(value, Mapping):
            keys = sorted(value, key=str)
            return {exact.as_key(key): self._flatten(value[key], depth + 1) for key in keys}
        if isinstance(value, exact.PACKABLE):
            return self._flatten_exact(value)
        return f"an object of type {kind.__name__[:60]}"

    def _flatten_sequence(self, value: Any, depth: int) -> Any:
        if len(value) > MAX_ELEMENTS:
            return f"a {type(value).__name__} of {len(value):,} items"
        if type(value) is list and (table := _as_table(value)) is not None:
            return self._flatten(table, depth)
        items = [self._flatten(item, depth + 1) for item in value]
        # A short tuple's numbers are different quantities, so each keeps its own tolerance.
        apart = isinstance(value, tuple) and 0 < len(items) <= _MOST_PARTS
        return (len(items),) if not apart and items.count(()) == len(items) else [True, *items]

    def _flatten_exact(self, value: Any) -> bytes | str:
        if (packed := exact.pack(value)) is None:
            return f"an overlong {type(value).__name__[:60]} ({len(value):,} items)"
        if len(packed) <= _LONG_TEXT:
            return packed
        digest = b"#" + hashlib.sha256(packed).digest()[:16]
        self._long_texts[digest] = packed
        return digest

    def _flatten_numbers(self, value: Any, depth: int) -> Any:
        array = np.asarray(value)
        if array.size > MAX_ELEMENTS:
            return f"an array of shape {array.shape}"
        if array.dtype.kind == "O":
            plain = float(value) if isinstance(value, Number) else array.tolist()  # type: ignore[arg-type]
            return self._flatten(plain, depth + 1) if depth < _MAX_DEPTH else "an object array"
        if array.dtype.kind in "USTMm":  # text, dates and durations
            texts = array if array.dtype.kind in "UST" else array.astype(str)
            return self._flatten(texts.tolist(), depth)
        if array.dtype.kind == "c" and not array.imag.any():
            array = array.real
        if array.dtype.kind not in "biuf":
            return f"an array of {array.dtype.name}"
        if array.dtype.kind in "biu":
            self._kinds[len(self._chunks)] = array.dtype.kind
        self._chunks.append(array.astype(np.float64).tobytes())
        return array.shape


def _as_table(rows: Any) -> NDArray[Any] | None:
    """Lists of lists of numbers as one array, which is far quicker than item by item."""
    last = rows[-1] if rows else None
    if type(last) is list and last and type(rows[0]) is list:
        last = last[0]
    if not isinstance(last, (float, int, np.number)):
        return None
    try:
        table = np.array(rows)
    except ValueError:
        return None
    return table if table.dtype.kind in "biuf" else None


def outputs_of(*values: Any) -> Outputs:
    writer = OutputWriter()
    for value in values:
        writer.add(value)
    return writer.finish()


def as_result(value: Any) -> Any:
    """A value as the judge would receive it."""
    if type(value) is np.ndarray and value.dtype is _FLOAT64 and value.size <= MAX_ELEMENTS:
        return value.copy()[()]  # most results, so the quickest way
    return OutputReader(outputs_of(value))[0]


class OutputReader:
    """Checks outputs that may be hostile, and rebuilds single results on demand.

    A result is a float64 array or scalar, a tuple or dict of results, a string, bytes, a
    frozenset, None, `Other` or `Raised`.
    """

    def __init__(self, outputs: Outputs, like: "OutputReader | None" = None) -> None:
        self.outputs = outputs
        self.layouts: list[Any]
        self.offsets: list[int]
        if like is not None and outputs.layouts == like.outputs.layouts:
            self.layouts, self.offsets = like.layouts, like.offsets
        else:
            self.layouts = _parse(outputs.layouts)
            self.offsets = [0, *accumulate(_count(layout, 0) for layout in self.layouts)]
        if len(outputs.data) != 8 * self.offsets[-1]:
            raise Malformed
        self.data: Floats = np.frombuffer(outputs.data)
        self._unpacked: dict[bytes, Any] = {}  # a forged layout may name one long text many times

    def __len__(self) -> int:
        return len(self.layouts)

    def __getitem__(self, index: int) -> Any:
        layout = self.layouts[index]
        if layout is False:
            return self.outputs.errors.get(index, Raised("Exception", "an error"))
        return self._build(layout, self.offsets[index])

    def numbers(self, index: int) -> Floats:
        """All the numbers of one result, in order."""
        return self.data[self.offsets[index] : self.offsets[index + 1]]

    def integers(self, index: int) -> NDArray[np.bool_]:
        """For each number of one result, whether its type was an integer or bool."""
        return self._flags(self.outputs.integers, index)

    def as_written(self, index: int) -> Any:
        """One result to show: with True and False where it had those, in place of 1 and 0."""
        if not self._flags(self.outputs.truths, index).any():
            return self[index]
        return self._build(self.layouts[index], self.offsets[index], self.outputs.truths)

    def _flags(self, packed: bytes, index: int) -> NDArray[np.bool_]:
        bits = np.frombuffer(packed or b"\0", np.uint8)
        flags = np.unpackbits(bits, count=self.offsets[index + 1])
        return flags[self.offsets[index] :].astype(bool)

    def some(self, places: Sequence[int]) -> Outputs:
        """The results at these places alone, without the types of their numbers."""
        errors, spans = self.outputs.errors, self.offsets
        return Outputs(
            msgpack.encode([self.layouts[place] for place in places]),
            b"".join(self.outputs.data[8 * spans[p] : 8 * spans[p + 1]] for p in places),
            {new: errors[place] for new, place in enumerate(places) if place in errors},
            long_texts=self.outputs.long_texts,
        )

    def reshaped(self, like: Sequence[Any]) -> tuple["OutputReader", list[int]]:
        """With the layouts in `like`, where ours differ from them only by axes of length 1.

        Also returns the places of those results.
        """
        if self.layouts is like:
            return self, []
        layouts = [*map(_fitted, self.layouts, like), *self.layouts[len(like) :]]
        places = [n for n, (new, old) in enumerate(zip(layouts, self.layouts)) if new != old]
        if not places:
            return self, []
        return OutputReader(replace(self.outputs, layouts=msgpack.encode(layouts))), places

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        """For each number, the result that it belongs to."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    @cached_property
    def scales(self) -> Floats:
        """For each number, the largest finite magnitude in its own array."""
        sizes = np.array([n for layout in self.layouts for n in _leaf_sizes(layout) if n], int)
        if not sizes.size:
            return self.data
        magnitudes = np.where(np.isfinite(self.data), np.abs(self.data), 0.0)
        return np.repeat(np.maximum.reduceat(magnitudes, np.cumsum(sizes) - sizes), sizes)

    def _build(self, layout: Any, start: int, truths: bytes = b"") -> Any:
        if layout is None or isinstance(layout, str):
            return None if layout is None else Other(layout[:100])
        if isinstance(layout, bytes):
            return self._unpack(layout)
        if _is_shape(layout):
            if truths and int.from_bytes(truths[start // 8 :][:1], "big") & 128 >> start % 8:
                return self._build(layout, start).astype(bool)
            if not layout:
                return self.data[start]
            return self.data[start : start + math.prod(layout)].reshape(layout).copy()
        parts = []
        for child in _children(layout):
            parts.append(self._build(child, start, truths))
            start += _count(child, 1)
        return dict(zip(layout, parts)) if isinstance(layout, dict) else tuple(parts)

    def _unpack(self, layout: bytes) -> Any:
        if layout not in self._unpacked:
            try:
                self._unpacked[layout] = exact.unpack(self.outputs.long_texts.get(layout, layout))
            except (ValueError, TypeError, DecodeError, RecursionError):
                self._unpacked[layout] = Other("a value that cannot be read")
        return self._unpacked[layout]


def builtin_base(error: BaseException) -> str:
    """The name of the nearest built-in class that an error derives from."""
    bases = type.__dict__["__mro__"].__get__(type(error))  # whatever a metaclass overrides
    return next((_BUILTIN_ERRORS[id(base)] for base in bases if id(base) in _BUILTIN_ERRORS), "")


def _parse(layouts: bytes) -> list[Any]:
    if len(layouts) > MAX_LAYOUT_BYTES:
        raise Malformed
    try:
        return msgpack.decode(layouts, type=list[Any])
    except (DecodeError, RecursionError, UnicodeError, TypeError) as error:
        raise Malformed from error


def _is_shape(layout: Any) -> bool:
    return type(layout) is list and not (layout and layout[0] is True)


def _children(layout: Any) -> list[Any]:
    if type(layout) is dict:
        return list(layout.values())
    if type(layout) is list:
        return layout[1:]
    raise Malformed


def _count(layout: Any, depth: int) -> int:
    """How many numbers a layout holds. Refuses one that is not well formed."""
    if _is_shape(layout):
        count = bound = 1
        for length in layout:
            if type(length) is not int or length < 0:
                raise Malformed
            count *= length
            bound *= length or 1
        if len(layout) > 32 or bound >= 1 << 48:
            raise Malformed
        return count
    if layout is None or type(layout) in (str, bytes) or (layout is False and depth == 0):
        return 0
    if depth > _MAX_DEPTH:
        raise Malformed
    return sum(_count(child, depth + 1) for child in _children(layout))


def _fitted(layout: Any, like: Any) -> Any:
    if layout == like:
        return layout
    if _is_shape(like):
        shape = _stacked_shape(layout)
        alike = shape is not None and [n for n in shape if n != 1] == [n for n in like if n != 1]
        return like if alike and len(shape or ()) != len(like) else layout
    if type(layout) is type(like) is dict and layout.keys() == like.keys():
        return {key: _fitted(item, like[key]) for key, item in layout.items()}
    if type(layout) is type(like) is list and not _is_shape(layout) and len(layout) == len(like):
        return [True, *map(_fitted, layout[1:], like[1:])]
    return layout


def _stacked_shape(layout: Any) -> list[int] | None:
    """The shape of an array, or of a sequence of equal arrays."""
    if type(layout) is not list or _is_shape(layout):
        return layout if type(layout) is list else None
    first, *rest = [*map(_stacked_shape, layout[1:])] or [None]
    return None if first is None or rest.count(first) < len(rest) else [len(rest) + 1, *first]


def _leaf_sizes(layout: Any) -> list[int]:
    if _is_shape(layout):
        return [math.prod(layout)]
    if isinstance(layout, list | dict):
        return [size for child in _children(layout) for size in _leaf_sizes(child)]
    return []
