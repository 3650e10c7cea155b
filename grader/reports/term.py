"""Writes the term's page and its table of final grades."""

from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from grader.data.results import database
from grader.data.results.store import Store
from grader.errors import UsageError
from grader.files import write_atomically
from grader.gradebook.book import MarkedAssignment
from grader.gradebook.sent import not_sent
from grader.gradebook.term.entries import EntryState
from grader.gradebook.term.grades import FinalGrade, TermGrades, term_grades
from grader.gradebook.term.settings import Term
from grader.reports.html.rendering import render
from grader.reports.html.student import page_name
from grader.reports.moves import moves_between, published_totals, totals
from grader.reports.publish import republish
from grader.reports.spreadsheet import Cell, write_csv

PAGE, TABLE = "term.html", "term-grades.csv"


class WorkLeft(NamedTuple):
    """Numbers of students, for one assignment."""

    handed_in: int
    missing: int
    to_mark: int
    to_return: int
    to_upload: int


class TermReport(NamedTuple):
    grades: TermGrades
    left: dict[str, WorkLeft]
    concerns: list[str]


def write_term(term: Term) -> TermReport:
    if any(Path(column.file) == Path(TABLE) for column in term.settings.columns.values()):
        raise UsageError(f"{TABLE} is rewritten each time. Keep your scores in another file.")
    grades = term_grades(term, datetime.now(timezone.utc))
    left = {name: _work_left(grades, name, each) for name, each in grades.assignments.items()}
    report = TermReport(grades, left, [*_catch_up(grades), *_concerns(grades)])
    page = render(
        "term.html",
        assignment=term.root.resolve().name,
        title=term.title,
        simulated=term.settings.simulated,
        term=term,
        **report._asdict(),
        behind=[each for each in grades.students if _is_behind(each, term)],
        link=lambda name, student: quote(f"{name}/reports/{page_name(student)}"),
    )
    write_csv(term.root / TABLE, _rows(grades))
    write_atomically(term.root / PAGE, page.encode())
    return report


def _work_left(grades: TermGrades, name: str, marked: MarkedAssignment) -> WorkLeft:
    folder, handed_in = grades.term.root / name, [m for m in marked.marks if not m.missing]
    return WorkLeft(
        len(handed_in),
        sum(each.entries[name].state is EntryState.MISSING for each in grades.students),
        sum(not mark.is_final for mark in handed_in),
        len(not_sent(folder, "returned", handed_in)),
        len(not_sent(folder, "uploaded", marked.marks)),
    )


def _catch_up(grades: TermGrades) -> Iterator[str]:
    """Rewrites the pages of each assignment whose totals have moved, and says which moved."""
    for name, marked in grades.assignments.items():
        if not ((folder := grades.term.root / name) / database.NAME).exists():
            continue
        with Store.read(folder) as store:
            moves = moves_between(published_totals(store), totals(marked.marks))
        if moves:
            with Store.update(folder) as store:
                yield from (f"{name}: {news}" for news in (*moves, *republish(store)))


def _concerns(grades: TermGrades) -> Iterator[str]:
    yield from grades.warnings
    for name, marked in grades.assignments.items():
        for mark in marked.marks:
            doubts = (f"{mark.identity.student}: {t}" for t in mark.attention if mark.is_final)
            yield from (f"{name}: {doubt}" for doubt in doubts if doubt not in marked.warnings)
    for grade in grades.students:
        for name, entry in grade.entries.items():
            if entry.state is EntryState.UNCLEAR:
                yield f"{name}: {grade.person}: {' '.join(entry.notes)}"


def _is_behind(grade: FinalGrade, term: Term) -> bool:
    """Drops can hide missed work, so two missed assignments count whatever the percentage."""
    is_low = grade.percent is not None and grade.percent < term.settings.behind_below
    return is_low or len(grade.missed) > 1


def _rows(grades: TermGrades) -> Iterator[list[Cell]]:
    settings = grades.term.settings
    parts = [*grades.assignments, *settings.columns]
    closing = ["late_days_left", "dropped", "percent_so_far", "percent", "letter"]
    yield ["student", "name", "email", *parts, *(f"{c} %" for c in settings.categories), *closing]
    for grade in grades.students:
        who, entries = grade.person, grade.entries.values()
        shares = (grade.categories.get(name) for name in settings.categories)
        yield [
            *(who.label, who.name, who.email),
            *(e.score if e.state is EntryState.SCORED else e.state.value for e in entries),
            *(share and round(share, 2) for share in shares),
            *(grade.days_left, ", ".join(grade.dropped), grade.percent),
            *(grade.percent if grade.is_final else None, grade.letter),
        ]
