"""pandas and scikit-learn, graded in the sandbox."""

from contextlib import closing
from importlib.util import find_spec

import pytest

from grader.author import Assignment
from grader.errors import GraderFault
from grader.worker.isolation.launcher import start_launcher
from grader.worker.isolation.orders import Setup
from grader.worker.isolation.verify import protections

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (find_spec("pandas") and find_spec("sklearn")), reason="needs pandas and scikit-learn"
    ),
]

ASSIGNMENT = "tables"


def test_the_reference_scores_100_and_the_guards_hold(grader):
    assert grader.mark(grader.reference).score == 100
    assert all(protections(grader._judge._launcher).values())


def test_parts_that_load_late_work_confined(mark):
    code = """
        from sklearn.cluster import KMeans
        from sklearn.ensemble import RandomForestRegressor
        from sklearn.model_selection import cross_val_score
        X, y = [[0.0], [1.0], [2.0], [3.0]], [0, 1, 2, 3]
        KMeans(2).fit(X)
        forest = RandomForestRegressor(2, n_jobs=-1)
        cross_val_score(forest, X, y, cv=2, n_jobs=2, error_score="raise")
        pd.Series(y).corr(pd.Series(y), method="kendall")
        repr(pd.DataFrame({"day": pd.to_datetime(["2020-01-01"]).tz_localize("Europe/Oslo")}))
    """
    body = code.replace("\n        ", "\n    ")
    once = f"import functools\n@functools.cache\ndef once():{body}\n"
    result = mark(
        "mean_price", f"{once}right = mean_price\nmean_price = lambda s: once() or right(s)"
    )
    assert result.score == result.max_score, result.checks[0].message


def test_a_requirement_is_not_allowed_to_students(mark):
    result = mark("mean_price", "def mean_price(sales):\n    import scipy\n    return scipy.stats")
    assert "Importing scipy is not allowed" in result.checks[0].message


def test_a_wrong_series_costs_once(grader):
    result = grader.mark(grader.reference.replace('["price"].mean()', '["price"].mean() * 2'))
    mean_price, above_mean, _ = result.exercises
    assert "2 times what it should be" in mean_price.diagnosis
    assert above_mean.score == above_mean.max_score


def test_a_changed_frame_is_noticed(mark):
    code = "right = mean_price\ndef mean_price(s):\n    s['extra'] = 1\n    return right(s)"
    assert [c.name for c in mark("mean_price", code).checks if c.message] == ["arguments_unchanged"]


@pytest.mark.parametrize("name", ["sklearn", "scikit-learn"])
def test_either_name_works(name):
    assignment = Assignment("Models", allow=[name])
    assert (assignment.allowed, assignment.packages) == (("numpy", "sklearn"), ["scikit-learn"])


def test_a_package_that_holds_solutions_is_refused():
    with closing(start_launcher()) as launcher, pytest.raises(GraderFault, match="let students"):
        launcher.set_up(Setup(True, ("numpy", "grader"), 1024))
