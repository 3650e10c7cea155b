"""The sample weighs shift 40, why 30, plot 10 and proof 20."""

import re
import shutil

import pytest
from msgspec.structs import replace

from grader.data.results.model import ExerciseResult, Identity, Status, SubmissionResult
from grader.data.results.store import Store
from grader.errors import UsageError
from grader.reports.review.failures import group_failures
from tests.review.sample import NAMES, RIGHT, answered, run
from tests.support.grading import edit, write

CANCELS, OVERFLOW, SLIP = "The factor cancels", "Names the overflow", "A slip in the algebra"


def why(app):
    return {id: mark.exercises["why"] for id, mark in app.marks.items() if mark.exercises["why"]}


def test_there_is_no_score_until_every_question_is_marked(app):
    app.mark("501", item=CANCELS)
    app.mark("501", "plot", exactly="0")
    mark = app.marks["501"]
    assert (mark.score, mark.so_far, mark.status) == (None, 60, "awaiting marking")
    assert mark.awaiting == ("proof",)
    app.mark("501", "proof", score="15,0")
    assert (app.marks["501"].score, app.marks["501"].status) == (75, "graded")
    app.mark("501", item=CANCELS)
    assert app.marks["501"].awaiting == ("why",)


def test_identical_answers_are_one_until_a_student_is_marked_alone(app):
    assert "The same answer from 2 students" in app.question("why", "502")
    app.mark("502", item=CANCELS)
    assert "The same answer was given 20" in app.question("why", "503")
    app.mark("503", like=app.student("502").handle)
    assert why(app) == {"502": 20, "503": 20}
    assert "The same answer from" not in app.question("why", "502")


def test_a_change_to_an_item_reaches_everyone_who_has_it(app):
    app.mark("502 503", item=CANCELS)
    app.mark("501", item=CANCELS)
    app.mark("501", item=SLIP)
    app.mark("505", item=CANCELS)
    app.mark("505", score="10")
    app.post("question/why/rubric", id=CANCELS, text="It cancels", points="25")
    assert why(app) == {"501": 20, "502": 25, "503": 25, "505": 10}
    assert [(i.text, i.points) for i in app.marks["501"].questions[0].items] == [
        ("It cancels", 25),
        (SLIP, -5),
    ]
    app.post("question/why/rubric", id=CANCELS, remove="yes")
    assert app.marks["502"].exercises["why"] == 0 and sorted(app.shown) == ["501", "502", "503"]


def test_a_rubric_that_starts_with_a_deduction_counts_from_full_marks(app):
    app.post("question/proof/rubric", text="A gap", points="-5")
    app.mark("501", "proof", item="A gap")
    assert app.marks["501"].exercises["proof"] == 15


@pytest.mark.parametrize("score", ["30.5", "-1", "nan", "two", "1e99"])
def test_a_bad_score_is_refused_and_changes_nothing(app, score):
    app.mark("501", score="20")
    assert re.search("from 0 to 3|not a number", app.mark("501", score=score, status=400))
    assert why(app) == {"501": 20}


@pytest.mark.parametrize(
    ("adjustments", "score"),
    [
        ([("502", "shift", "set", "50%")], 80),
        ([("502", "shift", "add", "39")], 100),
        ([("502", "shift", "set", "10"), ("502", "shift", "extra", "35")], 105),
        ([("502", "shift", "subtract", "40")], 60),
        ([("502", "shift", "excuse"), ("502", "why", "subtract", "15")], 75),
        ([("", "shift", "set", "20"), ("502", "shift", "add", "1"), ("", "", "add", "2")], 83),
        ([("", "shift", "add", "5"), ("502", "shift", "set", "10")], 70),
        ([("", "shift", "set", "0"), *[("502", "", "add", "2", why) for why in "ab"]], 64),
        ([("502", "", "set", "12"), ("", "", "extra", "5")], 12),
        ([("502", "", "excuse")], None),
    ],
)
def test_adjustments(app, adjustments, score):
    app.full_marks("502")
    for adjustment in adjustments:
        app.adjust(*adjustment)
    assert app.marks["502"].score == score
    assert app.marks["506"].score is None  # who handed nothing in
    assert app.marks["502"].adjustments[0] in app.get(f"student/{app.student('502').handle}").text


