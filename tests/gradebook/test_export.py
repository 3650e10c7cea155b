import csv

import pytest
from click.testing import CliRunner

from grader.cli.export import export
from grader.data.results.decisions import Adjustment
from grader.data.results.journal import Journal
from grader.data.results.outline import Outline
from grader.data.results.store import Store
from grader.data.results.summary import summarise
from grader.errors import UsageError
from grader.gradebook.book import Gradebook
from grader.reports.publish import write_grades_csv
from tests.gradebook import sheets
from tests.results.samples import FAULT, result

MINA = result("mokoro", 40.0, 33.33)


@pytest.fixture
def exported(tmp_path, monkeypatch):
    """Stores results, runs the command, and returns the lines written and the warnings."""
    monkeypatch.chdir(tmp_path)

    def run(kind, *results, options=(), sheet=None, **files):
        store_in(tmp_path / "out", *results)
        for name, text in files.items():
            (tmp_path / "out" / f"{name}.csv").write_text(text, "utf-8")
        if sheet:
            (tmp_path / "sheet.csv").write_text(sheet, "utf-8")
            options = ["--sheet", "sheet.csv", *options]
        arguments = [kind, "out", "--out", "made.csv", *options]
        done = CliRunner().invoke(export, arguments, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return (tmp_path / "made.csv").read_text("utf-8-sig").splitlines(), done.stderr

    return run


def store_in(folder, *results, assignment="softmax"):
    with Store.open(folder, assignment) as store:
        for one in results:
            store.put(one, "")


FILLED = {
    ("canvas", sheets.CANVAS): [
        "Student,ID,SIS User ID,SIS Login ID,Section,Softmax (12)",
        '"Okoro, Mina",5501,0042117,mokoro,A,14.67',
    ],
    ("moodle", sheets.MOODLE): [
        sheets.MOODLE.splitlines()[0],
        "Participant 7312,Mina Okoro,mokoro@example.edu,Submitted,14.67,20.00,Yes,-,-,- see me",
    ],
    ("moodle", sheets.MOODLE_GERMAN): [
        sheets.MOODLE_GERMAN.splitlines()[0].replace(";", ","),
        'Teilnehmer/in7312,Mina Okoro,mokoro@example.edu,Abgegeben,14.67,"20,00",Ja,-,-',
    ],
    ("blackboard", sheets.BLACKBOARD): [
        '"Last Name","First Name","Username","Student ID","Softmax [Total Pts: 20 Score] |204518"',
        '"Okoro","Mina","mokoro","0042117","14.67"',
    ],
    ("canvas", sheets.CANVAS_SPLIT + "김,민수,5502,,mkim,A,,"): [
        "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Softmax (12)",
        "Okoro,Mina,5501,0042117,mokoro,A,14.67",
    ],
    ("blackboard", sheets.BLACKBOARD_DUTCH + "김,민수,mkim,,,"): [
        '"Achternaam","Voornaam","Gebruikersnaam","Studentnummer",'
        '"Softmax [Totaal aantal punten: 20 Score] |204518"',
        '"Okoro","Mina","mokoro","0042117","14.67"',
    ],
    ("brightspace", sheets.BRIGHTSPACE): [
        "OrgDefinedId,Username,Softmax Points Grade <Numeric MaxPoints:20 Weight:5>,"
        "End-of-Line Indicator",
        "#0042117,#mokoro,14.67,#",
    ],
}


@pytest.mark.parametrize(("kind", "sheet"), FILLED, ids=[kind for kind, _ in FILLED])
@pytest.mark.parametrize("given_as", ["sheet", "roster"])
def test_a_sheet_is_scaled_and_holds_only_the_grades_that_we_gave(exported, kind, sheet, given_as):
    lines, warnings = exported(kind, MINA, result("mkim", FAULT), result("x9"), **{given_as: sheet})
    assert lines == FILLED[kind, sheet]
    assert "Not in the sheet, so not exported: x9." in warnings
    assert "no mark to give" in warnings and "grader failed" in warnings


def test_overrides_apply_as_they_are_now_and_a_zero_is_a_grade(exported):
    overrides = "student,exercise,score\nmokoro,,0\n0042118,,50\n"
    lines, warnings = exported("canvas", MINA, roster=sheets.CANVAS, overrides=overrides)
    assert [line.rpartition(",")[2] for line in lines[1:]] == ["0", "10"]
    assert "Replaces a different grade: 5502 (김민수) 17.00 to 10." in warnings


def test_an_excused_student_stays_excused(exported):
    sheet = sheets.CANVAS.replace("17.00", "EX")
    lines, warnings = exported("canvas", MINA, result("mkim"), sheet=sheet)
    assert len(lines) == 2 and "excused: 5502" in warnings


def test_two_marks_for_one_student_wait_for_the_instructor(exported):
    twice = MINA, result("5501", platform="canvas"), result("mkim")
    lines, warnings = exported("canvas", *twice, sheet=sheets.CANVAS)
    assert len(lines) == 2 and "one student has two marks" in warnings
    overrides = "student,exercise,score\n5501,,excused\n"
    lines, _ = exported("canvas", roster=sheets.CANVAS, overrides=overrides)
    assert lines[1].endswith("mokoro,A,14.67")


def test_a_moodle_group_gives_each_member_its_grade(exported):
    sheet = sheets.MOODLE.replace("Status", "Group").replace("Submitted", "Red")
    team = result("7313", name="Red", platform="moodle")
    lines, _ = exported("moodle", team, sheet=sheet.replace("No submission", "Red"))
    assert [line.split(",")[4] for line in lines[1:]] == ["20", "20"]


def test_a_moodle_mark_never_goes_to_a_namesake_with_another_number(exported):
    other = result("7399", name="Mina Okoro", platform="moodle")
    kim = result("7313", name="김민수", platform="moodle")
    with pytest.raises(UsageError, match="no mark to export"):
        exported("moodle", other, roster=sheets.MOODLE)
    lines, warnings = exported("moodle", kim, roster=sheets.MOODLE)
    assert [line.split(",")[0] for line in lines[1:]] == ["Participant 7313"]
    assert "7399: Is not on the roster" in warnings


@pytest.mark.parametrize("given", [{"sheet": sheets.BRIGHTSPACE}, {"options": ["--points", "5"]}])
def test_a_match_by_name_is_reported_also_when_the_roster_made_it(exported, given):
    mina = result("61207", name="Mina Okoro", platform="brightspace")
    _, warnings = exported("brightspace", mina, roster="id,name\n0042117,Mina Okoro\n", **given)
    assert "Matched by name alone: 61207" in warnings


def test_a_canvas_sheet_with_its_columns_moved(exported):
    rows = csv.reader(sheets.CANVAS.splitlines())
    moved = "\n".join("\t".join(reversed(row)) for row in rows)
    assert exported("canvas", MINA, roster=moved)[0] == FILLED["canvas", sheets.CANVAS]


def test_another_folders_overrides_are_not_overwritten(exported, tmp_path):
    store_in(tmp_path / "other")
    (tmp_path / "other/overrides.csv").write_text("mine")
    with pytest.raises(UsageError, match="overwrite"):
        exported("csv", MINA, options=["--out", "other/overrides.csv"])


def test_zeros_that_a_spreadsheet_dropped_are_put_back(exported):
    lines, _ = exported(
        "brightspace", result("0042117"), sheet=sheets.BRIGHTSPACE.replace("#00", "")
    )
    assert lines[1] == "0042117,#mokoro,20,#"


def test_a_column_is_never_guessed(exported):
    sheet = sheets.CANVAS.replace("Softmax", "Softmax quiz")
    with pytest.raises(UsageError, match="--column one of 'Quiz .11.', 'Softmax quiz .12.'"):
        exported("canvas", MINA, sheet=sheet)
    with pytest.raises(UsageError, match="--column"):
        exported("canvas", sheet=sheet.replace("17.00", ""))
    with pytest.raises(UsageError, match="--column"):
        exported(
            "brightspace", roster=sheets.BRIGHTSPACE.replace("Softmax", "Knn").replace(",17", ",")
        )
    assert exported("canvas", sheet=sheet, options=["--column", "quiz"])[0][1].endswith(",3.67")


def test_without_a_sheet(exported):
    lines, _ = exported("canvas", MINA, result("5502", name="kim", platform="canvas"))
    assert lines[1:] == ["Points Possible,,,,,100", "kim,5502,,,,100", ",,,mokoro,,73.33"]
    lines, warnings = exported("brightspace", result("007"), options=["--points", "10"])
    assert lines[1:] == ["007,,10,#", ",mokoro,7.33,#"] and "5502" in warnings


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        ("moodle", {}, "Give --sheet"),
        ("brightspace", {}, "maximum as --points"),
        ("blackboard", {"sheet": sheets.CANVAS}, "no Blackboard grade column"),
        ("moodle", {"sheet": sheets.CANVAS}, "no Moodle grade column"),
        ("canvas", {"sheet": sheets.CANVAS.replace("20.00", "")}, "--points"),
        ("blackboard", {"sheet": sheets.BLACKBOARD.replace("20 S", "1,000 S")}, "--points"),
        ("blackboard", {"sheet": sheets.BLACKBOARD.replace("20 Score", "20 Letter")}, "no Black"),
        ("canvas", {"sheet": sheets.CANVAS, "options": ["--points", "21"]}, "out of 20"),
        ("canvas", {"sheet": sheets.CANVAS.replace("okoro", "x")}, "no mark to export"),
        ("canvas", {"sheet": sheets.CANVAS, "options": ["--out", "sheet.csv"]}, "overwrite"),
        ("history", {"options": ["--out", "out/results.db"]}, "overwrite"),
        ("history", {"options": ["--out", "absent/x.csv"]}, "Cannot write"),
        ("history", {"options": ["other"]}, "one folder"),
        ("csv", {"options": ["other"]}, "holds no results"),
    ],
)
def test_refusals(exported, tmp_path, kind, given, message):
    with pytest.raises(UsageError, match=message):
        exported(kind, MINA, **given)
    assert not (tmp_path / "made.csv").exists()


