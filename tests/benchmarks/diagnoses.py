"""Grade the held-out wrong answers: `python -m tests.benchmarks.diagnoses`."""

import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

from grader.data.results.model import Identity
from grader.data.source.code import Code
from grader.exercises.cases.cache import plan_for
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.marking.pipeline.marking import Job, RetryingJudge, Task
from grader.submissions.submission import Submission
from tests.support.grading import REPO, Grader

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

HELD_OUT = Path(__file__).with_name("held_out")
LABELS = ("named", "located", "none", "false", "right", "missed")


def marked():
    """Each stored answer, with its result from all the checks and from the public ones."""
    for path in sorted(HELD_OUT.glob("*.toml")):
        public = LoadedAssignment(Course.find(REPO).folders(path.stem), public=True)
        job = Job(public, plan_for(public, 0))
        with Grader(path.stem, REPO) as grader, closing(RetryingJudge(job)) as desk:
            for answer in tomllib.loads(path.read_text("utf-8"))["answer"]:
                source, only = f"import numpy as np\n{answer['code']}", (answer["exercise"],)
                task = Task(Identity("s"), Submission(Code.of_script("answer.py", source)), only)
                yield answer, grader.mark(source, only).exercises[0], desk.mark(task).exercises[0]


def report(rows):
    labels = Counter(answer["label"] for answer, _, _ in rows)
    full_marks = sum(full.score == full.max_score for _, full, _ in rows)
    surprised = sum(
        public.score == public.max_score and full.score <= full.max_score / 2
        for _, full, public in rows
    )
    print(f"{len(rows)} answers, with model-labelled diagnoses")
    for label in LABELS:
        print(f"{labels[label]:5} {label}")
    print(f"{full_marks:5} get full marks")
    print(f"{surprised:5} pass the public checks yet score at most half")
    for answer, full, _ in rows:
        if (diagnosis := full.diagnosis or "") != answer["diagnosis"]:
            print(f"\nChanged: {answer['exercise']}: {answer['cause']}")
            print(f"  was ({answer['label']}): {answer['diagnosis']}\n  now: {diagnosis}")


if __name__ == "__main__":
    report(list(marked()))
