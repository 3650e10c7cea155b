"""Writes an export from stored results and the gradebook's files as they are now."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.data.results import database, journal
from grader.data.results.attempt import digest_of
from grader.data.results.mark import AWAITING, Mark
from grader.data.results.store import Store
from grader.data.results.summary import summarise
from grader.data.tables.table import encoding_notice
from grader.errors import UsageError
from grader.files import write_atomically
from grader.gradebook.book import Gradebook, some_of
from grader.gradebook.folder import DEADLINE, EXTENSIONS, OVERRIDES, ROSTER
from grader.gradebook.roster import read_roster
from grader.gradebook.sent import record_sent
from grader.platforms.known import PLATFORMS
from grader.platforms.platform import Platform
from grader.reports.course_csv import scheme_of, write_course_csv
from grader.reports.lms.upload import Upload, fill_in, from_marks
from grader.reports.plain import counted
from grader.reports.spreadsheet import write_csv

_SOURCES = (ROSTER, OVERRIDES, EXTENSIONS, DEADLINE, database.NAME, journal.NAME)
_Exported = dict[str, set[float]]  # every grade so far, by a digest of the rest of its row


class Export(Struct, frozen=True):
    """Each method writes `out`, and returns a sentence that says what it holds."""

    folders: Sequence[Path]
    out: Path
    warn: Callable[[str], None]
    sheet: Path | None = None

    def __post_init__(self) -> None:
        folders = [f for f in (*self.folders, self.out.parent) if (f / database.NAME).exists()]
        sources = [self.sheet, *(folder / name for folder in folders for name in _SOURCES)]
        if self.out.exists() and any(s and s.exists() and s.samefile(self.out) for s in sources):
            raise UsageError(f"The export would overwrite {self.out}. Choose another --out file.")

    def history(self) -> str:
        with Store.read(self.folders[0]) as store:
            earlier = [(at, summarise(result)) for at, result in store.replaced()]
        names = list(dict.fromkeys(name for _, old in earlier for name in old.exercises))
        rows = [
            [old.identity.student, at, old.score, *map(old.exercises.get, names)]
            for at, old in earlier
        ]
        write_csv(self.out, [["student", "replaced_at", "raw_score", *names], *rows])
        return f"the scores for {store.assignment} that regrades replaced"

    def course(self, weights: Sequence[tuple[str, float]], drop: int, kept: Sequence[str]) -> str:
        marked = {f: self._marked(f) for f in dict.fromkeys(f.resolve() for f in self.folders)}
        names = [name for name, _ in marked.values()]
        titles = {
            folder: name if names.count(name) == 1 else f"{name} ({folder})"
            for folder, (name, _) in marked.items()
        }
        columns = {titles[folder]: marks for folder, (_, marks) in marked.items()}
        scheme = scheme_of(titles, weights, drop, kept) if weights or drop else None
        for warning in write_course_csv(self.out, columns, scheme):
            self.warn(warning)
        return f"the marks for {', '.join(columns)}"

    def upload(self, kind: str, column: str | None, points: float | None) -> str:
        platform, sheet, roster = PLATFORMS[kind], self.sheet, self.folders[0] / ROSTER
        assignment, marks = self._marked(self.folders[0])
        if sheet is None and roster.exists():
            listed = read_roster(roster)
            sheet = roster if platform.layout(listed.table, listed.other_rows).grades else None
        if self.sheet and (notice := encoding_notice(self.sheet)):
            self.warn(notice)
        if sheet:
            upload = fill_in(platform, sheet, marks, assignment, column, points)
        else:
            upload = from_marks(platform, marks, column or assignment, points)
        for cause, students in upload.notes.items():
            self.warn(f"{cause}: {some_of(students, 50)}.")
        if not upload.rows:
            raise UsageError(f"There is no mark to export. {_remedy(platform, marks)}")
        record = self.folders[0] / f".{kind}-exports.json"
        exported = self._with_earlier_exports(record, platform, upload)
        rows = [*upload.header, *upload.rows]
        write_csv(self.out, rows, bom=platform.bom, quote_all=platform.quote_all)
        with suppress(OSError):  # a folder that cannot be written to can still be exported
            if exported:
                write_atomically(record, msgspec.json.encode(exported))
            sent = [*upload.marks, *(mark for mark in marks if mark.excused)]
            record_sent(self.folders[0], "uploaded", sent)
        grades = counted(len(upload.rows), "grade")
        return f"{grades} out of {upload.maximum:g} in the column {upload.column!r}"

    def _with_earlier_exports(self, record: Path, platform: Platform, upload: Upload) -> _Exported:
        """Notices a sheet that is filled in twice, where the site would skip the rows.

        A sheet that is named may be fresh: it reads the same if nothing was uploaded.
        """
        exported, regraded = _Exported(), []
        if not platform.skips_changed_rows:
            return exported
        with suppress(OSError, msgspec.DecodeError):
            exported = msgspec.json.decode(record.read_bytes(), type=_Exported)
        for row in upload.rows:
            texts = [cell for cell in row if isinstance(cell, str)]
            grades = exported.setdefault(digest_of(ascii(texts).encode())[:16], set())
            grades.add(next(cell for cell in row if isinstance(cell, int | float)))
            if len(grades) > 1:
                regraded.append(texts[0])
        if regraded:
            message = (
                f"This worksheet was exported before, with other grades for {some_of(regraded)}. "
                f"If you uploaded that file, {platform.name} will skip these rows. Download the "
                "worksheet again, and give it as --sheet."
            )
            if not self.sheet:
                raise UsageError(message)
            self.warn(message)
        return exported

    def _marked(self, folder: Path) -> tuple[str, list[Mark]]:
        with Store.read(folder) as store:
            marked = Gradebook.of(store).marked(store, to_send=True)
        marks, warnings = marked.marks, marked.warnings + marked.attention
        if awaiting := [mark.identity.student for mark in marks if mark.awaiting]:
            warnings.append(f"These are {AWAITING}, and have no mark yet: {some_of(awaiting)}.")
        for warning in dict.fromkeys(warnings):
            self.warn(f"{store.assignment}: {warning}" if len(self.folders) > 1 else warning)
        return store.assignment, marks


def _remedy(platform: Platform, marks: Sequence[Mark]) -> str:
    given = [mark.identity for mark in marks if mark.score is not None]
    if not given and any(mark.awaiting for mark in marks):
        return f"The answers are {AWAITING}. Mark them with `grade review`."
    return platform.why_nothing_matches(given)
