"""The SQLite file behind the store: its format, its lock and its errors."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from grader.data.results.model import FORMAT
from grader.errors import GraderFault, UsageError

NAME, LOCK = "results.db", ".lock"
_APPLICATION = int.from_bytes(b"loss", "big")
# Summaries lie apart from results, so that listing a class reads few pages.
_TABLES = (
    "about (assignment TEXT NOT NULL)",
    "notes (key TEXT PRIMARY KEY, value BLOB NOT NULL)",
    "summaries (student TEXT PRIMARY KEY, fingerprint TEXT, summary BLOB NOT NULL)",
    "results (student TEXT PRIMARY KEY, result BLOB NOT NULL)",
    "replaced (student TEXT NOT NULL, at TEXT NOT NULL, result BLOB NOT NULL)",
)
# These came later. A file without them is whole, and gains them when it is next written to.
_ADDED_TABLES = (
    "attempts (student TEXT PRIMARY KEY, attempt BLOB NOT NULL, submission BLOB NOT NULL)",
    "set_aside (student TEXT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (student, digest))",
)


@contextmanager
def for_writing(folder: Path, assignment: str) -> Iterator[sqlite3.Connection]:
    with _locked(folder), connected(folder / NAME, "mode=rwc") as db:
        stored = assignment_in(db, folder)
        if stored not in (None, assignment):
            raise UsageError(
                f"{folder} holds the results of {stored}. "
                f"Choose another --out folder for {assignment}."
            )
        # A commit survives a killed process without waiting for the disk, and never blocks readers.
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        if stored is None:
            _create(db, assignment)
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
    with connected(folder / NAME, "immutable=1" if archived else "mode=rw") as db:
        if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'set_aside'").fetchone():
            db.execute("PRAGMA temp_store = MEMORY")
            for table in _ADDED_TABLES:
                db.execute(f"CREATE TEMP TABLE {table}")
        db.execute("PRAGMA query_only = ON")
        db.execute("BEGIN")  # one consistent view, whatever a run adds meanwhile
        if assignment_in(db, folder) is None:
            raise nothing
        yield db


def assignment_in(db: sqlite3.Connection, folder: Path) -> str | None:
    """None in a file that holds nothing yet. Refuses one that is not of this format."""
    if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
        return None
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
        raise UsageError(f"{folder / NAME} belongs to another program. Choose another folder.")
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version != FORMAT:
        raise UsageError(
            f"{folder / NAME} has format {version}, and this lossgrade reads format {FORMAT}. "
            "Upgrade lossgrade."
        )
    if (about := db.execute("SELECT assignment FROM about").fetchone()) is None:
        raise damaged(folder / NAME, "it names no assignment")
    return str(about[0])


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """An open transaction on an empty database. It ends with the process, and no fork holds it."""
    with suppress(FileExistsError, NotADirectoryError, PermissionError):
        folder.mkdir(parents=True)
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise UsageError(f"Cannot keep results in {folder}. Choose another --out folder.")
    with connected(folder / LOCK, "mode=rwc") as lock:
        try:
            lock.executescript(
                "PRAGMA busy_timeout = 0; PRAGMA journal_mode = OFF; BEGIN IMMEDIATE"
            )
        except sqlite3.OperationalError as error:
            if "locked" not in str(error):
                raise
            raise UsageError(
                f"Another run is writing to {folder}. Wait for it, or choose another --out folder."
            ) from None
        yield


def _create(db: sqlite3.Connection, assignment: str) -> None:
    with db:
        db.execute("BEGIN")
        for table in _TABLES:
            db.execute(f"CREATE TABLE {table}")
        db.execute("INSERT INTO about VALUES (?)", (assignment,))
        db.execute(f"PRAGMA application_id = {_APPLICATION}")
        db.execute(f"PRAGMA user_version = {FORMAT}")


@contextmanager
def connected(
    path: Path, options: str, on_damage: Callable[[Exception], UsageError] | None = None
) -> Iterator[sqlite3.Connection]:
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
        if type(error) is not sqlite3.DatabaseError:  # its other subclasses are our own mistakes
            raise
        raise (on_damage(error) if on_damage else damaged(path, error)) from None


def damaged(path: Path, error: Exception | str) -> UsageError:
    return UsageError(
        f"{path} is damaged ({error}). Restore it from a backup, or move it away and grade "
        "again. The roster, overrides and extensions are not in it."
    )
