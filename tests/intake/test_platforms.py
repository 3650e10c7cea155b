from datetime import datetime

import pytest

from grader.errors import UsageError
from grader.platforms.times import parse_time
from tests.intake.downloads import PLATFORMS, download, entries, notebook, write, zipped
from tests.intake.samples import HALF, KIT, WORK, listed, read, text_of

RIGHT = [
    {"softmax.py": WORK},
    {"SoftMax (1).PY": WORK.replace("\n", "\r\n").encode("utf-8-sig")},
    {"과제 1.py": WORK.encode("cp949"), "report.pdf": b"%PDF-1"},
    {"softmax.py.txt": WORK.encode("utf-16")},
    {"Untitled.ipynb": notebook(WORK).encode("utf-16")},
    {"softmax.py": notebook(WORK)},
    {"softmax.ipynb": WORK.replace("\n", "\r")},
    {"softmax.ipynb.json": notebook(WORK).encode("cp949")},
    {"answer.txt": WORK},
    {"hw/src/softmax.py": WORK, "__MACOSX/hw/src/._softmax.py": b"\0\5"},
    {"a.zip": zipped({"b.zip": zipped({"work\\softmax.py": WORK})})},
    {**KIT, "softmax.py": WORK},
    {**KIT, "softmax.ipynb": notebook(WORK)},
]


@pytest.mark.parametrize("unpacked", [False, True])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_form_on_every_platform(tmp_path, platform, unpacked):
    students = {str(500 + number): files for number, files in enumerate(RIGHT)}
    students["600"] = {"softmax.pdf": b"%PDF-1.4"}
    options = {"names": {"500": "김민준", "501": "김민준"}, "late": ["501"]}
    if unpacked:
        path = write(tmp_path, entries(platform, students, **options))
    else:
        path = download(platform, students, tmp_path / "download.zip", **options)
    found, intake = read(path), listed(path)
    assert "softmax.pdf" in found.pop("600").problem
    assert {id: text_of(s) for id, s in found.items()} == dict.fromkeys(list(students)[:-1], WORK)
    assert intake.reading.endswith("with 14 students") and not intake.single
    if platform != "plain":
        first, second = (entry.identity for entry in intake.entries[:2])
        assert (first.name, first.platform) == ("김민준", platform.removesuffix("_flat"))
        assert (first.late, second.late) == (False, platform == "canvas")
        timed = not platform.startswith(("canvas", "moodle"))
        assert first.submitted_at[:19] == "2026-03-02T13:15:00" * timed


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_download_of_one_student(tmp_path, platform):
    students = {"501": {"softmax.py": "import utils\n" + WORK, "utils-1.py": "a = 1"}}
    found = read(download(platform, students, tmp_path / "download.zip"))
    assert [helper.path for helper in found["501"].code.helpers] == ["utils.py"]


@pytest.mark.parametrize("layout", ["blackboard", "brightspace", "brightspace_flat"])
def test_the_latest_attempt_with_code_is_taken_whole(tmp_path, layout):
    attempts = {
        datetime(2026, 2, 28, 23, 5): {"softmax.py": WORK, "utils.py": "old = 1"},
        datetime(2026, 3, 2, 11, 5): {"softmax.py": WORK},
        datetime(2026, 3, 2, 13, 15): {"softmax.py": "import utils\n" + HALF},
        datetime(2026, 3, 3, 1, 20): {"report.pdf": "%PDF-"},
    }
    for when, files in attempts.items():
        write(tmp_path, PLATFORMS[layout]("7", "Sample One", files, when))
    [entry] = listed(tmp_path).entries
    submission = entry.read()
    assert text_of(submission).endswith(HALF) and not submission.code.helpers
    assert entry.identity.submitted_at == "2026-03-02T13:15:00"
    assert "Of 4 attempts" in submission.notes[0]


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("Mar 2, 2026 115 PM", "2026-03-02T13:15:00"),
        ("Mar 2, 2026 120 AM", "2026-03-02T01:20:00"),
        ("Sept. 2, 2026 1205 a.m.", "2026-09-02T00:05:00"),
        ("Dec 12, 2026 12_05\u202fPM", "2026-12-12T12:05:00"),
        ("2 août 2026 2015", "2026-08-02T20:15:00"),
        ("2026년 3월 2일 오후 815", "2026-03-02T20:15:00"),
        ("03-02-2026 815 AM", ""),
    ],
)
def test_brightspace_times(written, time):
    assert parse_time(written) == time


def test_attempts_that_cannot_be_ordered_are_not_guessed(tmp_path):
    heads = [
        "7-1 - A B - 03-02-2026 815",
        "7-1 - A B - 02-03-2026 815",
        "8-1 - cd - C D - 1-2-2026 815",
    ]
    write(tmp_path, {f"{head}/softmax.py": WORK for head in heads})
    found = read(tmp_path)
    assert "latest attempt is unknown" in found["7"].problem
    assert text_of(found["8"]) == WORK
    assert listed(tmp_path).entries[1].identity.aliases == ("cd",)


