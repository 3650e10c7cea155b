"""Writes an export from stored results and the gradebook's files as they are now."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from grader.data.results import database, journal
from grader.data.results.mark import AWAITING, Mark
from grader.data.results.store import Store
from grader.data.tables.table import encoding_notice
from grader.errors import UsageError
from grader.gradebook.book import Gradebook, some_of
from grader.gradebook.folder import DEADLINE, EXTENSIONS, OVERRIDES, ROSTER
from grader.gradebook.roster import read_roster
from grader.gradebook.sent import record_sent
from grader.gradebook.term.scheme import Scheme
from grader.platforms.known import PLATFORMS
from grader.platforms.platform import Platform
from grader.reports.course_csv import write_course_csv
from grader.reports.history_csv import write_history_csv
from grader.reports.lms import stale
from grader.reports.lms.filled import fill_in
from grader.reports.lms.fresh import from_marks
from grader.reports.spreadsheet import write_csv

_SOURCES = (ROSTER, OVERRIDES, EXTENSIONS, DEADLINE, database.NAME, journal.NAME)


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
            write_history_csv(self.out, store.replaced())
            return f"the scores for {store.assignment} that regrades replaced"

    def course(self, weights: Sequence[tuple[str, float]], drop: int, kept: Sequence[str]) -> str:
        marked = {f: self._marked(f) for f in dict.fromkeys(f.resolve() for f in self.folders)}
        names = [name for name, _ in marked.values()]
        titles = {
            folder: name if names.count(name) == 1 else f"{name} ({folder})"
            for folder, (name, _) in marked.items()
        }
        columns = {titles[folder]: marks for folder, (_, marks) in marked.items()}
        scheme = _scheme(titles, weights, drop, kept) if weights or drop else None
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
        for warning in upload.warnings:
            self.warn(warning)
        if not upload.count:
            raise UsageError(f"There is no mark to export. {_remedy(platform, marks)}")
        earlier = self.folders[0] / f".{kind}-exports.json"
        if platform.skips_changed_rows:
            self._refuse_a_stale_worksheet(platform, stale.regraded(earlier, upload))
        write_csv(self.out, upload.rows, bom=platform.bom, quote_all=platform.quote_all)
        with suppress(OSError):  # a folder that cannot be written to can still be exported
            if platform.skips_changed_rows:
                stale.record(earlier, upload)
            record_sent(
                self.folders[0], "uploaded", [*upload.marks, *(m for m in marks if m.excused)]
            )
        return (
            f"{upload.count} grade{'s' * (upload.count > 1)} out of {upload.maximum:g} "
            f"in the column {upload.column!r}"
        )

    def _refuse_a_stale_worksheet(self, platform: Platform, rows: list[str]) -> None:
        """One that is named may be fresh: it reads the same if nothing was uploaded."""
        if not rows:
            return
        message = (
            f"This worksheet was exported before, with other grades for {some_of(rows)}. "
            f"If you uploaded that file, {platform.name} will skip these rows. Download the "
            "worksheet again, and give it as --sheet."
        )
        if not self.sheet:
            raise UsageError(message)
        self.warn(message)

    def _marked(self, folder: Path) -> tuple[str, list[Mark]]:
        with Store.read(folder) as store:
            book = Gradebook.of(store)
            cautions = (store.get_note("cautions") or b"").decode().splitlines()
            marks = book.marks_to_send(store.summaries())
        doubts = [f"{m.identity.student}: {doubt}" for m in marks for doubt in m.attention]
        if awaiting := [mark.identity.student for mark in marks if mark.awaiting]:
            doubts.append(f"These are {AWAITING}, and have no mark yet: {some_of(awaiting)}.")
        for warning in dict.fromkeys(cautions + book.warnings + doubts):
            self.warn(f"{store.assignment}: {warning}" if len(self.folders) > 1 else warning)
        return store.assignment, marks


def _remedy(platform: Platform, marks: Sequence[Mark]) -> str:
    given = [mark.identity for mark in marks if mark.score is not None]
    if not given and any(mark.awaiting for mark in marks):
        return f"The answers are {AWAITING}. Mark them with `grade review`."
    return platform.why_nothing_matches(given)


def _scheme(
    titles: Mapping[Path, str], weights: Sequence[tuple[str, float]], drop: int, kept: Sequence[str]
) -> Scheme:
    def title_of(name: str) -> str:
        """An assignment is named as in the table, or by its folder."""
        if name in titles.values():
            return name
        if folder := titles.get(Path(name).resolve()):
            return folder
        if len(same := [title for folder, title in titles.items() if folder.name == name]) == 1:
            return same[0]
        raise UsageError(f"{name} is none of the assignments: {', '.join(titles.values())}.")

    weighted = {title_of(name): weight for name, weight in weights}
    if len(weighted) < len(weights):
        raise UsageError("An assignment has two weights. Give each one --weight.")
    if weights and (rest := [title for title in titles.values() if title not in weighted]):
        raise UsageError(f"Give a --weight for {', '.join(rest)} too. It may be 0.")
    scheme = Scheme(
        weighted or dict.fromkeys(titles.values(), 1), drop, frozenset(map(title_of, kept))
    )
    counted = {title for title, weight in scheme.weights.items() if weight}
    if not counted:
        raise UsageError("Give at least one assignment a --weight above 0.")
    if drop > (most := min(len(counted) - 1, len(counted - scheme.never_dropped))):
        raise UsageError(f"--drop-lowest can be at most {most} with these assignments.")
    return scheme
