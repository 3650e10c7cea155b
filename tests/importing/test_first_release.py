"""Courses and results that the first release's `grade import` and `grade run` wrote."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.grading import edit, grade, graded


@pytest.fixture
def stored(tmp_path):
    root = shutil.copytree(Path(__file__).with_name("first_release"), tmp_path / "stored")
    for dump in root.glob("results/*.sql"):
        with closing(sqlite3.connect(dump.with_suffix(".db"))) as db:
            db.executescript(dump.read_text("utf-8"))
        dump.unlink()
    return root


def scores(root, name, *options):
    students = graded(
        name, f"submitted/{name}", "--class", "--course", "course", *options, cwd=root
    )
    return {who: each["final_score"] for who, each in students.items()}


def test_an_nbgrader_course_keeps_its_marks_by_hand_and_overrides(stored):
    assert scores(stored, "cubes", "--out", "results") == {"ann": 100, "bo": 55}


def test_an_otter_course_keeps_its_seed_and_its_loose_spacing(stored):
    assert scores(stored, "dice") == {"ann": 100, "bo": 50}


@pytest.mark.slow
def test_importing_again_updates_the_tests_and_keeps_the_marks_by_hand(stored):
    pytest.importorskip("nbgrader")
    hidden = stored / "course/solutions/cubes/hidden.py"
    rubric = 'assignment.rubric("cell_77aa01b2c3d4e5f6", {"Says zero": 1})\n'
    hidden.write_text(hidden.read_text() + rubric)
    edit(stored / "source/cubes/cubes.ipynb", "cubes(0) == []", "cubes(6)[-1] == 125")
    for _ in range(2):
        command = "import", "source/cubes/cubes.ipynb", "--name", "cubes", "--course", "course"
        grade(*command, cwd=stored)
        assert scores(stored, "cubes", "--out", "results") == {"ann": 100, "bo": 35}
        assert "Says zero" in hidden.read_text()
    (kept,) = stored.glob("course/solutions/cubes/.replaced/*/solutions/cubes/hidden.py")
    assert rubric in kept.read_text()
    before = hidden.read_text()
    edit(stored / "source/cubes/cubes.ipynb", "### END SOLUTION", "")
    grade(*command, cwd=stored, status=2)
    assert hidden.read_text() == before
