"""A small course with its own pytest files, and the commands that import and grade it."""

from tests.support import grading
from tests.support.grading import write

SOLVED = """
import numpy as np

def cube(x):
    return x**3

def mean_square(x):
    total = np.sum(x * x)
    return total / len(x)

class Scale:
    def __init__(self, by):
        self.by = by

    def __call__(self, x):
        return self.by * x
"""
STARTER = """
import numpy as np

def cube(x):
    raise NotImplementedError

def mean_square(x):
    raise NotImplementedError

class Scale:
    pass
"""
TESTS = {
    "tests/conftest.py": """
        import numpy as np, pytest

        @pytest.fixture
        def row():
            return np.array([1.0, 2.0, 4.0])
        """,
    "tests/helpers.py": """
        def same(one, two):
            assert abs(one - two) < 1e-9
        """,
    "tests/test_ops.py": """
        import unittest
        import numpy as np, pytest
        import helpers
        from ops import *

        def test_cube():
            assert cube(2) == 8

        @pytest.mark.parametrize("shift", [0, 1, 5])
        def test_mean_square(row, shift):
            assert np.allclose(mean_square(row + shift), np.mean((row + shift) ** 2))

        class TestScale(unittest.TestCase):
            def test_scale(self):
                self.assertEqual(Scale(2)(3), 6)

            def test_scale_rows(self):
                np.testing.assert_allclose(Scale(2)(np.ones(2)), [2, 2])

            def test_scale_near(self):
                helpers.same(Scale(0.5)(3), 1.5)
        """,
}
SECRET = {
    "tests/test_more.py": """
        from ops import mean_square
        import numpy as np

        def test_seventies():
            assert mean_square(np.array([7771.0, 7771.0])) == 7771**2
        """
}


def grade(*words, cwd, status=0):
    done = grading.grade(*words, cwd=cwd, status=status)
    return done.stdout + done.stderr * bool(status)


def imported(root, solved, given, *options, status=0):
    """What the import of `hw` says."""
    write(root / "source", solved)
    write(root / "starter", given)
    if not (root / "course").exists():
        grade("init", "course", "--empty", cwd=root)
    words = ["source", "--starter", "starter", "--name", "hw", "--course", "course", *options]
    return grade("import", *words, cwd=root, status=status)


def graded(root, students, *options):
    """By student, their result. A text stands for the file ops.py."""
    for name, work in students.items():
        write(root / "class" / name, {"ops.py": work} if isinstance(work, str) else work)
    paths = [f"class/{name}" for name in students]
    results = grading.graded("hw", *paths, "--single", "--course", "course", *options, cwd=root)
    for result in results.values():
        result["by_name"] = {each["name"]: each for each in result["exercises"]}
        result["held"] = " ".join(each.get("held", "") for each in result["exercises"]).strip()
    return results


def all_text(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".whl")
    return "\n".join(path.read_bytes().decode(errors="replace") for path in files)
