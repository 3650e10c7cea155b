"""Gives every student an id of their own, even on a disk that ignores case."""

from collections import Counter
from itertools import count

from msgspec.structs import replace

from grader.data.uploads.names import fold
from grader.platforms.download import DownloadedStudent


def make_unique(students: list[DownloadedStudent]) -> dict[str, list[str]]:
    """A shared id gives way to a longer name, or else gets a number. Returns what each became."""
    became: dict[str, tuple[str, list[str]]] = {}
    uses = Counter(fold(student.identity.student) for student in students)
    clashing = [student for student in students if uses[fold(student.identity.student)] > 1]
    taken = {key for key, number in uses.items() if number == 1}
    longer = Counter(fold(name) for student in clashing for name in set(student.longer_ids))
    for student in clashing:
        shared = student.identity.student
        options = [name for name in student.longer_ids if longer[fold(name)] == 1]
        numbered = (f"{shared}~{number}" for number in count(1))
        # No one keeps a shared id unless it is their whole name: it would claim the other's row.
        free = (name for group in (options, numbered) for name in group if fold(name) not in taken)
        student.identity = replace(student.identity, student=next(free))
        taken.add(fold(student.identity.student))
        became.setdefault(fold(shared), (shared, []))[1].append(student.identity.student)
        student.notes += (
            f"{uses[fold(shared)]} entries have the id {shared}. They were graded apart, this one"
            f" as {student.identity.student}.",
        )
    return dict(became.values())
