import os
import re
import subprocess
import sys
import unicodedata

import pytest
from markupsafe import Markup
from msgspec.structs import replace

from grader.data.results.feedback import for_student
from grader.data.results.model import Curve, Heatmap, Status
from grader.data.source.code import Location
from grader.reports.html import charts
from grader.reports.html.student import page_name, student_page
from tests.reports.samples import (
    DIAGNOSIS,
    POINTS,
    by_hand,
    mark_of,
    missing,
    page_of,
    raised,
    repaired,
    submission,
    unrun,
    wrong,
)


def words(*arguments, **options):
    return Markup(page_of(*arguments, **options).partition("</head>")[2]).striptags()


def test_it_leads_with_the_score_and_the_first_attempted_exercise():
    text = words(submission("s1", unrun("softmax"), wrong("one_hot")))
    assert f"68 / 100 2 of 4 exercises passed Fix this first: one_hot {DIAGNOSIS}" in text
    for part in ("y = [0, 1]", "0.8455", "7 of the 12 elements", "ends at 1.88", "return p"):
        assert part in text


def test_it_shows_the_gradebooks_marks_and_why_they_differ():
    result = submission("s1", wrong("softmax"))
    scores = {**POINTS, "softmax": 15}
    text = words(result, mark_of(result, score=85.5, exercises=scores, adjustments=("Late.",)))
    for part in ("85.5 / 100", "The checks gave 88.", "Late.", "failed, mark changed 15 / 20"):
        assert part in text


@pytest.mark.parametrize("level", ["diagnosis", "score"])
def test_reduced_feedback_shows_no_more_than_its_level(level):
    text = words(for_student(submission("s1", wrong("softmax"), raised("one_hot")), level))
    assert (DIAGNOSIS in text) == (level == "diagnosis")
    assert "Your code raised an error." in text
    assert "0.8455" not in text and "NameError" not in text


def test_a_grader_fault_is_neither_a_score_nor_the_students_to_fix():
    text = words(submission("s1", unrun("softmax", Status.GRADER_FAULT, "")))
    assert "No mark" in text and "The grader failed on softmax" in text
    assert "Fix this first" not in text


def test_an_unreadable_submission_gives_its_cause_once():
    lost = [unrun(name, message="The zip is damaged.") for name in POINTS]
    text = words(submission("s1", *lost, problem="The zip is damaged."))
    assert text.count("The zip is damaged.") == 1


def test_follow_through_is_told_for_a_pass_too():
    passed = wrong("one_hot", status=Status.PASSED, checks=[], followed_through=["softmax"])
    assert "a correct softmax in place of yours" in words(submission("s1", passed))


def test_without_a_diagnosis_the_lead_names_the_check():
    text = words(submission("s1", wrong("softmax", diagnosis=None)))
    assert 'softmax The check "Agrees with the reference" fails. 4 of 4 values differ.' in text


def test_backticks_quote_code_and_nothing_more():
    page = page_of(submission("s1", wrong("softmax", diagnosis="Try `a<b>c`.")))
    assert "Try <code>a&lt;b&gt;c</code>." in page


def test_only_a_simulated_class_is_labelled():
    assert "Simulated" in words(submission("s1"), simulated=True)
    assert "Simulated" not in words(submission("s1"))


@pytest.mark.parametrize(
    ("file", "cell", "marked"),
    [("softmax.ipynb", 4, True), ("softmax.ipynb", 5, False), ("helpers.py", 4, False)],
)
def test_a_line_is_marked_only_in_its_own_file_and_cell(file, cell, marked):
    exercise = wrong("softmax", location=Location(file, 11, cell))
    assert ("<mark" in page_of(submission("s1", exercise))) == marked


def test_an_unusable_cache_folder_costs_no_page(tmp_path):
    (tmp_path / "file").touch()
    script = "from tests.reports.samples import *; print(ascii(page_of(submission('s1'))))"
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path / "file")}
    page = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert "Nothing to fix" in page


@pytest.mark.parametrize("student", ["s001", "007", "김민준", "a.sample-2"])
def test_an_ordinary_id_is_its_own_page_name(student):
    assert page_name(student) == f"{student}.html"


