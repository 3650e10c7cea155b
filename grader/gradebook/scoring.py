"""Combines one student's raw result, marks by hand, adjustments and lateness."""

from collections.abc import Iterator, Mapping, Sequence

from grader.data.results.decisions import EVERYONE, NO_WORK, TOTAL, Adjustment, AdjustmentKind
from grader.data.results.mark import LineComment, Mark, QuestionMark, RubricLine
from grader.data.results.outline import Outline
from grader.data.results.summary import Summary
from grader.gradebook.by_hand import HandMarking
from grader.gradebook.doubts import open_doubts
from grader.gradebook.enrolment import Member
from grader.gradebook.lateness import Lateness
from grader.gradebook.overrides import Override


def mark_of(member: Member, summary: Summary | None, late: Lateness, hand: HandMarking) -> Mark:
    """Exercises are settled first, then the total, then lateness. A total that is set is final."""
    student, outline = member.identity.student, hand.outline
    points = outline.points
    by_hand = sum(points[name] for name in outline.questions)
    most = round(summary.max_score + by_hand if summary else sum(points.values()), 2)
    worth = {**points, TOTAL: most}
    attention = list(member.attention)
    made = in_force(member, summary, hand, worth, attention)
    reaching = [*hand.adjustments(EVERYONE), *own_adjustments(member, hand)]
    doubts = open_doubts(summary, made, reaching, hand) if summary else []
    decided = {each.exercise: each for each in made if each.decides}
    total = decided.pop(TOTAL, None)
    excused = tuple(name for name, each in decided.items() if each.kind == "excuse")
    sentences = [_sentence(each, worth[each.exercise]) for each in made]
    sentences += [_comment(each) for each in member.overrides if not each.decides]

    held = dict.fromkeys(each.subject for each in doubts if each.holds)
    given = _given(summary, hand)
    scores = {n: None if n in held else _adjusted(given[n], points[n], n, made) for n in points}
    unmarked = [n for n in outline.questions if given[n] is None and n not in decided and not total]
    awaiting = [n for n in outline.questions if summary and (n in unmarked or n in held)]
    unsettled = [name for name in summary.faults if name not in decided] if summary else []
    left = most - sum(points[name] for name in excused)

    score = None
    if summary and hand.in_conflict(student):
        attention.append(
            "Merged copies disagree about this mark, so there is none. Choose in `grade review`."
        )
    elif total:
        score = None if total.kind == "excuse" else round(total.share * most, 6)
    elif summary is None:
        if made:
            attention.append("Has overrides for exercises but no submission. Override the total.")
    elif unsettled:
        attention.append(
            f"The grader failed on {', '.join(unsettled)}, so there is no mark. "
            "Grade again, or give one in overrides.csv."
        )
    elif left > 1e-6:
        # A result from an earlier course keeps the points of exercises that have gone since.
        score = summary.score + sum((scores[n] or 0) - summary.exercises.get(n, 0) for n in points)
        score *= most / left
        score = _adjusted(score, max(most, score), TOTAL, made, most) or 0.0
        score = round(max(0.0, score - most * late.percent / 100), 2 if excused else 6)
        if late.account:
            cost = f": {late.percent:g}% of {most:g} points deducted" if late.percent else ""
            sentences.append(f"{late.account}{cost}.")
    if summary and not total:
        attention += filter(None, _cautions(summary, late, outline))

    attempt = summary.attempt if summary else ""
    return Mark(
        member.identity,
        None if awaiting or held else score,
        most,
        summary.score if summary and not summary.faults else None,
        scores,
        missing=summary is None,
        adjustments=tuple(sentences),
        attention=(*attention, *(each.advice for each in doubts)),
        matched_by_name=member.matched_by_name,
        excused=total.kind == "excuse" if total else bool(excused) and left <= 1e-6,
        excused_exercises=excused,
        questions=tuple(_questions(student, hand, scores, awaiting)) if summary else (),
        comments=tuple(
            LineComment(each.location, each.text, each.attempt != attempt)
            for each in hand.line_remarks(student)
        ),
        so_far=score if (awaiting or held) and TOTAL not in held else None,
        held=tuple(name or "the total" for name in held if name not in awaiting),
        doubts=tuple(doubts),
        adjusted=bool(made or late.percent),
    )


def own_adjustments(member: Member, hand: HandMarking) -> list[Adjustment]:
    """With those that were made while the student was missing, under the roster's id."""
    student = member.identity.student
    earlier = hand.adjustments(member.listed_as) if member.listed_as not in ("", student) else []
    both = [*(each for each in earlier if each.attempt == NO_WORK), *hand.adjustments(student)]
    return list({(each.exercise, each.slot): each for each in both}.values())


def settled_questions(member: Member, hand: HandMarking) -> list[str]:
    made: list[Override | Adjustment] = [
        *member.overrides,
        *hand.adjustments(EVERYONE),
        *own_adjustments(member, hand),
    ]
    decided = {each.exercise for each in made if each.decides}
    return [name for name in hand.outline.questions if name in decided or TOTAL in decided]