def test_blackboard_usernames_with_underscores(tmp_path):
    files = entries("blackboard", {"s_01": {"a.py": WORK}, "s_02": {"a.py": WORK}})
    files = {name: text for name, text in files.items() if "s_01" in name or text == WORK}
    assert list(read(write(tmp_path, files))) == ["s_01", "s_02"]


@pytest.mark.parametrize(
    "stems",
    [
        ["hw_2026_3_ann", "hw_2026_3_bo"],
        ["hw_1_20260001_ann", "hw_1_20260002_bo"],
        ["cs_231_20260001_softmax", "cs_231_20260002_softmax"],
        ["ann_2026_301_softmax", "bo_2026_302_lab"],
    ],
)
def test_names_that_only_resemble_canvas_merge_no_one(tmp_path, stems):
    assert list(read(write(tmp_path, {f"{stem}.py": WORK for stem in stems}))) == stems


def test_canvas_oddities_and_strays(tmp_path):
    files = {
        "team_1_5501_880021_1_2_softmax.py": WORK,
        "LATE_anon_aB3xZ_880022_softmax.py": WORK,
        "sampleone_5503_text.html": "<p>Sorry</p>",
        "by-email.py": WORK,
        "grades.csv": "",
    }
    found = read(write(tmp_path, files))
    assert list(found) == ["5501", "5503", "aB3xZ", "by-email"]
    assert "text.html" in found["5503"].problem
    assert listed(tmp_path).skipped == ["grades.csv is not a submission."]


def test_moodle_text_and_files_belong_together(tmp_path):
    files = {
        "A B_7_assignsubmission_file_/softmax.py": WORK,
        "A B_7_assignsubmission_onlinetext_/onlinetext.html": "<p>",
        "Default group_assignsubmission_file/softmax.py": WORK,
    }
    found = read(write(tmp_path, files))
    assert {id: text_of(s) for id, s in found.items()} == {"7": WORK, "Default group": WORK}


METADATA = """---
submission_1:
  :submitters:
  - :name: Sample One
    :sid: 0042117
  - :name: No
    :sid:
    :email: two@example.edu
  :created_at: &1 2026-03-02 08:15:09.120044000 -08:00
  :history:
  - :created_at: 2026-01-01 00:00:00 Z
    :submitters: [{':sid': 9}]
...
submission_2:
  :submitters: []
  :created_at: *1
submission_3:
  :submitters:
  - :sid: '3'
"""


def test_gradescope_groups_and_gaps(tmp_path):
    files = {f"submission_{number}/softmax.py": WORK for number in (1, 2, 4)}
    write(tmp_path, {**files, "submission_metadata.yml": METADATA})
    who = {entry.identity.student: entry.identity for entry in listed(tmp_path).entries}
    assert list(who) == ["0042117", "3", "submission_2", "submission_4", "two@example.edu"]
    assert who["0042117"].group == who["two@example.edu"].group == "submission_1"
    assert who["submission_2"].submitted_at == "2026-03-02T08:15:09.120044-08:00"
    found = read(tmp_path)
    assert "does not hold" in found.pop("3").problem
    assert set(map(text_of, found.values())) == {WORK}


@pytest.mark.parametrize("metadata", ["a: [", "", "words"])
def test_broken_gradescope_metadata_is_named(tmp_path, metadata):
    with pytest.raises(UsageError, match="submission_metadata.yml cannot be read"):
        listed(write(tmp_path, {"submission_metadata.yml": metadata, "s/softmax.py": WORK}))


def test_a_download_inside_a_folder(tmp_path):
    download("canvas", {"501": RIGHT[0], "502": RIGHT[0]}, tmp_path / "submissions.zip")
    intake = listed(write(tmp_path, {"roster.csv": ""}))
    assert intake.reading == "a Canvas download with 2 students"
    assert intake.skipped == ["roster.csv is not a submission."]


@pytest.mark.parametrize("platform", sorted(set(PLATFORMS) - {"plain"}))
def test_a_download_is_never_graded_as_one_student(tmp_path, platform):
    for section, ids in {"a": ("501", "502"), "b": ("503", "504")}.items():
        download(platform, dict.fromkeys(ids, RIGHT[0]), tmp_path / f"{section}.zip")
    assert "download with 2 students" in read(tmp_path, mode="class")["a"].problem
    with pytest.raises(UsageError, match="holds several submissions. Name each as a path"):
        listed(tmp_path)


