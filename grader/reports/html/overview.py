"""The instructor's page for a whole class."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from urllib.parse import quote

from markupsafe import Markup

from grader.data.results.mark import Mark, QuestionMark
from grader.data.results.model import Status, SubmissionResult
from grader.reports.html.charts import bin_of, distribution
from grader.reports.html.rendering import render
from grader.reports.html.student import has_page, page_name
from grader.reports.html.tally import ExerciseTally, StudentGroup
from grader.reports.plain import out_of
from grader.reports.standing import is_settled, points_so_far, software
from grader.text import printable

_NEAR_ZERO = "Scored under 10%. Check that the right file was graded, or offer help."


class ClassPage:
    """Takes results one at a time and keeps only counts and ids."""

    def __init__(
        self, assignment: str, title: str, exercises: Mapping[str, float], simulated: bool = False
    ) -> None:
        self._heading = {"assignment": assignment, "title": title, "simulated": simulated}
        self._points = exercises
        self._tallies = {name: ExerciseTally() for name in exercises}
        self._to_fix: dict[str, list[tuple[str, float, Status]]] = {}  # of all who handed in
        self._unreadable: set[str] = set()
        self._software: set[str] = set()
        self._problems: dict[str, list[str]] = {}

    def add(self, result: SubmissionResult) -> None:
        student = result.student
        self._to_fix[student] = [(e.name, e.max_score, e.status) for e in result.to_fix]
        self._software.add(software(result.versions))
        if result.problem:
            self._unreadable.add(student)
            self._problems[student] = [result.problem]
            return
        for exercise in result.exercises:
            # A stored result may hold an exercise that the assignment has since dropped.
            if tally := self._tallies.get(exercise.name):
                tally.add(student, exercise)
            if exercise.status is Status.GRADER_FAULT:
                fault = f"Grader fault in {exercise.name}. {exercise.reason}".strip()
                self._problems.setdefault(student, []).append(fault)

    def render(self, marks: Sequence[Mark], notices: Sequence[str]) -> str:
        scores = [points for mark in marks if (points := points_so_far(mark)) is not None]
        questions = _questions(marks)
        max_score = sum(self._points.values())
        paged = {*self._to_fix, *(m.identity.student for m in marks if m.missing and has_page(m))}
        return render(
            "class.html",
            **self._heading,
            marks=marks,
            notices=notices,
            attention=self._attention(marks),
            points=self._points,
            max_score=max_score,
            bins=distribution(scores, max_score) if scores else [],
            tallies={name: t for name, t in self._tallies.items() if name not in questions},
            questions=questions,
            mistakes=self._groups(explained=True),
            unexplained=self._groups(explained=False),
            labels=_labels(marks),
            links={student: f"reports/{quote(page_name(student))}" for student in paged},
            first_to_fix=self._first_to_fix,
            strip=self._strips(marks),
            software="; ".join(sorted(self._software - {""})),
        )

    def _groups(self, explained: bool) -> list[StudentGroup]:
        """The largest first."""
        every = (group for tally in self._tallies.values() for group in tally.groups(explained))
        return sorted(
            every, key=lambda g: (-len(g.students), -round(g.lost, 6), g.exercise, g.example)
        )

    def _first_to_fix(self, mark: Mark) -> str:
        student = mark.identity.student
        if student in self._unreadable:
            return "could not be graded"
        for name, max_score, status in self._to_fix.get(student, ()):
            if not is_settled(name, max_score, mark):
                return f"{name} ({status.label})"
        return ""

    def _attention(self, marks: Sequence[Mark]) -> list[tuple[str, list[str]]]:
        """Each thing that needs a person, once, with the students whom it concerns."""
        students = defaultdict(list)
        for mark in marks:
            problems = self._problems.get(mark.identity.student, ())
            reasons = [*problems, *mark.attention]
            if mark.missing and mark.score is None and not (reasons or mark.excused):
                reasons = ["On the roster, with no submission."]
            if not problems and _is_near_zero(mark):
                reasons.append(_NEAR_ZERO)
            if any(question.awaiting for question in mark.questions):
                reasons.append("Has answers that await marking. Mark them in `grade review`.")
            for reason in dict.fromkeys(reasons):
                students[reason].append(mark.identity.student)
        # Work that went ungraded leads, however few it concerns.
        ungraded = {reason for reasons in self._problems.values() for reason in reasons}
        return sorted(students.items(), key=lambda item: (item[0] not in ungraded, -len(item[1])))

    def _strips(self, marks: Sequence[Mark]) -> dict[str, Markup]:
        """A square for each exercise of each student. Few squares differ, so each is made once."""

        @cache
        def square(name: str, score: float | str) -> str:
            points = self._points[name]
            share = "open"
            if not isinstance(score, str):
                share = "full" if score and score >= points else "part" if score else "none"
            text = out_of(score, points)
            return Markup('<i class="{}" title="{}: {}"></i>').format(share, printable(name), text)

        return {
            mark.identity.student: Markup(
                "".join([square(name, mark.standing(name)) for name in self._points])
            )
            for mark in marks
        }


def _is_near_zero(mark: Mark) -> bool:
    """Whether the checks' score and the final one are both under 10%."""
    checked = mark.max_score - sum(question.max_score for question in mark.questions)
    score = points_so_far(mark)
    if score is None or mark.raw_score is None or checked <= 0:
        return False
    return bin_of(mark.raw_score, checked) == bin_of(score, mark.max_score) == 0


def _questions(marks: Sequence[Mark]) -> dict[str, list[QuestionMark]]:
    answers = defaultdict(list)
    for mark in marks:
        for question in mark.questions:
            answers[question.name].append(question)
    return dict(answers)


def _labels(marks: Sequence[Mark]) -> dict[str, str]:
    """Names by id. Namesakes keep their ids, to tell them apart."""
    named = [mark.identity for mark in marks if mark.identity.name]
    uses = Counter(who.name for who in named)
    return {
        who.student: who.name if uses[who.name] == 1 else f"{who.name} ({who.student})"
        for who in named
    }
