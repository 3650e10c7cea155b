import io

import pytest
from rich.cells import cell_len
from rich.console import Console

from grader.data.results.model import Status, Suspect
from grader.reports.plain import explain, suspect_fact
from grader.reports.terminal import MAX_ROWS, fact_lines, print_class, print_submission
from grader.text import printable
from tests.reports.samples import (
    DIAGNOSIS,
    MARKUP,
    full_of_markup,
    mark_of,
    missing,
    passed,
    raised,
    sample_class,
    submission,
    unrun,
    wrong,
)


def printed(function, *arguments, encoding="utf-8", **options):
    file = io.TextIOWrapper(io.BytesIO(), encoding)
    function(Console(file=file, width=80, color_system=None), *arguments, title="T", **options)
    file.seek(0)
    return file.read()


def test_explain_gives_the_diagnosis_and_the_first_failure():
    assert explain(wrong("softmax")).split("\n") == [
        f"Diagnosis: {DIAGNOSIS}",
        "Hint:      What does a mean divide by?",
        "Check:     Agrees with the reference.",
        "Result:    4 of 4 values differ.",
        "Input:     scores = [[ 0.5, -1.2],",
        "                     [ 2. ,  0.3]]",
        "           y = [0, 1]",
        "Expected:  [[-0.0772,  0.0772],",
        "            [ 0.4228, -0.4228]]",
        "Actual:    [[-0.1545,  0.1545],",
        "            [ 0.8455, -0.8455]]",
        "Worst:     at [1, 0]: expected 0.4228, got 0.8455",
        "Also:      1 more failing check. Fix this one first.",
    ]


def test_explain_for_other_outcomes():
    assert explain(passed("softmax")) == ""
    assert explain(unrun("softmax")) == "Problem:   The function is still the stub."
    assert explain(unrun("softmax", Status.TIMED_OUT, "")).endswith("ran out of time.")
    assert "softmax.ipynb, cell 4, line 13, in f" in explain(raised("softmax"))


def test_explain_keeps_only_the_start_of_long_output():
    assert explain(wrong("softmax", output="again\n" * 9999)).count("again") == 10


@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "cp1252", "cp949"])
def test_any_console_gets_80_columns(encoding):
    result = submission("김민준é" * 20, raised("softmax", "오류é" * 99), wrong("one_hot"))
    text = printed(print_class, [mark_of(result)], lambda mark: "오류 " * 99, encoding=encoding)
    text += printed(print_submission, result, encoding=encoding)
    assert max(map(cell_len, text.split("\n"))) <= 80
    assert ("김민준" in text) == (encoding in ("utf-8", "cp949"))


def test_students_text_stays_text():
    result = full_of_markup()
    table = printed(print_class, [mark_of(result)], lambda mark: MARKUP[-24:])
    for text in (table, printed(print_submission, result), explain(result.exercises[0])):
        assert text == printable(text)
        assert "[bold red]:smile:\\x1b" in " ".join(text.split())


def test_a_large_class_shows_its_lowest_marks_and_the_figures():
    marks = [*map(mark_of, sample_class(600)), *(missing(f"m{n}") for n in range(50))]
    text = printed(print_class, marks, lambda mark: "")
    assert text.count(" 48\n") == MAX_ROWS and "grades.csv has everyone" in text
    assert (
        "650 students: marked 600, mean 78.7, median 78, lowest 48, full marks 200, no mark 50"
        in " ".join(text.split())
    )


def test_a_students_own_check_has_no_points_and_one_thing_to_fix():
    result = submission("me", wrong("softmax"), raised("one_hot"))
    everything = printed(print_submission, result)
    assert "Score 68 / 100" in everything and "NameError" in everything
    own = printed(print_submission, result, points=False, details="first")
    assert "2 of 4 exercises passed" in own and "0.8455" in own
    assert " / " not in own and "NameError" not in own


def test_untouched_stubs_are_explained_once():
    lost = [unrun("softmax"), unrun("one_hot"), unrun("softmax_loss", message="Misspelt.")]
    text = printed(print_submission, submission("s1", *lost))
    assert text.count("still the stub") == 1 and "Misspelt." in text


def test_a_grader_fault_shows_no_score():
    text = printed(print_submission, submission("s1", unrun("softmax", Status.GRADER_FAULT)))
    assert "No score" in text and "80 / 100" not in text


def test_an_unreadable_submission_shows_its_cause():
    assert "The zip is damaged." in printed(
        print_submission, submission("s1", problem="The zip is damaged.")
    )


def test_a_pass_that_only_checked_the_form_says_so():
    value = passed("softmax")
    value.message = "Only the form of this answer is checked here."
    text = printed(print_submission, submission("me", value), points=False)
    assert text.count("passed  form only") == 1


@pytest.mark.parametrize("start", [4, 60, 110])
def test_carets_stay_under_their_part_of_a_long_line(start):
    text = f"{'x' * start}BAD".ljust(120, "y")
    fact = suspect_fact(Suspect("a.py", 1, None, text, "f", start, start + 3))
    _, code, carets = (line.plain for line in fact_lines(Console(width=80), [fact]))
    assert code.index("BAD") == carets.index("^^^") and len(code) < 80
