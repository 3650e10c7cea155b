"""Which attempt counts, and what happens to rows and edits when the class is run again."""

import csv
import zipfile

import pytest

from grader.data.results.model import ExerciseResult, Identity, Status, SubmissionResult
from grader.data.results.outline import Outline
from grader.data.results.store import Store, Work
from grader.data.results.summary import summarise
from grader.errors import UsageError
from grader.exercises.course.answer_spec import AnswerSpec
from grader.gradebook.book import Gradebook
from grader.marking.pipeline.attempts import Attempts, with_data
from grader.marking.pipeline.removal import remove_students
from grader.reports.publish import republish
from grader.submissions.classes import read_class
from grader.submissions.submission import Submission
from tests.intake.downloads import download
from tests.results.samples import POINTS, result
from tests.support.grading import write

OLD, NEW = "def softmax(z): return 'old'", "def softmax(z): return 'new'"


@pytest.fixture
def take(tmp_path):
    """Stores what a run would, without grading. Returns which work now counts, by student."""

    def take(*paths):
        paths = [tmp_path / path for path in paths]
        intake = read_class(paths, AnswerSpec("softmax", ("softmax",)))
        with Store.open(tmp_path / "out", "softmax") as store:
            attempts = Attempts(
                store, Outline("", POINTS), tuple(map(str, paths)), intake.single, True
            )
            for who, submission, attempt in filter(None, map(attempts.choose, intake.entries)):
                take.graded[who.student] = submission
                made = SubmissionResult(who.student, 100, 100, result("").exercises, who)
                store.put(made, "checks", Work(attempt, with_data(submission, {})))
            take.cautions = " ".join(attempts.cautions())
            store.discard_unused_files()
            students = [each.identity.student for each in store.summaries()]
            return {each: store.code(each).main.cells[0].text[-4:-1] for each in students}

    take.graded = dict[str, Submission]()
    return take


@pytest.mark.parametrize("platform", ["canvas", "moodle", "blackboard", "brightspace"])
def test_the_first_download_again_does_not_undo_a_resubmission(take, tmp_path, platform):
    download(platform, {id: {"softmax.py": OLD} for id in ("501", "502")}, tmp_path / "a.zip")
    write(tmp_path, {"502/softmax.py": NEW, "502/table.csv": "1,2"})
    take("a.zip")
    assert take("502") == take("a.zip") == {"501": "old", "502": "new"}
    assert take.graded["502"].code.data == {"table.csv": b"1,2"}  # graded again from the folder


def moodle(path, code, date, name="softmax.py"):
    with zipfile.ZipFile(path, "w") as archive:
        for who, text in ("Ann_501", OLD), ("Bo_502", code):
            file = name if text == code else "softmax.py"
            member = zipfile.ZipInfo(f"{who}_assignsubmission_file/{file}", (*date, 0, 0, 0))
            archive.writestr(member, text)
    return path


@pytest.mark.parametrize(
    ("date", "counts", "said"),
    [
        ((2026, 3, 1), "new", "keep their stored attempt"),
        ((2026, 3, 9), "old", "was replaced"),
        ((1980, 1, 1), "old", "was replaced"),
    ],
)
def test_an_unseen_download_without_times_changes_nothing_in_silence(
    take, tmp_path, date, counts, said
):
    take(moodle(tmp_path / "a.zip", NEW, (2026, 3, 5)))
    assert take(moodle(tmp_path / "b.zip", OLD, date))["502"] == counts
    assert said in take.cautions and "later: 502." in take.cautions


def test_work_that_was_accepted_alone_outlasts_a_download_without_times(take, tmp_path):
    take(write(tmp_path, {"502/softmax.py": NEW}) / "502")
    assert take(moodle(tmp_path / "a.zip", OLD, (2099, 1, 1))) == {"501": "old", "502": "new"}
    assert "keep their stored attempt" in take.cautions


def test_a_download_without_times_or_code_does_not_replace_code(take, tmp_path):
    take(moodle(tmp_path / "a.zip", NEW, (2026, 3, 5)))
    assert take(moodle(tmp_path / "b.zip", "%PDF", (2026, 3, 9), "report.pdf"))["502"] == "new"


def test_canvas_uploads_count_in_their_own_order(take, tmp_path):
    for folder, upload, code in (("first", 9002, OLD), ("second", 9500, NEW)):
        write(
            tmp_path / folder, {"ann_501_9001_softmax.py": OLD, f"bo_502_{upload}_softmax.py": code}
        )
    take("second")
    assert take("first")["502"] == "new"


def test_work_that_is_changed_back_or_named_alone_counts(take, tmp_path):
    for code in (OLD, NEW, OLD):
        write(tmp_path, {"class/ann.py": OLD, "class/bo.py": code})
        assert take("class")["bo"] == code[-4:-1]
    assert take(write(tmp_path, {"bo.py": NEW}) / "bo.py")["bo"] == "new"
    assert take("class/bo.py")["bo"] == "old"


def test_a_removed_row_stays_out_until_it_is_graded_alone(take, tmp_path):
    out = write(tmp_path, {"class/ann.py": OLD, "class/bo.py": OLD, "class/test.py": NEW}) / "out"
    take("class")
    with pytest.raises(UsageError, match="Did you mean test"):
        remove_students(out, ["bo", "tset"])
    remove_students(out, ["test"])
    rows = csv.DictReader((out / "grades.csv").read_text("utf-8-sig").splitlines())
    assert [row["student"] for row in rows] == list(take("class")) == ["ann", "bo"]
    assert [path.read_text() for path in (out / "handed-in").iterdir()] == [OLD]
    assert take("class/test.py")["test"] == "new"


def test_an_edited_grades_csv_is_kept_once_and_an_untouched_one_never(tmp_path):
    with Store.open(tmp_path, "softmax") as store:
        store.put(result("ann"), "checks")
        republish(store)
        store.put(result("ann", loss=10), "other checks")
        assert republish(store) == []
        edited = (tmp_path / "grades.csv").read_bytes().replace(b",50", b",55.5")
        (tmp_path / "grades.csv").write_bytes(edited)
        assert "kept as grades.1.csv" in republish(store)[0] and republish(store) == []
    assert [path.read_bytes() for path in tmp_path.glob("grades.*.csv")] == [edited]


def test_dropping_an_exercise_sets_its_override_aside_and_lists_no_false_change(tmp_path):
    def alone(student, score):
        only = ExerciseResult("softmax", score, 100, Status.PASSED, None, [])
        return SubmissionResult(student, score, 100, [only], Identity(student))

    with Store.open(tmp_path, "softmax") as store:
        store.put(result("ann"), "checks")
        store.put(result("bo", loss=0), "checks")
        assert store.put(alone("ann", 100), "fewer checks") is None
        assert list(store.put(alone("bo", 100), "fewer checks").exercises) == ["loss"]
    write(tmp_path, {"overrides.csv": "student,exercise,score\nann,Loss,5\n"})
    book = Gradebook(tmp_path, Outline("", {"softmax": 100}, dropped=("loss",)))
    assert book.marks([summarise(alone("ann", 100))])[0].score == 100
    assert "line 2: Loss no longer counts" in book.warnings[0]
