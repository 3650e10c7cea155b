"""JAX, through the command: its threads must not start in the process that runs the tests."""

from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.grading import graded, write

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not find_spec("jax"), reason="needs JAX")]

COURSE = Path(__file__).with_name("course")
REFERENCE = (COURSE / "solutions/arrays/reference.py").read_text()


def test_a_class_is_graded_on_several_cores(tmp_path):
    answers = {
        "right.py": f"{REFERENCE}\nimport jax\nmse_grad = jax.jit(jax.grad(mse))",
        "summed.py": REFERENCE.replace(" / len(y)", ""),
    }
    results = graded(
        "arrays", write(tmp_path, answers), "--course", COURSE, "--jobs", 2, "--no-lines"
    )
    assert results["right"]["score"] == 100
    assert "N times too large" in results["summed"]["exercises"][1]["diagnosis"]
