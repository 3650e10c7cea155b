"""Applies the instructor's files to raw results, on output only."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from grader.data.results import database
from grader.data.results.decisions import EVERYONE, NO_WORK
from grader.data.results.journal import Journal
from grader.data.results.mark import Mark
from grader.data.results.model import Identity
from grader.data.results.outline import Outline
from grader.data.results.store import Store
from grader.data.results.summary import Basis, Summary
from grader.data.tables.table import encoding_notice, saved_copies
from grader.errors import UsageError
from grader.gradebook import folder as files
from grader.gradebook.by_hand import HandMarking
from grader.gradebook.deadline import read_deadline, read_extensions
from grader.gradebook.enrolment import Enrolment, Member
from grader.gradebook.lateness import Lateness, lateness
from grader.gradebook.overrides import read_overrides
from grader.gradebook.people import Directory
from grader.gradebook.roster import read_class_list, read_roster
from grader.gradebook.scoring import mark_of, own_adjustments
from grader.gradebook.term.allowance import Allowance, days_spent, with_standing
from grader.gradebook.term.settings import Term
from grader.gradebook.upgrade import upgraded
from grader.text import one_line


class Gradebook:
    def __init__(
        self,
        folder: Path,
        outline: Outline,
        roster: Path | None = None,
        journal: Journal | None = None,
        allowance: Allowance | None = None,
    ) -> None:
        """Reads and validates the files, and writes nothing."""
        self._points = outline.points
        self.by_hand = HandMarking(outline, journal or upgraded(Journal.of(folder), folder))
        self._overrides, unused = read_overrides(folder / files.OVERRIDES, outline)
        people = read_roster(roster).people if roster else read_class_list(folder / files.ROSTER)
        self._allowance = allowance = allowance or _allowance_for(folder)
        if allowance:
            term, name = allowance.term, allowance.name
            self._deadline, extensions = term.deadlines[name], term.extensions[name]
            directory = term.students.joined_with(people)
        else:
            self._deadline, extensions = read_deadline(folder / files.DEADLINE), []
            directory = Directory(people)
        own = read_extensions(folder / files.EXTENSIONS, self._deadline)
        self._enrolment = Enrolment(directory, [*self._overrides, *extensions, *own])
        self._expected: dict[Identity, Member] = {}
        tables = [folder / name for name in (files.OVERRIDES, files.EXTENSIONS, files.ROSTER)]
        read = [copy for path in tables for copy in (path, *saved_copies(path)) if copy.is_file()]
        if roster:
            read = [roster, *(path for path in read if path.stem != tables[-1].stem)]
        self._notices = [*unused, *filter(None, map(encoding_notice, read))]
        self.warnings: list[str] = []  # about the whole class; `marks` sets them

    @classmethod
    def of(cls, store: Store) -> "Gradebook":
        return cls(store.folder, store.outline())

    @classmethod
    def load(cls, folder: Path, outline: Outline, roster: Path | None = None) -> "Gradebook":
        """Also keeps `roster` in the folder, and writes templates for the files that it lacks."""
        book = cls(folder, outline, roster)
        files.write_templates(folder)
        if roster and (backup := files.keep_roster(folder, roster)):
            book._notices.append(f"The earlier roster is now {backup}.")
        return book

    def reweighted(self, before: Mapping[str, float]) -> list[str]:
        """Warnings about overrides that may have been written for the points as they were."""
        return [
            f"{o.place}: {o.exercise} was worth {old:g} and is now worth {new:g}. "
            f"Check the score of {o.score:g}, or give it as a percentage."
            for o in self._overrides
            if o.exercise in before and o.score and not o.is_share
            if (old := before[o.exercise]) != (new := self._points[o.exercise])
        ]

    def expect(self, identities: Iterable[Identity]) -> None:
        """Names the whole class, so that `mark` can tell namesakes apart as `marks` does."""
        unique = list({who.student: who for who in identities}.values())
        self._expected = dict(zip(unique, self._enrolment.whole(unique)[0]))

    def bases(
        self, who: Identity, old: Summary | None, points: Mapping[str, float]
    ) -> dict[str, Basis]:
        """What the student's rows in overrides.csv were written for, as a new result arrives."""
        rows = (self._expected.get(who) or self._enrolment.alone(who)).overrides
        if old is None:
            return {row.wording: (NO_WORK, None) for row in rows if row.wording}
        return {
            row.wording: old.overridden.get(row.wording)
            or (old.attempt, old.checked(row.exercise, points))
            for row in rows
            if row.wording
        }

    def mark(self, summary: Summary) -> Mark:
        who = summary.identity
        member = self._expected.get(who) or self._enrolment.alone(who)
        return self._mark(member, summary)[0]

    def marks(self, summaries: Iterable[Summary]) -> list[Mark]:
        """The class by id, with the roster's missing students."""
        submitted = list(summaries)
        members, missing, warnings = self._enrolment.whole([s.identity for s in submitted])
        marks = [self._mark(member, None)[0] for member in missing]
        concerned = defaultdict(list)
        for member, summary in zip(members, submitted):
            mark, late = self._mark(member, summary)
            marks.append(mark)
            if late.warning:
                concerned[late.warning].append(member.identity.student)
        warnings += [f"{warning}: {some_of(ids)}." for warning, ids in concerned.items()]
        known = {EVERYONE, *(mark.identity.student for mark in marks)}
        if self.by_hand.journal.counts["adjustment"]:
            known |= {a.student for m in members for a in own_adjustments(m, self.by_hand)}
        adjusted = self.by_hand.journal.subjects("adjustment")
        if gone := [id for id in adjusted if id not in known and self.by_hand.adjustments(id)]:
            warnings.append(
                "Adjustments in `grade review` name ids that this class no longer has, "
                f"and were not applied: {some_of(gone)}."
            )
        if conflicts := len(self.by_hand.journal.conflicts):
            warnings.append(f"Conflicts between merged copies: {conflicts}. See `grade review`.")
        self.warnings = [one_line(warning) for warning in self._notices + warnings]
        if allowance := self._allowance:
            marks = [mark for mark in marks if allowance.includes(mark)]
        return sorted(marks, key=lambda mark: mark.identity.student)

    def marked(self, store: Store | None, to_send: bool = False) -> "MarkedAssignment":
        """Marks that are `to_send` are refused where an override or an extension would be lost."""
        marks = self.marks(store.summaries() if store else ())
        if to_send and (rows := self._enrolment.unapplied):
            raise UsageError(one_line(f"{rows[0]} Write the student's id, or delete the row."))
        return MarkedAssignment(marks, (store.cautions() if store else []) + self.warnings)

    def members(self, summaries: Iterable[Summary]) -> dict[str, Member]:
        """By id, with the missing."""
        members, missing, _ = self._enrolment.whole([each.identity for each in summaries])
        return {member.identity.student: member for member in members + missing}

    def _mark(self, member: Member, summary: Summary | None) -> tuple[Mark, Lateness]:
        if self._allowance:
            late, standing = self._allowance.lateness(member, summary is not None)
            return with_standing(mark_of(member, summary, late, self.by_hand), standing), late
        rule = self._deadline
        late = lateness(member.identity, rule, member.extension) if summary else Lateness()
        return mark_of(member, summary, late, self.by_hand), late


