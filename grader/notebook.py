"""`check`, `hint`, `debug` and `pack` in Jupyter and Colab."""

import atexit
import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from html import escape
from importlib import import_module
from pathlib import Path
from typing import Any

from rich.console import Console

from grader.data.results.model import ExerciseResult, Status, SubmissionResult
from grader.data.source.code import KERNEL_HISTORY, Cell, Code, Source
from grader.data.source.set_up_cell import without_payload
from grader.errors import UsageError
from grader.kits.student import hand_in
from grader.kits.student.checker import Checker, find_kit
from grader.kits.student.debugging import run_once
from grader.kits.student.hints import next_hints
from grader.kits.student.kit import Kit
from grader.kits.student.syntax import Definitions
from grader.reports.html.student import result_fragment
from grader.reports.terminal import print_submission
from grader.submissions.files import with_helpers
from grader.worker.isolation.launcher import start_launcher

CARRIED_KIT: Path | None = None  # where the set-up cell has unpacked the notebook's own kit

Named = str | Callable[..., Any]


class Report:
    def __init__(self, result: SubmissionResult, title: str, asked: Sequence[str] = ()) -> None:
        self.result = result
        self._asked = asked
        self._title = title

    def _repr_html_(self) -> str:
        first = self.result.first_to_fix
        if not (first and self._asked) or first.name in self._asked:
            return result_fragment(self.result)
        why = f"Start with <code>{escape(first.name)}</code>: your code calls it, and it fails."
        return f"<p>{why}</p>{result_fragment(self.result)}"

    def __repr__(self) -> str:
        console = Console(width=80, force_jupyter=False, color_system=None)
        with console.capture() as captured:
            print_submission(console, self.result, title=self._title, points=False)
        return captured.get()


def check(*exercises: Named) -> Report | None:
    """Runs the public checks on these exercises, or on all, as the kernel last defined them.

    The cells that were run are loaded as in real grading, in another process, so an endless loop
    cannot hang the kernel.
    """
    with _checker() as checker:
        result = _check_cells(checker, *exercises)
        result.notes += _not_run(checker, [each.name for each in result.exercises])
        return Report(result, checker.loaded.assignment.title, [_name(e) for e in exercises])
    return None


def hint(exercise: Named) -> None:
    """Prints the next hint for an exercise that you have tried."""
    with _checker() as checker:
        result = _result_of(checker, exercise)
        declared = checker.loaded.assignment.exercises[result.name]
        for fact in next_hints(declared, result, Path.cwd()):
            print(f"{fact.label}: {fact.text}")


def debug(exercise: Named) -> None:
    """Runs an exercise in this kernel on one input, where prints and `breakpoint()` work."""
    with _checker() as checker:
        result = _result_of(checker, exercise)
        hook, sys.breakpointhook = sys.breakpointhook, _stop_in_the_notebook
        try:
            run_once(result, checker.plan.exercises[result.name], _shell().user_ns)
        finally:
            sys.breakpointhook = hook


def pack() -> Report | None:
    """Checks the notebook as it is saved, from top to bottom, and makes the zip to hand in."""
    with _checker() as checker:
        on_colab = "google.colab" in sys.modules
        path = _saved_from_colab(checker.loaded.name) if on_colab else _saved_here()
        result, lines = hand_in.pack(checker, path)
        last = "Download it from the Files pane." if on_colab else "Only saved cells are in it."
        result.notes += _not_saved(checker, path)
        print(*lines, last, sep="\n")
        return Report(result, checker.loaded.assignment.title)
    return None


def _stop_in_the_notebook() -> None:
    """Python's own debugger would wait on a keyboard that a kernel does not have."""
    import_module("IPython.core.debugger").Pdb().set_trace(sys._getframe(1))


def _saved_here() -> Path:
    """This notebook where JupyterLab or VS Code names it, or else its folder."""
    named = _shell().user_ns.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    paths = (Path(named), Path(Path(named).name))
    return next((path for path in paths if path.is_file()), Path.cwd())


def _saved_from_colab(assignment: str) -> Path:
    """Colab keeps the notebook on Drive, and gives it to the kernel on request."""
    reply = import_module("google.colab._message").blocking_request("get_ipynb", timeout_sec=60)
    if not reply:
        raise UsageError("Colab did not send the notebook. Use File > Download, and hand that in.")
    path = Path.cwd() / f"{assignment}-from-colab.ipynb"
    path.write_text(json.dumps(reply["ipynb"]), "utf-8")
    return path


def _history() -> tuple[Cell, ...]:
    runs = enumerate(_shell().history_manager.input_hist_raw)
    return tuple(Cell(without_payload(text), run) for run, text in runs if text)


def _defined_in(*cells: Cell) -> Definitions:
    return Definitions(Code(Source(KERNEL_HISTORY, cells)))


def _saved_definitions(checker: Checker, path: Path) -> Definitions:
    with suppress(UsageError):
        if code := checker.read(path).code:
            return Definitions(code)
    return _defined_in()


def _not_run(checker: Checker, names: list[str]) -> list[str]:
    """A kernel sees an edit only once it is saved."""
    if not (path := _saved_here()).is_file():
        return []
    saved, runs = _saved_definitions(checker, path), [*map(_defined_in, _history())]
    return [
        f"The saved notebook has a version of {name} that you have not run. "
        "If that is the one to check, run its cell first."
        for name in names
        if saved.written(name) not in ("", *(run.written(name) for run in runs))
    ]


def _not_saved(checker: Checker, path: Path) -> list[str]:
    saved, ran = _saved_definitions(checker, path), _defined_in(*_history())
    return [
        f"The {name} that you last ran is not the one in the saved notebook. "
        "To hand in what you see, save the notebook and run `pack()` again."
        for name in checker.loaded.assignment.exercises
        if ran.written(name) not in ("", saved.written(name))
    ]


def _check_cells(checker: Checker, *exercises: Named) -> SubmissionResult:
    submission = with_helpers(Source(KERNEL_HISTORY, _history()), Path.cwd(), checker.loaded.spec)
    result = checker.check(submission, [_name(each) for each in exercises])
    for each in result.exercises:
        if each.status is Status.NOT_STARTED and each.code is None and each.message:
            each.message += " Only cells that you have run count, so run its cell first."
    return hand_in.with_helpers_noted(result, submission, "`pack()`")


def _result_of(checker: Checker, exercise: Named) -> ExerciseResult:
    results = _check_cells(checker, exercise).exercises
    return next(each for each in results if each.name == _name(exercise))


def _name(exercise: Named) -> str:
    return str(getattr(exercise, "__name__", exercise))


def _shell() -> Any:
    shell = import_module("IPython").get_ipython()
    if shell is None:
        raise RuntimeError("This works in a notebook. In a terminal, see `grade --help`.")
    return shell


@contextmanager
def _checker() -> Iterator[Checker]:
    """Prints a usage error in place of a traceback."""
    checker = _open(CARRIED_KIT, Path.cwd())
    try:
        yield checker
    except UsageError as error:
        print(error)
    except KeyboardInterrupt:
        _open.cache_clear()  # its launcher may be in the middle of an exchange
        raise


@cache
def _open(carried: Path | None, folder: Path) -> Checker:
    course = os.environ.get("LOSSGRADE_COURSE")
    kit = Kit.open(carried) if carried else Kit.near(folder)
    kit = kit or find_kit(None, course_dir=Path(course) if course else None)
    launcher = start_launcher()
    atexit.register(launcher.close)
    return Checker(kit, launcher)
