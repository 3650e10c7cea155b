"""What `check()` and `pack()` say about cells, in an IPython shell."""

import json
import subprocess
import sys
from contextlib import nullcontext
from types import ModuleType, SimpleNamespace

import pytest

from grader import notebook
from grader.kits.student import set_up

FIRST, SECOND = (f"def softmax(scores):\n    return scores + {n}" for n in (1, 2))


@pytest.fixture
def session(checker, tmp_path, monkeypatch):
    def start(ran, saved):
        cell = {
            "cell_type": "code",
            "source": saved,
            "metadata": {},
            "outputs": [],
            "execution_count": None,
        }
        path = tmp_path / "softmax.ipynb"
        path.write_text(
            json.dumps({"cells": [cell], "nbformat": 4, "nbformat_minor": 4, "metadata": {}})
        )
        history = SimpleNamespace(input_hist_raw=["", *ran])
        shell = SimpleNamespace(history_manager=history, user_ns={"__vsc_ipynb_file__": str(path)})
        monkeypatch.setattr(notebook, "_shell", lambda: shell)
        monkeypatch.setattr(notebook, "_checker", lambda: nullcontext(checker))
        monkeypatch.chdir(tmp_path)

    return start


@pytest.mark.parametrize("saved", [FIRST, SECOND, "def softmax(scores): raise NotImplementedError"])
def test_a_rerun_cell_needs_no_note(session, saved):
    session([FIRST, SECOND], saved)
    assert notebook.check("softmax").result.notes == []


def test_a_cell_that_was_saved_and_not_run(session):
    session([FIRST], SECOND)
    assert "that you have not run" in " ".join(notebook.check("softmax").result.notes)


@pytest.mark.parametrize(("saved", "told"), [(FIRST, True), (SECOND + "  # done", False)])
def test_a_cell_that_was_run_and_not_saved(session, saved, told):
    session([FIRST, SECOND], saved)
    assert ("not the one in the saved notebook" in " ".join(notebook.pack().result.notes)) is told


@pytest.mark.parametrize("file", ["old.py", "old.so"])
def test_set_up_drops_a_library_that_it_upgraded(tmp_path, monkeypatch, file):
    def install(version):
        text = f"Name: old\nVersion: {version}\n"
        (tmp_path / "old-1.dist-info/METADATA").write_text(text)
        return SimpleNamespace(returncode=0)

    (tmp_path / "old-1.dist-info").mkdir()
    (tmp_path / "old-1.dist-info/top_level.txt").write_text("old")
    (tmp_path / "needs.json").write_text(json.dumps({"packages": ["old>=2"], "data": []}))
    install(1)
    imported = ModuleType("old")
    imported.__file__ = file
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "old", imported)
    monkeypatch.setattr(notebook, "CARRIED_KIT", None)
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: install(2))
    with pytest.raises(RuntimeError, match="Restart") if file == "old.so" else nullcontext():
        set_up.set_up(tmp_path)
        assert "old" not in sys.modules


def test_another_exercise_is_no_misspelling(check):
    result = check("def softmax_loss(scores, y): return 0", "softmax_loss_grad")
    assert "Did you mean" not in result.exercises[-1].message
    result = check("def softmax_loss_grads(scores, y): return 0", "softmax_loss_grad")
    assert "Did you mean softmax_loss_grads?" in result.exercises[-1].message
