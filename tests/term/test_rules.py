import csv
import textwrap
import zipfile

import pytest
from click.testing import CliRunner

from grader.cli.main import main
from grader.data.results.store import Store
from tests.results.samples import FAULT, result
from tests.support.grading import edit, write

SETTINGS = """
    time_zone = "America/New_York"
    late_days = 3
    percent_per_day = 10
    [assignments.one]
    due = "2026-03-02 23:59"
    [assignments.two]
    due = 2026-03-16
"""
ROSTER = "student,name,group\nann,Ann Able,\nbo,Bo Baker,red\ncy,Cy Cole,red\n"


def run(*words, status=0):
    done = CliRunner().invoke(main, list(map(str, words)))
    assert done.exit_code == status, done.output
    return done.output


def hand_in(assignment, student, day, **scores):
    with Store.open(assignment, assignment.name) as store:
        store.put(result(student, submitted_at=f"2026-03-{day:02}T12:00-05:00", **scores), "")


def table(term, *columns):
    run("term", "report", term)
    with (term / "term-grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: " ".join(row[c] for c in columns) for row in csv.DictReader(file)}


@pytest.fixture
def term(tmp_path):
    root = write(tmp_path / "term", {"term.toml": SETTINGS, "roster.csv": ROSTER})
    hand_in(root / "one", "ann", 4)
    hand_in(root / "two", "ann", 18)
    return root


def test_late_days_go_to_the_earlier_deadline_and_feedback_counts_them(term):
    assert table(term, "one", "two", "late_days_left")["ann"] == "100 90 0"
    run("return", term / "one")
    page = zipfile.ZipFile(term / "one/feedback.zip").read("ann.html").decode()
    assert "2 free late days used" in page and "left after this assignment: 1" in page


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"one/overrides.csv": "student,exercise,score\nann,,excused"}, "excused 100 1"),
        ({"extensions.csv": "student,assignment,due\nann,One,2026-03-04"}, "100 100 1"),
        ({"one/extensions.csv": "student,due\nann,waived"}, "100 100 1"),
        ({"students.csv": "student,extra days\nAnn Able,1"}, "100 100 1"),
        ({"students.csv": "student,late_days\nann,1"}, "90 80 0"),
        ({"two/deadline.txt": "percent_per_day = 25"}, "100 75 0"),
    ],
)
def test_what_changes_the_late_days(term, files, expected):
    assert table(write(term, files), "one", "two", "late_days_left")["ann"] == expected


def test_a_group_spends_each_members_days(term):
    hand_in(term / "one", "bo", 4)
    hand_in(term / "two", "group-7", 18, group="red")
    marks = table(term, "two", "late_days_left")
    assert (marks["bo"], marks["cy"]) == ("90 0", "90 2")


def test_joining_and_dropping(term):
    notes = "student,joined,dropped\nbo,2026-03-05,\ncy,,yes\ngone,,yes"
    hand_in(write(term, {"students.csv": notes}) / "one", "gone", 1)
    assert table(term, "one", "two", "percent") == {"ann": "100 90 95", "bo": "excused missing 0"}


def test_nothing_unclear_or_still_open_counts_as_0(term):
    hand_in(term / "one", "unknown", 1)
    hand_in(term / "two", "cy", 1, loss=FAULT)
    write(term, {"extensions.csv": "student,assignment,due\nbo,two,2126-01-01"})
    assert table(term, "one", "two", "percent") == {
        "ann": "100 90 95",
        "bo": "unclear to come ",
        "cy": "unclear unclear ",
    }
    write(term, {"students.csv": "student,other_ids\nbo,unknown"})
    assert table(term, "one", "percent_so_far", "percent")["bo"] == "100 100 "
    hand_in(term / "one", "bo", 1)
    assert table(term, "one")["bo"] == "unclear"


def test_a_column_from_outside(term):
    column = '[columns.exam]\nfile = "exam.csv"\nout_of = 50\nweight = 2\n[letters]\nP = 50\nF = 0'
    write(term, {"term.toml": textwrap.dedent(SETTINGS) + column})
    assert table(term, "exam", "percent_so_far", "letter")["ann"] == "to come 95 "
    write(term, {"exam.csv": "Name;Points\nAnn Able;40,5\nBo Baker;\nCy Cole;excused"})
    assert table(term, "exam", "percent", "letter") == {
        "ann": "40.5 88 P",
        "bo": "unclear  ",
        "cy": "excused 0 F",
    }
    write(term, {"exam.csv": "id,score\nann,405"})
    assert "exam.csv, line 2: '405' is not a score" in run("term", "report", term, status=2)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("student,score\nann,10\nbo,3\nann,40", "line 4: line 2 has the same student"),
        ("student,score\nann,10\nANN,40", "line 3: line 2 has the same student"),
        ("student,points,result\nann,50,12", "Set `heading`"),
    ],
)
def test_an_outside_score_is_never_picked_among_several(term, sheet, message):
    column = '[columns.exam]\nfile = "exam.csv"\nout_of = 50'
    write(term, {"term.toml": textwrap.dedent(SETTINGS) + column, "exam.csv": sheet})
    assert message in run("term", "report", term, status=2)
    write(term, {"exam.csv": "student,Punkte\nann,12\nann,12"})
    assert table(term, "exam")["ann"] == "12"


