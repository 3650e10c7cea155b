"""Grades a class into a store. Work that is stored already, and unchanged, is not done again."""

import dataclasses
import tempfile
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

from msgspec import json, msgpack
from msgspec.structs import replace

from grader.data.results.journal import Journal
from grader.data.results.mark import Mark
from grader.data.results.model import Feedback, SubmissionResult
from grader.data.results.outline import Outline
from grader.data.results.store import Store, Work
from grader.data.results.summary import ScoreChange
from grader.errors import UsageError
from grader.exercises.cases.cache import encode_plan, plan_for
from grader.exercises.cases.plan import ExerciseDraws
from grader.exercises.course.layout import PUBLIC_CASES, Course, declared_packages, digest
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.gradebook.book import Gradebook
from grader.gradebook.term.settings import Term
from grader.gradebook.upgrade import upgraded
from grader.marking.pipeline import regrade
from grader.marking.pipeline.attempts import Attempts, with_data
from grader.marking.pipeline.marking import GradingJob, Task, mark_all
from grader.marking.pipeline.process_pool import cores, in_parallel
from grader.reports.moves import Move, published_totals
from grader.submissions.classes import read_class
from grader.submissions.submission import Intake
from grader.text import one_line
from grader.worker.isolation.launcher import Launcher

_MOST_SOURCES = 10  # of the paths given, kept with each attempt


@dataclass(frozen=True)
class Request:
    assignment: str
    paths: tuple[Path, ...]
    course_dir: Path | None = None
    out: Path | None = None
    seed: int | None = None
    jobs: int | None = None
    sandbox: bool = True
    mode: Literal["auto", "single", "class"] = "auto"
    name_encoding: str | None = None
    roster: Path | None = None
    feedback: Feedback | None = None
    scheduler: str | None = None
    simulated: bool = False
    lines: bool = True

    @property
    def processes(self) -> int:
        return self.jobs or cores()


@dataclass
class Graded:
    loaded: LoadedAssignment
    seed: int
    feedback: Feedback
    intake: Intake
    store: Store
    marks: list[Mark] = field(default_factory=list)  # of everyone in the store or on the roster
    changes: list[ScoreChange] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)  # those that `changes` does not tell
    notices: list[str] = field(default_factory=list)
    reused: int = 0
    faults: int = 0

    def results(self) -> Iterator[tuple[SubmissionResult, Mark]]:
        """Of the submissions that this run was given."""
        marks = {mark.identity.student: mark for mark in self.marks}
        for entry in self.intake.entries:
            if result := self.store.get(entry.identity.student):
                yield result, marks[result.student]


