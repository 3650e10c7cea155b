"""term.toml, and the files beside it."""

import os
from dataclasses import dataclass
from datetime import datetime, timezone
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from grader.data.results import database
from grader.data.tables.table import TablePlace, read_text
from grader.errors import UsageError
from grader.gradebook.deadline import Deadline, Extension, read_deadline, read_term_extensions
from grader.gradebook.folder import DEADLINE, EXTENSIONS, ROSTER
from grader.gradebook.roster import read_class_list
from grader.gradebook.term.students import ClassList, read_class_notes

TERM, STUDENTS = "term.toml", "students.csv"

_Amount = Annotated[float, Meta(ge=0, le=1e9)]
_Count = Annotated[int, Meta(ge=0, le=1000)]


class LateRule(Struct, forbid_unknown_fields=True, kw_only=True):
    """The settings of deadline.txt. They are read as that file's are."""

    time_zone: str | None = None
    download_time_zone: str | None = None
    date_order: str | None = None
    percent_per_day: float | str | None = None
    max_percent: float | str | None = None
    grace_minutes: float | str | None = None
    marked_late_percent: float | str | None = None
    late_days_at_most: _Count | None = None  # for one assignment

    def given(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in LateRule.__struct_fields__}
        return {name: value for name, value in values.items() if value is not None}


class TermAssignment(LateRule, kw_only=True):
    due: Any = None  # text, or one of TOML's own dates
    category: str = ""
    weight: _Amount = 1
    never_drop: bool = False
    site_id: int | str | None = None


class OutsideColumn(Struct, forbid_unknown_fields=True):
    file: str
    out_of: Annotated[float, Meta(gt=0, le=1e9)]
    extra_credit: _Amount = 0  # how far a score may go over `out_of`
    heading: str = ""
    category: str = ""
    weight: _Amount = 1
    never_drop: bool = False


class Category(Struct, forbid_unknown_fields=True):
    weight: _Amount
    drop_lowest: _Count = 0


class SiteAddress(Struct, forbid_unknown_fields=True):
    platform: str
    url: str
    course: int | str


class TermSettings(LateRule, kw_only=True):
    format: int = 1
    title: str = ""
    course: str = ""  # paths are relative to the term's folder
    earlier: list[str] = []  # the folders of earlier terms
    late_days: _Count = 0
    simulated: bool = False
    behind_below: _Amount = 60
    site: SiteAddress | None = None
    categories: dict[str, Category] = {}
    assignments: dict[str, TermAssignment] = {}
    columns: dict[str, OutsideColumn] = {}
    letters: dict[str, _Amount] = {}

    @property
    def parts(self) -> dict[str, TermAssignment | OutsideColumn]:
        """All that counts toward the final grade."""
        return {**self.assignments, **self.columns}


class _Key(TablePlace, frozen=True):
    """A TOML reader gives no line numbers, so a setting is known by its name."""

    key: str

    def error(self, cause: str) -> UsageError:
        return UsageError(f"{self.path}, at {self.key}: {cause}")


