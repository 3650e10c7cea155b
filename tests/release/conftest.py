import os
import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def shell():
    """Runs a command line as a person or a platform would, with `bin` first on the PATH."""

    def run(line, cwd, bin=None, status=0, **env):
        path = os.pathsep.join(filter(None, [str(bin or ""), os.environ["PATH"]]))
        env = {**os.environ, "PATH": path, "PIP_NO_COMPILE": "0", **env}
        env.pop("PYTHONPATH", None)
        done = subprocess.run(
            ["bash", "-ec", line], cwd=cwd, env=env, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def new_environment(shell):
    """A clean environment whose `python -m pip install` is uv, which is many times quicker."""

    def make(folder):
        uv = f"{sys.executable} -m uv --quiet"
        shell(f"{uv} venv --python {sys.executable} {folder}", folder.parent)
        (site,) = folder.glob("lib/*/site-packages")
        (site / "pip.py").write_text(
            "import os, sys\n"
            f"os.execv({sys.executable!r}, {uv.split()} + ['pip', *sys.argv[1:], '--python', sys.executable])"
        )
        return folder / "bin"

    return make
