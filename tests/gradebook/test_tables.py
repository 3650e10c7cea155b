import csv
import io
from datetime import date, datetime, timezone
from pathlib import Path

import openpyxl
import pytest

from grader.data.tables import workbook
from grader.data.tables.table import TablePlace, encoding_notice
from grader.data.tables.times import parse_time
from grader.errors import UsageError
from grader.gradebook.roster import read_class_list, read_roster, roster_as_csv
from grader.text import decode
from tests.gradebook import sheets
from tests.results.samples import result

OVERRIDES = ["student", "exercise", "score"]
RULE = "due = 2026-03-06 23:59\ntime_zone = UTC\npercent_per_day = 10\n"


def save(path, hidden=(), **tables):
    """A cell is a value, or a value and its number format."""
    book = openpyxl.Workbook()
    for name, rows in tables.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for r, row in enumerate(rows, 1):
            for c, cell in enumerate(row, 1):
                if isinstance(cell, tuple):
                    sheet.cell(r, c, cell[0]).number_format = cell[1]
                else:
                    sheet.cell(r, c, cell)
    book.save(path)
    return path


def test_a_workbook_is_a_roster(tmp_path):
    rows = [["Class list"], [], ["ID", "Name"], [(7, "000"), "김민수"], [2026123456789, "Määttä"]]
    path = save(tmp_path / "a.xlsx", ["old"], notes=[["Hello"]], old=[["id"], [1]], now=rows)
    roster = read_roster(path)
    people = [(*person.ids, person.name) for person in roster.people]
    assert people == [("007", "김민수"), ("2026123456789", "Määttä")]
    assert [row.place.line for row in roster.table.rows] == [4, 5]
    assert roster_as_csv(path).decode("utf-8-sig").split()[:2] == ["ID,Name", "007,김민수"]
    assert encoding_notice(path) is None


@pytest.mark.parametrize("text", [sheets.CANVAS, sheets.MOODLE, sheets.BRIGHTSPACE])
def test_a_platforms_sheet_reads_the_same_as_a_workbook_or_with_totals(tmp_path, text):
    rows = list(csv.reader(io.StringIO(text.lstrip("\ufeff"))))
    (tmp_path / "a.csv").write_bytes(text.encode())
    path = save(tmp_path / "a.xlsx", grades=[*rows, ["Total", None, None, 12.5]])
    assert read_roster(path).people == read_roster(tmp_path / "a.csv").people != []


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"a": [["id"], [1]], "b": [["id"], [2]]}, "each of the sheets a, b"),
        ({"a": [["id"], ["=1+1"]]}, "formula in A2 has no saved value"),
        ({"a": [[1, 2]]}, "no header row"),
        ({"a": [["id"], *[[1]] * 20]}, "over the limit"),
    ],
)
def test_a_workbook_that_cannot_be_read_says_why(tmp_path, monkeypatch, tables, message):
    monkeypatch.setattr(workbook, "MAX_CELLS", 10)
    with pytest.raises(UsageError, match=message):
        read_roster(save(tmp_path / "a.xlsx", **tables))


def test_files_saved_as_workbooks_beside_the_templates_count(graded, tmp_path):
    graded()
    save(tmp_path / "overrides.xlsx", a=[OVERRIDES, ["a", None, (0.8, "0%")], ["b", None, 0.8]])
    dues = [["c", date(2026, 3, 9)], ["d", datetime(2026, 3, 9, 0, 0)]]
    save(tmp_path / "extensions.xlsx", a=[["student", "due"], *dues])
    save(tmp_path / "roster.xlsx", a=[["student"], *"abcd"])
    (tmp_path / "deadline.txt.txt").write_text(RULE)
    marks, _ = graded(*(result(s, submitted_at="2026-03-09T12:00:00Z") for s in "abcd"))
    assert [mark.score for mark in marks.values()] == [80, 0.8, 100, 90]
    assert [person.label for person in read_class_list(tmp_path / "roster.csv")] == list("abcd")


def test_a_copy_is_never_passed_over(graded, tmp_path):
    (tmp_path / "overrides.ods").touch()
    with pytest.raises(UsageError, match="overrides.ods cannot be read"):
        graded()
    save(tmp_path / "overrides.xlsx", a=[OVERRIDES, ["a", None, 50]])
    assert graded(result("a"), overrides="student,exercise,score\na,,50\n")[0]["a"].score == 50
    with pytest.raises(UsageError, match="overrides.csv and overrides.xlsx differ"):
        graded(overrides="student,exercise,score\na,,60\n")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"overrides": "student,exercise,score,new score\na,,5,50\n"}, "line 2: the columns"),
        ({"extensions": "student,due\na,2025-03-09\n", "deadline": RULE}, "Check the year"),
        ({"deadline": r"{\rtf1\ansi due = 2026-03-02}"}, "not plain text"),
    ],
)
def test_what_would_be_misread_stops_the_run(graded, files, message):
    with pytest.raises(UsageError, match=message):
        graded(**files)


def test_only_a_guessed_encoding_is_mentioned(tmp_path):
    def notice(encoding):
        (tmp_path / "a.csv").write_bytes("id,name\n1,Ann\n2,Zoë Müller\n".encode(encoding))
        return encoding_notice(tmp_path / "a.csv")

    assert "Zoë, Müller." in notice("cp1252")
    assert [notice(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16")] == [None] * 3


def in_utc(text):
    time = parse_time(text, TablePlace(Path("a"), 1), timezone.utc, None)
    return f"{time.astimezone(timezone.utc):%Y-%m-%d %H:%M}"


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("2026-03-02 17", "17:00"),
        ("2026-03-02 23", "23:00"),
        ("2026-03-02 00", "00:00"),
        ("2026-03-02 17.30", "17:30"),
        ("2026-03-02 11.59pm", "23:59"),
        ("2 March 2026 17", "17:00"),
        ("2026-03-02", "23:59"),
        ("2026년 3월 2일 오후 5:30", "17:30"),
        ("2026. 3. 2. 오전 12:30:00", "00:30"),
        ("2026年3月2日", "23:59"),
        ("2026-03-02 10:00 UTC−5", "15:00"),
        ("2026-03-02 23:59 (utc+9)", "14:59"),
    ],
)
def test_times_as_people_type_them(text, time):
    assert in_utc(text) == f"2026-03-02 {time}"


@pytest.mark.parametrize(
    "text", ["2026-03-02 5", "2026-03-02 17-18", "2026-03-02 23:59 KST+9", "0026-03-02"]
)
def test_a_time_that_would_be_misread_is_refused(text):
    with pytest.raises(UsageError, match="Write it as"):
        in_utc(text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("roster", "id,name\na,José\nb,José\nc,Ibáñez\n"),
        ("overrides", "student,exercise,score,comment\na,,5,José Ibáñez\n"),
    ],
)
def test_every_guessed_letter_is_shown_each_time_that_a_file_is_read(graded, name, text):
    data = text.encode("cp1252")
    _, [warning] = graded(result("a"), **{name: data})
    assert warning.startswith(f"{name}.csv is not in UTF-8")
    assert {letter for letter in decode(data) if not letter.isascii()} <= set(warning)
