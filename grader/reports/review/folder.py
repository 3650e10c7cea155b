"""The results folder as the app sees it, kept in step with runs and edits beside the app."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from grader.data.results.attempt import digest_of
from grader.data.results.journal import Journal
from grader.data.results.mark import Mark
from grader.data.results.store import Store
from grader.data.results.summary import Summary
from grader.errors import UsageError
from grader.gradebook import folder as files
from grader.gradebook.book import Gradebook
from grader.gradebook.by_hand import HandMarking
from grader.reports.review.failures import FailureGroup, group_failures

_INSTRUCTORS_FILES = (files.ROSTER, files.OVERRIDES, files.EXTENSIONS, files.DEADLINE)


@dataclass(frozen=True)
class Student:
    id: str
    handle: str  # stands for the id in addresses, and for the name where names are hidden
    name: str
    summary: Summary | None  # None for a student who is on the roster and handed nothing in


class Snapshot:
    """The class as it is stored. It holds until a run or an edit to the instructor's files."""

    def __init__(self, store: Store, journal: Journal) -> None:
        self.folder, self.outline = store.folder, store.outline()
        self.hand = HandMarking(self.outline, journal)
        self._book = Gradebook(store.folder, self.outline, journal=journal)
        self._summaries = {each.identity.student: each for each in store.summaries()}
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

    @property
    def warnings(self) -> list[str]:
        return self._book.warnings if self.marks else []

    @property
    def exempt(self) -> set[tuple[str, str]]:
        """Each student and question that needs no marking, as it is excused or its score is set.

        Only adjustments change this, so marking an answer does not work out the class again.
        """
        if self._exempt_at != (count := self.hand.journal.counts["adjustment"]):
            self._exempt, self._exempt_at = set(self._book.settled(self._summaries.values())), count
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
            self.journal = Journal.of(path, store.assignment)
            self._version, self._snapshot = self._version_of(store), Snapshot(store, self.journal)

    @contextmanager
    def opened(self) -> Iterator[tuple[Store, Snapshot]]:
        self.journal.refresh()
        with Store.read(self.path) as store:
            if (version := self._version_of(store)) != self._version:
                self._snapshot, self._version = Snapshot(store, self.journal), version
            yield store, self._snapshot

    def _version_of(self, store: Store) -> object:
        patterns = (f"{Path(name).stem}.*" for name in _INSTRUCTORS_FILES)
        edited = {p: p.stat().st_mtime_ns for pattern in patterns for p in self.path.glob(pattern)}
        return edited, store.version()


def _handle(assignment: str, student: str) -> str:
    return digest_of(f"{assignment} {student}".encode(errors="surrogatepass"))[:12]
