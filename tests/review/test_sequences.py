"""Ordinary sequences after which a mark must still be what the marker meant."""

import json
import shutil
from io import BytesIO

import pytest

from grader.errors import UsageError
from grader.reports.export import Export
from grader.reports.html.text import written
from grader.reports.markdown import facts
from grader.reports.plain import Fact
from tests.intake.downloads import download
from tests.review.sample import NAMES, PDF, RIGHT, WHY, WRONG, answered, run, students
from tests.support.grading import edit, grade, write

CANCELS, OVERFLOW, SLIP = "The factor cancels", "Names the overflow", "A slip in the algebra"


def score(app, id, name="why"):
    return app.marks[id].exercises[name]


def test_items_count_from_the_score_that_was_given(app):
    app.mark("501", "plot", exactly="100%")
    app.post("question/plot/rubric", text="No labels", points="-1")
    app.mark("501", "plot", item="No labels")
    app.mark("501", score="10")
    app.mark("501", item=SLIP)
    assert (score(app, "501", "plot"), score(app, "501")) == (9, 5)
    app.post("question/plot/rubric", id="No labels", remove="yes")
    assert score(app, "501", "plot") == 10


def test_a_number_means_the_same_on_the_screen_and_in_the_file(app):
    app.mark("501", score="5")
    write(app.folder.path, {"overrides.csv": "student,exercise,score\n504,why,5\n"})
    assert score(app, "501") == score(app, "504") == 5


def test_a_move_is_saved_only_as_it_was_shown(app):
    app.mark("501", item=CANCELS)
    change = {"id": CANCELS, "text": CANCELS, "points": "25"}
    page = app.post("question/why/rubric", status=409, **change)
    assert app.shown == {"501": ("awaiting marking (60 so far)", "awaiting marking (65 so far)")}
    app.mark("504", item=CANCELS)
    seen = page.partition('name="confirmed" value="')[2].partition('"')[0]
    app.post("question/why/rubric", status=409, confirmed=seen, **change)
    assert score(app, "501") == 20


def test_undoing_an_items_creation_takes_it_from_everyone(app):
    app.post("question/why/rubric", text="Neat", points="3")
    created = list(app.folder.journal.steps)[-1]
    app.mark("501", item=CANCELS)
    app.mark("501", item="Neat")
    app.post("undo", step=created)
    assert (score(app, "501"), list(app.shown)) == (20, ["501"])


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        (("502", "shift", "set", "10"), ("502", "shift", "add", "5"), "would not count"),
        (("502", "", "set", "10"), ("502", "why", "set", "5"), "would not count"),
        (
            ("503", "shift", "excuse"),
            ("502 503", "shift", "set", "5"),
            "(503): The score is excused",
        ),
        (("502", "", "add", "1"), ("501", "shift", "add", "5"), "at its limit"),
    ],
)
def test_a_decision_that_cannot_count_is_refused(app, first, second, reason):
    app.adjust(*first)
    before = app.marks
    assert reason in app.adjust(*second, status=400) and app.marks == before


def test_a_merge_keeps_each_marks_start_holds_double_credit_and_is_undone(app, root, open_app):
    app.full_marks("502")
    other = open_app(shutil.copytree(root / "out", root / "theirs"), "Uma")
    for each, id, points in ((app, "501", "-5"), (other, "504", "2.5")):
        each.post("question/proof/rubric", text=points, points=points)
        each.mark(id, "proof", item=points)
        each.adjust("502", "shift", "add", "10", f"Partly right {id}")
    before = app.marks
    said = app.merge(root / "theirs")
    assert (score(app, "501", "proof"), score(app, "504", "proof")) == (15, 2.5)
    assert f"502 from {before['502'].score:g} to awaiting marking" in said
    assert "Two markers each adjusted shift" in app.marks["502"].attention[0]
    app.post("undo")
    assert app.marks == before


