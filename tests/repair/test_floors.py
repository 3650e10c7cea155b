"""The answers that a model wrote, held a little below the figures in docs/accuracy.md."""

import pytest

from tests.benchmarks import diagnoses, lines

pytestmark = pytest.mark.slow


def test_unfamiliar_mistakes_get_their_lines():
    counts = {what: sum(hits) for what, hits in lines.unfamiliar().items()}
    assert counts["full marks"] == 0
    assert counts["one mistake, a true line"] >= 151
    assert counts["two mistakes, a true line"] >= 44
    assert counts["a line that is not at fault"] <= 9


def test_common_mistakes_get_a_diagnosis():
    counts = diagnoses.counts()
    assert counts["get full marks"] == 0
    assert counts["get a diagnosis"] >= 195
    assert counts["match a known mistake"] >= 168
