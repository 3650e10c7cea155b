"""One question's answers across the class, with identical ones as one."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from grader.data.results.decisions import HandMark
from grader.reports.review.folder import Snapshot, Student


@dataclass
class AnswerGroup:
    """Students with the same answer who have the same mark and comment, or none."""

    students: list[Student]
    digest: str
    mark: HandMark | None  # the first student's
    share: float | None
    remark: str
    in_conflict: bool
    exempt: bool

    @property
    def changed(self) -> bool:
        return self.mark is not None and self.mark.answer != self.digest

    @cached_property
    def is_done(self) -> bool:
        return self.exempt or not (self.share is None or self.changed or self.in_conflict)


def digest_of_answer(student: Student, question: str) -> str:
    return student.summary.answers.get(question, "") if student.summary else ""


def group_answers(snapshot: Snapshot, question: str, alone: str = "") -> list[AnswerGroup]:
    """In the order of their first students. The student with the handle `alone` joins no group."""
    return _grouped(snapshot, question, alone, len(snapshot.hand.journal.changes))


@lru_cache(maxsize=16)
def _grouped(snapshot: Snapshot, question: str, alone: str, changes: int) -> list[AnswerGroup]:
    hand, exempt = snapshot.hand, snapshot.exempt
    groups: dict[object, AnswerGroup] = {}
    shares: dict[object, float | None] = {}
    for student in snapshot.students.values():
        if student.summary is None:
            continue
        digest, mark = digest_of_answer(student, question), hand.mark(student.id, question)
        remark, is_exempt = hand.remark(student.id, question), (student.id, question) in exempt
        conflict = ("mark", student.id, question) in hand.journal.conflicts
        given = mark and (mark.items, mark.share, mark.answer)
        # Those who were marked apart stay apart, even while their marks happen to be equal.
        step = mark and hand.journal.latest(mark.key)[-1].step
        apart = student.id if conflict or not digest or student.handle == alone else step
        key = digest, given, remark, is_exempt, apart
        if key not in groups:
            if (worth := mark and (mark.items, mark.share)) not in shares:
                shares[worth] = hand.share(mark)
            groups[key] = AnswerGroup([], digest, mark, shares[worth], remark, conflict, is_exempt)
        groups[key].students.append(student)
    return list(groups.values())


def progress(groups: list[AnswerGroup]) -> tuple[int, int]:
    """How many students are done, of how many."""
    sizes = [(len(group.students), group.is_done) for group in groups]
    return sum(size for size, done in sizes if done), sum(size for size, _ in sizes)


def next_to_mark(groups: list[AnswerGroup], after: int) -> AnswerGroup | None:
    later_first = groups[after + 1 :] + groups[: after + 1]
    return next((group for group in later_first if not group.is_done), None)
