"""Through the real command and real browsers."""

import csv
import shutil
import threading
import urllib.request
import zipfile
from contextlib import suppress
from http.client import HTTPException
from urllib.parse import urlencode

import pytest

from grader.data.results.journal import Journal
from grader.reports.export import Export
from tests.intake.downloads import download
from tests.review.browsers import DOWN, ESCAPE, SAVE, Tab, chromium, firefox
from tests.review.sample import NAMES, RIGHT, WRONG, answered, run, serving, students
from tests.support.grading import edit, grade, wait_until, write

CANCELS = "The factor cancels"


@pytest.fixture(scope="module", params=[chromium, firefox])
def driver(request):
    with request.param() as started:
        yield started


@pytest.fixture(params=[0, 400], ids=["quick", "400ms"])
def tab(driver, app, request):
    with serving(app.folder.path) as (address, _):
        yield Tab(driver, address, request.param)


def given(app, id):
    question = app.marks[id].questions[0]
    return question.score, question.comment


@pytest.mark.slow
def test_a_class_goes_from_the_download_to_marks_and_feedback(app, root, driver):
    out = root / "out"
    with serving(out) as (address, _):
        tab = Tab(driver, address)
        tab.visit("")
        for keys in ("1" + "1\n" * 4, "2" + "f\n" * 3, "3" + "f\n" * 3):
            assert not tab.type(keys)  # all at once: each key waits for its own answer
        assert tab.ask("document.body.innerText").count("5 of 5 marked") == 3
        tab.visit(f"question/why?at={app.student('501').handle}")
        assert (
            tab.ask("document.querySelector('#answer mfrac').getBoundingClientRect().height") > 25
        )
        tab.type(f"23ucClear, as $e^m$ cancels.{SAVE}")
        tab.visit(f"question/plot?at={app.student('505').handle}")
        tab.click("#answer img.plot")
        assert tab.ask("document.querySelector('dialog img').width") > 500
        tab.visit("students")
        tab.type("/lind 502\n")
        tab.click(".line.faulty code")
        tab.type(f"This takes the minimum.{SAVE}")
        wait_until(lambda: "501,Ann Lee,,100," in (out / "grades.csv").read_text("utf-8-sig"))

    assert "Clear, as <math" in (out / "reports/501.html").read_text("utf-8")
    Export([out], root / "up.csv", print).upload("canvas", None, None)
    rows = csv.DictReader((root / "up.csv").read_text("utf-8-sig").splitlines())
    lost = round(90 - 40 + app.marks["502"].raw_score, 2)
    scores = {row["ID"]: float(row["hw"]) for row in rows if row["ID"]}
    assert scores == {"501": 100, "502": lost, "503": lost, "504": 90, "505": 90}
    grade("return", out)
    with zipfile.ZipFile(out / "feedback.zip") as returned:
        told = [name for name in returned.namelist() if b"takes the minimum" in returned.read(name)]
    assert [name.split("_")[1] for name in told] == ["502"]


@pytest.mark.slow
def test_text_never_acts_as_keys_and_actions_keep_their_order(app, tab):
    app.mark("504", item=CANCELS)
    tab.visit(f"question/why?at={app.student('501').handle}")
    tab.type(f"s10\n3cFirst.\nyou must use sum{SAVE}")
    assert given(app, "501") == (5, "First.\nyou must use sum")
    tab.type(f"s20\nucNever mind{ESCAPE}")  # The undo is of the score typed just before it.
    assert (given(app, "501"), given(app, "504")) == ((5, "First.\nyou must use sum"), (20, ""))

    before = app.marks
    for text in ("use sum for full marks", "you must use sum"):
        assert "looks like text" in tab.type(text) and app.marks == before
        tab.type(ESCAPE)

    tab.visit(f"question/why?at={app.student('505').handle}")
    tab.ask("(window.offline = true)")
    assert "Not saved" in tab.type(f"cfirst{SAVE}")
    tab.ask("(window.offline = false)")
    tab.type(SAVE)
    assert given(app, "505") == (None, "first")
    tab.visit(f"question/why?at={app.student('504').handle}")
    tab.type(f"cmust{DOWN}")
    tab.click("#item-3")  # straight from the box, which is saved on the way
    assert given(app, "504") == (15, "First.\nyou must use sum")

    tab.visit(f"student/{app.student('502').handle}")
    before = app.marks
    tab.click("h1")
    assert "looks like text" in tab.type("you must use sum") and app.marks == before


@pytest.mark.slow
def test_other_totals_move_only_after_they_were_shown(app, tab):
    app.mark("504", item=CANCELS)
    tab.visit(f"question/why?at={app.student('501').handle}")
    tab.type("f", "aVague\t-1\n4")
    assert given(app, "501")[0] == 29

    for answer, score in ((ESCAPE, 20), ("y", 0.5)):
        tab.click("#text-1")
        tab.type("!\t0.5\n")
        assert "Di Novak" in tab.text("dialog")
        tab.type(answer)
        assert given(app, "504")[0] == score

    tab.visit(f"question/why?at={app.student('502').handle}&alone=1")
    tab.type("2\nu")
    assert "Bo Lind" in tab.text("dialog")
    tab.type("y", "0")
    assert (given(app, "502")[0], given(app, "503")[0]) == (0, None)

    app.adjust("502", "", "set", "50")
    tab.visit(f"student/{app.student('502').handle}")
    tab.click("#adjust [name=points]")
    assert "would not count" in tab.type("5\n")


