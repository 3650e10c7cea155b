import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.intake.downloads import write

RIGHT = (Path(__file__).parents[2] / "solutions/softmax/reference.py").read_text("utf-8")
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "cp1252"}


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, file names are always Unicode")
def test_names_outside_the_locale_stop_nothing(tmp_path):
    write(tmp_path, {"class/김민수.py": RIGHT, "class/Määttä.py": RIGHT, "r.csv": "id\nŁukasz\n"})
    for arguments in "run softmax class --roster r.csv --out 결과", "export csv 결과":
        command = [sys.executable, "-m", "grader", *arguments.split()]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | ASCII, capture_output=True)
        assert done.returncode == 0, done.stderr
    grades = (tmp_path / "결과/grades.csv").read_text("utf-8")
    assert all(name in grades for name in ("김민수", "Määttä", "Łukasz"))
    assert (tmp_path / "결과/reports/김민수.html").exists()
