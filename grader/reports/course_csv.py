"""One table across assignments: a row for each student and a column for each assignment."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.data.results.mark import AWAITING, Mark
from grader.errors import UsageError
from grader.gradebook.book import some_of
from grader.gradebook.pairing import Pairing
from grader.gradebook.people import Directory, IdentityEvidence, Person
from grader.gradebook.term.scheme import Scheme
from grader.reports.spreadsheet import Cell, write_csv

Assignments = Mapping[str, Sequence[Mark]]


def write_course_csv(path: Path, assignments: Assignments, scheme: Scheme | None) -> list[str]:
    """Returns warnings. Work that is missing counts as 0, and excused work is left out."""
    students, warnings = _students(assignments)
    most = {
        title: max((mark.max_score for mark in marks), default=0)
        for title, marks in assignments.items()
    }
    closing = ["percent", "dropped"] if scheme else ["total", "max_total"]
    rows: list[list[Cell]] = [["student", "name", "email", *assignments, *closing]]
    unfinished = []
    for person, marks in sorted(students, key=lambda pair: pair[0].label):
        scores = {title: mark.score for title, mark in marks.items()}
        counted = [title for title in most if title not in marks or not marks[title].excused]
        given = [score for score in scores.values() if score is not None]
        end: list[Cell] = [sum(given) if given else None, sum(most[title] for title in counted)]
        if scheme:
            shares = {title: (scores.get(title) or 0) / (most[title] or 1) for title in counted}
            percent, dropped = scheme.percent(shares)
            end = [percent and round(percent, 2), ", ".join(dropped)]
        pending = [
            mark
            for title, mark in marks.items()
            if mark.score is None and not (mark.missing or mark.excused)
            if not scheme or scheme.weights[title]
        ]
        if pending:
            unfinished.append(str(person))
            said = AWAITING if any(mark.awaiting for mark in pending) else None
            end = [said, None if scheme else end[1]]
        cells = (
            AWAITING if title in marks and marks[title].awaiting else scores.get(title)
            for title in assignments
        )
        rows.append([person.label, person.name, person.email, *cells, *end])
    write_csv(path, rows)
    if unfinished:
        warnings.append(f"No {closing[0]} while a mark is not settled: {some_of(unfinished)}.")
    return warnings


def _students(assignments: Assignments) -> tuple[list[tuple[Person, dict[str, Mark]]], list[str]]:
    """Each student with their marks by assignment. Also returns warnings."""
    people: list[Person] = []
    found: list[dict[str, Mark]] = []
    warnings = []
    for title, marks in assignments.items():
        students = [Person.of(mark.identity) for mark in marks]
        pairing = Pairing(students, Directory(list(people)))
        apart, by_name = [], []
        for index, (student, mark) in enumerate(zip(students, marks)):
            row = pairing.row.get(index)
            if row is None or title in found[row]:
                if row is not None or index in pairing.unclear:
                    apart.append(str(student))
                people.append(student)
                found.append({title: mark})
                continue
            if pairing.evidence[index] is IdentityEvidence.NAME:
                by_name.append(str(student))
            ids = tuple(dict.fromkeys(people[row].ids + student.ids))
            people[row] = replace(people[row], ids=ids, name=people[row].name or student.name)
            found[row][title] = mark
        for cause, who in ("on rows of their own, being unclear", apart), ("by name", by_name):
            if who:
                warnings.append(f"{title}: these were added {cause}: {some_of(who)}.")
    return list(zip(people, found)), warnings


def scheme_of(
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
    weighed = {title for title, weight in scheme.weights.items() if weight}
    if not weighed:
        raise UsageError("Give at least one assignment a --weight above 0.")
    if drop > (most := min(len(weighed) - 1, len(weighed - scheme.never_dropped))):
        raise UsageError(f"--drop-lowest can be at most {most} with these assignments.")
    return scheme
