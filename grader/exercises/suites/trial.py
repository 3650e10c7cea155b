"""Tries a course's own tests on its reference, to learn which there are and how to guard them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from msgspec.structs import replace

from grader.data.source.code import Code
from grader.errors import AuthorError, GraderFault
from grader.exercises.cases.plan import ExercisePlan, Plan
from grader.exercises.cases.seeded import derive_seed
from grader.exercises.checks.authored import Replayed
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.exercises.course.suite import TestGroup
from grader.exercises.suites.given_data import add_given_data
from grader.exercises.suites.plan import CalledFunction, PlannedTest, SuitePlan
from grader.exercises.suites.runs import SuiteRuns
from grader.exercises.suites.shown_calls import shown_calls
from grader.limits import PREREQUISITE_CALLS
from grader.worker.isolation.launcher import start_launcher
from grader.worker.isolation.orders import Setup
from grader.worker.isolation.suite_client import AnswerWorker, SuiteReport
from grader.worker.protocol.suites import Call, Reply

_KEPT_CALLS, _KEPT_BYTES, _KEPT_IN_ALL = 2000, 4 << 20, 24 << 20  # the first two for one test
_NO_SOLUTION = "there is no solution to try it on"


@dataclass
class SuiteTrial:
    """`unconfirmed` says, for each test that cannot be confirmed, why not."""

    report: SuiteReport
    has_reference: bool
    unconfirmed: dict[str, str]
    plan: SuitePlan


@contextmanager
def runs_of(loaded: LoadedAssignment, seed: int) -> Iterator[SuiteRuns]:
    """For the author's own code: in the sandbox, where this machine has one."""
    assignment = loaded.assignment
    own_seed = derive_seed(loaded.name, "public" if loaded.public else seed) % 2**31
    with closing(start_launcher()) as launcher:
        setup = Setup(True, assignment.allowed, assignment.limits.memory)
        try:
            launcher.sibling().set_up(setup)
        except GraderFault:
            setup = Setup(False, assignment.allowed, assignment.limits.memory, imitate=True)
        yield SuiteRuns(loaded, launcher, setup, assignment.limits, own_seed)


def try_suite(loaded: LoadedAssignment, seed: int = 0, for_marks: bool = False) -> SuiteTrial:
    """Without a reference, the starter code shows which tests there are."""
    with runs_of(loaded, seed) as runs:
        reference = runs.suite.reference(loaded)
        if not (code := reference or runs.suite.untouched(loaded)):
            raise AuthorError(f"{loaded.name} has neither a reference nor starter code.")
        report = runs.faithful(code, None)
        signs = report.signs + runs.suite.signs(code, runs.files)
        plan = SuitePlan(runs.seed, list(runs.files), {}, signs)
        passed = [test for test, verdict in report.verdicts.items() if verdict.earned == 1]
        unconfirmed = dict.fromkeys(report.verdicts, _NO_SOLUTION)
        if reference:
            unconfirmed = _record(runs, reference, passed, report.random, plan)
            plan.shown = _for_feedback(
                runs, reference, [t for t in passed if t not in unconfirmed], plan
            )
            if for_marks and runs.suite.names_read() and (handout := runs.suite.untouched(loaded)):
                add_given_data(runs, reference, handout, plan)
        for test in report.verdicts:
            declared = runs.declaration(test)
            if declared and not any(runs.suite.selects(each, test) for each in runs.suite.without):
                title = declared.title or report.verdicts[test].title
                plan.tests[test] = PlannedTest(declared.id, title, test not in unconfirmed)
    return SuiteTrial(report, reference is not None, unconfirmed, plan)


