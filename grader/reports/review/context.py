"""What every screen works with during one request."""

from dataclasses import dataclass
from pathlib import Path
from typing import cast

from flask import g, request, url_for

from grader.data.results.attempt import Attempt
from grader.data.results.store import Store
from grader.data.uploads import names
from grader.reports.review.documents import Documents, media_type
from grader.reports.review.editing import Editor
from grader.reports.review.folder import Snapshot, Student


class Marker:
    def __init__(self, name: str, folder: Path) -> None:
        self.name, self._sign = name, folder / "names-hidden"
        self.hides_names = self._sign.exists()

    def hide_names(self, hide: bool) -> None:
        """The choice is kept in the folder, so it holds after a restart."""
        if hide:
            self._sign.touch()
        else:
            self._sign.unlink(missing_ok=True)
        self.hides_names = hide


@dataclass
class ReviewContext:
    store: Store
    snapshot: Snapshot
    marker: Marker

    @property
    def editor(self) -> Editor:
        """Every form says which students' marks were on its screen."""
        on_screen = [self.snapshot.student(h) for h in request.form.get("students", "").split()]
        confirmed = request.form.get("confirmed", "")
        return Editor(self.snapshot, self.marker.name, on_screen, confirmed, self.label)

    def label(self, student: Student) -> str:
        if self.marker.hides_names:
            return f"Student {student.handle[:6]}"
        is_named = student.name not in ("", student.id)
        return f"{student.name} ({student.id})" if is_named else student.id

    def attention(self, student: Student) -> tuple[str, ...]:
        """Without the doubts, which the screens show with their links."""
        mark = self.snapshot.marks[student.id]
        reasons = mark.attention[: len(mark.attention) - len(mark.doubts)]
        if reasons and self.marker.hides_names:  # they may quote names and files
            return ("Needs attention. Show names to see why.",)
        return reasons

    def file_label(self, attempt: Attempt, index: int) -> str:
        """Students put their names in their files' names."""
        path = attempt.files[index].path
        kind = names.suffix(path)
        kind = kind if kind in names.CODE or media_type(attempt.files[index]) else ""
        return f"File {index + 1}{kind}" if self.marker.hides_names else path

    def unnamed(self, text: str, student: str) -> str:
        """A message about a student's work may quote the names of their files."""
        attempt = self.store.attempt(student) if self.marker.hides_names else None
        for index, file in enumerate(attempt.files if attempt else ()):
            for name in (file.path, file.path.rpartition("/")[2]):
                text = text.replace(name, f"File {index + 1}")
        return text

    def documents(self, student: Student, attempt: Attempt) -> Documents:
        def address(index: int) -> str:
            return url_for("students.download", handle=student.handle, index=index)

        return Documents(self.store, attempt, address)


def context() -> ReviewContext:
    return cast(ReviewContext, g.context)
