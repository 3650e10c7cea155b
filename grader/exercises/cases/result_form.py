"""Works out what form an exercise's results must have, beyond their values."""

import inspect
import re

from grader.data.values.outputs import OutputReader, outputs_of
from grader.exercises.cases.recorder import Recorder
from grader.exercises.cases.seeded import Drawn
from grader.exercises.checks.check_plan import Case
from grader.exercises.checks.conduct import ResultForm

_INTEGERS = re.compile(r"\b(ints?|int64|integers?|indices|index)\b", re.IGNORECASE)
_RETURNS = re.compile(r"\breturns?\b", re.IGNORECASE)


def result_form(recorder: Recorder, dense: list[Drawn]) -> ResultForm:
    """`dense` are the first calls that the recorder made."""
    first = recorder.raw_result(dense[0].args)
    copied = outputs_of(first)
    outputs = {place: outputs_of(recorder.raw_result(dense[place].args)) for place in range(1, 25)}
    cases = [Case([place], False, expected=outputs[place]) for place in range(4, 25, 10)]
    # Integers are required only where the stub asks for them. Masks and yes-or-no labels,
    # which hold 0 and 1 alone, serve as floats too.
    doc = inspect.getdoc(recorder.reference) or ""
    promise = doc.partition("\n")[0] + " " + _RETURNS.split(doc, maxsplit=1)[-1]
    readers = map(OutputReader, outputs.values())
    counts = any((reader.data[reader.integers(0)] > 1).any() for reader in readers)
    title = "Returns a new result, of the stated shape and type."
    cases = cases if counts and _INTEGERS.search(promise) else []
    return ResultForm("result_form", title, "edge", cases, outputs_of(first) != copied)
