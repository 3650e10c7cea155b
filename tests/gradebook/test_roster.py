import pytest

from grader.data.results.summary import summarise
from grader.data.tables.table import MAX_BYTES
from grader.errors import UsageError
from grader.gradebook.book import Gradebook
from tests.gradebook import sheets
from tests.results.samples import OUTLINE, result

CLEAN = "student,name,email\n007,김민수,mkim@example.edu\n008,Mina Okoro,mo@example.edu\n"


@pytest.mark.parametrize(
    "roster",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("student,name,email", "학번,이름,이메일").encode("cp949"),
        "sep=;\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        "Class list,,\n\n" + CLEAN.replace("\n", "\n,,\n"),
        "Student\n" + CLEAN.replace("\n", "\r"),
        CLEAN.replace("student,name,email", " Student ID , FULL NAME , E-mail "),
        CLEAN.replace("007", "7"),
        CLEAN.replace("007", "7.0").replace("008", '"=""008"""'),
        CLEAN + CLEAN,
    ],
)
def test_rosters_as_people_save_them(graded, roster):
    marks, warnings = graded(result("007"), roster=roster)
    seen = [(s, m.identity.name, m.identity.email, m.score, m.missing) for s, m in marks.items()]
    assert seen == [
        ("007", "김민수", "mkim@example.edu", 100, False),
        ("008", "Mina Okoro", "mo@example.edu", None, True),
    ]
    assert [w for w in warnings if "encoding was guessed" not in w] == []


@pytest.mark.parametrize(
    ("roster", "mina"),
    [
        (sheets.CANVAS, result("5501", name="okoromina", platform="canvas")),
        (sheets.CANVAS, result("MOkoro")),
        (sheets.CANVAS, result("Mina Okoro")),
        (sheets.MOODLE, result("7312", name="Mina Okoro", platform="moodle")),
        (sheets.MOODLE, result("7312", name="Participant", platform="moodle")),
        (sheets.MOODLE, result("8000", name="Mina Okoro", platform="moodle")),
        (sheets.MOODLE_GERMAN, result("7312", name="Mina Okoro", platform="moodle")),
        (sheets.BLACKBOARD.encode("utf-16"), result("mokoro", platform="blackboard")),
        (sheets.BRIGHTSPACE, result("61207", name="Mina Okoro", platform="brightspace")),
    ],
)
def test_a_platforms_gradebook_is_a_roster(graded, roster, mina):
    marks, warnings = graded(mina, roster=roster)
    missing = [m.identity.name for m in marks.values() if m.missing]
    assert missing in (["김민수"], ["민수 김"]) and warnings == []


@pytest.mark.parametrize(
    ("roster", "stranger"),
    [
        (sheets.CANVAS, result("5599", name="okoromina", platform="canvas")),
        (sheets.CANVAS, result("0042999", name="Mina Okoro")),
        (sheets.MOODLE, result("7312", name="Team Red", platform="moodle")),
        ("OrgDefinedId\n#61207\n#61208\n", result("61207", name="Al B", platform="brightspace")),
    ],
)
def test_a_shared_name_or_number_does_not_make_one_student(graded, roster, stranger):
    marks, warnings = graded(stranger, roster=roster)
    assert sum(m.missing for m in marks.values()) == 2
    assert marks[stranger.student].score == 100
    assert warnings == [f"{stranger.student}: Is not on the roster."]


@pytest.mark.parametrize("ids", [("stu001", "stu002"), ("minaokoro1", "minsukim2")])
def test_a_wide_roster_is_not_taken_for_a_moodle_worksheet(graded, ids):
    marks, _ = graded(roster="username,a,b,c,d,e,f\n" + "\n".join(ids))
    assert tuple(marks) == ids


def test_namesakes_are_not_guessed(graded):
    one, two = (result(n, name="Min Kim", platform="moodle") for n in ("1", "2"))
    marks, warnings = graded(one, two, roster="id,name,email\ns9,Min Kim,a@example.edu\n")
    assert [m.identity.email for m in marks.values() if not m.missing] == ["", ""]
    assert len(warnings) == 2 and "May be s9 (Min Kim)" in warnings[0]


def test_ids_that_differ_only_in_zeros_stay_apart(graded):
    marks, _ = graded(result("07"), result("7"), roster="id,name\n7,Seven\n07,Oh Seven\n")
    assert {s: m.identity.name for s, m in marks.items()} == {"07": "Oh Seven", "7": "Seven"}


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        ("007,Mina\n008,Min\n", "no header row"),
        ("id,name\n1,A\n2.02E+09,B\n", "line 3: a spreadsheet has rounded"),
        ('id,name\n1,"A\n2,B\n', "line 2: check the quotation marks"),
        ("name,id\nOkoro, Mina,1\n", "line 2: there are more cells"),
        (b"PK\x03\x04", "Save it as"),
    ],
)
def test_a_roster_that_cannot_be_read_says_why(graded, roster, message):
    with pytest.raises(UsageError, match=f"roster.csv.*{message}"):
        graded(roster=roster)


def test_a_huge_roster_is_refused(tmp_path):
    with (tmp_path / "roster.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(UsageError, match="over the limit"):
        Gradebook.load(tmp_path, OUTLINE)


def test_the_roster_is_kept_and_no_file_of_the_instructors_is_lost(tmp_path):
    out, given = tmp_path / "out", tmp_path / "list.csv"
    Gradebook.load(out, OUTLINE)
    (out / "overrides.csv").write_text("student,exercise,score\na,,5\n")
    for content in "id\nold\n", "id\na\nb\n", "id\na\nb\n":
        given.write_text(content)
        Gradebook.load(out, OUTLINE, given)
    given.write_text("nonsense")
    with pytest.raises(UsageError, match="list.csv"):
        Gradebook.load(out, OUTLINE, given)
    assert [p.read_text() for p in sorted(out.glob("roster*"))] == ["id\nold\n", "id\na\nb\n"]
    book, summary = Gradebook.load(out, OUTLINE), summarise(result("a"))
    assert book.mark(summary).score == 5
    assert [m.score for m in book.marks([summary])] == [5, None]
