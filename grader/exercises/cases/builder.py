"""What all builders of a plan share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from grader.data.values.arguments import encode
from grader.exercises.cases.plan import AnyCheck, ExercisePlan
from grader.exercises.cases.recorder import Recorder
from grader.exercises.cases.seeded import Drawn, derive_seed, draw_cases
from grader.exercises.checks.answers import AnswerForm, Scored
from grader.exercises.checks.authored import Live, Replayed
from grader.exercises.checks.check_plan import Case
from grader.exercises.course.exercise import Check, Exercise, Inputs, origin_of
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.exercises.course.mistakes import Mistake


@dataclass
class Builder:
    """Makes one draw of one exercise. Each form of exercise has a subclass."""

    loaded: LoadedAssignment
    exercise: Exercise
    recorder: Recorder
    seed: int
    public_seed: int  # that of the kit's draw
    is_shown: bool  # students may see this draw, in a kit or in their feedback
    scored: ExercisePlan | None  # given for the second draw, which must share no case with it
    known: Sequence[Mistake]
    from_hypothesis: Callable[[Inputs], list[Drawn]]

    def build(self) -> ExercisePlan:
        raise NotImplementedError

    def new_plan(self, checks: list[AnyCheck], first: str = "") -> ExercisePlan:
        """One without a batch. Plain calls go to the target `first`, or else to the exercise."""
        exercise, recorder = self.exercise, self.recorder
        if self.scored:
            self._drop_scored_cases(checks, self.scored)
        return ExercisePlan(
            tuple(dict.fromkeys([first or exercise.name, *recorder.targets])),
            recorder.parameters,
            encode(recorder.defaults),
            derive_seed(self.seed, "globals") % 2**31 + 1,
            checks=checks,
            is_value=not exercise.form.is_function,
            calling=recorder.calling,
        )

    def public_calls(self) -> set[bytes]:
        """The calls that the kit holds too, and that feedback may therefore show."""
        return set()

    def _drop_scored_cases(self, checks: list[AnyCheck], scored: ExercisePlan) -> None:
        """Two draws share a case where inputs are few or fixed, such as an array of zeros."""
        secret_calls, recorded = set(scored.calls) - self.public_calls(), self.recorder.recorded
        secret_inputs = {(c.name, case.inputs) for c in scored.checks for case in c.cases}
        # Students can read these in the stub and in their kit.
        public = {c.name for c in self.exercise.checks if c.is_public and not c.arity}
        public |= {check.name for check in checks if isinstance(check, AnswerForm | Scored)}

        def is_scored(name: str, case: Case) -> bool:
            if case.calls:
                return any(recorded[place].call in secret_calls for place in case.calls)
            return (name, case.inputs) in secret_inputs

        for check in checks:
            if check.kind != "example" and check.name not in public:
                check.cases = [case for case in check.cases if not is_scored(check.name, case)]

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