@pytest.mark.parametrize("platform", sorted(set(PLATFORMS) - {"plain", "gradescope"}))
def test_a_downloads_entries_may_be_given_as_paths(tmp_path, platform):
    write(tmp_path, entries(platform, {"501": RIGHT[0], "502": RIGHT[0]}, late=["502"]))
    whole = [entry.identity for entry in listed(tmp_path).entries]
    assert [entry.identity for entry in listed(*tmp_path.iterdir()).entries] == whole
    assert [entry.identity for entry in listed(*tmp_path.glob("*502*")).entries] == whole[1:]
    assert read(*tmp_path.iterdir()) == read(tmp_path)


@pytest.mark.parametrize("name", ["class_2026_10_15", "cs_231_2026_fall"])
def test_a_class_whose_own_name_fits_canvas(tmp_path, name):
    files = {"a.py": WORK, "b.py": WORK}
    write(tmp_path, {f"{name}.zip": zipped(files)})
    assert list(read(tmp_path / f"{name}.zip")) == ["a", "b"]
    assert list(read(write(tmp_path / name, files))) == ["a", "b"]


def test_entries_of_two_downloads_are_not_mixed(tmp_path):
    for folder in "ab":
        write(tmp_path / folder, entries("moodle", {"501": RIGHT[0]}))
    with pytest.raises(UsageError, match="501 is in both"):
        listed(*tmp_path.glob("*/*"))


def test_a_blackboard_file_alone_is_not_guessed_to_be_kims(tmp_path):
    write(tmp_path, entries("blackboard", {"mina_kim": RIGHT[0]}))
    with pytest.raises(UsageError, match="receipt"):
        listed(*tmp_path.glob("*.py"))
    assert list(read(*tmp_path.iterdir())) == ["mina_kim"]


@pytest.mark.parametrize("word", ["tentative", "Versuch", "försök", "시도", "試行", "lần thử"])
@pytest.mark.parametrize("receipts", [True, False])
def test_blackboard_in_any_language(tmp_path, word, receipts):
    files = entries("blackboard", {"ann": {"a.py": WORK}, "bo_2": {"a.py": WORK}})
    files |= entries(
        "blackboard", {"ann": {"a.py": HALF}}, times={"ann": datetime(2026, 3, 1, 9, 0)}
    )
    translated = {
        name.replace("attempt", word): text.replace("Name:", "名前：")
        for name, text in files.items()
        if receipts or name.endswith(".py")
    }
    found = read(write(tmp_path, translated))
    assert {id: text_of(s) for id, s in found.items()} == {"ann": WORK, "bo_2": WORK}


def test_names_that_only_resemble_blackboard_merge_no_one(tmp_path):
    stems = [f"hw_1_{name}_2026-03-02-10-00-00_softmax" for name in ("ann", "bo")]
    assert list(read(write(tmp_path, {f"{stem}.py": WORK for stem in stems}))) == stems


@pytest.mark.parametrize(
    "users",
    [
        {"team_10_5501_880021_a": "5501"},
        {"red_11_5501_880021_a": "5501", "blue_22_5502_880022_a": "5502"},
        {"lab_101_5501_880021_a": "5501", "lab_102_5502_880022_a": "5502"},
        {"ml_2026_5501_880021_a": "5501", "owls_5502_880022_a": "5502"},
        {"ml_2026_LATE_5501_880021_a": "5501", "ml_2025_5502_880022_1_a": "5502"},
        {"team_10_14000_15001_a": "14000", "owls_12000_15002_a": "12000"},
        {"12_5501_880021_a": "5501", "13_5502_880022_a": "5502"},
        # The third number starts the student's own file name.
        {"kim_5501_880021_20260001_a": "5501", "lee_5502_880022_20260002_a": "5502"},
        {"kim_42_880021_2026_a": "42", "lee_5502_880022_a": "5502"},
        {"kim_5501_880021_question_1_200_a": "5501", "lee_5502_880022_a": "5502"},
        # Quizzes. Canvas drops the letters of a name that are not English.
        {"o-neil_al5501_question_7_880021_a": "5501", "_5502_question_7_880022_2026_a": "5502"},
        {"lind_bo5501_question_7_880021_a": "5501", "lind_bo5501_question_8_880022_a": "5501"},
        {"anon_23456_880021_a": "anon_23456", "anon_aB3xZ_880022_300_a": "aB3xZ"},
    ],
    ids=lambda users: next(iter(users)),
)
def test_canvas_finds_the_user_among_other_numbers(tmp_path, users):
    found = read(write(tmp_path, {f"{stem}.py": WORK for stem in users}))
    assert {id: text_of(s) for id, s in found.items()} == dict.fromkeys(users.values(), WORK)


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_of_two_canvas_downloads_the_later_upload_counts(tmp_path, order):
    write(tmp_path / "a", {"kim_501_9001_a.py": HALF, "lee_502_9002_a.py": WORK})
    write(tmp_path / "b", {"kim_501_9100_a.py": WORK, "lee_502_9002_a.py": WORK})
    found = read(*(tmp_path / name for name in order))
    assert {id: text_of(s) for id, s in found.items()} == {"501": WORK, "502": WORK}
