"""What libraries need of any worker: threads, pools, annotations and changed arguments."""

import numpy as np
import pytest

from grader.data.values import changes
from grader.data.values.arguments import decode, encode
from tests.support.grading import Grader, copy_of_softmax

PREDICT = """
    import multiprocessing, threading, time
    from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
    def spin():
        while True:
            pass
    def predict(scores):
        {}
        return scores.argmax(axis=1)
"""


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    course = copy_of_softmax(tmp_path_factory.mktemp("threads"), "cpu=0.5, wall=0.3")
    with Grader("softmax", course) as opened:
        yield opened


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("with ThreadPoolExecutor(2) as pool: list(pool.map(np.argmax, scores[:2]))", ""),
        ("with multiprocessing.Pool(4) as p: scores = np.array(p.map(np.copy, scores))", ""),
        ("multiprocessing.Pool().apply_async(np.ndarray.sort, [scores]).get()", ""),
        ("with ProcessPoolExecutor() as p: scores = np.array([*p.map(np.copy, scores)])", ""),
        ("ThreadPoolExecutor().submit(spin).result()", "s of computing"),
        ("ThreadPoolExecutor().submit(time.sleep, 99).result()", "s of sleeping"),
        (
            "[threading.Thread(target=time.sleep, args=[9]).start() for _ in range(99)]; spin()",
            "64",
        ),
    ],
)
def test_threads_work_within_the_limits(grader, line, words):
    result = grader.alone("predict", PREDICT.format(line))
    assert (result.score == result.max_score) == (not words)
    assert words in result.checks[0].message


def test_a_base_class_can_read_the_annotations_of_fields(grader):
    code = """
        import typing
        class Settings(typing.NamedTuple):
            axis: int = 1
            other: missing.Type = None
        def predict(scores):
            return scores.argmax(Settings.__annotations__["axis"](1.0))
    """
    result = grader.alone("predict", code)
    assert result.score == result.max_score


def test_changes_to_arguments_reach_the_caller():
    weights, mean = np.ones(2), np.zeros(2)
    ours = [[weights], {"mean": mean, "steps": 1}]
    theirs = decode(encode(ours))
    watch = changes.Watch(theirs)
    theirs[0][0] -= 0.5
    theirs[1].update(mean=theirs[1]["mean"] + 3, steps=2)
    changes.apply(decode(encode(watch.changes())), ours)
    assert ours[0][0] is weights and weights.tolist() == [0.5, 0.5]
    assert (ours[1]["mean"].tolist(), ours[1]["steps"], mean.tolist()) == ([3, 3], 2, [0, 0])