def test_grades_csv_holds_text_as_text(tmp_path):
    names = ["=1+1", " @x", "\t-2+3", "a;=b", "김민수\x1b[0m", "Jo-Ann"]
    summaries = [summarise(result(f"00{i}", name=n)) for i, n in enumerate(names)]
    points = summaries[0].exercises
    write_grades_csv(
        tmp_path / "made.csv",
        Gradebook(tmp_path, Outline("", points)).marks(summaries),
        list(points),
    )
    lines = (tmp_path / "made.csv").read_text("utf-8-sig").splitlines()
    assert (tmp_path / "made.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,")
    rows = list(csv.DictReader(lines))
    assert [r["name"] for r in rows] == [
        "'=1+1",
        "'@x",
        "'-2+3",
        "a;'=b",
        r"김민수\x1b[0m",
        "Jo-Ann",
    ]
    assert lines[-1] == "005,Jo-Ann,,100,100,100,40,60,graded,,,"


def test_names_in_a_filled_sheet_are_not_formulas(exported):
    lines, _ = exported("moodle", MINA, sheet=sheets.MOODLE.replace("Mina Okoro", "=1+1"))
    assert lines[1].split(",")[1] == "'=1+1"


def test_one_table_across_assignments(exported, tmp_path):
    def moodle(number, name, loss):
        return result(number, loss=loss, name=name, platform="moodle")

    store_in(tmp_path / "b", moodle("2", "Al Bo", 1.0), moodle("9", "Cy Do", 2.0), assignment="knn")
    first = moodle("1", "Al Bo", 3.0), moodle("2", "Ed Fa", 4.0)
    assert exported("csv", *first, options=["b"])[0] == [
        "student,name,email,softmax,knn,total,max_total",
        "1,Al Bo,,43,41,84,200",
        "2,Ed Fa,,44,,44,200",
        "9,Cy Do,,,42,42,200",
    ]