@pytest.mark.slow
def test_a_mark_keeps_its_basis_through_rubric_edits_and_a_merge(app, root, open_app, tab):
    def scores():
        return [app.marks[id].exercises["proof"] for id in ("501", "504")]

    other = open_app(shutil.copytree(root / "out", root / "theirs"), "Uma")
    tab.visit(f"question/proof?at={app.student('501').handle}")
    tab.type("aGap\t-5\n1", "aNeat\t2\n")
    assert scores() == [15, None]

    other.post("question/proof/rubric", text="A start", points="2.5")
    other.mark("504", "proof", item="A start")
    other.adjust("502", "shift", "add", "10", "Partly right")
    tab.visit(f"student/{app.student('502').handle}")
    assert not tab.adjust("#adjust", "add", "10", "shift")
    app.merge(root / "theirs")
    tab.visit("")
    assert scores() == [15, 2.5] and "Two markers each adjusted shift" in tab.text()

    tab.visit(f"question/proof?at={app.student('501').handle}")
    tab.click("#editor summary")
    tab.click("#remove-1 button")
    assert scores() == [20, 2.5]

    tab.visit(f"question/plot?at={app.student('501').handle}")
    tab.type("aLabelled\t4\n1")
    tab.visit("history")
    tab.click("#history li:nth-child(2) [name=step]")  # the item's creation
    assert "Ann Lee" in tab.text("dialog")
    tab.type("y")
    assert app.marks["501"].exercises["plot"] == 0


@pytest.mark.slow
def test_new_work_and_new_weights_move_no_mark_unseen(app, root, tab):
    for id in ("502", "503"):
        app.full_marks(id)
    write(app.folder.path, {"overrides.csv": "student,exercise,score\n502,shift,50%\n504,why,5\n"})
    tab.visit(f"question/why?at={app.student('501').handle}")
    tab.type("s5\n")
    assert app.marks["501"].exercises["why"] == app.marks["504"].exercises["why"] == 5
    tab.visit(f"student/{app.student('506').handle}")
    assert not tab.adjust("#adjust", "set", "0")
    tab.visit(f"student/{app.student('503').handle}")
    tab.click(".line.faulty code")
    tab.type(f"Old.{SAVE}")

    edit(root / "course/assignments/hw/checks.py", "points=3", "points=13")
    work = {id: {"hw.ipynb": answered(RIGHT, "It cancels.")} for id in ("502", "503", "506")}
    download("canvas", students() | work, root / "later.zip", names=NAMES | {"506": "Flo Weber"})
    run(root, "later.zip")
    assert given(app, "501")[0] == round(65 * 5 / 30, 2)
    tab.visit("")
    assert "Flo Weber" in tab.text() and "after shift was overridden" in tab.text()
    assert (app.marks["502"].score, app.marks["506"].score) == (None, None)
    tab.visit(f"student/{app.student('502').handle}")
    tab.click("[name=doubt]")
    assert app.marks["502"].score == 90

    tab.visit(f"student/{app.student('503').handle}")
    tab.click(".code[data-cell='1'] > .line:nth-child(6) code")
    tab.type(f"New.{SAVE}")
    assert [each.text for each in app.marks["503"].comments] == ["Old.", "New."]


@pytest.mark.slow
def test_an_excusal_lasts_and_a_group_holds_only_the_same_work(app, root, tab):
    app.adjust("503", "shift", "excuse")
    tab.visit("exercise/shift")
    assert "excused" in tab.adjust("#group-1-form", "set", "5")
    assert app.marks["503"].excused_exercises == ("shift",)

    write(root / "out", {"roster.csv": "student,name,email\n0042117,Gil Roe,gil@example.edu\n"})
    tab.visit(f"student/{app.student('0042117').handle}")
    assert not tab.adjust("#adjust", "excuse", "", "proof")
    for id, slip in (("gil", "z + z.max()"), ("hal", "z - (0 - z.max()) * 2")):
        code = WRONG.replace("z - z.min()", slip)
        write(root / "late" / id, {"hw.ipynb": answered(code, "See it."), "notes.docx": id})
    run(root, "late", "--class")
    assert app.marks["gil"].excused_exercises == ("proof",)
    tab.visit(f"question/why?at={app.student('gil').handle}")
    tab.type("f")
    assert (given(app, "gil")[0], given(app, "hal")[0]) == (30, None)
    tab.visit("exercise/shift")
    assert [tab.text(f"#group-{number} h2") for number in (2, 3)] == ["1 student"] * 2


def test_killing_the_app_loses_no_change_that_it_reported_saved(app, root):
    saved, handle = [], app.student("501").handle

    def adjust_until_killed(address):
        form = {"student": handle, "exercise": "", "kind": "extra", "points": "1"}
        with suppress(OSError, HTTPException):
            while True:
                reason = f"{address} {len(saved)}"
                data = urlencode(form | {"reason": reason}).encode()
                urllib.request.urlopen(f"{address}adjust", data).close()
                saved.append(reason)

    for enough in (3, 10):
        with serving(root / "out") as (address, process):
            marker = threading.Thread(target=adjust_until_killed, args=[address])
            marker.start()
            wait_until(lambda enough=enough: len(saved) >= enough)
            process.kill()
            marker.join()
        assert set(saved) <= {c.value.reason for c in Journal.of(root / "out").changes.values()}
