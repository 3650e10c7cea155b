"""Finds what a person must look at before a student's score counts."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from grader.data.results.attempt import digest_of
from grader.data.results.decisions import NO_WORK, TOTAL, Acceptance, Adjustment
from grader.data.results.mark import Doubt
from grader.data.results.summary import Summary
from grader.gradebook.by_hand import HandMarking

_ROUNDING = 0.006  # of a share, when scores are rounded under another weight


def open_doubts(
    summary: Summary, in_force: Sequence[Adjustment], made: Sequence[Adjustment], hand: HandMarking
) -> list[Doubt]:
    """`made` has the adjustments from `grade review` that reach this student, in force or not."""
    student = summary.identity.student
    decided = {each.exercise for each in in_force if each.decides}
    about_work = [*_held(summary, hand), *_changed_answers(summary, hand)]
    found = [each for each in about_work if each.subject not in decided]
    found += (doubt for each in in_force if (doubt := _outdated(each, summary, hand)))
    found += _clashes(made)
    if TOTAL in decided:
        found = [each for each in found if each.subject == TOTAL]
    value = hand.journal.value
    return [
        doubt._replace(holds=False) if value(Acceptance(student, doubt.id, True).key) else doubt
        for doubt in found
        if not value(Acceptance(doubt.student, doubt.id).key)
    ]


def _held(summary: Summary, hand: HandMarking) -> Iterator[Doubt]:
    for name, evidence in summary.held.items():
        if name in hand.outline.points:
            text = f"{name} is held, with {summary.exercises[name]:g} from the checks. {evidence}"
            yield _doubt(summary.identity.student, name, text, summary.attempt, evidence)


def _changed_answers(summary: Summary, hand: HandMarking) -> Iterator[Doubt]:
    student = summary.identity.student
    for name in hand.outline.questions:
        if (mark := hand.mark(student, name)) and not mark.is_for(summary):
            text = f"The answer to {name} changed after it was marked."
            work = summary.answers.get(name, "")
            yield _doubt(student, name, text, mark.answer, mark.documents, work)


def _clashes(made: Sequence[Adjustment]) -> Iterator[Doubt]:
    """Two adjustments, each made without sight of the other, may be credit for the same thing."""
    for a, b in combinations(sorted(made, key=lambda each: each.key), 2):
        knew = a.slot in (b.knew or ()) or b.slot in (a.knew or ())
        if (a.student, a.exercise) == (b.student, b.exercise) and not knew:
            text = f"Two markers each adjusted {_named(a)}."
            yield _doubt(a.student, a.exercise, text, a.slot, a.share, b.slot, b.share)


def _outdated(made: Adjustment, summary: Summary, hand: HandMarking) -> Doubt | None:
    """Where an adjustment rests on work, or on a score from the checks, that was replaced."""
    name, points = made.exercise, hand.outline.points
    checked = summary.checked(name, points)
    if made.kind == "excuse":
        if name or made.attempt != NO_WORK:
            return None
        text = "Handed in work after being excused, and is still excused."
        return _doubt(made.student, name, text)._replace(holds=False)
    if made.attempt == NO_WORK and made.kind != "set":
        return None
    if made.attempt not in ("", summary.attempt):
        cause = "Handed in work" if made.attempt == NO_WORK else "Handed in other work"
    elif _was_regraded(made, checked):
        cause = "Was regraded"
    else:
        return None
    if made.kind == "set":
        most = points[name] if name else sum(points.values())
        by = "overridden with" if made.knew is None else "set to"
        decision = f"{by} {round(made.share * most, 2):g}"
    else:
        decision = "adjusted"
    score = summary.exercises.get(name) if name else summary.score
    now = "" if score is None else f" The checks now give {score:g}."
    text = f"{cause} after {_named(made)} was {decision}.{now}"
    evidence = made.slot, round(made.share, 6), summary.attempt, round(checked or 0, 2)
    return _doubt(made.student, name, text, *evidence)


def _was_regraded(made: Adjustment, checked: float | None) -> bool:
    """Extra credit and additions to the total do not rest on what the checks gave."""
    if checked is None or made.checked is None or abs(checked - made.checked) <= _ROUNDING:
        return False
    if made.kind == "set":
        return not made.exercise or abs(checked - made.share) > 1e-9
    return made.kind == "add" and bool(made.exercise)


def _named(made: Adjustment) -> str:
    return (made.exercise or "the total") + ("" if made.student else " for the whole class")


def _doubt(student: str, subject: str, text: str, *evidence: object) -> Doubt:
    return Doubt(student, subject, text, digest_of(ascii((subject, evidence)).encode()))
