"""Writes the simulated class or term of `grade demo`, from right answers and known mistakes."""

import random
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path

import tomlkit

from grader.authoring.audit.answers import Answers, replace_definition
from grader.authoring.release.handout import as_comment
from grader.authoring.release.packing import require_empty, write_files
from grader.data.results.outline import Question
from grader.data.source.notebooks import new_cell, write_notebook
from grader.errors import UsageError
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment

_LABEL = "# A simulated submission, written by `grade demo`. No student wrote this."
_UNANSWERED = "def {name}(*args):\n    raise NotImplementedError"
_QUALITIES = ("right", "right, but gives no reason", "half right", "wrong")
_ACCIDENTS = {
    5: "def {name}(*args):\n    steps = 0\n    while steps >= 0:\n        steps += 1",
    9: "def {name}(*args):\n    return np.sum(args[0], axis=1",
}


def write_class(loaded: LoadedAssignment, folder: Path, size: int) -> None:
    for old in list(folder.iterdir()) if folder.is_dir() else ():
        if not (old.is_file() and _LABEL.encode() in old.read_bytes()):
            raise UsageError(f"{old} is not the demo's. Choose another --out.")
    for old in folder.glob("*"):
        old.unlink()
    folder.mkdir(parents=True, exist_ok=True)
    answers, chance = Answers(loaded), random.Random(4)
    names = list(loaded.assignment.drawn)
    right = list(answers.right.values()) if names else [""]
    common = chance.sample(loaded.mistakes, min(len(loaded.mistakes), 6 + size // 20))
    for number in range(1, size + 1):
        source = right[number % len(right)]
        if number % 4 != 1:
            made = {each.exercise: each for each in chance.choices(common, k=2 * bool(common))}
            source = answers.with_mistakes(source, made.values())
        if number % 12 == 7:
            for name in names[len(names) // 2 :]:
                source = replace_definition(source, name, _UNANSWERED.format(name=name))
        if names and number in _ACCIDENTS:
            name = names[-number % len(names)]
            source = replace_definition(source, name, _ACCIDENTS[number].format(name=name))
        text, written = f"{_LABEL}\n{source}", _written_answers(loaded, number)
        path = folder / f"simulated-{number:0{len(str(size))}}"
        if number % 3:
            comments = "".join(f"\n{as_comment(each)}" for each in written)
            path.with_suffix(".py").write_text(text + comments, "utf-8")
        else:
            path.with_suffix(".ipynb").write_text(as_notebook(text, written), "utf-8")


def _written_answers(loaded: LoadedAssignment, number: int) -> list[str]:
    """Each question that is answered in text, between the words by which intake finds it."""
    chance, texts = random.Random(number), []
    for name, question in loaded.assignment.questions.items():
        if question.answer != "file":
            (_, heading), (_, blank), (_, closing) = question.cells(loaded.assignment.shares[name])
            answer = (
                question.placeholder or blank if number % 12 == 7 else _answer(question, chance)
            )
            texts += [question.after or heading, answer, question.until or closing]
    return texts


def _answer(question: Question, chance: random.Random) -> str:
    """Some of the rubric's lines, so that a marker has something to tick."""
    if not question.rubric:
        return f"A simulated answer, which is {chance.choice(_QUALITIES)}."
    met = [
        f"- {line}"
        for line, points in question.rubric.items()
        if chance.random() < (0.7 if points > 0 else 0.3)
    ]
    return "\n".join(["A simulated answer. Mark it as if it did this:\n", *(met or ["- Nothing"])])


def as_notebook(source: str, markdown: Sequence[str] = ()) -> str:
    cells = [new_cell("code", text) for text in source.split("\n\n\n")]
    return write_notebook({"cells": cells + [new_cell("markdown", text) for text in markdown]})


def write_simulated_term(
    root: Path, course: Course | None, names: Sequence[str], size: int
) -> None:
    """All but the submissions. Student 2 drops the course, and student 3 has extra days."""
    require_empty(root)
    chance = random.Random(7)
    ids = [f"simulated-{number:0{len(str(size))}}" for number in range(1, size + 1)]
    dues = {n: date.today() - timedelta(weeks=len(names) - i + 1) for i, n in enumerate(names)}
    settings = {
        "title": "A simulated term",
        "simulated": True,
        "course": str(course.root) if course else "",
        "time_zone": "UTC",
        "late_days": 3,
        "percent_per_day": 10,
        "categories": {"homework": {"weight": 60, "drop_lowest": 1}, "exams": {"weight": 40}},
        "assignments": {n: {"due": f"{due}", "category": "homework"} for n, due in dues.items()},
        "columns": {"exam": {"file": "exam.csv", "out_of": 80, "category": "exams"}},
        "letters": {"A": 90, "B": 80, "C": 70, "D": 60, "F": 0},
    }
    times = (
        f"{id},{name},,{due + timedelta(days=chance.choice([0] * 6 + [1, 2, 4]))} 18:00"
        for name, due in dues.items()
        for id in ids
    )
    notes = (f"{id},{note}" for id, note in zip(ids[1:], ("yes,", ",2")))
    tables = {
        "roster.csv": ["student", *ids],
        "students.csv": ["student,dropped,extra_days", *notes],
        "extensions.csv": ["student,assignment,due,submitted", *times],
        "exam.csv": ["student,score", *(f"{id},{chance.randint(30, 80)}" for id in ids)],
    }
    files = {name: "\n".join([*lines, ""]).encode() for name, lines in tables.items()}
    write_files(files | {"term.toml": tomlkit.dumps(settings).encode()}, root)
