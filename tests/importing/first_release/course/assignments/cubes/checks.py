"""The public tests and the questions, imported from nbgrader."""

from grader.author import NotebookAssignment

assignment = NotebookAssignment("Cubes", cpu=10, memory=2048)

exercise = assignment.tests("cell_3c6235b56fcd687c", points=3, before="Say in one sentence why the")
exercise.given(
    """
    import numpy as np
    from helpers import near
    sizes = np.loadtxt('sizes.txt')
    """,
)
exercise.test("assert cubes(3) == [0, 1, 8]", reads=["cubes"])

exercise = assignment.tests("empty", points=1, before="Say in one sentence why the")
exercise.test("assert cubes(0) == []", reads=["cubes"])

assignment.question(
    "cell_77aa01b2c3d4e5f6",
    "Say in one sentence why the first cube is zero.",
    points=1,
    after="Say in one sentence why the first cube is zero.",
    until="That is the end of this notebook.",
    placeholder="YOUR ANSWER HERE",
)