def test_an_excused_question_needs_no_marking(app):
    app.adjust("", "plot", "excuse")
    write(app.folder.path, {"overrides.csv": "student,exercise,score\n501,proof,excused\n"})
    app.mark("501", score="15")
    assert app.marks["501"].score == round(100 * 55 / 70, 2)
    assert re.findall(r"(\d) of 5 marked", app.get("").text) == ["1", "5", "1"]


def test_overrides_csv_counts_before_the_app_and_says_so(app):
    app.adjust("501", "shift", "set", "1")
    write(app.folder.path, {"overrides.csv": "student,exercise,score\n501,shift,2\n"})
    assert app.marks["501"].exercises["shift"] == 2
    assert "both set shift" in app.marks["501"].attention[0]


def test_undo_goes_back_step_by_step_and_is_itself_recorded(app):
    app.mark("502 503", item=CANCELS)
    app.mark("502 503", item=OVERFLOW)
    first = next(iter(app.folder.journal.steps))
    assert "changed again" in app.post("undo", step=first, status=400)
    app.post("undo")
    assert why(app) == {"502": 20, "503": 20}
    app.post("undo")
    assert why(app) == {}
    assert "nothing to undo" in app.post("undo", status=400)
    app.post("undo", step=list(app.folder.journal.steps)[-1])
    assert why(app) == {"502": 20, "503": 20}
    assert len(re.findall(r"Tess, <time>\d{4}-", app.get("history").text)) == 5


def test_marks_survive_a_regrade_and_a_changed_answer_is_flagged(app, root):
    app.mark("502 503", item=CANCELS)
    app.mark("503", "plot", exactly="0")
    app.adjust("503", "shift", "set", "50%")
    who = app.student("503")
    place = {"attempt": who.summary.attempt, "file": 0, "cell": 1, "line": 6}
    app.post(f"student/{who.handle}/comment", text="Use the maximum.", **place)
    assert app.marks["503"].comments[0].location.text == "    return x - x.min()"

    checks = root / "course/assignments/hw/checks.py"
    edit(checks, "points=4", "points=14")
    edit(checks, CANCELS, "Reworded")
    write(root, {"cyokoro_503_9999_hw.ipynb": answered(RIGHT, "It does not cancel.")})
    run(root, "cyokoro_503_9999_hw.ipynb")
    mark = app.marks["503"]
    assert (mark.exercises["shift"], why(app)) == (None, {"502": 10})
    assert [a.split(".")[0] for a in mark.attention] == [
        "The answer to why changed after it was marked",
        "Handed in other work after shift was set to 35",
    ]
    assert mark.comments[0].outdated
    stale = app.mark("503", item=SLIP, answer=who.summary.answers["why"], status=400)
    assert "Reload" in stale and "changed after" in app.question("why", "503")
    app.mark("503", like=who.handle)
    app.keep("503")
    assert (app.marks["503"].attention, why(app)["503"]) == ((), 10)


def test_copies_merge_and_a_conflict_waits_for_a_choice(app, root, open_app):
    app.full_marks("504")
    other = open_app(shutil.copytree(root / "out", root / "theirs"), "Uma")
    for each in (app, other):
        each.mark("505", item=OVERFLOW)
    app.mark("501", item=CANCELS)
    other.mark("502 503", item=OVERFLOW)
    app.mark("504", score="10")
    other.mark("504", score="20")
    said = app.merge(root / "theirs")
    assert "3 new changes" in said and "disagree in 1 place." in said
    assert "0 new changes" in app.merge(root / "theirs/review.db")
    assert app.marks["504"].score is None and "disagree" in app.marks["504"].attention[0]

    def choose(words):
        pattern = rf'{words}.*?name="change" value="([^"]+)"'
        app.post("choose", change=re.search(pattern, app.get("history").text)[1])

    choose("why: 20 / 30")
    assert app.marks["504"].score == 90
    app.post("undo")
    assert app.marks["504"].score is None
    choose("why: 10 / 30")
    assert why(app) == {"501": 20, "502": 10, "503": 10, "504": 10, "505": 10}
    other.merge(root / "out")
    assert other.marks == app.marks and other.marks["504"].score == 80
    with pytest.raises(UsageError, match="not a review.db"):
        app.merge(root / "theirs/results.db")


