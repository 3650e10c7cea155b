"""One student's feedback as sections, each tied to the place in their file that it is about."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.data.results.attempt import Attempt
from grader.data.results.feedback import for_student
from grader.data.results.mark import Mark, QuestionMark
from grader.data.results.model import Feedback, Status, SubmissionResult
from grader.data.source.code import Code, Location
from grader.reports import plain
from grader.reports.plain import Fact
from grader.reports.standing import first_to_fix, verdict


class Section(NamedTuple):
    heading: str
    facts: list[Fact]
    places: Sequence[Location] = ()  # the first is where it belongs
    question: str = ""  # the name of the question that it is about


class Letter(NamedTuple):
    """All that one student is told."""

    summary: Section
    sections: list[Section]


def letter(
    result: SubmissionResult,
    mark: Mark,
    attempt: Attempt,
    code: Code | None,
    title: str,
    level: Feedback,
) -> Letter:
    shown = for_student(result, level)
    sections = [
        Section(
            f"{e.name}: {_score(e.name, e.max_score, mark)}",
            facts,
            plain.faulty_lines(e) or _definition(e.name, code),
        )
        for e in shown.exercises
        if not result.problem and (facts := plain.account(e))
    ]
    sections += (_question(question, mark, attempt) for question in mark.questions)
    for comment in mark.comments:
        place = comment.location
        earlier = ", in what you handed in earlier" * comment.outdated
        where = Fact("Where", f"{place}{earlier}\n  {place.text.strip()}".rstrip(), True)
        facts = [Fact("Comment", comment.text, written=True), where]
        sections.append(Section("From your instructor", facts, [] if comment.outdated else [place]))
    summary = Section(f"Feedback on {title}: {plain.total(mark)}", list(_overview(shown, mark)))
    return Letter(summary, sections)


def _score(name: str, most: float, mark: Mark) -> str:
    return plain.out_of(mark.standing(name), most)


def _overview(result: SubmissionResult, mark: Mark) -> Iterator[Fact]:
    if mark.awaiting:
        yield Fact(
            "Not final", f"There is no total until these are marked: {', '.join(mark.awaiting)}."
        )
    if result.problem:
        yield Fact("Problem", result.problem)
    elif (first := first_to_fix(result, mark)) and first.status is not Status.GRADER_FAULT:
        yield Fact("Fix first", f"`{first.name}`")
    yield from (Fact("Adjusted", sentence) for sentence in mark.adjustments)
    if mark.in_term and (days := mark.in_term.days_left) is not None:
        yield Fact("Note", f"Free late days left after this assignment: {days}.")
    yield from (Fact("Note", note) for note in result.notes)
    for exercise in result.exercises:
        if exercise.status is Status.PASSED and (note := plain.follow_through(exercise)):
            yield Fact("Note", f"`{exercise.name}`: {note}")
    rows = [(e.name, e.max_score, verdict(e, mark)[1]) for e in result.exercises]
    rows += [(question.name, question.max_score, "") for question in mark.questions]
    width = max((len(name) for name, _, _ in rows), default=0)
    lines = (f"{name:{width}}  {_score(name, most, mark):>13}  {said}" for name, most, said in rows)
    if rows:
        yield Fact("Marks", "\n".join(line.rstrip() for line in lines), True)


def _definition(name: str, code: Code | None) -> list[Location]:
    """The last one, as that is the one that counts."""
    start = re.compile(rf"(def|class)\s+{re.escape(name)}\b|{re.escape(name)}\s*=")
    found = [
        Location(code.main.path, number, cell.number, line)
        for cell in (code.main.cells if code else ())
        for number, line in enumerate(cell.text.split("\n"), 1)
        if code and cell.kind == "code" and start.match(line)
    ]
    return found[-1:]


def _question(question: QuestionMark, mark: Mark, attempt: Attempt) -> Section:
    facts = [
        Fact("Rubric", f"{item.text} ({item.points:+g})", written=True) for item in question.items
    ]
    if question.comment:
        facts.append(Fact("Comment", question.comment, written=True))
    answer = attempt.answers.get(question.name)
    cell = answer.passages[-1].cell if answer and answer.passages else None
    places = [Location(answer.file, 1, cell)] if answer and cell else []
    heading = f"{question.name}: {_score(question.name, question.max_score, mark)}"
    return Section(heading, facts, places, question.name)
