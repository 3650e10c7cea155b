"""One question's answers across the class, with identical ones as one."""

from dataclasses import dataclass
from functools import lru_cache

from grader.data.results.decisions import HandMark
from grader.reports.review.folder import Snapshot, Student


@dataclass(slots=True)
class AnswerGroup:
    """Students with the same answer and files who have the same mark and comment, or none."""

    students: list[Student]
    evidence: tuple[str, str]  # the digests of the answer and of the files beside it
    mark: HandMark | None  # the first student's
    share: float | None
    remark: str
    in_conflict: bool
    exempt: bool
    changed: bool  # since it was marked

    @property
    def is_done(self) -> bool:
        return self.exempt or not (self.share is None or self.changed or self.in_conflict)


def group_answers(
    snapshot: Snapshot, question: str, apart: frozenset[str] = frozenset()
) -> list[AnswerGroup]:
    """In the order of their first students. Those in `apart` join only each other."""
    return _grouped(snapshot, question, apart, len(snapshot.hand.journal.changes))


@lru_cache(maxsize=16)
def _grouped(
    snapshot: Snapshot, question: str, apart: frozenset[str], changes: int
) -> list[AnswerGroup]:
    hand, exempt, journal = snapshot.hand, snapshot.exempt, snapshot.hand.journal
    marks = journal.hand_marks[question]
    groups: dict[object, AnswerGroup] = {}
    shares: dict[object, float | None] = {}
    for id, student in snapshot.students.items():
        if (work := student.summary) is None:
            continue
        evidence = work.answers.get(question, ""), work.documents or work.attempt
        mark, remark = marks.get(id), hand.remark(id, question)
        conflict, is_exempt = ("mark", id, question) in journal.conflicts, (id, question) in exempt
        given = mark and (mark.items, mark.share, mark.base)
        changed = bool(mark and not mark.is_for(work))
        # Those who were marked apart stay apart, even while their marks happen to be equal.
        step = mark and journal.latest(mark.key)[-1].step
        company = id if conflict or not evidence[0] else (step, id in apart)
        key = evidence, given, changed, remark, is_exempt, company
        if (group := groups.get(key)) is None:
            if given not in shares:
                shares[given] = hand.share(mark)
            state = mark, shares[given], remark, conflict, is_exempt, changed
            group = groups[key] = AnswerGroup([], evidence, *state)
        group.students.append(student)
    return list(groups.values())


def progress(groups: list[AnswerGroup]) -> tuple[int, int]:
    """How many students are done, of how many."""
    sizes = [(len(group.students), group.is_done) for group in groups]
    return sum(size for size, done in sizes if done), sum(size for size, _ in sizes)


def next_to_mark(groups: list[AnswerGroup], after: int) -> AnswerGroup | None:
    later_first = groups[after + 1 :] + groups[: after + 1]
    return next((group for group in later_first if not group.is_done), None)
