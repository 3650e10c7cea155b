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

from grader.data.results.model import ExerciseResult
from grader.data.values.arguments import decode, invoke
from grader.data.values.literal import modules_for
from grader.data.values.show import show
from grader.errors import UsageError
from grader.exercises.cases.plan import ExercisePlan
from grader.kits.student.hints import was_tried
from grader.reports.plain import failures


def run_once(result: ExerciseResult, plan: ExercisePlan, names: dict[str, Any]) -> None:
    """Calls the function in `names` on an input that fails, or else on the worked example."""
    if plan.is_value:
        raise UsageError(f"{result.name} has no inputs to run it on. Try it in your own code.")
    if result.name not in names:
        raise UsageError(f"{result.name} is not defined yet.")
    if not was_tried(result):
        raise UsageError(f"{result.name} is not started, so there is nothing to run yet.")
    examples = (check.counterexample for check in failures(result))
    failing = next((each for each in examples if each and each.call), None)
    call: Callable[[], Any]
    if failing and failing.call:
        print(f"Running {result.name} on an input that fails:\n{failing.call}\n")
        call = partial(
            eval, compile(failing.call, __file__, "eval"), {**names, **modules_for(failing.call)}
        )
    else:
        args = _first_input(plan)
        print(f"Running {result.name} on:")
        for name, arg in zip(plan.parameters, args):
            print(f"{name} =", show(arg).replace("\n", "\n" + " " * (len(name) + 3)))
        print()
        call = partial(invoke, plan.calling.wrap(names[result.name], names.__getitem__), args)
    returned = call()
    print(f"\nIt returns:\n{show(returned)}")
    if failing and failing.expected:
        print(f"Expected:\n{failing.expected}")


def _first_input(plan: ExercisePlan) -> list[Any]:
    """A metric keeps its input in its case, and a function of no arguments has none."""
    cases = [case for check in plan.checks for case in check.cases]
    calls = [plan.calls[case.calls[0]] for case in cases if case.calls]
    encoded = calls or [case.inputs for case in cases if case.inputs]
    return list(decode(encoded[0])) if encoded else []


def debug_file(
    path: Path, result: ExerciseResult, plan: ExercisePlan, root: Path | None = None
) -> None:
    """At an error, opens the debugger where it was raised. `root` holds the file's package."""
    path = path.resolve()
    folder = root.resolve() if root else path.parent
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    try:
        if root:
            parts = path.relative_to(folder).with_suffix("").parts
            names = vars(import_module(".".join(parts).removesuffix(".__init__")))
        else:
            names = runpy.run_path(str(path), run_name=path.stem)
        run_once(result, plan, names)
    except UsageError:
        raise
    except import_module("bdb").BdbQuit:
        return
    except (Exception, SystemExit) as error:
        frames = _from_the_students_code(error.__traceback__, folder)
        traceback.print_exception(type(error), error, frames, file=sys.stdout)
        if frames and sys.stdin.isatty():
            print("\nYou are where it was raised. `p NAME` shows a variable, and `q` quits.")
            import_module("pdb").post_mortem(frames)


def _from_the_students_code(frames: TracebackType | None, folder: Path) -> TracebackType | None:
    while frames and not _is_in(Path(frames.tb_frame.f_code.co_filename), folder):
        frames = frames.tb_next
    return frames


def _is_in(path: Path, folder: Path) -> bool:
    """The engine may be installed in an environment inside the student's folder."""
    return folder in path.parents and "site-packages" not in path.relative_to(folder).parts
