"""The hidden tests."""

from .checks import assignment

exercise = assignment.tested["cell_3c6235b56fcd687c"]
exercise.test("assert near(cubes(int(sizes[1]))[-1], 729)", reads=["cubes"])
