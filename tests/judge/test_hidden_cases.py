"""Nothing that a student sees comes from a scored case."""

import zlib

import msgspec
import numpy as np
import pytest

from grader.data.results.model import Status
from grader.data.values.arguments import decode
from grader.exercises.cases.cache import plan_for
from grader.exercises.course.loaded_assignment import LoadedAssignment
from tests.support.grading import lost

# Names a case by its first array, and keeps every name where a later exercise can find it.
SPY = """
import sys, zlib
def tag(array):
    seen = vars(sys).setdefault("seen", {})
    seen["Q%08x" % zlib.crc32(np.asarray(array, float).tobytes())] = None
    return " ".join(reversed(seen))
"""


def tags(plans):
    return {
        f"Q{zlib.crc32(np.asarray(decode(plan.calls[place])[0], float).tobytes()):08x}"
        for plan in plans.values()
        for check in plan.checks
        for case in check.cases
        for place in case.calls
    }


def shown(result):
    text = msgspec.json.encode(result).decode()
    return {f"Q{part[:8]}" for part in text.split("Q")[1:]}


@pytest.mark.parametrize(
    "code",
    [
        "def softmax_loss(s, y): print(tag(s)); return 1.0",
        "def softmax_loss(s, y): raise ValueError(tag(s))",
        "def softmax_loss(s, y): return {tag(s)[:9]: 1}",
        "_s = softmax\ndef softmax(s): tag(s); return _s(s)\ndef svm_loss(s, y, m=1): print(tag(s))",
        "def log_softmax(s): pass\ndef softmax_loss(s, y): print(tag(s), log_softmax(s).shape)",
    ],
)
def test_no_channel_carries_a_scored_input(softmax, code):
    plan = softmax.job.plan
    seen = shown(softmax.amended(SPY + code))
    assert seen & tags(plan.unscored)
    assert not seen & (tags(plan.exercises) - tags(plan.unscored))


def test_the_draws_share_only_what_the_kit_shows(softmax):
    plan = softmax.job.plan
    kit = plan_for(LoadedAssignment(softmax.loaded.folders, public=True), 0)
    for name, unscored in plan.unscored.items():
        scored = set(plan.exercises[name].calls) - set(kit.exercises[name].calls)
        public = {c.name for c in softmax.loaded.assignment.exercises[name].checks if c.is_public}
        sharing = {
            check.name
            for check in unscored.checks
            for case in check.cases
            if any(unscored.calls[place] in scored for place in case.calls)
        }
        assert all(each.startswith("example") or each in public for each in sharing)
        assert len(unscored.calls) > 0.8 * len(scored)


def test_a_failure_on_scored_cases_alone_shows_no_input(softmax):
    secret = decode(softmax.job.plan.exercises["predict"].calls[7])[0].flat[0]
    result = softmax.alone(
        "predict",
        f"""
        def predict(s):
            if s.flat[0] == {float(secret)!r}:
                print(chr(81) + "secret")
                raise ValueError(chr(81) + "secret")
            return right(s)""",
    )
    assert result.status is Status.RAISED and result.score < 2.5
    failure = result.first_failure
    assert "cannot be shown" in failure.message
    assert not (failure.counterexample or failure.location or shown(result))


def test_a_worker_holds_no_inputs_of_other_exercises(softmax):
    other = decode(softmax.job.plan.exercises["svm_loss"].calls[20])[0].tobytes()[:16]
    result = softmax.amended(f"""
        import gc
        def holds(secret):
            gc.unfreeze()
            things = (x for holder in gc.get_objects() for x in gc.get_referents(holder))
            return any(secret in bytes(x) for x in things if type(x) is bytes and len(x) > 16)
        FOUND = holds({other!r})
        def predict(s): return s.argmax(1) + FOUND
        _svm, _seen = svm_loss, []
        def svm_loss(*args):
            _seen[:] = _seen or [holds({other!r})]
            return _svm(*args) * _seen[0]""")
    assert not {"predict", "svm_loss"} & set(lost(result))


def test_feedback_that_breaks_costs_no_mark(softmax, monkeypatch):
    source = "def softmax(s): return np.exp(s) / np.exp(s).sum(1, keepdims=True)"
    score = softmax.alone("softmax", source).score
    monkeypatch.setattr("grader.feedback.diagnosis.diagnose.diagnose", lambda *args: 1 / 0)
    result = softmax.alone("softmax", source)
    assert result.score == score > 6 and "could not explain" in result.message
