"""Lets an author's check catch the student's error, as it would catch the reference's."""

import builtins
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from grader.data.results.model import Status
from grader.data.values.compare import Failure
from grader.data.values.outputs import Raised
from grader.exercises.checks.check_plan import NoResult


def as_exception(raised: Raised) -> NoResult:
    """A `NoResult` that is also of the built-in class that the student's error derives from."""
    return _error_class(raised.base)(Status.RAISED, raised.message[:1000], raised.location)


@contextmanager
def raises(kind: type[Exception]) -> Iterator[None]:
    """`with raises(ValueError): f(-1)` fails the check unless the call raises that error."""
    if getattr(builtins, kind.__name__, None) is not kind:
        raise TypeError(f"raises takes a built-in class, such as ValueError, not {kind.__name__}")
    try:
        yield
    except kind as error:
        if isinstance(error, NotImplementedError) and kind is not NotImplementedError:
            raise  # a stub
    else:
        raise Failure(
            f"Expected {kind.__name__}, but your code raised no error.",
            f"Your code accepts an input that it should refuse. Raise {kind.__name__} there.",
        )


@lru_cache(maxsize=128)
def _error_class(name: str) -> type[NoResult]:
    base = getattr(builtins, name, None)
    if not (isinstance(base, type) and issubclass(base, Exception)) or base is Exception:
        return NoResult
    if name == "ExceptionGroup":  # it cannot be made without its members
        return NoResult
    return type(name, (NoResult, base), {"__str__": lambda self: self.message})
