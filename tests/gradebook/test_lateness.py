import re

import pytest

from grader.errors import UsageError
from tests.results.samples import result

RULE = "due = 2026-03-06 23:59\ntime_zone = America/New_York\npercent_per_day = 10\n"
HEAD = "student,due,submitted,comment\n"


@pytest.mark.parametrize(
    ("submitted", "more", "score"),
    [
        ("2026-03-07T04:59:59.5Z", "", 100),
        ("2026-03-07T05:00:00+00:00", "", 90),
        ("2026-03-07T00:10:00", "grace_minutes = 11", 100),
        ("2026-03-07T23:59:00", "", 90),
        ("2026-03-09T00:30:00-04:00", "", 70),  # summer time began on the 8th
        ("2026-03-07T13:00:00", "download_time_zone = UTC+9", 100),
        ("2026-04-01T00:00:00", "Max percent: 25%  # at most", 75),
        ("2026-04-01T00:00:00", "", 0),
    ],
)
def test_the_late_rule(graded, submitted, more, score):
    marks, _ = graded(result("a", submitted_at=submitted), deadline=RULE + more)
    assert (marks["a"].score, marks["a"].raw_score) == (score, 100)


def test_overrides_and_the_penalty_combine_in_order(graded):
    late = [result(s, 1.0, 1.0, submitted_at="2026-03-07T12:00:00") for s in "abc"]
    overrides = "student,exercise,score\na,loss,59\nb,,50\n"
    marks, warnings = graded(*late, deadline=RULE, overrides=overrides)
    assert [m.score for m in marks.values()] == [50, 50, 0]
    assert marks["c"].adjustments == (
        "1 day late (due 2026-03-06 23:59 EST, submitted 2026-03-07 12:00): "
        "10% of 100 points deducted.",
    )
    assert "read as America/New_York" in warnings[0]


@pytest.mark.parametrize(
    ("due", "score"),
    [
        ("2026-03-20", 100),
        ("3/20/2026 11:59 PM", 100),
        ("20.03.2026 23:59", 100),
        ("2026. 3. 20. 23:59", 100),
        ("20 March 2026 5pm", 90),
        ("2026-03-21 03:00 UTC+9", 90),
        ("2026-03-21 03:00 UTC", 100),
        ("2026-03-01", 70),
        ("Waived", 100),
        ("46101", 100),
        ("46101.5", 90),
    ],
)
def test_extensions(graded, due, score):
    late = result("007", submitted_at="2026-03-20T22:00:00-04:00")
    rule = RULE.replace("03-06", "03-17")
    marks, warnings = graded(late, deadline=rule, extensions=f"{HEAD}7,{due},,\n")
    assert (marks["007"].score, warnings) == (score, [])


@pytest.mark.parametrize(("order", "score"), [("month first", 90), ("day first", 100)])
def test_date_order_settles_a_spreadsheets_dates(graded, order, score):
    late, rule = result("a", submitted_at="2026-03-10T12:00:00"), f"{RULE}date_order = {order}"
    marks, _ = graded(late, deadline=rule, extensions=HEAD + "a,3/9/2026 23:59,,\n")
    assert marks["a"].score == score


def test_a_late_marker_costs_only_what_the_instructor_set_for_it(graded):
    marked = [result(s, platform="canvas", late=s != "4") for s in "1234"]
    extensions = HEAD + "2,2026-03-09,,\n3,,2026-03-08 10:00,\n"
    marks, warnings = graded(*marked, deadline=RULE, extensions=extensions)
    assert [m.score for m in marks.values()] == [100, 100, 80, 100]
    assert [bool(m.attention) for m in marks.values()] == [True, True, False, False]
    assert warnings == []
    marks, _ = graded(*marked, deadline=RULE + "marked_late_percent = 15")
    assert [m.score for m in marks.values()] == [85, 100, 80, 100]


def test_a_download_without_times_is_said_to_have_none(graded):
    marks, warnings = graded(result("1", platform="moodle"), deadline=RULE)
    assert marks["1"].score == 100 and "gives no time" in warnings[0]


