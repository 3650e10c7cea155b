"""Pairs submissions with the rows of a roster or of a platform's sheet."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from grader.gradebook.people import Directory, IdentityEvidence, Person, own_names


class Pairing:
    """Students and rows are known by their positions."""

    def __init__(
        self, students: Sequence[Person], directory: Directory, one_numbering: bool = False
    ) -> None:
        self.claims: dict[int, list[int]] = {}  # by row; several where one student has two entries
        self.evidence: dict[int, IdentityEvidence] = {}  # by student, for those with a row
        self.row: dict[int, int] = {}  # by student, for those with a row of their own
        self.unclear: dict[int, list[int]] = {}  # by student, the rows that they might be
        offers: dict[int, dict[int, IdentityEvidence]] = defaultdict(dict)
        found = [directory.rows_of(person) for person in students]
        for student in _anonymous(students):
            unnamed = replace(students[student], name="")
            if IdentityEvidence.GROUP not in found[student].values():
                found[student] = directory.rows_of(unnamed) or found[student]
        # Within one assignment's numbering, another number is another student.
        one_numbering = one_numbering or any(
            person.renumbered and IdentityEvidence.NUMBER in rows.values()
            for person, rows in zip(students, found)
        )
        for student, (person, rows) in enumerate(zip(students, found)):
            if one_numbering and person.renumbered and person.number:
                rows = {
                    row: evidence
                    for row, evidence in rows.items()
                    if evidence is IdentityEvidence.GROUP
                    or directory.people[row].number in ("", person.number)
                }
            if len(rows) > 1 and IdentityEvidence.GROUP not in rows.values():
                self.unclear[student] = sorted(rows)
                continue
            for row, evidence in rows.items():
                offers[row][student] = evidence
        for row, offered in offers.items():
            self._settle(row, offered)

    def _settle(self, row: int, offered: dict[int, IdentityEvidence]) -> None:
        best = min(offered.values())
        chosen = [
            s for s, evidence in offered.items() if evidence <= max(best, IdentityEvidence.ID)
        ]
        if len(chosen) > 1 and best > IdentityEvidence.ID:
            chosen = []
        for student, evidence in offered.items():
            if student in chosen:
                self.claims.setdefault(row, []).append(student)
                self.evidence[student] = evidence
                if evidence is not IdentityEvidence.GROUP:
                    self.row[student] = row
            elif evidence is not IdentityEvidence.GROUP:
                self.unclear[student] = [row]


def _anonymous(students: Sequence[Person]) -> list[int]:
    """Under anonymous marking, a download calls everyone "Participant" in some language."""
    numbered = [i for i, each in enumerate(students) if each.renumbered and each.number]
    names = {own_names(students[i])[-1] for i in numbered}
    return numbered if len(numbered) > 1 == len(names) else []
