"""One assignment's raw results, kept in its output folder. Each write is whole or absent."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
from msgspec.json import encode
from msgspec.structs import replace

from grader.data.results import database
from grader.data.results.attempt import Attempt, KeptFile, KeptFiles, digest_of
from grader.data.results.model import SubmissionResult
from grader.data.results.outline import Outline
from grader.data.results.summary import (
    Basis,
    ScoreChange,
    Summary,
    beyond_weights,
    change_between,
    summarise,
)
from grader.data.source.code import Code

_Record = TypeVar("_Record")


class Work(NamedTuple):
    """What a result was graded from."""

    attempt: Attempt
    submission: msgspec.Struct  # as intake read it, less its data, to grade it again


class _WithCode(msgspec.Struct):
    code: Code | None = None


class Store:
    """Use it from the thread that opened it."""

    def __init__(self, db: sqlite3.Connection, folder: Path) -> None:
        self._db = db
        self.folder = folder
        self.files = KeptFiles(folder)
        self._path = folder / database.NAME
        self.assignment = database.RESULTS.assignment_in(db, self._path) or ""

    @classmethod
    @contextmanager
    def open(cls, folder: Path, assignment: str) -> Iterator["Store"]:
        """For writing. Creates the folder, and keeps other writers out."""
        with database.for_writing(folder, assignment) as db:
            yield cls(db, folder)

    @classmethod
    @contextmanager
    def read(cls, folder: Path) -> Iterator["Store"]:
        """The results as they are now. Works during a run."""
        with database.for_reading(folder) as db:
            yield cls(db, folder)

    @classmethod
    def update(cls, folder: Path) -> AbstractContextManager["Store"]:
        """For writing to a folder that has results already."""
        with cls.read(folder) as store:
            return cls.open(folder, store.assignment)

    def fingerprints(self) -> dict[str, str]:
        """What each student was graded from. A grader fault has none, so it is tried again."""
        query = "SELECT student, fingerprint FROM summaries WHERE fingerprint IS NOT NULL"
        return dict(self._db.execute(query))

    def version(self) -> object:
        """Differs whenever a run has changed the results or the outline."""
        query = "SELECT group_concat(rowid), group_concat(fingerprint) FROM summaries"
        return self._db.execute(query).fetchone(), self.get_note("outline")

    def put(
        self,
        result: SubmissionResult,
        fingerprint: str,
        work: Work | None = None,
        overridden: dict[str, Basis] | None = None,
    ) -> ScoreChange | None:
        """Stores a result, unless it is a grader fault and a good one is there already."""
        student, old, new = result.student, self.summary(result.student), summarise(result)
        good = old if old and not old.faulted else None
        if work:
            answers = {name: answer.digest for name, answer in work.attempt.answers.items()}
            documents = digest_of(
                encode(sorted(f.digest for f in work.attempt.others(result.file)))
            )
            new = replace(new, attempt=work.attempt.digest, answers=answers, documents=documents)
        new = replace(new, overridden=overridden or {})
        change = None
        with self._db as db:
            if good and new.faulted:
                new = replace(good, kept=True)
            else:
                change = change_between(good, new) if good else None
                if change and (earlier := self.get(student)):
                    self._archive(student)
                    change = beyond_weights(change, earlier, result)
                if old and old.attempt not in ("", new.attempt):
                    db.execute("REPLACE INTO set_aside VALUES (?, ?)", (student, old.attempt))
                if work:
                    row = student, encode(work.attempt), encode(work.submission)
                    db.execute("REPLACE INTO attempts VALUES (?, ?, ?)", row)
                db.execute("REPLACE INTO results VALUES (?, ?)", (student, encode(result)))
            db.execute(
                "REPLACE INTO summaries VALUES (?, ?, ?)",
                (student, None if result.faulted else fingerprint, encode(new)),
            )
        return change

    def remove(self, student: str) -> None:
        """The result moves to the history."""
        attempt = self.attempt(student)
        with self._db as db:
            self._archive(student)
            if attempt:
                db.execute("REPLACE INTO set_aside VALUES (?, ?)", (student, attempt.digest))
            for table in ("summaries", "results", "attempts"):
                db.execute(f"DELETE FROM {table} WHERE student = ?", (student,))

    def discard_unused_files(self) -> None:
        """Deletes the files of attempts that were replaced or removed."""
        attempts = self._select(Attempt, "SELECT attempt FROM attempts")
        self.files.keep_only(
            {file.digest for attempt in attempts for file in attempt.files + attempt.data}
        )

    def was_set_aside(self, student: str, attempt: Attempt) -> bool:
        """Whether these files were graded once, and then replaced or removed."""
        query = "SELECT 1 FROM set_aside WHERE student = ? AND digest = ?"
        return bool(self._db.execute(query, (student, attempt.digest)).fetchone())

    def attempt(self, student: str) -> Attempt | None:
        """None for a student who was last graded before folders kept the files."""
        query = "SELECT attempt FROM attempts WHERE student = ?"
        return next(self._select(Attempt, query, student), None)

    def content(self, file: KeptFile) -> bytes:
        return self.files.read(file)

    def submission(self, student: str, kind: type[_Record]) -> _Record | None:
        query = "SELECT submission FROM attempts WHERE student = ?"
        return next(self._select(kind, query, student), None)

    def code(self, student: str) -> Code | None:
        """A student's code as it was graded, but without its data files."""
        return (self.submission(student, _WithCode) or _WithCode()).code

    def get(self, student: str) -> SubmissionResult | None:
        query = "SELECT result FROM results WHERE student = ?"
        return next(self._select(SubmissionResult, query, student), None)

    def summary(self, student: str) -> Summary | None:
        query = "SELECT summary FROM summaries WHERE student = ?"
        return next(self._select(Summary, query, student), None)

    def results(self) -> Iterator[SubmissionResult]:
        return self._select(SubmissionResult, "SELECT result FROM results ORDER BY student")

    def summaries(self) -> Iterator[Summary]:
        return self._select(Summary, "SELECT summary FROM summaries ORDER BY student")

    def replaced(self) -> Iterator[tuple[str, SubmissionResult]]:
        """Each result whose scores a regrade changed, with the time of that, oldest first."""
        for at, result in self._db.execute("SELECT at, result FROM replaced ORDER BY rowid"):
            yield at, self._decode(SubmissionResult, result)

    def outline(self) -> Outline:
        """The assignment as it was in the last run."""
        if note := self.get_note("outline"):
            return self._decode(Outline, note)
        newest_first = self._select(
            SubmissionResult, "SELECT result FROM results ORDER BY rowid DESC"
        )
        exercises = next((r.exercises for r in newest_first if r.exercises), [])
        return Outline(self.assignment, {e.name: e.max_score for e in exercises})

    def cautions(self) -> list[str]:
        """The last run's reasons not to send the marks as they are."""
        return (self.get_note("cautions") or b"").decode().splitlines()

    def course_dir(self) -> Path | None:
        """The --course that the folder was graded with."""
        return Path(os.fsdecode(root)) if (root := self.get_note("course")) else None

    def get_note(self, key: str) -> bytes | None:
        row = self._db.execute("SELECT value FROM notes WHERE key = ?", (key,)).fetchone()
        return bytes(row[0]) if row else None

    def put_note(self, key: str, value: bytes) -> None:
        with self._db as db:
            db.execute("REPLACE INTO notes VALUES (?, ?)", (key, value))

    def _archive(self, student: str) -> None:
        self._db.execute(
            "INSERT INTO replaced SELECT student, strftime('%Y-%m-%dT%H:%M:%SZ'), "
            "result FROM results WHERE student = ?",
            (student,),
        )

    def _select(self, kind: type[_Record], query: str, *values: str) -> Iterator[_Record]:
        return (self._decode(kind, data) for (data,) in self._db.execute(query, values))

    def _decode(self, kind: type[_Record], data: bytes) -> _Record:
        try:
            return msgspec.json.decode(data, type=kind)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise database.RESULTS.damaged(self._path, error) from None
