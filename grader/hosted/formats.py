"""One result in each platform's format. All text is plain: no platform gets markup."""

import math
from typing import Any

from grader.reports.plain import explain, follow_through, headline
from grader.results.model import ExerciseResult, Status, SubmissionResult
from grader.student.kit import Manifest
from grader.text import printable

_MOST_TEXT = 4000  # an exercise; PrairieLearn refuses a file over 1 MiB


def gradescope(result: SubmissionResult, manifest: Manifest) -> dict[str, Any]:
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
        "output": _remarks(result),
        "output_format": "text",
        "test_output_format": "text",
        "visibility": manifest.visibility,
        "stdout_visibility": "hidden",
        "tests": tests,
    }


def prairielearn(result: SubmissionResult, manifest: Manifest) -> dict[str, Any]:
    if result.problem or result.faulted:  # neither uses up an attempt
        return {"gradable": False, "format_errors": _remarks(result)}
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
    return {"score": result.score / result.max_score, "message": _remarks(result), "tests": tests}


def classroom50(result: SubmissionResult, manifest: Manifest) -> dict[str, Any]:
    """Only the tests, in whole points. The entry script adds the rest."""
    tests, total, given = [], 0.0, 0
    for exercise in result.exercises:
        total += exercise.max_score
        most = max(1, round(total) - given)
        given += most
        passed = exercise.status is Status.PASSED
        share = exercise.score / exercise.max_score if exercise.max_score else 0
        tests.append(
            {
                "test-name": exercise.name,
                "passed": passed,
                "score": most if passed else min(most - 1, math.floor(most * share + 0.5)),
                "max-score": most,
                "message": printable(result.problem or "") or _account(exercise),
            }
        )
    return {"tests": tests}


def _account(exercise: ExerciseResult) -> str:
    return (explain(exercise) or follow_through(exercise))[:_MOST_TEXT]


def _remarks(result: SubmissionResult) -> str:
    fault = "The grader failed, so this is not your mark. Please tell the course staff."
    lines = [fault if result.faulted else "", result.problem or "", *result.notes]
    return printable("\n".join(filter(None, lines)))[:_MOST_TEXT]
