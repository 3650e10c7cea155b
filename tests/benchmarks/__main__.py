"""Times the `grade` command, and prints Markdown tables. See docs/performance.md."""

import argparse
import compileall
import os
import platform
import tempfile
from pathlib import Path

import numpy as np

from grader.marking.pipeline.process_pool import cores
from tests.benchmarks import suites, table
from tests.benchmarks.timing import earlier_grade
from tests.support.grading import REPO

HEADLINES = {
    name: getattr(table, name) for name in ("classes", "torch", "hangs", "check", "first", "scale")
}
SUITES = HEADLINES | {name: getattr(suites, name) for name in ("peers", "habits", "interfaces")}

parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", help=f"of {', '.join(SUITES)}; by default the first six")
parser.add_argument("--against", metavar="GRADE", help="an earlier `grade`, or a git revision")
parser.add_argument("--short", action="store_true", help="fewer turns, and 2,000 for 10,000")
parser.add_argument("--students", type=int, default=200, help="the size of the usual class")
parser.add_argument("--peers", type=Path, default=REPO / ".venv-peers", help="their environment")
options = parser.parse_args()
if unknown := set(options.names) - set(SUITES):
    parser.error(f"there is no benchmark named {min(unknown)}")

compileall.compile_dir(REPO / "grader", quiet=1)  # as installing it would
versions = f"Python {platform.python_version()}, numpy {np.__version__}"
print(f"{cores()} cores, {platform.machine()}, {versions}")
with tempfile.TemporaryDirectory() as shared:
    os.environ["XDG_CACHE_HOME"] = f"{shared}/cache"
    options.earlier = options.against and earlier_grade(options.against, Path(shared, "earlier"))
    for name in options.names or HEADLINES:
        with tempfile.TemporaryDirectory() as work:
            print(f"\n| {name} | measured | ratio |\n|---|---|---|")
            for row in SUITES[name](Path(work), options):
                print(f"| {' | '.join(row)} |", flush=True)
