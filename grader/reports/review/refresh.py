"""Rewrites the folder's pages and grades.csv soon after each change.

A process of its own does it, so that marking never waits for a large class's pages.
"""

import os
import subprocess
import sys
import threading
from pathlib import Path

from grader.data.results import journal
from grader.data.results.store import Store
from grader.errors import GraderFault, UsageError
from grader.exercises.course.layout import ENGINE
from grader.reports.publish import republish

_PAUSE = 0.5  # seconds, in which further changes join the same rewrite
_RETRY = 3.0


class Refresher:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._wanted, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self.problem = ""  # why the last rewrite failed
        self.notices: list[str] = []

    def start(self) -> None:
        if (self._folder / journal.NAME).exists():
            self.request()  # the app may have been killed before its last rewrite
        self._thread.start()

    def request(self) -> None:
        self._wanted.set()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _work(self) -> None:
        while True:
            closing = self._closing.wait(_RETRY if self.problem else _PAUSE)
            if self._wanted.is_set() or self.problem:
                self._wanted.clear()
                self._rewrite()
            if closing:
                return

    def _rewrite(self) -> None:
        # Not in the current folder, whose files `-m` could import: they may be students'.
        done = subprocess.run(
            [sys.executable, "-X", "utf8", "-m", __spec__.name, self._folder],
            cwd=ENGINE.parent,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,  # so that Ctrl+C lets it finish
        )
        self.notices += done.stdout.splitlines()
        self.problem = (
            (done.stderr.splitlines() or ["It was stopped."])[-1] if done.returncode else ""
        )


def rewrite(folder: Path) -> list[str]:
    with Store.update(folder) as store:
        return republish(store)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    try:
        sys.stdout.writelines(f"{notice}\n" for notice in rewrite(Path(sys.argv[1])))
    except (UsageError, GraderFault, OSError) as error:
        sys.exit(str(error))
