"""Writes the zip: one file for each student, from the results and the gradebook as they are now."""

import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from grader.data.results.attempt import Attempt
from grader.data.results.mark import AWAITING, Mark
from grader.data.results.model import Feedback, SubmissionResult
from grader.data.results.store import Store
from grader.data.uploads import names
from grader.errors import UsageError
from grader.files import write_atomically
from grader.gradebook.book import Gradebook, some_of
from grader.gradebook.sent import record_sent
from grader.platforms.known import platform_of
from grader.platforms.platform import Platform
from grader.reports.html.student import has_page, page_name
from grader.reports.plain import counted
from grader.reports.publish import StudentPages
from grader.reports.returning import notebook, script
from grader.reports.returning.sections import letter

_SIGNATURE = b"lossgrade feedback"
_OTHERS = "send-by-hand"


def write_returns(
    folder: Path, out: Path, level: Feedback | None, warn: Callable[[str], None]
) -> str:
    """Returns what was written and what to do with it."""
    _refuse_to_overwrite(out)
    buffer = io.BytesIO()
    with Store.read(folder) as store, zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = _SIGNATURE
        marked = Gradebook.of(store).marked(store)
        if not (marks := list(filter(has_page, marked.marks))):
            raise UsageError(f"{folder} holds no results. Grade the submissions into it first.")
        files = FeedbackFiles(store, level)
        platform = _platform_of(marks, store, warn)
        notes = defaultdict(list)
        for mark in marks:
            student = mark.identity.student
            result = store.get(student)
            if not (made := files.for_platform(platform, mark, result)):
                name = page_name(student)
                if platform.key:
                    cause = f"{platform.name} cannot take these, so their pages are in {_OTHERS}/"
                    notes[cause].append(student)
                    name = f"{_OTHERS}/{name}"
                made = name, files.page(mark, result)
            archive.writestr(*made)
            if mark.score is None and not (mark.excused or mark.missing):
                cause = f"are {AWAITING}" if mark.awaiting else "have no mark"
                notes[f"These {cause}, and their feedback says so"].append(student)
    for warning in marked.warnings:
        warn(warning)
    for cause, students in notes.items():
        warn(f"{cause}: {some_of(students, 50)}.")
    out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(out, buffer.getvalue())
    with suppress(OSError):  # feedback can be written from a folder that cannot be written to
        record_sent(folder, "returned", marks)
    then = platform.upload_feedback or "Send each student their own page."
    return f"feedback for {counted(len(marks), 'student')}, at level {files.level}. {then}"


class FeedbackFiles(StudentPages):
    def for_platform(
        self, platform: Platform, mark: Mark, result: SubmissionResult | None
    ) -> tuple[str, bytes] | None:
        """The name and the content of a file that the platform will give to this student."""
        who = result.identity if result else mark.identity
        if who.platform != platform.key:
            return None
        attempt = self.store.attempt(who.student) or Attempt()
        graded = result.file.partition("/")[0] if result else ""
        places = platform.destinations(who, attempt.download_names)
        # The file that was graded if it can be, and else any other that can hold feedback.
        for file, prefix in sorted(places, key=lambda place: place.file != graded):
            if (content := self._like(file, mark, result, attempt)) is not None:
                suffix = names.suffix(file)
                return f"{prefix}feedback{suffix if suffix[1:].isalnum() else ''}", content
        return None

    def _like(
        self, file: str, mark: Mark, result: SubmissionResult | None, attempt: Attempt
    ) -> bytes | None:
        """The feedback in the type of `file`, if that type can hold it."""
        suffix = names.suffix(file)
        if result and suffix == ".zip":
            return self._zip(mark, result, attempt)
        if result and (file == result.file or suffix in (*names.CODE, ".txt")):
            return self._annotated(file, mark, result, attempt)
        return self.page(mark, result) if suffix in (".html", ".htm") else None

    def _zip(self, mark: Mark, result: SubmissionResult, attempt: Attempt) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("feedback.html", self.page(mark, result))
            if attempt.file(result.file):
                content = self._annotated(result.file, mark, result, attempt)
                archive.writestr(re.split(r"[/\\]", result.file)[-1], content)
        return buffer.getvalue()

    def _annotated(
        self, path: str, mark: Mark, result: SubmissionResult, attempt: Attempt
    ) -> bytes:
        content = self.store.content(file) if (file := attempt.file(path)) else b""
        # What it holds decides, as in grading, unless Jupyter is what will have to open it.
        is_json = re.match(rb'[^\w#\'"]{0,99}\{[\s\0]*"', content)
        is_notebook = is_json or names.suffix(path) == ".ipynb"
        code = self.store.code(result.student)
        told = letter(result, mark, attempt, code, self.outline.title, self.level)
        return (notebook.annotated if is_notebook else script.annotated)(content, path, told)


def _platform_of(marks: list[Mark], store: Store, warn: Callable[[str], None]) -> Platform:
    """The platform of most students, if it takes a zip. Otherwise one without a key."""
    submitted = [mark.identity for mark in marks if not mark.missing]
    counts = Counter(platform_of(who.platform) for who in submitted)
    taking = (platform for platform, _ in counts.most_common() if platform.upload_feedback)
    platform = next(taking, platform_of(""))
    if platform.needs_entries and not any(store.attempt(who.student) for who in submitted):
        warn(
            "An earlier version graded this folder, and did not keep the names that "
            f"{platform.name} needs. For a zip to upload, run `grade run` on the download "
            "again with the same --out."
        )
        return platform_of("")
    return platform


def _refuse_to_overwrite(out: Path) -> None:
    """The download is a zip too, and may be the only copy of the class's work."""
    if names.suffix(out.name) != ".zip":
        raise UsageError(f"--out names a zip file, such as feedback.zip, not {out}.")
    if out.exists():
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(out) as archive:
            if archive.comment == _SIGNATURE:
                return
        raise UsageError(
            f"{out} exists, and `grade return` did not write it. Choose another --out."
        )
