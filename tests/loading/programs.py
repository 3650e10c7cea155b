"""Small programs for the loader's tests."""

import pytest

from grader.loading.program import LoadError, Program
from grader.source.code import Cell, Code, Source

# Stands for an endless loop: no handler of the loader may catch it, so running it fails the test.
FOREVER = "def forever(*args):\n    raise KeyboardInterrupt('unneeded code ran')\n"
EXERCISES = ("f", "loss")


def script(text, helpers=None, path="hw.py"):
    files = tuple(Source(name, (Cell(body),)) for name, body in (helpers or {}).items())
    return Program(Code(Source(path, (Cell(text),)), files), {"numpy"}, EXERCISES)


def notebook(*cells):
    numbered = tuple(Cell(text, number) for number, text in enumerate(cells, 1))
    return Program(Code(Source("hw.ipynb", numbered)), {"numpy"}, EXERCISES)


def result(program, name="f"):
    try:
        return program.load(name)()
    except KeyboardInterrupt as error:
        pytest.fail(str(error))


def failure(program, name="f"):
    """The message and the place, whether loading or calling fails."""
    try:
        program.load(name)()
    except LoadError as error:
        return error.message, error.location
    except Exception as error:
        return program.describe(error)
    pytest.fail("nothing failed")
