"""A notebook's own tests outside the worker: what runs in which order, and Otter's verdicts.

The files that only grading has are under `solutions/NAME/hidden`.
"""

import doctest
import math
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import msgpack
from msgspec.structs import replace

from grader.data.source.code import Code, Source
from grader.data.source.set_up_cell import PAYLOAD_NAME, SET_UP
from grader.exercises.course.answer_files import AnswerFiles
from grader.exercises.course.answer_spec import AnswerSpec
from grader.exercises.course.layout import Folders
from grader.exercises.course.notebook_places import Landmarks, cells_of, find_places
from grader.exercises.course.notebook_starter import COPY_DATA, NotebookStarter
from grader.exercises.course.pytest_suite import definitions
from grader.exercises.course.suite import HIDDEN, DeclaredTest, Suite, TestGroup
from grader.worker.protocol import notebooks as n
from grader.worker.protocol.suites import Verdict

if TYPE_CHECKING:
    from grader.exercises.course.loaded_assignment import LoadedAssignment

_KIT_TOOLS = "check = debug = hint = pack = lambda *exercises: None"


@dataclass(frozen=True)
class CellTest:
    code: str
    after_line: int | None
    lenient: bool
    shows: str | None  # the expected output, in the first format


@dataclass
class CellTests(TestGroup):
    """The tests that stand at one place in the notebook."""

    cell: str = ""
    before: str = ""
    set_up: list[str] = field(default_factory=list)


