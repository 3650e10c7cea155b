"""Brings a review.db from format 1, whose marks did not record their basis, to format 2."""

from pathlib import Path

from msgspec.structs import replace

from grader.data.results.decisions import NO_WORK, Acceptance, Adjustment, Decision, HandMark
from grader.data.results.journal import Journal
from grader.data.results.store import Store
from grader.gradebook.by_hand import HandMarking
from grader.gradebook.doubts import open_doubts
from grader.gradebook.enrolment import Enrolment
from grader.gradebook.folder import ROSTER, keep_a_copy
from grader.gradebook.people import Directory
from grader.gradebook.roster import read_class_list


def upgraded(journal: Journal, folder: Path, save: bool = False) -> Journal:
    """With every total as it was, by the results in `folder`. Only `save` changes the file."""
    if journal.format != 1:
        return journal
    with Store.read(folder) as store:
        hand = HandMarking(store.outline(), journal)
        summaries = {each.identity.student: each for each in store.summaries()}
    roster = Enrolment(Directory(read_class_list(folder / ROSTER)), [])
    identities = [each.identity for each in summaries.values()]
    missing = {member.identity.student for member in roster.whole(identities)[1]}

    def with_basis(made: Decision | None) -> Decision | None:
        if isinstance(made, HandMark) and made.question in hand.outline.questions:
            return _mark(made, hand)
        if not isinstance(made, Adjustment):
            return made
        summary = summaries.get(made.student)
        was_missing = made.student in missing or (summary and summary.attempt)
        is_same_work = summary and made.attempt == summary.attempt
        checked = summary.checked(made.exercise, hand.outline.points) if summary else None
        return replace(
            made,
            attempt=made.attempt or (NO_WORK if was_missing else ""),
            checked=checked if is_same_work else None,
            knew=tuple(each.slot for each in hand.adjustments(made.student)),
        )

    changes = [replace(each, value=with_basis(each.value)) for each in journal.changes.values()]
    new = Journal(journal.path, changes=changes)
    # Format 1 flagged a decision about replaced work, and still gave a total. These go on so.
    hand = HandMarking(hand.outline, new)
    flagged = [
        Acceptance(student, doubt.id, unseen=True)
        for student, summary in summaries.items()
        for doubt in open_doubts(replace(summary, held={}), hand.adjustments(student), [], hand)
    ]
    what = "Upgrade: decisions about replaced work still count"
    new = new.after(new.step("lossgrade", what, {each.key: each for each in flagged}))
    if not save:
        return new
    keep_a_copy(journal.path, journal.path.read_bytes())
    return journal.rewritten(new.changes.values())


def _mark(mark: HandMark, hand: HandMarking) -> HandMark:
    """Its items counted as the course had them, from wherever the rubric started."""
    declared = hand.declared(mark.question)
    items = tuple(
        declared.get(item.id) or replace(item, removed=bool(hand.journal.value(item.key)))
        for item in mark.items
    )
    mark = replace(mark, items=items)
    is_unsettled = ("start", mark.question) in hand.journal.conflicts or not hand.items(mark)
    if mark.share is not None or is_unsettled:
        return mark
    return replace(mark, base=float(hand.from_full(mark.question)))
