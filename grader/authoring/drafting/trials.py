"""Chooses among the candidates for each input by running the reference on them."""

import math
import re
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from graphlib import CycleError
from itertools import chain, islice, product
from typing import Any

import numpy as np

from grader.authoring.drafting.candidates import Recipe
from grader.authoring.drafting.reference import ReferenceFile
from grader.data.values.arguments import (
    Step,
    decode,
    encode,
    invoke,
    parts_of,
    seed_globals,
    with_each,
)
from grader.data.values.compare import agrees, leaves
from grader.data.values.outputs import as_result
from grader.exercises.cases.seeded import drawn_from
from grader.exercises.course.draw import Draw, Mode
from grader.exercises.course.exercise import Function

# The code that a drafted inputs function may need, by the name that it then uses.
_IMPORTS = {"jnp": "import jax.numpy as jnp", "np": "import numpy as np", "torch": "import torch"}
_HELPERS = {
    "tensor": "def tensor(values):\n    made = torch.tensor(values)\n"
    "    return made.float() if made.is_floating_point() else made",
    "positive_definite": "def positive_definite(d, size):\n    root = d.floats(size, size)\n"
    "    return root @ root.T + np.eye(size)",
}
Score = Callable[[], tuple[float, ...]]
_CASES = 16
_MOST_TRIALS = 1500
_MOST_ELEMENTS = 100_000
_EDGES: dict[Mode, str] = {"thin": "shortest_axes", "ties": "zeros_and_ties"}


def helpers_for(code: str) -> tuple[list[str], list[str]]:
    """The imports and the functions that it needs."""
    functions = [text for name, text in _HELPERS.items() if f"{name}(" in code]
    code += "".join(functions)
    return [text for name, text in _IMPORTS.items() if re.search(rf"\b{name}\.", code)], functions


class _SmallDraw(Draw):
    """Products and multiples of axes can compound until an array fills the memory."""

    def _lengths(self, axes: Sequence[Any]) -> tuple[int, ...]:
        if math.prod(lengths := super()._lengths(axes)) > _MOST_ELEMENTS:
            raise ValueError("the array is too large")
        return lengths


