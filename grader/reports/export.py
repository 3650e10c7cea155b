"""Writes an export from stored results and the gradebook's files as they are now."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct

from grader.errors import UsageError
from grader.gradebook.book import Gradebook
from grader.gradebook.folder import DEADLINE, EXTENSIONS, OVERRIDES, ROSTER
from grader.gradebook.roster import read_roster
from grader.reports.course_csv import write_course_csv
from grader.reports.history_csv import write_history_csv
from grader.reports.lms.filled import fill_in
from grader.reports.lms.fresh import from_marks
from grader.reports.lms.platforms import PLATFORMS
from grader.reports.spreadsheet import write_csv
from grader.results import database
from grader.results.mark import Mark
from grader.results.store import Store

_SOURCES = (ROSTER, OVERRIDES, EXTENSIONS, DEADLINE, database.NAME)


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

    def course(self) -> str:
        marked = {f: self._marked(f) for f in dict.fromkeys(f.resolve() for f in self.folders)}
        names = [name for name, _ in marked.values()]
        columns = {
            name if names.count(name) == 1 else f"{name} ({folder})": marks
            for folder, (name, marks) in marked.items()
        }
        for warning in write_course_csv(self.out, columns):
            self.warn(warning)
        return f"the marks for {', '.join(columns)}"

    def upload(self, kind: str, column: str | None, points: float | None) -> str:
        platform, sheet, roster = PLATFORMS[kind], self.sheet, self.folders[0] / ROSTER
        assignment, marks = self._marked(self.folders[0])
        if sheet is None and roster.exists() and platform.layout(read_roster(roster)).grades:
            sheet = roster
        if sheet:
            upload = fill_in(platform, sheet, marks, assignment, column, points)
        else:
            upload = from_marks(platform, marks, column or assignment, points)
        for warning in upload.warnings:
            self.warn(warning)
        if not upload.count:
            raise UsageError(
                f"There is no mark to export. Give --sheet {platform.download}, "
                "from the course and assignment that were graded."
            )
        write_csv(self.out, upload.rows, bom=platform.bom, quote_all=platform.quote_all)
        return (
            f"{upload.count} grade{'s' * (upload.count > 1)} out of {upload.maximum:g} "
            f"in the column {upload.column!r}"
        )

    def _marked(self, folder: Path) -> tuple[str, list[Mark]]:
        with Store.read(folder) as store:
            book = Gradebook(folder, store.points())
            cautions = (store.get_note("cautions") or b"").decode().splitlines()
            marks = book.marks(store.summaries())
        doubts = [f"{m.identity.student}: {doubt}" for m in marks for doubt in m.attention]
        for warning in dict.fromkeys(cautions + book.warnings + doubts):
            self.warn(f"{store.assignment}: {warning}" if len(self.folders) > 1 else warning)
        return store.assignment, marks
