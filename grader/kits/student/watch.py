"""`grade check --watch`: one exercise on one screen, checked again after each save."""

import os
from collections.abc import Callable
from pathlib import Path

from rich.console import Console
from rich.text import Text

from grader.data.results.model import ExerciseResult, Status, SubmissionResult
from grader.errors import UsageError
from grader.exercises.course.assignment import Assignment
from grader.kits.student.hints import next_hints, was_tried
from grader.kits.student.keys import QUIT, keyboard
from grader.reports import terminal
from grader.reports.plain import Fact, Topic, problem_fact

_KEYS = "h hint  n next  p previous  l list  m more  q quit"
# What a short screen may leave out, the most useful first.
_DETAILS = (
    {Topic.PRINTED},
    {Topic.RESULT},
    {Topic.INPUT},
    {Topic.EXPECTED, Topic.ACTUAL},
    {Topic.TRACE},
    {Topic.WORST},
    {Topic.CHECK},
    {Topic.OTHER_CHECKS},
)
_PRINTED_LINES = 4


class WatchScreen:
    """What is shown, and how results and keys change it."""

    def __init__(
        self, console: Console, assignment: Assignment, folder: Path, result: SubmissionResult
    ) -> None:
        self._console = console
        self._assignment = assignment
        self._folder = folder
        self._result = result
        self._name = (result.first_to_fix or result.exercises[-1]).name
        self._hints: list[Fact] = []
        self._view = ""  # or the key of another view: "l" or "m"

    def update(self, result: SubmissionResult) -> None:
        """Follows the student to another exercise if a save has changed only others."""
        before = set(map(_outcome, self._result.exercises))
        tried = was_tried(self._current)
        self._result, self._view = result, ""
        names = [each.name for each in result.exercises]
        changed = [each.name for each in result.exercises if _outcome(each) not in before]
        if self._name not in (changed or names):
            self._go_to((changed or names)[0])
        if not tried or self._current.status is Status.PASSED:
            self._hints = []

    def press(self, key: str) -> None:
        exercises = self._result.exercises
        place = exercises.index(self._current)
        self._view = key if key in ("l", "m") and key != self._view else ""
        if key == "h":
            exercise = self._assignment.exercises[self._name]
            self._hints = next_hints(exercise, self._current, self._folder)
        elif key == "n":
            later = exercises[place + 1 :] + exercises[: place + 1]
            self._go_to(next((e for e in later if e.status is not Status.PASSED), later[0]).name)
        elif key == "p":
            self._go_to(exercises[place - 1].name)

    def lines(self) -> list[Text]:
        """No more than the terminal shows at once, except in the views that were asked for."""
        console, result, current = self._console, self._result, self._current
        head = [terminal.title_line(console, self._assignment.title, result.file)]
        head += [terminal.progress_line(console, result, points=False), Text()]
        foot = [Text(), Text(f"Watching for saves.  {_KEYS}", "dim")]
        if self._view == "l":
            return [*head, *terminal.exercise_lines(console, result, points=False), *foot]
        head.append(terminal.exercise_heading(console, current))
        if self._view == "m":
            return [*head, *terminal.fact_lines(console, self._facts(self._hints)), *foot]
        return [*head, *self._fitted(console.height - len(head) - len(foot)), *foot]

    def _fitted(self, room: int) -> list[Text]:
        console, facts = self._console, self._facts(self._hints[-1:])
        lines = terminal.fact_lines(console, facts)
        if len(lines) <= room and all(line.cell_len < console.width for line in lines):
            return lines
        facts = [_brief(fact) if fact.topic is Topic.PRINTED else fact for fact in facts]
        topics = set(Topic).difference(*_DETAILS, [Topic.CALL])

        def lines_for(kept: set[Topic]) -> list[Text]:
            return terminal.fact_lines(console, [fact for fact in facts if fact.topic in kept])

        for group in _DETAILS:
            if len(lines_for(topics | group)) < room:
                topics |= group
        return [*lines_for(topics)[: max(room - 1, 0)], Text("  Press m for more.", "dim")]

    def _facts(self, hints: list[Fact]) -> list[Fact]:
        result, current = self._result, self._current
        if result.problem:
            return [problem_fact(result.problem)]
        facts = [*hints, *terminal.own_account(current), *(Fact("Note", n) for n in result.notes)]
        if result.first_to_fix is None:
            facts.insert(0, Fact("Done", "Everything passes. Press q, then run `grade pack`."))
        elif current.status is Status.PASSED:
            facts.insert(0, Fact("Done", "Press n for the next exercise."))
        return facts

    @property
    def _current(self) -> ExerciseResult:
        return next(each for each in self._result.exercises if each.name == self._name)

    def _go_to(self, name: str) -> None:
        if name != self._name:
            self._name, self._hints = name, []


def _outcome(result: ExerciseResult) -> tuple[object, ...]:
    """What shows that a save changed a result. Line numbers do not, since they move anyway."""
    code = result.code and result.code.text
    return result.name, result.status, result.reason, result.output, code


def _brief(fact: Fact) -> Fact:
    lines = fact.text.split("\n")
    more = ["..."] * (len(lines) > _PRINTED_LINES)
    return fact._replace(text="\n".join([*lines[:_PRINTED_LINES], *more]))


def watch(
    console: Console, assignment: Assignment, folder: Path, check: Callable[[], SubmissionResult]
) -> None:
    import watchfiles

    screen = WatchScreen(console, assignment, folder, check())
    code_only = watchfiles.PythonFilter(extra_extensions=[".ipynb"])
    saves = watchfiles.watch(
        folder,
        watch_filter=code_only,
        debounce=200,
        step=20,
        rust_timeout=40,
        yield_on_timeout=True,
    )
    with keyboard() as pressed:
        size = None
        for saved in saves:
            keys = pressed().lower()
            if QUIT in keys:
                break
            for key in keys:
                screen.press(key)
            try:
                if saved:
                    screen.update(check())
            except UsageError:  # an editor may have the file away for a moment
                continue
            if saved or keys or size != console.size:
                size = console.size
                _draw(console, screen.lines())
    console.print()


def _draw(console: Console, lines: list[Text]) -> None:
    if console.legacy_windows and console.is_terminal:
        os.system("cls")  # this console knows no escape codes
    else:
        console.clear()
    # No newline at the end, which would scroll a full screen.
    end = "" if console.is_terminal else "\n\n"
    console.print(Text("\n").join(lines), end=end, soft_wrap=True)