class Trials:
    """`function` takes a case's arguments. `fault` tells why the last failed case did."""

    def __init__(self, file: ReferenceFile, function: Function, recipe: Recipe) -> None:
        self._file, self._function, self.recipe = file, function, recipe
        self.fault, self._left = "", _MOST_TRIALS

    def settle(self) -> bool:
        """First makes every ordinary case run, and then makes as much of the input matter."""
        recipe, first = self.recipe, dict(self.recipe.chosen)
        runs = self._climb(self._progress, list(recipe.options), (_CASES, np.inf))
        self._undo_needless(first, self._progress)
        if not runs:
            self._progress()  # for the fault of the options that were kept
            return False
        self._left = _MOST_TRIALS // 3
        self._climb(self._reach, [name for name in recipe.options if name not in recipe.axes])
        self._undo_needless(first, self._reach)
        reached, self.fault = self._reach(), "no input changes its result"
        return reached[0] > 0

    def failing_edges(self) -> list[str]:
        """The automatic checks on which the reference raises, once axes are long enough."""
        chosen = self.recipe.chosen
        for axis in self.recipe.axes:
            if (passed := self._passed("thin", True)) < _CASES:
                before, chosen[axis] = chosen[axis], chosen[axis].replace('")', '", least=2)')
                chosen[axis] = chosen[axis] if self._passed("thin", True) > passed else before
        return [name for mode, name in _EDGES.items() if self._passed(mode, True) < _CASES]

    def arguments(self, index: int, mode: Mode = "ordinary", salt: int = 0) -> list[Any]:
        """Another `salt` gives other values in the same shapes."""
        shapes, values = np.random.default_rng(index), np.random.default_rng([index, salt, 1])
        draw = _SmallDraw(mode, index if mode in _EDGES else index % 8 * 2, shapes, values, values)
        return drawn_from(_compiled(self.recipe.body()), draw).args

    def result(self, args: list[Any], copy: bool = True) -> Any:
        args = decode(encode(args)) if copy else args
        seed_globals(0)
        with self._file.traced():
            result = invoke(self._function, args)
        return as_result(result), as_result(parts_of(args))

    def runs(self, args: list[Any], nonfinite: bool = False) -> bool:
        try:
            if nonfinite | all(np.isfinite(part).all() for _, part in leaves(self.result(args))):
                return True
            self.fault = "it returns nan or inf"
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            cause = str(error).partition("\n")[0][:120]
            lines = [f"line {f.lineno} raises " for f in frames if f.filename == self._file.path]
            self.fault = f"{''.join(lines[-1:])}{type(error).__name__}: {cause}"
        return False

    def _passed(self, mode: Mode, nonfinite: bool = False) -> int:
        passed = 0
        for index in range(_CASES):
            with suppress(
                CycleError, ValueError, TypeError, ArithmeticError
            ):  # a misfit of options
                passed += self.runs(self.arguments(index, mode), nonfinite)
            if index == 3 and not (passed or nonfinite):
                break
        return passed

    def _progress(self) -> tuple[float, ...]:
        """Where no case runs, one that gets further counts as better."""
        self._file.lines.clear()
        passed = self._passed("ordinary")
        return passed, np.inf if passed == _CASES else len(self._file.lines)

    def _reach(self) -> tuple[float, ...]:
        """Whether any input changes the result, minus how many do not, and how many lines run."""
        if self._progress()[0] < _CASES:
            return -1, 0
        self._passed("ties", True)
        lines, matter = len(self._file.lines), set[int]()
        for index in range(4, 10):
            args, others = self.arguments(index), parts_of(self.arguments(index, salt=1))
            result = self.result(args)
            for place in {*range(len(others))} - matter:
                parts = parts_of(args)
                parts[place : place + 1] = [others[place]]
                with suppress(Exception):
                    changed = self.result(with_each(lambda _, p=parts: p.pop(0), args))  # type: ignore[misc]
                    part = 1 if result[0] is None else 0
                    matter |= set() if agrees(changed[part], result[part]) else {place}
        return bool(matter), len(matter) - len(others), lines

    def _undo_needless(self, first: dict[str, str], score: Score) -> None:
        """Goes back to each likelier option that does as well."""
        recipe, best = self.recipe, score()
        for name, option in first.items():
            before, recipe.chosen = recipe.chosen, recipe.chosen | {name: option}
            if before[name] != option and score() < best:
                recipe.chosen = before

    def _climb(self, score: Score, names: list[str], goal: tuple[float, ...] | None = None) -> bool:
        """Takes the best single move each time. Only towards a `goal` does it try pairs."""
        recipe, best = self.recipe, score()
        while best != goal:
            start = found = recipe.chosen
            for move in self._moves(names, pairs=bool(goal)):
                if best == goal or self._left < 0 or (len(move) > 1 and found is not start):
                    break
                recipe.chosen, steps = start | move, self._file.steps
                if (reached := score()) > best:
                    best, found = reached, recipe.chosen
                self._left -= 1 + (self._file.steps - steps) // 2000  # slow code gets fewer trials
            recipe.chosen = found
            if found is start:
                return False
        return True

    def _moves(self, names: list[str], pairs: bool) -> Iterator[dict[str, str]]:
        options = self.recipe.options
        # Giving two axes one length weakens the cases most, so it is tried last.
        ranked = [
            (
                rank
                + (name in self.recipe.axes)
                + _MOST_TRIALS * ({name, option} <= {*self.recipe.axes}),
                name,
                option,
            )
            for name in names
            for rank, option in enumerate(options[name])
            if option != self.recipe.chosen[name]
        ]
        singles = [{name: option} for _, name, option in sorted(ranked)]
        yield from singles
        for option in dict.fromkeys(option for _, _, option in sorted(ranked)):
            if len(alike := [name for name in names if option in options[name]]) > 1:
                yield dict.fromkeys(alike, option)
        both = (one | two for one, two in product(singles[:40], repeat=2) if [*one] < [*two])
        yield from islice(both, _MOST_TRIALS * pairs)


@lru_cache(maxsize=4)
def _compiled(body: str) -> Function:
    names: dict[str, Any] = {"step": Step}
    exec("\n".join([*chain(*helpers_for(body)), f"def inputs(d):\n{body}"]), names)
    inputs: Function = names["inputs"]
    return inputs
