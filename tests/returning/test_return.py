"""From a platform's download to the zip that goes back, read as the platform's importer would."""

import ast
import io
import json
import re
import shutil
import zipfile
from xml.etree import ElementTree

import nbformat
import pytest
from click.testing import CliRunner

from grader.cli.export import export
from grader.cli.returning import return_
from grader.data.results.decisions import HandMark, Item, LineRemark, Remark
from grader.data.results.journal import Journal
from grader.data.results.model import Identity
from grader.data.results.outline import Question
from grader.data.results.store import Store
from grader.data.source.code import Location
from grader.errors import UsageError
from grader.gradebook.book import Gradebook
from grader.platforms import canvas
from grader.reports import github
from grader.reports.junit import write_junit
from tests.intake.downloads import entries, notebook, zipped
from tests.results.samples import result
from tests.support.grading import REFERENCE, copy_of_softmax, grade

FAULTY = REFERENCE.replace("scores.shape[1])) / len(y)", "scores.shape[1]))")
DIAGNOSIS = "N times too large"


def answered(code):
    book = json.loads(notebook(code))
    texts = [text for _, text in Question("why").cells(10)]
    texts[1] = "It avoids overflow."
    book["cells"] += [{"cell_type": "markdown", "metadata": {}, "source": text} for text in texts]
    return json.dumps(book)


CANVAS = {
    "okoromina_LATE_501_9001_softmax-1.py": FAULTY,
    "okoromina_LATE_501_9002_notes.pdf": "%PDF-1",
    "team_10_502_9003_linked.ipynb": answered(FAULTY),
    "anon_aB3xZ_9004_work.zip": zipped({"src/softmax.py": FAULTY}),
    "lindbo_504_9005_report.pdf": "%PDF-1",
    "lee_505_9006_softmax.ipynb": '{"cells": [',
    "by-email.py": FAULTY,
}


