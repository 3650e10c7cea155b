import json

import pytest

from grader.data.source.blocks import COLAB_NOTE
from grader.data.source.code import Cell
from grader.errors import UsageError
from grader.submissions.files import read_file
from grader.text import decode
from tests.intake.downloads import notebook, write
from tests.intake.samples import HALF, KIT, STUB, WANTED, WORK, helpers_of, submit, text_of

COLAB = f"{COLAB_NOTE}.\n# %%time\n" + "".join(f"# {line}\n" for line in WORK.splitlines())
NBCONVERT = f"get_ipython().run_cell_magic('time', '', {WORK!r})\n"


@pytest.mark.parametrize(
    ("files", "chosen", "noted"),
    [
        (KIT, "softmax.py", False),
        ({**KIT, "softmax.ipynb": notebook(STUB, HALF)}, "softmax.ipynb", False),
        ({**KIT, "softmax.py": HALF, "softmax.ipynb": notebook(WORK)}, "softmax.ipynb", True),
        ({**KIT, "softmax.py": WORK, "softmax.ipynb": notebook(WORK)}, "softmax.py", True),
        ({**KIT, "mine.py": WORK}, "mine.py", True),
        ({**KIT, "softmax.py": COLAB}, "softmax.py", False),
        ({"softmax.py": STUB, "colab.py": COLAB}, "colab.py", True),
        ({"softmax.py": STUB, "export.py": NBCONVERT}, "export.py", True),
        ({"softmax.py": HALF, "softmax_old.py": WORK}, "softmax.py", True),
        ({"softmax.py": HALF, "softmax (1).py": WORK}, "softmax (1).py", True),
        ({"softmax-1.py": WORK, "softmax-2.py": WORK}, "softmax-2.py", True),
        ({"softmax.py": WORK, "backup/softmax.py": WORK}, "softmax.py", True),
        (
            {"softmax.py": WORK, "softmax.ipynb": notebook("from softmax import *")},
            "softmax.py",
            False,
        ),
        ({"softmax.py": "from a import softmax, loss", "a.py": WORK}, "softmax.py", False),
        ({"softmax.py": "import a", "a.py": WORK}, "a.py", True),
        ({"softmax.py": "def loss(x): return 1", "softmax.ipynb": "{"}, "softmax.py", True),
    ],
)
def test_which_file_is_the_answer(tmp_path, files, chosen, noted):
    submission = submit(tmp_path, files)
    assert (submission.code.main.path, bool(submission.notes)) == (chosen, noted)


LARGE = "#" * 100_000
FILES = {
    "softmax.py": "import Utils\nfrom pkg import deep\nW = open('weights.bin')\n" + WORK,
    "utils.py": "import more" + LARGE,
    "more.py": LARGE,
    "pkg/deep.py": LARGE,
    "small.py": "",
    "large.py": LARGE,
    "other.ipynb": notebook("a = 1"),
    "weights.bin": LARGE,
    "config-2.json": "{}",
    "report.pdf": LARGE,
}
HELPERS = ["more.py", "pkg/deep.py", "small.py", "utils.py"]


@pytest.mark.parametrize("folder", ["", "hw/"])
def test_small_files_and_named_ones_go_with_the_answer(tmp_path, folder):
    submission = submit(tmp_path, {folder + name: text for name, text in FILES.items()})
    assert helpers_of(submission) == [folder + name for name in HELPERS]
    data = ["config-2.json", "config.json", "weights.bin"]
    assert sorted(submission.code.data) == [folder + name for name in data]


def test_data_past_the_limit_stays_behind(tmp_path):
    files = {
        "softmax.py": "open('a.bin'), open('b.bin')\n" + WORK,
        "a.bin": "x" * 2**25,
        "b.bin": "x",
    }
    assert submit(tmp_path, files).code.data == {"b.bin": b"x"}


def test_read_file_takes_that_file_and_its_helpers(tmp_path):
    write(tmp_path, {**FILES, "stub.ipynb": notebook(STUB), "bad.ipynb": "{"})
    assert helpers_of(read_file(tmp_path / "softmax.py", WANTED)) == HELPERS
    assert read_file(tmp_path / "stub.ipynb", WANTED).code.main.cells == (Cell(STUB, 2),)
    assert "damaged notebook" in read_file(tmp_path / "bad.ipynb", WANTED).problem
    with pytest.raises(UsageError, match="not a file"):
        read_file(tmp_path / "missing.py", WANTED)


@pytest.mark.parametrize(
    "content",
    [
        {
            "worksheets": [
                {"cells": [{"cell_type": "heading"}, {"cell_type": "code", "input": WORK}]}
            ]
        },
        {"cells": [{}, {"cell_type": "code", "source": WORK, "outputs": [float("nan"), "\ud800"]}]},
        {"cells": [{}, {"cell_type": "code", "source": WORK.replace("\n", "\r\n")}]},
    ],
)
def test_odd_notebooks(tmp_path, content):
    assert submit(tmp_path, {"a.ipynb": json.dumps(content)}).code.main.cells == (Cell(WORK, 2),)


def test_a_notebook_with_50_mb_of_output(tmp_path):
    content = notebook(WORK, output="OUT").replace("OUT", "x" * 50_000_000)
    assert text_of(submit(tmp_path, {"softmax.ipynb": content})) == WORK


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((f"id,name\n1,{name}\n", "cp949") for name in ("김민준", "이서연", "박지호")),
        *((f"id,name\n1,{name}\n", "cp1252") for name in ("José García", "Zoë Müller", "O’Brien")),
        *(("# ∂L/∂θ ≈ 김é\n", encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16")),
        ("# coding: cp1252\n# 김\n", "utf-8"),
        ("", "utf-8"),
    ],
)
def test_decode(text, encoding):
    assert decode(text.encode(encoding)) == text
