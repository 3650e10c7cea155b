import numpy as np
import pytest
from scipy.stats import binom

from grader.author import likely


@pytest.mark.parametrize(("trials", "chance"), [(10, 0.5), (400, 0.01), (3000, 0.3), (50, 0.999)])
def test_the_false_alarm_rate_is_as_stated(trials, chance):
    refused = [k for k in range(trials + 1) if not likely(k, trials, chance)]
    assert binom.pmf(refused, trials, chance).sum() < 1e-9


def test_a_wrong_chance_is_refused():
    assert not likely(1200, 3000, 0.3)
    assert not likely(np.array([900, 1200]), 3000, 0.3)
    assert not likely(1, 3000, 0) and likely(0, 3000, 0)
