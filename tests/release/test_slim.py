import lzma
from contextlib import closing
from dataclasses import replace

from grader.authoring.audit.answers import Answers
from grader.authoring.release.slim import slimmed
from grader.data.source.code import Code
from grader.exercises.cases.cache import encode_plan
from grader.kits.student.checker import Checker, find_kit
from grader.submissions.submission import Submission
from grader.worker.isolation.launcher import start_launcher
from tests.support.grading import REFERENCE

# Wrong only on inputs that come after the calls which a kit keeps of a known mistake.
LATE = "def predict(s): return s.argmax(axis=1) * (s.size < 30)"


def test_a_slim_kit_gives_the_same_marks_and_diagnoses():
    whole = find_kit(None, "softmax")
    slim = replace(whole, plan=slimmed(whole.plan))
    assert whole.plan.key and not slim.plan.key
    sizes = [len(lzma.compress(encode_plan(kit.plan), preset=0)) for kit in (whole, slim)]
    assert sizes[1] < 0.7 * sizes[0]
    answers = Answers(whole.loaded)
    wrong = [
        (answers.with_mistakes(REFERENCE, [m]), m.exercise) for m in whole.loaded.mistakes[::5]
    ]
    wrong.append((LATE, "predict"))

    def outcomes(kit):
        with closing(start_launcher()) as launcher:
            checker = Checker(kit, launcher, shrink="none")
            for source, name in wrong:
                (result,) = checker.check(
                    Submission(Code.of_script("a.py", source)), [name]
                ).exercises
                yield result.status, result.score, result.diagnosis

    assert list(outcomes(slim)) == list(outcomes(whole))
