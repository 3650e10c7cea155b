"""Draws inputs from seeded numpy generators."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from grader.data.values.adapters import adapter_for, is_compiled_by_shape
from grader.data.values.arguments import Formula, Step, parts_of
from grader.exercises.course.draw import Draw, Mode, Rejected
from grader.exercises.course.exercise import Function, Inputs
from grader.exercises.course.layout import digest

_TRIES = 60
_MOST_AXES = 5
_FEW_SHAPES = 5  # where each new shape costs an answer a tenth of a second or more
_LONG_LENGTHS = (300, 70)  # beyond an index of 8 bits, or at least beyond 64


@dataclass(frozen=True)
class Drawn:
    args: list[Any]
    sizes: dict[str, int]

    @property
    def size(self) -> int:
        return sum(_array_sizes(self.args)) or sum(self.sizes.values())


def derive_seed(*names: object) -> int:
    return int(digest(str(name).encode() for name in names), 16)


def drawn_from(inputs: Inputs, draw: Draw) -> Drawn:
    args = inputs(draw)
    return Drawn(list(args) if isinstance(args, tuple) else [args], draw.sizes)


def draw_cases(inputs: Inputs, mode: Mode, count: int, seed: int) -> list[Drawn]:
    """Up to `count` cases, smallest first. Those on which `mode` has no effect are left out."""
    stream = np.random.default_rng(seed)
    cases: list[Drawn] = []
    few_shapes = False
    for index in range(count):
        for attempt in range(_TRIES):
            draw = Draw(mode, index, stream, stream, stream, length=30)
            if few_shapes and attempt < _TRIES // 2:
                turn = 4 * (index % _FEW_SHAPES) if mode == "ordinary" else 0
                shapes = np.random.default_rng(turn)
                draw = Draw(mode, turn if mode == "ordinary" else index, shapes, stream, stream, 30)
            try:
                drawn = drawn_from(inputs, draw)
            except Rejected:
                continue
            cases += [drawn] * draw.special
            few_shapes = few_shapes or (
                not index and any(map(is_compiled_by_shape, parts_of(drawn.args)))
            )
            break
        else:
            if mode == "ordinary":
                raise ValueError(f"d.assume rejected {_TRIES} draws of ordinary inputs in a row")
    return sorted(cases, key=lambda drawn: drawn.size)


def draw_large(inputs: Inputs, elements: int, seed: int, result: Function) -> Drawn:
    """Lengthens every axis until one array, given or returned, holds about `elements` numbers."""
    length, found = 2, None
    for attempt in range(3 * _TRIES):
        stream = np.random.default_rng([seed, attempt])
        try:
            draw = Draw("large", 0, np.random.default_rng(seed), stream, stream, length)
            found = drawn_from(inputs, draw)
        except Rejected:
            continue
        arrays = _array_sizes([found.args, result(found.args)])
        reached = max(*arrays, *found.sizes.values(), 1) if found.sizes else elements
        if reached >= 0.9 * elements or length >= elements:
            break
        length = max(length + 1, int(length * (elements / reached) ** (1 / 3)))
    if found is None:
        raise ValueError("d.assume rejected every draw of a large input")
    return found


def draw_long(inputs: Inputs, large: int, seed: int, result: Function) -> Iterator[Drawn]:
    """One case for each axis, with that axis long and no array far above `large` numbers."""
    elements, lengths = 5 * large, [length for length in _LONG_LENGTHS if length <= large]
    for axis in range(_MOST_AXES):
        for length, attempt in product(lengths, range(3)):
            stream = np.random.default_rng([seed, axis, attempt])
            draw = Draw("long", axis, stream, stream, stream, length)
            try:
                drawn = drawn_from(inputs, draw)
                if not draw.special:
                    break
                if max(_array_sizes(drawn.args), default=length) > elements:
                    continue
                if max(_array_sizes(result(drawn.args)), default=0) <= elements:
                    yield drawn
                    break
            except Exception:  # the author never promised that such sizes work
                continue


def draw_alike(inputs: Inputs, seed: int) -> tuple[Drawn, Drawn, Drawn] | None:
    """Three draws of one shape: a base, one with other arrays, and one with other numbers too."""

    def draw(*salts: int) -> Drawn:
        shapes, numbers, values = (np.random.default_rng([seed, salt]) for salt in salts)
        return drawn_from(inputs, Draw("ordinary", 8, shapes, numbers, values))

    try:
        return draw(0, 1, 2), draw(0, 1, 3), draw(0, 4, 3)
    except Rejected:
        return None


def _array_sizes(value: Any) -> list[int]:
    if isinstance(value, np.ndarray) or adapter_for(value):
        return [math.prod(getattr(value, "shape", ()))]
    if isinstance(value, Formula | Step):
        return _array_sizes(value.values if isinstance(value, Formula) else value.args)
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        return [size for item in items for size in _array_sizes(item)]
    return []