@contextmanager
def grade_class(
    request: Request,
    launcher: Launcher | None = None,
    progress: Callable[[Intake, int], None] = lambda intake, done: None,
) -> Iterator[Graded]:
    if request.out and (found := Term.around(request.out)) and not request.course_dir:
        request = dataclasses.replace(request, course_dir=found[0].course)
    course = Course.find(request.course_dir)
    folders = course.folders(request.assignment)
    if launcher and (allowed := declared_packages(folders)):
        launcher.warm_up(allowed)  # while this process imports them too
    loaded = LoadedAssignment(folders)
    read = partial(
        read_class,
        request.paths,
        loaded.spec,
        name_encoding=request.name_encoding,
        exclude=request.out,
    )
    intake = read(mode=request.mode)
    with ExitStack() as stack:
        folder = request.out or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        regrade.refuse_a_folder_in_use(folder)
        store = stack.enter_context(Store.open(folder, loaded.name))
        if regrade.only_looks_like_a_download(intake, store):
            intake = read(mode="single")
        regrade.refuse_an_unnamed_file(intake, store, request.paths[0])
        seed, feedback = _seed_and_feedback(request, course, store)
        earlier = store.outline()
        outline = _outline(loaded, earlier, feedback, request.simulated)
        upgraded(Journal.of(folder), folder, save=True)  # while the folder has the earlier outline
        is_first, told = not any(store.summaries()), published_totals(store)
        book = Gradebook.load(folder, outline, request.roster)
        reweighted = book.reweighted(earlier.points)
        book.expect(
            [*(s.identity for s in store.summaries()), *(e.identity for e in intake.entries)]
        )
        graded = Graded(loaded, seed, feedback, intake, store)
        kept = store.get_note("cases")
        spread = partial(in_parallel, processes=request.processes, kind=ExerciseDraws)
        job = GradingJob(
            loaded, plan_for(loaded, seed, kept, spread), request.sandbox, request.lines
        )
        if request.out and kept != (cases := encode_plan(job.plan)):
            store.put_note("cases", cases)
        store.put_note("outline", json.encode(outline))
        publisher = None
        if request.out:
            from grader.reports.publish import Publisher  # slow to import

            publisher = Publisher(store)
        sources = tuple(ascii(str(path.resolve())) for path in request.paths[:_MOST_SOURCES])
        attempts = Attempts(store, outline, sources, intake.single, request.out is not None)
        store.put_note("cautions", b"The last run did not finish, so students may be missing.")
        progress(intake, 0)
        marked = stack.enter_context(closing(_mark_new(request, job, graded, attempts, launcher)))
        for done, (result, fingerprint, work) in enumerate(marked, 1):
            old = store.summary(result.student)
            bases = {} if is_first else book.bases(result.identity, old, earlier.points)
            if change := store.put(result, fingerprint, work, bases):
                graded.changes.append(change)
            graded.faults += result.faulted
            if publisher and (summary := store.summary(result.student)) and not result.faulted:
                publisher.write_page(result, book.mark(summary), fingerprint)
            progress(intake, done + graded.reused)
        if attempts.any_replaced:
            store.discard_unused_files()
        graded.marks = book.marks(store.summaries())
        graded.moves = regrade.moves(told, graded.marks, graded.changes)
        graded.notices += book.by_hand.unheeded(earlier)
        cautions = [*reweighted, *attempts.cautions()]
        cautions += regrade.cautions(intake, store, graded.marks, job.plan.key)
        store.put_note("cautions", "\n".join(map(one_line, cautions)).encode())
        graded.notices += [*attempts.notices(), *intake.skipped, *book.warnings, *cautions]
        if request.out and not request.simulated:
            from grader.reports.similar.bundled import copy_notices

            graded.notices += [PUBLIC_CASES] if seed == 0 else []
            graded.notices += copy_notices(store)
        own = [notice for notice in graded.notices if notice not in book.warnings]
        store.put_note("notices", "\n".join(map(one_line, own)).encode())
        if publisher:
            publisher.finish(graded.marks, graded.notices)
            graded.notices += publisher.notices
        yield graded


def _outline(
    loaded: LoadedAssignment, earlier: Outline, feedback: Feedback, simulated: bool
) -> Outline:
    assignment = loaded.assignment
    known = dict.fromkeys([*earlier.dropped, *earlier.points, *assignment.dropped])
    dropped = tuple(name for name in known if name not in assignment.shares)
    return Outline(
        assignment.title, assignment.shares, assignment.questions, feedback, simulated, dropped
    )


def _mark_new(
    request: Request, job: GradingJob, graded: Graded, attempts: Attempts, launcher: Launcher | None
) -> Generator[tuple[SubmissionResult, str, Work | None], None, None]:
    stored = graded.store.fingerprints()
    pending: dict[str, tuple[str, Work | None]] = {}
    terms = f"{job.plan.libraries} {job.sandbox} {job.lines}".encode()

    def tasks() -> Iterator[Task]:
        for who, submission, attempt in filter(None, map(attempts.choose, graded.intake.entries)):
            task = Task(who, submission)
            content = msgpack.encode((task, replace(attempt, sources=(), modified=0, alone=False)))
            fingerprint = f"{job.plan.key} {digest([terms, content])}"
            if stored.get(who.student) == fingerprint:
                graded.reused += 1
            else:
                work = Work(attempt, with_data(submission, {})) if request.out else None
                pending[who.student] = fingerprint, work
                yield task

    results: Generator[SubmissionResult, None, None]
    if request.scheduler:
        from grader.marking.pipeline.cluster import mark_on_cluster

        results = mark_on_cluster(job, graded.seed, tasks(), request.scheduler)
    else:
        results = mark_all(job, tasks(), request.processes, launcher)
    with closing(results):
        for result in results:
            yield result, *pending.pop(result.student)


def _seed_and_feedback(request: Request, course: Course, store: Store) -> tuple[int, Feedback]:
    """An option that is forgotten on a regrade must not change the checks or reveal them."""
    if request.course_dir:
        store.put_note("course", bytes(course.root))
    elif used := store.get_note("course"):
        raise UsageError(
            f"{request.out} was graded with the course in {used.decode(errors='replace')}. "
            "Pass --course again, or choose another --out."
        )

    def remembered(option: str) -> Any:
        if (given := getattr(request, option)) is not None:
            store.put_note(option, msgpack.encode(given))
        note = store.get_note(option)
        return msgpack.decode(note) if note else getattr(course.settings, option)

    return remembered("seed"), remembered("feedback")
