import shutil
from itertools import count

import pytest
from click.testing import CliRunner
from msgspec import json
from msgspec.structs import replace

from grader.cli.main import main
from grader.data.results.outline import Question
from grader.data.results.store import Store
from tests.sites.stand_ins import DAY, DUE, TOKEN, Canvas, Moodle, Student
from tests.support.grading import REFERENCE, grade

pytest.importorskip("canvasapi")
keyring = pytest.importorskip("keyring")

VARIABLE = "LOSSGRADE_TOKEN_127_0_0_1"
RIGHT = {"softmax.py": REFERENCE.encode()}
RULE = "due = 2026-03-01 23:59\ntime_zone = UTC\npercent_per_day = 10\n"
FIRST = {1: 20, 2: 16, 3: 20, 4: None}


def a_class():
    return [
        Student(1, "Ada Sample", RIGHT | {"../../notes.txt": b"hello"}),
        Student(2, "=Bo <b>Lind", RIGHT, DUE + DAY + 60),
        Student(3, "김민수", RIGHT, DUE + DAY + 60, extension=DUE + 2 * DAY),
        Student(4, "Dee Absent"),
    ]


def pull(*arguments, status=0):
    return grade("pull", *arguments, "--jobs", 1, env={VARIABLE: TOKEN}, status=status)


def run(*arguments, status=0, **options):
    """In this process, for commands that grade nothing."""
    done = CliRunner().invoke(main, list(map(str, arguments)), **options)
    assert done.exit_code == status, done.output
    assert TOKEN not in done.output
    return done.output


def grades(site):
    return {each.id: each.grade for each in site.students.values()}


def override(site, folder, scores):
    rows = "".join(f"{site.prefix}{who},,{score}\n" for who, score in scores.items())
    (folder / "overrides.csv").write_text(f"student,exercise,score\n{rows}")


def edit_on_site(site, who, grade, comment=None):
    student = site.students[who]
    student.grade, student.stamp = grade, 1 + max(s.stamp for s in site.students.values())
    student.feedback = [(comment, "", b"")] if comment else student.feedback


@pytest.fixture(scope="module", params=[Canvas, Moodle])
def pulled_once(request, tmp_path_factory):
    site, folder = request.param(), tmp_path_factory.mktemp("site") / "softmax"
    site.reset(a_class())
    assert "3 of 4 handed in, 3 new" in pull(folder, "--url", site.page).stdout
    assert not site.leaks
    (folder / "deadline.txt").write_text(RULE)
    yield site, folder
    site.close()


@pytest.fixture
def site(pulled_once, monkeypatch):
    site = pulled_once[0]
    site.reset(a_class())
    monkeypatch.setenv(VARIABLE, TOKEN)
    monkeypatch.setattr(keyring, "get_password", lambda service, host: None)
    yield site
    assert not site.leaks


@pytest.fixture
def folder(pulled_once, tmp_path):
    return shutil.copytree(pulled_once[1], tmp_path / "softmax")


def only(site, key):
    if site.key != key:
        pytest.skip(f"This is about {key}.")


def test_a_push_shows_the_changes_and_asks_first(site, folder):
    shown = run("push", folder, input="n\n")
    assert "3 to send" in shown and f"{site.prefix}2 =Bo <b>Lind: 16" in shown
    run("push", folder, input="", status=1)
    assert set(grades(site).values()) == {None}
    run("push", folder, input="y\n")
    assert grades(site) == FIRST
    [(comment, _, page)] = site.students[2].feedback
    assert "16 out of 20" in comment and "2 days late" in comment and b"2 days late" in page
    assert "nothing to send" in run("push", folder)
    files = [path for path in folder.parent.rglob("*") if path.is_file()]
    assert not any(TOKEN.encode() in path.read_bytes() for path in files)
    assert "notes.txt" not in {path.name for path in files}


def test_a_grade_that_was_changed_on_the_site_stays(site, folder):
    edit_on_site(site, 1, 7)
    run("push", folder, "--yes")
    edit_on_site(site, 2, None)
    override(site, folder, {1: 50, 2: 50, 3: 50, 4: 0})
    assert "changed on the site" in run("push", folder, "--yes")
    assert grades(site) == {1: 7, 2: None, 3: 10, 4: 0}
    run("push", folder, "--yes", "--replace", f"{site.prefix}1")
    assert grades(site) == {1: 10, 2: None, 3: 10, 4: 0}


