import re

from markupsafe import Markup
from msgspec.structs import replace

from grader.data.results.model import Status
from grader.reports.html.charts import distribution
from grader.reports.html.overview import ClassPage
from tests.reports.samples import (
    DIAGNOSIS,
    POINTS,
    by_hand,
    class_page,
    mark_of,
    missing,
    raised,
    repaired,
    sample_class,
    submission,
    unrun,
    wrong,
)


def section(page, name):
    return Markup(re.search(f'<section id="{name}">(.*?)</section>', page, re.S)[1]).striptags()


def test_the_distribution_keeps_full_marks_apart():
    bins = distribution([0, 9.99, 10, 99.99, 100, 105], 100)
    assert [b.students for b in bins] == [2, 1, 0, 0, 0, 0, 0, 0, 0, 1, 2]
    assert [b.label for b in bins[-2:]] == ["90+", "100"]


def test_the_commonest_mistake_comes_first_with_who_made_it():
    text = section(class_page(sample_class(6)), "mistakes")
    assert text.endswith(
        f"2 students linear_softmax_loss failed · −32 points on average {DIAGNOSIS} "
        f"Sample 1 Sample 4 1 student softmax failed · −12 points {DIAGNOSIS} Sample 2"
    )


def test_unexplained_failures_group_by_behaviour_or_else_by_error():
    lost = [wrong("softmax", diagnosis=None, mistake=None, behaviour=b) for b in "aab"]
    lost += [raised("softmax"), raised("softmax"), raised("softmax", "KeyError"), unrun("softmax")]
    page = class_page([submission(f"s{n}", exercise) for n, exercise in enumerate(lost)])
    groups = re.findall(r"(?: s\d)+", section(page, "unexplained"))
    assert groups == [" s3 s4", " s0 s1", " s5", " s2"]


def test_pass_rates_leave_out_grader_faults_and_checks_leave_out_the_unstarted():
    lost = [wrong("softmax"), unrun("softmax"), unrun("softmax", Status.GRADER_FAULT)]
    results = [submission("s"), *(submission(f"s{n}", e) for n, e in enumerate(lost))]
    text = section(class_page(results), "rates").partition("one_hot")[0]
    assert "1 passed, 1 lost marks, 1 not started 33%" in text
    assert re.findall(r"\d+%", text) == ["33%", "100%", "50%", "50%"]


def test_everything_that_needs_a_person_is_listed_ungraded_work_first():
    results = [
        submission("s1", unrun("softmax", Status.GRADER_FAULT, "A check raised.")),
        submission("s2", problem="The zip is damaged."),
        submission("s3"),
    ]
    marks = [*map(mark_of, results[:2]), mark_of(results[2], attention=("Not on the roster.",))]
    page = class_page(results, [*marks, missing("s4"), missing("s5")], ["A stray file."])
    assert section(page, "attention") == (
        "Needs your attention A stray file. Grader fault in softmax. A check raised. s1 "
        "The zip is damaged. s2 On the roster, with no submission. s4 s5 Not on the roster. s3"
    )
    assert "reports/s3.html" in page and "reports/s4.html" not in page


def test_an_excused_absence_needs_no_attention():
    excused = replace(missing("s1"), excused=True)
    assert 'id="attention"' not in class_page([], [excused])


def test_a_result_from_before_an_exercise_was_dropped_still_has_its_row():
    result = submission("s1")
    result.exercises.append(replace(wrong("softmax"), name="dropped"))
    page = class_page([result])
    assert "reports/s1.html" in page and "dropped" not in section(page, "rates")


def test_namesakes_are_told_apart():
    page = class_page([submission(s, wrong("softmax"), name="Sample") for s in ("s1", "s2")])
    assert section(page, "mistakes").endswith("Sample (s1) Sample (s2)")


def test_the_order_in_which_results_arrive_changes_nothing():
    results = [*sample_class(12), submission("z", wrong("softmax", diagnosis="Other words."))]
    marks = [mark_of(result) for result in results]
    assert class_page(results, marks) == class_page(results[::-1], marks)


def test_a_class_without_a_mark_has_no_average():
    page = class_page([], [missing("s1")])
    assert "<dt>no mark</dt><dd>1</dd>" in page and "<dt>mean" not in page


def test_a_group_has_the_same_evidence_for_each_member_and_not_just_a_repair():
    unnamed = {"diagnosis": None, "mistake": None}
    lost = [repaired("softmax", behaviour=outputs, **unnamed) for outputs in "xxxy"]
    lost += [repaired("softmax"), repaired("softmax", diagnosis="Other words.")]
    page = class_page([submission(f"s{n}", exercise) for n, exercise in enumerate(lost)])
    text = section(page, "mistakes")
    assert re.findall(r"((?: s\d)+) The repair", text) == [" s0 s1 s2", " s3", " s4", " s5"]
    assert text.index("for 3 of them, in the code of s0") < text.index(DIAGNOSIS)
    assert "-= MENDED</ins>" in page and 'id="unexplained"' not in page


def test_lines_without_a_repair_are_not_called_one():
    lost = repaired("softmax", repair=None)
    lost.suspects = [replace(lost.suspects[0], diff="")]
    text = section(class_page([submission("s1", lost)]), "mistakes")
    assert "Where it goes wrong" in text
    assert "makes it right" not in text and "The repair" not in text


def test_points_so_far_are_sorted_and_drawn_and_a_comment_is_no_adjustment():
    results = [submission("s1"), submission("s2")]
    waiting = mark_of(results[0], score=None, so_far=42, held=("softmax",))
    page = class_page(results, [waiting, mark_of(results[1], adjustments=("A comment.",))])
    assert 'data-bin="4"' in page and 'data-value="42"' in page and "by score so far" in page
    assert ">adjusted<" not in page


def test_a_missing_student_with_only_a_comment_still_needs_attention_and_has_a_page():
    page = class_page([], [replace(missing("s1"), adjustments=("A comment.",))])
    assert section(page, "attention").endswith("with no submission. s1")
    assert "reports/s1.html" in page


def test_a_score_near_zero_is_pointed_out_unless_a_penalty_made_it():
    results = [submission("s1", *map(unrun, POINTS)), submission("s2")]
    page = class_page(results, [mark_of(results[0]), mark_of(results[1], score=0)])
    assert re.search(r"Scored under 10%.*help\. s1$", section(page, "attention"))


def test_an_exercise_given_full_marks_is_not_first_to_fix():
    result = submission("s1", wrong("softmax"), raised("one_hot"))
    mark = mark_of(result, exercises={**POINTS, "one_hot": 0})
    assert "<td>one_hot (raised)</td>" in class_page([result], [mark])


def test_questions_show_their_progress_and_awaiting_is_no_score():
    result = submission("s1", wrong("softmax"))
    page = class_page([result], [by_hand(result)])
    assert section(page, "rates").endswith(
        "Marked by hand derive mean 4.5 / 10 Right formula (+6) 1 student No reason (−1.5) "
        "1 student plot 1 to mark No rubric item has been given."
    )
    assert "await marking" in section(page, "attention") and "<dt>mean" not in page
    assert section(page, "students").endswith("s1awaiting marking 70 so far Show all")
    assert 'title="softmax: excused"' in page and 'title="plot: awaiting marking"' in page


def test_an_assignment_of_questions_alone_has_no_pass_rates():
    result = replace(submission("s1"), exercises=[], score=0, max_score=0)
    page = ClassPage("essay", "Essay", {"derive": 10, "plot": 5})
    page.add(result)
    text = page.render([by_hand(result)], [])
    assert "Marked by hand" in text and "Pass rates" not in text and "Common mistakes" not in text