def test_work_under_a_similar_id_holds_that_student_and_nobody_else(term):
    hand_in(term / "one", "ANN", 1)
    assert table(term, "one", "percent") == {
        "ann": "unclear ",
        "bo": "missing 0",
        "cy": "missing 0",
    }
    assert run("term", "report", term).count("`grade remove`") == 1
    run("remove", term / "one", "ANN")
    assert table(term, "one", "percent")["ann"] == "100 95"


def test_a_change_to_the_term_reaches_the_assignments_own_files(term):
    hand_in(term / "two", "bo", 1)
    run("remove", term / "two", "bo")  # This writes the pages and grades.csv.
    write(term, {"students.csv": "student,late_days\nann,2"})
    assert "two: Total: ann from 90 to 80" in run("term", "report", term)
    assert "ann,Ann Able,,80," in (term / "two/grades.csv").read_text("utf-8-sig")
    assert "Total:" not in run("term", "report", term)


def test_the_page_lists_what_is_left_until_it_is_sent(term):
    write(term, {"roster.csv": ROSTER.replace("Bo Baker", "<script>Bo")})
    assert "one  1 handed in, 2 missing, 1 to return, 1 to upload" in run("term", "report", term)
    page = (term / "term.html").read_text("utf-8")
    assert "<script>Bo" not in page and page.count("Missing: one, two") == 2
    run("return", term / "one")
    run("export", "brightspace", term / "one", "--points", "10")
    assert "one  1 handed in, 2 missing\n" in run("term", "report", term)
    write(term, {"one/overrides.csv": "student,exercise,score\nann,,50"})
    assert "one  1 handed in, 2 missing, 1 to return, 1 to upload" in run("term", "report", term)


def test_a_folder_joins_with_its_own_files_and_keeps_its_marks(tmp_path):
    own = {"roster.csv": "student,name\nann,Ann Able"}
    own["deadline.txt"] = "due = 2026-03-02\ntime_zone = UTC\npercent_per_day = 20"
    hand_in(write(tmp_path / "old/one", own), "ann", 4)
    write(tmp_path, {"list.csv": "email,name\na@example.edu,Ann Able"})
    run("term", "init", tmp_path / "old", "--roster", tmp_path / "list.csv")
    assert table(tmp_path / "old", "one", "letter") == {"a@example.edu": "60 D"}
    assert "exists already" in run("term", "init", tmp_path / "old", status=2)


@pytest.mark.parametrize(
    ("old", "new", "files", "message"),
    [
        ("late_days", "late_day", {}, "unknown field `late_day`"),
        ("= 3", "= -1", {}, "late_days"),
        ('"2026-03-02 23:59"', "2026-03-02 5pm", {}, "in straight quotes"),
        ("2026-03-02 23:59", "3/2/2026", {}, "at assignments.one.due: '3/2/2026' may be"),
        ("= 10", "= 0.1", {}, "may mean 0.1% or 10%"),
        ("[assignments.one]", "[categories.a]\nweight = 1\n[assignments.one]", {}, "one of a."),
        ("[assignments.one]", "[letters]\nA = 90\n[assignments.one]", {}, "starts at 0"),
        ("", "", {"one/deadline.txt": "due = 2026-03-03"}, "another due date"),
        ("", "", {"students.csv": "student,extra_days\ndee,2"}, "'dee' is not on the roster"),
        ("", "", {"students.csv": "student,extra time\nann,2"}, "'extra time' is none of"),
        ("", "", {"extensions.csv": "student,assignment,due\nann,six,waived"}, "one of one, two"),
        ("", "", {"one/overrides.csv": "student,exercise,score\ndee,,9"}, "names nobody"),
        ("", "", {"extensions.csv": "student,assignment,due\ndee,one,waived"}, "names nobody"),
        ("", "", {"roster.csv": "student\n"}, "lists nobody"),
    ],
)
def test_mistakes_are_named(term, old, new, files, message):
    edit(write(term, files) / "term.toml", old, new)
    assert message in run("term", "report", term, status=2)
    assert not (term / "term-grades.csv").exists()


@pytest.fixture
def with_course(term):
    private = {"solutions/one/reference.py": "a = 7", "solutions/one/hidden.py": ""}
    course = {"course.toml": "seed = 5 # secret", "assignments/one/checks.py": "", **private}
    write(term.parent / "course", course)
    edit(term / "term.toml", "late_days", '# Mine.\ncourse = "../course"\nlate_days')
    return term


def test_next_year(with_course, tmp_path):
    run("term", "next", with_course, tmp_path / "new", "--first-due", "2027-03-08")
    settings = (tmp_path / "new/term.toml").read_text()
    assert "2027-03-08 23:59" in settings and "2027-03-22 23:59" in settings
    assert "# Mine." in settings and 'earlier = ["../term"]' in settings
    assert "seed = 5 " not in (tmp_path / "new/course/course.toml").read_text()
    assert (tmp_path / "new/course/solutions/one/reference.py").read_text() == "a = 7"
    write(tmp_path / "new", {"roster.csv": "student\ndee"})
    assert table(tmp_path / "new", "one", "late_days_left") == {"dee": "to come 3"}


def test_solutions_wait_for_the_last_deadline(with_course, tmp_path):
    release = "term", "solutions", with_course, "one", "--out", tmp_path / "out"
    for until in ("2126-01-01", "waived"):
        write(with_course, {"extensions.csv": f"student,assignment,due\nbo,one,{until}"})
        assert "may still hand in one with no penalty: bo." in run(*release, status=2)
    (with_course / "extensions.csv").unlink()
    run(*release)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["reference.py"]
