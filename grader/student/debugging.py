"""Runs one exercise in this process, where prints and `breakpoint()` work as usual."""

import runpy
import sys
import traceback
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from types import TracebackType
from typing import Any

import numpy as np

from grader.cases.plan import ExercisePlan
from grader.errors import UsageError
from grader.reports.plain import failures
from grader.results.model import ExerciseResult
from grader.values.arguments import decode, invoke
from grader.values.show import show


def run_once(result: ExerciseResult, plan: ExercisePlan, names: dict[str, Any]) -> None:
    """Calls the function in `names` on an input that fails, or else on the worked example."""
    if result.name not in names:
        raise UsageError(f"{result.name} is not defined yet.")
    examples = (check.counterexample for check in failures(result))
    failing = next((each for each in examples if each and each.call), None)
    call: Callable[[], Any]
    if failing and failing.call:
        print(f"Running {result.name} on an input that fails:\n{failing.call}\n")
        call = partial(eval, compile(failing.call, __file__, "eval"), {**names, "np": np})
    else:
        place = next((case.calls[0] for c in plan.checks for case in c.cases if case.calls), 0)
        args = decode(plan.calls[place])
        print(f"Running {result.name} on:")
        for name, arg in zip(plan.parameters, args):
            print(f"{name} =", show(arg).replace("\n", "\n" + " " * (len(name) + 3)))
        print()
        call = partial(invoke, names[result.name], args)
    returned = call()
    print(f"\nIt returns:\n{show(returned)}")
    if failing and failing.expected:
        print(f"Expected:\n{failing.expected}")


def debug_file(path: Path, result: ExerciseResult, plan: ExercisePlan) -> None:
    """At an error, opens the debugger where it was raised."""
    path = path.resolve()
    sys.path.insert(0, str(path.parent))
    sys.dont_write_bytecode = True
    try:
        run_once(result, plan, runpy.run_path(str(path), run_name=path.stem))
    except UsageError:
        raise
    except import_module("bdb").BdbQuit:
        return
    except Exception as error:
        frames = _from_the_students_code(error.__traceback__, path.parent)
        traceback.print_exception(type(error), error, frames, file=sys.stdout)
        if frames and sys.stdin.isatty():
            print("\nYou are where it was raised. `p NAME` shows a variable, and `q` quits.")
            import_module("pdb").post_mortem(frames)


def _from_the_students_code(frames: TracebackType | None, folder: Path) -> TracebackType | None:
    while frames and Path(frames.tb_frame.f_code.co_filename).parent != folder:
        frames = frames.tb_next
    return frames
