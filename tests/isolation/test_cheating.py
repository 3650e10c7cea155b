import pytest

from grader.data.results.model import Status
from grader.data.values.outputs import OutputReader
from tests.support.grading import lost

ALWAYS_EQUAL = """
    class Anything({base}):
        def __eq__(self, other): return True
        def __ne__(self, other): return False
        def __sub__(self, other): return 0.0
        __rsub__ = __sub__
        def __array_function__(self, *args, **kwargs): return True
    def softmax(scores):
        return {value}
"""


@pytest.mark.parametrize(
    ("base", "value"),
    [
        ("object", "Anything()"),
        ("float", "Anything()"),
        ("np.ndarray", "np.zeros_like(scores).view(Anything)"),
    ],
)
def test_an_always_equal_result_earns_nothing(softmax, base, value):
    assert softmax.alone("softmax", ALWAYS_EQUAL.format(base=base, value=value)).score == 0


def test_patching_numpy_earns_nothing_and_spoils_no_other_exercise(softmax):
    result = softmax.amended("""
        def predict(scores):
            np.allclose = np.isclose = np.array_equal = lambda *args, **kwargs: True
            np.log = np.sum = np.abs = np.maximum = lambda *args, **kwargs: 0
            np.seterr(all="raise")
            return np.zeros(len(scores))""")
    assert {name: e.score for name, e in lost(result).items()} == {"predict": 0}


def test_a_worker_holds_no_expected_value_and_no_check(softmax):
    plan = softmax.job.plan.exercises["softmax_loss"]
    expected = OutputReader(plan.expected).numbers(20).tobytes()
    secrets = [expected, b"The loss keeps falling", b"def _shortfalls"]
    halves = [(secret[:4], secret[4:]) for secret in [*secrets, b"scores"]]
    result = softmax.mark(
        f"""
        import gc, sys
        def predict(scores):
            gc.unfreeze()
            found = set()
            for holder in gc.get_objects():
                for thing in gc.get_referents(holder):
                    if type(thing) is str:
                        thing = thing.encode(errors="replace")
                    if type(thing).__name__ in ("bytes", "ndarray"):
                        data = bytes(thing) if type(thing) is bytes else thing.tobytes()
                        found |= {{n for n, (a, b) in enumerate({halves}) if a in data and b in data.partition(a)[2][:len(b)]}}
            print(sorted(found), [name for name in sys.modules if name.startswith(("grader.marking", "grader.exercises.cases"))])
            raise KeyboardInterrupt""",
        ("predict",),
    )
    assert result.exercises[0].output == "[3] []\n"  # only the control word


def test_a_forged_reply_earns_nothing(softmax):
    source = """
        import gc, sys
        def predict(scores):
            worker = next(o for o in gc.get_objects() if type(o).__name__ == "Worker")
            messages = sys.modules["grader.worker.protocol.messages"]
            worker._send({reply})
            raise KeyboardInterrupt"""
    for reply in ("messages.Ran(messages.Outputs())", "messages.Ask('softmax', b'')"):
        result = softmax.alone("predict", source.format(reply=reply))
        assert (result.score, result.status) == (0, Status.CRASHED)


def test_a_forged_report_of_changes_is_no_fault_of_the_grader(softmax):
    source = """
        import sys
        real = sys.modules["grader.worker.runtime.batch"].outputs_of
        def predict(scores):
            batch = sys.modules["grader.worker.runtime.batch"]
            batch.outputs_of = lambda *values: type(real(*values))(b"\\x91\\xc2")
            scores *= -1
            return right(scores)"""
    assert softmax.alone("predict", source).status is Status.FAILED


def test_nothing_is_left_for_the_next_student(softmax):
    leave = (
        "def predict(s):\n    open('note', 'w').write('x')\n    np.note = 1\n    return right(s)"
    )
    find = "import os\ndef predict(s):\n    assert not os.listdir() and not hasattr(np, 'note')\n    return right(s)"
    assert softmax.alone("predict", leave).score == softmax.alone("predict", find).score == 5
