"""Writes a simulated class from an assignment's right answers and known mistakes."""

import random
from collections.abc import Sequence
from pathlib import Path

from grader.authoring.audit.answers import Answers, replace_definition
from grader.authoring.release.handout import as_comment
from grader.data.results.outline import Question
from grader.data.source.notebooks import new_cell, write_notebook
from grader.errors import UsageError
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
