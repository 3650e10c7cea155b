"""Writes the output folder's pages and sheet. A page is rewritten only when it would differ."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from msgspec import msgpack

from grader.data.results import database
from grader.data.results.feedback import for_student
from grader.data.results.mark import Mark
from grader.data.results.model import Feedback, SubmissionResult
from grader.data.results.store import Store
from grader.errors import UsageError
from grader.exercises.course.layout import ENGINE, Course, digest
from grader.files import write_atomically
from grader.gradebook.book import Gradebook
from grader.gradebook.folder import keep_a_copy
from grader.reports.grades_csv import write_grades_csv
from grader.reports.html.standing import first_to_fix
from grader.reports.moves import totals
from grader.reports.plain import headline


def refuse_a_folder_in_use(out: Path) -> None:
    """Files with the names of ours, in a folder that no run has written to, are someone's own."""
    if (out / database.NAME).exists() or (out / database.LOCK).exists():
        return
    for pattern in ("grades.csv", "index.html", "reports/*.html"):
        if taken := next(out.glob(pattern), None):
            raise UsageError(f"{taken} could be overwritten. Move it, or choose another --out.")


def feedback_level(store: Store) -> Feedback:
    """What students may see. A folder without an outline leaves that to its course."""
    if level := store.outline().feedback:
        return level
    if note := store.get_note("feedback"):
        return cast(Feedback, msgpack.decode(note))
    root = store.get_note("course")
    try:
        return (
            Course.find(Path(os.fsdecode(root))) if root else Course.bundled()
        ).settings.feedback
    except UsageError:
        return "score"


def page_path(folder: Path, student: str) -> Path:
    from grader.reports.html.student import page_name

    # The name is UTF-8 under any locale.
    return folder / "reports" / os.fsdecode(page_name(student).encode())


def published_totals(store: Store) -> dict[str, str]:
    """As grades.csv last gave them."""
    return msgpack.decode(store.get_note("totals") or b"\x80", type=dict[str, str])


def republish(store: Store) -> list[str]:
    """Brings the pages and grades.csv up to date without the download. Returns notices."""
    book, publisher = Gradebook.of(store), Publisher(store)
    marks = book.marks(store.summaries())
    notices = (store.get_note("notices") or store.get_note("cautions") or b"").decode().splitlines()
    publisher.finish(marks, [*book.warnings, *notices])
    return publisher.notices


class Publisher:
    def __init__(self, store: Store, writes: bool = True) -> None:
        self._out = out = store.folder if writes else None
        self._store, self._outline = store, store.outline()
        self._feedback = feedback = feedback_level(store)
        self._simulated = simulated = self._outline.simulated
        self.notices: list[str] = []
        self._stamps: dict[str, str] = msgpack.decode(store.get_note("pages") or b"\x80")
        store.put_note("pages", b"")  # a run that is killed leaves no claim about any page
        design = (
            p.read_bytes() for p in sorted(ENGINE.glob("reports/**/*.*")) if p.suffix != ".pyc"
        )
        self._style = digest(
            [f"{feedback} {simulated} {self._outline.title!a}".encode(), *design]
        ).encode()
        if out:
            (out / "reports").mkdir(exist_ok=True)

    def write_page(
        self, result: SubmissionResult | None, mark: Mark, fingerprint: str | None
    ) -> None:
        if not self._out:
            return
        from grader.reports.html.student import student_page

        student = mark.identity.student
        path = page_path(self._out, student)
        stamp = digest([self._style, msgpack.encode((fingerprint, mark))])
        if fingerprint and self._stamps.get(student) == stamp and path.exists():
            return
        page = student_page(
            for_student(result, self._feedback) if result else None,
            mark,
            assignment=self._store.assignment,
            title=self._outline.title,
            simulated=self._simulated,
        )
        write_atomically(path, page.encode())
        self._stamps[student] = stamp

    def finish(self, marks: Sequence[Mark], notices: Sequence[str]) -> dict[str, str]:
        """Returns each student's first thing to fix."""
        by_student = {mark.identity.student: mark for mark in marks}
        if not self._out:
            return {
                r.student: _first_to_fix(r, by_student[r.student]) for r in self._store.results()
            }
        from grader.reports.html.overview import ClassPage
        from grader.reports.html.student import has_page

        outline, advice = self._outline, {}
        overview = ClassPage(self._store.assignment, outline.title, outline.points, self._simulated)
        fingerprints = self._store.fingerprints()
        for result in self._store.results():
            overview.add(result)
            advice[result.student] = _first_to_fix(result, by_student[result.student])
            self.write_page(result, by_student[result.student], fingerprints.get(result.student))
        told = {m.identity.student: m for m in marks if m.missing and has_page(m)}
        for mark in told.values():
            self.write_page(None, mark, "missing")
        for student in self._stamps.keys() - advice.keys() - told.keys():
            page_path(self._out, student).unlink(missing_ok=True)
            del self._stamps[student]
        self._write_sheet(self._out / "grades.csv", marks)
        write_atomically(self._out / "index.html", overview.render(marks, notices).encode())
        self._store.put_note("pages", msgpack.encode(self._stamps))
        self._store.put_note("totals", msgpack.encode(totals(marks)))
        return advice

    def _write_sheet(self, path: Path, marks: Sequence[Mark]) -> None:
        old = path.read_bytes() if path.is_file() else b""
        written = self._store.get_note("sheet")
        copy = keep_a_copy(path, old) if old and digest([old]).encode() != written else None
        try:
            write_grades_csv(path, marks, list(self._outline.points))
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
        self._store.put_note("sheet", digest([path.read_bytes()]).encode())


def _first_to_fix(result: SubmissionResult, mark: Mark) -> str:
    first = first_to_fix(result, mark)
    return (result.problem or (f"{first.name}: {headline(first)}" if first else ""))[:300]
