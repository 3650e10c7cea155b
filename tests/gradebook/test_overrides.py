import pytest
from msgspec.structs import replace

from grader.data.results.summary import summarise
from grader.errors import UsageError
from grader.gradebook.book import Gradebook
from tests.results.samples import FAULT, OUTLINE, result

HEAD = "student,exercise,score,comment\n"


@pytest.mark.parametrize(
    "overrides",
    [
        HEAD + '007,loss,7.5,"Close, well done"\n',
        HEAD + '007,loss,7.5E+00,"Close,\xa0well\ndone"\n',
        HEAD + "007, Loss , 7.5, Close, well done\n",
        HEAD + '7,loss,"7,5","Close, well done"\n' * 2,
        HEAD + "# by hand\nMOKORO@example.edu,loss,12.5%,Close, well done\n",
        "Regrades\n\nNotes;ID;Question;Points\nClose, well done;007;loss;7,5\n".encode("utf-16"),
    ],
)
def test_an_exercise_override_changes_the_total_and_not_the_raw_score(graded, overrides):
    marks, warnings = graded(result("007", email="mokoro@example.edu"), overrides=overrides)
    mark = marks["007"]
    assert (mark.score, mark.raw_score, warnings) == (47.5, 100, [])
    assert mark.exercises == {"softmax": 40, "loss": 7.5}
    assert mark.adjustments == ("loss was set to 7.5 of 60 by the instructor: Close, well done",)


def test_totals_comments_and_excuses(graded):
    rows = "a,,0,\nb,,,See me\nc,total,excused,\nd,,80,On paper\ne,loss,5,\nzed,,1,\n"
    marks, warnings = graded(*map(result, "abc"), overrides=HEAD + rows, roster="id\na\nb\nc\nd\ne")
    assert [m.score for m in marks.values()] == [0, 100, None, 80, None]
    assert "See me" in marks["b"].adjustments[0]
    assert "Override the total" in marks["e"].attention[0]
    assert warnings == [
        "overrides.csv, line 7: 'zed' names nobody in this class. It was not applied."
    ]


def test_an_override_that_fits_two_students_goes_to_neither(graded):
    marks, warnings = graded(result("07"), result("007"), overrides=HEAD + "7,,1,\n07,loss,0,\n")
    assert (marks["007"].score, marks["07"].score) == (100, 40)
    assert "'7' may be 07 or 007" in warnings[0]


def test_a_grader_fault_is_no_mark_until_it_is_overridden(graded):
    faulted = [result(student, loss=FAULT) for student in "ab"]
    marks, _ = graded(*faulted, overrides=HEAD + "b,loss,50,\n")
    assert (marks["a"].score, marks["a"].exercises["loss"]) == (None, None)
    assert "grader failed on loss" in marks["a"].attention[0]
    assert (marks["b"].score, marks["b"].attention) == (90, ())


def test_a_kept_score_is_raised_for_attention(tmp_path):
    mark = Gradebook(tmp_path, OUTLINE).mark(replace(summarise(result("a")), kept=True))
    assert mark.score == 100 and "earlier score stands" in mark.attention[0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,los,5,", "no exercise 'los'"),
        ("a,loss,61,", "from 0 to 60"),
        ("a,,+5,", "not a score"),
        ("a,,nan,", "not a score"),
        ("a,loss,,", "not a score"),
        ("a,loss,7,5", "Write 7.5"),
        ("a,loss,7,5,Close", "more cells"),
        (",loss,7,", "student is missing"),
        ("A,softmax,2,", "line 2 also sets softmax"),
    ],
)
def test_a_bad_override_names_its_line(graded, row, message):
    with pytest.raises(UsageError, match=f"overrides.csv, line 3: .*{message}"):
        graded(result("a"), overrides=f"{HEAD}a,softmax,1,\n{row}\n")


def test_a_misspelt_exercise_heading_does_not_turn_its_scores_into_totals(graded):
    with pytest.raises(UsageError, match="no header row"):
        graded(result("a"), overrides="student,exercize,score\na,loss,5\n")


def test_rows_that_contradict_each_other_are_refused_before_grading(tmp_path):
    (tmp_path / "overrides.csv").write_text(HEAD + "a,,1,\na,,2,\n")
    with pytest.raises(UsageError, match="line 2 also sets the total"):
        Gradebook.load(tmp_path, OUTLINE)
