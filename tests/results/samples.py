from grader.data.results.model import ExerciseResult, Identity, Status, SubmissionResult
from grader.data.results.outline import Outline

POINTS = {"softmax": 40.0, "loss": 60.0}
OUTLINE = Outline("", POINTS)
FAULT = object()


def result(student, softmax=40.0, loss=60.0, output="", **who):
    exercises = [
        ExerciseResult(name, 0.0, POINTS[name], Status.GRADER_FAULT, None, [])
        if score is FAULT
        else ExerciseResult(name, score, POINTS[name], Status.PASSED, None, [], output=output)
        for name, score in {"softmax": softmax, "loss": loss}.items()
    ]
    total = sum(e.score for e in exercises)
    return SubmissionResult(student, total, 100.0, exercises, Identity(student, **who))
