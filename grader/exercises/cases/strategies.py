"""An inputs function as a Hypothesis strategy."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import hypothesis
import numpy as np
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import Flaky, NoSuchExample, Unsatisfiable
from platformdirs import user_cache_path

from grader.exercises.cases.seeded import Drawn, drawn_from
from grader.exercises.course.draw import Draw, Rejected
from grader.exercises.course.exercise import Inputs

# Hypothesis mixes in constants from whatever source files are loaded. None lies in a range that
# starts here, so the draws depend on the seed alone.
_OFFSET = 7**17

set_hypothesis_home_dir(user_cache_path("lossgrade") / "hypothesis")


class _HypothesisStream:
    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw

    def integers(self, high: int, /, *, size: Any = None) -> Any:
        if size is None:
            return self._draw(_below(high)) - _OFFSET
        picks = [self.integers(high) for _ in range(math.prod(size))]
        return np.array(picks, dtype=np.int64).reshape(size)


@cache
def _below(high: int) -> st.SearchStrategy[int]:
    return st.integers(_OFFSET, _OFFSET + high - 1)


@st.composite
def strategy(draw: st.DrawFn, inputs: Inputs) -> Drawn:
    stream = _HypothesisStream(draw)
    try:
        return drawn_from(inputs, Draw("simple", 0, stream, stream, stream))
    except Rejected:
        hypothesis.reject()


def sample(inputs: Inputs, count: int, seed: int) -> list[Drawn]:
    found: list[Drawn] = []

    @hypothesis.seed(seed)
    @_settings(count, hypothesis.Phase.generate)
    @hypothesis.given(strategy(inputs))
    def collect(drawn: Drawn) -> None:
        found.append(drawn)

    with suppress(Unsatisfiable):
        collect()
    return sorted(found, key=lambda drawn: drawn.size)


def simplest(inputs: Inputs, fails: Callable[[Drawn], bool]) -> Drawn | None:
    """Searches for inputs that fail, and shrinks them."""
    settings = _settings(15, hypothesis.Phase.generate, hypothesis.Phase.shrink)
    try:
        return hypothesis.find(
            strategy(inputs), fails, settings=hypothesis.settings(settings, derandomize=True)
        )
    except (NoSuchExample, Unsatisfiable, Flaky):
        return None


def _settings(count: int, *phases: hypothesis.Phase) -> hypothesis.settings:
    return hypothesis.settings(
        max_examples=count,
        phases=phases,
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
