"""`check("name")` in Jupyter and Colab."""

import atexit
from functools import cache
from importlib import import_module
from pathlib import Path

from rich.console import Console

from grader.errors import UsageError
from grader.intake.files import with_helpers
from grader.reports.html.student import result_fragment
from grader.reports.terminal import print_submission
from grader.results.model import SubmissionResult
from grader.sandbox.launcher import start_launcher
from grader.source.code import Cell, Source
from grader.student.checker import Checker, find_kit


class Report:
    def __init__(self, result: SubmissionResult, title: str) -> None:
        self.result = result
        self._title = title

    def _repr_html_(self) -> str:
        return result_fragment(self.result)

    def __repr__(self) -> str:
        console = Console(width=80, force_jupyter=False, color_system=None)
        with console.capture() as captured:
            print_submission(console, self.result, title=self._title, points=False)
        return captured.get()


def check(*exercises: object) -> Report | None:
    """Runs the public checks on these exercises, or on all, as the kernel last defined them.

    The cells that were run are loaded as in real grading, in another process, so an endless loop
    cannot hang the kernel.
    """
    shell = import_module("IPython").get_ipython()
    if shell is None:
        raise RuntimeError("check() works in a notebook. In a terminal, run `grade check`.")
    history = enumerate(shell.history_manager.input_hist_raw)
    source = Source("this notebook", tuple(Cell(text, run) for run, text in history if text))
    names = [getattr(each, "__name__", str(each)) for each in exercises]
    try:
        checker = _checker(Path.cwd())
        result = checker.check(with_helpers(source, Path.cwd()), names)
    except UsageError as error:
        print(error)
        return None
    except KeyboardInterrupt:
        _checker.cache_clear()  # its launcher may be in the middle of an exchange
        raise
    return Report(result, checker.loaded.assignment.title)


@cache
def _checker(folder: Path) -> Checker:
    kit = find_kit(None)
    launcher = start_launcher()
    atexit.register(launcher.close)
    return Checker(kit, launcher)
