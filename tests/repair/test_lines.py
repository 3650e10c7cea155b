"""The search for a faulty line, through the whole judge."""

import textwrap
from contextlib import closing
from dataclasses import replace

import pytest

from grader.data.results.feedback import for_student
from grader.data.results.model import Identity, Status
from grader.data.source.code import Cell, Code, Source
from grader.feedback.repair.search import Search
from grader.marking.pipeline.marking import RetryingJudge, Task
from grader.submissions.submission import Submission
from grader.worker.isolation.supervisor import Supervisor
from grader.worker.protocol import messages as m
from tests.support.grading import REFERENCE, graded, lost

WRONG_AXIS = "def predict(scores):\n    return scores.argmax(axis=0)\n"
# Each faulty line ends in `# !`.
ANSWERS = {
    "a helper": """
        def _total(e):
            return e.sum(axis=1)  # !
        def softmax(scores):
            e = np.exp(scores - scores.max(axis=1, keepdims=True))
            return e / _total(e)
        """,
    "a total that is overwritten": """
        def svm_loss(scores, y, margin=1.0):
            total = 0.0
            for row, label in zip(scores, y):
                for j, score in enumerate(row):
                    if j != label:
                        total = max(0, score - row[label] + margin)  # !
            return total / len(y)
        """,
    "a return inside its loop": """
        def predict(scores):
            best = []
            for row in scores:
                best.append(row.argmax())
                return np.array(best)  # !
        """,
    "a comprehension that overflows": """
        def softmax(scores):
            rows = []
            for row in scores:
                e = [math.exp(v) for v in row]  # !
                rows.append([each / sum(e) for each in e])
            return np.array(rows)
        """,
    "an argument changed in place": """
        def softmax(scores):
            scores -= scores.max(axis=1, keepdims=True)  # !
            return np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
        """,
    "a loop that edits can make endless": """
        def predict(scores):
            best, i = [], 1  # !
            while i < len(scores):
                best.append(scores[i].argmax())
                i += 1
            return np.array(best)
        """,
    "brackets, where an earlier line could make up for them": """
        def softmax_loss_grad(scores, y):
            e = np.exp(scores - scores.max(axis=1, keepdims=True))
            probs = e / e.sum(axis=1, keepdims=True)
            hot = np.eye(scores.shape[1])[y]
            return probs - hot / len(y)  # !
        """,
    "a wrong default": """
        def svm_loss(scores, y, margin=2.0):  # !
            gaps = np.maximum(0, scores - scores[range(len(y)), y][:, None] + margin)
            return (gaps.sum(axis=1) - margin).mean()
        """,
    "a factor that is worked out from the error": """
        def linear_softmax_loss(W, X, y, lam):
            penalty = np.sum(W**2) / 2 * lam / len(y) / 2  # !
            dW = X.T @ softmax_loss_grad(X @ W, y) + lam * W
            return softmax_loss(X @ W, y) + penalty, dW
        """,
    "a value that is wrong where it is made, not where it is used": """
        def one_hot(y, num_classes):
            width = y.max() + 1  # !
            return np.eye(width)[y]
        """,
    "two mistakes": """
        def linear_softmax_loss(W, X, y, lam):
            loss = softmax_loss(X @ W, y) + lam * np.sum(W**2)  # !
            dW = X.T @ softmax_loss_grad(X @ W, y) - lam * W  # !
            return loss, dW
        """,
}


def amended(grader, source):
    text = f"{REFERENCE}\nimport math\n{textwrap.dedent(source)}"
    return text, lost(grader.mark(text))


def marked_with(grader, code, **changes):
    with closing(RetryingJudge(replace(grader.job, **changes))) as judge:
        return judge.mark(Task(Identity("s"), Submission(code)))


@pytest.mark.parametrize("source", ANSWERS.values(), ids=ANSWERS)
def test_the_faulty_lines_are_found(softmax, source):
    text, failed = amended(softmax, source)
    faulty = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.endswith("# !")]
    (result,) = failed.values()
    assert [(suspect.line, suspect.text) for suspect in result.suspects] == faulty


def test_of_two_slips_in_one_chain_the_first_is_named_and_both_are_repaired(softmax):
    source = """
        def softmax_loss(scores, y):
            shifted = scores - scores.max(axis=1, keepdims=True)
            logs = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
            picked = logs[:, y]
            return picked.mean()
        """
    (suspect,) = amended(softmax, source)[1]["softmax_loss"].suspects
    assert suspect.text.strip() == "picked = logs[:, y]"
    assert suspect.diff.count("\n+") == 2 and "return -picked.mean()" in suspect.diff


def test_each_exercise_gets_its_own_line_under_follow_through(softmax):
    _, failed = amended(
        softmax,
        """
        def one_hot(y, num_classes):
            return np.eye(num_classes + 1)[y]
        def softmax_loss_grad(scores, y):
            return (softmax(scores) + one_hot(y, scores.shape[1])) / len(y)
        """,
    )
    assert failed["softmax_loss_grad"].followed_through == ["one_hot"]
    spans = {name: [s.text[s.start : s.end] for s in e.suspects] for name, e in failed.items()}
    assert spans == {
        "one_hot": ["num_classes + 1"],
        "softmax_loss_grad": ["softmax(scores) + one_hot(y, scores.shape[1])"],
    }


