"""Reads each student's files, and decides whether they or the stored attempt count."""

from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from grader.gradebook.book import some_of
from grader.intake.attempts import time_apart
from grader.intake.questions import find_answers
from grader.intake.submission import Entry, Submission
from grader.results.attempt import Attempt, KeptFile, digest_of
from grader.results.model import Identity, Status
from grader.results.outline import Outline
from grader.results.store import Store
from grader.results.summary import Summary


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
        )
        stored = self.store.summary(student)
        if stored and not self.single and self._is_older(entry, attempt, stored):
            self._older.append(student)
            return self._stored(stored.identity)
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

    def _is_older(self, entry: Entry, attempt: Attempt, stored: Summary) -> bool:
        """Or later but without code, which does not replace code either."""
        who, later = entry.identity, time_apart(entry.identity, stored.identity)
        if later and who.platform == "gradescope":  # its students choose the attempt that counts
            return False
        if attempt.digest == stored.attempt and not later:
            return False
        if not self._holds_work(stored):  # it may be another assignment's, graded by mistake
            return False
        kept = self.store.attempt(who.student) or Attempt()
        if not later and attempt.sequence and kept.sequence:
            later = attempt.sequence - kept.sequence
        if later:
            return later < 0 or (bool(self.outline.exercises) and not entry.has_code())
        # Paths that hold the earlier work again were changed back on purpose.
        changed_back = set(kept.sources) <= set(self.sources)
        return not changed_back and self.store.was_set_aside(who.student, attempt)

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
