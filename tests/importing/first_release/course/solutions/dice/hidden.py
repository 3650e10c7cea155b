"""The hidden tests."""

from .checks import assignment

exercise = assignment.tested["q1"]
exercise.test("face", shows="5", points=1, reads=["face"])
