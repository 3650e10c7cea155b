"""review.db: every change made in `grade review`, with who made it and when.

Rows are only ever added. Each names the rows that it replaces, so two copies merge by taking the
rows of both, and two rows for one key of which neither replaces the other are a conflict.
"""

import os
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime, timezone
from pathlib import Path

import msgspec

from grader.data.results.database import Schema, pragma
from grader.data.results.decisions import Decision, HandMark, Key, Merge
from grader.errors import UsageError

NAME = "review.db"
FORMAT = 2
_UNDID = "Undid: "
_SCHEMA = Schema(
    b"revw",
    FORMAT,
    ("changes (id TEXT NOT NULL UNIQUE, change BLOB NOT NULL)",),
    f"is not a {NAME} that `grade review` wrote.",
    "It holds the marks given by hand: restore it from a backup or from an assistant's copy.",
)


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
    def __init__(
        self, path: Path, assignment: str = "", changes: Iterable[Change] | None = None
    ) -> None:
        """Saving needs the `assignment`. With `changes`, it holds those and not the file's."""
        self.path, self._assignment, self.format = path, assignment, FORMAT
        self._last_row = 0
        self.changes: dict[str, Change] = {}  # by id, in the order of their arrival
        self.steps: dict[str, list[Change]] = {}
        self._latest: dict[Key, list[Change]] = {}
        self.counts: Counter[str] = Counter()  # of the changes, by the first part of their key
        self.conflicts: set[Key] = set()
        self.hand_marks: dict[str, dict[str, HandMark]] = defaultdict(dict)  # by question, student
        self._keys: dict[Key, list[Key]] = {}
        self._replaced: set[str] = set()
        if changes is None:
            self.refresh()
        for change in changes or ():
            self._take_in(change)

    @classmethod
    def of(cls, folder: Path, assignment: str = "") -> "Journal":
        return cls(folder / NAME, assignment)

    def refresh(self) -> None:
        """Takes in what was saved since the last call, by this process or another."""
        if not self.path.exists():
            return
        with _SCHEMA.connected(self.path, "mode=rw") as db:
            if not self._holds_anything(db):
                return
            query = "SELECT rowid, change FROM changes WHERE rowid > ? ORDER BY rowid"
            for row, data in db.execute(query, (self._last_row,)):
                try:
                    self._take_in(_DECODER.decode(data))
                except msgspec.DecodeError as error:
                    raise _SCHEMA.damaged(self.path, error) from None
                self._last_row = row

    def value(self, key: Key) -> Decision | None:
        """The decision that stands under a key. In a conflict, it is the later one."""
        latest = self._latest.get(key)
        return latest[-1].value if latest else None

    def latest(self, key: Key) -> list[Change]:
        """The changes to `key` that nothing has replaced, oldest first."""
        return self._latest.get(key, [])

    def keys(self, tag: str, subject: str) -> list[Key]:
        """The keys that start with `tag` and `subject`, in the order of their first use."""
        return self._keys.get((tag, subject), [])

    def subjects(self, tag: str) -> list[str]:
        return [subject for kind, subject in self._keys if kind == tag]

    def step(self, who: str, what: str, values: Mapping[Key, Decision | None]) -> list[Change]:
        """The changes that would give these keys these values. `add` saves them."""
        new = [k for k, value in values.items() if value != self.value(k) or k in self.conflicts]
        return self._step(who, [(what, key, values[key]) for key in new])

    def undoing(self, who: str, step: str) -> list[Change]:
        """What a step replaced, as a new step. If it settled a conflict, the conflict returns."""
        if not (changes := self.steps.get(step)):
            raise UsageError("There is nothing to undo.")
        replaced = {c.key: [self.changes[id] for id in c.replaces] for c in changes}
        if isinstance(merge := changes[0].value, Merge) and not changes[0].undoes:
            replaced |= {self.changes[id].key: [] for id in merge.taken}
            for earlier in map(self.changes.__getitem__, merge.before):
                replaced[earlier.key].append(earlier)
            changes = [*changes, *(self.changes[id] for id in merge.taken + merge.before)]
        own = {(change.key, change.value) for change in changes}
        if any((key, c.value) not in own for key in replaced for c in self.latest(key)):
            raise UsageError("That was changed again since. Undo the later change first.")
        what = changes[0].what
        what = what.removeprefix(_UNDID) if what.startswith(_UNDID) else _UNDID + what
        entries: list[tuple[str, Key, Decision | None]] = []
        for key, earlier_changes in replaced.items():
            before = {change.value: change for change in earlier_changes}
            if len(before) > 1:
                entries += [(f"{c.who}'s again: {c.what}", key, c.value) for c in before.values()]
            else:
                entries.append((what, key, next(iter(before), None)))
        return self._step(who, entries, undoes=step)

    def merging(self, who: str, what: str, other: "Journal") -> list[Change]:
        """The changes that only `other` has, and then a step that stands for taking them."""
        new = [
            c for c in other.changes.values() if c.id not in self.changes and c.key[0] != "merge"
        ]
        before = {earlier.id: None for change in new for earlier in self.latest(change.key)}
        merge = Merge(tuple(change.id for change in new), tuple(before))
        return new and [*new, *self._step(who, [(what, merge.key, merge)])]

    def after(self, changes: Iterable[Change]) -> "Journal":
        """A copy in memory, as this journal would be with these changes."""
        return Journal(self.path, changes=[*self.changes.values(), *changes])

    def rewritten(self, changes: Iterable[Change]) -> "Journal":
        """Saves the same changes in today's format, and opens the file again."""
        rows = [(change.id, msgspec.json.encode(change)) for change in changes]
        with _SCHEMA.connected(self.path, "mode=rw") as db, db:
            db.execute("BEGIN IMMEDIATE")
            if self._holds_anything(db) and self.format < FORMAT:
                db.executemany("REPLACE INTO changes VALUES (?, ?)", rows)
                db.execute(f"PRAGMA user_version = {FORMAT}")
        return Journal(self.path, self._assignment)

    def _step(
        self, who: str, entries: Iterable[tuple[str, Key, Decision | None]], undoes: str = ""
    ) -> list[Change]:
        step, at = os.urandom(12).hex(), datetime.now(timezone.utc).isoformat()
        changes = []
        for number, (what, key, value) in enumerate(entries):
            replaces = tuple(change.id for change in self.latest(key))
            changes.append(
                Change(f"{step}.{number}", step, who, at, what, key, value, replaces, undoes)
            )
        return changes

    def add(self, changes: Iterable[Change]) -> None:
        """Saves the changes. They are on the disk, all or none, when this returns."""
        rows = [(change.id, msgspec.json.encode(change)) for change in changes]
        if not rows:
            return
        # SQLite's defaults suit this file: a commit waits for the disk, and leaves one file.
        with _SCHEMA.connected(self.path, "mode=rwc") as db, db:
            db.execute("BEGIN IMMEDIATE")
            if not self._holds_anything(db):
                _SCHEMA.create(db, self._assignment)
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
        if change.key[0] == "mark":
            _, student, question = change.key
            self.hand_marks[question].pop(student, None)
            if isinstance(mark := self.value(change.key), HandMark):
                self.hand_marks[question][student] = mark
        if any(each.value != latest[0].value for each in latest[1:]):
            self.conflicts.add(change.key)
        else:
            self.conflicts.discard(change.key)

    def _holds_anything(self, db: sqlite3.Connection) -> bool:
        if (stored := _SCHEMA.assignment_in(db, self.path)) is None:
            return False
        self.format = pragma(db, "user_version")
        if self._assignment not in ("", stored):
            raise UsageError(f"{self.path} holds marks for {stored}, not for {self._assignment}.")
        return True
