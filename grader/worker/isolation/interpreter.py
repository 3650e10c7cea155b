"""Starts a clean Python, with none of the instructor's environment."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from grader.data.libraries.preload import SETTINGS

# What an interpreter or its BLAS may need in order to start; nothing else is passed on.
_PASSED_ON = ("LD_LIBRARY_PATH", "PYTHONHOME", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
_PASSED_ON_WINDOWS = ("SYSTEMROOT", "PATH")
_SETTINGS = {
    **SETTINGS,
    "PYTHONHASHSEED": "0",
    "MALLOC_ARENA_MAX": "1",  # or each thread would reserve 64 MiB of the memory limit
}


def start_interpreter(
    module: str, argument: str, folder: str, **options: Any
) -> "subprocess.Popen[bytes]":
    """Calls `main(argument)` of the module, in `folder`. The options go to `Popen`."""
    # The current folder may hold a student's `random.py`; it must not be importable.
    engine = str(Path(__file__).parents[3])
    here = {"", str(Path.cwd())} - {engine}
    paths = [*(path for path in sys.path if path not in here), engine]
    names = _PASSED_ON + (_PASSED_ON_WINDOWS if sys.platform == "win32" else ())
    program = (
        "import gc, sys; gc.disable(); sys.path[:] = sys.argv[2:];"
        f"from {module} import main; main(sys.argv[1])"
    )
    # On Windows, a venv's python.exe would only start this one, as a process of its own.
    python = getattr(sys, "_base_executable", "") if sys.platform == "win32" else ""
    return subprocess.Popen(
        [python or sys.executable, "-S", "-Xutf8", "-c", program, argument, *paths],
        env={name: os.environ[name] for name in names if name in os.environ} | _SETTINGS,
        cwd=folder,
        stdout=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl-C goes to the grader, which then closes this
        **options,
    )
