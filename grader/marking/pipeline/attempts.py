"""Reads each student's files, and decides whether they or the stored attempt count."""

from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

from msgspec.structs import replace

from grader.data.results.attempt import Attempt, KeptFile, digest_of
from grader.data.results.model import Identity, Status
from grader.data.results.outline import Outline
from grader.data.results.store import Store
from grader.data.results.summary import Summary
from grader.gradebook.book import some_of
from grader.platforms.known import platform_of
from grader.submissions.attempts import time_apart
from grader.submissions.questions import find_answers
from grader.submissions.submission import Entry, Submission

_ZIP_SECONDS = 2  # a zip rounds its files' dates to this


class Chosen(NamedTuple):
    identity: Identity
    submission: Submission
    attempt: Attempt


@dataclass
class Attempts:
    store: Store
    outline: Outline
    sources: tuple[str, ...]  # the paths that this run was given
    single: bool  # the instructor chose this attempt by naming it
    keep_files: bool
    any_replaced: bool = False
    _older: list[str] = field(default_factory=list)
    _removed: list[str] = field(default_factory=list)
    _kept_in_doubt: list[str] = field(default_factory=list)
    _replaced_in_doubt: list[str] = field(default_factory=list)

    def choose(self, entry: Entry) -> Chosen | None:
        """None where there is nothing to grade."""
        student, submission = entry.identity.student, entry.read()
        if not self.outline.exercises:  # so no code is needed
            submission = Submission(submission.code)
        if not self.keep_files:
            return Chosen(entry.identity, submission, Attempt())
        files = entry.files(_graded(submission))
        attempt = Attempt(
            _listed(files.contents),
            tuple(files.left_out),
            entry.download_names,
            entry.sequence,
            self.sources,
            modified=files.modified,
            alone=self.single,
        )
        stored = self.store.summary(student)
        if stored and not self.single and self._stays(entry, attempt, stored):
            due = entry.identity.extended_to or stored.identity.extended_to
            return self._stored(replace(stored.identity, extended_to=due))
        if not (stored or self.single) and self.store.was_set_aside(student, attempt):
            self._removed.append(student)
            return None
        self.any_replaced |= stored is not None and stored.attempt != attempt.digest
        for file in attempt.files:
            self.store.files.add(file, files.contents[file.path])
        data = submission.code.data if submission.code else {}
        attempt = replace(attempt, data=_listed(data))
        for file in attempt.data:
            self.store.files.add(file, data[file.path])
        return Chosen(
            entry.identity, submission, self._answered(attempt, submission, files.contents)
        )

    def notices(self) -> list[str]:
        older = "These keep their stored attempt, the latest with code: {}. To make another count"
        removed = "These were removed, and stay out: {}. To bring one back"
        return [
            f"{text.format(some_of(students))}, grade that attempt's files alone."
            for text, students in ((older, self._older), (removed, self._removed))
            if students
        ]

    def cautions(self) -> list[str]:
        kept = (
            "These keep their stored attempt, which was graded alone or has newer files, though "
            "the download does not say which is later: {}. To make the other count"
        )
        replaced = (
            "These had other work, which was replaced, though the download does not say which is "
            "later: {}. To bring the earlier work back"
        )
        return [
            f"{text.format(some_of(students, 50))}, grade that student's files alone."
            for text, students in ((kept, self._kept_in_doubt), (replaced, self._replaced_in_doubt))
            if students
        ]

    def _stays(self, entry: Entry, attempt: Attempt, stored: Summary) -> bool:
        """Whether the stored attempt still counts. Also notes whom to name afterwards."""
        who, later = entry.identity, time_apart(entry.identity, stored.identity)
        if later and platform_of(who.platform).students_choose:
            return False
        if attempt.digest == stored.attempt and not later:
            return False
        if not self._holds_work(stored):  # it may be another assignment's, graded by mistake
            return False
        kept = self.store.attempt(who.student) or Attempt()
        if not later and attempt.sequence and kept.sequence:
            later = attempt.sequence - kept.sequence
        if not later and all(map(self._covers, kept.sources)):  # changed in place, on purpose
            return False
        older = later < 0 if later else self.store.was_set_aside(who.student, attempt)
        if older or (self.outline.exercises and not entry.has_code()):
            self._older.append(who.student)
            return True
        if later:
            return False
        # A file's date may be that of a download or a copy, so it is a hint and no proof.
        stays = kept.alone or 0 < attempt.modified < kept.modified - _ZIP_SECONDS
        (self._kept_in_doubt if stays else self._replaced_in_doubt).append(who.student)
        return stays

    def _covers(self, source: str) -> bool:
        """Whether this run was given that path, or a folder that holds it."""
        path = PurePath(source[1:-1])  # without the quotes of `ascii`
        return any(path.is_relative_to(given[1:-1]) for given in self.sources)

    def _holds_work(self, stored: Summary) -> bool:
        if stored.score or not stored.exercises:
            return True
        result = self.store.get(stored.identity.student)
        return bool(result and any(e.status is not Status.NOT_STARTED for e in result.exercises))

    def _stored(self, who: Identity) -> Chosen | None:
        """So that it is graded by today's course too."""
        attempt = self.store.attempt(who.student)
        submission = self.store.submission(who.student, Submission)
        if not (attempt and submission):
            return None
        submission = with_data(submission, {f.path: self.store.content(f) for f in attempt.data})
        needed = attempt.files if self.outline.questions else ()
        contents = {file.path: self.store.content(file) for file in needed}
        return Chosen(who, submission, self._answered(attempt, submission, contents))

    def _answered(
        self, attempt: Attempt, submission: Submission, contents: dict[str, bytes]
    ) -> Attempt:
        questions = list(self.outline.questions.values())
        found = find_answers(questions, contents, _graded(submission)) if questions else {}
        return replace(attempt, answers=found)


def with_data(submission: Submission, data: dict[str, bytes]) -> Submission:
    """Data files are stored apart from the code, once for all who hand them in."""
    return replace(submission, code=submission.code and replace(submission.code, data=data))


def _listed(contents: dict[str, bytes]) -> tuple[KeptFile, ...]:
    return tuple(KeptFile(path, len(data), digest_of(data)) for path, data in contents.items())


def _graded(submission: Submission) -> str:
    return submission.code.main.path if submission.code else ""
