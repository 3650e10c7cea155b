"""Draws an assignment's whole plan. An author's error surfaces here, before any grading."""

from contextlib import suppress
from functools import cache, partial

from grader.errors import AuthorError
from grader.exercises.cases import strategies
from grader.exercises.cases.form_builders import BUILDERS, OneAnswerBuilder, has_one_answer
from grader.exercises.cases.plan import ExerciseDraws, ExercisePlan, Spread
from grader.exercises.cases.recorder import Recorder
from grader.exercises.cases.seeded import Drawn, derive_seed
from grader.exercises.cases.vetting import vet_declaration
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
        seeds = derive_seed(root, name), derive_seed(public_root, name)
        simple = partial(from_hypothesis, root)
        with loaded.authors_code(exercise.origin):
            vet_declaration(exercise, secrets)
            takes_no_arguments = exercise.form.is_drawn and name in secrets
            builder = OneAnswerBuilder if takes_no_arguments else BUILDERS[type(exercise.form)]
            recorder = Recorder(loaded, exercise, secrets)
            return builder(
                loaded, exercise, recorder, *seeds, is_shown, scored, known, simple
            ).build()

    def draw_both(name: str) -> ExerciseDraws:
        scored = draw(name, root, loaded.public, None)
        if loaded.public or not feedback:
            return ExerciseDraws(name, scored, None)
        # A reference that fails a check on a rare draw should not stop a course that grades well.
        with suppress(AuthorError):
            return ExerciseDraws(name, scored, draw(name, derive_seed(root, 1), True, scored))
        return ExerciseDraws(name, scored, draw(name, derive_seed(root, 2), True, scored))

    all_known = loaded.mistakes  # loaded once, before the work is spread
    names = list(loaded.assignment.drawn)
    draws = sorted(spread(draw_both, names), key=lambda each: names.index(each.name))
    unscored = {each.name: each.unscored for each in draws if each.unscored}
    return {each.name: each.scored for each in draws}, unscored


def _with_one_answer(loaded: LoadedAssignment) -> set[str]:
    names = set()
    for name, exercise in loaded.assignment.exercises.items():
        with loaded.authors_code(exercise.origin):
            names |= {name} if has_one_answer(exercise) else set()
    return names
