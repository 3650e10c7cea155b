"""Marking one question across the class."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.data.results.attempt import AnswerLocation, Attempt
from grader.errors import UsageError
from grader.reports.review.answers import (
    AnswerGroup,
    group_answers,
    next_to_mark,
    progress,
)
from grader.reports.review.context import context
from grader.reports.review.history import students_of
from grader.reports.review.screens.overview import back

blueprint = Blueprint("questions", __name__)


@blueprint.get("/question/<name>")
def question(name: str) -> ResponseReturnValue:
    """`at` is a student's handle, and `go` moves on from that student's answer.

    `alone` leaves the rest of a group out, and `step` those whom that step did not mark.
    """
    context().editor.worth(name)
    snapshot, args = context().snapshot, request.args
    at, go = args.get("at", ""), args.get("go", "")
    apart = students_of(snapshot.hand.journal.steps.get(args.get("step", ""), []))
    if args.get("alone"):
        apart = [snapshot.student(at).id]
    groups = group_answers(snapshot, name, frozenset(apart))
    if not groups:
        raise UsageError("Nobody has handed anything in.")
    places = (n for n, group in enumerate(groups) if any(s.handle == at for s in group.students))
    place = next(places, -1)
    if place >= 0 and not go:
        return _screen(name, groups, place)
    if go in ("next", "previous"):
        target = groups[(place + (1 if go == "next" else -1)) % len(groups)]
    elif waiting := next_to_mark(groups, place):
        target = waiting
    elif go:
        return redirect(url_for("overview.home"))
    else:
        target = groups[0]
    return redirect(url_for(".question", name=name, at=target.students[0].handle))


def _screen(name: str, groups: list[AnswerGroup], place: int) -> str:
    group, hand = groups[place], context().snapshot.hand
    student = next(s for s in group.students if s.handle == request.args["at"])
    attempt = context().store.attempt(student.id) or Attempt()
    answer, documents = (
        attempt.answers.get(name, AnswerLocation()),
        context().documents(student, attempt),
    )
    given = {item.id: item for item in (hand.items(group.mark) if group.mark else ())}
    twins = (g for g in groups if g.evidence == group.evidence and g.evidence[0] and not g.changed)
    result = context().store.get(student.id)
    return render_template(
        "question.html",
        question=hand.outline.questions[name],
        group=group,
        student=student,
        others=attempt.others(result.file if result else ""),
        place=place + 1,
        count=len(groups),
        progress=progress(groups),
        attempt=attempt,
        answer=answer,
        blocks=documents.passages(answer.file, answer.passages or answer.below),
        items=[item for item in (hand.rubric(name) | given).values() if not item.removed],
        given=given,
        twin=next((g for g in twins if g.share is not None), None) if group.mark is None else None,
    )


@blueprint.post("/question/<name>/mark")
def mark(name: str) -> ResponseReturnValue:
    form, editor, snapshot = request.form, context().editor, context().snapshot
    editor.worth(name)
    changed = (
        each.answer(name) != form["answer"]
        or each.documents != form.get("documents", each.documents)
        for each in editor.on_screen
    )
    if not editor.on_screen or any(changed):
        raise UsageError("A new run has changed this answer. Reload the page to see it.")
    if "item" in form:
        editor.toggle(name, form["item"])
    elif "comment" in form:
        editor.remark(name, form["comment"])
    elif "like" in form:
        editor.mark_like(name, snapshot.student(form["like"]))
    elif "exactly" in form:
        editor.score(name, form["exactly"], keep=False)
    else:
        editor.score(name, form["score"], keep=True)
    return back()


@blueprint.post("/question/<name>/rubric")
def rubric(name: str) -> ResponseReturnValue:
    form, editor = request.form, context().editor
    editor.worth(name)
    if "start" in form:
        editor.start(name, form["start"] == "full")
    elif "remove" in form:
        editor.remove_item(name, form["id"])
    else:
        editor.edit_item(name, form.get("id", ""), form["text"], form["points"])
    return back()