class MarkedAssignment(NamedTuple):
    marks: list[Mark]
    warnings: list[str]  # about the whole class

    @property
    def attention(self) -> list[str]:
        return [
            f"{mark.identity.student}: {text}" for mark in self.marks for text in mark.attention
        ]


def marked_assignments(term: Term, before: str = "") -> dict[str, MarkedAssignment]:
    """In the order of their deadlines. Where there are no results yet, everyone is missing."""
    marked, spent = {}, Counter[int]()
    for name in takewhile(lambda name: name != before, term.deadlines):
        folder = term.root / name
        with Store.read(folder) if (folder / database.NAME).exists() else nullcontext() as store:
            outline = store.outline() if store else Outline(name, {})
            book = Gradebook(folder, outline, allowance=Allowance(term, name, spent))
            marked[name] = book.marked(store, to_send=not before)
        spent = spent + days_spent(marked[name].marks)
    return marked


def _allowance_for(folder: Path) -> Allowance | None:
    if not (found := Term.around(folder)):
        return None
    term, name = found
    earlier = marked_assignments(term, before=name) if term.gives_late_days else {}
    return Allowance(term, name, days_spent(m for each in earlier.values() for m in each.marks))


def some_of(students: Sequence[str], shown: int = 10) -> str:
    rest = len(students) - shown
    return ", ".join(students[:shown]) + (f" and {rest} more" if rest > 0 else "")
