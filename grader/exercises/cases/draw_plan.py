"""Draws an assignment's whole plan. An author's error surfaces here, before any grading."""

from contextlib import suppress
from functools import cache, partial

from grader.data.values.outputs import outputs_of
from grader.errors import AuthorError
from grader.exercises.cases import strategies
from grader.exercises.cases.check_builder import CheckBuilder, edge_calls
from grader.exercises.cases.form_builders import BUILDERS, OneAnswerBuilder, has_one_answer
from grader.exercises.cases.mistakes import is_rare, record_mistakes
from grader.exercises.cases.plan import AnyCheck, ExerciseDraws, ExercisePlan, Spread, long_calls
from grader.exercises.cases.probes import draw_probes
from grader.exercises.cases.recorder import Recorder
from grader.exercises.cases.result_names import result_names
from grader.exercises.cases.seeded import Drawn, derive_seed
from grader.exercises.cases.selection import select
from grader.exercises.cases.torch_steps import with_steps
from grader.exercises.cases.unscored import drop_scored_cases
from grader.exercises.cases.vetting import unvaried, vet, vet_declaration, vet_results
from grader.exercises.course.exercise import Inputs
from grader.exercises.course.loaded_assignment import LoadedAssignment

_HYPOTHESIS_CASES = 5


def draw_exercises(
    loaded: LoadedAssignment, seed: int, feedback: bool = True, spread: Spread = map
) -> tuple[dict[str, ExercisePlan], dict[str, ExercisePlan]]:
    """The scored draw and the unscored one. Without `feedback`, only what the marks need.

    A public plan has one draw and ignores `seed`, so that a kit tells nothing of hidden cases.
    """
    public_root = derive_seed(loaded.name, "public")
    root = public_root if loaded.public else derive_seed(loaded.name, seed)
    secrets = _with_one_answer(loaded)

    @cache
    def from_hypothesis(root: int, inputs: Inputs) -> list[Drawn]:
        name = getattr(inputs, "__qualname__", "")
        return strategies.sample(inputs, _HYPOTHESIS_CASES, derive_seed(root, name))

    def draw(name: str, root: int, is_shown: bool, scored: ExercisePlan | None) -> ExercisePlan:
        exercise = loaded.assignment.exercises[name]
        known = [made for made in all_known if made.exercise == name and (feedback or made.minor)]
        own_seed, simple = derive_seed(root, name), partial(from_hypothesis, root)
        public_seed = derive_seed(public_root, name)
        with loaded.authors_code(exercise.origin):
            vet_declaration(exercise, secrets)
            recorder = Recorder(loaded, exercise, secrets)
            given = recorder, own_seed, public_seed, is_shown, known, simple
            if (
                builder := OneAnswerBuilder
                if name in secrets
                else BUILDERS.get(type(exercise.form))
            ):
                if exercise.examples or exercise.gradients or exercise.must_vectorise:
                    raise ValueError(f"{name} has no drawn inputs, so only checks apply to it")
                plan = builder(loaded, exercise, *given).build()
                if scored:
                    drop_scored_cases(plan.checks, [], scored, exercise, set())
                return plan
            exercise = with_steps(exercise, recorder.function)
            vet(exercise, recorder, known)
            checker = CheckBuilder(loaded, exercise, *given, calm.get(name, False))
            checks = checker.checks()
            calm.setdefault(name, checker.is_calm)
            if scored:
                calls = [each.call for each in recorder.recorded]
                in_kit = edge_calls(exercise.inputs, public_seed)
                drop_scored_cases(checks, calls, scored, exercise, in_kit)
            plan = _plan(checker, checks)
            if not is_shown:
                known = [made for made in known if made.minor or is_rare(made, recorder, plan)]
            plan.mistakes = record_mistakes(known, recorder, plan.calls, general=is_shown)
            if not (scored or checker.has_picks):  # a wrong pick is often the right one too
                select(plan, exercise, recorder.raw_result, str(loaded.folders.private))
            return plan

    def draw_both(name: str) -> ExerciseDraws:
        scored = draw(name, root, loaded.public, None)
        if loaded.public or not feedback:
            return ExerciseDraws(name, scored, None)
        # A reference that fails a check on a rare draw should not stop a course that grades well.
        with suppress(AuthorError):
            return ExerciseDraws(name, scored, draw(name, derive_seed(root, 1), True, scored))
        return ExerciseDraws(name, scored, draw(name, derive_seed(root, 2), True, scored))

    calm: dict[str, bool] = {}  # of each scored draw
    all_known = loaded.mistakes  # loaded once, before the work is spread
    names = [name for name in loaded.assignment.exercises if name not in loaded.assignment.groups]
    draws = sorted(spread(draw_both, names), key=lambda each: names.index(each.name))
    unscored = {each.name: each.unscored for each in draws if each.unscored}
    return {each.name: each.scored for each in draws}, unscored


def _with_one_answer(loaded: LoadedAssignment) -> set[str]:
    names = set()
    for name, exercise in loaded.assignment.exercises.items():
        with loaded.authors_code(exercise.origin):
            names |= {name} if has_one_answer(exercise) else set()
    return names


def _plan(builder: CheckBuilder, checks: list[AnyCheck]) -> ExercisePlan:
    exercise, recorder, plan = builder.exercise, builder.recorder, builder.new_plan(checks)
    used = {place for check in checks for case in check.cases for place in case.calls}
    # Ordinary calls go first: a crash or an endless loop at an edge then spares their results.
    long = long_calls(checks)  # last, as they may take all the time that is left
    order = sorted(used, key=lambda n: (not recorder.recorded[n].ordinary, n in long, n))
    new_place = {old: new for new, old in enumerate(order)}
    for check in checks:
        for case in check.cases:
            case.calls = [new_place[old] for old in case.calls]
    batch = [recorder.recorded[old] for old in order]
    plan.calls, plan.sizes = [each.call for each in batch], [each.sizes for each in batch]
    plan.ordinary = sum(each.ordinary for each in batch)
    plan.expected = outputs_of(*(c.result if c.written is None else c.written for c in batch))
    vet_results(exercise, plan, recorder.may_be_nan)
    plan.probes, plan.note = draw_probes(exercise.inputs, recorder, builder.seed), exercise.kit_note
    plan.left_out, plan.loophole = builder.left_out, unvaried(exercise, recorder)
    if exercise.changes:
        plan.result_names = ["result", *exercise.changes]
    else:
        names = result_names(recorder.reference)
        plan.result_names = names[: -1 if exercise.returns_cache else None]
    return plan
