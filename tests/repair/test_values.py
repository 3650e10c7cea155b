"""Lines that are found by values, where no edit mends the code, and the trace."""

import textwrap
from contextlib import closing

import pytest

from grader.data.results.feedback import for_student
from grader.data.results.model import Identity
from grader.data.source.code import Code
from grader.exercises.cases.cache import plan_for
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.feedback.lines import LineFinder
from grader.marking.pipeline.marking import GradingJob, RetryingJudge, Task
from grader.submissions.submission import Submission
from grader.worker.isolation.supervisor import Supervisor
from grader.worker.protocol import messages as m
from tests.support.grading import Grader, write

COURSE = {
    "course.toml": "seed = 7\n",
    "solutions/q/reference.py": '''
        import numpy as np

        def update(w, grad, m, t, rate):
            """Returns (w, m)."""
            m = rate * m + (1 - rate) * grad
            m_hat = m / (1 - rate**t)
            return w - np.tanh(m_hat), m

        def windows(image, k):
            """The sum of each k by k window."""
            height, width = image.shape
            rows, columns = (height - k) // 2 + 1, (width - k) // 2 + 1
            sums = np.zeros((rows, columns))
            for i in range(rows):
                for j in range(columns):
                    sums[i, j] = image[2 * i : 2 * i + k, 2 * j : 2 * j + k].sum()
            return sums

        def largest(xs, k):
            """The k largest, the largest first."""
            return sorted(xs, reverse=True)[:k]
        ''',
    "assignments/q/checks.py": """
        from grader.author import Assignment

        assignment = Assignment("Values")

        def step(d):
            w, grad, m = d.floats(3, d.size("D"))
            return w, grad, m, d.integer(2, 9), d.number(0.3, 0.9)

        def image(d):
            return d.floats(d.integer(4, 9), d.integer(4, 9)), d.integer(2, 4)

        def items(d):
            xs = [int(v) for v in d.integers(d.size("N", least=3, most=9), below=20)]
            return xs, d.integer(2, len(xs))

        assignment.exercise("update", step)
        assignment.exercise("windows", image, large=20)
        assignment.exercise("largest", items, may_change=["xs"], large=20)
        """,
}
UPDATE = "def update(w, grad, m, t, rate):\n    m = rate * m + (1 - rate) * grad\n"
NO_EDIT_MENDS = f"{UPDATE}    m_hat = np.cumsum(m) * t + 7  # !\n    return w - np.tanh(m_hat), m"
WINDOWS = """
    def windows(image, k):
        h, w = image.shape
        rows = {}  # !
        columns = {}  # !
        sums = np.zeros((rows, columns))
        for i in range(rows):
            for j in range(columns):
                sums[i, j] = np.sum(image[2 * i :, 2 * j :][:k, :k])
        return sums
    """
OTHER_APPROACH = """
    def largest(xs, k):
        best = []
        for x in xs:
            best = [x * 3 + 1] + best
        return best
    """
