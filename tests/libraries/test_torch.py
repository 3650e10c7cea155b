"""Functions, modules, autograd functions and optimizers, graded in the sandbox."""

import pytest

from grader.data.values.arguments import decode
from grader.data.values.compare import agrees
from grader.data.values.literal import call_as_code, modules_for
from grader.data.values.outputs import OutputReader, as_result
from grader.worker.isolation.verify import protections

pytestmark = pytest.mark.slow

torch = pytest.importorskip("torch")

ASSIGNMENT = "layers"
RIGHT = {
    "softmax": "def softmax(x): return (x - x.logsumexp(-1, keepdim=True)).exp().numpy()",
    "cross_entropy": """
        @torch.compile
        def cross_entropy(s, y):
            return (s.logsumexp(1) - s.gather(1, y[:, None])[:, 0]).mean().item()
    """,
    "LayerNorm": """
        class LayerNorm(nn.Module):
            def __init__(self, D, eps=1e-5):
                super().__init__()
                self.beta, self.gamma = (nn.Parameter(f(1, D)) for f in (torch.zeros, torch.ones))
                self.eps = eps
            def forward(self, x):
                x = nn.functional.layer_norm(x, x.shape[-1:], eps=self.eps)
                return x * self.gamma + self.beta
    """,
    "Attention": """
        class Attention(nn.Module):
            def __init__(self, D, H, bias=True):
                super().__init__()
                self.W_v, self.W_k, self.W_q = (nn.Parameter(torch.randn(D, H)) for _ in "vkq")
                self.bv, self.bk, self.bq = (bias and nn.Parameter(torch.randn(H)) for _ in "vkq")
            def forward(self, x):
                q, k, v = x @ self.W_q + self.bq, x @ self.W_k + self.bk, x @ self.W_v + self.bv
                return nn.functional.scaled_dot_product_attention(q, k, v)
    """,
    "Swish": """
        def backward(ctx, dout):
            (x,) = ctx.saved_tensors
            dout *= x.sigmoid() * (1 + x * (-x).sigmoid())
            return dout
        Swish.backward = staticmethod(backward)
    """,
    "Momentum": """
        class Momentum(torch.optim.SGD):
            def __init__(self, params, lr, beta=0.9):
                super().__init__(params, lr, beta)
    """,
}


def test_the_reference_scores_100_and_the_guards_hold(grader):
    assert grader.mark(grader.reference).score == 100
    assert all(protections(grader._judge._launcher).values())


@pytest.mark.parametrize("name", RIGHT)
def test_other_right_answers_pass(mark, name):
    result = mark(name, RIGHT[name])
    assert result.score == result.max_score


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("softmax", "dim=-1", "dim=0", "wrong axis"),
        ("softmax", "x.max(dim=-1, keepdim=True).values", "0", "far from 0"),
        ("cross_entropy", "y]).mean()", "y]).sum()", "N times too large"),
        ("cross_entropy", "z = scores - scores", "z = scores; z -= scores", "`scores` in place"),
        ("LayerNorm", "x.mean(dim=-1, keepdim=True)", "x.mean(-1, True).detach()", "['input']"),
        ("Swish", "return dout *", "return -dout *", "opposite sign"),
        ("Momentum", 'p -= group["lr"] * v', 'p = p - group["lr"] * v', ""),
    ],
)
def test_mistakes_lose_marks_and_are_named(grader, name, old, new, words):
    assert old in grader.reference
    (result,) = grader.mark(grader.reference.replace(old, new), (name,)).exercises
    assert result.score < result.max_score
    assert words in (result.diagnosis or "")


def test_parameters_with_unlike_names_are_matched_by_what_they_do(mark):
    code = """
        class Attention(nn.Module):
            def __init__(self, D, H, bias=True):
                super().__init__()
                self.a, self.b, self.c = (nn.Linear(D, H, bias) for _ in range(3))
            def forward(self, x):
                return softmax(self.c(x) @ self.a(x).T / self.a.out_features**0.5) @ self.b(x)
    """
    right, wrong = mark("Attention", code), mark("Attention", code.replace("0.5", "1"))
    assert right.score == right.max_score > wrong.score
    assert "took your a.weight for query.weight" in wrong.output


def test_a_missing_parameter_is_named(grader):
    code = grader.reference.replace("nn.Parameter(torch.zeros(D))", "torch.zeros(D)")
    (result,) = grader.mark(code, ("LayerNorm",)).exercises
    assert "no parameter to hold `bias`" in result.checks[0].message


def test_gradients_pass_through_an_answered_prerequisite(grader):
    code = grader.reference.replace("e / e.sum", "e * e.sum")
    softmax, attention = grader.mark(code, ("softmax", "Attention")).exercises
    assert softmax.score < softmax.max_score
    assert (attention.score, attention.followed_through) == (attention.max_score, ["softmax"])


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("softmax", "x.softmax(-1)"),
        ("softmax", "other(x, -1)"),
        ("softmax", "nn.Softmax(-1)(x)"),
        ("softmax", "torch.ops.aten._softmax.default(x, -1, False)"),
        ("cross_entropy", "nn.CrossEntropyLoss()(x, y)"),
        ("cross_entropy", "torch._C._nn.cross_entropy_loss(x, y)"),
    ],
)
def test_a_forbidden_function_is_refused_at_its_line(grader, name, call):
    imports = "import torch\nfrom torch import nn\nfrom torch.special import softmax as other"
    code = f"{imports}\ndef {name}(x, y=None):\n    return {call}"
    (result,) = grader.mark(code, (name,)).exercises
    assert result.score == 0
    assert f"{name}` is not allowed" in result.checks[0].message
    assert result.checks[0].location.line == 5


def test_other_exercises_may_use_it(grader):
    code = grader.reference.replace("return softmax(q", "return nn.Softmax(-1)(q")
    assert grader.mark(code).score == 100


def test_random_numbers_repeat(grader):
    code = "import torch\ndef softmax(x):\n    return torch.empty(x.shape).normal_()"
    first, second = (grader.mark(code, ("softmax",)).exercises[0] for _ in range(2))
    assert first.checks[1].counterexample.actual == second.checks[1].counterexample.actual


@pytest.mark.parametrize("name", RIGHT)
def test_a_pasted_call_gives_the_expected_result(grader, name):
    plan = grader.job.plan.exercises[name]
    code = call_as_code(name, decode(plan.calls[0]))
    given = eval(code, {name: grader.loaded.find(name), **modules_for(code)})
    expected = OutputReader(plan.expected)[0]
    if name in ("LayerNorm", "Attention", "Swish"):
        assert agrees(as_result(given[-1][0]), expected[-1]["input"], 1e-4)
        given, expected = given[-2], expected[-2]
    assert agrees(as_result(given), expected, 1e-4)
    assert torch.get_default_dtype() == torch.float32
