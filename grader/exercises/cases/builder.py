"""What all builders of checks share: drawing the cases of a check that the author wrote."""

from collections.abc import Callable
from dataclasses import dataclass

from grader.exercises.cases.plan import AnyCheck
from grader.exercises.cases.recorder import Recorder
from grader.exercises.cases.seeded import Drawn, derive_seed, draw_cases
from grader.exercises.checks.authored import Live, Replayed
from grader.exercises.course.exercise import Check, Exercise, Inputs, origin_of
from grader.exercises.course.loaded_assignment import LoadedAssignment


@dataclass
class Builder:
    loaded: LoadedAssignment
    exercise: Exercise
    recorder: Recorder
    seed: int
    from_hypothesis: Callable[[Inputs], list[Drawn]]

    def authored(self, check: Check, decisive: bool) -> AnyCheck:
        """`decisive` says that no comparison with the reference tells wrong from right."""
        recorder = self.recorder
        with self.loaded.authors_code(origin_of(check.function)):
            drawn = [Drawn([], {})]
            if check.arity:
                seed = derive_seed(self.seed, "check", check.name)
                drawn = draw_cases(check.inputs, check.mode, check.cases, seed)
            if not drawn:
                raise ValueError(f"the inputs of {check.name} give no {check.mode} cases")
            live = recorder.needs_live_calls(check, drawn[-1])
            ordinary = decisive and check.kind != "edge" and check.mode in ("ordinary", "large")
            cases = [recorder.check(check, each, ordinary, live) for each in drawn]
            if check.kind == "property" and check.arity:
                simple = self.from_hypothesis(check.inputs)
                cases += [recorder.check(check, each, False, live) for each in simple]
        live |= any(not case.calls for case in cases)
        return (Live if live else Replayed)(check.name, check.title, check.kind, cases)
