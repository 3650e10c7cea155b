"""One table across assignments: a row for each student and a column for each assignment."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.gradebook.book import some_of
from grader.gradebook.pairing import Pairing
from grader.gradebook.people import Directory, Evidence, Person
from grader.reports.spreadsheet import Cell, write_csv
from grader.results.mark import Mark


def write_course_csv(path: Path, assignments: Mapping[str, Sequence[Mark]]) -> list[str]:
    """Returns warnings. An assignment without a mark is blank, and adds nothing to the total."""
    people: list[Person] = []
    scores: list[dict[str, float | None]] = []
    warnings = []
    for title, marks in assignments.items():
        students = [Person.of(mark.identity) for mark in marks]
        pairing = Pairing(students, Directory(list(people)))
        apart, by_name = [], []
        for index, (student, mark) in enumerate(zip(students, marks)):
            row = pairing.row.get(index)
            if row is None or title in scores[row]:
                if row is not None or index in pairing.unclear:
                    apart.append(str(student))
                people.append(student)
                scores.append({title: mark.score})
                continue
            if pairing.evidence[index] is Evidence.NAME:
                by_name.append(str(student))
            ids = tuple(dict.fromkeys(people[row].ids + student.ids))
            people[row] = replace(people[row], ids=ids, name=people[row].name or student.name)
            scores[row][title] = mark.score
        for cause, who in ("on rows of their own, being unclear", apart), ("by name", by_name):
            if who:
                warnings.append(f"{title}: these were added {cause}: {some_of(who)}.")
    most = sum(max((m.max_score for m in marks), default=0) for marks in assignments.values())
    rows: list[list[Cell]] = [["student", "name", "email", *assignments, "total", "max_total"]]
    for person, found in sorted(zip(people, scores), key=lambda pair: pair[0].label):
        given = [score for score in found.values() if score is not None]
        total = sum(given) if given else None
        rows.append(
            [person.label, person.name, person.email, *map(found.get, assignments), total, most]
        )
    write_csv(path, rows)
    return warnings
