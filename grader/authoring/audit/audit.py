"""The audit of one assignment."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import msgspec

from grader.authoring.audit.answers import Answers
from grader.authoring.audit.mutants import Mutant, mutants_of
from grader.authoring.audit.rewritings import rewritings_of
from grader.authoring.audit.same_function import SameFunction
from grader.authoring.release.full_marks import cause_of, require_full_marks
from grader.data.results.model import ExerciseResult, Identity, Status, SubmissionResult
from grader.data.source.code import Code
from grader.data.source.modules import Modules
from grader.data.source.rewriting import as_script, with_definition
from grader.data.source.slicing import Slice
from grader.errors import AuthorError
from grader.exercises.cases.cache import plan_for
from grader.exercises.cases.draw_plan import draw_exercises
from grader.exercises.cases.plan import Plan
from grader.exercises.course.layout import Folders
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.exercises.course.mistakes import Mistake
from grader.exercises.suites.trial import add_suite
from grader.marking.pipeline.marking import GradingJob, Task, mark_all
from grader.marking.pipeline.process_pool import in_parallel
from grader.submissions.submission import Submission

RightAnswer = tuple[str, Code, tuple[str, ...]]  # its name, and the exercises to mark


class Equivalent(msgspec.Struct, forbid_unknown_fields=True):
    """A mutant that is a right answer, as recorded in `equivalent.toml`."""

    function: str
    after: str
    reason: str


class _Equivalents(msgspec.Struct, forbid_unknown_fields=True):
    mutant: list[Equivalent] = []


@dataclass
class AuditSection:
    summary: str
    findings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Audit:
    def __init__(self, folders: Folders, seed: int, jobs: int, sandbox: bool = True) -> None:
        self._loaded = LoadedAssignment(folders)
        self._answers = Answers(self._loaded)
        sandbox = require_full_marks(self._loaded, seed, sandbox)
        self._job = GradingJob(self._loaded, plan_for(self._loaded, seed), sandbox, lines=False)
        self._seed = seed
        self._jobs = jobs

    def sections(self, seeds: int, every: int) -> Iterator[AuditSection]:
        yield self.right_answers(seeds)
        yield self.empty_answers()
        yield self.known_mistakes()
        yield self.mutants(every)

    def right_answers(self, seeds: int) -> AuditSection:
        rewritten = list(self._rewritings())
        one_seed = partial(_right_answers_on, self._loaded.folders, self._job.sandbox, rewritten)
        every = range(self._seed, self._seed + seeds)
        by_seed = in_parallel(one_seed, every, processes=self._jobs, kind=list[str])
        findings = sorted(finding for found in by_seed for finding in found)
        count = len(self._answers.right_code)
        graded = f"{count} right answers and {len(rewritten)} rewritings on {seeds} seeds"
        return AuditSection(f"{graded}: {len(findings)} lost marks", findings)

    def _rewritings(self) -> Iterator[RightAnswer]:
        for name, same in self._functions.items():
            exercise = self._loaded.assignment.exercises[name]
            has_rule = bool(exercise.ties or exercise.kinks)
            for label, changed in rewritings_of(same.definitions, has_rule):
                with self._loaded.authors_code():
                    if not same.mostly_agrees(changed):
                        continue
                code = self._loaded.reference_code
                assert code
                for each in changed:
                    code = with_definition(code, each.name, ast.unparse(each))
                yield f"the reference {label}", code, (name,)

    @cached_property
    def _functions(self) -> dict[str, SameFunction]:
        """One for each exercise that is compared with the reference on drawn inputs."""
        loaded, plans = self._loaded, self._job.plan.exercises
        names = (name for name in plans if plans[name].calls and not plans[name].by_points)
        with loaded.authors_code():
            return {name: SameFunction(loaded, loaded.assignment.exercises[name]) for name in names}

    def _difference(self, mutant: Mutant) -> str | None:
        """A kind of input that tells it from the reference. None if it seems to be equivalent."""
        changed: Any = ast.parse(mutant.definition).body
        with self._loaded.authors_code():
            for name in self._showing(mutant):
                if name not in self._functions:
                    return "inputs that the checks do not try"
                if kind := self._functions[name].difference(changed):
                    return kind
        return None

    def empty_answers(self) -> AuditSection:
        sources = {
            "the stub": self._answers.stub,
            "all zeros": self._answers.constant(0.0),
            "a constant": self._answers.constant(0.5),
        }
        results = _mark(self._job, [(code, ()) for code in sources.values()], 1)
        findings = [
            f"{name} earns {exercise.score:g} in {exercise.name}"
            for name, result in zip(sources, results)
            for exercise in result.exercises
            if exercise.score
        ]
        return AuditSection(f"stub and constant answers: {len(findings)} earned marks", findings)

    def known_mistakes(self) -> AuditSection:
        mistakes = self._loaded.mistakes
        sources = list(map(self._answers.mistaken, mistakes))
        reached = [self._reached_by(made.exercise) for made in mistakes]
        results = _mark(self._job, list(zip(sources, reached)), self._jobs)
        public = LoadedAssignment(self._loaded.folders, public=True)
        alone = [(source, (made.exercise,)) for source, made in zip(sources, mistakes)]
        kit = GradingJob(public, plan_for(public, 0), self._job.sandbox, lines=False)
        in_kit = _mark(kit, alone, self._jobs)
        section, caught, named = AuditSection(""), 0, 0
        for made, result, seen in zip(mistakes, results, in_kit):
            own = next(e for e in result.exercises if e.name == made.exercise)
            caught += own.status is not Status.PASSED
            named += own.diagnosis is not None
            label = f"{made.exercise}: the mistake {made.name}"
            section.findings += [f"{label} {fault}" for fault in self._faults(made, own, result)]
            if own.status is not Status.PASSED and own.diagnosis is None:
                section.notes.append(f"{label} is caught but not named")
            unseen = seen.score == seen.max_score and own.name not in self._answers.single_answers
            if unseen and own.score < own.max_score:
                cost = f"{own.max_score - own.score:.3g} of {own.max_score:g} points"
                section.notes.append(f"{label} passes every public check, yet costs {cost}")
        section.summary = f"known mistakes: {caught} of {len(mistakes)} caught, {named} named"
        return section

    def mutants(self, every: int = 1) -> AuditSection:
        """Grades every `every`-th mutant."""
        mutants, reference = self._mutants(), self._loaded.reference_code
        recorded = {(e.function, e.after) for e in self._equivalents()}
        unknown = recorded - {(mutant.function, mutant.after) for mutant in mutants}
        findings = [
            f"equivalent.toml: {name} has no mutant `{text}`" for name, text in sorted(unknown)
        ]
        mutants = mutants[::every]
        work = [
            (with_definition(reference, m.function, m.definition), self._showing(m))
            for m in mutants
            if reference
        ]
        # Only the marks are read, so no second worker need run the unscored draw.
        plan = Plan("", "", self._job.plan.exercises)
        results = _mark(replace(self._job, plan=plan), work, self._jobs)
        killed = equivalent = 0
        for mutant, result in zip(mutants, results):
            excused = (mutant.function, mutant.after) in recorded
            if result.faulted:
                findings.append(f"a check breaks on this mutant\n{mutant.diff}")
            elif result.score < result.max_score:
                killed += 1
                if excused:
                    findings.append(f"recorded as equivalent, yet loses marks\n{mutant.diff}")
            elif excused or not (kind := self._difference(mutant)):
                equivalent += 1
            else:
                findings.append(f"this mutant survives, and differs for {kind}\n{mutant.diff}")
        survived = len(mutants) - killed - equivalent
        summary = f"{killed} killed, {equivalent} equivalent, {survived} survived"
        return AuditSection(f"{len(mutants)} mutants: {summary}", findings)

    def _mutants(self) -> list[Mutant]:
        """The mutants of the lines that students write."""
        loaded = self._loaded
        exercises, plans = loaded.assignment.exercises, self._job.plan.exercises
        # Most mutants of a model predict as well as it does.
        exact = {name for name, e in exercises.items() if e.form.is_drawn or plans[name].calls}
        functions = set(exercises)
        if not exact:
            return []
        every = mutants_of(loaded.source("reference"), functions)
        stubs = ast.parse(as_script(loaded.starter.code)).body if loaded.starter else []
        given = {
            (getattr(node, "name", ""), line.strip())
            for node in stubs
            for line in ast.unparse(node).splitlines()
        }
        return [m for m in every if exact & {*m.exercises} and (m.function, m.before) not in given]

    def _reached_by(self, name: str) -> tuple[str, ...]:
        """The exercises whose results could change with this one's code."""
        return tuple(
            other
            for other, needed in self._slices.items()
            if other == name or name in needed.reads or not needed.is_self_contained
        )

    @cached_property
    def _slices(self) -> dict[str, Slice]:
        code, assignment = self._loaded.reference_code, self._loaded.assignment
        if not code:
            return {}  # naming no exercise marks them all
        modules = Modules(code, assignment.allowed)
        return {name: Slice(modules, e.targets) for name, e in self._job.plan.exercises.items()}

    def _showing(self, mutant: Mutant) -> tuple[str, ...]:
        """A change to a forward pass's cache shows only in its backward pass."""
        exercises = self._loaded.assignment.exercises.values()
        return tuple(e.name for e in exercises if {e.name, e.cache_from} & {*mutant.exercises})

    def _faults(self, made: Mistake, own: ExerciseResult, whole: SubmissionResult) -> Iterator[str]:
        if own.status in (Status.PASSED, Status.GRADER_FAULT):
            yield "gets full marks" if own.status is Status.PASSED else "breaks a check"
        for other in self._loaded.mistakes:
            if (other.exercise, other.name) == (made.exercise, own.mistake) and (
                other.sentence != made.sentence
            ):
                yield f"is diagnosed as {other.name}: the cases cannot tell them apart"
        for exercise in whole.exercises:
            declared = self._loaded.assignment.exercises[exercise.name]
            # A wrong forward pass may leave a cache from which no gradient can be right.
            is_its_own = made.exercise in (declared.name, declared.cache_from)
            if not is_its_own and exercise.status is not Status.PASSED:
                yield f"also costs marks in {exercise.name}, which should list it in `uses`"

    def _equivalents(self) -> list[Equivalent]:
        private = self._loaded.folders.private
        if not private or not (path := private / "equivalent.toml").exists():
            return []
        try:
            return msgspec.toml.decode(path.read_text("utf-8-sig"), type=_Equivalents).mutant
        except (msgspec.DecodeError, UnicodeError) as error:
            raise AuthorError(f"{path}: {error}") from error