def test_page_names_are_safe_and_distinct_on_any_file_system():
    students = ["a", "A", "a b", "a_b", "a/b", "a\\b", "..", "", "-rf", "con", "nul.x", "a\n"]
    students += ["ß", "ss", "é", "e\u0301", "김", "\u1100\u1175\u11b7", "\ud800", "\ud801"]
    students += ["김" * 200, "김" * 201, page_name("A").removesuffix(".html")]
    names = [page_name(student) for student in students]
    assert len({unicodedata.normalize("NFD", name).casefold() for name in names}) == len(students)
    for name in names:
        assert len(name.encode()) < 256 and name[0] not in ".-"
        assert not set(name) & set('/\\:*?"<>| \n')
        assert name.split(".")[0] not in ("con", "nul")


def test_an_exercise_given_full_marks_is_neither_failed_nor_to_fix():
    result = submission("s1", wrong("softmax"))
    text = words(result, mark_of(result, score=100, exercises=POINTS))
    assert "softmax full marks given 20 / 20" in text and "Nothing to fix" in text
    assert "failed" not in text and "Every check passed" not in text


def test_a_missing_student_reads_their_comment():
    text = words(None, replace(missing("s1"), adjustments=("Please write to me.",)))
    assert "No mark No submission" in text and "Please write to me." in text


def test_marks_by_hand_show_their_rubric_and_comments():
    result = submission("s1", wrong("softmax"))
    text = words(result, by_hand(result))
    assert "Awaiting marking 70 of 100 points so far" in text and "Fix this first" not in text
    for part in (
        "softmax excused – / 20",
        "derive marked 4.5 / 10 QuestionDerive the gradient. +6Right formula−1.5No reason",
        "plot awaiting marking – / 5",
        "cell 4, line 11, in an earlier submission p = softmax(scores) Say why.",
    ):
        assert part in text


def test_the_page_records_the_versions():
    result = submission("s1", versions={"lossgrade": "9.1", "numpy": "2.0"})
    assert words(result).endswith("Graded by lossgrade 9.1, numpy 2.0")


def test_a_faulty_line_shows_its_span_and_never_the_mended_code():
    exercise = repaired("softmax")
    page = student_page(
        result := submission("s1", exercise), mark_of(result), assignment="a", title="A"
    )
    assert page.count("y] <u>-= 1</u>") == 2
    assert "Look at the number." in page and "MENDED" not in page
    assert exercise.checks[1].counterexample.call in page


def test_a_heat_map_has_axes_indices_and_values():
    text = words(submission("s1", repaired("softmax")))
    assert "C → D ↓78 2-0.07720.15450.0772" in text and "shape (4, 9)" in text


def test_a_heat_map_stands_beside_the_input_of_its_own_check():
    exercise = repaired("softmax")
    exercise.checks.reverse()
    text = words(submission("s1", exercise))
    assert text.index("The loss rose.") < text.index("y = [0, 1]") < text.index("Where dW is wrong")


def test_a_heat_map_stored_without_values_has_its_colours():
    grid = charts.heat_grid(Heatmap("dW", [[0, 1e-12, 0.05], [float("nan"), 0, 0]]))
    assert (list(grid.columns), grid.shown, grid.wrong) == ([0, 1, 2], 6, 2)
    assert [re.findall(r"heat(\d)", cells) for _, cells in grid.rows] == [[*"002"], [*"400"]]


def test_a_diverging_curve_breaks_and_leaves_the_expected_one_readable():
    plot = charts.plot(Curve("loss", [1, None, 1e308, None], [1, 0.5, 0.2, 0]))
    assert (plot.low, plot.high) == ("0", "3")
    assert plot.actual == "M0.0 84.7h0M180.0 0.0h0"
    assert plot.summary.startswith("Yours does not stay finite; the expected one ends at 0. Where")


def test_a_curve_far_from_the_expected_one_is_on_the_scale():
    plot = charts.plot(Curve("loss", [50, 40], [1, 0.5]))
    assert (plot.low, plot.high) == ("0.5", "50") and "off the scale" not in plot.summary


@pytest.mark.parametrize(
    ("end", "said"),
    [(0.50001, "Yours ends at 0.50001; the expected one ends at 0.5."), (0.5, "Each line ends")],
)
def test_a_curve_never_contrasts_two_equal_numbers(end, said):
    summary = charts.plot(Curve("loss", [1, end], [1, 0.5])).summary
    assert summary.startswith(said) and "so close" in summary


@pytest.mark.parametrize("losses", [[], [0.0], [None]])
def test_a_curve_without_extent_is_still_drawn(losses):
    plot = charts.plot(Curve("loss", losses, losses))
    assert (plot.low, plot.high, plot.last_step) == ("0", "1", 1)
