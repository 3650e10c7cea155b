"""What the results that a folder holds already mean for this run."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from grader.data.results import database
from grader.data.results.mark import Mark
from grader.data.results.store import Store
from grader.data.results.summary import ScoreChange
from grader.errors import UsageError
from grader.gradebook.book import some_of
from grader.platforms.known import platform_of
from grader.reports.moves import Move, totals
from grader.reports.plain import number
from grader.submissions.submission import Intake
from grader.text import one_line


def only_looks_like_a_download(intake: Intake, store: Store) -> bool:
    """A lone `cs_231_9001_ann.py` is user 231's only in a folder of results from that site."""
    site = intake.entries[0].identity.platform if intake.single else ""
    mistakable = platform_of(site).mistakable
    return mistakable and all(each.identity.platform != site for each in store.summaries())


def refuse_an_unnamed_file(intake: Intake, store: Store, path: Path) -> None:
    """Every student's file may be called `<assignment>.py`, so that id does not say whose it is."""
    if not intake.single or intake.entries[0].identity.student != store.assignment:
        return
    others = any(each.identity.student != store.assignment for each in store.summaries())
    if others or store.get_note("unnamed") not in (None, bytes(path.resolve())):
        message = (
            f"The --out folder holds other results, and {path} does not say whose it is."
            " Give a file or a folder that is named after its student."
        )
        raise UsageError(one_line(message))
    store.put_note("unnamed", bytes(path.resolve()))


def left_over(student: str) -> str:
    return f" The row {student} is from an earlier run: take it out with `grade remove`."


def moves(
    told: Mapping[str, str], marks: Sequence[Mark], changes: Sequence[ScoreChange]
) -> list[Move]:
    """The totals that went otherwise than the raw scores. A first mark is no move."""
    raw = {change.student: (number(change.before), number(change.after)) for change in changes}
    return [
        Move(student, before, after)
        for student, after in totals(marks).items()
        if (before := told.get(student, "missing")) != "missing"
        and (before, after) != raw.get(student, (before, before))
    ]


def cautions(intake: Intake, store: Store, marks: Sequence[Mark], key: str) -> Iterator[str]:
    """Reasons not to upload the folder's marks as they are. `key` is that of today's checks."""
    fingerprints = store.fingerprints()
    if old := sorted(who for who, mark in fingerprints.items() if not mark.startswith(key)):
        yield (
            "These were not graded in this run, and keep results from an earlier course, seed or "
            f"version of the grader: {some_of(old)}."
        )
    given = {entry.identity.student for entry in intake.entries}
    for shared, apart in intake.shared_ids.items():
        note = f"{len(apart)} entries have the id {shared}, and were graded as {some_of(apart)}."
        if shared in fingerprints and shared not in given:
            note += left_over(shared)
        yield note
    scores = [m.raw_score for m in marks if m.identity.student in given and m.raw_score is not None]
    if len(scores) > 1 and not any(scores) and store.outline().exercises:
        yield f"Everyone in the last run scored 0. Are those submissions for {store.assignment}?"


def refuse_a_folder_in_use(out: Path) -> None:
    """Files with the names of ours, in a folder that no run has written to, are someone's own."""
    if (out / database.NAME).exists() or (out / database.LOCK).exists():
        return
    for pattern in ("grades.csv", "index.html", "reports/*.html"):
        if taken := next(out.glob(pattern), None):
            raise UsageError(f"{taken} could be overwritten. Move it, or choose another --out.")
