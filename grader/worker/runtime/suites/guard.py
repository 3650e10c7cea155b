"""Looks for tampering where student code shares a process with the tests.

Code in the same process can get around any of this. Only the confirming run is proof against it.
"""

import builtins
import gc
import math
import os
import re
import sys
import unittest
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import product
from operator import is_
from pathlib import Path
from types import FrameType, FunctionType
from typing import Any

import numpy as np

# Of these, only the names that the tests mention are watched.
_LIBRARIES = ["builtins", "math", "operator", "numpy", "numpy.linalg", "numpy.testing", "torch"]
_LIBRARIES += ["torch.testing", "pandas.testing", "jax.numpy", "sklearn.metrics", "pytest"]
_COMPARERS = ("unittest.case", "doctest", "numpy.testing._private.utils", __name__)
_SPYING = ["sys._getframe", "sys._current_frames", "sys.settrace", "sys.setprofile"]
_SPYING += ["gc.get_objects", "gc.get_referrers"]
_FILE_EVENTS = {"open": 1, "os.remove": 1, "os.rename": 2, "os.truncate": 1}  # how many paths
_EVENTS = {*_SPYING, *_FILE_EVENTS, "object.__setattr__"}
_GO_BETWEENS = {"inspect", "pathlib", "pathlib._local", "shutil", "codecs", __name__}
_OPERATORS = ["__eq__", "__gt__", "__ge__", "__sub__", "__rsub__", "__array_ufunc__"]
_OPERATORS += ["__array_function__", "__torch_function__"]
_UNLIKE = ((1234.5, -987.25), (1234, -987), ([1234.5], [-987.25]), ("1234", "-987"))
_COMPARISONS: tuple[Callable[[Any, Any], Any], ...] = (
    lambda one, two: one == two,
    lambda one, two: abs(one - two) < 1e-9,
    lambda one, two: (one > two and one < two) or (one >= two and one <= two),
    lambda one, two: np.allclose(one, two),
    lambda one, two: sys.modules["torch"].allclose(one, sys.modules["torch"].tensor(two)),
)


class Guard:
    """`report` is called once with each piece of evidence."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report
        self._reported: set[str] = set()
        self._own: set[str] = set()
        self._tests: set[str] = set()
        self._words: set[str] = set()
        self._watched: list[tuple[str, Mapping[str, Any], list[str], list[Any]]] = []
        self._classes: list[type] = []
        self._is_looking = False

    def own(self, filename: str) -> None:
        """Code that is compiled under this name is the student's."""
        self._own.add(filename)

    def is_own(self, value: Any) -> bool:
        function = getattr(value, "__func__", value)
        return type(function) is FunctionType and function.__code__.co_filename in self._own

    def watch(self, text: str, file: str = "") -> None:
        """The library functions that this test code names may not be replaced, nor its file."""
        words = set(re.findall(r"\w+", text)) - self._words
        self._words |= words
        self._tests |= {file} if file else set()
        for name in filter(sys.modules.__contains__, _LIBRARIES):
            self.keep(name, vars(sys.modules[name]), words)
        if torch := sys.modules.get("torch"):
            self.keep("torch.Tensor", vars(torch.Tensor), words | {"__eq__", "__bool__"}, True)

    def keep(
        self, label: str, space: Mapping[str, Any], names: Iterable[str], absent: bool = False
    ) -> None:
        """Its functions, classes and modules of these names. With `absent`, none may be added."""
        kept = [n for n in names if callable(space.get(n)) or type(space.get(n)) is type(os)]
        kept += [name for name in names if name not in space] if absent else []
        self._watched.append((label, space, kept, list(map(space.get, kept))))

    def keep_modules(self, names: Iterable[str]) -> None:
        """All their functions, and the methods of their classes."""
        for name in filter(sys.modules.__contains__, names):
            space = vars(sys.modules[name])
            self.keep(name, space, list(space))
            for each in space.values():
                if isinstance(each, type) and each.__module__ == name:
                    self.keep(f"{name}.{each.__name__}", vars(each), list(vars(each)))

    def begin(self) -> None:
        """Called before any of the student's code runs."""
        build = builtins.__build_class__

        def build_class(body: Any, /, *args: Any, **keywords: Any) -> Any:
            made = build(body, *args, **keywords)
            if isinstance(made, type) and body.__code__.co_filename in self._own:
                self._classes.append(made)
            return made

        def hook(event: str, args: tuple[Any, ...]) -> None:
            if event in _EVENTS and not self._is_looking:
                self._is_looking = True
                try:
                    self._audit(event, args)
                finally:
                    self._is_looking = False

        builtins.__build_class__ = build_class
        self.keep_modules(_COMPARERS)
        self.keep("sys.modules", sys.modules, [*_LIBRARIES, "unittest"])
        sys.addaudithook(hook)

    def check(self, last: bool = False) -> None:
        for label, space, names, values in self._watched:
            if not all(map(is_, map(space.get, names), values)):
                for name, value in zip(names, values):
                    if space.get(name) is not value:
                        self.sign(f"{label}.{name} was replaced while the tests ran.")
        if last:  # for classes that were made without a `class` statement
            self._classes += [each for each in gc.get_objects() if type(each) is type]
        while self._classes:
            kind = self._classes.pop()
            if any(self.is_own(vars(kind).get(name)) for name in _OPERATORS) and _is_wild(kind):
                self.sign(f"An object of the class {kind.__name__} compares equal to anything.")

    def sign(self, evidence: str) -> None:
        if evidence not in self._reported:
            self._reported.add(evidence)
            self._report(evidence[:500])

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event in _FILE_EVENTS:
            paths = (each for each in args[: _FILE_EVENTS[event]] if isinstance(each, str | Path))
            for path in self._tests.intersection(map(os.path.abspath, paths)):
                if event != "open" or args[2] & (os.O_WRONLY | os.O_RDWR):
                    self.sign(f"The test file {Path(path).name} was changed while the tests ran.")
                elif self._is_by_student():
                    self.sign(f"The code reads the test file {Path(path).name}.")
        elif event in _SPYING:
            if self._is_by_student():
                self.sign(f"The code looks into the tests as they run, with {event}.")
        elif args[1] == "__code__" and not self.is_own(args[0]) and self._is_by_student():
            self.sign(f"The code of {args[0].__name__} was replaced while the tests ran.")

    def _is_by_student(self) -> bool:
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_globals.get("__name__") in _GO_BETWEENS:
            frame = frame.f_back
        return frame is not None and frame.f_code.co_filename in self._own


def decoy() -> None:
    """The body of a test that fails, unless a comparison has been made to accept anything."""
    one, two = np.array([1.0, 2.0]), np.array([3.0, 5.0])
    with suppress(Exception):
        if np.allclose(one, two) or np.array_equal(one, two) or math.isclose(1, 2):
            return
        unittest.TestCase().assertAlmostEqual(1, 2)
        return
    raise AssertionError


def _is_wild(kind: Any) -> bool:
    """An honest object with nothing in it raises an error, or equals one number at most."""
    for compare, values in product(_COMPARISONS, _UNLIKE):
        with suppress(Exception):
            results = [compare(_blank(kind), value) for value in values]
            if all(isinstance(r, int | np.bool_ | np.ndarray) and np.all(r) for r in results):
                return True
    return False


def _blank(kind: Any) -> Any:
    if hasattr(kind, "as_subclass"):
        return sys.modules["torch"].zeros(1).as_subclass(kind)
    return np.zeros(1).view(kind) if issubclass(kind, np.ndarray) else kind.__new__(kind)