@pytest.fixture(scope="module")
def graded_once(tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    checks = copy_of_softmax(root / "course") / "assignments/softmax/checks.py"
    checks.write_text(checks.read_text() + '\nassignment.question("why", "Why?", points=25)\n')
    (root / "download.zip").write_bytes(zipped(CANVAS))
    grade("run", "softmax", "download.zip", "--course", "course", "--out", "out", cwd=root)
    return root


@pytest.fixture
def folder(graded_once, tmp_path):
    return shutil.copytree(graded_once / "out", tmp_path / "out")


def returned(folder, *options):
    done = CliRunner().invoke(return_, [str(folder), *options], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    with zipfile.ZipFile(folder / "feedback.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}, done.stderr


def mark_by_hand(folder):
    with Store.read(folder) as store:
        attempt = store.attempt("502")
    item = Item("why", "a", "Names overflow", 0.5)
    line = Location("linked.ipynb", 1, 2, REFERENCE.partition("\n")[0])
    made = [
        item,
        HandMark("502", "why", attempt.answers["why"].digest, (item,), 0.5),
        Remark("502", "why", "Say why <b>it</b> is equal."),
        LineRemark("502", line, "A clear docstring.", attempt.digest),
    ]
    journal = Journal.of(folder, "softmax")
    journal.add(journal.step("TA", "marked", {each.key: each for each in made}))


def test_canvas_gets_each_students_own_file(folder):
    files, warnings = returned(folder)
    assert set(files) == {
        "okoromina_501_9001_feedback.py",
        "team10_502_9003_feedback.ipynb",
        "anon_aB3xZ_9004_feedback.zip",
        "lee_505_9006_feedback.ipynb",
        "send-by-hand/504.html",
        "send-by-hand/by-email.html",
    }
    assert "send-by-hand/: 504, by-email." in warnings
    script = files["okoromina_501_9001_feedback.py"].decode()
    assert DIAGNOSIS in script
    assert ast.dump(ast.parse(script), include_attributes=True) == ast.dump(
        ast.parse(FAULTY), include_attributes=True
    )
    for name in ("team10_502_9003_feedback.ipynb", "lee_505_9006_feedback.ipynb"):
        nbformat.validate(json.loads(files[name]))
    assert b"damaged notebook" in files["lee_505_9006_feedback.ipynb"]
    with zipfile.ZipFile(io.BytesIO(files["anon_aB3xZ_9004_feedback.zip"])) as inner:
        assert inner.namelist() == ["feedback.html", "softmax.py"]
        assert all(DIAGNOSIS.encode() in inner.read(name) for name in inner.namelist())


def test_marks_by_hand_comments_and_adjustments_go_to_their_student_alone(folder):
    files, warnings = returned(folder)
    assert "are awaiting marking, and their feedback says so" in warnings
    top = "".join(json.loads(files["team10_502_9003_feedback.ipynb"])["cells"][0]["source"])
    assert "awaiting marking" in top.partition("\n")[0] and "/ 100" not in top

    mark_by_hand(folder)
    (folder / "overrides.csv").write_text("student,exercise,score,comment\n502,predict,0,Copied\n")
    files, _ = returned(folder)
    book = json.loads(files.pop("team10_502_9003_feedback.ipynb"))
    cells = ["".join(cell["source"]) for cell in book["cells"]]
    assert re.match(r"> ## Feedback on .*: [\d.]+ / 100", cells[0]) and "Copied" in cells[0]
    assert cells[2] == FAULTY and DIAGNOSIS in cells[3] and "A clear docstring." in cells[4]
    assert "End of your answer" in cells[-2]
    assert "Names overflow" in cells[-1] and "Say why" in cells[-1] and "<b>" not in cells[-1]
    assert not any(
        re.search(b"Copied|Say why|A clear docstring", other) for other in files.values()
    )


@pytest.mark.parametrize(
    ("level", "diagnosis", "values"),
    [("all", True, True), ("diagnosis", True, False), ("score", False, False)],
)
def test_every_file_keeps_to_the_level(folder, level, diagnosis, values):
    files, _ = returned(folder, "--feedback", level)
    with zipfile.ZipFile(io.BytesIO(files["anon_aB3xZ_9004_feedback.zip"])) as inner:
        files |= {name: inner.read(name) for name in inner.namelist()}
    faulty = [text for name, text in files.items() if not re.search(r"50[45]|\.zip", name)]
    assert len(faulty) == 5
    for text in faulty:
        assert (DIAGNOSIS.encode() in text, b"Expected" in text) == (diagnosis, values)


def test_no_export_takes_a_partial_mark_for_the_final_one(folder):
    def exported(kind):
        out = folder / "made.csv"
        arguments = [kind, str(folder), "--out", str(out)]
        done = CliRunner().invoke(export, arguments, catch_exceptions=False)
        return out.read_text("utf-8-sig").splitlines(), done.stderr

    with pytest.raises(UsageError, match="awaiting marking. Mark them with `grade review`"):
        exported("canvas")
    mark_by_hand(folder)
    lines, warnings = exported("canvas")
    assert [line.split(",")[1] for line in lines[2:]] == ["502"] and "awaiting marking" in warnings
    assert exported("csv")[0][1] == "501,okoromina,,awaiting marking,awaiting marking,100"


def test_ci_reports_say_what_is_awaiting_marking(folder, monkeypatch):
    mark_by_hand(folder)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(folder / "summary.md"))
    with Store.read(folder) as store:
        results, marks = list(store.results()), Gradebook.of(store).marks(store.summaries())
    github.report(io.StringIO(), "Softmax", zip(results, marks), [], single=False)
    summary = (folder / "summary.md").read_text()
    assert "| 501 | awaiting marking |" in summary and re.search(r"502 \| [\d.]+ / 100", summary)
    write_junit(folder / "junit.xml", "softmax", results, marks)
    skipped = ElementTree.parse(folder / "junit.xml").findall(".//testcase[skipped]")
    students = {case.get("classname") for case in skipped if case.get("name") == "why"}
    assert "softmax.501" in students and "softmax.502" not in students


def test_canvas_takes_no_zip_for_a_quiz_or_a_text():
    names = ["lind_bo7_question_1_9001_a.py", "lindbo_7_text.html"]
    assert canvas.PLATFORM.destinations(Identity("7"), names) == []
    assert canvas.PLATFORM.destinations(Identity("7"), ["12_7_9001_a.py"]) == [
        ("a.py", "group12_7_9001_")
    ]


def test_moodle_and_brightspace_get_a_page_in_each_students_folder(graded_once, tmp_path):
    expected = {
        "moodle_flat": "Zoë O'Neil_7_assignsubmission_file_/feedback.html",
        "brightspace_flat": "7-33410 - Zoë O'Neil - Mar 2, 2026 115 PM/feedback.html",
    }
    for platform, name in expected.items():
        download = entries(platform, {"7": {"softmax.py": FAULTY}}, names={"7": "Zoë O'Neil"})
        (tmp_path / "download.zip").write_bytes(zipped(download))
        grade("run", "softmax", "download.zip", "--out", platform, cwd=tmp_path)
        files, warnings = returned(tmp_path / platform)
        assert list(files) == [name] and DIAGNOSIS.encode() in files[name] and not warnings


@pytest.mark.parametrize(
    ("platform", "name", "warning"),
    [
        ("moodle", "A B_7_assignsubmission_file_/feedback.html", False),
        ("canvas", "7.html", True),
        ("brightspace", "7.html", True),
        ("blackboard", "7.html", False),
    ],
)
def test_a_folder_that_kept_no_files(tmp_path, platform, name, warning):
    with Store.open(tmp_path, "softmax") as store:
        store.put(result("7", name="A B", platform=platform), "")
    files, warnings = returned(tmp_path)
    assert (
        list(files) == [name] and ("run `grade run` on the download again" in warnings) == warning
    )


def test_the_download_is_not_overwritten(folder, graded_once):
    download = shutil.copy(graded_once / "download.zip", folder.parent)
    with pytest.raises(UsageError, match="did not write it"):
        returned(folder, "--out", download)
    with pytest.raises(UsageError, match="names a zip file"):
        returned(folder, "--out", str(folder / "results.db"))
    assert zipfile.ZipFile(download).namelist() == list(CANVAS)
