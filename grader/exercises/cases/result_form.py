"""Works out what form an exercise's results must have, beyond their values."""

from grader.data.values.adapters import is_table
from grader.data.values.arguments import parts_of
from grader.data.values.outputs import outputs_of
from grader.exercises.cases.recorder import Recorder
from grader.exercises.cases.seeded import Drawn
from grader.exercises.checks.check_plan import Case
from grader.exercises.checks.conduct import ResultForm
from grader.exercises.course.exercise import Exercise


def result_form(recorder: Recorder, dense: list[Drawn], exercise: Exercise) -> ResultForm:
    """`dense` are the first calls that the recorder made."""
    first = recorder.raw_result(dense[0].args)
    copied = outputs_of(first)
    outputs = {place: outputs_of(recorder.raw_result(dense[place].args)) for place in range(1, 25)}
    cases = [Case([place], False, expected=outputs[place]) for place in range(4, 25, 10)]
    reused = outputs_of(first) != copied
    has_tables = any(map(is_table, parts_of([first, dense[0].args]))) and not exercise.validator
    title = "Returns a new result, of the stated shape and type."
    return ResultForm("result_form", title, "edge", cases * exercise.integers, reused, has_tables)
