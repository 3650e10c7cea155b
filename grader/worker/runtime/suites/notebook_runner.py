"""Runs a notebook in IPython, with the author's tests at their places, as nbgrader and Otter do."""

import ast
import builtins
import inspect
import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any

from msgspec import msgpack

from grader.data.source.blocks import Block
from grader.worker.protocol import notebooks as n
from grader.worker.protocol.suites import Job, Verdict
from grader.worker.runtime.namespace import Failures
from grader.worker.runtime.streams import Printed
from grader.worker.runtime.suites.notebook_shell import load_plotting, start_shell
from grader.worker.runtime.suites.relay import Namespaces, Relay, value_of
from grader.worker.runtime.suites.serve import ALSO_READABLE, Link  # noqa: F401
from grader.worker.runtime.tracebacks import explain

_BINDING = re.compile(r"(?m)^(?:import .*|from .*|(?:def |class )?\w+)")
_FUNCTION = re.compile(r"(?m)^def (\w+)")
_JUDGING = {"abs", "all", "any", "isinstance", "len", "round", "sorted", "type"}  # of the builtins
_SKIPPED_LINES = re.compile(
    r"(?:[ \t]*\n)*"
)  # IPython counts from the first line that is not blank

load_plotting()


def run(job: Job, link: Link) -> str:
    notebook = _Notebook(job, link)
    wanted = notebook.test_ids if job.tests is None else set(job.tests) - set(job.decoys)
    decoys = [n.TestStep(each, ["_check()"]) for each in job.decoys if each in (job.tests or ())]
    for test in notebook.tests_in_order():
        if test.id in wanted:
            wanted.remove(test.id)
            for each in (*decoys[:1], test):
                notebook.report(each)
            del decoys[:1]
        elif job.role == "together" and test.code and link.step(test.id):
            notebook.verdict(test)  # for what it leaves behind
        if not wanted:
            break
    for each in decoys:
        notebook.report(each)
    return ""


def answers(job: Job, link: Link) -> Namespaces:
    notebook = _Notebook(job, link)
    tests, passed = notebook.tests_in_order(), list[n.TestStep]()

    def namespace(test: str, module: str) -> dict[str, Any]:
        """As it is before the cell or question that holds this test."""
        group = test.partition("::")[0]
        while not any(each.id.partition("::")[0] == group for each in passed):
            if passed and passed[-1].code and link.step(passed[-1].id):
                notebook.verdict(passed[-1])
            passed.append(next(tests))
        shell = notebook.shell
        return {k: v for k, v in shell.user_ns.items() if shell.user_ns_hidden.get(k, k) is not v}

    return namespace


class _Relayed(dict[str, Any]):
    """The tests' names in a confirming run. Those that the author's code lacks are the answer's."""

    def __init__(self, relay: Relay, given: dict[str, Any]) -> None:
        super().__init__(given)
        self._relay, self.theirs = relay, set[str]()

    def __missing__(self, name: str) -> Any:
        if name not in self.theirs or name in vars(builtins):
            raise KeyError(name)
        value = self[name] = self._relay.get(n.MAIN, name)
        return value


