"""Adds to a result what the text of the student's file shows."""

from collections.abc import Collection, Iterable

from grader.data.results.model import ExerciseResult, Status
from grader.data.source.code import KERNEL_HISTORY
from grader.worker.protocol.messages import CodeOutline


def add_remarks(
    result: ExerciseResult, outline: CodeOutline, exercises: Collection[str], notes: list[str]
) -> None:
    """What is not the cause of the lost marks for certain goes into the submission's `notes`."""
    if result.status in (Status.PASSED, Status.GRADER_FAULT):
        return
    last = outline.excerpt.start if outline.excerpt else None
    if not outline.stub:
        result.code = outline.excerpt
    misspelt = [each for each in outline.similar if each[0] not in exercises]
    if outline.misplaced and result.status is Status.NOT_STARTED:
        kind, result.location = outline.misplaced
        result.message = (
            f"Your answer is in a {kind} cell, so it is never defined. "
            "Move it to an ordinary code cell."
        )
    elif misspelt and result.status is Status.NOT_STARTED:
        name, result.location = misspelt[0]
        result.message += f" Did you mean {name}? The name must match exactly."
    elif outline.replaced and outline.stub:
        result.location = last
        result.message = (
            f"This empty stub comes after your answer ({outline.replaced}), and so replaces it. "
            "Delete the stub."
        )
    elif outline.replaced and outline.replaced.file != KERNEL_HISTORY:
        notes.append(
            f"A later definition of {result.name} ({last}) replaces your earlier one "
            f"({outline.replaced}). Only the last one is graded."
        )


def inherited_faults(
    result: ExerciseResult, outline: CodeOutline, earlier: Iterable[ExerciseResult]
) -> list[str]:
    """Notes on the faulty exercises that this one uses, where no follow-through replaced them."""
    return [
        f"{result.name} uses your {other.name}, which does not pass either. Fix that one first."
        for other in earlier
        if other.name in outline.reads and other.name not in result.followed_through
        if {result.status, other.status}.isdisjoint((Status.PASSED, Status.GRADER_FAULT))
    ]
