"""Groups the students who failed an exercise in the same way."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from grader.data.results.model import ExerciseResult, Status, SubmissionResult
from grader.reports.html.tally import evidence_of


class FailureGroup(NamedTuple):
    students: list[str]
    example: ExerciseResult  # the first student's


def group_failures(results: Iterable[SubmissionResult]) -> dict[str, list[FailureGroup]]:
    """By exercise, largest first. They get one mark, so they must also have one score."""
    groups: dict[str, dict[object, FailureGroup]] = defaultdict(dict)
    for result in results:
        for each in result.exercises:
            if each.status is not Status.PASSED and not result.problem:
                is_known = each.mistake or each.behaviour or each.status is Status.NOT_STARTED
                code = "" if is_known else each.code.text if each.code else result.student
                key = evidence_of(each), each.score, code
                groups[each.name].setdefault(key, FailureGroup([], each))[0].append(result.student)
    return {
        name: sorted(found.values(), key=lambda group: -len(group.students))
        for name, found in groups.items()
    }
