import os
import struct
import sys
import zipfile

import pytest

from grader.data.uploads import limits
from tests.intake.downloads import notebook, write, zipped
from tests.intake.samples import STUB, WORK, read, submit, text_of

GOOD = zipped({"softmax.py": WORK}, zipfile.ZIP_STORED)


def patched(offset, value, data=GOOD):
    """Changes a field of the zip's first index entry."""
    at = data.index(b"PK\1\2") + offset
    return data[:at] + value + data[at + len(value) :]


def nested(depth):
    return zipped({"in.zip": nested(depth - 1)}) if depth > 1 else GOOD


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("bad.py", b"%PDF-1.7", "is a PDF"),
        ("bad.py", "{\\rtf1 def", "rich text"),
        ("bad.py", "\n<!DOCTYPE html>", "web page"),
        ("bad.py", b"\0\0\0\1\2", "not a text file"),
        ("bad.py", " \n", "holds no code"),
        ("bad.py", "#" * 4_000_001, "limit of 4,000,000 characters"),
        ("bad.ipynb", notebook(WORK)[:200], "damaged notebook"),
        ("bad.ipynb", f"```json\n{notebook(WORK)}\n```", "damaged notebook"),
        ("bad.ipynb", '{\n<<<<<<< HEAD\n"cells": []', "merge conflict"),
        ("bad.ipynb", '{"a": ' + "[" * 100_000, "damaged notebook"),
        ("bad.ipynb", '{"a": 1}', "not a notebook"),
        ("bad.ipynb", '{"cells": [{}' + ",{}" * 20_000 + "]}", "limit of 20,000 cells"),
        ("bad.ipynb", b"{" * 10_000_001, "limit of 10,000,000 values"),
        ("bad.rar", b"Rar!", "hand in a .zip"),
        ("bad/work.7z", b"7z", "hand in a .zip"),
        ("bad/a.docx", b"PK", "found only a.docx"),
        ("bad/.DS_Store", b"", "no files"),
        ("bad.zip", GOOD[:-30], "is damaged"),
        ("bad.zip", GOOD.replace(b"return y", b"return z"), "damaged in its zip"),
        ("bad.zip", patched(8, b"\1"), "password"),
        ("bad.zip", patched(24, struct.pack("<I", 4_000_000_000)), "limit of 256 MiB"),
        (
            "bad.zip",
            patched(24, b"\1\0\0\0", zipped({"a.py": "#" * 999_999})),
            "damaged in its zip",
        ),
        ("bad.zip", patched(38, struct.pack("<I", 0o120777 << 16)), "is a link"),
        ("bad.zip", zipped({"a.py": WORK}, zipfile.ZIP_BZIP2), "other than Deflate"),
        ("bad.zip", nested(5), "4 zips inside one another"),
        ("bad.zip", zipped({"a/" * 2000 + "a.py": WORK}), "40 levels"),
        ("bad.zip", zipped({f"{n}.py": "" for n in range(2001)}), "2,000 files"),
        ("bad.zip", zipped({"softmax.py": STUB, "softmax.ipynb": "{"}), "damaged notebook"),
        ("bad.zip", zipped({"a.py": "x = 1", "b.py": "y = 1"}), "No file defines"),
        ("bad.zip", zipped({"\x1b[2J\n.pdf": ""}), "\\x1b[2J .pdf"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_bad_file_gets_its_cause_and_the_rest_are_read(tmp_path, name, content, cause):
    found = read(write(tmp_path, {name: content, "good.zip": nested(4)}))
    assert cause in found["bad"].problem and found["bad"].code is None
    assert text_of(found["good"]) == WORK


@pytest.mark.parametrize("total", limits.TOTALS)
def test_each_total_is_enforced(tmp_path, monkeypatch, total):
    monkeypatch.setitem(limits.TOTALS, total, 1)
    files = {"a.zip": zipped({"softmax.py": "import u\n" + WORK, "u.py": ""})}
    files["b.ipynb"] = notebook("a = 1", "b = 2")
    assert submit(tmp_path, files).problem == f"The submission is over the limit of 1 {total}."


@pytest.mark.parametrize(
    ("total", "content"),
    [
        ("notebook cells", '{"cells": [{}' + ",{}" * 20_000 + "]}"),
        ("bytes in scripts and irregular notebooks", "{" + " " * 20_000),
    ],
    ids=["too many cells", "damaged"],
)
def test_the_work_on_an_unreadable_file_counts_too(tmp_path, monkeypatch, total, content):
    monkeypatch.setitem(limits.TOTALS, total, 50_000)
    files = {"a.zip": zipped({f"{n}.ipynb": content for n in range(3)})}
    assert f"limit of 50,000 {total}" in submit(tmp_path, files).problem


def test_a_large_irregular_file_is_passed_over_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TEXT_BYTES", 10_000)
    found = submit(tmp_path, {"softmax.py": WORK, "data.py": "d = {}" + " " * 10_000})
    assert text_of(found) == WORK and "limit of 10,000 bytes" in " ".join(found.notes)


def test_a_zip_with_a_huge_index_is_refused(tmp_path):
    files = {f"{number}{'x' * 60_000}": "" for number in range(300)}
    assert "lists too many files" in submit(tmp_path, {"a.zip": zipped(files)}).problem


def test_paths_in_a_zip_stay_inside(tmp_path):
    submission = submit(tmp_path / "s", {"a.zip": zipped({"/../../softmax.py": WORK})})
    assert submission.code.main.path == "a.zip/softmax.py"
    assert [path.name for path in tmp_path.rglob("*")] == ["s", "a.zip"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")
def test_links_and_pipes_are_not_read(tmp_path):
    outside = write(tmp_path / "outside", {"softmax.py": WORK})
    folder = write(
        tmp_path / "class", {"a/x.md": "", "b/x.md": "", "c/softmax.py": "import u\n" + WORK}
    )
    for link in ("a/softmax.py", "c/u.py", "d.py"):
        (folder / link).symlink_to(outside / "softmax.py")
    for link in ("b/work", "e"):
        (folder / link).symlink_to(outside)
    os.mkfifo(folder / "f.py")
    found = read(folder)
    assert all("is a link" in found[student].problem for student in "abde")
    assert not found["c"].code.helpers and "u.py is a link" in found["c"].notes[0]
    assert "not an ordinary file" in found["f"].problem
