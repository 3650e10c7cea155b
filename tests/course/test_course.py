"""What holds for every bundled assignment."""

import ast
import textwrap

import pytest

from grader.authoring.audit.answers import Answers
from grader.authoring.release.handout import generated_files
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from tests.support.grading import REPO, grade

NAMES = Course.find().names
each_assignment = pytest.mark.parametrize("name", NAMES)


def test_the_course_is_whole():
    counts = {
        name: len(LoadedAssignment(Course.find().folders(name)).assignment.exercises)
        for name in NAMES
    }
    assert len(counts) == 7 and sum(counts.values()) == 91


@each_assignment
def test_stubs_and_notebooks_are_up_to_date(name):
    loaded = LoadedAssignment(Course.find().folders(name))
    for file, text in generated_files(loaded).items():
        assert (loaded.folders.public / file).read_text() == text, f"run `grade build {name}`"


@each_assignment
def test_every_exercise_has_its_parts(name):
    loaded = LoadedAssignment(Course.find().folders(name))
    handout = (loaded.folders.public / "handout.md").read_text()
    parts = [*loaded.assignment.exercises.values(), *loaded.assignment.questions.values()]
    assert sum(part.points for part in parts) == 100
    assert "**Worked derivation" in handout
    assert len(Answers(loaded).right) >= 3
    for exercise in loaded.assignment.exercises.values():
        contract = loaded.reference(exercise.name, "").__doc__
        assert 2 <= len(exercise.hints) <= 3, exercise.name
        assert f"<!-- exercise: {exercise.name} -->" in handout
        if (
            not exercise.form.is_drawn
        ):  # any method will do, so it has no one value and no known mistakes
            continue
        assert exercise.examples or "xample" in contract, exercise.name
        assert sum(made.exercise == exercise.name for made in loaded.mistakes) >= 2, exercise.name
        assert exercise.gradients or not exercise.name.endswith("_grad"), exercise.name


@each_assignment
@pytest.mark.slow
def test_a_short_audit_finds_nothing(name):
    shown = grade("audit", name, "--quick").stdout
    assert shown.endswith("No findings.\n") and "passes every public check" not in shown


NUDGE = """
def {name}(*args):
    result = right(*args)
    holder = [list(result) if isinstance(result, tuple) else result]
    parent, key = holder, 0
    for step in {path}:
        parent, key = parent[key], step
    nudged = np.array(parent[key], dtype=float)
    nudged.flat[{element}] *= 1.0001
    parent[key] = nudged
    return holder[0]
"""


@each_assignment
@pytest.mark.slow
def test_a_gradient_off_by_a_ten_thousandth_in_one_element_is_caught(grader_for, name):
    from grader.data.values.compare import leaves
    from grader.data.values.outputs import OutputReader

    grader = grader_for(name)
    for exercise in grader.loaded.assignment.exercises.values():
        if not exercise.gradients:
            continue
        first = OutputReader(grader.job.plan.exercises[exercise.name].expected)[0]
        for path, _ in leaves(first):
            steps = ast.literal_eval(path.replace("][", ", ") or "[]")
            for element in (0, -1):  # the first is the bias, where there is one
                source = NUDGE.format(name=exercise.name, path=steps, element=element)
                result = grader.alone(exercise.name, source)
                assert result.status == "failed", (exercise.name, path, element)
                assert result.score <= result.max_score / 2


@each_assignment
def test_a_hard_coded_default_is_caught(grader_for, name):
    from grader.data.values.arguments import decode

    grader = grader_for(name)
    for exercise, plan in grader.job.plan.exercises.items():
        defaults = decode(plan.defaults)
        for place, value in enumerate(defaults, len(plan.parameters) - len(defaults)):
            fixed = f"right(*(({value}) if n == {place} else arg for n, arg in enumerate(args)))"
            result = grader.alone(exercise, f"def {exercise}(*args): return {fixed}")
            assert result.status == "failed", (exercise, plan.parameters[place])


@each_assignment
def test_answers_written_from_the_stubs_alone_get_full_marks(grader_for, name):
    source = (REPO / "tests/course/from_stubs" / f"{name}.py").read_text()
    grader = grader_for(name)
    assert grader.mark(source).score == sum(grader.loaded.assignment.points.values())


def test_the_challenge_gives_ridge_only_part_of_its_marks(grader_for):
    source = """
        def fit_and_predict(X, y, X_new):
            theta = elastic_net_fit(X, y, 0.2, 0.0, 30)
            return theta[0] + X_new @ theta[1:]
    """
    grader = grader_for("generalization")
    result = grader.mark(grader.reference + textwrap.dedent(source), ("fit_and_predict",))
    assert 0 < result.exercises[0].score < 0.8 * result.exercises[0].max_score
