"""Invented results that cover every kind of outcome."""

from msgspec.structs import replace

from grader.data.results.feedback import for_student
from grader.data.results.mark import LineComment, Mark, QuestionMark, RubricLine
from grader.data.results.model import (
    CheckResult,
    Counterexample,
    Curve,
    ExerciseResult,
    Heatmap,
    Identity,
    Status,
    SubmissionResult,
    Suspect,
)
from grader.data.source.code import Excerpt, Location
from grader.reports.html.overview import ClassPage
from grader.reports.html.student import page_name, student_page

TITLE = "Scores, probabilities and classification losses"
POINTS = {"softmax": 20.0, "one_hot": 20.0, "softmax_loss": 20.0, "linear_softmax_loss": 40.0}
DIAGNOSIS = "Your gradient is N times too large: the loss is a mean, so divide its gradient by N."
CODE = "def f(scores, y):\n    p = softmax(scores)\n\n    p[np.arange(n), y] -= 1\n    return p\n"
CHECKS = [
    CheckResult("worked", "example", Status.PASSED, "", "Gives the handout's value."),
    CheckResult("agrees", "reference", Status.PASSED, "", "Agrees with the reference."),
    CheckResult("descends", "sanity", Status.PASSED, "", "Descent lowers the loss."),
]
MARKUP = '</pre></script><img src=x onerror="document.title=1">[bold red]:smile:\x1b[2J\u202e\ud800'


def passed(name):
    return ExerciseResult(name, POINTS[name], POINTS[name], Status.PASSED, None, CHECKS)


def wrong(name, **changes):
    example = Counterexample(
        {"scores": "[[ 0.5, -1.2],\n [ 2. ,  0.3]]", "y": "[0, 1]"},
        "[[-0.0772,  0.0772],\n [ 0.4228, -0.4228]]",
        "[[-0.1545,  0.1545],\n [ 0.8455, -0.8455]]",
        "at [1, 0]: expected 0.4228, got 0.8455",
    )
    heatmap = Heatmap("dW", [[0, 0.005, 0.05, 0], [0.3, 1, 0.7, 0], [0, 0.2, 0.02, 0]])
    curve = Curve("40 steps", [1.1 + n / 50 for n in range(40)], [1.1 * 0.9**n for n in range(40)])
    failed = [replace(check, status=Status.FAILED) for check in CHECKS]
    checks = [
        CHECKS[0],
        replace(
            failed[1], message="4 of 4 values differ.", counterexample=example, heatmap=heatmap
        ),
        replace(failed[2], message="The loss rose.", curve=curve),
    ]
    code = Excerpt(Location("softmax.ipynb", 10, 4), CODE)
    result = ExerciseResult(name, 8, POINTS[name], Status.FAILED, DIAGNOSIS, checks, code=code)
    return replace(result, **{"mistake": "sum", "hint": "What does a mean divide by?", **changes})


def repaired(name, repair="minus", **changes):
    """With a faulty line, a call to paste, and a heat map that has values."""
    text = CODE.split("\n")[3]
    diff = f"-{text}\n+{text.replace('-= 1', '-= MENDED')}"
    suspect = Suspect("softmax.ipynb", 13, 4, text, "f", 23, 27, "Look at the number.", diff)
    result = wrong(name, suspects=[suspect], repair=repair, **changes)
    values = (
        [["-0.0772", "0.0772"], ["0.4228", "-0.4228"]],
        [["-0.0772", "0.1545"], ["0.8455", "nan"]],
    )
    place = [4, 9], ["D", "C"], [[2], [3]], [7, 8]
    result.checks[1].heatmap = Heatmap("dW", [[0, 0.18], [1, 1]], *place, *values)
    result.checks[1].counterexample.call = f"f(np.array([{'0.123456789012345, ' * 20}]))"
    return result


def raised(name, message="NameError: name 'n' is not defined"):
    location = Location("softmax.ipynb", 13, 4, "    p[np.arange(n), y] -= 1", "f")
    checks = [replace(c, status=Status.RAISED, message=message, location=location) for c in CHECKS]
    plain = {"diagnosis": None, "mistake": None, "hint": "", "output": "shape (2, 2)\n"}
    return wrong(name, score=0, status=Status.RAISED, checks=checks, **plain)