def test_an_error_that_hides_another(softmax):
    source = """
        def linear_softmax_loss(W, X, y, lam):
            scores = X * W
            scores = scores - scores.max(axis=1).reshape(1, -1)
            logs = scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))
            hot = np.eye(W.shape[1])[y]
            loss = -(hot * logs).sum() / len(y) + lam / 2 * (W**2).sum()
            return loss, X.T @ (np.exp(logs) - hot) / len(y) + lam * W
        """
    (result,) = amended(softmax, source)[1].values()
    # On the worked example the product happens to run, so the second line is the one that raises.
    assert [suspect.text.strip() for suspect in result.suspects] == [
        "scores = scores - scores.max(axis=1).reshape(1, -1)",
        "scores = X * W",
    ]


def test_the_line_that_raised_comes_first(softmax):
    source = "def softmax(s):\n    e = np.exp(s)\n    return e / e.sum(axis=1)"
    first, second = amended(softmax, source)[1]["softmax"].suspects
    assert "return" in first.text and "exp" in second.text


def test_a_result_that_only_a_validator_judges(grader_for):
    source = """
        def dropout(x, p, rng, training=True):
            mask = rng.binomial(1, 1 - p, x.shape) * 1.0 if training else np.ones(x.shape)
            return x * mask, mask"""
    (suspect,) = grader_for("regularizers").alone("dropout", source).suspects
    assert "mask = " in suspect.text


def test_no_line_is_claimed_without_a_proof(softmax):
    _, failed = amended(softmax, "def softmax(scores):\n    return 'later'")
    assert failed["softmax"].suspects == [] and failed["softmax"].repair is None


def test_a_proof_does_not_undo_a_later_definition(softmax):
    _, failed = amended(
        softmax,
        """
        def predict(s):
            return s.argmax(axis=1) * 1
        _first = predict
        def predict(scores):
            return {"labels": _first(scores)}
        """,
    )
    assert not any("argmax" in suspect.text for suspect in failed["predict"].suspects)


def test_a_notebook_line_is_counted_in_its_cell(softmax):
    cell = "%%time\n  def predict(größen):\n      return größen.argmax(axis=0)"
    code = Code(Source("a.ipynb", (Cell(REFERENCE, 1), Cell(cell, 3))))
    (suspect,) = lost(marked_with(softmax, code))["predict"].suspects
    assert (suspect.cell, suspect.line, suspect.function) == (3, 3, "predict")
    assert suspect.text[suspect.start : suspect.end] == "größen.argmax(axis=0)"


def test_a_line_in_another_file(softmax):
    main = f"{REFERENCE}\nfrom tools import best\ndef predict(scores):\n    return best(scores)"
    tools = Source("tools.py", (Cell("def best(s):\n    return s.argmin(axis=1)"),))
    code = Code(Source("answer.py", (Cell(main),)), (tools,))
    (suspect,) = lost(marked_with(softmax, code))["predict"].suspects
    assert (suspect.file, suspect.line) == ("tools.py", 2)


def test_only_instructors_see_the_mended_code(softmax):
    result = softmax.amended(WRONG_AXIS)
    assert "+     return scores.argmax(axis=1)" in lost(result)["predict"].suspects[0].diff
    assert "argmax(axis=1)" not in repr(for_student(result, "all"))


def test_equal_repairs_share_a_key(softmax):
    sources = (
        WRONG_AXIS,
        WRONG_AXIS.replace("scores", "s"),
        WRONG_AXIS.replace("max(axis=0", "min(axis=1"),
    )
    first, renamed, other = (lost(softmax.amended(each))["predict"].repair for each in sources)
    assert first == renamed != other


def test_the_search_changes_nothing_else_even_when_it_breaks(softmax, monkeypatch):
    code = Code.of_script("answer.py", REFERENCE + WRONG_AXIS)
    without, found = marked_with(softmax, code, lines=False), marked_with(softmax, code)
    monkeypatch.setattr(Search, "run", lambda *args: 1 / 0)
    assert marked_with(softmax, code) == without != found
    predict = lost(found)["predict"]
    assert predict.status is Status.FAILED
    predict.suspects, predict.repair = [], None
    assert found == without


def test_edited_code_meets_no_scored_case(softmax, monkeypatch):
    sent, send = [], Supervisor._send
    monkeypatch.setattr(Supervisor, "_send", lambda self, it: (sent.append(it), send(self, it)))
    softmax.amended(WRONG_AXIS)
    edited = [it for it in sent if isinstance(it, m.Run) and (it.trial or it.load.patch)]
    calls = {call for it in edited for call in it.calls}
    assert calls and calls <= set(softmax.job.plan.unscored["predict"].calls)


def test_a_run_with_lines_does_not_reuse_one_without(tmp_path):
    (tmp_path / "class").mkdir()
    (tmp_path / "class/ada.py").write_text(REFERENCE + WRONG_AXIS)
    args = "softmax", tmp_path / "class", "--class", "--out", tmp_path / "out"

    def lines(*options):
        exercises = graded(*args, *options)["ada"]["exercises"]
        return [suspect["text"] for each in exercises for suspect in each.get("suspects", ())]

    assert lines("--no-lines") == []
    assert lines() == ["    return scores.argmax(axis=0)"]


def test_wrong_values_get_no_advice_on_their_type(softmax):
    _, failed = amended(softmax, "def predict(scores):\n    return np.sin(scores).prod(axis=1)")
    assert "astype" not in (failed["predict"].diagnosis or "")
