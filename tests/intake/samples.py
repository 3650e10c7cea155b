"""A small assignment, and short ways to read a class."""

from grader.exercises.course.answer_spec import AnswerSpec
from grader.submissions.classes import read_class
from tests.intake.downloads import notebook, write

WANTED = AnswerSpec("softmax", ("softmax", "loss"))
STUB = '''import numpy as np


def softmax(
    x: np.ndarray, axis: int = -1
) -> np.ndarray:
    """Probabilities (by row):

    return them.
    """
    # Your code here.
    raise NotImplementedError


def loss(x, y):
    raise NotImplementedError("loss")
'''
HALF = STUB.replace("raise NotImplementedError\n", "return x\n")
WORK = HALF.replace('raise NotImplementedError("loss")', "return y  # 손실 계산")
KIT = {
    "softmax.py": STUB,
    "softmax.ipynb": notebook(STUB),
    "README.md": "Read me",
    "handout.md": STUB,
    "test_public.py": "from softmax import *\ndef test_it(): pass\n",
    "conftest.py": "",
    "lossgrade-1-py3-none-any.whl": b"PK",
    ".lossgrade/softmax.py": WORK,
    ".ipynb_checkpoints/softmax-checkpoint.ipynb": notebook(WORK),
    "env/pyvenv.cfg": "",
    "env/lib/other.py": WORK,
}


def listed(*paths, **options):
    return read_class(paths, WANTED, **options)


def read(*paths, **options):
    return {entry.identity.student: entry.read() for entry in listed(*paths, **options).entries}


def submit(folder, files):
    [submission] = read(write(folder, files), mode="single").values()
    return submission


def text_of(submission):
    assert submission.problem is None
    return "".join(cell.text for cell in submission.code.main.cells)


def helpers_of(submission):
    return sorted(helper.path for helper in submission.code.helpers)
