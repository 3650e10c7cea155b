import compileall
import csv
import resource
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from grader.marking.pipeline.process_pool import cores
from tests.support.grading import REPO

GRADE = Path(sys.executable).with_name("grade")


class Timing(NamedTuple):
    wall: float
    cpu: float
    statuses: list

    def times(self, factor):
        return Timing(self.wall * factor, self.cpu * factor, self.statuses)


def timed(*commands, cwd=None):
    """Runs the commands on every core. Each is a list, or a pair of a list and its folder."""

    def run(command):
        words, folder = command if isinstance(command, tuple) else (command, cwd)
        return subprocess.run(list(map(str, words)), cwd=folder, capture_output=True).returncode

    cpu, start = _children_cpu(), time.perf_counter()
    with ThreadPoolExecutor(cores()) as pool:
        statuses = list(pool.map(run, commands))
    return Timing(time.perf_counter() - start, _children_cpu() - cpu, statuses)


def ours(*args, cwd=None, allowed=(0,), grade=(GRADE,)):
    timing = timed([*grade, *args], cwd=cwd)
    assert timing.statuses[0] in allowed, args
    return timing


def earlier_grade(given, folder):
    """The words that start it. A revision is unpacked into `folder`, and uses our libraries."""
    if Path(given).is_file():
        return [Path(given).absolute()]
    archive = folder.with_suffix(".tar")
    subprocess.run(["git", "archive", "--output", archive, given], cwd=REPO, check=True)
    shutil.unpack_archive(archive, folder)
    compileall.compile_dir(folder / "grader", quiet=1)
    return ["env", f"PYTHONPATH={folder}", sys.executable, "-m", "grader"]


def full_marks(out):
    rows = csv.DictReader((out / "grades.csv").read_text("utf-8-sig").splitlines())
    return {row["student"] for row in rows if row["score"] == "100"}


def seconds(timings):
    return f"{median(timing.wall for timing in timings):.2f} s"


def ratios(ones, others):
    """The median of the turns' ratios, and their range."""
    found = sorted(one / other for one, other in zip(ones, others))
    spread = f" ({found[0]:.2f} to {found[-1]:.2f})" if len(found) > 1 else ""
    return f"{median(found):.2f}x{spread}"


def compared(first, second):
    """The times of two sides, and how many times as long the second takes."""
    wall, cpu = (ratios(*([t[n] for t in side] for side in (second, first))) for n in (0, 1))
    return f"{seconds(first)}; {seconds(second)}", f"{wall}; by CPU time {cpu}"


def typical(measure, repeats=5):
    return median(measure(n).wall for n in range(repeats))


def with_peak_memory(*args):
    """Wall seconds, and peaks in MB: one process, all of them, all with shared pages once."""
    own = family = once = 0
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen([GRADE, *map(str, args)], **quiet) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                sizes = [p.memory_full_info() for p in (run, *run.children(recursive=True))]
                own, family = max(own, sizes[0].rss), max(family, sum(size.rss for size in sizes))
                once = max(once, sum(size.pss for size in sizes))
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                run.wait(0.25)
    assert run.returncode == 0
    return time.perf_counter() - start, own / 1e6, family / 1e6, once / 1e6


def _children_cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
