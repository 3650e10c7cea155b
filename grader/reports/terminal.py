"""Results in a terminal. Words carry the meaning; colour only repeats it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from grader.data.results.mark import Mark
from grader.data.results.model import ExerciseResult, Status, SubmissionResult
from grader.reports.plain import (
    LABEL_WIDTH,
    Fact,
    Topic,
    account,
    class_figures,
    counted,
    number,
    printed_fact,
    problem_fact,
)
from grader.text import one_line, printable

Details = Literal["all", "first"]  # which failures are told in full

MAX_ROWS = 40
_TO_DO = "Read its docstring, put your code in place of `raise NotImplementedError`, and save."
_BAR_WIDTH = 22
_NAME_WIDTH = 26
_STATUS_STYLES = {
    Status.PASSED: "green",
    Status.NOT_STARTED: "dim",
    Status.GRADER_FAULT: "magenta",
}
_FACT_STYLES = {Topic.CAUSE: "bold", Topic.EXPECTED: "green", Topic.ACTUAL: "red"}
_LONGEST_CALL = 400  # characters; a longer one would push the failure off the screen


def print_class(
    console: Console, marks: Sequence[Mark], first_to_fix: Callable[[Mark], str], *, title: str
) -> None:
    """A row per student, or in a large class the lowest marks, then the class's figures."""
    shown = marks
    if len(marks) > MAX_ROWS:
        shown = sorted(marks, key=lambda m: (m.missing, m.score is not None, m.score))[:MAX_ROWS]
    names = [_line(console, _who(mark)) for mark in shown]
    width = max(cell_len(name) for name in ["Student", *names])
    width = min(width, max(_NAME_WIDTH, console.width // 3))
    room = console.width - width - len("  missing  ")

    console.print(Text(_line(console, title), "bold"), end="\n\n")
    console.print(Text(f"{'Student':{width}}  {'Score':>7}  First to fix", "dim"))
    for mark, name in zip(shown, names):
        advice = _line(console, first_to_fix(mark))
        if mark.awaiting and mark.so_far is not None:
            advice = f"{number(mark.so_far)} so far, {mark.status}. {advice}"
        row = Text(set_cell_size(_clipped(name, width), width) + "  ")
        row.append(_score(mark)).append(f"  {_clipped(advice, room)}").rstrip()
        console.print(row)
    if len(shown) < len(marks):
        note = f"These are the lowest {MAX_ROWS} of {len(marks):,}. grades.csv has everyone."
        console.print(Text(note, "dim"))
    figures = (f"{label} {value}" for label, value in class_figures(marks).items())
    console.print(Text.assemble("\n", (counted(len(marks), "student"), "bold")), end="")
    console.print(Text(f": {', '.join(figures)}"))


def print_submission(
    console: Console,
    result: SubmissionResult,
    *,
    title: str,
    points: bool = True,
    details: Details = "all",
) -> None:
    """A line per exercise, the progress, then the failures in full.

    Without `points` it is a student's own check, which also shows every exercise's prints.
    """
    lines = [title_line(console, title, result.file), Text()]
    lines += [
        *exercise_lines(console, result, points),
        Text(),
        progress_line(console, result, points),
    ]
    notes = [Fact("Note", note) for note in result.notes]
    if result.problem:
        notes.insert(0, problem_fact(result.problem))
    if notes:
        lines += [Text(), *fact_lines(console, notes)]
    for exercise, in_full in () if result.problem else _to_explain(result, details):
        if in_full:
            facts = account(exercise) if points else own_account(exercise)
        else:
            facts = [] if points else printed_fact(exercise)
        if facts:
            heading = exercise_heading(console, exercise)
            heading.append("  (start here)" if exercise is result.first_to_fix else "")
            lines += [Text(), heading, *fact_lines(console, facts)]
    print_lines(console, lines)


def _to_explain(
    result: SubmissionResult, details: Details
) -> Iterator[tuple[ExerciseResult, bool]]:
    """Each exercise, and whether it is told in full. One reason for "not started" is told once."""
    told = set()
    for exercise in result.exercises:
        reason = exercise.status, exercise.message
        is_news = exercise.status is not Status.PASSED and reason not in told
        in_full = exercise is result.first_to_fix or (details == "all" and is_news)
        if in_full and exercise.status is Status.NOT_STARTED:
            told.add(reason)
        yield exercise, in_full


def print_lines(console: Console, lines: Sequence[Text]) -> None:
    """Prints without wrapping, since a call that is meant for pasting must stay whole."""
    console.print(Text("\n").join(lines), soft_wrap=True)


def own_account(exercise: ExerciseResult) -> list[Fact]:
    if exercise.status is Status.NOT_STARTED and not exercise.message:
        return [Fact("To do", _TO_DO), *printed_fact(exercise)]
    return printed_fact(exercise) if exercise.status is Status.PASSED else account(exercise)


def title_line(console: Console, title: str, file: str) -> Text:
    title = _clipped(_line(console, title), console.width - 1)
    file = _clipped(_line(console, file), console.width - cell_len(title) - 3)
    return Text.assemble((title, "bold"), (f"  {file}", "dim"))


def exercise_heading(console: Console, exercise: ExerciseResult) -> Text:
    return Text.assemble((_line(console, exercise.name), "bold"), "  ", _status(exercise.status))


def exercise_lines(console: Console, result: SubmissionResult, points: bool) -> list[Text]:
    names = [_line(console, exercise.name) for exercise in result.exercises]
    width = max(map(len, names), default=0)
    rows = []
    for exercise, name in zip(result.exercises, names):
        row = Text.assemble(f"  {name:{width}}  ", _status(exercise.status))
        if points and exercise.status is not Status.GRADER_FAULT:
            row.pad_right(width + 16 - len(row))
            row.append(f"{number(exercise.score):>6} / {number(exercise.max_score)}")
        if exercise.status is Status.PASSED and exercise.message:
            row.append("  form only", "dim")
        if exercise.followed_through:
            row.append("  with follow-through", "dim")
        rows.append(row)
    return rows


def progress_line(console: Console, result: SubmissionResult, points: bool) -> Text:
    count = len(result.exercises)
    passed = sum(exercise.status is Status.PASSED for exercise in result.exercises)
    filled = _BAR_WIDTH * passed // max(count, 1)
    full, empty = "#-" if console.options.ascii_only else "█░"
    progress = Text.assemble(
        "  ",
        (full * filled, "green"),
        (empty * (_BAR_WIDTH - filled), "dim"),
        f"  {passed} of {counted(count, 'exercise')} passed",
    )
    if points:
        score = f"Score {number(result.score)} / {number(result.max_score)}"
        progress.append(f"   {'No score' if result.faulted else score}", "bold")
    return progress


def fact_lines(console: Console, facts: Sequence[Fact]) -> list[Text]:
    # One column is spare, since an old Windows console breaks a line that fills its row.
    width = max(console.width - LABEL_WIDTH - 3, 20)
    lines = []
    for fact in facts:
        label, whole = f"{fact.label}:", fact.topic is Topic.CALL
        if whole and len(fact.text) > _LONGEST_CALL:
            continue
        words = _with_carets_in_view(fact.text, width) if fact.topic is Topic.SUSPECT else fact.text
        text = Text(_encodable(console, printable(words)), _FACT_STYLES.get(fact.topic, ""))
        for line in [text] if whole else text.wrap(console, width, overflow="fold"):
            line.rstrip()
            lines.append(Text.assemble((f"  {label:{LABEL_WIDTH}}", "dim"), line))
            label = ""
    return lines


def _with_carets_in_view(text: str, width: int) -> str:
    """Cuts a long line of code down to its underlined part, as wrapping would part the two."""
    lines = text.split("\n")
    if len(lines) > 2 and set(lines[2].strip()) == {"^"} and len(lines[1]) > width:
        code, carets = lines[1:3]
        if cut := max(min(len(carets) + 8 - width, carets.index("^") - 5), 0):
            code, carets = f"  ...{code[cut + 5 :]}", carets[cut:]
        lines[1:3] = _clipped(code, width), carets[:width]
    return "\n".join(lines)


def _who(mark: Mark) -> str:
    student, name = mark.identity.student, mark.identity.name
    return student if name == student else f"{student} {name}"


def _score(mark: Mark) -> Text:
    if mark.score is None:
        word = "missing" if mark.missing else "to mark" if mark.awaiting else "no mark"
        return Text(word, "magenta")
    return Text(f"{number(mark.score):>7}", "green" if mark.score >= mark.max_score else "bold")


def _status(status: Status) -> Text:
    return Text(status.label, _STATUS_STYLES.get(status, "red"))


def _clipped(text: str, width: int) -> str:
    # rich's own ellipsis is a character that some consoles cannot encode.
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, max(width - 3, 0)).rstrip(". ") + "..."


def _line(console: Console, text: str) -> str:
    return _encodable(console, one_line(text))


def _encodable(console: Console, text: str) -> str:
    return text.encode(console.encoding, "backslashreplace").decode(console.encoding)
