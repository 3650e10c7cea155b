"""Takes in the marks that an assistant gave on a copy of the folder."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.data.results import journal
from grader.data.results.journal import Journal
from grader.data.results.store import Store
from grader.errors import UsageError
from grader.reports.plain import counted
from grader.reports.review.history import students_of
from grader.reports.review.refresh import rewrite


def merge(folder: Path, copies: Sequence[Path]) -> Iterator[str]:
    """Yields what to tell the user. The copies are not changed."""
    with Store.read(folder) as store:
        assignment, known = store.assignment, {s.identity.student for s in store.summaries()}
    own, others = Journal.of(folder, assignment), {}
    for copy in copies:
        path = copy / journal.NAME if copy.is_dir() else copy
        if not path.is_file():
            raise UsageError(f"{path} was not found. Name a marked copy or its review.db.")
        others[copy] = Journal(path, assignment)
    for copy, other in others.items():
        yield f"Took {counted(own.merge(other), 'new change')} from {copy}."
        if absent := set(students_of(list(other.changes.values()))) - known - {""}:
            yield f"Note: it marks {counted(len(absent), 'student')} with no result here."
    if own.conflicts:
        yield (
            f"The copies disagree in {counted(len(own.conflicts), 'place')}. Those students have "
            f"no mark until you choose, in `grade review {folder}`."
        )
    yield from (f"Note: {notice}" for notice in rewrite(folder))