def test_history_lists_replaced_scores(exported):
    lines, _ = exported("history", MINA, result("mokoro"))
    assert lines[0] == "student,replaced_at,raw_score,softmax,loss"
    assert lines[1].endswith("Z,73.33,40,33.33") and len(lines) == 2


def test_canvas_rows_that_are_no_students(graded):
    marks, warnings = graded(MINA, roster=sheets.CANVAS_SPLIT)
    assert [mark.identity.name for mark in marks.values()] == ["Mina Okoro"] and not warnings


def test_canvas_points_possible_in_another_language(exported):
    sheet = sheets.CANVAS_SPLIT.replace("Points Possible", "Puntos posibles").lower()
    assert exported("canvas", MINA, sheet=sheet)[0][1].endswith(",14.67")


def test_an_ordinary_list_is_not_taken_for_canvas(graded):
    marks, warnings = graded(result("42"), roster="Last name,First name,ID,Section\nLind,Bo,42,A\n")
    assert marks["42"].identity.name == "Bo Lind" and not warnings


def test_a_rosters_names_replace_canvas_squashed_ones(graded):
    marks, _ = graded(result("5501", name="okoromina", platform="canvas"), roster=sheets.CANVAS)
    assert marks["5501"].identity.name == "Okoro, Mina"


def test_anonymous_canvas_ids_are_no_logins(exported):
    hidden = result("mKim", platform="canvas")
    for given in {}, {"sheet": sheets.CANVAS}:
        with pytest.raises(UsageError, match="anonymous ids"):
            exported("canvas", hidden, **given)
    lines, _ = exported("canvas", roster="id,login\nmKim,mokoro\n")
    assert lines[2:] == [",,,mokoro,,100"]


