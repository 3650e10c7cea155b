"""Chooses among the candidates for each input by running the reference on them."""

import math
import re
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from graphlib import CycleError
from itertools import chain, permutations
from typing import Any

import numpy as np

from grader.authoring.drafting.candidates import Recipe
from grader.authoring.drafting.reference import ReferenceFile
from grader.data.values.arguments import (
    Formula,
    Step,
    decode,
    encode,
    invoke,
    parts_of,
    seed_globals,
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
# How a length may follow from others. The last four count a sliding window's places.
_LENGTHS = ["{}", "{} + {}", "{} * {}", "{} // {}", "{} - {} + 1", "{} + 2 * {} - {} + 1"]
_LENGTHS += ["({} - {}) // {} + 1", "({} + 2 * {} - {}) // {} + 1"]
Score = Callable[[], tuple[float, ...]]
_CASES = 40
_MOST_TRIALS = 900
_PATIENCE = 100  # how many more moves are tried once one has helped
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
        self._left = _MOST_TRIALS // (3 if self._reach()[1] else 30)
        self._climb(self._reach, [name for name in recipe.options if name not in recipe.axes])
        self._undo_needless(first, self._reach)
        reached, self.fault = self._reach(), "its result is the same for every input"
        return reached[0] > 0

    def failing_edges(self) -> list[str]:
        """The automatic checks on which the reference raises, once axes are long enough."""
        chosen = self.recipe.chosen
        for axis in self.recipe.axes:
            if (passed := self._passed("thin", True)) < _CASES:
                before, chosen[axis] = chosen[axis], chosen[axis].replace('")', '", least=2)')
                chosen[axis] = chosen[axis] if self._passed("thin", True) > passed else before
        return [name for mode, name in _EDGES.items() if self._passed(mode, True) < _CASES]

    def arguments(
        self, index: int, mode: Mode = "ordinary", salt: int = 0, body: str = ""
    ) -> list[Any]:
        """Another `salt` gives other values in the same shapes."""
        shapes, values = np.random.default_rng(index), np.random.default_rng([index, salt, 1])
        draw = _SmallDraw(
            mode, index % 16 if mode in _EDGES else index % 8 * 2, shapes, values, values
        )
        return drawn_from(_compiled(body or self.recipe.body()), draw).args

    def lengths(self, part: int) -> str:
        """The shape of a part of its result, as the simplest expressions that fit every case."""
        scope = re.sub(r"return .*", "return locals()", self.recipe.body())
        cases = [self.arguments(index, body=scope)[0] for index in range(_CASES)]
        results = (self.result(self.arguments(index))[0] for index in range(len(cases)))
        shapes = np.array([np.shape(each[part]) for each in results])
        names = [name for name in cases[0] if all(type(case[name]) is int for case in cases)]
        values = {name: np.array([case[name] for case in cases]) for name in names}

        def fitted(lengths: Any) -> str:
            for form in str(lengths[0]), *_LENGTHS:
                for code in (form.format(*each) for each in permutations(names, form.count("{}"))):
                    if np.all(eval(code, dict(values)) == lengths):
                        return code
            raise ValueError("no expression fits")

        return ", ".join(map(fitted, shapes.T))

    def result(self, args: list[Any], copy: bool = True) -> Any:
        args = decode(encode(args)) if copy else args
        seed_globals(0)
        with self._file.traced():
            result = invoke(self._function, args)
        return as_result(result), as_result(parts_of(args))

    def runs(self, args: list[Any], nonfinite: bool = False) -> bool:
        try:
            result, after = self.result(args)
            parts = [part for _, part in leaves(result)]
            if nonfinite:
                return True
            if not all(np.isfinite(part).all() for _, part in leaves((result, after))):
                self.fault = "it returns nan or inf"
            elif _is_empty(result, parts) and agrees(after, as_result(parts_of(args))):
                self.fault = "it returns nothing"
            else:
                return True
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            cause = str(error).partition("\n")[0][:120]
            lines = [f"line {f.lineno} raises " for f in frames if f.filename == self._file.path]
            self.fault = f"{''.join(lines[-1:])}{type(error).__name__}: {cause}"
        return False

    def _passed(self, mode: Mode, nonfinite: bool = False) -> int:
        passed = 0
        for index in range(_CASES):
            with suppress(CycleError, ValueError, TypeError, ArithmeticError):  # options misfit
                passed += self.runs(self.arguments(index, mode), nonfinite)
            if (index == 3 and not (passed or nonfinite)) or (index == 15 and passed < 16):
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
        for index in range(8):
            self.runs(self.arguments(index, "ties"))
        lines, matter = len(self._file.lines), set[int]()
        for index in range(4, 10):
            args = self.arguments(index)
            result, variants = self.result(args), _swaps(args, self.arguments(index, salt=1))
            for place in {*range(len(variants))} - matter:
                with suppress(Exception):
                    changed, part = self.result(variants[place]), result[0] is None
                    matter |= set() if agrees(changed[part], result[part]) else {place}
        return bool(matter), len(matter) - len(variants), lines

    def _undo_needless(self, first: dict[str, str], score: Score) -> None:
        """Goes back to each likelier option that does as well."""
        recipe, best = self.recipe, score()
        for name, option in first.items():
            before, recipe.chosen = recipe.chosen, recipe.chosen | {name: option}
            if before[name] != option and score() < best:
                recipe.chosen = before

    def _climb(self, score: Score, names: list[str], goal: tuple[float, ...] | None = None) -> bool:
        """Takes the best move each time. Without a `goal`, it tries single ones alone."""
        recipe, best = self.recipe, score()
        while best != goal:
            start, found, tried = recipe.chosen, recipe.chosen, 0
            for move in self._moves(names, joint=bool(goal)):
                if best == goal or self._left < 0:
                    break
                recipe.chosen, steps = start | move, self._file.steps
                if (reached := score()) > best:
                    best, found = reached, recipe.chosen
                self._left -= 1 + (self._file.steps - steps) // 2000  # slow code gets fewer trials
                tried += found is not start
                if tried > _PATIENCE:
                    break
            recipe.chosen = found
            if found is start:
                return False
        return True

    def _moves(self, names: list[str], joint: bool) -> list[dict[str, str]]:
        """The likeliest first. Giving two axes one length weakens the cases most, so it is last."""
        recipe, ranked = self.recipe, list[tuple[int, dict[str, str]]]()
        for name in names:
            for rank, option in enumerate(recipe.options[name]):
                rank += 20 * ({name, option} <= {*recipe.axes})
                alike = {each: option for each in names if option in recipe.options[each]}
                ranked += [(rank, {name: option}), *[(rank + 4, alike)] * joint]
        ranked += [(3, move) for move in recipe.together if joint]
        moves = {repr(move): move for _, move in sorted(ranked, key=lambda each: each[0])}
        return [move for move in moves.values() if recipe.chosen | move != recipe.chosen]


def _swaps(args: Sequence[Any], others: Sequence[Any]) -> list[list[Any]]:
    """The arguments, with each input in turn taken from the others."""
    found = []
    for place, (one, two) in enumerate(zip(args, others)):
        swapped = [one | {key: two[key]} for key in one] if isinstance(one, dict) else [two]
        if isinstance(one, Step):
            swapped = [Step(one.name, *each) for each in _swaps(one.args, two.args)]
        found += [[*args[:place], each, *args[place + 1 :]] for each in swapped]
    return found


def _is_empty(result: Any, arrays: list[Any]) -> bool:
    """A reference often answers so when it refuses its input, or when a window does not fit."""
    if arrays:
        return not any(map(np.size, arrays))
    return all(part is None for part in parts_of(result))


@lru_cache(maxsize=4)
def _compiled(body: str) -> Function:
    names: dict[str, Any] = {"step": Step, "formula": Formula}
    exec("\n".join([*chain(*helpers_for(body)), f"def inputs(d):\n{body}"]), names)
    inputs: Function = names["inputs"]
    return inputs
