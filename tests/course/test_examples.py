"""Worked examples run as they are printed, and tell the known mistakes from a right answer."""

import ast
import copy
import re
import textwrap

import numpy as np
import pytest

from grader.authoring.release.examples import worked_examples
from grader.authoring.release.stubs import Stubs
from grader.data.values.compare import agrees, close
from grader.data.values.outputs import as_result
from grader.exercises.cases.seeded import draw_cases
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from tests.support.grading import write

each_assignment = pytest.mark.parametrize("name", Course.find().names)


def calls_and_results(text):
    """Each piece of code, with the value that the comment under it promises."""
    for code, comment in re.findall(r"((?:^[^#\n].*\n)+)((?:^#.*\n?)+)", text, re.MULTILINE):
        yield code, eval(re.sub(r"#( gives( about)?)?", "", comment), {"inf": np.inf})


def paste(code, namespace):
    """Runs it as a notebook's cell, whose last line is its value."""
    *first, last = ast.parse(code).body
    exec(ast.unparse(ast.Module(first, [])), namespace)
    return eval(ast.unparse(last), namespace)


@each_assignment
def test_each_example_in_the_stub_runs_as_printed(name):
    loaded = LoadedAssignment(Course.find().folders(name))
    stubs, namespace = {}, {}
    exec(Stubs(loaded).module(), stubs)
    exec(loaded.source("reference"), namespace)
    for exercise in loaded.assignment.exercises.values():
        text = textwrap.dedent(stubs[exercise.name].__doc__.partition("Example:\n")[2])
        printed = list(calls_and_results(text))
        assert len(printed) == len(exercise.examples), exercise.name
        for (code, promised), example in zip(printed, exercise.examples):
            close(paste(code, namespace), promised, tol=example.tolerance)


def outcome(function, args):
    try:
        return as_result(function(*copy.deepcopy(args)))
    except Exception:
        return None


def times(factor, result):
    if isinstance(result, dict):
        return {key: times(factor, part) for key, part in result.items()}
    if isinstance(result, tuple):
        return tuple(times(factor, part) for part in result)
    return factor * result if isinstance(result, np.ndarray | np.generic) else result


def unnoticed(loaded, exercise):
    """The mistakes that show on most ordinary inputs, and yet give every example's value.

    Each is also tried with a stray half, two or minus, which could cancel it in one example.
    """
    right = loaded.reference(exercise.name, "")
    ordinary = [case.args for case in draw_cases(exercise.inputs, "ordinary", 12, 0)]
    expected = [outcome(right, args) for args in ordinary]
    recording = {"np": np, exercise.name: lambda **named: list(named.values())}
    examples = [
        (paste(code, recording), as_result(promised))
        for code, promised in calls_and_results(worked_examples(loaded, exercise))
    ]
    for made in loaded.mistakes:
        if made.exercise != exercise.name or made.minor:
            continue
        results = [(outcome(made.function, args), promised) for args, promised in examples]
        for factor in (1, 0.5, 2, -1):
            # A student who compares by eye sees about three digits.
            if all(agrees(times(factor, got), promised, 2e-3) for got, promised in results):
                usual = [times(factor, outcome(made.function, args)) for args in ordinary]
                if sum(agrees(*pair, 1e-4) for pair in zip(usual, expected)) < len(usual) / 2:
                    yield f"{exercise.name}: {made.name}*{factor}"


@each_assignment
@pytest.mark.filterwarnings("ignore")
def test_a_mistake_that_shows_on_ordinary_inputs_fails_an_example(name):
    loaded = LoadedAssignment(Course.find().folders(name))
    # Where many answers are right, as with random ones, no one value can be promised.
    exercises = [
        each
        for each in loaded.assignment.exercises.values()
        if each.is_unique and each.form.is_drawn
    ]
    assert [found for each in exercises for found in unnoticed(loaded, each)] == []


def test_steps_formulas_and_other_dtypes_can_be_pasted(tmp_path):
    reference = """
        import numpy as np

        class Scaler:
            "Scales."
            def __init__(self, f, limit):
                self.f, self.limit = f, limit
            def fit(self, x):
                self.size = min(self.f(x).max(), self.limit) * x.itemsize
            def apply(self, x):
                return x / self.size
    """
    checks = """
        import numpy as np
        from grader.author import Assignment, formula, step

        def inputs(d):
            x = d.floats(3)
            return formula("lambda x: x"), 9.0, step("fit", x.astype("f4")), step("apply", x)

        assignment = Assignment("Scaling")
        assignment.exercise("Scaler", inputs).example(
            formula("lambda x: a * x", a=np.array([1, 2])), np.inf,
            step("fit", [1, 2]), step("size"), step("apply", [8]),
            gives=(None, 16, [0.5]),
        )
    """
    write(tmp_path, {"solutions/a/reference.py": reference, "assignments/a/checks.py": checks})
    loaded, namespace = LoadedAssignment(Course.find(tmp_path).folders("a")), {}
    exec(loaded.source("reference"), namespace)
    printed = calls_and_results(worked_examples(loaded, loaded.assignment.exercises["Scaler"]))
    assert [(paste(code, namespace), value) for code, value in printed] == [(16, 16), (0.5, [0.5])]
