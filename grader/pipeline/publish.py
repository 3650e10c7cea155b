"""Writes the output folder's pages and sheet. A page is rewritten only when it would differ."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import msgpack

from grader.course.layout import ENGINE, digest
from grader.course.loaded_assignment import LoadedAssignment
from grader.errors import UsageError
from grader.files import write_atomically
from grader.reports.grades_csv import write_grades_csv
from grader.reports.plain import headline
from grader.results import database
from grader.results.feedback import for_student
from grader.results.mark import Mark
from grader.results.model import Feedback, SubmissionResult
from grader.results.store import Store


def refuse_a_folder_in_use(out: Path) -> None:
    """Files with the names of ours, in a folder that no run has written to, are someone's own."""
    if (out / database.NAME).exists() or (out / database.LOCK).exists():
        return
    for pattern in ("grades.csv", "index.html", "reports/*.html"):
        if taken := next(out.glob(pattern), None):
            raise UsageError(f"{taken} could be overwritten. Move it, or choose another --out.")


class Publisher:
    """Without `out`, writes nothing."""

    def __init__(
        self,
        out: Path | None,
        store: Store,
        loaded: LoadedAssignment,
        feedback: Feedback,
        simulated: bool,
    ) -> None:
        self._out, self._store, self._loaded = out, store, loaded
        self._feedback, self._simulated = feedback, simulated
        self._stamps: dict[str, str] = msgpack.decode(store.get_note("pages") or b"\x80")
        store.put_note("pages", b"")  # a run that is killed leaves no claim about any page
        design = (
            p.read_bytes() for p in sorted(ENGINE.glob("reports/**/*.*")) if p.suffix != ".pyc"
        )
        self._style = digest([f"{feedback} {simulated}".encode(), *design]).encode()
        if out:
            (out / "reports").mkdir(exist_ok=True)

    def write_page(self, result: SubmissionResult, mark: Mark, fingerprint: str | None) -> None:
        if not self._out:
            return
        from grader.reports.html.student import page_name, student_page

        path = self._out / "reports" / page_name(result.student)
        stamp = digest([self._style, msgpack.encode((fingerprint, mark))])
        if fingerprint and self._stamps.get(result.student) == stamp and path.exists():
            return
        page = student_page(
            for_student(result, self._feedback),
            mark,
            assignment=self._loaded.name,
            title=self._loaded.assignment.title,
            simulated=self._simulated,
        )
        write_atomically(path, page.encode())
        self._stamps[result.student] = stamp

    def finish(self, marks: Sequence[Mark], notices: Sequence[str]) -> dict[str, str]:
        """Returns each student's first thing to fix."""
        if not self._out:
            return {result.student: _first_to_fix(result) for result in self._store.results()}
        from grader.reports.html.overview import ClassPage

        assignment, advice = self._loaded.assignment, {}
        overview = ClassPage(
            self._loaded.name, assignment.title, assignment.points, self._simulated
        )
        by_student = {mark.identity.student: mark for mark in marks}
        fingerprints = self._store.fingerprints()
        for result in self._store.results():
            overview.add(result)
            advice[result.student] = _first_to_fix(result)
            self.write_page(result, by_student[result.student], fingerprints.get(result.student))
        write_grades_csv(self._out / "grades.csv", marks, list(assignment.points))
        write_atomically(self._out / "index.html", overview.render(marks, notices).encode())
        self._store.put_note("pages", msgpack.encode(self._stamps))
        return advice


def _first_to_fix(result: SubmissionResult) -> str:
    first = result.first_to_fix
    return (result.problem or (f"{first.name}: {headline(first)}" if first else ""))[:300]
