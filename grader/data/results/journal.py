"""review.db: every change made in `grade review`, with who made it and when.

Rows are only ever added. Each names the rows that it replaces, so two copies merge by taking the
rows of both, and two rows for one key of which neither replaces the other are a conflict.
"""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timezone
from pathlib import Path

import msgspec

from grader.data.results import database
from grader.data.results.decisions import Decision, Key
from grader.errors import UsageError

NAME = "review.db"
FORMAT = 1
_UNDID = "Undid: "
_APPLICATION = int.from_bytes(b"revw", "big")


class Change(msgspec.Struct, frozen=True):
    id: str
    step: str  # shared by the changes that were made, and are undone, together
    who: str
    at: str  # ISO 8601, in UTC
    what: str  # the step, in words
    key: Key
    value: Decision | None  # None takes the decision back
    replaces: tuple[str, ...]
    undoes: str = ""  # a step


_DECODER = msgspec.json.Decoder(Change)


class Journal:
    def __init__(self, path: Path, assignment: str = "") -> None:
        """`assignment` is needed to save, and refuses the journal of another."""
        self._path, self._assignment = path, assignment
        self._last_row = 0
        self.changes: dict[str, Change] = {}  # by id, in the order of their arrival
        self.steps: dict[str, list[Change]] = {}
        self._latest: dict[Key, list[Change]] = {}
        self.counts: Counter[str] = Counter()  # of the changes, by the first part of their key
        self.conflicts: set[Key] = set()
        self._keys: dict[Key, list[Key]] = {}
        self._replaced: set[str] = set()
        self.refresh()

    @classmethod
    def of(cls, folder: Path, assignment: str = "") -> "Journal":
        return cls(folder / NAME, assignment)

    def refresh(self) -> None:
        """Takes in what was saved since the last call, by this process or another."""
        if not self._path.exists():
            return
        with self._connected("mode=rw") as db:
            if not self._holds_anything(db):
                return
            query = "SELECT rowid, change FROM changes WHERE rowid > ? ORDER BY rowid"
            for row, data in db.execute(query, (self._last_row,)):
                try:
                    self._take_in(_DECODER.decode(data))
                except msgspec.DecodeError as error:
                    raise self._damaged(error) from None
                self._last_row = row

    def value(self, key: Key) -> Decision | None:
        """In a conflict, the later one."""
        latest = self._latest.get(key)
        return latest[-1].value if latest else None

    def latest(self, key: Key) -> list[Change]:
        """The changes to `key` that nothing has replaced, oldest first."""
        return self._latest.get(key, [])

    def keys(self, tag: str, subject: str) -> list[Key]:
        """Those that start with these two, in the order in which they were first used."""
        return self._keys.get((tag, subject), [])

    def subjects(self, tag: str) -> list[str]:
        return [subject for kind, subject in self._keys if kind == tag]

    def save(self, who: str, what: str, values: Mapping[Key, Decision | None]) -> None:
        """One step, which is on the disk when this returns."""
        new = [k for k, value in values.items() if value != self.value(k) or k in self.conflicts]
        self._add_step(who, [(what, key, values[key]) for key in new])

    def undo(self, who: str, step: str) -> None:
        """Puts back what a step replaced. If it settled a conflict, the conflict comes back."""
        if not (changes := self.steps.get(step)):
            raise UsageError("There is nothing to undo.")
        if any(self.value(c.key) != c.value or c.key in self.conflicts for c in changes):
            raise UsageError("That was changed again since. Undo the later change first.")
        what = changes[0].what
        what = what.removeprefix(_UNDID) if what.startswith(_UNDID) else _UNDID + what
        entries: list[tuple[str, Key, Decision | None]] = []
        for change in changes:
            before = {self.changes[id].value: self.changes[id] for id in change.replaces}
            if len(before) > 1:
                entries += [(f"{c.who}'s again: {c.what}", c.key, c.value) for c in before.values()]
            else:
                entries.append((what, change.key, next(iter(before), None)))
        self._add_step(who, entries, undoes=step)

    def _add_step(
        self, who: str, entries: Iterable[tuple[str, Key, Decision | None]], undoes: str = ""
    ) -> None:
        step, at = os.urandom(12).hex(), datetime.now(timezone.utc).isoformat()
        changes = []
        for number, (what, key, value) in enumerate(entries):
            replaces = tuple(change.id for change in self.latest(key))
            changes.append(
                Change(f"{step}.{number}", step, who, at, what, key, value, replaces, undoes)
            )
        self._append(changes)

    def merge(self, other: "Journal") -> int:
        """Returns the number of steps that were new."""
        new = [change for change in other.changes.values() if change.id not in self.changes]
        self._append(new)
        return len({change.step for change in new})

    def _append(self, changes: Iterable[Change]) -> None:
        rows = [(change.id, msgspec.json.encode(change)) for change in changes]
        if not rows:
            return
        # SQLite's defaults suit this file: a commit waits for the disk, and leaves one file.
        with self._connected("mode=rwc") as db, db:
            db.execute("BEGIN IMMEDIATE")
            if not self._holds_anything(db):
                db.execute("CREATE TABLE about (assignment TEXT NOT NULL)")
                db.execute("CREATE TABLE changes (id TEXT NOT NULL UNIQUE, change BLOB NOT NULL)")
                db.execute("INSERT INTO about VALUES (?)", (self._assignment,))
                db.execute(f"PRAGMA application_id = {_APPLICATION}")
                db.execute(f"PRAGMA user_version = {FORMAT}")
            db.executemany("INSERT OR IGNORE INTO changes VALUES (?, ?)", rows)
        self.refresh()

    def _take_in(self, change: Change) -> None:
        self.changes[change.id] = change
        self.steps.setdefault(change.step, []).append(change)
        self.counts[change.key[0]] += 1
        self._replaced.update(change.replaces)
        if change.key not in self._latest:
            self._keys.setdefault(change.key[:2], []).append(change.key)
        latest = [c for c in (*self.latest(change.key), change) if c.id not in self._replaced]
        self._latest[change.key] = sorted(latest, key=lambda each: (each.at, each.id))
        if any(each.value != latest[0].value for each in latest[1:]):
            self.conflicts.add(change.key)
        else:
            self.conflicts.discard(change.key)

    def _holds_anything(self, db: sqlite3.Connection) -> bool:
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            return False
        if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
            raise UsageError(f"{self._path} is not a {NAME} that `grade review` wrote.")
        if (version := db.execute("PRAGMA user_version").fetchone()[0]) != FORMAT:
            raise UsageError(
                f"{self._path} has format {version}, and this lossgrade reads format {FORMAT}. "
                "Upgrade lossgrade."
            )
        stored = db.execute("SELECT assignment FROM about").fetchone()[0]
        if self._assignment not in ("", stored):
            raise UsageError(f"{self._path} holds marks for {stored}, not for {self._assignment}.")
        return True

    @contextmanager
    def _connected(self, options: str) -> Iterator[sqlite3.Connection]:
        with database.connected(self._path, options, self._damaged) as db:
            yield db

    def _damaged(self, error: Exception) -> UsageError:
        return UsageError(
            f"{self._path} is damaged ({error}). It holds the marks given by hand: "
            "restore it from a backup or from an assistant's copy."
        )
