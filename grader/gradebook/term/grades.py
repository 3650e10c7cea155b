"""Final grades: categories, weights, drops and letters."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from grader.errors import UsageError
from grader.gradebook.book import MarkedAssignment, marked_assignments
from grader.gradebook.folder import ROSTER
from grader.gradebook.people import Person
from grader.gradebook.term.allowance import days_spent
from grader.gradebook.term.entries import EntryState, TermEntry, assignment_entries, column_entries
from grader.gradebook.term.scheme import Scheme
from grader.gradebook.term.settings import Category, Term, TermSettings


@dataclass(frozen=True)
class FinalGrade:
    person: Person
    entries: dict[str, TermEntry]
    categories: dict[str, float]  # the percentage of each one in which anything counts
    dropped: list[str]
    percent: float | None  # of all that counts so far
    is_final: bool
    letter: str
    days_left: int | None

    @property
    def missed(self) -> list[str]:
        return [name for name, each in self.entries.items() if each.state is EntryState.MISSING]


@dataclass(frozen=True)
class TermGrades:
    term: Term
    assignments: dict[str, MarkedAssignment]
    students: list[FinalGrade]  # without those who dropped the course
    warnings: list[str]


def term_grades(term: Term, now: datetime) -> TermGrades:
    if not term.students.people:
        raise UsageError(f"{term.root / ROSTER} lists nobody. Put the class list there.")
    assignments = marked_assignments(term)
    warnings = [f"{name}: {text}" for name, each in assignments.items() for text in each.warnings]
    parts = {name: assignment_entries(term, each.marks, now) for name, each in assignments.items()}
    parts |= {name: column_entries(term, name, warnings) for name in term.settings.columns}
    spent = days_spent(mark for each in assignments.values() for mark in each.marks)
    schemes, students = _schemes(term.settings), []
    for seat, person in enumerate(term.students.people):
        if not term.students.notes[seat].dropped:
            entries = {name: part[seat] for name, part in parts.items()}
            left = budget - spent[seat] if (budget := term.late_days(seat)) else None
            students.append(_grade(person, entries, left, schemes, term.settings))
    return TermGrades(term, assignments, sorted(students, key=lambda s: s.person.label), warnings)


def _schemes(settings: TermSettings) -> dict[str, tuple[float, Scheme]]:
    """Each category's weight, and how its parts are combined."""
    schemes = {}
    for name, category in (settings.categories or {"": Category(1)}).items():
        parts = {key: part for key, part in settings.parts.items() if part.category == name}
        weights = {key: part.weight for key, part in parts.items()}
        kept = frozenset(key for key, part in parts.items() if part.never_drop)
        schemes[name] = category.weight, Scheme(weights, category.drop_lowest, kept)
    return schemes


def _grade(
    person: Person,
    entries: dict[str, TermEntry],
    days_left: int | None,
    schemes: Mapping[str, tuple[float, Scheme]],
    settings: TermSettings,
) -> FinalGrade:
    categories, dropped, is_final = {}, [], True
    for name, (weight, scheme) in schemes.items():
        own = {key: entries[key] for key, part_weight in scheme.weights.items() if part_weight}
        percent, left_out = scheme.percent({k: e.share for k, e in own.items() if e.counts})
        if percent is not None:
            categories[name] = percent
        if weight and (not own or any(entry.is_open for entry in own.values())):
            is_final = False
        dropped += left_out
    weights = math.fsum(schemes[name][0] for name in categories)
    earned = math.fsum(schemes[name][0] * percent for name, percent in categories.items())
    total = round(earned / weights, 2) if weights else None
    reached = {start: k for k, start in settings.letters.items() if start <= (total or 0)}
    is_final = is_final and total is not None
    letter = reached[max(reached)] if reached and is_final else ""
    return FinalGrade(person, entries, categories, dropped, total, is_final, letter, days_left)
