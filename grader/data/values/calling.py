"""How a case's arguments reach an exercise, and what counts as its result.

The worker and the grader wrap their functions alike, so the rest of the engine sees a plain
function of plain arguments.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from msgspec import Struct

from grader.data.values.arguments import listed

Function = Callable[..., Any]


class Calling(Struct, frozen=True, array_like=True):
    keywords: tuple[tuple[int, str], ...] = ()  # the place and name of each keyword-only argument
    changes: tuple[int, ...] = ()  # arguments whose new values follow the returned one, in a tuple
    returns_cache: bool = False  # a forward pass, whose last result is left out
    # For a backward pass. A case holds its `own` arguments, and then those of `forward`.
    forward: str = ""
    own: int = 0
    cache_at: int = 0
    yields: bool = False  # the reference is a generator, so an iterator counts as its items

    def wrap(self, function: Function, find: Callable[[str], Any]) -> Function:
        """`find` gives the forward pass."""
        if self == PLAIN:
            return function
        if isinstance(function, type) and self == Calling(self.keywords):
            # It stays a class, since its bases say how its steps are run.
            cls: Any = function

            def initialise(instance: Any, *args: Any) -> None:
                self.wrap(partial(cls.__init__, instance), find)(*args)

            return type(cls)(cls.__name__, (cls,), {"__init__": initialise})  # type: ignore[no-any-return]

        def call(*args: Any) -> Any:
            given = list(args)
            if self.forward:
                given, cache = given[: self.own], find(self.forward)(*given[self.own :])
                given.insert(self.cache_at, _with_cache(cache, self.forward)[-1])
            named = {name: given[place] for place, name in self.keywords if place < len(given)}
            result = function(*given[: len(given) - len(named)], **named)
            if self.yields:
                result = listed(result)
            if self.returns_cache:
                parts = _with_cache(result, "The forward pass")[:-1]
                result = parts[0] if len(parts) == 1 else tuple(parts)
            if self.changes:
                return result, *(args[n] if n < len(args) else None for n in self.changes)
            return result

        return call

    def as_code(self, name: str, args: Sequence[str]) -> str:
        """The call that a student would write, given the code of each argument."""
        items = list(args)
        if self.forward:
            items = items[: self.own]
            items.insert(self.cache_at, f"{self.forward}({', '.join(args[self.own :])})[-1]")
        names = dict(self.keywords)
        items = [f"{names[n]}={item}" if n in names else item for n, item in enumerate(items)]
        call = f"{name}({', '.join(items)})"
        return f"list({call})" if self.yields else call


PLAIN = Calling()


def _with_cache(result: Any, name: str) -> Sequence[Any]:
    if not isinstance(result, tuple | list) or len(result) < 2:
        raise TypeError(f"{name} must return its output and then its cache, as in `out, cache`")
    return result
