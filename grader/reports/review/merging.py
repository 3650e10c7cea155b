"""Takes in the marks that an assistant gave on a copy of the folder."""

from collections.abc import Callable, Sequence
from pathlib import Path

from grader.data.results import database, journal
from grader.data.results.journal import Change, Journal
from grader.errors import UsageError
from grader.gradebook.upgrade import upgraded
from grader.reports.moves import moves_between, totals
from grader.reports.plain import counted
from grader.reports.review.folder import ReviewFolder
from grader.reports.review.history import students_of
from grader.reports.review.refresh import rewrite


def merge(
    folder: Path,
    copies: Sequence[Path],
    who: str,
    say: Callable[[str], None],
    confirm: Callable[[], object],
) -> None:
    """Lists the totals that will move, and then calls `confirm`. The copies are not changed."""
    own = ReviewFolder(folder)
    taken: list[Change] = []
    with own.opened() as (_, snapshot):
        for copy in copies:
            other = _journal_in(copy, own)
            changes = own.journal.after(taken).merging(who, f"Merged {copy}", other)
            taken += changes
            say(f"{copy} has {counted(len({c.step for c in changes[:-1]}), 'new change')}.")
            if absent := set(students_of(list(other.changes.values()))) - {"", *snapshot.students}:
                say(f"Note: it marks {counted(len(absent), 'student')} with no result here.")
        before, after = snapshot.marks, snapshot.marks_after(taken)
    if moves := moves_between(totals(before.values()), totals(after.values())):
        for move in moves:
            say(str(move))
        confirm()
    own.journal.add(taken)
    if taken:
        say(f'Merged. To take a merge back, use "History" in `grade review {folder}`.')
    if conflicts := own.journal.conflicts:
        say(
            f"The copies disagree in {counted(len(conflicts), 'place')}. A student whose score "
            f"rests on one has no mark until you choose, in `grade review {folder}`."
        )
    for notice in rewrite(folder):
        say(f"Note: {notice}")


def _journal_in(copy: Path, own: ReviewFolder) -> Journal:
    path = copy / journal.NAME if copy.is_dir() else copy
    if not path.is_file():
        raise UsageError(f"{path} was not found. Name a marked copy or its review.db.")
    has_results = (path.parent / database.NAME).exists()
    return upgraded(Journal(path, own.assignment), path.parent if has_results else own.path)