@dataclass(frozen=True)
class Term:
    root: Path
    settings: TermSettings

    @classmethod
    def open(cls, root: Path) -> "Term":
        path = root / TERM
        if not path.is_file():
            raise UsageError(f"{root} has no {TERM}. Make a term with `grade term init {root}`.")
        try:
            settings = msgspec.toml.decode(read_text(path), type=TermSettings)
        except msgspec.ValidationError as error:
            raise UsageError(f"{path}: {error}.") from None
        except msgspec.DecodeError as error:
            advice = 'Put text in straight quotes, as in due = "2027-03-02 23:59" or "B+" = 87.'
            raise UsageError(f"{path}: {error}. {advice}") from None
        if problem := _problem(settings):
            raise UsageError(f"{path}: {problem}")
        return cls(root, settings)

    @classmethod
    def around(cls, folder: Path) -> "tuple[Term, str] | None":
        """The term that a results folder is in, and its name there. It need not exist yet."""
        folder = Path(os.path.normpath(folder.absolute()))
        if not (folder.parent / TERM).is_file():
            return None
        term = cls.open(folder.parent)
        if folder.name not in term.settings.assignments:
            raise UsageError(
                f"{term.root / TERM} does not list {folder.name}. Add [assignments.{folder.name}] "
                "to it, or keep these results outside the term's folder."
            )
        return term, folder.name

    @property
    def title(self) -> str:
        return self.settings.title or self.root.resolve().name

    @property
    def course(self) -> Path | None:
        return self.root / self.settings.course if self.settings.course else None

    @cached_property
    def deadlines(self) -> dict[str, Deadline]:
        """By assignment, earliest first. Late days are spent in this order."""
        rules = {
            name: read_deadline(self.root / name / DEADLINE, self._rule(name))
            for name in self.settings.assignments
        }
        never = datetime.max.replace(tzinfo=timezone.utc)
        return dict(sorted(rules.items(), key=lambda item: item[1].due or never))

    @cached_property
    def students(self) -> ClassList:
        notes = read_class_notes(self.root / STUDENTS, read_deadline(None, self._rule("")))
        return ClassList(read_class_list(self.root / ROSTER), notes)

    @cached_property
    def extensions(self) -> dict[str, list[Extension]]:
        return read_term_extensions(self.root / EXTENSIONS, self.deadlines)

    @property
    def gives_late_days(self) -> bool:
        return bool(self.settings.late_days) or any(n.late_days for n in self.students.notes)

    def earlier_results(self, name: str) -> tuple[Path, ...]:
        """The results folders of this assignment in those earlier terms that had it."""
        roots = [Path(os.path.relpath(self.root / each)) for each in self.settings.earlier]
        if gone := [root for root in roots if not root.is_dir()]:
            raise UsageError(f"{gone[0]} does not exist. Mend `earlier` in {self.root / TERM}.")
        return tuple(root / name for root in roots if (root / name / database.NAME).exists())

    def late_days(self, seat: int) -> int:
        own = self.students.notes[seat].late_days
        return self.settings.late_days if own is None else own

    def late_days_at_most(self, name: str) -> int | None:
        given = self.settings.given() | self.settings.assignments[name].given()
        return given.get("late_days_at_most") if self.deadlines[name].due else 0

    def _rule(self, name: str) -> dict[str, tuple[str, TablePlace]]:
        path, own = self.root / TERM, self.settings.assignments.get(name, TermAssignment())
        stated = own.given() | ({} if own.due is None else {"due": own.due})
        places = {key: f"assignments.{name}.{key}" for key in stated}
        return {
            key: (str(value), _Key(path, 0, places.get(key, key)))
            for key, value in (self.settings.given() | stated).items()
        }


def deadline_of(folder: Path) -> Deadline:
    """The class's deadline for a results folder, whether or not it is in a term."""
    found = Term.around(folder)
    return found[0].deadlines[found[1]] if found else read_deadline(folder / DEADLINE)


def _problem(settings: TermSettings) -> str:
    if settings.format > 1:
        return "it is from a later lossgrade. Upgrade lossgrade to use it."
    if both := settings.assignments.keys() & settings.columns.keys():
        return f"{min(both)} is both an assignment and a column. Rename one."
    if odd := [name for name in settings.assignments if Path(name).name != name or name == ".."]:
        return f"{odd[0]!r} cannot be the name of a folder. Rename that assignment."
    for name, part in settings.parts.items():
        if part.category not in (settings.categories or [""]):
            known = ", ".join(settings.categories) or "those that you add as [categories.NAME]"
            return f"the category of {name} must be one of {known}."
    if len(set(settings.letters.values())) < len(settings.letters):
        return "two letters start at the same percentage. Change one."
    if settings.letters and min(settings.letters.values()) > 0:
        return "no letter starts at 0. Add one, such as F = 0."
    if len(settings.letters) > 1 and max(settings.letters.values()) <= 1:
        return "letters start at a percentage. Write A = 90, and not A = 0.9."
    return ""
