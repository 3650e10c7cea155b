"""Writes the output folder's pages and sheet. A page is rewritten only when it would differ."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import cast

from msgspec import msgpack

from grader.data.results.feedback import for_student
from grader.data.results.mark import Mark
from grader.data.results.model import Feedback, SubmissionResult
from grader.data.results.store import Store
from grader.errors import UsageError
from grader.exercises.course.layout import ENGINE, Course, digest
from grader.files import write_atomically
from grader.gradebook.book import Gradebook
from grader.gradebook.folder import keep_a_copy
from grader.reports.html.overview import ClassPage
from grader.reports.html.student import has_page, page_name, student_page
from grader.reports.moves import totals
from grader.reports.spreadsheet import Cell, write_csv


def feedback_level(store: Store) -> Feedback:
    """What students may see. A folder without an outline leaves that to its course."""
    if level := store.outline().feedback:
        return level
    if note := store.get_note("feedback"):
        return cast(Feedback, msgpack.decode(note))
    try:
        return course_of(store).settings.feedback
    except UsageError:
        return "score"


def course_of(store: Store) -> Course:
    return Course.find(root) if (root := store.course_dir()) else Course.bundled()


def page_path(folder: Path, student: str) -> Path:
    # The name is UTF-8 under any locale.
    return folder / "reports" / os.fsdecode(page_name(student).encode())


def republish(store: Store) -> list[str]:
    """Brings the pages and grades.csv up to date without the download. Returns notices."""
    book, publisher = Gradebook.of(store), Publisher(store)
    marks = book.marks(store.summaries())
    notices = (store.get_note("notices") or b"").decode().splitlines() or store.cautions()
    publisher.finish(marks, [*book.warnings, *notices])
    return publisher.notices


class StudentPages:
    """Makes the page that each student sees. Without a `level`, it is the last run's."""

    def __init__(self, store: Store, level: Feedback | None = None) -> None:
        self.store, self.outline = store, store.outline()
        self.level = level or feedback_level(store)

    def page(self, mark: Mark, result: SubmissionResult | None) -> bytes:
        return student_page(
            result and for_student(result, self.level),
            mark,
            assignment=self.store.assignment,
            title=self.outline.title,
            simulated=self.outline.simulated,
        ).encode()


class Publisher(StudentPages):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.notices: list[str] = []
        self._stamps: dict[str, str] = msgpack.decode(store.get_note("pages") or b"\x80")
        store.put_note("pages", b"")  # a run that is killed leaves no claim about any page
        design = (
            p.read_bytes() for p in sorted(ENGINE.glob("reports/**/*.*")) if p.suffix != ".pyc"
        )
        settings = f"{self.level} {self.outline.simulated} {self.outline.title!a}"
        self._style = digest([settings.encode(), *design]).encode()
        (store.folder / "reports").mkdir(exist_ok=True)

    def write_page(
        self, result: SubmissionResult | None, mark: Mark, fingerprint: str | None
    ) -> None:
        student = mark.identity.student
        path = page_path(self.store.folder, student)
        stamp = digest([self._style, msgpack.encode((fingerprint, mark))])
        if not (fingerprint and self._stamps.get(student) == stamp and path.exists()):
            write_atomically(path, self.page(mark, result))
            self._stamps[student] = stamp

    def finish(self, marks: Sequence[Mark], notices: Sequence[str]) -> None:
        store, outline = self.store, self.outline
        overview = ClassPage(store.assignment, outline.title, outline.points, outline.simulated)
        paged = {mark.identity.student: mark for mark in marks if has_page(mark)}
        fingerprints = store.fingerprints()
        for student, mark in paged.items():
            if result := store.get(student):
                overview.add(result)
            self.write_page(result, mark, fingerprints.get(student) if result else "missing")
        for student in self._stamps.keys() - paged.keys():
            page_path(store.folder, student).unlink(missing_ok=True)
            del self._stamps[student]
        self._write_sheet(store.folder / "grades.csv", marks)
        write_atomically(store.folder / "index.html", overview.render(marks, notices).encode())
        store.put_note("pages", msgpack.encode(self._stamps))
        store.put_note("totals", msgpack.encode(totals(marks)))

    def _write_sheet(self, path: Path, marks: Sequence[Mark]) -> None:
        old = path.read_bytes() if path.is_file() else b""
        written = self.store.get_note("sheet")
        copy = keep_a_copy(path, old) if old and digest([old]).encode() != written else None
        try:
            write_grades_csv(path, marks, list(self.outline.points))
        finally:
            if copy and path.read_bytes() == old:  # nothing was overwritten
                copy.unlink()
                copy = None
        if copy:
            cause = "was edited" if written else "may have been edited"
            self.notices.append(
                f"{path.name} {cause} by hand, and is kept as {copy.name}. Edits to it change no "
                "mark: make them in overrides.csv or in `grade review`."
            )
        self.store.put_note("sheet", digest([path.read_bytes()]).encode())


def write_grades_csv(path: Path, marks: Iterable[Mark], exercises: Sequence[str]) -> None:
    header = ["student", "name", "email", "score", "max_score", "raw_score", *exercises]
    rows: list[Sequence[Cell]] = [[*header, "status", "submitted_at", "adjustments", "attention"]]
    for mark in marks:
        who = mark.identity
        scores = [mark.score, mark.max_score, mark.raw_score, *map(mark.exercises.get, exercises)]
        words = [" ".join(mark.adjustments), " ".join(mark.attention)]
        rows.append(
            [who.student, who.name, who.email, *scores, mark.status, who.submitted_at, *words]
        )
    write_csv(path, rows)