def _for_feedback(
    runs: SuiteRuns, reference: Code, confirmed: list[str], recorded: SuitePlan
) -> dict[str, CalledFunction]:
    """A public test may make other calls where the hidden files are beside it."""
    tests = [test for test in confirmed if (each := runs.declaration(test)) and not each.is_hidden]
    if tests and runs.has_secrets:
        recorded = SuitePlan(runs.seed, [], {}, [])
        failed = _record(runs, reference, tests, {}, recorded, hidden=False)
        tests = [test for test in tests if test not in failed]
    with closing(runs.answer(reference)) as worker:
        return shown_calls(recorded, set(tests), lambda call: worker.ask([call])[0])


def _record(
    runs: SuiteRuns,
    reference: Code,
    tests: list[str],
    random: dict[str, bytes],
    plan: SuitePlan,
    hidden: bool = True,
) -> dict[str, str]:
    """Keeps the calls of the tests that pass when relayed. Returns the others, with the reason."""
    counts, sizes, seen = Counter[str](), Counter[str](), set[object]()

    def answer(call: Call, worker: AnswerWorker) -> Reply:
        counts[call.test] += 1
        if counts[call.test] > PREREQUISITE_CALLS:
            return Reply(opaque="a result of one call too many")
        (reply,) = worker.ask([call])
        if not call.name:
            plan.names.setdefault(call.module, {})[call.test] = reply.value
            return reply
        plan.objects.update([call.name] * reply.has_handles)
        known = hash((call.test, call.name, call.arguments, call.random, reply.value))
        if known in seen and not call.has_handles:  # each call may change an object
            return reply
        seen.add(known)
        size = len(call.arguments or b"") + len(call.random) + 2 * len(reply.value)
        sizes[call.test] += size
        is_long = counts[call.test] > _KEPT_CALLS or sizes[call.test] > _KEPT_BYTES
        if is_long or sizes.total() > _KEPT_IN_ALL:
            sizes[call.test] -= size
            plan.cut_short.add(call.test)
        elif call.test not in plan.cut_short:
            plan.calls.append((call, replace(reply, random=reply.random[:1])))
        return reply

    relayed = runs.relayed(reference, tests, random, answer, hidden, is_trial=True).verdicts
    return {
        test: verdict.message if verdict.outcome == "skipped" else "it needs the answer beside it"
        for test, verdict in relayed.items()
        if verdict.earned < 1
    }


def add_suite(plan: Plan, loaded: LoadedAssignment, seed: int) -> None:
    """Gives each group of tests its place among the plan's exercises."""
    trial = try_suite(loaded, seed, for_marks=not loaded.public)
    plan.suite = trial.plan
    groups = [group for group in loaded.assignment.groups.values() if group.points]
    counted = [test for g in groups for each in g.tests for test in trial.plan.under(each.id)]
    # A public test may rely on a seed that is private.
    for test in counted if trial.has_reference and not loaded.public else ():
        if (verdict := trial.report.verdicts[test]).earned < 1:
            place = f" ({verdict.location})" if verdict.location else ""
            raise AuthorError(
                f"The reference of {loaded.name} fails {test}{place}: {verdict.message}"
            )
    if loaded.public:
        trial.plan.calls, trial.plan.names = [], {}  # they hold answers, and a kit confirms nothing
    drawn = plan.exercises
    plan.exercises = {
        name: _placeholder(each, trial, loaded.public)
        if isinstance(each, TestGroup)
        else drawn[name]
        for name, each in loaded.assignment.exercises.items()
    }


def _placeholder(group: TestGroup, trial: SuiteTrial, public: bool) -> ExercisePlan:
    """Its checks only name the tests."""
    if not (group.tests or public):
        raise AuthorError(f"{group.origin}: {group.name} has no test, so it cannot fail.")
    plan = ExercisePlan((group.name,), is_value=True)  # there is no function to call by this name
    for declared in group.tests:
        if not (found := trial.plan.under(declared.id)):
            problem = f" {trial.report.problem}".rstrip()
            raise AuthorError(f"{group.origin}: there is no test {declared.id}.{problem}")
        plan.checks += [
            Replayed(test, trial.plan.tests[test].title, "sanity", []) for test in found
        ]
    return plan