# Each faulty line ends in `# !`. Beside the code are words that the student must be told.
ANSWERS = {
    "a value that no edit mends": (NO_EDIT_MENDS, "With another value here"),
    "one slip on parallel lines": (
        WINDOWS.format("(h - k) // 2", "(w - k) // 2"),
        "Look at",
    ),
    "parallel lines that no edit mends": (
        WINDOWS.format("h % 3 + 5", "w % 3 + 5"),
        "A change here helps",
    ),
    "a value that is never used": (
        f"{UPDATE}    m_hat = m / (1 - rate**t)\n    return w - np.tanh(m), m  # !",
        "`m_hat` is computed and never used.",
    ),
    "an arrow for an assignment": (
        """
        def update(w, grad, m, t, rate):
            m <- rate * m + (1 - rate) * grad  # !
            w <- w - np.tanh(m / (1 - rate**t))  # !
            return w, m
        """,
        "`<-` compares",
    ),
    "an error on right values": (
        f"{UPDATE}    step = np.hyperbolic(m, t).tangent  # !\n    return w - step, m",
        "an error is raised here.",
    ),
    "too few results": (f"{UPDATE}    return w - np.sin(m) * 9  # !", "what is returned"),
    "an argument that may change": (
        """
        def largest(xs, k):
            best = []
            for _ in range(k):
                best.append(min(xs))  # !
                xs.remove(best[-1])
            return best
        """,
        "which function",
    ),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write(tmp_path_factory.mktemp("course"), COURSE)


@pytest.fixture(scope="module")
def grader(course):
    with Grader("q", course, lines=True) as grader:
        yield grader


@pytest.fixture
def sent(monkeypatch):
    """Each request to run code, with the worker that got it."""
    found, send = [], Supervisor._send

    def noting(worker, message):
        found.extend([(worker, message)] * isinstance(message, m.Run))
        send(worker, message)

    monkeypatch.setattr(Supervisor, "_send", noting)
    return found


def script(source):
    text = f"import numpy as np\n{textwrap.dedent(source)}"
    return text, (text.partition("def ")[2].partition("(")[0],)


@pytest.mark.parametrize(("source", "words"), ANSWERS.values(), ids=ANSWERS)
def test_the_faulty_lines_are_found(grader, source, words):
    text, only = script(source)
    (result,) = grader.mark(text, only).exercises
    assert [s.text for s in result.suspects] == [ln for ln in text.split("\n") if "# !" in ln]
    assert words in result.suspects[0].change and not result.trace


def test_a_line_by_values_claims_no_repair(grader):
    (result,) = grader.mark(*script(NO_EDIT_MENDS)).exercises
    assert result.repair is None and [suspect.diff for suspect in result.suspects] == [""]


def test_an_error_on_doubtful_values_is_not_blamed_on_its_line(grader):
    source = f"{UPDATE}    a = np.cumsum(np.outer(m, t + w))\n    b = a / 3\n    return w - b, m"
    (result,) = grader.mark(*script(source)).exercises
    assert not any("raised here" in suspect.change for suspect in result.suspects)
    assert "No fault was found in your values up to line 3." in result.trace


def test_where_no_line_is_found_the_trace_follows_the_input_shown(grader):
    marked = grader.mark(*script(OTHER_APPROACH))
    (result,) = marked.exercises
    first = eval(result.first_failure.counterexample.inputs["xs"])[0]
    assert not result.suspects
    assert result.trace.split("\n")[:3] == [
        "line 4: best = []",
        f"line 5: x = {first}",
        f"line 6: best = [{3 * first + 1}]",
    ]
    assert for_student(marked, "diagnosis").exercises[0].trace == ""


def test_the_values_of_the_reference_meet_no_scored_case_and_no_trace(grader, sent):
    source = f"{UPDATE}    a = np.cumsum(m) + 7\n    b = np.cumsum(a)\n    return w - b, m"
    grader.mark(*script(source))
    told = {worker for worker, run in sent if run.trial and run.trial.given}
    runs = [run for worker, run in sent if worker in told]
    assert told and any(run.trial and run.trial.is_traced for _, run in sent)
    assert not any(run.trial and run.trial.is_traced for run in runs)
    scored = set(grader.job.plan.exercises["update"].calls)
    unscored = set(grader.job.plan.unscored["update"].calls)
    assert {call for run in runs for call in run.calls}.isdisjoint(scored - unscored)


def test_a_kit_uses_no_values_of_the_reference(course, sent):
    public = LoadedAssignment(Course.find(course).folders("q"), public=True)
    text, only = script(NO_EDIT_MENDS)
    task = Task(Identity("s"), Submission(Code.of_script("answer.py", text)), only)
    with closing(RetryingJudge(GradingJob(public, plan_for(public, 0), lines=True))) as judge:
        (result,) = judge.mark(task).exercises
    assert result.trace and not any(run.trial and run.trial.given for _, run in sent)


@pytest.mark.parametrize("verdict", [True, False])
def test_other_tests_can_judge_a_repair(grader, monkeypatch, verdict):
    offered, start = [], LineFinder.__init__

    def accept(code):
        offered.append(code.main.cells[0].text)
        return verdict

    monkeypatch.setattr(
        LineFinder, "__init__", lambda it, code, *_, **__: start(it, code, None, accept)
    )
    text, only = script("def largest(xs, k):\n    return sorted(xs, reverse=False)[:k]\nLAST = 1")
    (result,) = grader.mark(text, only).exercises
    assert bool(result.repair) is verdict and len(offered) <= 3
    assert offered[0] == text.replace("False", "(True)")