def test_later_runs_move_no_mark_unseen(app, root):
    for id in ("501", "502", "503", "504"):
        app.full_marks(id)
    app.mark("501", exactly="")
    app.mark("501", item=CANCELS)
    app.adjust("506", "", "set", "0")
    write(app.folder.path, {"overrides.csv": "student,exercise,score\n502,shift,50%\n"})
    checks = root / "course/assignments/hw/checks.py"
    edit(checks, "points=3", "points=13")
    place = {"file": 0, "cell": 1, "line": 6}
    who = app.student("503")
    app.post(f"student/{who.handle}/comment", text="Old.", attempt=who.summary.attempt, **place)
    work = {id: {"hw.ipynb": answered(RIGHT, "It cancels.")} for id in ("502", "503", "506")}
    download("canvas", students() | work, root / "later.zip", names=NAMES | {"506": "Flo Weber"})
    said = run(root, "later.zip").stderr
    assert score(app, "501") == round(65 * 2 / 3, 2) and "keeps the share" in said
    assert "Held: 502. Handed in other work after shift was overridden with 10" in said
    assert (app.marks["502"].score, app.marks["506"].score) == (None, None)
    app.keep("502")
    assert app.marks["502"].score == 90
    who = app.student("503")
    app.post(f"student/{who.handle}/comment", text="New.", attempt=who.summary.attempt, **place)
    assert [(c.text, c.outdated) for c in app.marks["503"].comments] == [
        ("Old.", True),
        ("New.", False),
    ]


def test_an_excusal_follows_work_with_another_id_and_other_reports_stay_apart(root, open_app):
    write(root / "out", {"roster.csv": "student,name,email\n0042117,Gil Roe,gil@example.edu\n"})
    app = open_app(root / "out")
    app.adjust("0042117", "proof", "excuse")
    for id in ("gil", "hal"):
        write(root / "late" / id, {"hw.ipynb": answered(WRONG, "See it."), "notes.docx": id})
    run(root, "late", "--class")
    assert app.marks["gil"].excused_exercises == ("proof",)
    page = app.question("why", "gil")
    assert "The same answer" not in page and "notes.docx" in page


def test_an_override_that_names_nobody_stops_the_export(app, root):
    app.full_marks("501")
    write(app.folder.path, {"overrides.csv": "student,exercise,score\nAnne Li,,80\n"})
    with pytest.raises(UsageError, match="line 2: 'Anne Li' names nobody"):
        Export([app.folder.path], root / "up.csv", print).upload("canvas", None, None)


def test_names_stay_hidden_after_a_restart_and_in_a_pdf(app, root, open_app):
    pypdf = pytest.importorskip("pypdf")
    writer = pypdf.PdfWriter()
    writer.add_blank_page(100, 100)
    writer.metadata = {"/Title": "By Ann Lee"}
    writer.write(titled := BytesIO())
    work = {"hw.ipynb": answered(RIGHT), "proof.pdf": titled.getvalue(), "z.AnnLee": PDF}
    run(write(root / "late/ann", work).parent.parent, "late", "--class")
    app.post("names", hide="yes")
    app = open_app(app.folder.path)
    handle = app.student("ann").handle
    assert "annle" not in app.get(f"student/{handle}").text.casefold()
    shown = pypdf.PdfReader(BytesIO(app.get(f"student/{handle}/file/1").data))
    assert (len(shown.pages), shown.metadata) == (1, None)


def test_a_scripts_answer_is_drawn_and_a_copied_one_is_found(root, open_app):
    own = ["The factor $e^{-m}$ cancels."] * 2
    own += [" ".join(f"word{n * step % 101}" for n in range(60)) for step in (1, 2, 3, 1)]
    for number, text in enumerate(own):
        lines = f"{WHY.cells(30)[0][1]}\n\n{text}\n\n{WHY.closing}".splitlines()
        write(root, {f"late/s{number}.py": RIGHT + "".join(f"# {line}\n" for line in lines)})
    run(root, "late")
    assert "<p>The factor <math" in open_app(root / "out").question("why", "s0")
    pairs = json.loads(grade("similar", root / "out", "--json").stdout)["pairs"]
    assert [(pair["students"], pair["written"]) for pair in pairs] == [(["s2", "s5"], ["why"])]
    grade("similar", root / "out")
    assert "word1 word2" in (root / "out/similar.html").read_text("utf-8")


def test_a_faulty_helper_is_the_first_thing_to_fix(root):
    helper = f"def top(z):\n    return z.min()\n{RIGHT.replace('z.max()', 'top(z)')}"
    run(write(root, {"late/gil.py": helper}), "late", "--class")
    first = (root / "out/reports/gil.html").read_text("utf-8").partition("Fix this first: ")[2]
    assert first.startswith("<code>top</code>, used by")
    assert "return z.min()" in first.partition("</section>")[0]


def test_maths_in_a_comment_is_drawn_and_the_rest_stays_as_typed():
    comment = "Use $a<b^2$, not `$x$`: a*b*c costs $5 or $6 <i>."
    page = written(comment)
    assert page.count("<math") == 1 and "<code>$x$</code>: a*b*c costs $5 or $6 &lt;i&gt;" in page
    assert r"Use $a\lt b^2$, not `$x$`" in facts([Fact("Comment", comment, written=True)])
