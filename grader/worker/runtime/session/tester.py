"""The tests' side: runs each test as a notebook cell, with the student's names in reach."""

import ast
import inspect
import io
import linecache
import re
import socket
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.data.source.cell_tests import Test
from grader.data.values.arguments import seed_globals
from grader.text import one_line
from grader.worker.protocol.session import Begin, Begun, Verdict
from grader.worker.runtime.notebook_shell import display
from grader.worker.runtime.session.answers import TESTS_MODULE, Answers, Unreadable
from grader.worker.runtime.session.remote import BUILTINS, is_remote
from grader.worker.runtime.session.stand_ins import supply_nose

_NOTE = "_noted_side"
_NUMPY_SCALAR = re.compile(r"np\.(?:\w+\d\d?|str_)\(([^()]*)\)|np\.(True|False)_")
_SHOWN = 300


class _Names(dict[str, Any]):
    """The tests' globals. A name that the present test `reads` or `sets` is the student's."""

    def __init__(self, answers: Answers) -> None:
        super().__init__(__name__=TESTS_MODULE, __builtins__=BUILTINS, display=display)
        self._answers = answers
        self.begin_test(Test(""))

    def begin_test(self, test: Test) -> None:
        self._theirs, self._sets = set(test.reads), test.sets

    def __getitem__(self, name: str) -> Any:
        return self._answers.read(name) if name in self._theirs else super().__getitem__(name)

    def __setitem__(self, name: str, value: Any) -> None:
        if name in self._sets:
            self._answers.ask("assign", name, value)
        else:
            self._theirs.discard(name)
        super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        if name in self._sets:
            self._answers.ask("delete", name)
        self.pop(name, None)

    def __contains__(self, name: object) -> bool:
        if name in self._theirs:
            return name in self._answers.ask("names")
        return super().__contains__(name)

    def keys(self) -> Any:
        return [*self, *filter(self.__contains__, self._theirs)]

    def get(self, name: str, default: Any = None) -> Any:
        if name not in self:
            return default
        return self[name]


class _Main(ModuleType):
    """So that `mock.patch("__main__.name")` reaches the student's name."""

    def __init__(self, names: _Names) -> None:
        super().__init__(TESTS_MODULE)
        vars(self)["_names"] = names

    def __getattr__(self, name: str) -> Any:
        if name not in self._names:
            raise AttributeError(name)
        return self._names[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self._names[name] = value

    def __delattr__(self, name: str) -> None:
        del self._names[name]


class Tester:
    def __init__(self, channel: socket.socket, begin: Begin) -> None:
        seed_globals(begin.seed)
        self._answers = Answers(channel)
        self._names = _Names(self._answers)
        self._count = 0

    def serve(self) -> None:
        sys.modules[TESTS_MODULE] = _Main(self._names)
        sys.path.append(str(Path.cwd()))  # for the assignment's own modules
        own, ask = inspect.getsource, self._answers.ask
        vars(inspect)["getsource"] = lambda it: ask("source", it) if is_remote(it) else own(it)
        self._answers.send(Begun())
        while isinstance(test := self._answers.receive(), Test):
            self._answers.send(self._judge(test))

    def _judge(self, test: Test) -> Verdict:
        answers, verdict = self._answers, Verdict()
        answers.begin_test(test.trusts)
        self._names.begin_test(test)
        self._count += 1
        self._sides: list[Any] = []
        filename = f"<test {self._count}>"
        linecache.cache[filename] = 0, None, test.code.splitlines(True), filename
        if "nose" in test.code:
            supply_nose()
        try:
            with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()):
                value = self._run(test, filename)
                answers.send_edits()
                verdict.shown = output.getvalue()[-100_000:] if test.trusts is None else ""
                if test.shows is not None and (wrong := _wrong_output(test, output, value)):
                    verdict.failure = f"{wrong} {self._compared(self._last_line)}".strip()
        except Unreadable:
            verdict.failure = "Your code gives a value that the test cannot read."
        except BaseException as error:
            frames = traceback.extract_tb(error.__traceback__)
            line = next((each.line for each in frames[::-1] if each.filename == filename), "")
            verdict.failure = f"The test stops at `{(line or '')[:_SHOWN]}`. "
            for raised, message, verdict.location in answers.errors:
                if raised is error:
                    verdict.raised, verdict.failure = type(error).__name__, message or "An error."
                    break
            else:
                verdict.location = None
                verdict.failure = (verdict.failure + self._cause(error)).strip()
        verdict.printed, verdict.trusted = answers.printed, sorted(answers.trusted)
        return verdict

    def _run(self, test: Test, filename: str) -> Any:
        """Returns the value of a last expression."""
        tree = ast.parse(test.code, filename)
        for node in ast.walk(tree):
            if isinstance(node, ast.Assert):
                _note_sides(node.test)
        last = tree.body[-1] if tree.body else None
        self._last_line = last.lineno if last else 0
        if isinstance(last, ast.Expr):
            _note_sides(last.value)
            tree.body.pop()
        dict.__setitem__(self._names, _NOTE, self._note)
        exec(compile(tree, filename, "exec", optimize=0), self._names)
        if isinstance(last, ast.Expr):
            return eval(compile(ast.Expression(last.value), filename, "eval"), self._names)
        return None

    def _note(self, value: Any, line: int) -> Any:
        self._sides = [*self._sides[-1:], (value, line)]
        return value

    def _compared(self, line: int | None) -> str:
        sides = [_plain(repr(value))[:_SHOWN] for value, at in self._sides if at == line]
        return f"It compares {' and '.join(sides)}." if sides[1:] else ""

    def _cause(self, error: BaseException) -> str:
        try:
            if not isinstance(error, AssertionError):
                return f"{type(error).__name__}: {one_line(str(error))[:_SHOWN]}"
            compared = self._compared(traceback.extract_tb(error.__traceback__)[-1].lineno)
            return f"{compared} {' '.join(str(error).split())[: 2 * _SHOWN]}".strip()
        except BaseException:  # a student's `__repr__` may fail too
            return ""


def _note_sides(node: ast.expr) -> None:
    """Makes a comparison keep its two values, for the message."""

    def noted(side: ast.expr) -> ast.expr:
        call = ast.Call(ast.Name(_NOTE, ast.Load()), [side, ast.Constant(node.lineno)], [])
        return ast.fix_missing_locations(ast.copy_location(call, side))

    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        node.left, node.comparators = noted(node.left), [noted(node.comparators[0])]


def _wrong_output(test: Test, output: io.StringIO, value: Any) -> str:
    """Prints that the answer adds to the right value cost nothing."""
    printed = output.getvalue()
    shown, expected = "" if value is None else repr(value), _plain(test.shows or "")
    if expected == _plain(printed + shown) or (
        expected == _plain(shown) and (value is not None or not expected)
    ):
        return ""
    line = test.code.strip().split("\n")[-1].strip()[:_SHOWN]
    given = _plain(shown or printed)[:_SHOWN] or "nothing"
    return f"`{line}` should show {expected[:_SHOWN] or 'nothing'}, but shows {given}."


def _plain(text: str) -> str:
    """Without the spacing and the names of scalar types, which differ between versions."""
    return " ".join(_NUMPY_SCALAR.sub(lambda found: found[1] or found[2], text).split())
