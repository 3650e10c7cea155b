"""JUnit XML, with a suite for each student and a test for each exercise."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from grader.data.results.mark import AWAITING, Mark
from grader.data.results.model import Status, SubmissionResult
from grader.files import write_atomically
from grader.reports.plain import explain, headline, number
from grader.text import one_line, printable


def write_junit(
    path: Path, assignment: str, results: Iterable[SubmissionResult], marks: Iterable[Mark] = ()
) -> None:
    """What is awaiting marking in `marks` is a skipped test."""
    awaiting = {mark.identity.student: mark.awaiting for mark in marks}
    suites = b"".join(
        tostring(_suite(assignment, result, awaiting.get(result.student, ())), "utf-8")
        for result in results
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    head = b'<?xml version="1.0" encoding="utf-8"?>\n'
    write_atomically(path, head + b"<testsuites>" + suites + b"</testsuites>\n")


def _suite(assignment: str, result: SubmissionResult, awaiting: Sequence[str]) -> Element:
    name = printable(f"{assignment}.{result.student}")
    graded = [exercise for exercise in result.exercises if exercise.name not in awaiting]
    suite = Element("testsuite", name=name, tests=str(len(graded) + len(awaiting)))
    for exercise in graded:
        case = SubElement(suite, "testcase", classname=name, name=exercise.name)
        case.set("file", one_line(result.file))
        if exercise.status is not Status.PASSED:
            tag = "error" if exercise.status is Status.GRADER_FAULT else "failure"
            message = one_line(result.problem or headline(exercise))
            failure = SubElement(case, tag, message=message, type=exercise.status.value)
            points = f"{number(exercise.score)} / {number(exercise.max_score)}"
            account = printable(result.problem) if result.problem else explain(exercise)
            failure.text = f"{points}\n{account}"
    for question in awaiting:
        case = SubElement(suite, "testcase", classname=name, name=question)
        SubElement(case, "skipped", message=AWAITING).text = AWAITING
    for tag in ("failure", "error"):
        suite.set(f"{tag}s", str(len(suite.findall(f"*/{tag}"))))
    return suite
