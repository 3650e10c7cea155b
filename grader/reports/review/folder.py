"""The results folder as the app sees it, kept in step with runs and edits beside the app."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from grader.data.results.attempt import digest_of
from grader.data.results.decisions import EVERYONE, Adjustment
from grader.data.results.journal import Change, Journal
from grader.data.results.mark import Mark
from grader.data.results.store import Store
from grader.data.results.summary import Summary
from grader.errors import UsageError
from grader.gradebook.book import Gradebook
from grader.gradebook.by_hand import HandMarking
from grader.gradebook.scoring import in_force, own_adjustments, settled_questions
from grader.gradebook.upgrade import upgraded
from grader.reports.review.failures import FailureGroup, group_failures

_INSTRUCTORS_FILES = {"roster", "overrides", "extensions", "deadline", "term", "students"}


@dataclass(frozen=True)
class Student:
    id: str
    handle: str  # stands for the id in addresses, and for the name where names are hidden
    name: str
    summary: Summary | None  # None for a student who is on the roster and handed nothing in

    @property
    def documents(self) -> str:
        return self.summary.documents if self.summary else ""

    def answer(self, question: str) -> str:
        """Its digest."""
        return self.summary.answers.get(question, "") if self.summary else ""


class Snapshot:
    """The class as it is stored. It holds until a run or an edit to the instructor's files."""

    def __init__(self, store: Store, journal: Journal) -> None:
        self.folder, self.outline = store.folder, store.outline()
        self.hand = HandMarking(self.outline, journal)
        self._book = Gradebook(store.folder, self.outline, journal=journal)
        self._summaries = {each.identity.student: each for each in store.summaries()}
        self._members = self._book.members(self._summaries.values())
        self._marks: dict[str, Mark] = {}
        self._marked_at = self._exempt_at = -1
        self._exempt: set[tuple[str, str]] = set()
        students = (
            Student(id, _handle(store.assignment, id), mark.identity.name, self._summaries.get(id))
            for id, mark in self.marks.items()
        )
        # By handle, so that the order says nothing about who is who.
        self.students = {each.id: each for each in sorted(students, key=lambda s: s.handle)}
        self._by_handle = {each.handle: each for each in self.students.values()}

    def student(self, handle: str) -> Student:
        if handle not in self._by_handle:
            raise UsageError("That student is no longer in the results.")
        return self._by_handle[handle]

    @property
    def marks(self) -> dict[str, Mark]:
        if self._marked_at != len(self.hand.journal.changes):
            marks = self._book.marks(self._summaries.values())
            self._marks = {mark.identity.student: mark for mark in marks}
            self._marked_at = len(self.hand.journal.changes)
        return self._marks

    def marks_after(self, changes: Iterable[Change]) -> dict[str, Mark]:
        """As they would be. Nothing is saved."""
        book = copy(self._book)
        book.by_hand = HandMarking(self.outline, self.hand.journal.after(changes))
        return {mark.identity.student: mark for mark in book.marks(self._summaries.values())}

    def adjustments(self, student: str) -> list[Adjustment]:
        if student == EVERYONE:
            return self.hand.adjustments(student)
        return own_adjustments(self._members[student], self.hand)

    def is_changed(self, student: Student, question: str) -> bool:
        """Whether the student has a mark for another answer than the present one."""
        mark = self.hand.mark(student.id, question)
        return bool(mark and student.summary and not mark.is_for(student.summary))

    def heeding(self, changes: Iterable[Change]) -> set[str]:
        """The students for whom an adjustment among these changes would count."""
        hand = HandMarking(self.outline, self.hand.journal.after(changes := list(changes)))
        made, worth = {c.value for c in changes}, {**self.outline.points, "": 1}
        found = set()
        for id, member in self._members.items():
            counted = in_force(member, self._summaries.get(id), hand, worth, [])
            total = [each for each in counted if each.decides and not each.exercise]
            if not made.isdisjoint(total or counted):
                found.add(id)
        return found

    @property
    def warnings(self) -> list[str]:
        return self._book.warnings if self.marks else []

    @property
    def exempt(self) -> set[tuple[str, str]]:
        """Each student and question that needs no marking, as it is excused or its score is set.

        Only adjustments change this, so marking an answer does not work out the class again.
        """
        if self._exempt_at != (count := self.hand.journal.counts["adjustment"]):
            members = self._members.items()
            self._exempt = {(id, q) for id, m in members for q in settled_questions(m, self.hand)}
            self._exempt_at = count
        return self._exempt

    @cached_property
    def failures(self) -> dict[str, list[FailureGroup]]:
        with Store.read(self.folder) as store:
            known = (result for result in store.results() if result.student in self.students)
            return group_failures(known)


class ReviewFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        with Store.read(path) as store:
            self.assignment = store.assignment
            self.journal = upgraded(Journal.of(path, store.assignment), path, save=True)
            self._version, self._snapshot = self._version_of(store), Snapshot(store, self.journal)

    @contextmanager
    def opened(self) -> Iterator[tuple[Store, Snapshot]]:
        self.journal.refresh()
        with Store.read(self.path) as store:
            if (version := self._version_of(store)) != self._version:
                self._snapshot, self._version = Snapshot(store, self.journal), version
            yield store, self._snapshot

    def _version_of(self, store: Store) -> object:
        term = self.path.resolve().parent
        folders = (self.path, term) if (term / "term.toml").exists() else (self.path,)
        own = (p for folder in folders for p in folder.glob("*.*") if p.stem in _INSTRUCTORS_FILES)
        edited = {path: path.stat().st_mtime_ns for path in own}
        return edited, store.version()


def _handle(assignment: str, student: str) -> str:
    return digest_of(f"{assignment} {student}".encode(errors="surrogatepass"))[:12]
