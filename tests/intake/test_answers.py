import json

import pytest

from grader.errors import UsageError
from grader.intake.files import read_file
from grader.source.code import Cell
from grader.text import decode
from tests.intake.downloads import notebook, write
from tests.intake.samples import HALF, KIT, STUB, WANTED, WORK, helpers_of, submit, text_of

COLAB = "# %%time\n" + "".join(f"# {line}\n" for line in WORK.splitlines())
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


MODULES = {
    "softmax.py": "import numpy as np, Utils as u\nfrom pkg import (\n  deep,  # a, b\n)\n" + WORK,
    "utils.py": "def f():\n    from more import g\n",
    "more.py": "import utils, softmax",
    "pkg/__init__.py": "from . import first",
    "pkg/first.py": "from .sub.last import x",
    "pkg/sub/last.py": "from ..near import y",
    "pkg/near.py": "",
    "pkg/deep.py": "",
    "pkg/unused.py": "",
    "unused.py": "",
}
IMPORTED = [
    "Utils.py", "more.py", "pkg/__init__.py", "pkg/deep.py", "pkg/first.py", "pkg/near.py",
    "pkg/sub/last.py", "utils.py",
]  # fmt: skip


@pytest.mark.parametrize("folder", ["", "hw/"])
def test_only_imported_modules_are_helpers(tmp_path, folder):
    submission = submit(tmp_path, {folder + name: text for name, text in MODULES.items()})
    assert helpers_of(submission) == [folder + name for name in IMPORTED]


def test_helpers_elsewhere_get_importable_paths(tmp_path):
    main = "import sys; sys.path.append('lib')\nimport a, b, c\n" + WORK
    files = {"hw/src/softmax.py": main, "a.py": "", "hw/b.py": "", "hw/src/lib/c.py": ""}
    assert helpers_of(submit(tmp_path, files)) == ["a.py", "hw/src/b.py", "hw/src/c.py"]


def test_read_file_takes_that_file_and_its_helpers(tmp_path):
    write(tmp_path, {**MODULES, "softmax.ipynb": notebook(STUB), "bad.ipynb": "{"})
    assert helpers_of(read_file(tmp_path / "softmax.py", WANTED)) == IMPORTED
    assert read_file(tmp_path / "softmax.ipynb", WANTED).code.main.cells == (Cell(STUB, 2),)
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
