"""The words of every report: one exercise's lost marks as labelled facts, and as plain text."""

import re
from collections.abc import Sequence
from enum import Enum
from statistics import fmean, median
from typing import NamedTuple

from grader.data.results.mark import Mark
from grader.data.results.model import CheckResult, ExerciseResult, Status, SubmissionResult, Suspect
from grader.data.source.code import Location
from grader.text import printable

LABEL_WIDTH = 11
OUTPUT_LINES = 10
OUTPUT_CHARACTERS = 800
# Maths in a marker's words, or code that hides it. Prices, as in "$5 or $6", are not maths.
FORMULA = re.compile(r"(`[^`\n]+`|\$\$[^$]+\$\$|\$(?!\s)[^$\n]+(?<!\s)\$(?!\d))")

# For a result that was cut down to its status.
_OUTCOMES = {
    Status.FAILED: "Some checks did not pass.",
    Status.RAISED: "Your code raised an error.",
    Status.TIMED_OUT: "Your code ran out of time.",
    Status.CRASHED: "Your code crashed.",
    Status.NOT_STARTED: "This exercise is not started.",
    Status.GRADER_FAULT: "The grader failed here. This says nothing about your code.",
}


class Topic(Enum):
    """What a fact is about, for reports that style it or leave it out. Its value is a CSS class."""

    CAUSE = "diagnosis"
    PLACE = "where"
    SUSPECT = "suspect"
    CHECK = "check"
    RESULT = "result"
    INPUT = "input"
    EXPECTED = "expected"
    ACTUAL = "actual"
    WORST = "worst"
    CALL = "call"  # its text is for pasting, so a report must not cut it or break its line
    TRACE = "trace"
    OTHER_CHECKS = "also"
    PRINTED = "printed"
    OTHER = "other"


class Fact(NamedTuple):
    label: str
    text: str
    verbatim: bool = False  # code or numbers, whose spacing matters
    written: bool = False  # a marker's words, which may have maths
    topic: Topic = Topic.OTHER


