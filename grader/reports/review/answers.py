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
    is_done: bool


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
    marks, groups = journal.hand_marks[question], dict[object, AnswerGroup]()
    worth: dict[object, float | None] = {}
    for id, student in snapshot.students.items():
        if (work := student.summary) is None:
            continue
        evidence = work.answers.get(question, ""), work.documents or work.attempt
        mark, remark = marks.get(id), hand.remark(id, question)
        key = "mark", id, question
        conflict, is_exempt = key in journal.conflicts, (id, question) in exempt
        share, changed, step = None, False, ""
        if mark:
            if (share := worth.get(given := (mark.items, mark.share, mark.base))) is None:
                share = worth[given] = hand.share(mark)
            # Those who were marked apart stay apart, even while their marks happen to be equal.
            changed, step = not mark.is_for(work), journal.latest(key)[-1].step
        company = id if conflict or not evidence[0] else (step, id in apart)
        alike = evidence, mark and given, changed, remark, is_exempt, company
        if group := groups.get(alike):
            group.students.append(student)
        else:
            is_done = is_exempt or not (share is None or changed or conflict)
            state = mark, share, remark, conflict, is_exempt, changed, is_done
            groups[alike] = AnswerGroup([student], evidence, *state)
    return list(groups.values())


def progress(groups: list[AnswerGroup]) -> tuple[int, int]:
    """How many students are done, of how many."""
    sizes = [(len(group.students), group.is_done) for group in groups]
    return sum(size for size, done in sizes if done), sum(size for size, _ in sizes)


def next_to_mark(groups: list[AnswerGroup], after: int) -> AnswerGroup | None:
    later_first = groups[after + 1 :] + groups[: after + 1]
    return next((group for group in later_first if not group.is_done), None)
