"""Chooses among the candidates for each input by running the reference on them."""

import math
import re
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache, partial
from itertools import chain, permutations
from typing import Any

import numpy as np

from grader.authoring.drafting.candidates import Move, Recipe
from grader.authoring.drafting.reference import ReferenceFile
from grader.data.values.arguments import Formula, Step, invoke, parts_of, seed_globals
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
_CASES = 36
_PATIENCE = 60  # how many more moves are tried once one has helped
_MOST_ELEMENTS = 200_000
_SQUARE = r"d\.floats\(.*?\b([^\W\d]\w*), \1\)"
_DONE = (math.inf,)  # the best score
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
        self.fault = ""
        self._known: dict[str, tuple[float, ...]] = {}  # the progress of each inputs function

    def settle(self) -> bool:
        """First makes every ordinary case run, and then makes as much of the input matter."""
        recipe, first = self.recipe, dict(self.recipe.chosen)
        for is_bold in False, True:
            self._climb(self._progress, partial(recipe.repairs, is_bold), 700)
            # Limits that let a window fit are undone together or not at all.
            limits = {n: c for n, c in first.items() if recipe.chosen[n].startswith("d.size(")}
            for move in *({n: c} for n, c in first.items() if n not in limits), limits:
                self._try(move)
        if self._passed("ordinary") < _CASES:
            return False
        shares = recipe.narrowed("d.probabilities")
        if len(shares) > 1 and re.search(_SQUARE, recipe.body()) and not self._gives_shares():
            self._try(shares, self._gives_shares)
        self._climb(self._reach, lambda: recipe.widenings(self.idle()), 60)
        one, *others = (self.result(self.case(index))[0] for index in range(_CASES))
        self.fault = "its result is the same for every input"
        return one is None or not all(agrees(each, one) for each in others)

    def idle(self) -> list[str]:
        """The inputs that never change the result when they alone are drawn again."""

        def matters(name: str, index: int) -> bool:
            code = self.recipe.chosen[name]
            bodies = (self.recipe.body(**{name: f"[{code}, {code}][{n}]"}) for n in (0, 1))
            with suppress(Exception):
                one, two = (self.result(self.case(index, body=body)) for body in bodies)
                return not agrees(one[one[0] is None], two[one[0] is None])
            return False

        return [
            name for name in self.recipe.inputs() if not any(matters(name, n) for n in range(12))
        ]

    def failing_edges(self) -> list[str]:
        """The automatic checks on which the reference raises, once axes are long enough."""
        chosen = self.recipe.chosen
        for axis in self.recipe.axes:
            if (passed := self._passed("thin", True)) < _CASES:
                before, chosen[axis] = chosen[axis], chosen[axis].replace('")', '", least=2)')
                chosen[axis] = chosen[axis] if self._passed("thin", True) > passed else before
        return [name for mode, name in _EDGES.items() if self._passed(mode, True) < _CASES]

    def case(self, index: int, mode: Mode = "ordinary", body: str = "") -> list[Any]:
        """Ordinary cases are small at first. Then each axis in turn is long, and then all are."""
        shapes, values = np.random.default_rng(index), np.random.default_rng([index, 1])
        turn = index % 16 if mode in _EDGES else index % 8
        if mode == "ordinary" and index >= 8:
            mode = "long" if index < _CASES - 4 else "large"
        draw = _SmallDraw(mode, turn, shapes, values, values, length=9 if mode == "long" else 4)
        return drawn_from(_compiled(body or self.recipe.body()), draw).args

    def lengths(self, part: int) -> str:
        """The shape of a part of its result, as the simplest expressions that fit every case."""
        scope = re.sub(r"return .*", "return locals()", self.recipe.body())
        cases = [self.case(index, body=scope)[0] for index in range(_CASES)]
        results = (self.result(self.case(index))[0] for index in range(len(cases)))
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

    def result(self, args: list[Any]) -> Any:
        """What it returns, and its arguments afterwards."""
        seed_globals(0)
        with self._file.traced():
            result = invoke(self._function, args)
        return as_result(result), as_result(parts_of(args))

    def runs(self, args: list[Any], nonfinite: bool = False) -> bool:
        """A reference often returns None or nothing to refuse its input, so that is a failure."""
        try:
            before, (result, after) = deepcopy(as_result(parts_of(args))), self.result(args)
            sizes = [np.size(array) for _, array in leaves(result)]
            is_empty = not any(sizes or (part is not None for part in parts_of(result)))
            if not (nonfinite or all(np.isfinite(a).all() for _, a in leaves((result, after)))):
                self.fault = "it returns nan or inf"
            elif is_empty and agrees(after, before):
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
        passed, body = 0, self.recipe.body()
        for index in range(_CASES):
            try:
                passed += self.runs(self.case(index, mode, body), nonfinite)
            except (ValueError, TypeError, ArithmeticError, NameError) as error:
                self.fault = f"its inputs cannot be drawn: {error}"
            if (index == 2 and not (passed or nonfinite)) or (index == 15 and passed < 16):
                break
        return passed

    def _progress(self) -> tuple[float, ...]:
        """Where some cases fail, getting further through the code counts as better."""
        if (body := self.recipe.body()) not in self._known:
            self._file.lines.clear()
            passed = self._passed("ordinary")
            self._known[body] = _DONE if passed == _CASES else (passed, len(self._file.lines))
        return self._known[body]

    def _reach(self) -> tuple[float, ...]:
        """Whether every case runs, minus how many inputs are idle, and how many lines run."""
        if self._progress() != _DONE:
            return (0,)
        self._file.lines.clear()
        for index in range(12):
            self.runs(self.case(index))
            self.runs(self.case(index, "ties"))
        return 1, -len(self.idle()), len(self._file.lines)

    def _gives_shares(self) -> bool:
        """Whether its fractions lie in [0, 1], as products of distributions do."""
        results = tuple(self.result(self.case(index))[0] for index in range(12))
        fractions = [array for _, array in leaves(results) if np.any(array % 1)]
        return all(np.all((array >= 0) & (array <= 1)) for array in fractions)

    def _try(self, move: Move, test: Callable[[], bool] = lambda: True) -> None:
        """Keeps the move if as many cases run, and the test holds."""
        before, progress = self.recipe.chosen, self._progress()
        self.recipe.chosen = before | move
        if self._progress() < progress or not test():
            self.recipe.chosen = before

    def _climb(self, score: Score, moves: Callable[[], list[Move]], trials: int) -> None:
        """Takes the best move each time, until none helps or the trials are used up."""
        recipe, best, start = self.recipe, score(), None
        while best != _DONE and recipe.chosen is not start:
            start, found, tried = recipe.chosen, recipe.chosen, 0
            for move in (each for each in moves() if start | each != start):
                if best == _DONE or trials < 0 or tried > _PATIENCE:
                    break
                recipe.chosen, steps = start | move, self._file.steps
                if (reached := score()) > best:
                    best, found = reached, recipe.chosen
                trials -= 1 + (self._file.steps - steps) // 2000  # slow code gets fewer
                tried += found is not start
            recipe.chosen = found


@lru_cache(maxsize=32)
def _compiled(body: str) -> Function:
    names: dict[str, Any] = {"step": Step, "formula": Formula}
    exec("\n".join([*chain(*helpers_for(body)), f"def inputs(d):\n{body}"]), names)
    inputs: Function = names["inputs"]
    return inputs
