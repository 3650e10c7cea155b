"""A PyTorch class, gradescope-utils with the same checks, and a small JAX class.

Half of the answers are right. The peer starts Python anew for each student, so its time grows
with the class, and it is timed on a sample. It skips the property check and the forbidden calls.
"""

import json
import pickle
import random
import shutil
import sys
from pathlib import Path

from grader.data.values.arguments import Step, decode
from grader.data.values.outputs import OutputReader
from grader.exercises.checks.results import Comparison
from tests.benchmarks.timing import full_marks, ours, timed
from tests.benchmarks.workload import with_branches
from tests.support.grading import Grader

COURSE = Path(__file__).parents[1] / "libraries/course"
# Each is a text of the reference, and another in its place.
REWORDINGS = [
    ("e / e.sum(dim=-1, keepdim=True)", "e * e.sum(-1, keepdim=True).reciprocal()"),
    ("z.exp().sum(dim=1).log()", "torch.logsumexp(z, 1)"),
    ("/ torch.sqrt(variance + self.eps)", "* torch.rsqrt(variance + self.eps)"),
    ("q @ k.T", "torch.einsum('ih,jh->ij', q, k)"),
    ("(s + x * s * (1 - s))", "s * (1 + x * (1 - s))"),
    ('p -= group["lr"] * v', 'p.add_(v, alpha=-group["lr"])'),
]
MISTAKES = [
    ("x.max(dim=-1, keepdim=True).values", "0"),
    ("y]).mean()", "y]).sum()"),
    (" + self.bias", ""),
    (" / q.shape[1] ** 0.5", ""),
    ("return dout * ", "return "),
    (' * group["beta"]', ""),
]
PEER = """
import pickle, runpy, sys, unittest
import numpy as np, torch
from gradescope_utils.autograder_utils.decorators import weight
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

def perform(target, args, steps):
    if not steps:
        return target(*args)
    it = target if issubclass(target, torch.autograd.Function) else target(*args)
    results = []
    for name, given in steps:
        result = None
        if name == "load_state_dict":
            it.load_state_dict(*given)
        elif name == "step":
            for p, gradient in zip(args[0], given):
                p.grad = gradient
            it.step()
            result = tuple(p.detach().clone() for p in args[0])
        elif name == "backward":
            out.backward(*given)
            named = it.named_parameters() if isinstance(it, torch.nn.Module) else ()
            result = {"input": x.grad, **{key: p.grad for key, p in named}}
        else:
            x = given[0].requires_grad_()
            result = out = getattr(it, name)(x)
        results.append(result)
    return tuple(results)

def compare(got, due, tolerance):
    if isinstance(due, (tuple, dict)):
        for key in due if isinstance(due, dict) else range(len(due)):
            compare(got[key], due[key], tolerance)
    elif due is not None:
        got = got.detach().numpy()
        assert got.shape == due.shape
        assert np.abs(got - due).max() <= tolerance * max(np.abs(due).max(), 0.01)

def run_check(name, cases, tolerance):
    for args, steps, expected, quick in cases:
        if quick or name in sys.argv[3:]:
            compare(perform(answer[name], args, steps), expected, tolerance)

answer = runpy.run_path(sys.argv[1])
with open("checks.pickle", "rb") as file:
    checks = pickle.load(file)
tests = {
    f"test_{n}": weight(1)(lambda self, check=check: run_check(*check))
    for n, check in enumerate(checks)
}
suite = unittest.defaultTestLoader.loadTestsFromTestCase(type("T", (unittest.TestCase,), tests))
with open(sys.argv[2], "w") as results:
    JSONTestRunner(stream=results).run(suite)
"""


def write_class(folder, students):
    reference = (COURSE / "solutions/layers/reference.py").read_text()
    stream = random.Random(0)
    folder.mkdir()
    for number in range(students):
        text = f"# {number}\n{reference}"
        edits = stream.sample(MISTAKES, number % 2) + stream.sample(REWORDINGS, 3)
        for old, new in edits:
            text = text.replace(old, new)
        (folder / f"s{number:03}.py").write_text(text)
    return sorted(folder.iterdir())


def write_checks(path):
    checks = []
    for name, plan in Grader("layers", COURSE).job.plan.exercises.items():
        expected = OutputReader(plan.expected)
        for check in (check for check in plan.checks if isinstance(check, Comparison)):
            cases = []
            for place, quick in ((case.calls[0], case.quick) for case in check.cases):
                args = decode(plan.calls[place])
                steps = [
                    (arg.name, [dict(a) if isinstance(a, dict) else a for a in arg.args])
                    for arg in args
                    if isinstance(arg, Step)
                ]
                cases.append((args[: len(args) - len(steps)], steps, expected[place], quick))
            checks.append((name, cases, check.tolerance))
    path.write_bytes(pickle.dumps(checks))
    return [name for name, _, _ in checks]


def time_peer(work, files, peers):
    """With this environment's PyTorch. Returns the timing, and who got full marks."""
    library = work / "library"
    shutil.copytree(next(peers.glob("lib/*/*/gradescope_utils")), library / "gradescope_utils")
    names = write_checks(work / "checks.pickle")
    (work / "run.py").write_text(PEER)
    python = ["env", f"PYTHONPATH={library}", "OMP_NUM_THREADS=1", sys.executable, "run.py"]
    commands = [[*python, f, f"{f.stem}.json", *with_branches(f, set(names))] for f in files]
    timing = timed(*commands, cwd=work)
    scores = {f.stem: json.loads((work / f"{f.stem}.json").read_text())["score"] for f in files}
    return timing, {name for name, score in scores.items() if score == len(names)}


def time_jax(work, students):
    reference = (COURSE / "solutions/arrays/reference.py").read_text()
    (work / "jax").mkdir()
    for number in range(students):
        (work / f"jax/s{number}.py").write_text(f"# {number}\n{reference}")
    run = ["run", "arrays", "--course", COURSE]
    ours(*run, work / "jax/s0.py")
    timing = ours(*run, work / "jax", "--out", work / "jax-out")
    assert len(full_marks(work / "jax-out")) == students
    return timing
