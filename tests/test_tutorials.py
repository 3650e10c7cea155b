"""Follows each tutorial as a reader would.

A `console` block holds commands, each with lines that it must print; `...` stands for any text.
Any other block is saved as a file, if the text before it ends with the file's name and a colon.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.grading import REPO, write

BLOCK = re.compile(r"(?:`([\w./-]+)`:\n\n)?```(\w*)\n(.*?)```", re.S)


def run(command, shown, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", f"{command} 2>&1"],
        cwd=folder,
        env={**os.environ, "PATH": path, "COLUMNS": "100"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 or (done.returncode == 1 and shown), done.stdout
    printed = " ".join(done.stdout.split())
    for line in shown.splitlines():
        parts = (re.escape(" ".join(part.split())) for part in line.split("..."))
        assert re.search(".*".join(parts), printed), f"{command}: {line}\n{done.stdout}"


@pytest.mark.slow
@pytest.mark.parametrize("page", sorted(REPO.glob("docs/tutorials/*.md")), ids=lambda p: p.stem)
def test_the_commands_print_what_the_page_shows(page, tmp_path):
    folder, commands = tmp_path, 0
    for name, language, text in BLOCK.findall(page.read_text("utf-8")):
        if language != "console":
            write(folder, {name: text} if name else {})
            continue
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
            commands += 1
            if command.startswith("cd "):
                folder = folder / command[3:]
            else:
                run(command, shown, folder)
    assert commands > 3