class _Notebook:
    def __init__(self, job: Job, link: Link) -> None:
        self._job, self._link = job, link
        self._script = msgpack.decode(job.script, type=n.NotebookScript)
        self._tests = {s.id: s for s in self._script.steps if isinstance(s, n.TestStep) and s.code}
        self.test_ids = set(self._tests)
        self._blocks: dict[str, Block] = {}
        self._helpers = set(_JUDGING)  # and the functions that the author's cells have defined
        self._failures: Failures = {}
        self._verdicts: dict[str, Verdict] = {}
        sys.path.insert(0, str(link.root))
        os.environ["NBGRADER_EXECUTION"] = "autograde"
        self.shell = start_shell()
        self._given: dict[str, Any] = {"__name__": n.MAIN}
        if job.role == "tests":
            self._given = self.shell.user_ns = _Relayed(link.relay, self.shell.user_ns)
            self._kept = dict(self._given)
        link.guard.keep_modules([__name__, type(self.shell).__module__, Link.__module__])
        link.guard.keep_modules(["IPython.core.interactiveshell", "IPython.core.compilerop"])
        link.guard.watch("\n".join(text for test in self._tests.values() for text in test.code))

    def tests_in_order(self) -> Iterator[n.TestStep]:
        """Runs the student's cells on the way to each test."""
        for step in self._script.steps:
            if isinstance(step, n.CellStep):
                name = f"<cell {step.number}>" if step.number else f"<line {step.offset + 1}>"
                if self._link.step(name):
                    self._run_cell(step, name)
                continue
            needed = self._job.role != "answer" or self._script.supplies_given
            if step.given and needed and self._link.step(f"before {step.id}"):
                self._run_given(step.given)
            yield step

    def report(self, test: n.TestStep) -> None:
        self._link.start(test.id)
        if isinstance(names := self._given, _Relayed):
            if not test.follows:  # a later cell of the student's may have bound a name anew
                names.clear()
                names.update(self._kept)
            names.theirs = set(self._link.relay.names(n.MAIN))
            if test.follows and test.follows not in self._verdicts:
                names.clear()
                names.update(self._kept)
                self.verdict(self._tests[test.follows])
        elif test.id in self._job.decoys:
            self.shell.user_ns["_check"] = self._link.decoy
        else:
            self._look_for_stand_ins(test)
        self._link.report(self.verdict(test))

    def verdict(self, test: n.TestStep) -> Verdict:
        first_part = self._verdicts.get(test.follows)
        if first_part and first_part.error not in ("", n.ONLY_ITS_OUTPUT):
            return Verdict(test.id, "failed")
        given = {} if test.follows else self._job.given.get(test.id.partition("::")[0], {})
        self.shell.user_ns.update({name: value_of(data) for name, data in given.items()})
        errors, output = self._new_streams()
        verdict, filename = Verdict(test.id, "passed"), f"<test {len(self._verdicts)}>"
        if test.style == "cell":
            error, value = self.shell.run(test.code[0], filename, True)
            verdict.printed = output.take()
            self._helpers.update(_FUNCTION.findall(test.code[0]))
            if error is None:
                _apply_nbgrader_rule(verdict, test, errors.take(), value)
        else:
            error = self._run_apart(test, filename, verdict, output)
        if error is not None:
            self._describe(verdict, error, test, filename)
        blank = (w for w in n.names_in(test.code) if dict.get(self.shell.user_ns, w) is ...)
        if test.style != "cell" and (name := next(blank, "")):  # as Otter hands out an answer
            verdict.error, verdict.message = "NotImplementedError", f"{name} is still `...`."
        self._verdicts[test.id] = verdict
        return verdict

    def _run_apart(
        self, test: n.TestStep, filename: str, verdict: Verdict, output: Printed
    ) -> BaseException | None:
        """Otter's tests bind no name in the notebook."""
        names = self.shell.user_ns
        try:
            if test.style == "function":
                own: dict[str, Any] = {}
                exec(compile(test.code[0], filename, "exec"), own)
                function = [each for each in own.values() if type(each) is FunctionType][-1]
                wanted = inspect.signature(function).parameters
                function(**{p: names if p == "env" else _value(names, p) for p in wanted})
                return None
            names = names if isinstance(names, _Relayed) else dict(names)
            for number, example in enumerate(test.code):
                try:
                    statements = ast.Interactive(ast.parse(example, filename).body)
                    exec(compile(statements, f"{filename}{number}", "single"), names)
                except Exception as error:
                    if number not in test.may_raise:
                        raise
                    print(traceback.format_exception_only(error)[-1], end="")
                text = output.take()
                verdict.printed += text + "\n" * (text[-1:] not in ("", "\n")) + n.SEPARATOR
        except BaseException as error:
            return error
        return None

    def _run_cell(self, cell: n.CellStep, filename: str) -> None:
        self._new_streams()
        if self._script.each_cell and not cell.text.startswith("%%"):
            exec(self._script.each_cell, self.shell.user_ns)
        above = "\n" * cell.offset
        text = cell.text[_SKIPPED_LINES.match(cell.text).end() :]  # type: ignore[union-attr]
        skipped = cell.offset + cell.text.count("\n") - text.count("\n")
        block = _CellBlock(text, above + cell.text, self._script.path, cell.number, skipped)
        self._blocks[filename] = block
        if cell.is_own:
            self._link.guard.own(filename)
        else:
            self._helpers.update(_FUNCTION.findall(text))
        if (error := self.shell.run(text, filename, False)[0]) is not None:
            line = error.lineno if isinstance(error, SyntaxError) else None
            for name in re.findall(r"\w+", " ".join(_BINDING.findall(text))):
                self._failures.setdefault(name, (block.locate(line or 1), error))

    def _run_given(self, given: list[str]) -> None:
        """A statement at a time, since one import may fail where the others do not."""
        self._new_streams()
        if isinstance(names := self._given, _Relayed):
            names.clear()
            names.update(self._kept)
            names.theirs = set()
        is_whole = self._job.role == "tests" or self._script.supplies_given
        for statement in (each for text in given for each in ast.parse(text).body):
            with suppress(Exception):
                if is_whole or isinstance(statement, ast.Import | ast.ImportFrom):
                    exec(compile(ast.Module([statement], []), "<given>", "exec"), names)
        self._kept = dict(names)
        if self._script.supplies_given:
            self.shell.user_ns.update({**names, **self.shell.user_ns})

    def _look_for_stand_ins(self, test: n.TestStep) -> None:
        """For a module or a helper of the test's that the student's code has replaced."""
        guard, names = self._link.guard, self.shell.user_ns
        if self.shell.ast_transformers or any(
            map(guard.is_own, self.shell.input_transformers_post)
        ):
            guard.sign("The code has IPython rewrite the tests.")
        code = "\n".join(test.code)
        for name in n.names_in(test.code) & names.keys() - set(_FUNCTION.findall(code)):
            ours, theirs = self._given.get(name), names[name]
            if isinstance(ours, ModuleType):
                is_module = isinstance(theirs, ModuleType) and theirs.__spec__ is not None
                is_replaced = f"{name}." in code and not is_module
            else:
                is_authors = name in self._helpers or getattr(ours, "__module__", n.MAIN) != n.MAIN
                is_replaced = is_authors and guard.is_own(theirs) and not guard.is_own(ours)
            if is_replaced and theirs is not ours:
                guard.sign(f"{name}, which the tests use, was replaced by the student's own.")

    def _describe(
        self, verdict: Verdict, error: BaseException, test: n.TestStep, filename: str
    ) -> None:
        message, location = explain(self._blocks, self._failures, error)
        location = self._link.describe(error)[1] or location
        for _ in range(len(self._blocks)):  # one failed cell may have caused another to fail
            if isinstance(error, NameError) and error.name in self._failures:
                error = self._failures[error.name][1]
        verdict.outcome = "failed" if isinstance(error, AssertionError) else "raised"
        verdict.message, verdict.error, verdict.location = message, type(error).__name__, location
        for frame, line in [] if location else traceback.walk_tb(error.__traceback__):
            if frame.f_code.co_filename.startswith(filename):
                code = test.code[int(frame.f_code.co_filename[len(filename) :] or 0)]
                shown = "".join(code.lstrip("\n").split("\n")[line - 1 : line]).strip()[:300]
                cause = message.removeprefix("AssertionError").removeprefix(": ")
                verdict.message = f"The test stops at `{shown}`. {cause}".strip()

    def _new_streams(self) -> tuple[Printed, Printed]:
        errors, stream = Printed(1000), sys.stderr
        output, sys.stderr = Printed(self._job.output_limit), stream
        return errors, output


class _CellBlock(Block, frozen=True):
    """Its code is compiled without the `offset` lines above it."""

    def locate(self, line: int, function: str = "") -> Any:
        return Block.locate(self, line + self.offset, function)


def _apply_nbgrader_rule(
    verdict: Verdict, test: n.TestStep, errors: str, value: str | None
) -> None:
    """Anything on stderr fails a cell, and a number at its end is the points that it earns."""
    if errors and not test.lenient:
        verdict.outcome, verdict.error = "failed", n.ONLY_ITS_OUTPUT
        verdict.message = f"A test fails if it gives a warning or an error message: {errors}"
    elif value and test.out_of:
        plain = value if test.lenient else n.without_numpy_types(value)
        with suppress(ValueError):
            if 0 <= (points := float(plain)) < test.out_of:
                verdict.outcome, verdict.share = "failed", points / test.out_of
                verdict.message = f"It earns {points:g} of {test.out_of:g} points."
                verdict.error = n.ONLY_ITS_OUTPUT * (plain != value)


def _value(names: dict[str, Any], name: str) -> Any:
    with suppress(KeyError):
        return names[name]
    return None
