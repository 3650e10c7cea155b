"""One result in each platform's format. `by_hand` has the points of questions marked by hand."""

import math
from collections.abc import Mapping
from typing import Any

from grader.data.results.model import ExerciseResult, Status, SubmissionResult
from grader.kits.student.kit import Manifest
from grader.reports import markdown
from grader.reports.plain import account, explain, follow_through, headline, number
from grader.text import printable

_MOST_TEXT = 4000  # an exercise; PrairieLearn refuses a file over 1 MiB
_MOST_BODY = 100_000  # GitHub refuses release notes of over 125,000 characters

Points = Mapping[str, float]


def gradescope(result: SubmissionResult, manifest: Manifest, by_hand: Points) -> dict[str, Any]:
    tests = [
        {
            "name": exercise.name,
            "score": exercise.score,
            "max_score": exercise.max_score,
            "status": "passed" if exercise.status is Status.PASSED else "failed",
            "output": _account(exercise),
        }
        for exercise in result.exercises
    ]
    return {
        "output": _remarks(result, by_hand),
        "output_format": "text",
        "test_output_format": "text",
        "visibility": manifest.visibility,
        "stdout_visibility": "hidden",
        "tests": tests,
    }


def prairielearn(result: SubmissionResult, manifest: Manifest, by_hand: Points) -> dict[str, Any]:
    if result.problem or result.faulted:  # neither uses up an attempt
        return {"gradable": False, "format_errors": _remarks(result, {})}
    tests = [
        {
            "name": exercise.name,
            "points": exercise.score,
            "max_points": exercise.max_score,
            "message": printable(headline(exercise))[:_MOST_TEXT],
            "output": _account(exercise),
        }
        for exercise in result.exercises
    ]
    share = result.score / sum(exercise.max_score for exercise in result.exercises)
    return {"score": min(share, 1), "message": _remarks(result, by_hand), "tests": tests}


def classroom50(result: SubmissionResult, manifest: Manifest, by_hand: Points) -> dict[str, Any]:
    """The tests, in whole points, and the page that students read."""
    tests, total, given, earned = [], 0.0, 0, 0
    table, details = ["| Exercise | Score | Result |", "|---|---:|---|"], []
    for exercise in result.exercises:
        total += exercise.max_score
        most = max(1, round(total) - given)
        given += most
        passed = exercise.status is Status.PASSED
        share = exercise.score / exercise.max_score if exercise.max_score else 0
        score = most if passed else min(most - 1, math.floor(most * share + 0.5))
        earned += score
        tests.append(
            {
                "test-name": exercise.name,
                "passed": passed,
                "score": score,
                "max-score": most,
                "message": printable(result.problem or "") or _account(exercise),
            }
        )
        name = markdown.text(exercise.name)
        table.append(f"| {name} | {score} / {most} | {exercise.status.label} |")
        if not (passed or result.problem or exercise.status is Status.NOT_STARTED):
            details.append(f"### {name}\n\n{markdown.facts(account(exercise))}")
    heading = f"## Public checks: {earned} / {given}"
    parts = [heading, markdown.prose(_remarks(result, by_hand)), "\n".join(table)]
    for part in details:
        fits = sum(map(len, parts)) + len(part) < _MOST_BODY
        parts.append(part if fits else part.partition("\n")[0] + "\n\nRun `grade check` for this.")
    return {"tests": tests, "body": "\n\n".join(filter(None, parts)) + "\n"}


def _account(exercise: ExerciseResult) -> str:
    """Whole lines only, since one of them is code to paste."""
    text = explain(exercise) or follow_through(exercise)
    if len(text) <= _MOST_TEXT:
        return text
    return (text[:_MOST_TEXT].rpartition("\n")[0] or text[:_MOST_TEXT]) + "\n..."


def _remarks(result: SubmissionResult, by_hand: Points) -> str:
    fault = "The grader failed, so this is not your mark. Please tell the course staff."
    awaiting = (
        f"This is not your final mark. {number(sum(by_hand.values()))} more points are marked by"
        f" hand, and are awaiting marking: {', '.join(by_hand)}."
    )
    lines = [fault * result.faulted, awaiting * bool(by_hand), result.problem or "", *result.notes]
    return printable("\n".join(filter(None, lines)))[:_MOST_TEXT]
