import resource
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

GRADE = Path(sys.executable).with_name("grade")


class Timing(NamedTuple):
    wall: float
    cpu: float
    statuses: list


def timed(*commands, cwd=None):
    """Runs the commands on every core. Each is a list, or a pair of a list and its folder."""

    def run(command):
        words, folder = command if isinstance(command, tuple) else (command, cwd)
        return subprocess.run(list(map(str, words)), cwd=folder, capture_output=True).returncode

    cpu, start = _children_cpu(), time.perf_counter()
    with ThreadPoolExecutor(cores()) as pool:
        statuses = list(pool.map(run, commands))
    return Timing(time.perf_counter() - start, _children_cpu() - cpu, statuses)


def ours(*args, cwd=None, allowed=(0,)):
    timing = timed([GRADE, *args], cwd=cwd)
    assert timing.statuses[0] in allowed, args
    return timing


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