@pytest.mark.parametrize("given_as", ["sheet", "roster"])
@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    ("groups", "folders"),
    [
        (False, {"7312": "Osallistuja", "7313": "Osallistuja"}),
        (False, {"7312": "Osallistuja"}),
        (False, {"7312": "Another word", "7313": "Another word"}),
        (True, {"7312": "Punainen-Mina Okoro", "7313": "Sininen-Bo Lind-Ek"}),
        (True, {"7312": "Punainen-Osallistuja", "7313": "Sininen-Osallistuja"}),
        (True, {"7313": "Punainen", "7312": "Sininen"}),  # groups' numbers, which mean no one
    ],
)
def test_moodle_in_another_language(exported, given_as, named, groups, folders):
    handed_in = [
        result(number, loss=loss, name=name, platform="moodle")
        for (number, name), loss in zip(folders.items(), (60.0, 10.0))
    ]
    lines, _ = exported("moodle", *handed_in, **{given_as: sheets.moodle_in_finnish(named, groups)})
    grades = {row["Tunniste"][-4:]: row["Arviointi"] for row in csv.DictReader(lines)}
    assert grades == dict(zip(("7312", "7313"), ("20", "10")[: len(folders)]))


def test_a_status_is_not_taken_for_a_name(graded):
    for groups in True, False:
        marks, _ = graded(roster=sheets.moodle_in_finnish(named=False, groups=groups))
        assert [mark.identity.name for mark in marks.values()] == ["", ""]


def test_a_moodle_worksheet_is_not_filled_in_twice_with_other_grades(exported):
    first, _ = exported("moodle", MINA, roster=sheets.MOODLE)
    assert exported("moodle")[0] == first
    assert len(exported("moodle", result("mkim"))[0]) == 3  # a row that was not exported yet
    with pytest.raises(UsageError, match="other grades for Participant 7312.* Download"):
        exported("moodle", overrides="student,exercise,score\nmokoro,,50\n")
    assert "Moodle will skip" in exported("moodle", sheet=sheets.MOODLE)[1]
    fresh = sheets.MOODLE.replace("-,- see me", "2 March 2026,- see me")
    lines, warnings = exported("moodle", sheet=fresh)
    assert ",10,20.00" in lines[1] and "skip" not in warnings


def test_extra_credit_is_uploaded_wherever_it_can_be(exported, tmp_path):
    store_in(tmp_path / "out", result("mokoro"))
    extra = Adjustment("mokoro", "", "extra", 0.1)
    journal = Journal.of(tmp_path / "out", "softmax")
    journal.add(journal.step("TA", "extra", {extra.key: extra}))
    assert exported("canvas", sheet=sheets.CANVAS)[0][1].endswith(",22")
    lines, warnings = exported("moodle", sheet=sheets.MOODLE)
    assert ",20,20.00" in lines[1] and "Lowered to the maximum" in warnings


@pytest.mark.parametrize(
    ("clean", "changed"),
    [
        (sheets.MOODLE, sheets.with_columns(sheets.MOODLE, slice(None, None, -1))),
        (sheets.MOODLE, sheets.with_units(sheets.MOODLE)),
        (sheets.moodle_in_finnish(), sheets.with_units(sheets.moodle_in_finnish())),
    ],
)
def test_a_rearranged_worksheet_keeps_its_participant_numbers(exported, clean, changed):
    anonymous = [result(n, name="Participant", platform="moodle") for n in ("7312", "7313")]
    made = [exported("moodle", *anonymous, sheet=sheet) for sheet in (clean, changed)]
    first, second = (list(csv.DictReader(lines)) for lines, _ in made)
    assert first == second and len(first) == 2 and made[0][1] == made[1][1]


def test_a_translated_worksheet_with_moved_columns_is_refused(graded):
    with pytest.raises(UsageError, match="columns were moved"):
        graded(roster=sheets.with_columns(sheets.moodle_in_finnish(), slice(None, None, -1)))


@pytest.mark.parametrize("label", ["Points Possible", "Puntos posibles"])
@pytest.mark.parametrize("totals", ["Total,,,,,12,37,140", ",,,,,3.5,17,70"])
def test_a_row_of_totals_is_not_the_points_possible(exported, label, totals):
    sheet = sheets.CANVAS.replace("Points Possible", label) + totals
    assert exported("canvas", MINA, sheet=sheet)[0][1].endswith(",14.67")
    without = "\n".join(line for line in sheet.splitlines() if label not in line)
    with pytest.raises(UsageError, match="is out of. Give it as --points"):
        exported("canvas", MINA, sheet=without)


def test_a_blackboard_sheet_without_a_name_column_keeps_its_ids(graded):
    marks, _ = graded(
        roster="First Name,Username,Student ID,Last Access,A [Total Pts: 2 Score] |1\n"
        "Mina,mokoro,42,2026-03-01,\n"
    )
    assert [(m.identity.student, m.identity.aliases) for m in marks.values()] == [
        ("42", ("mokoro",))
    ]
