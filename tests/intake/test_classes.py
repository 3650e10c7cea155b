import os
import sys
import unicodedata
from pathlib import Path

import pytest

from grader.errors import UsageError
from tests.intake.downloads import notebook, write, zipped
from tests.intake.samples import HALF, KIT, WORK, listed, read, text_of


@pytest.mark.parametrize(
    ("files", "ids", "single"),
    [
        ({**KIT, "softmax.py": WORK}, ["given"], True),
        ({"SOFTMAX.ipynb": notebook(WORK), "plots.py": "x = 1", "data/a.csv": ""}, ["given"], True),
        ({"softmax.py": "from mine import *", "mine.py": WORK}, ["given"], True),
        ({"softmax/softmax.py": WORK}, ["given"], True),
        ({"ann/src/softmax.py": WORK}, ["ann"], True),
        ({"ann/hw.py": "import u\n" + WORK, "ann/u.py": ""}, ["ann"], True),
        ({"ann.zip": zipped({"softmax.py": WORK})}, ["ann"], True),
        ({"ann.zip": b"broken"}, ["ann"], True),
        ({"007.py": WORK}, ["007"], False),
        ({"wrap/a.b.py": WORK, "wrap/c.py.txt": WORK, "wrap/README.md": ""}, ["a.b", "c"], False),
        ({"wrap/a.py": WORK, "wrap/b.pdf": ""}, ["a", "b"], False),
        ({"a/softmax.py": WORK, "b.tar.gz": "", ".git/HEAD": ""}, ["a", "b"], False),
    ],
)
@pytest.mark.parametrize("as_zip", [False, True])
def test_readings(tmp_path, files, ids, single, as_zip):
    write(
        tmp_path,
        {"given.zip": zipped(files)} if as_zip else {f"given/{n}": c for n, c in files.items()},
    )
    intake = listed(*tmp_path.iterdir())
    assert ([e.identity.student for e in intake.entries], intake.single) == (ids, single)


@pytest.mark.parametrize("other", ["ann.py", "ann/softmax.py"])
def test_an_answer_beside_other_submissions_needs_an_option(tmp_path, other):
    write(tmp_path, {"given/softmax.py": WORK, f"given/{other}": HALF})
    with pytest.raises(UsageError, match="--single.*--class"):
        listed(tmp_path / "given")
    assert text_of(read(tmp_path / "given", mode="single")["given"]) == WORK
    assert list(read(tmp_path / "given", mode="class")) == ["ann", "softmax"]
    assert list(read(tmp_path, mode="class")) == ["ann", "softmax"]


@pytest.mark.parametrize("entry", ["{}/softmax.py", "{}.py"])
def test_a_folder_of_sections_is_not_a_class_of_two(tmp_path, entry):
    write(tmp_path, {f"{s}/{entry.format(s + n)}": WORK for s in "ab" for n in "xy"})
    with pytest.raises(UsageError, match="Name each as a path"):
        listed(tmp_path)
    assert list(read(*tmp_path.iterdir())) == ["ax", "ay", "bx", "by"]
    assert list(read(write(tmp_path, {"c/softmax.py": WORK}))) == ["a", "b", "c"]


def test_repositories_with_one_layout_are_students(tmp_path):
    write(tmp_path, {f"{s}/{part}/softmax.py": WORK for s in "ab" for part in ("src", "old")})
    assert list(read(tmp_path)) == ["a", "b"]


def test_a_dot_takes_the_name_of_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "ann", {"softmax.py": WORK}))
    assert list(read(Path())) == ["ann"]


def test_clashing_ids_stay_apart(tmp_path):
    decomposed = unicodedata.normalize("NFD", "김")
    names = ["s1.py", "s1.ipynb", "s1/a.py", "Bo.py", "bo.py", "김/a.py", f"{decomposed}/a.py"]
    write(tmp_path, {"c.zip": zipped({name: f"{WORK}# {n}" for n, name in enumerate(names)})})
    found = read(tmp_path / "c.zip")
    assert list(found) == ["Bo~1", "bo~2", "s1", "s1.ipynb", "s1.py", "김~1", "김~2"]
    assert len(set(map(text_of, found.values()))) == 7
    assert all("graded apart" in submission.notes[0] for submission in found.values())


def test_several_paths(tmp_path):
    write(tmp_path, {"a/softmax.py": WORK, "b/softmax.py": HALF, "c.zip": "broken"})
    a, b = tmp_path / "a/softmax.py", tmp_path / "b/softmax.py"
    found = read(a, b, a, tmp_path / "c.zip")
    assert list(found) == ["a-softmax.py", "b-softmax.py", "c"]
    assert text_of(found["b-softmax.py"]) == HALF and "damaged" in found["c"].problem


def test_files_never_get_classmates_as_helpers(tmp_path):
    write(tmp_path, {"cheat.py": "from ann import *", "ann.py": WORK})
    assert not read(tmp_path)["cheat"].code.helpers
    assert not read(tmp_path / "cheat.py")["cheat"].code.helpers


def test_the_output_folder_is_left_out(tmp_path):
    write(tmp_path, {"a.py": WORK, "b.py": WORK, "out/softmax/report.html": ""})
    assert list(read(tmp_path, exclude=tmp_path / "out/softmax")) == ["a", "b"]


def test_a_students_folder_cannot_be_the_output_folder(tmp_path):
    write(tmp_path, {"a/src/softmax.py": WORK, "b.py": WORK})
    with pytest.raises(UsageError, match="holds a submission"):
        listed(tmp_path, exclude=tmp_path / "a")
    write(tmp_path, {"out/results.db": "", "out/reports.zip": ""})
    assert list(read(tmp_path, exclude=tmp_path / "out")) == ["a", "b"]


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ("missing", {}, "was not found"),
        ("empty", {}, "holds no submissions"),
        ("bad.zip", {}, "is damaged"),
        ("empty", {"name_encoding": "korean-ish"}, "--name-encoding"),
    ],
)
def test_bad_usage(tmp_path, path, options, message):
    write(tmp_path, {"empty/.DS_Store": "", "empty/roster.csv": "", "bad.zip": "PK"})
    with pytest.raises(UsageError, match=message):
        listed(tmp_path / path, **options)


@pytest.mark.parametrize(
    ("names", "encoding", "option"),
    [
        (["김민준", "이서연"], "cp949", None),
        ([unicodedata.normalize("NFD", name) for name in ("김민준", "이서연")], "utf-8", None),
        (["ソラ", "表田"], "cp932", "cp932"),
    ],
)
def test_zip_names_without_the_utf8_flag(tmp_path, names, encoding, option):
    raw = {chr(81 + n) * len(name.encode(encoding)): name for n, name in enumerate(names)}
    data = zipped({f"{placeholder}/softmax.py": WORK for placeholder in raw})
    for placeholder, name in raw.items():
        data = data.replace(placeholder.encode(), name.encode(encoding))
    write(tmp_path, {"c.zip": data})
    found = read(tmp_path / "c.zip", name_encoding=option)
    assert list(found) == [unicodedata.normalize("NFC", name) for name in names]
    assert list(map(text_of, read(tmp_path / "c.zip").values())) == [WORK, WORK]


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not UTF-8")
def test_korean_names_left_raw_by_unzip(tmp_path):
    write(tmp_path, {os.fsdecode("김민준.py".encode("cp949")): WORK})
    assert list(read(tmp_path)) == ["김민준"]
