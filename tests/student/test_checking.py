import io
import zipfile

import pytest
from click.testing import CliRunner
from rich.console import Console

from grader.author import Assignment
from grader.cli.main import main
from grader.data.results.model import Status
from grader.errors import UsageError
from grader.kits.student import hand_in
from grader.kits.student.debugging import run_once
from grader.kits.student.hints import next_hints
from grader.kits.student.kit import MANIFEST
from grader.kits.student.watch import WatchScreen
from grader.reports.plain import explain
from grader.reports.terminal import print_submission
from tests.support.grading import REFERENCE, REPO, write

STUBS = (REPO / "assignments/softmax/softmax.py").read_text()
WRONG_HELPER = """
def one_hot(y, num_classes):
    return np.eye(num_classes)[y] * 2
def softmax_loss_grad(scores, y):
    return _residual(scores, y) / len(y)
def _residual(scores, y):
    return softmax(scores) - one_hot(y, scores.shape[1])
"""
WRONG_PREDICT = "\ndef predict(scores):\n    return scores.argmin(axis=1)\n"


def test_a_right_function_sends_the_student_to_its_wrong_helper(check):
    helper, caller = check(REFERENCE + WRONG_HELPER, "softmax_loss_grad").exercises
    assert (helper.name, helper.status) == ("one_hot", Status.FAILED) and helper.diagnosis
    assert explain(caller) == (
        "Problem:   It calls `one_hot`, which does not pass yet. Fix `one_hot` first."
    )


def test_a_helper_from_further_down_becomes_the_first_to_fix(check):
    later = """
def softmax(scores): return np.exp(log_softmax(scores))
def log_softmax(scores): return scores - scores.max(axis=1, keepdims=True)
"""
    assert check(REFERENCE + later).first_to_fix.name == "log_softmax"


@pytest.mark.parametrize(
    "source",
    [
        # The helper fails only on extreme scores.
        "def softmax(s): return np.exp(s) / np.exp(s).sum(axis=1, keepdims=True)\n"
        "def predict(s): return softmax(s).argmin(axis=1)",
        "def softmax(s): return s\ndef predict(s):\n    softmax = s\n    return softmax.argmin(1)",
    ],
)
def test_an_own_mistake_is_not_put_down_to_a_helper(check, source):
    (result,) = check(f"{REFERENCE}\n{source}", "predict").exercises
    assert result.diagnosis and "Fix `softmax`" not in result.message


def test_hints_come_one_at_a_time_and_only_after_a_try(check, kit, tmp_path, monkeypatch):
    exercise = kit.loaded.assignment.exercises["predict"]
    monkeypatch.setattr(exercise, "hints", ("gentle", "direct"))

    def ask(source):
        (result,) = check(source, "predict").exercises
        assert not result.hint
        return [fact.text for fact in next_hints(exercise, result, tmp_path)]

    assert "after your first try" in ask(STUBS)[0]
    assert "after your first try" in ask("import numpy")[0]
    blank = "class predict:\n    def __init__(self, s):\n        raise NotImplementedError"
    assert "after your first try" in ask(blank)[0]
    assert ask("def predict(s):\n    top = s.max()\n    raise NotImplementedError") == ["gentle"]
    assert ask(WRONG_PREDICT) == ask(WRONG_PREDICT) == ["gentle", "direct"]
    (tmp_path / ".lossgrade/hints.json").write_text("[")
    assert ask(WRONG_PREDICT) == ["gentle"]


def test_the_pack_holds_what_the_answer_imports_and_nothing_else(checker, tmp_path):
    files = {
        "softmax.py": "from mine.work import *",
        "mine/work.py": REFERENCE,
        "notes.py": "x = 1",
    }
    submission = checker.read(write(tmp_path, files))
    (note,) = hand_in.with_helpers_noted(checker.check(submission), submission, "it").notes
    assert "uses mine/work.py" in note
    result, _ = hand_in.pack(checker, tmp_path)
    assert result.score == 100
    assert zipfile.ZipFile(tmp_path / "softmax-hand-in.zip").namelist() == list(files)[:2]


@pytest.mark.parametrize(
    ("way", "packed"),
    [
        ("ONE = int(open('inputs/one.txt').read())", {"inputs/one.txt"}),
        ("ONE = __import__('one').ONE", {"one.py"}),
        ("ONE = int(open('inputs/on' + 'e.txt').read())", {"inputs/one.txt", "one.py"}),
    ],
)
def test_the_pack_holds_the_files_that_the_answer_opens(checker, tmp_path, way, packed):
    answer = f"{REFERENCE}\n{way}\ndef predict(s): return s.argmax(axis=ONE)"
    files = {"softmax.py": answer, "inputs/one.txt": "1", "one.py": "ONE = 1", "kit.json": "{}"}
    assert hand_in.pack(checker, write(tmp_path, files))[0].score == 100
    assert set(zipfile.ZipFile(tmp_path / "softmax-hand-in.zip").namelist()[1:]) == packed