def _right_answers_on(
    folders: Folders, sandbox: bool, rewritten: list[RightAnswer], seed: int
) -> list[str]:
    loaded = LoadedAssignment(folders)
    answers = [*((name, code, ()) for name, code in Answers(loaded).right_code.items()), *rewritten]
    try:
        plan = Plan("", "", *draw_exercises(loaded, seed, feedback=False))
        if loaded.assignment.suite:
            add_suite(plan, loaded, seed)
    except AuthorError as error:
        return [f"seed {seed}: {error}"]
    job = GradingJob(loaded, plan, sandbox, lines=False)
    results = _mark(job, [(code, only) for _, code, only in answers], 1)
    return [
        f"seed {seed}: {name} loses marks in {exercise.name}: {cause_of(exercise)}"
        for (name, _, _), result in zip(answers, results)
        for exercise in result.exercises
        if exercise.status is not Status.PASSED or exercise.followed_through
    ]


def _mark(job: GradingJob, work: Sequence[tuple[Code, Any]], jobs: int) -> list[SubmissionResult]:
    """Marks each answer on the exercises given with it, and returns the results in order."""
    tasks = (Task(Identity(str(n)), Submission(code), only) for n, (code, only) in enumerate(work))
    with closing(mark_all(job, tasks, jobs)) as results:
        return sorted(results, key=lambda result: int(result.student))
