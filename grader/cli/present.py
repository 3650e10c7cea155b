"""What `grade run` prints, and its exit status."""

import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from grader.cli.output import tell
from grader.data.results.feedback import for_student
from grader.data.results.mark import Mark, is_under
from grader.data.results.model import SubmissionResult
from grader.marking.pipeline.grading import Graded, Request
from grader.reports import github
from grader.reports.json_report import write_json
from grader.reports.plain import advice, counted, number
from grader.reports.standing import first_to_fix
from grader.submissions.submission import Intake

_MOST_LINES = 30


class Progress:
    """Says which reading was taken, then shows a bar where there is a terminal."""

    def __init__(self) -> None:
        self._bar: Any = None

    def __call__(self, intake: Intake, done: int) -> None:
        if done == 0:
            tell(f"Read as {intake.reading}.")
        elif sys.stderr.isatty() and not intake.single:
            if self._bar is None:  # not earlier: its thread must not run during a fork
                from rich.console import Console
                from rich.progress import Progress as Bar

                self._bar = Bar(console=Console(stderr=True), transient=True, redirect_stdout=False)
                self._bar.start()
                self._task = self._bar.add_task("Grading", total=len(intake.entries))
            self._bar.update(self._task, completed=done)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def present(
    graded: Graded,
    request: Request,
    as_json: bool = False,
    fail_under: float | None = None,
    junit: Path | None = None,
) -> int:
    name, title = graded.loaded.name, graded.loaded.assignment.title
    if as_json:
        write_json(sys.stdout.buffer, name, graded.seed, graded.results())
    else:
        with github.commands_paused(sys.stdout):
            _print_table(graded, f"{title} (simulated class)" if request.simulated else title)
    _tell_some(f"Note: {notice}" for notice in graded.notices)
    _tell_some(
        f"Changed: {change.student} from {number(change.before)} to {number(change.after)}"
        f" ({', '.join(change.exercises) or 'other weights'})"
        for change in sorted(graded.changes, key=lambda change: change.student)
    )
    _tell_some(map(str, graded.moves))
    _tell_some(
        f"Held: {mark.identity.student}. {doubt.text}"
        for mark in graded.marks
        for doubt in mark.doubts
        if doubt.holds
    )
    if graded.reused:
        tell(f"Kept the results of {counted(graded.reused, 'unchanged submission')}.")
    if request.out:
        tell(f"Open {request.out / 'index.html'}. Beside it are grades.csv and reports/.")
        if waiting := sum(bool(mark.awaiting) for mark in graded.marks):
            tell(
                f"Awaiting marking by hand: {counted(waiting, 'student')}. "
                f"Run `grade review {request.out}`."
            )
    elif not (as_json or graded.intake.single):
        tell("Add --out DIR for grades.csv and a full report for each student.")
    if junit:
        from grader.reports.junit import write_junit

        write_junit(junit, name, (result for result, _ in _as_shown(graded)), graded.marks)
    if github.in_actions():
        stream = sys.stderr if as_json else sys.stdout
        github.report(stream, title, _as_shown(graded), request.paths, graded.intake.single)
    return _status(graded, fail_under)


def _as_shown(graded: Graded) -> Iterator[tuple[SubmissionResult, Mark]]:
    return ((for_student(result, graded.feedback), mark) for result, mark in graded.results())


def _print_table(graded: Graded, title: str) -> None:
    from rich.console import Console

    from grader.reports.terminal import print_class, print_submission

    console = Console(highlight=False)
    if not graded.intake.single:
        print_class(console, graded.marks, partial(_advice, graded), title=title)
        return
    for result, mark in _as_shown(graded):
        print_submission(console, result, title=title)
        for adjustment in mark.adjustments:
            tell(f"Note: {adjustment}")
        if mark.adjustments and mark.score is not None:
            tell(f"Final mark: {number(mark.score)} / {number(mark.max_score)}")


def _advice(graded: Graded, mark: Mark) -> str:
    result = graded.store.get(mark.identity.student)
    return advice(result, first_to_fix(result, mark)) if result else ""


def _status(graded: Graded, fail_under: float | None) -> int:
    if graded.faults:
        tell(f"Error: the grader failed on {counted(graded.faults, 'submission')}. Run it again.")
        return 3
    given = {entry.identity.student for entry in graded.intake.entries}
    marks = (mark for mark in graded.marks if mark.identity.student in given)
    return int(any(is_under(mark.score, mark.max_score, fail_under) for mark in marks))


def _tell_some(lines: Iterable[str]) -> None:
    listed = list(lines)
    for line in listed[:_MOST_LINES] if sys.stderr.isatty() else listed:
        tell(line)
    if sys.stderr.isatty() and len(listed) > _MOST_LINES:
        tell(f"... and {len(listed) - _MOST_LINES:,} more.")
