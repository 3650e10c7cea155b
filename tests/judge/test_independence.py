"""A mark depends on the submission, the course and the seed alone."""

import random
from contextlib import closing

import pytest

from grader.authoring.audit.answers import Answers
from grader.data.results.model import Identity
from grader.data.source.code import Code
from grader.marking.pipeline.marking import Task, mark_all
from grader.submissions.submission import Submission

HABITS = [
    "",
    "np.note = getattr(np, 'note', 0) + 1\nassert np.note == 1",
    "import os\nassert not os.listdir()\nopen('left', 'w').close()",
    "def log_softmax(s): pass",
    "def one_hot(y, n): return np.eye(n)[y].T",
    "def predict(s): return s.argmax(1) if np.random.rand() < 0.99 else s.argmin(1)",
    "CALLS = []\ndef svm_loss(s, y, m=1.0):\n    CALLS.append(s)\n    return len(CALLS)",
]


@pytest.mark.parametrize("seed", range(2))
def test_marks_do_not_depend_on_classmates_order_or_jobs(softmax, seed):
    stream, answers = random.Random(seed), Answers(softmax.loaded)
    tasks = []
    for number in range(8):
        base = stream.choice(list(answers.right.values()))
        text = answers.with_mistakes(base, stream.sample(softmax.loaded.mistakes, 2))
        code = Code.of_script("softmax.py", f"{text}\n{HABITS[(number + seed) % len(HABITS)]}\n")
        tasks.append(Task(Identity(str(number)), Submission(code)))

    def marked(tasks, jobs):
        with closing(mark_all(softmax.job, tasks, jobs)) as results:
            return {result.student: result for result in results}

    in_order = marked(tasks, 1)
    assert len({result.score for result in in_order.values()}) > 4
    some = marked(stream.sample(tasks, 6), 3)
    assert some == {student: in_order[student] for student in some}