def _given(summary: Summary | None, hand: HandMarking) -> dict[str, float | None]:
    """By the checks and the markers, before any adjustment."""
    points = hand.outline.points
    given: dict[str, float | None] = dict.fromkeys(points)
    if summary:
        known = points.keys() - summary.faults
        given |= {name: score for name, score in summary.exercises.items() if name in known}
        for name in hand.outline.questions:
            share = hand.share(hand.mark(summary.identity.student, name))
            given[name] = None if share is None else round(share * points[name], 2)
    return given


def in_force(
    member: Member,
    summary: Summary | None,
    hand: HandMarking,
    worth: Mapping[str, float],
    attention: list[str],
) -> list[Adjustment]:
    """Of scores that are set, overrides.csv comes first, then the student's, then the class's."""
    own = own_adjustments(member, hand)
    made = [*(hand.adjustments(EVERYONE) if summary else ()), *own]
    decided = {each.exercise: each for each in made if each.decides}
    for row in member.overrides:
        if not row.decides:
            continue
        if decided.get(row.exercise) in own:
            attention.append(
                f"{row.place} and `grade review` both set {row.exercise or 'the total'}. "
                "The file counts. Remove one."
            )
        share = (row.score or 0) / worth[row.exercise] if worth[row.exercise] else 0
        basis = (summary.overridden if summary else {}).get(row.wording, ("", None))
        kind: AdjustmentKind = "excuse" if row.excused else "set"
        decided[row.exercise] = Adjustment(
            member.identity.student, row.exercise, kind, share, row.comment, *basis
        )

    def counts(addition: Adjustment) -> bool:
        """A score that is set for one student is final, but for extra credit on an exercise."""
        other = decided.get(addition.exercise)
        if TOTAL in decided or (other and other.kind == "excuse"):
            return False
        return not (other and other.student) or addition.kind == "extra"

    return [*decided.values(), *(each for each in made if not each.decides and counts(each))]


def _adjusted(
    score: float | None,
    ceiling: float,
    exercise: str,
    made: Sequence[Adjustment],
    worth: float | None = None,
) -> float | None:
    """Only extra credit goes over `ceiling`, which is also `worth` unless that is given."""
    if not (own := [each for each in made if each.exercise == exercise]):
        return score
    worth = ceiling if worth is None else worth
    if own[0].decides:
        score = own[0].share * worth if own[0].kind == "set" else None
    if score is None:
        return None
    added, extra = (worth * sum(e.share for e in own if e.kind == k) for k in ("add", "extra"))
    return round(min(ceiling, max(0.0, score + added)) + extra, 6)


def _questions(
    student: str, hand: HandMarking, scores: Mapping[str, float | None], awaiting: Sequence[str]
) -> Iterator[QuestionMark]:
    for name, question in hand.outline.questions.items():
        mark, most = hand.mark(student, name), hand.outline.points[name]
        items = hand.items(mark) if mark else []
        lines = tuple(RubricLine(item.text, round(item.share * most, 2)) for item in items)
        remark = hand.remark(student, name)
        yield QuestionMark(
            name, scores[name], most, name in awaiting, lines, remark, question.prompt
        )


def _cautions(summary: Summary, late: Lateness, outline: Outline) -> Iterator[str | None]:
    yield from (summary.problem, late.attention)
    if summary.kept:
        yield "The grader failed on the latest run, so the earlier score stands."
    if _is_from_another_outline(summary, outline):
        yield "Was graded when the assignment had other exercises. Grade it again."


def _is_from_another_outline(summary: Summary, outline: Outline) -> bool:
    exercises = outline.exercises
    return bool(summary.exercises) and (
        summary.exercises.keys() != exercises.keys()
        or abs(summary.max_score - sum(exercises.values())) > 0.005
    )


def _sentence(made: Adjustment, most: float) -> str:
    subject, points = made.exercise or "the total", round(made.share * most, 4)
    amount = f"{abs(points):g} point{'s were' if abs(points) != 1 else ' was'}"
    if made.kind == "set":
        said = f"{made.exercise or 'The total'} was set to {points:g} of {most:g} by the instructor"
    elif made.kind == "extra":
        said = f"{amount} added to {subject} as extra credit"
    elif made.kind == "add" and points < 0:
        said = f"{amount} taken from {subject} by the instructor"
    elif made.kind == "add":
        said = f"{amount} added to {subject}, up to its maximum, by the instructor"
    elif made.exercise:
        said = f"{subject} was excused by the instructor, so the rest counts for more"
    else:
        said = "Excused by the instructor"
    return f"{said}: {made.reason}" if made.reason else f"{said}."


def _comment(override: Override) -> str:
    return f"Instructor's comment on {override.exercise or 'the submission'}: {override.comment}"
