"""A small course with questions, and a class that answers them in many ways."""

import json
import re
import subprocess
from contextlib import contextmanager

from grader.data.results.outline import Question
from tests.intake.downloads import download
from tests.support.grading import GRADE, grade, write

WHY = Question(
    "why",
    r"Why does subtracting $m = \max_k z_k$ leave $\operatorname{softmax}(z)$ unchanged?",
    3,
    {"The factor cancels": 2, "Names the overflow": 1, "A slip in the algebra": -0.5},
)
PLOT = Question("plot", "Plot the loss.", 1, answer="code")
PROOF = Question("proof", "Prove that the loss is convex.", 2, answer="file")
CHECKS = f"""
from grader.author import Assignment

assignment = Assignment("Shifts and scales")
assignment.exercise("shift", lambda d: (d.floats(d.size("N")),), points=4)
assignment.question("why", {WHY.prompt!r}, points=3, rubric={WHY.rubric})
assignment.question("plot", {PLOT.prompt!r}, answer="code")
assignment.question("proof", {PROOF.prompt!r}, points=2, answer="file")
"""
RIGHT = (
    'import numpy as np\n\n\ndef shift(z):\n    """Less its maximum."""\n    return z - z.max()\n'
)
WRONG = RIGHT.replace("z.max", "z.min")
DERIVATION = r"""The factor $e^{-m}$ **cancels**:

$$\begin{aligned} p_i &= \frac{e^{z_i - m}}{\sum_k e^{z_k - m}} \\
&= \frac{e^{z_i}}{\sum_k e^{z_k}} \end{aligned}$$

and since $z_i - m \le 0$, `np.exp` cannot overflow."""
SCRIPT = "<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"
SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="240" height="120" '
    "onload=\"document.title='ran'\"><script>document.title='ran'</script>"
    '<path d="M10 10 Q40 110 230 110" fill="none" stroke="steelblue" stroke-width="3"/></svg>'
)
PDF = (
    b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
    b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
    b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 100]/Contents 4 0 R>>endobj\n"
    b"4 0 obj<</Length 26>>stream\n20 80 m 100 20 l 180 80 l S\nendstream endobj\n"
    b"trailer<</Root 1 0 R>>"
)
NAMES = {"501": "Ann Lee", "502": "Bo Lind", "503": "Cy Okoro", "504": "Di Novak", "505": "Ed Roy"}


def notebook_of(*cells):
    """Each cell is its kind and text, and then any outputs by media type."""
    made = [
        {"cell_type": kind, "metadata": {}, "source": text}
        | ({"outputs": list(map(_output, outputs)), "execution_count": 1} if kind == "code" else {})
        for kind, text, *outputs in cells
    ]
    return json.dumps({"cells": made, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def _output(data):
    return {"output_type": "display_data", "metadata": {}, "data": data}


def answered(code, why=None, *outputs):
    first, second = WHY.cells(30), PLOT.cells(10)
    if why:
        first[1] = ("markdown", why)
    if outputs:
        second[1] = ("code", "plt.plot(losses)", *outputs)
    return notebook_of(("code", code), *first, *second, *PROOF.cells(20))


def students():
    hostile = f"{SCRIPT}\n\n[link](javascript:alert(1)) $\\text{{{SCRIPT}}}$ ![](//127.0.0.1:9/a)"
    outputs = {"text/html": f"<b>A table</b>{SCRIPT}"}, {"image/svg+xml": SVG}
    return {
        "501": {"hw.ipynb": answered(RIGHT, DERIVATION, {"image/svg+xml": SVG}), "proof.pdf": PDF},
        "502": {"hw.ipynb": answered(WRONG, "It cancels.")},
        "503": {"hw.ipynb": answered(WRONG.replace("z", "x"), "It cancels.  \n")},
        "504": {"hw.ipynb": answered(RIGHT)},
        "505": {
            "hw.ipynb": answered(f"{RIGHT}# {SCRIPT}", hostile, *outputs),
            "<img src=x onerror=alert(1)>.svg": SVG,
            "page.html": SCRIPT,
        },
    }


def grade_sample(root):
    """Leaves course/, download.zip and out/ in `root`."""
    write(
        root, {"course/assignments/hw/checks.py": CHECKS, "course/solutions/hw/reference.py": RIGHT}
    )
    roster = "".join(f"{id},{name}\n" for id, name in {**NAMES, "506": "Flo Weber"}.items())
    write(root, {"roster.csv": f"student,name\n{roster}"})
    download("canvas", students(), root / "download.zip", names=NAMES)
    return run(root, "download.zip", "--roster", "roster.csv")


def run(root, *arguments):
    return grade(
        "run", "hw", *arguments, "--course", "course", "--out", "out", "--jobs", 1, cwd=root
    )


@contextmanager
def serving(folder, *options):
    """The real command. Gives its address and its process."""
    command = [*GRADE, "review", folder, "--no-browser", "--as", "Tess", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http\S+", process.stdout.readline())[0], process
        finally:
            process.terminate()
            process.communicate(timeout=60)