class NotebookSuite(Suite):
    """Without a `tool`, the tests are in the first format: only an error or `shows` fails one."""

    runner = "grader.worker.runtime.suites.notebook_runner"
    packages = ("IPython",)

    def __init__(self, tool: str, is_solved: bool, groups: Mapping[str, CellTests]) -> None:
        self._tool, self._is_solved, self._groups = tool, is_solved, groups
        self.each_cell = ""
        self.locked: dict[str, str] = {}

    def files(self, folders: Folders, hidden: bool) -> dict[str, Path]:
        """Code finds the public ones beside the notebook and in `data/`."""
        every, found = folders.files(), dict[str, Path]()
        public, private = f"assignments/{self.name}/data/", f"solutions/{self.name}/{HIDDEN}/"
        for root, place in [(public, "data/"), (public, ""), *[(private, "")] * hidden]:
            found |= {place + k[len(root) :]: p for k, p in every.items() if k.startswith(root)}
        return found

    def work(self, code: Code) -> dict[str, bytes]:
        scripts = (each for each in code.helpers if each.path.endswith(".py"))
        files = code.data | {s.path: s.cells[0].text.encode(errors="replace") for s in scripts}
        root = posixpath.dirname(f"/{code.main.path}")
        places = {posixpath.relpath(f"/{path}", root): data for path, data in files.items()}
        return {place: data for place, data in places.items() if not place.startswith(".")}

    def script(self, code: Code | None, tests: list[DeclaredTest]) -> bytes:
        """The answer's side runs the public tests too, since later cells may rely on them."""
        source = code.main if code else Source("", ())
        cells, groups = list(cells_of(source)), list(self._groups.values())
        places, copies = find_places([cell for cell, _ in cells], list(map(self._marks, groups)))
        steps: list[tuple[float, n.CellStep | n.TestStep]] = [
            (place - 0.5, step)
            for place, group in zip(places, groups)
            for step in self._test_steps(group, {test.id for test in tests})
        ]
        for place, (cell, offset) in enumerate(cells):
            text = self.locked.get(cell.grade_id, cell.text)
            if PAYLOAD_NAME in text or SET_UP in text:
                text = text.replace(SET_UP, _KIT_TOOLS) if PAYLOAD_NAME not in text else _KIT_TOOLS
            is_locked = cell.grade_id in self.locked
            if (is_locked or cell.kind == "code") and place not in copies and text != COPY_DATA:
                steps.append((place, n.CellStep(text, cell.number, offset, not is_locked)))
        ordered = [step for _, step in sorted(steps, key=lambda each: each[0])]
        return msgpack.encode(
            n.NotebookScript(source.path, ordered, self.each_cell, not self._tool)
        )

    def names_read(self) -> dict[str, list[str]]:
        """A test also reads what the given functions that it names do."""
        found, helpers = {}, dict[str, str]()
        for name, group in self._groups.items():
            helpers |= definitions("\n".join(group.set_up))
            words = n.names_in(test.source.code for test in group.tests)
            while more := n.names_in(helpers.get(word, "") for word in words) - words:
                words |= more
            found[name] = sorted(words)
        return found

    def _marks(self, group: CellTests) -> Landmarks:
        if self._tool == "Otter":  # it runs a test that no cell calls at the end
            names = f"(?:{re.escape(group.name)}|{re.escape(group.cell or group.name)})"
            return Landmarks(names, "", "", group.before, False)
        public = "\n".join(test.source.code for test in group.tests if not test.is_hidden)
        return Landmarks(re.escape(group.name), group.cell, public, group.before, True)

    def _test_steps(self, group: CellTests, chosen: set[str]) -> Iterator[n.TestStep]:
        tests = [test for test in group.tests if test.id in chosen or not test.is_hidden]
        given = group.set_up
        for test, following in zip(tests, [*tests[1:], None]):
            own: CellTest = test.source
            step = n.TestStep(test.id, [own.code], given=given, lenient=own.lenient)
            if examples := self._examples(own):
                step.style, step.code = "doctest", [each.source for each in examples]
                step.may_raise = [k for k, each in enumerate(examples) if each.exc_msg]
            elif self._tool == "Otter":
                step.style = "function"
            elif following and following.source.after_line is not None:
                step.code = ["\n".join(own.code.split("\n")[: following.source.after_line])]
            elif self._tool:
                step.out_of = group.points
            step.follows = tests[0].id * (own.after_line is not None)
            step.lenient |= not self._tool
            given = []
            yield step
        # The answer's side must stop here for a hidden test's calls, and knows no more of it.
        yield from (n.TestStep(test.id, []) for test in group.tests if test not in tests)
        if given:
            yield n.TestStep("", [], given=given)

    def _examples(self, test: CellTest) -> list[doctest.Example]:
        if self._tool:
            return doctest.DocTestParser().get_examples(test.code) * (self._tool == "Otter")
        every = (each for group in self._groups.values() for each in group.tests)
        is_otter = any(each.points or each.source.shows is not None for each in every)
        return [doctest.Example(test.code, test.shows or "")] * is_otter

    def judge(self, test: DeclaredTest, verdict: Verdict) -> Verdict:
        """What a doctest should show never reaches a worker."""
        if verdict.outcome != "passed" or not (examples := self._examples(test.source)):
            return replace(verdict, printed=verdict.printed.replace(n.SEPARATOR, ""))
        outputs = verdict.printed.split(n.SEPARATOR) + [""] * len(examples)
        pairs = [(each.exc_msg or each.want, got) for each, got in zip(examples, outputs)]
        is_near = all(_ends_alike(*pair) for pair in pairs)
        if is_near and (test.source.lenient or not self._tool):
            return Verdict(test.id, "passed")
        for example, (want, got) in zip(examples, pairs):
            want, got = n.without_numpy_types(want), n.without_numpy_types(got)
            if not doctest.OutputChecker().check_output(want, got, 0):
                line = example.source.strip().split("\n")[-1].strip()
                want, got = (text.strip()[:300] or "nothing" for text in (want, got))
                message = verdict.message or f"`{line}` should show {want}, but shows {got}."
                error = verdict.error or n.ONLY_ITS_OUTPUT * (is_near and got != "nothing" != want)
                return Verdict(test.id, "failed", None, message, error)
        return Verdict(test.id, "passed")

    def score(self, group: TestGroup, earned: Sequence[tuple[float, float]]) -> float:
        if self._tool == "nbgrader":  # the parts of one cell, of which the last may give a number
            return math.prod(share for _, share in earned)
        return super().score(group, earned)

    def reference(self, loaded: "LoadedAssignment") -> Code | None:
        if not (self._is_solved and isinstance(starter := loaded.starter, NotebookStarter)):
            return None
        return replace(starter.reference.code, helpers=starter.solved_modules)

    def starter(self, files: AnswerFiles) -> NotebookStarter:
        return NotebookStarter(files)

    def spec(self, loaded: "LoadedAssignment") -> AnswerSpec | None:
        answers = loaded.starter.answers if loaded.starter else ()
        return AnswerSpec(self.name, tuple(answers), needs_prose=True)


def _ends_alike(want: str, got: str) -> bool:
    """Apart from spacing, and from lines that are printed above the expected ones."""
    words, lines = n.without_numpy_types(want).split(), n.without_numpy_types(got).split("\n")
    tail: list[str] = []
    while lines and len(tail) < len(words):
        tail = lines.pop().split() + tail
    return tail == words
