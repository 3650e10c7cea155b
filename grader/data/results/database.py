"""The SQLite files of a results folder: their formats, their lock and their errors."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from grader.data.results.model import FORMAT
from grader.errors import GraderFault, UsageError

NAME, LOCK = "results.db", ".lock"


class Schema(NamedTuple):
    """One kind of file. It records the program, the format and the assignment that it is for."""

    application: bytes
    version: int
    tables: tuple[str, ...]
    if_foreign: str  # completes a sentence that starts with the path
    if_damaged: str

    @contextmanager
    def connected(self, path: Path, options: str) -> Iterator[sqlite3.Connection]:
        address = f"{path.absolute().as_uri()}?{options}"
        try:
            with closing(sqlite3.connect(address, uri=True, timeout=30)) as db:
                yield db
        except sqlite3.OperationalError as error:
            raise GraderFault(
                f"Cannot use {path}: {error}. The results stored so far are safe. "
                "Check the free space and permissions, then run again."
            ) from None
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:  # its subclasses are our own mistakes
                raise
            raise self.damaged(path, error) from None

    def create(self, db: sqlite3.Connection, assignment: str) -> None:
        """Call it inside a transaction."""
        for table in ("about (assignment TEXT NOT NULL)", *self.tables):
            db.execute(f"CREATE TABLE {table}")
        db.execute("INSERT INTO about VALUES (?)", (assignment,))
        db.execute(f"PRAGMA application_id = {int.from_bytes(self.application, 'big')}")
        db.execute(f"PRAGMA user_version = {self.version}")

    def assignment_in(self, db: sqlite3.Connection, path: Path) -> str | None:
        """None in a file that holds nothing yet. Refuses one that this lossgrade cannot read."""
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            return None
        if pragma(db, "application_id") != int.from_bytes(self.application, "big"):
            raise UsageError(f"{path} {self.if_foreign}")
        if (version := pragma(db, "user_version")) > self.version:
            raise UsageError(
                f"{path} has format {version}, and this lossgrade reads format {self.version}. "
                "Upgrade lossgrade."
            )
        if (about := db.execute("SELECT assignment FROM about").fetchone()) is None:
            raise self.damaged(path, "it names no assignment")
        return str(about[0])

    def damaged(self, path: Path, error: Exception | str) -> UsageError:
        return UsageError(f"{path} is damaged ({error}). {self.if_damaged}")


def pragma(db: sqlite3.Connection, name: str) -> int:
    return int(db.execute(f"PRAGMA {name}").fetchone()[0])


RESULTS = Schema(
    b"loss",
    FORMAT,
    (  # Summaries lie apart from results, so that listing a class reads few pages.
        "notes (key TEXT PRIMARY KEY, value BLOB NOT NULL)",
        "summaries (student TEXT PRIMARY KEY, fingerprint TEXT, summary BLOB NOT NULL)",
        "results (student TEXT PRIMARY KEY, result BLOB NOT NULL)",
        "replaced (student TEXT NOT NULL, at TEXT NOT NULL, result BLOB NOT NULL)",
    ),
    "belongs to another program. Choose another folder.",
    "Restore it from a backup, or move it away and grade again. The roster, overrides and "
    "extensions are not in it.",
)
LOCK_WAIT_MS = 8000  # `grade review` holds the lock briefly, whenever it rewrites the pages
# These came later. A file without them is whole, and gains them when it is next written to.
_ADDED_TABLES = (
    "attempts (student TEXT PRIMARY KEY, attempt BLOB NOT NULL, submission BLOB NOT NULL)",
    "set_aside (student TEXT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (student, digest))",
)


@contextmanager
def for_writing(folder: Path, assignment: str) -> Iterator[sqlite3.Connection]:
    with _locked(folder), RESULTS.connected(folder / NAME, "mode=rwc") as db:
        stored = RESULTS.assignment_in(db, folder / NAME)
        if stored not in (None, assignment):
            raise UsageError(
                f"{folder} holds the results of {stored}. "
                f"Choose another --out folder for {assignment}."
            )
        # A commit survives a killed process without waiting for the disk, and never blocks readers.
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        if stored is None:
            with db:
                db.execute("BEGIN")
                RESULTS.create(db, assignment)
        for table in _ADDED_TABLES:
            db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
        yield db


@contextmanager
def for_reading(folder: Path) -> Iterator[sqlite3.Connection]:
    nothing = UsageError(f"{folder} holds no results. Name the --out folder of a `grade run`.")
    if not (folder / NAME).is_file():
        raise nothing
    # SQLite makes its log files even to read, unless it is told that nothing can change.
    archived = not os.access(folder, os.W_OK) and not (folder / f"{NAME}-wal").exists()
    with RESULTS.connected(folder / NAME, "immutable=1" if archived else "mode=rw") as db:
        if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'set_aside'").fetchone():
            db.execute("PRAGMA temp_store = MEMORY")
            for table in _ADDED_TABLES:
                db.execute(f"CREATE TEMP TABLE {table}")
        db.execute("PRAGMA query_only = ON")
        db.execute("BEGIN")  # one consistent view, whatever a run adds meanwhile
        if RESULTS.assignment_in(db, folder / NAME) is None:
            raise nothing
        yield db


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """An open transaction on an empty database. It ends with the process, and no fork holds it."""
    with suppress(FileExistsError, NotADirectoryError, PermissionError):
        folder.mkdir(parents=True)
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise UsageError(f"Cannot keep results in {folder}. Choose another --out folder.")
    with RESULTS.connected(folder / LOCK, "mode=rwc") as lock:
        try:
            lock.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_MS}")
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if "locked" not in str(error):
                raise
            raise UsageError(
                f"Another run is writing to {folder}. Wait for it, or choose another --out folder."
            ) from None
        yield
