"""Known mistakes: wrong implementations, each with a sentence for the student."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from types import FunctionType, ModuleType
from typing import Any

from grader.exercises.course.exercise import Function


@dataclass(frozen=True)
class Mistake:
    exercise: str
    sentence: str
    function: Function
    minor: bool
    vary: Mapping[str, Sequence[Any]]

    @property
    def name(self) -> str:
        return self.function.__name__

    def variants(self) -> Iterator[Function]:
        for values in product(*self.vary.values()):
            yield partial(self.function, **dict(zip(self.vary, values)))


def mistake(
    exercise: str,
    sentence: str,
    *,
    minor: bool = False,
    vary: Mapping[str, Sequence[Any]] | None = None,
) -> Callable[[Function], Function]:
    """Marks a function as a wrong answer to `exercise`.

    In `sentence`, `{N}` becomes that axis's length in the failing case. A `minor` mistake costs
    what an edge case does, though it shifts ordinary results a little. `vary` lists other values
    of the function's keyword-only arguments that make the same mistake.
    """

    def mark(function: Function) -> Function:
        made = Mistake(exercise, sentence, function, minor, vary or {})
        function.mistakes = [*vars(function).get("mistakes", ()), made]  # type: ignore[attr-defined]
        return function

    return mark


def mistakes_in(module: ModuleType) -> list[Mistake]:
    functions = dict.fromkeys(
        v for v in vars(module).values() if isinstance(v, FunctionType | type)
    )
    return [made for function in functions for made in vars(function).get("mistakes", ())]
