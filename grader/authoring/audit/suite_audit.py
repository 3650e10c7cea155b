"""The audit of a course's own tests: which wrong answers do they let through?"""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from grader.authoring.audit.audit import AuditSection
from grader.authoring.audit.mutants import mutants_of
from grader.data.source.code import Code
from grader.data.source.rewriting import as_script, with_definition
from grader.data.values.arguments import decode_untrusted
from grader.data.values.literal import literal, modules_for
from grader.errors import UsageError
from grader.exercises.cases.cache import plan_for
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.exercises.suites.runs import SuiteRuns
from grader.exercises.suites.trial import runs_of
from grader.marking.pipeline.process_pool import in_parallel
from grader.reports.plain import counted

_MOST_SEEDS = 5  # a whole suite runs on each
_CONSTANTS = 3  # of one function's results, each tried as the whole answer


class SuiteAudit:
    def __init__(self, loaded: LoadedAssignment, seed: int, jobs: int) -> None:
        plan, suite = plan_for(loaded, seed), loaded.assignment.suite
        assert plan.suite and suite
        if not (reference := suite.reference(loaded)):
            raise UsageError(f"{loaded.name} has no solution, and an audit needs one.")
        self._loaded, self._seed, self._jobs, self._plan = loaded, seed, jobs, plan.suite
        self._reference, self._starter = reference, suite.untouched(loaded)
        groups = loaded.assignment.groups
        own = {name: each for name, each in plan.exercises.items() if name in groups}
        self._exercises = {check.name: name for name, each in own.items() for check in each.checks}

    def sections(self, seeds: int, every: int) -> Iterator[AuditSection]:
        yield self.right_answers(seeds)
        yield self.empty_answers()
        yield self.mutants(every)

    def right_answers(self, seeds: int) -> AuditSection:
        """A test that draws its inputs may fail a right answer now and then."""
        findings, seeds = [], min(seeds, _MOST_SEEDS)
        with runs_of(self._loaded, self._seed) as runs:
            for runs.seed in range(1, seeds + 1):
                failed = self._failed(runs, self._reference)
                findings += [f"seed {runs.seed}: the solution fails {test}" for test in failed]
        return AuditSection(f"the solution on {seeds} seeds: {len(findings)} lost marks", findings)

    def empty_answers(self) -> AuditSection:
        findings = []
        if self._starter:
            with runs_of(self._loaded, self._seed) as runs:
                failed = self._failed(runs, self._starter)
            findings = [f"the starter passes {t}" for t in self._exercises if t not in failed]
        constants = list(self._constants())
        for place in self._survivors([code for _, _, code in constants]):
            name, value, _ = constants[place]
            findings.append(f"{name} passes every test with `return {value[:80]}`")
        return AuditSection(f"stub and constant answers: {len(findings)} earned marks", findings)

    def mutants(self, every: int = 1) -> AuditSection:
        """Of the lines that students write. Runs every `every`-th."""
        given = {
            (name, line.strip())
            for name, text in _definitions(self._starter).items()
            for line in text.splitlines()
        }
        found = mutants_of(as_script(self._reference), self._written)
        mutants = [each for each in found if (each.function, each.before) not in given][::every]
        codes = [with_definition(self._reference, m.function, m.definition) for m in mutants]
        findings = [f"this mutant survives\n{mutants[n].diff}" for n in self._survivors(codes)]
        summary = f"{len(mutants) - len(findings)} killed, {len(findings)} survived"
        return AuditSection(f"{counted(len(mutants), 'mutant')}: {summary}", findings)

    @cached_property
    def _written(self) -> list[str]:
        """Without the functions that have drawn cases, and so an audit of their own."""
        given, solved = _definitions(self._starter), _definitions(self._reference)
        drawn = self._loaded.assignment.drawn
        return [name for name in solved if given.get(name) != solved[name] and name not in drawn]

    def _constants(self) -> Iterator[tuple[str, str, Code]]:
        """Functions that ignore their input, and return what one test expects."""
        values: dict[str, list[str]] = {name: [] for name in self._written}
        for call, reply in self._plan.calls:
            known = None if reply.has_handles else values.get(call.name)
            if known is not None and len(known) < _CONSTANTS and call.arguments and reply.value:
                with suppress(Exception):  # not every value can be written down
                    if any(decode_untrusted(call.arguments)):
                        text = literal(decode_untrusted(reply.value)[0])
                        known += [text] * (text not in known)
        for name, texts in values.items():
            for text in texts:
                imports = [f"import {m.__name__} as {n}" for n, m in modules_for(text).items()]
                body = "\n    ".join([*imports, f"return {text}"])
                constant = f"def {name}(*args, **keywords):\n    {body}"
                yield name, text, with_definition(self._reference, name, constant)

    def _failed(self, runs: SuiteRuns, code: Code, first_only: bool = False) -> list[str]:
        verdicts = runs.faithful(code, list(self._plan.tests), until_failure=first_only).verdicts
        return [test for test in self._exercises if verdicts[test].earned < 1]

    def _survivors(self, codes: Sequence[Code]) -> list[int]:
        def share(first: int) -> list[int]:
            with runs_of(self._loaded, self._seed) as runs:
                places = range(first, len(codes), self._jobs)
                return [place for place in places if not self._failed(runs, codes[place], True)]

        firsts = range(min(self._jobs, len(codes)))
        shares = in_parallel(share, firsts, processes=self._jobs, kind=list[int])
        return sorted(place for each in shares for place in each)


def _definitions(code: Code | None) -> dict[str, str]:
    nodes = ast.parse(as_script(code) if code else "").body
    return {n.name: ast.unparse(n) for n in nodes if isinstance(n, ast.FunctionDef | ast.ClassDef)}
