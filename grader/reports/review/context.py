"""What every screen works with during one request."""

from dataclasses import dataclass
from typing import cast

from flask import g, url_for

from grader.data.results.attempt import Attempt
from grader.data.results.store import Store
from grader.data.uploads import names
from grader.reports.review.documents import Documents
from grader.reports.review.editing import Editor
from grader.reports.review.folder import Snapshot, Student


@dataclass
class Marker:
    name: str
    hides_names: bool = False


@dataclass
class Context:
    store: Store
    snapshot: Snapshot
    marker: Marker

    @property
    def editor(self) -> Editor:
        return Editor(self.snapshot, self.marker.name)

    def label(self, student: Student) -> str:
        if self.marker.hides_names:
            return f"Student {student.handle[:6]}"
        is_named = student.name not in ("", student.id)
        return f"{student.name} ({student.id})" if is_named else student.id

    def attention(self, student: Student) -> tuple[str, ...]:
        reasons = self.snapshot.marks[student.id].attention
        if reasons and self.marker.hides_names:  # they may quote names and files
            return ("Needs attention. Show names to see why.",)
        return reasons

    def file_label(self, attempt: Attempt, index: int) -> str:
        """Students put their names in their files' names."""
        path = attempt.files[index].path
        return f"File {index + 1}{names.suffix(path)[:6]}" if self.marker.hides_names else path

    def documents(self, student: Student, attempt: Attempt) -> Documents:
        def address(index: int) -> str:
            return url_for("students.download", handle=student.handle, index=index)

        return Documents(self.store, attempt, address)


def context() -> Context:
    return cast(Context, g.context)
