"""Marking one question across the class."""

from collections import Counter

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.data.results.attempt import Answer, Attempt
from grader.errors import UsageError
from grader.reports.review.answers import (
    AnswerGroup,
    digest_of_answer,
    group_answers,
    next_to_mark,
    progress,
)
from grader.reports.review.context import context
from grader.reports.review.screens.overview import back

blueprint = Blueprint("questions", __name__)


@blueprint.get("/question/<name>")
def question(name: str) -> ResponseReturnValue:
    """`at` is a student's handle, and `go` moves on from that student's answer."""
    context().editor.question(name)
    at, go = request.args.get("at", ""), request.args.get("go", "")
    alone = at if request.args.get("alone") and not go else ""
    groups = group_answers(context().snapshot, name, alone)
    if not groups:
        raise UsageError("Nobody has handed anything in.")
    places = (n for n, group in enumerate(groups) if any(s.handle == at for s in group.students))
    place = next(places, -1)
    if place >= 0 and not go:
        return _screen(name, groups, place, bool(alone))
    if go in ("next", "previous"):
        target = groups[(place + (1 if go == "next" else -1)) % len(groups)]
    elif waiting := next_to_mark(groups, place):
        target = waiting
    elif go:
        return redirect(url_for("overview.home"))
    else:
        target = groups[0]
    return redirect(url_for(".question", name=name, at=target.students[0].handle))


def _screen(name: str, groups: list[AnswerGroup], place: int, alone: bool) -> str:
    group, hand = groups[place], context().snapshot.hand
    student = next(s for s in group.students if s.handle == request.args["at"])
    attempt = context().store.attempt(student.id) or Attempt()
    answer, documents = attempt.answers.get(name, Answer()), context().documents(student, attempt)
    given = {item.id: item for item in (hand.items(group.mark) if group.mark else ())}
    uses: Counter[str] = Counter()
    for each in groups:
        for item in each.mark.items if each.mark else ():
            uses[item.id] += len(each.students)
    marked_twins = (
        g
        for g in groups
        if g.digest == group.digest != "" and g.share is not None and not g.changed
    )
    return render_template(
        "question.html",
        question=hand.outline.questions[name],
        group=group,
        student=student,
        alone=alone,
        place=place + 1,
        count=len(groups),
        progress=progress(groups),
        attempt=attempt,
        answer=answer,
        blocks=documents.passages(answer.file, answer.passages or answer.below),
        items=[item for item in (hand.rubric(name) | given).values() if not item.removed],
        given=given,
        uses=uses,
        twin=next(marked_twins, None) if group.mark is None else None,
    )


@blueprint.post("/question/<name>/mark")
def mark(name: str) -> ResponseReturnValue:
    form, editor, snapshot = request.form, context().editor, context().snapshot
    editor.question(name)
    students = [snapshot.student(handle) for handle in form["students"].split(" ")]
    if any(digest_of_answer(student, name) != form["answer"] for student in students):
        raise UsageError("A new run has changed this answer. Reload the page to see it.")
    if "item" in form:
        editor.toggle(students, name, form["item"])
    elif "comment" in form:
        editor.remark(students, name, form["comment"])
    elif "like" in form:
        editor.confirm(students, name, snapshot.student(form["like"]))
    elif "exactly" in form:
        editor.score(students, name, form["exactly"], keep=False)
    else:
        editor.score(students, name, form["score"], keep=True)
    return back()


@blueprint.post("/question/<name>/rubric")
def rubric(name: str) -> ResponseReturnValue:
    form, editor = request.form, context().editor
    editor.question(name)
    if "start" in form:
        editor.start(name, form["start"] == "full")
    elif "remove" in form:
        editor.remove_item(name, form["id"])
    else:
        editor.edit_item(name, form.get("id", ""), form["text"], form["points"])
    return back()
