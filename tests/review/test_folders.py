"""Folders from earlier releases, and an assignment of questions alone."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from grader.data.results.store import Store
from grader.gradebook.book import Gradebook
from grader.reports.review.refresh import rewrite
from tests.review.sample import CHECKS, PDF, RIGHT, WRONG, answered, run
from tests.support.grading import edit, write


def test_a_folder_from_the_first_release_opens_whole(tmp_path, open_app):
    course = {
        "course/assignments/hw/checks.py": CHECKS.split("assignment.question")[0],
        "course/solutions/hw/reference.py": RIGHT,
        "course/course.toml": 'seed = 5\nfeedback = "score"\n',
    }
    out = (
        write(tmp_path, {**course, "out/overrides.csv": "student,exercise,score\nann,,50\n"})
        / "out"
    )
    with closing(sqlite3.connect(out / "results.db")) as db, db:
        db.executescript(Path(__file__).with_name("first_release.sql").read_text("utf-8"))
        db.execute("INSERT INTO notes VALUES ('course', ?)", [bytes(tmp_path / "course")])
    app = open_app(out)
    assert {id: mark.score for id, mark in app.marks.items()} == {"ann": 50, "bo": 16.66}
    assert "2 did not pass" in app.get("").text and "min" in app.get("exercise/shift").text
    assert "before the files were kept" in app.get(f"student/{app.student('bo').handle}").text
    app.adjust("bo", "shift", "add", "10", "Nearly")
    rewrite(out)
    page = (out / "reports/bo.html").read_text("utf-8")
    assert "Nearly" in page and "values are wrong" not in page  # the course's feedback level holds

    run(write(tmp_path, {"bo.py": WRONG}), "bo.py")
    assert app.marks["bo"].score is None  # The checks' score moved under the adjustment.
    app.keep("bo")
    assert app.marks["bo"].score == app.marks["bo"].raw_score + 10
    with Store.read(out) as store:
        assert store.content(store.attempt("bo").file("bo.py")) == WRONG.encode()
        assert (store.attempt("ann"), store.get("ann").score) == (None, 0)
        assert next(store.replaced())[1].score == 100


def test_a_review_db_in_format_1_keeps_every_total(root, open_app):
    """Release 0.2.0 wrote these rows, and gave these totals."""
    totals = {"501": 91.89, "502": None, "503": 77.78, "504": None, "505": None, "506": 0}
    late = {
        "cyokoro_503_9999_hw.ipynb": "It does not cancel.",
        "floweber_506_9998_hw.ipynb": "Late.",
    }
    for name, why in late.items():
        run(write(root, {name: answered(RIGHT, why)}), name)
    rows = Path(__file__).with_name("format_1.jsonl").read_bytes().splitlines()
    with closing(sqlite3.connect(path := root / "out/review.db")) as db, db:
        db.executescript(
            "CREATE TABLE about (assignment TEXT NOT NULL); INSERT INTO about VALUES ('hw');"
            "CREATE TABLE changes (id TEXT NOT NULL UNIQUE, change BLOB NOT NULL);"
            "PRAGMA application_id = 1919252087; PRAGMA user_version = 1"
        )
        db.executemany(
            "INSERT INTO changes VALUES (?, ?)", [(json.loads(r)["id"], r) for r in rows]
        )
    written = path.read_bytes()
    with Store.read(root / "out") as store:
        marks = Gradebook.of(store).marks(store.summaries())
    assert {m.identity.student: m.score for m in marks} == totals and path.read_bytes() == written

    # With deductions alone, this rubric would have counted from full marks in format 1.
    checks = root / "course/assignments/hw/checks.py"
    edit(checks, "'The factor cancels': 2, 'Names the overflow': 1, ", "")
    run(root, "cyokoro_503_9999_hw.ipynb")
    app = open_app(root / "out")
    assert {id: mark.score for id, mark in app.marks.items()} == totals
    assert [bool(app.marks[id].doubts) for id in ("501", "503", "506")] == [False, True, True]
    assert (root / "out/review.1.db").read_bytes() == written
    app.post("undo")  # Tess's last step that still stands set the total of 506.
    assert app.marks["506"].awaiting == ("why", "proof")


def test_an_assignment_of_questions_alone_needs_no_code(tmp_path, open_app):
    checks = "\n".join(line for line in CHECKS.splitlines() if ".exercise(" not in line)
    work = {"class/ann.pdf": PDF, "class/bo/hw.ipynb": answered("", "It cancels.")}
    said = run(write(tmp_path, {"course/assignments/hw/checks.py": checks, **work}), "class")
    assert "Awaiting marking by hand: 2 students" in said.stderr and "scored 0" not in said.stderr
    app = open_app(tmp_path / "out")
    assert "<iframe" in app.question("why", "ann") and "It cancels." in app.question("why", "bo")
    app.full_marks("ann")
    assert [(m.score, m.max_score, m.attention) for m in app.marks.values()] == [
        (100, 100, ()),
        (None, 100, ()),
    ]
