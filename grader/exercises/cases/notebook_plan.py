"""The plan of an assignment whose tests are a notebook's own. Nothing is drawn but a seed."""

from grader.data.values.arguments import encode
from grader.data.values.outputs import Outputs
from grader.errors import AuthorError
from grader.exercises.cases.plan import ExercisePlan, Probes
from grader.exercises.checks.authored import Replayed
from grader.exercises.course.notebook_tests import NotebookAssignment


def notebook_plan(
    assignment: NotebookAssignment, seed: int, public: bool
) -> dict[str, ExercisePlan]:
    """Its checks only name the tests, which `NotebookRun` takes from the assignment."""
    plans = {}
    for name in assignment.exercises:
        exercise = assignment.tested[name]
        if not (exercise.tests or public):
            raise AuthorError(f"{exercise.origin}: {name} has no test, so it cannot fail.")
        plan = ExercisePlan(
            (name,), [], encode([]), seed % 2**31, [], [], 0, Outputs(), [], Probes([], [], {}), []
        )
        plan.checks = [Replayed(test.name, test.title, "sanity", []) for test in exercise.tests]
        plan.is_value = True  # there is no function to call by this name
        plans[name] = plan
    return plans
