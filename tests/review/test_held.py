"""A score that the grader holds counts only once a person has looked at that work."""

import pytest
from msgspec.structs import replace

from grader.data.results.feedback import for_student
from grader.data.results.store import Store, Work
from grader.reports.review.refresh import rewrite
from tests.support.grading import write

EVIDENCE = "It passed only beside the test's own code."


def hold(app, other_work=False):
    with Store.open(app.folder.path, "hw") as store:
        result, attempt = store.get("501"), store.attempt("501")
        result.exercises[0].held = EVIDENCE
        attempt = replace(attempt, files=attempt.files[:1]) if other_work else attempt
        store.put(result, f"held {other_work}", Work(attempt, store.code("501")))
    assert not for_student(result, "all").exercises[0].held


def test_a_held_score_is_not_final_and_only_the_instructor_sees_why(app):
    app.full_marks("501")
    hold(app)
    mark, out = app.marks["501"], app.folder.path
    assert (mark.score, mark.so_far, mark.status) == (None, 60, "awaiting marking")
    rewrite(out)
    assert "passed only beside" in (out / "index.html").read_text("utf-8")
    assert "passed only beside" in app.get(f"student/{app.student('501').handle}").text
    assert "passed only beside" not in (out / "reports/501.html").read_text("utf-8")
    write(out, {"overrides.csv": "student,exercise,score\n501,shift,50%\n"})
    assert app.marks["501"].score == 80


@pytest.mark.parametrize(
    ("settle", "score"),
    [(lambda app: app.keep("501"), 100), (lambda app: app.adjust("501", "shift", "set", "0"), 60)],
)
def test_settling_it_is_bound_to_the_work(app, settle, score):
    app.full_marks("501")
    hold(app)
    settle(app)
    assert (app.marks["501"].score, app.marks["501"].attention) == (score, ())
    hold(app, other_work=True)
    assert (app.marks["501"].score, app.marks["501"].held) == (None, ("shift",))
