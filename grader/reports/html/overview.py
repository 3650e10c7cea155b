"""The instructor's page for a whole class."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from urllib.parse import quote

from markupsafe import Markup

from grader.reports.html.charts import distribution
from grader.reports.html.rendering import render
from grader.reports.html.student import page_name
from grader.reports.html.tally import ExerciseTally, Group
from grader.reports.plain import number
from grader.results.mark import Mark
from grader.results.model import Status, SubmissionResult
from grader.text import printable


class ClassPage:
    """Takes results one at a time and keeps only counts and ids."""

    def __init__(
        self, assignment: str, title: str, exercises: Mapping[str, float], simulated: bool = False
    ) -> None:
        self._heading = {"assignment": assignment, "title": title, "simulated": simulated}
        self._points = exercises
        self._tallies = {name: ExerciseTally() for name in exercises}
        self._first_to_fix: dict[str, str] = {}  # has every student with a page
        self._problems: dict[str, list[str]] = {}

    def add(self, result: SubmissionResult) -> None:
        student, first = result.student, result.first_to_fix
        if result.problem:
            self._first_to_fix[student] = "could not be graded"
            self._problems[student] = [result.problem]
            return
        self._first_to_fix[student] = f"{first.name} ({first.status.label})" if first else ""
        for exercise in result.exercises:
            # A stored result may hold an exercise that the assignment has since dropped.
            if tally := self._tallies.get(exercise.name):
                tally.add(student, exercise)
            if exercise.status is Status.GRADER_FAULT:
                fault = f"Grader fault in {exercise.name}. {exercise.reason}".strip()
                self._problems.setdefault(student, []).append(fault)

    def render(self, marks: Sequence[Mark], notices: Sequence[str]) -> str:
        scores = [mark.score for mark in marks if mark.score is not None]
        tallies = self._tallies.values()
        return render(
            "class.html",
            **self._heading,
            marks=marks,
            notices=notices,
            attention=self._attention(marks),
            bins=distribution(scores, sum(self._points.values())) if scores else [],
            tallies=self._tallies,
            mistakes=_largest_first(g for tally in tallies for g in tally.mistakes.values()),
            unexplained=_largest_first(g for tally in tallies for g in tally.unexplained.values()),
            labels=_labels(marks),
            links={
                student: f"reports/{quote(page_name(student))}" for student in self._first_to_fix
            },
            first_to_fix=self._first_to_fix,
            strip=self._strips(marks),
        )

    def _attention(self, marks: Sequence[Mark]) -> list[tuple[str, list[str]]]:
        """Each thing that needs a person, once, with the students whom it concerns."""
        students = defaultdict(list)
        for mark in marks:
            reasons = [*self._problems.get(mark.identity.student, ()), *mark.attention]
            if mark.missing and not (reasons or mark.adjustments):
                reasons = ["On the roster, with no submission."]
            for reason in dict.fromkeys(reasons):
                students[reason].append(mark.identity.student)
        # Work that went ungraded leads, however few it concerns.
        ungraded = {reason for reasons in self._problems.values() for reason in reasons}
        return sorted(students.items(), key=lambda item: (item[0] not in ungraded, -len(item[1])))

    def _strips(self, marks: Sequence[Mark]) -> dict[str, Markup]:
        """A square for each exercise of each student. Few squares differ, so each is made once."""

        @cache
        def square(name: str, score: float | None) -> str:
            points = self._points[name]
            share = "full" if score and score >= points else "part" if score else "none"
            text = "no mark" if score is None else f"{number(score)} / {number(points)}"
            return Markup('<i class="{}" title="{}: {}"></i>').format(share, printable(name), text)

        return {
            mark.identity.student: Markup(
                "".join([square(name, mark.exercises.get(name)) for name in self._points])
            )
            for mark in marks
        }


def _labels(marks: Sequence[Mark]) -> dict[str, str]:
    """Names by id. Namesakes keep their ids, to tell them apart."""
    named = [mark.identity for mark in marks if mark.identity.name]
    uses = Counter(who.name for who in named)
    return {
        who.student: who.name if uses[who.name] == 1 else f"{who.name} ({who.student})"
        for who in named
    }


def _largest_first(groups: Iterable[Group]) -> list[Group]:
    return sorted(
        groups, key=lambda g: (-len(g.students), -round(g.lost, 6), g.exercise, g.example)
    )