def screens(app):
    handles = [app.student(id).handle for id in (*NAMES, "506")]
    yield from ("", "students", "history", "exercise/shift")
    yield from (f"student/{handle}" for handle in handles)
    yield from (f"question/{q}?at={h}" for q in ("why", "plot", "proof") for h in handles[:-1])


def test_hidden_names_are_on_no_screen(app):
    app.mark("501", item=CANCELS)
    names = "|".join([*NAMES.values(), "Flo Weber", r"\(50\d\)", r"hw\.ipynb", r"proof\.pdf"])
    assert re.search(names, app.get("students").text)
    app.post("names", hide="yes")
    assert [path for path in screens(app) if re.search(names, app.get(path).text)] == []


def test_students_markup_is_never_a_script(app):
    for path in screens(app):
        response = app.get(path)
        assert "script-src 'self';" in response.headers["Content-Security-Policy"]
        assert response.text.count("<script") == 3
        assert not re.search(
            r'<\w[^<>]*(\son\w+=|="(javascript:|//))', re.sub('"&lt;[^"]*"', "", response.text)
        )
    with Store.read(app.folder.path) as store:
        paths = [file.path for file in store.attempt("505").files]
    for index, path in enumerate(paths):
        headers = app.get(f"student/{app.student('505').handle}/file/{index}").headers
        assert "sandbox" in headers["Content-Security-Policy"]
        assert path.endswith(".svg") or headers["Content-Type"] == "application/octet-stream"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Host": "127.0.0.1.example.org:80"},
        {"Origin": "http://example.org"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_hosts_and_origins_are_refused(app, headers):
    assert app.client.get(f"/{app.guard.token}/", headers=headers).status_code == 403


def test_every_path_needs_the_token_and_the_launch_code_works_once(app):
    for path in ("/", "/students", "/static/review.js", f"/{app.guard.token[:-1]}/", "/é"):
        assert app.client.get(path).status_code == 403
    launch = f"/{app.guard.launch_code}"
    assert app.guard.token in app.client.get(launch).location
    assert [app.client.get(path).status_code for path in (launch, "/")] == [403, 403]


def test_failures_are_one_group_only_with_the_same_evidence_and_score():
    failed = ExerciseResult("f", 0, 1, Status.FAILED, None, [], repair="the same for all")
    known = {"mistake": "by_column", "diagnosis": "It sums columns."}
    ways = [{"behaviour": "x"}, {"behaviour": "x"}, {"behaviour": "y"}, {}, {}, known, known]
    ways += [known | {"score": 0.5}, known | {"diagnosis": "It sums rows."}]
    results = [
        SubmissionResult(id, 0, 1, [replace(failed, **way)], Identity(id))
        for id, way in zip("abcdefghi", ways)
    ]
    groups = ["".join(group.students) for group in group_failures(results)["f"]]
    assert groups == ["ab", "fg", "c", "d", "e", "h", "i"]


def test_an_adjustment_whose_student_is_gone_is_reported(app):
    app.adjust("506", "", "excuse")
    write(app.folder.path, {"roster.csv": "student,name\n"})
    assert "were not applied: 506." in app.get("").text


def test_a_bad_edit_beside_the_app_is_named_until_it_is_mended(app):
    write(app.folder.path, {"overrides.csv": "student,exercise,score\n501,shift,lots\n"})
    assert "overrides.csv, line 2" in app.get("students", status=400).text
    write(app.folder.path, {"overrides.csv": "student,exercise,score\n501,,77\n"})
    assert re.search(r"77 <span[^>]*>/ 100", app.get("students").text)
