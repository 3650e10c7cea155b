"""A class of distinct submissions, and our own checks in a form that any peer can run."""

import ast
import json
import pickle
import random
from functools import cached_property
from pathlib import Path

import numpy as np
from nbformat.v4 import new_code_cell

from grader.authoring.audit.answers import Answers
from grader.authoring.audit.simulate import as_notebook
from grader.data.source.code import Code
from grader.data.values.arguments import decode, invoke
from grader.data.values.compare import agrees
from grader.data.values.outputs import OutputReader, as_result
from grader.exercises.cases.cache import plan_for
from grader.exercises.cases.recorder import Recorder
from grader.exercises.cases.seeded import Drawn
from grader.exercises.checks.authored import Live
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.worker.runtime.program import Program

EXPERIMENT = [
    "%matplotlib inline\nimport numpy as np\nimport matplotlib.pyplot as plt\nimport pandas as pd",
    "train = pd.read_csv('/content/drive/train.csv')\nimages = np.load('images.npy')\ntrain.head()",
    "rng = np.random.default_rng(0)\ny = rng.integers(10, size=1000)\n"
    "X = rng.normal(size=(10, 100))[y] + rng.normal(size=(1000, 100))",
    "W, losses = np.zeros((100, 10)), []\nfor step in range(2000):\n"
    "    loss, dW = linear_softmax_loss(W, X, y, 0.01)\n    W -= 0.1 * dW\n"
    "    losses.append(loss)\n    if step % 100 == 0:\n        print(step, loss)",
    "plt.plot(losses)\nprint((predict(X @ W) == y).mean())",
]


class Workload:
    def __init__(self, assignment="softmax", seed=0):
        self.name = assignment
        self.loaded = LoadedAssignment(Course.find().folders(assignment))
        self._answers = Answers(self.loaded)
        self._seed = seed

    @cached_property
    def plan(self):
        return plan_for(self.loaded, 0)

    def sources(self, count):
        """Each right style in turn. Every second one has one or two known mistakes."""
        chance, styles = random.Random(self._seed), list(self._answers.right.values())
        for number in range(count):
            source = styles[number % len(styles)]
            if number % 2:
                drawn = chance.sample(self.loaded.mistakes, chance.choice([1, 2]))
                source = self._answers.with_mistakes(
                    source, {m.exercise: m for m in drawn}.values()
                )
            yield f"s{number:05}", f"{source}\n\nSTUDENT = {number}\n"

    def write(self, folder, count, notebooks=False, output_bytes=0):
        folder.mkdir(parents=True)
        for student, source in self.sources(count):
            if notebooks:
                book = json.loads(as_notebook(source))
                image = {"image/png": "A" * output_bytes}
                if output_bytes:
                    output = {"output_type": "display_data", "data": image, "metadata": {}}
                    book["cells"][-1]["outputs"] = [output]
                (folder / f"{student}.ipynb").write_text(json.dumps(book))
            else:
                (folder / f"{student}.py").write_text(source)
        return folder

    def add_runaways(self, folder, looping=6, sleeping=2):
        """Makes every exercise of some students call a helper that never returns."""
        bodies = ["n = 0\n    while n >= 0:\n        n += 1"] * looping
        bodies += ["time.sleep(1000)"] * sleeping
        files = random.Random(self._seed).sample(sorted(folder.iterdir()), len(bodies))
        for file, body in zip(files, bodies):
            tree = ast.parse(file.read_text())
            for node in tree.body:
                if getattr(node, "name", "") in self.plan.exercises:
                    node.body[:0] = ast.parse("stuck()").body
            file.write_text(f"import time\ndef stuck():\n    {body}\n{ast.unparse(tree)}\n")
        return folder

    def write_experiments(self, folder, count):
        """`softmax` notebooks as students keep them, with data, plots and training."""
        folder.mkdir(parents=True)
        for student, source in self.sources(count):
            book = json.loads(as_notebook(source))
            book["cells"] += [new_code_cell(cell) for cell in EXPERIMENT]
            (folder / f"{student}.ipynb").write_text(json.dumps(book))
        return folder

    def write_checks(self, path):
        """Our calls with their expected values ready made, so that a peer only compares.

        Calls on which right answers differ, such as on a kink, are left out.
        """
        checks, styles = {}, [_defined_by(source) for source in self._answers.right.values()]
        for name, plan in self.plan.exercises.items():
            expected = OutputReader(plan.expected)
            with np.errstate(all="ignore"):
                open_to_choice = {
                    place
                    for place, call in enumerate(plan.calls)
                    for style in styles
                    if not agrees(as_result(invoke(style[name], decode(call))), expected[place])
                }
            for check in plan.checks:
                cases = [
                    (decode(plan.calls[p]), expected[p], case.quick)
                    for case in check.cases
                    for p in case.calls
                    if p not in open_to_choice
                ]
                if isinstance(check, Live):
                    cases = [(*call, True) for call in self._fed_back(name, check)]
                if cases:
                    checks[name, check.name] = cases
        Path(path).write_bytes(pickle.dumps(checks))
        return list(checks)

    def _fed_back(self, name, check):
        """The calls of a check such as descent, as they go with the reference."""
        recorder = Recorder(self.loaded, self.loaded.assignment.exercises[name])
        authored = next(
            c for c in self.loaded.assignment.exercises[name].checks if c.name == check.name
        )
        for case in check.cases:
            recorder.check(authored, Drawn(decode(case.inputs), {}), False, live=False)
        return [(decode(each.call), each.result) for each in recorder.recorded]


def with_branches(file, names):
    """The exercises for which we give this answer all cases, and not only the quick ones."""
    program = Program(Code.of_script(file.name, file.read_text()), {"numpy"}, file.parent)
    return [name for name in names if program.outline((name,)).has_branches]


def _defined_by(source):
    space = {}
    exec(source, space)
    return space