def test_the_template_works_once_its_settings_are_switched_on(graded, tmp_path):
    late = result("a", submitted_at="2026-03-03T08:00:00")
    assert graded(late)[0]["a"].score == 100
    rule = re.sub(r"# (?=\w+ =)", "", (tmp_path / "deadline.txt").read_text())
    assert graded(late, deadline=rule)[0]["a"].score == 90


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"deadline": "due = 2026-03-06 23:59"}, "line 1: .* no time zone"),
        ({"deadline": "time_zone = EST"}, "not a time zone"),
        ({"deadline": "time_zone = ../Mars/Base"}, "not a time zone"),
        ({"deadline": "percent_per_day = 10"}, "needs a due date"),
        ({"deadline": RULE + "grace = 5"}, "line 4: .* not a setting"),
        ({"deadline": RULE + "due = 2026-03-07"}, "set twice"),
        ({"deadline": RULE + "max_percent = 0.5"}, "0.5% or 50%"),
        ({"deadline": RULE + "max_percent = -5"}, "from 0 to 100"),
        ({"extensions": HEAD + "a,3/4/2026,,"}, "line 2: .* 2026-03-04 or 2026-04-03"),
        ({"extensions": HEAD + "a,March 9,,"}, "not a full date"),
        ({"extensions": HEAD + "a,2,,"}, "not a full date"),
        ({"extensions": HEAD + "a,2026-03-09 10:00 CST,,"}, "not a full date"),
        ({"extensions": HEAD + "a,2026-13-03,,"}, "not a full date"),
        ({"extensions": HEAD + "a,,,ill"}, "due date is missing"),
        ({"extensions": HEAD + "a,2026-03-09,,\na,2026-03-10,,"}, "line 3: line 2 has the same"),
    ],
)
def test_what_is_unclear_is_refused(graded, files, message):
    with pytest.raises(UsageError, match=message):
        graded(result("a"), **{"deadline": RULE, **files})


ENGLISH = (
    "Identifier,Full name,Status,Group,Grade,Maximum grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade)"
)
FRENCH = "Identifiant,Nom complet,Statut,Groupe,Note,Note maximale,Modifiable,Remis,Noté"


def worksheet(header, time):
    rows = [("5,Ada Sample", time), ("6,Bo Sample", time), ("7,Cy Sample", "-")]
    graded_at = '"Friday, 1 May 2026, 9:00 AM"'
    return header + "".join(
        f'\nParticipant {who},Submitted,{"Blue" if at == "-" else "Red"},,20,Yes,"{at}",{graded_at}'
        for who, at in rows
    )


@pytest.mark.parametrize(
    ("header", "time", "score"),
    [
        (ENGLISH, "Friday, 6 March 2026, 11:59 PM", 100),
        (ENGLISH, "Saturday, 7 March 2026, 12:00 AM", 90),
        (ENGLISH, "2026-03-08 10:00", 80),
        (FRENCH, "mardi 10 mars 2026, 08:15", 60),
        (FRENCH, "mardi 3 février 2026, 08:15", 100),
        (FRENCH, "2026年 03月 8日(日曜日) 10:00", 80),
        (FRENCH, "martedì, 13 gennaio 2026, 08:15", None),
        (FRENCH, "tiistai 3. marraskuuta 2026, 08.15", None),
        (FRENCH, "8 March 2026, 6:19 μμ", None),
        (ENGLISH, "03/09/2026 10:00", None),
    ],
)
def test_a_worksheet_gives_the_times_that_it_states_clearly(graded, header, time, score):
    for student, name in ("5", "Ada Sample"), ("44", "Red"):
        work = result(student, name=name, platform="moodle")
        marks, warnings = graded(work, deadline=RULE, roster=worksheet(header, time))
        assert marks[student].score == (score or 100)
        assert any("No late rule was applied" in each for each in warnings) == (score is None)


def test_another_assignments_worksheet_gives_no_times(graded):
    work = result("905", name="Ada Sample", platform="moodle")
    roster = worksheet(ENGLISH, "Monday, 9 March 2026, 1:00 PM")
    marks, warnings = graded(work, deadline=RULE, roster=roster)
    assert marks["905"].score == 100
    assert "No late rule was applied" in warnings[-1]
