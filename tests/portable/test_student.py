import json
import subprocess
import sys

import psutil
import pytest

from tests.support.grading import GRADE, REFERENCE, grade, wait_until


def save(path, text):
    """As Notepad does."""
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))


def test_from_not_started_to_handed_in(kit):
    assert "0 of 11 exercises passed" in grade("check", cwd=kit, status=1).stdout
    wrong = "def predict(s):\n    breakpoint()\n    print('σ', s.shape)\n    return s.argmin(1)"
    # Wine does not tell how long another process has computed, so a loop would run for minutes.
    body, end = ("1 / 0", "raised") if sys.platform == "win32" else ("while 1: pass", "timed out")
    stopped = f"def one_hot(y, n):\n    {body}"
    save(kit / "softmax.py", f"{REFERENCE}\n{wrong}\n{stopped}")
    said = grade("check", "-e", "predict", "-e", "one_hot", cwd=kit, status=1).stdout
    assert f"one_hot  {end}" in said and "predict  failed" in said and "Printed:" in said
    assert "Hint 1/" in grade("hint", "predict", cwd=kit).stdout
    said = grade("debug", "predict", cwd=kit, input="p s.ndim + 40\nc\n").stdout
    assert "(Pdb) 42" in said and "It returns:" in said
    save(kit / "softmax.py", "from mine import *")
    save(kit / "mine.py", REFERENCE)
    said = grade("pack", cwd=kit).stdout
    assert "11 of 11 exercises passed" in said and "It holds softmax.py, mine.py." in said
    tested = subprocess.run([sys.executable, "-m", "pytest"], cwd=kit, capture_output=True)
    assert tested.returncode == 0, tested.stdout


def test_syntax_that_the_grader_lacks_fails_here_too(kit):
    if sys.version_info < (3, 12):
        pytest.skip("this Python refuses it itself")
    versions = json.loads((kit / "versions.json").read_bytes())
    save_as = json.dumps(versions | {"python": [3, 11]})
    (kit / "versions.json").write_text(save_as)
    nested = 'def predict(s):\n    breakpoint()\n    print(f"{"a"}")\n    return s.argmax(axis=1)'
    save(kit / "softmax.py", f"{REFERENCE}\n{nested}")
    said = grade("check", cwd=kit, status=1).stdout
    assert "10 of 11 exercises passed" in said and "Grading uses Python 3.11" in said


def test_watch_checks_again_after_a_save(kit, tmp_path):
    log = tmp_path / "log"
    with log.open("wb") as output:
        watch = psutil.Popen(
            [*GRADE, "check", "--watch"], cwd=kit, stdout=output, stdin=subprocess.DEVNULL
        )
    try:
        wait_until(lambda: b"Watching" in log.read_bytes())
        save(kit / "softmax.py", REFERENCE)
        wait_until(lambda: b"11 of 11" in log.read_bytes())
    finally:
        watch.kill()
        watch.wait()