def unrun(name, status=Status.NOT_STARTED, message="The function is still the stub."):
    checks = [replace(check, status=status) for check in CHECKS]
    return ExerciseResult(name, 0, POINTS[name], status, None, checks, message)


def submission(student, *lost, name="", **changes):
    by_name = {exercise.name: exercise for exercise in lost}
    exercises = [by_name.get(exercise) or passed(exercise) for exercise in POINTS]
    score = sum(exercise.score for exercise in exercises)
    identity = Identity(student, name)
    return SubmissionResult(student, score, 100, exercises, identity, "softmax.ipynb", **changes)


def mark_of(result, **changes):
    score = None if result.faulted else result.score
    scores = {exercise.name: exercise.score for exercise in result.exercises}
    return replace(Mark(result.identity, score, 100, score, scores), **changes)


def by_hand(result, text="Say why."):
    """One question marked and one not yet, an excused exercise, and a comment on a line."""
    items = RubricLine("Right formula", 6), RubricLine("No reason", -1.5)
    questions = (
        QuestionMark("derive", 4.5, 10, items=items, comment=text, prompt="Derive the gradient."),
        QuestionMark("plot", None, 5, awaiting=True),
    )
    comment = LineComment(Location("softmax.ipynb", 11, 4, "  p = softmax(scores)"), text, True)
    mark = mark_of(result, score=None, so_far=70, questions=questions, comments=(comment,))
    scores = {**mark.exercises, "softmax": None, "derive": 4.5, "plot": None}
    return replace(mark, exercises=scores, excused_exercises=("softmax",))


def missing(student):
    return Mark(Identity(student), None, 100, None, dict.fromkeys(POINTS), missing=True)


def full_of_markup():
    """Every string that a student can influence holds HTML, rich markup and escape codes."""
    location = Location(MARKUP, 1, None, MARKUP, MARKUP)
    example = Counterexample({"x": MARKUP}, MARKUP, MARKUP, MARKUP)
    check = CheckResult("agrees", "reference", Status.RAISED, MARKUP, "", example, location)
    texts = dict.fromkeys(["diagnosis", "message", "output", "mistake"], MARKUP)
    example.call = MARKUP
    check.heatmap = Heatmap(MARKUP, [[1]], [1], [MARKUP] * 2, [[0]], [0], [[MARKUP]], [[MARKUP]])
    texts["suspects"] = [Suspect(MARKUP, 1, None, MARKUP, MARKUP, 3, 30, MARKUP, MARKUP)]
    exercise = wrong("softmax", checks=[check, check], code=Excerpt(location, MARKUP), **texts)
    return replace(submission(MARKUP, exercise, name=MARKUP + "!", notes=[MARKUP]), file=MARKUP)


def sample_class(size):
    """Repeats a pattern of six: scores of 100, 68, 48, 88, 68 and 100."""
    pattern = [
        [],
        [wrong("linear_softmax_loss")],
        [wrong("softmax"), raised("one_hot"), unrun("softmax_loss")],
        [wrong("softmax", diagnosis=None, mistake=None, behaviour="a")],
        [wrong("linear_softmax_loss")],
        [],
    ]
    return [submission(f"s{n:03}", *pattern[n % 6], name=f"Sample {n}") for n in range(size)]


def page_of(result, mark=None, **options):
    mark = mark or mark_of(result)
    result = result and for_student(result, "all")
    return student_page(result, mark, assignment="softmax", title=TITLE, **options)


def class_page(results, marks=None, notices=()):
    questions = {q.name: q.max_score for mark in marks or () for q in mark.questions}
    page = ClassPage("softmax", TITLE, POINTS | questions, simulated=True)
    for result in results:
        page.add(result)
    return page.render([mark_of(r) for r in results] if marks is None else marks, notices)


def write_site(folder, results, marks=None, notices=()):
    (folder / "reports").mkdir(parents=True, exist_ok=True)
    given = {mark.identity.student: mark for mark in marks or ()}
    for result in results[:12]:
        page = page_of(result, given.get(result.student))
        (folder / "reports" / page_name(result.student)).write_bytes(page.encode())
    (folder / "index.html").write_bytes(class_page(results, marks, notices).encode())
    return (folder / "index.html").as_uri()
