"""The public tests and the questions, imported from Otter."""

from grader.author import NotebookAssignment

assignment = NotebookAssignment(
    "dice",
    each_cell="__import__(\"numpy\").random.seed(7); __import__(\"random\").seed(7)",
    cpu=10,
    memory=2048,
)

exercise = assignment.tests("q1", points=2)
exercise.test("faces", shows="[1,\n 2,\n 3]", points=1, reads=["faces"])
