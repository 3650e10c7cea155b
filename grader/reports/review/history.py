"""The journal's steps, for people to read and undo."""

from collections.abc import Sequence
from datetime import datetime

from grader.data.results.decisions import (
    Adjustment,
    Decision,
    HandMark,
    Item,
    LineRemark,
    Remark,
    Start,
)
from grader.data.results.journal import Change, Journal
from grader.gradebook.by_hand import HandMarking
from grader.reports.plain import number


def describe(hand: HandMarking, made: Decision, removed: bool = False) -> str:
    """Names no student and no file, since names may be hidden when it is shown."""
    match made:
        case HandMark() if not removed:
            most = hand.outline.points[made.question]
            items = "; ".join(item.text for item in hand.items(made))
            score = f"{number((hand.share(made) or 0) * most)} / {number(most)}"
            return f"{made.question}: {score}" + (f" ({items})" if items else "")
        case HandMark():
            return f"{made.question}: mark removed"
        case Remark():
            return f"{made.question}: comment " + ("removed" if removed else f"“{made.text}”")
        case LineRemark():
            cell = f"Cell {made.location.cell}, line" if made.location.cell else "Line"
            said = "removed" if removed else f"“{made.text}”"
            return f"{cell} {made.location.line}: comment {said}"
        case Item():
            points = made.share * hand.outline.points[made.question]
            said = "removed" if made.removed else f"is worth {number(points)}"
            return f"{made.question}: rubric item “{made.text}” {said}"
        case Start():
            return f"{made.question}: items count from {'full marks' if made.from_full else '0'}"
    assert isinstance(made, Adjustment)
    return ("Removed: " if removed else "") + _adjustment(hand, made)


def _adjustment(hand: HandMarking, made: Adjustment) -> str:
    worth = hand.outline.points
    most = worth.get(made.exercise, 0) if made.exercise else sum(worth.values())
    points = number(abs(made.share) * most)
    said = {
        "set": f"set to {points} / {number(most)}",
        "add": f"{points} {'added' if made.share > 0 else 'subtracted'}",
        "extra": f"{points} extra credit",
        "excuse": "excused",
    }[made.kind]
    return f"{made.exercise or 'Total'}: {said}" + (f" ({made.reason})" if made.reason else "")


def students_of(changes: Sequence[Change]) -> list[str]:
    """Empty for a change to a rubric. An adjustment for the class has the student ""."""
    about_students = (c.key[1] for c in changes if c.key[0] not in ("item", "start", "merge"))
    return list(dict.fromkeys(about_students))


def newest_first(journal: Journal) -> list[list[Change]]:
    return sorted(journal.steps.values(), key=lambda changes: changes[0].at)[::-1]


def undone_steps(journal: Journal) -> set[str]:
    undone: set[str] = set()
    for first, *_ in newest_first(journal):
        if first.undoes and first.step not in undone:
            undone.add(first.undoes)
    return undone


def last_to_undo(journal: Journal, who: str) -> str:
    """The newest step of this marker that still stands, and is not itself an undo."""
    undone = undone_steps(journal)
    firsts = (changes[0] for changes in newest_first(journal))
    return next(
        (c.step for c in firsts if c.who == who and not c.undoes and c.step not in undone), ""
    )


def last_words(journal: Journal) -> str:
    return next(reversed(journal.changes.values())).what[:200] if journal.changes else ""


def local_time(change: Change) -> str:
    return f"{datetime.fromisoformat(change.at).astimezone():%Y-%m-%d %H:%M}"


def conflicts(journal: Journal) -> list[list[list[Change]]]:
    """The sides of each conflict. Conflicts between the same steps are listed together."""
    by_steps: dict[tuple[str, ...], list[list[Change]]] = {}
    for sides in map(journal.latest, sorted(journal.conflicts)):
        by_steps.setdefault(tuple(side.step + side.what for side in sides), []).append(sides)
    return list(by_steps.values())
