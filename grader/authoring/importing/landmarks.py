"""Picks the texts by which tests and written answers are found in a student's notebook."""

import re
from itertools import pairwise, takewhile

from grader.authoring.importing.draft import DraftQuestion, ImportDraft, SourceCell
from grader.exercises.course.notebook_places import words_of

_ENOUGH_WORDS = 6


def add_landmarks(draft: ImportDraft) -> None:
    prose = [cell for cell in draft.cells if (cell.kind, cell.role) == ("markdown", "given")]
    for exercise in draft.exercises:
        if exercise.is_called:
            continue
        below = draft.cells[draft.cells.index(exercise.place) :]
        texts = (_unique_start(cell, prose) for cell in below if cell in prose)
        exercise.before = next(filter(None, texts), "")
    for question in draft.questions:
        if question.first == question.end and not question.until:
            _take_cells_below(draft, question)
    for earlier, later in reversed(list(pairwise(draft.questions))):
        if not _fixed(draft.cells[earlier.end : later.first]):
            earlier.points, earlier.end = earlier.points + later.points, later.end
            if not earlier.placeholder:
                earlier.answer, earlier.placeholder = later.answer, later.placeholder
            draft.parts.remove(later)
            note = f"No text parts its answer from the one above, so it joins {earlier.name}."
            draft.notes.append((later.cell, note))
    for question in draft.questions:
        _add_borders(draft, question)


def _take_cells_below(draft: ImportDraft, task: DraftQuestion) -> None:
    """A task has no cell of its own. Students answer in the ordinary code cells that follow it."""
    below = draft.cells[task.first :]
    cells = list(takewhile(lambda cell: (cell.kind, cell.role) == ("code", "given"), below))
    if cells:
        task.end, task.answer, task.placeholder = task.end + len(cells), "code", cells[0].handed_out


def _fixed(cells: list[SourceCell]) -> list[SourceCell]:
    """Those that both the original handout and the new one have, word for word."""
    return [c for c in cells if c.role not in ("answer", "check") and words_of(c.handed_out)]


def _unique_start(cell: SourceCell, prose: list[SourceCell]) -> str:
    words = re.findall(
        r"\w+", re.sub(r"<!--.*?-->|\]\([^)]*\).*", "", cell.handed_out, flags=re.DOTALL)
    )
    others = [words_of(other.handed_out) for other in prose if other is not cell]
    for count in range(min(_ENOUGH_WORDS, len(words)), min(len(words), 40) + 1):
        start = " ".join(words[:count])
        if words_of(start) in words_of(cell.handed_out) and not any(
            words_of(start) in o for o in others
        ):
            return start
    return ""


def _add_borders(draft: ImportDraft, question: DraftQuestion) -> None:
    above = _fixed(draft.cells[: question.first])
    below = _fixed(draft.cells[question.end :])
    if above:
        earlier = words_of("\n".join(cell.handed_out for cell in above[:-1]))
        question.after = _enough(above[-1].handed_out, earlier, from_end=True)
    if below and not question.until:
        question.until = _enough(below[0].handed_out, "", from_end=False)
    if not question.after:
        note = f"No text leads up to {question.name}, so look for its answer by hand."
        draft.notes.append((question.cell, note))


def _enough(text: str, elsewhere: str, from_end: bool) -> str:
    """Whole lines from one end, until they can be told from other texts."""
    lines = [line for line in text.split("\n") if line.strip()]
    for count in range(1, len(lines) + 1):
        chosen = "\n".join(lines[-count:] if from_end else lines[:count])
        if len(words_of(chosen).split()) >= _ENOUGH_WORDS and words_of(chosen) not in elsewhere:
            return chosen
    return "\n".join(lines)
