"""What the term allows a student on one assignment: extra days, and free late days."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from msgspec.structs import replace

from grader.data.results.mark import InTerm, Mark
from grader.gradebook.enrolment import Member
from grader.gradebook.lateness import Lateness, lateness, own_due
from grader.gradebook.term.settings import Term


@dataclass(frozen=True)
class Allowance:
    """`spent` has each seat's late days on the assignments that are due before this one."""

    term: Term
    name: str
    spent: Counter[int]

    @cached_property
    def _most_days(self) -> int | None:
        return self.term.late_days_at_most(self.name)

    def includes(self, mark: Mark) -> bool:
        """A student who is not expected has a row only with some work or a decision."""
        if mark.is_final or not mark.missing or not mark.in_term:
            return True
        return self.expects(mark.in_term.seats[0])

    def expects(self, seat: int) -> bool:
        note, due = self.term.students.notes[seat], self.term.deadlines[self.name].due
        return not note.dropped and not (note.joined and due and due < note.joined)

    def lateness(self, member: Member, submitted: bool) -> tuple[Lateness, InTerm]:
        """A group has the most extra days of its members, and the fewest late days."""
        rule, notes = self.term.deadlines[self.name], self.term.students.notes
        extra = max((notes[seat].extra_days for seat in member.seats), default=0)
        if extra and rule.due:
            rule = replace(rule, due=rule.due + timedelta(days=extra))
        budgets = {seat: self.term.late_days(seat) for seat in member.seats}
        left = min((days - self.spent[seat] for seat, days in budgets.items()), default=0)
        free = left if self._most_days is None else min(left, self._most_days)
        late = Lateness()
        if submitted:
            late = lateness(member.identity, rule, member.extension, free, bool(extra))
        due = own_due(member.identity, rule, member.extension)
        return late, InTerm(
            tuple(member.seats),
            due and due + timedelta(days=free),
            late.days,
            late.free_days,
            left - late.free_days if any(budgets.values()) else None,
            tuple(member.may_be),
        )


def with_standing(mark: Mark, standing: InTerm) -> Mark:
    """Work that is excused spends no late days."""
    if mark.excused and standing.days_left is not None:
        left = standing.days_left + standing.days_spent
        standing = replace(standing, days_spent=0, days_left=left)
    return replace(mark, in_term=standing)


def days_spent(marks: Iterable[Mark]) -> Counter[int]:
    """By seat."""
    standings = (mark.in_term for mark in marks if mark.in_term)
    return Counter(seat for each in standings for seat in each.seats * each.days_spent)