def test_an_earlier_pack_is_not_taken_for_the_work(checker, tmp_path):
    hand_in.pack(checker, write(tmp_path, {"softmax.py": REFERENCE}))
    result, lines = hand_in.pack(checker, write(tmp_path, {"softmax.py": STUBS}))
    assert result.score == 0 and any("lose marks" in line for line in lines)
    with pytest.raises(UsageError, match="Nothing was packed"):
        hand_in.pack(checker, write(tmp_path, {"softmax.py": b"%PDF-1"}))


def screen_of(kit, result, folder, height=24):
    console = Console(file=io.StringIO(), width=80, height=height)
    return WatchScreen(console, kit.loaded.assignment, folder, result)


def shown(screen):
    return [line.plain for line in screen.lines()]


@pytest.mark.parametrize("height", [24, 12])
def test_watch_fits_the_screen(check, kit, tmp_path, height):
    noisy = "def linear_svm_loss(W, X, y, *rest):\n    print(X)\n    return 1.0, W.T"
    screen = screen_of(kit, check(f"{REFERENCE}\n{noisy}"), tmp_path, height)
    for key in " h":
        screen.press(key)
        lines = shown(screen)
        assert len(lines) <= height and max(map(len, lines)) < 80
    assert any("Hint 1/" in line for line in lines) and "q quit" in lines[-1]
    screen.press("m")
    assert len(shown(screen)) > height


def test_a_short_screen_shows_the_error_and_its_line_once(check, kit, tmp_path):
    wrong = "def softmax(s):\n    e = np.exp(s - s.max(1)[:, None])\n    return e / e.sum(axis=1)"
    screen = screen_of(kit, check(f"{STUBS}\n{wrong}"), tmp_path, 20)
    text = "\n".join(shown(screen))
    assert "ValueError" in text and text.count("return e / e.sum") == 1


def test_debug_does_not_stop_in_an_untouched_stub(check, kit):
    (result,) = check(STUBS, "predict").exercises
    with pytest.raises(UsageError, match="not started"):
        run_once(result, kit.plan.exercises["predict"], {"predict": None})


def test_the_help_in_a_kit_fits_the_screen(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "For instructors" in CliRunner().invoke(main, ["--help"]).output
    write(tmp_path, {MANIFEST: "{}"})
    text = CliRunner().invoke(main, ["--help"]).output
    assert text.count("\n") < 24 and "pack" in text


def test_watch_moves_by_key_and_follows_the_students_edits(check, kit, tmp_path):
    screen = screen_of(kit, check(STUBS), tmp_path)
    screen.press("n")
    assert shown(screen)[3] == "log_softmax  not started"
    screen.update(check(STUBS + WRONG_PREDICT))
    assert shown(screen)[3] == "predict  failed"
    screen.update(check(REFERENCE + "\ndef softmax(s): return s"))
    assert shown(screen)[3] == "predict  passed"
    screen.update(check(REFERENCE))
    assert "grade pack" in shown(screen)[4]


def test_the_pack_holds_the_written_answers_too(checker, tmp_path, monkeypatch):
    asking = Assignment("Questions")
    asking.question("why", "Why shift?", after="Say why.", until="The end.")
    asking.question("proof", answer="file")
    monkeypatch.setattr(checker.loaded.assignment, "_questions", asking.questions)
    files = {"softmax.py": REFERENCE, "handout.md": "![](figure.png)", "figure.png": b"ours"}
    _, lines = hand_in.pack(checker, write(tmp_path, files))
    assert sum("no answer" in line for line in lines) == 2
    write(tmp_path, {"text.py": "# Say why.\n# It overflows.\n# The end.", "scan.pdf": b"%PDF-1"})
    _, lines = hand_in.pack(checker, tmp_path)
    assert lines[1:] == ["It holds softmax.py, text.py, scan.pdf.", "Pack again after any change."]


@pytest.mark.parametrize("end", ["return s.argmax(axis=1)", "raise NotImplementedError"])
def test_prints_show_for_a_passed_or_unfinished_exercise(check, end):
    result = check(f"{STUBS}\ndef predict(s):\n    print('shape', s.shape)\n    {end}")
    console = Console(file=io.StringIO())
    print_submission(console, result, title="", points=False, details="first")
    assert console.file.getvalue().count("shape (") == 1