def test_a_grade_that_is_changed_while_the_question_waits_stays(site, folder, monkeypatch):
    monkeypatch.setattr("click.confirm", lambda text: edit_on_site(site, 1, 7) or True)
    assert "Sent 2 of 3" in run("push", folder, status=1)
    assert grades(site) == FIRST | {1: 7}


def test_marks_that_are_excused_or_out_of_date_are_not_sent(site, folder):
    override(site, folder, {1: "excused"})
    site.students[2].time += DAY
    site.students[3].excused = True  # on Moodle, overridden in the gradebook
    assert "after the last `grade pull`" in run("push", folder, "--yes")
    assert not any(each.feedback or each.grade for each in site.students.values())


def test_a_mark_that_awaits_marking_is_not_sent(site, folder):

    with Store.open(folder, "softmax") as store:
        old = store.outline()
        new = replace(old, points=old.points | {"why": 10}, questions={"why": Question("why")})
        store.put_note("outline", json.encode(new))
    override(site, folder, {1: 55})
    assert "not final" in run("push", folder, "--yes")
    assert grades(site) == {1: 10, 2: None, 3: None, 4: None}


@pytest.mark.parametrize("hidden", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_push_that_is_cut_off_at_any_request_can_be_run_again(site, folder, hidden):
    """Each round changes the mark again, so it also starts from what the last one left."""
    if hidden:
        only(site, "moodle")
    site.settings = {"markingworkflow": hidden}
    site.students = {1: site.students[1]}
    student = site.students[1]
    for turn in count(1):
        override(site, folder, {1: turn})
        site.requests, site.cut = [], ((turn + 1) // 2, turn % 2 == 0)
        first = CliRunner().invoke(main, ["push", str(folder), "--yes"])
        site.cut = None
        if first.exit_code:
            assert "safe to run this again" in first.output
            run("push", folder, "--yes")
        assert student.grade == round(turn / 5, 2)
        assert len(student.feedback) == (turn if site.key == "canvas" else 1)
        assert f"is {turn / 5:g} out of" in student.feedback[-1][0]
        if not first.exit_code:
            break
    assert turn > 20


@pytest.mark.slow
def test_a_whole_class_survives_a_cut_at_any_request(site, pulled_once, tmp_path):
    for turn in count(2):
        site.reset(a_class())
        folder = shutil.copytree(pulled_once[1], tmp_path / str(turn))
        site.cut = turn // 2, turn % 2 == 1
        if not CliRunner().invoke(main, ["push", str(folder), "--yes"]).exit_code:
            break
        site.cut = None
        run("push", folder, "--yes")
        assert grades(site) == FIRST
        assert [len(each.feedback) for each in site.students.values()] == [1, 1, 1, 0]
    assert turn > 40


def test_a_later_pull_fetches_only_what_changed_and_keeps_what_was_typed(site, folder):
    typed = {
        "roster.csv": "name\nAda Sample\n=Bo <b>Lind\n김민수\n",
        "extensions.csv": f"student,due\n{site.prefix}3,2026-03-02 23:59\n",
    }
    for name, text in typed.items():
        (folder / name).write_text(text, "utf-8")
    site.students[2].time += DAY
    site.students[5] = Student(5, "Eve New")
    done = pull(folder)
    assert {path for path in site.requests if path.startswith("/files")} == {"/files/2/0"}
    assert "1 new" in done.stdout and "2 unchanged" in done.stderr and "your own" in done.stderr
    assert typed == {name: (folder / name).read_text("utf-8") for name in typed}
    run("push", folder, "--yes")
    assert grades(site) == {1: 20, 2: 14, 3: 18, 4: None, 5: None}


@pytest.mark.slow
def test_a_term_is_pulled_and_pushed_as_one(site, tmp_path):
    (tmp_path / "term.toml").write_text(
        f'late_days = 1\ntime_zone = "UTC"\npercent_per_day = 10\n[site]\nplatform = "{site.key}"\n'
        f'url = "{site.url}/"\ncourse = 3\n[assignments.softmax]\ndue = "2026-03-01 23:59"\n'
        "site_id = 9\n[assignments.backprop]\n[assignments.unwritten]\nsite_id = 9\n"
        'due = "2026-02-01 23:59"\n'
    )
    done = pull(tmp_path, status=2)
    assert "3 to upload" in done.stdout and "Error: unwritten" in done.stderr
    assert "Dee Absent" in (tmp_path / "roster.csv").read_text("utf-8")
    assert "to upload" not in run("push", tmp_path, "--yes")
    assert grades(site) == FIRST | {2: 18}


@pytest.mark.slow
def test_groups_get_their_mark_and_a_members_own_grade_stays(site, tmp_path):
    site.reset([Student(n, f"Member {n}", RIGHT, group=(n + 1) // 2) for n in range(1, 5)])
    site.settings = {"teamsubmission": 1, "group_category_id": 5}
    site.students[4].files = {}  # joined later
    pull(tmp_path, "--url", site.page, "--assignment", "softmax")
    edit_on_site(site, 4, 7)
    run("push", tmp_path, "--yes")
    assert grades(site) == {1: 20, 2: 20, 3: None if site.key == "canvas" else 20, 4: 7}
    assert [len(site.students[n].feedback) for n in (1, 2)] == [1, 1]


@pytest.mark.slow
def test_anonymous_marking_keeps_names_out(site, tmp_path):
    site.settings = {"blindmarking": 1, "anonymize_students": True}
    arguments = tmp_path / "softmax", "--url", site.page
    if site.key == "canvas":
        assert "anonymous" in run("pull", *arguments, status=2)
        return
    pull(*arguments)
    assert "71 Participant 71: 20" in run("push", arguments[0], "--yes")
    assert not any(b"Ada" in p.read_bytes() for p in tmp_path.rglob("*") if p.is_file())


@pytest.mark.parametrize("hidden", [False, True])
def test_a_comment_that_was_typed_in_moodle_stays(site, folder, hidden):
    only(site, "moodle")
    site.settings = {"markingworkflow": hidden}
    edit_on_site(site, 1, None, "See me")
    run("push", folder, "--yes")
    edit_on_site(site, 2, 16, "Well done")
    edit_on_site(site, 3, 20)  # as releasing a mark does
    override(site, folder, {2: 50, 3: 50})
    run("push", folder, "--yes")
    assert [site.students[n].feedback[0][0] for n in (1, 2)] == ["See me", "Well done"]
    assert site.students[3].grade == (20 if hidden else 10)


def test_a_late_penalty_is_never_taken_twice(site, folder):
    only(site, "canvas")
    site.settings = {"late_policy": 2}
    assert "late penalty" in run("push", folder, "--yes")
    assert grades(site) == FIRST | {2: None}
    (folder / "deadline.txt").write_text("")
    run("push", folder, "--yes")
    assert grades(site) == FIRST | {2: 20}


def test_it_waits_when_the_site_says_so(site, folder, monkeypatch):
    waits = []
    monkeypatch.setattr("grader.platforms.session.time.sleep", waits.append)
    site.answers = [("", 429, {"Retry-After": "7"}), ("403 Forbidden (Rate Limit Exceeded)", 403)]
    run("push", folder, "--yes")
    assert (waits, grades(site)) == ([7, 2], FIRST)


def test_the_token_follows_no_redirect_to_another_site(site, folder):
    site.answers = [("", 307, {"Location": f"{site.elsewhere}/api/v1/login"})]
    run("push", folder, "--yes", status=2)
    assert not site.leaks


def test_the_token_may_be_in_the_keyring(site, folder, monkeypatch):
    monkeypatch.delenv(VARIABLE)
    assert VARIABLE in run("push", folder, status=2) and not site.requests
    monkeypatch.setattr(
        keyring, "get_password", lambda *key: {("lossgrade", "127.0.0.1"): TOKEN}[key]
    )
    run("push", folder, "--yes")
    assert grades(site) == FIRST


def test_bad_input_gets_a_clear_error_and_changes_nothing(site, folder, monkeypatch):
    new = folder.parent / "backprop"
    other_page = site.page.replace("/9?", "/8?").replace("id=9", "id=8")
    assert "page on Canvas or Moodle" in run("pull", new, "--url", site.url, status=2)
    assert "--url" in run("pull", new, status=2) and "--url" in run("push", new, status=2)
    assert "another assignment" in run("pull", folder, "--url", other_page, status=2)
    assert "nosuch" in run("pull", new, "--url", site.page, "--assignment", "nosuch", status=2)
    site.answers = ["<html>Log in</html>"]
    assert "Check the address" in run("pull", new, "--url", site.page, status=2)
    site.settings = {"grade": -3, "grading_type": "pass_fail"}
    assert "not graded in points" in run("push", folder, "--yes", status=2)
    monkeypatch.setenv(VARIABLE, "wrong")
    assert "not accept your token" in run("pull", new, "--url", site.page, status=2)
    assert "not accept your token" in run("push", folder, "--yes", status=2)
    assert not new.exists() and set(grades(site).values()) == {None}
