"""`python -m tests.benchmarks [peers] [habits] [interfaces] [scale]` prints a table."""

import compileall
import os
import platform
import sys
import tempfile
from pathlib import Path

import numpy as np

from grader.marking.pipeline.process_pool import cores
from tests.benchmarks import suites

environment = Path(__file__).parents[2] / ".venv-peers"
compileall.compile_dir(environment.with_name("grader"), quiet=1)  # as installing it would
versions = f"Python {platform.python_version()}, numpy {np.__version__}"
print(f"{cores()} cores, {platform.machine()}, {versions}")
for name in sys.argv[1:] or ["peers", "habits", "interfaces", "scale"]:
    with tempfile.TemporaryDirectory() as work:
        os.environ["XDG_CACHE_HOME"] = f"{work}/cache"
        print(f"\n| {name} | measured | ratio |\n|---|---|---|")
        for row in getattr(suites, name)(Path(work), environment):
            print(f"| {' | '.join(row)} |", flush=True)
