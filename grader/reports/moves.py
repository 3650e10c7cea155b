"""Whose totals an action moves, and from what to what."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec import msgpack

from grader.data.results.mark import Mark
from grader.data.results.store import Store
from grader.reports.plain import number


class Move(NamedTuple):
    student: str
    before: str
    after: str

    def __str__(self) -> str:
        if self.before == self.after:
            return f"Total: {self.student} stays at {self.after}"
        return f"Total: {self.student} from {self.before} to {self.after}"


def totals(marks: Iterable[Mark]) -> dict[str, str]:
    """By student: the score, or why there is none."""
    return {mark.identity.student: _total(mark) for mark in marks}


def published_totals(store: Store) -> dict[str, str]:
    """As grades.csv last gave them."""
    return msgpack.decode(store.get_note("totals") or b"\x80", type=dict[str, str])


def moves_between(before: Mapping[str, str], after: Mapping[str, str]) -> list[Move]:
    both = (Move(id, before[id], after[id]) for id in after if id in before)
    return [move for move in both if move.before != move.after]


def _total(mark: Mark) -> str:
    if mark.score is not None:
        return number(mark.score)
    so_far = "" if mark.so_far is None else f" ({number(mark.so_far)} so far)"
    return mark.why_no_score + ("" if mark.excused else so_far)