def number(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def out_of(score: float | str, most: float) -> str:
    """The words for a missing score stay as they are."""
    return score if isinstance(score, str) else f"{number(score)} / {number(most)}"


def total(mark: Mark) -> str:
    return out_of(mark.why_no_score if mark.score is None else mark.score, mark.max_score)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def headline(exercise: ExerciseResult) -> str:
    """The lost marks in a sentence or two, which make sense away from the details."""
    check = exercise.first_failure
    explained = exercise.diagnosis or exercise.message
    if not explained and check and check.status is Status.FAILED:
        return f'The check "{(check.title or check.name).rstrip(".")}" fails. {check.message}'
    return exercise.reason or _OUTCOMES.get(exercise.status, "")


def failures(exercise: ExerciseResult) -> list[CheckResult]:
    """The checks that have something of their own to say. One that never ran has not."""
    return [c for c in exercise.checks if c.status is not Status.PASSED and c.message]


def faulty_lines(exercise: ExerciseResult) -> list[Location]:
    failure = exercise.first_failure
    places = [exercise.location, *(suspect.location for suspect in exercise.suspects)]
    return [place for place in (*places, failure.location if failure else None) if place]


def exercise_facts(exercise: ExerciseResult) -> list[Fact]:
    """What holds for the exercise as a whole."""
    explained = exercise.diagnosis or failures(exercise)
    facts = [
        Fact("Diagnosis", exercise.diagnosis or "", topic=Topic.CAUSE),
        problem_fact(exercise.message or ("" if explained else headline(exercise))),
        _where(exercise.location),
        *map(suspect_fact, exercise.suspects),
        Fact("Hint", exercise.hint),
        Fact("Note", follow_through(exercise)),
    ]
    return [fact for fact in facts if fact.text]


def problem_fact(text: str) -> Fact:
    return Fact("Problem", text, topic=Topic.CAUSE)


def suspect_fact(suspect: Suspect) -> Fact:
    """The place, the line with its faulty part underlined, and the kind of change."""
    lines = [_where(suspect.location).text]
    indent = len(suspect.text) - len(suspect.text.lstrip())
    start, end = max(suspect.start, indent), min(suspect.end, len(suspect.text.rstrip()))
    if start < end:
        lines.append("  " + " " * (start - indent) + "^" * (end - start))
    return _verbatim("Look at", "\n".join([*lines, suspect.change]).rstrip(), Topic.SUSPECT)


def check_facts(check: CheckResult) -> list[Fact]:
    facts = [
        Fact("Check", check.title or check.name, topic=Topic.CHECK),
        Fact("Result", check.message, topic=Topic.RESULT),
        _where(check.location),
    ]
    if example := check.counterexample:
        inputs = (_hanging(f"{name} = ", value) for name, value in example.inputs.items())
        facts += [
            _verbatim("Input", "\n".join(inputs), Topic.INPUT),
            _verbatim("Expected", example.expected or "", Topic.EXPECTED),
            _verbatim("Actual", example.actual or "", Topic.ACTUAL),
            Fact("Worst", example.worst or "", topic=Topic.WORST),
            _verbatim("Try it", example.call or "", Topic.CALL),
        ]
    return [fact for fact in facts if fact.text]


def follow_through(exercise: ExerciseResult) -> str:
    if not exercise.followed_through:
        return ""
    names = " and ".join(exercise.followed_through)
    return f"Marked with a correct {names} in place of yours, so that one mistake costs only once."


def account(exercise: ExerciseResult) -> list[Fact]:
    """The diagnosis and the first failure in full. Later failures often repeat its cause."""
    if exercise.status is Status.PASSED:
        return []
    facts = exercise_facts(exercise)
    if failed := failures(exercise):
        marked = {str(suspect.location) for suspect in exercise.suspects}
        # An error's line need not be shown twice.
        repeated = Topic.PLACE if str(failed[0].location) in marked else None
        facts += [fact for fact in check_facts(failed[0]) if fact.topic is not repeated]
    facts += trace_fact(exercise)
    if others := len(failed[1:]):
        text = f"{counted(others, 'more failing check')}. Fix this one first."
        facts.append(Fact("Also", text, topic=Topic.OTHER_CHECKS))
    return facts + printed_fact(exercise)


def trace_fact(exercise: ExerciseResult) -> list[Fact]:
    """What the variables held on the first failure's input, if that was traced."""
    return [_verbatim("Trace", exercise.trace, Topic.TRACE)] if exercise.trace else []


def printed_fact(exercise: ExerciseResult) -> list[Fact]:
    """The start of what the code printed, if it printed anything."""
    output = exercise.output.rstrip()
    start = "\n".join(output[:OUTPUT_CHARACTERS].split("\n")[:OUTPUT_LINES])
    text = start if start == output else f"{start}\n..."
    return [_verbatim("Printed", text, Topic.PRINTED)] if output else []


def labelled(fact: Fact) -> str:
    """A fact as plain text, with later lines under the first."""
    return _hanging(f"{fact.label}: ".ljust(LABEL_WIDTH), fact.text)


def explain(exercise: ExerciseResult) -> str:
    """Why the exercise lost marks. Empty for a pass."""
    return printable("\n".join(map(labelled, account(exercise))))


def class_figures(marks: Sequence[Mark]) -> dict[str, str]:
    """The class in a few numbers. Students without a mark count in no average."""
    scores = [mark.score for mark in marks if mark.score is not None]
    figures = {"marked": f"{len(scores):,}"}
    if scores:
        figures["mean"] = number(round(fmean(scores), 1))
        figures["median"] = number(round(median(scores), 1))
        figures["lowest"] = number(min(scores))
        figures["full marks"] = f"{sum(score >= marks[0].max_score for score in scores):,}"
    if len(scores) < len(marks):
        figures["no mark"] = f"{len(marks) - len(scores):,}"
    return figures


def _where(location: Location | None) -> Fact:
    if location is None:
        return Fact("Where", "")
    function = f", in {location.function}" if location.function else ""
    text = f"{location}{function}\n  {location.text.strip()}"
    return _verbatim("Where", text.rstrip(), Topic.PLACE)


def _verbatim(label: str, text: str, topic: Topic) -> Fact:
    return Fact(label, text, verbatim=True, topic=topic)


def _hanging(prefix: str, text: str) -> str:
    return prefix + text.replace("\n", "\n" + " " * len(prefix))


def advice(result: SubmissionResult, first: ExerciseResult | None) -> str:
    """What to fix first, for a row of a table."""
    return (result.problem or (f"{first.name}: {headline(first)}" if first else ""))[:300]
