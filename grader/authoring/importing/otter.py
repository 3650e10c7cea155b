"""Reads an Otter source notebook, whose raw cells mark out questions, solutions and tests."""

import ast
import re
from contextlib import suppress
from typing import Any

import yaml

from grader.authoring.importing.draft import (
    Draft,
    DraftQuestion,
    DraftTest,
    SourceCell,
    as_solution,
    title_of,
)
from grader.authoring.importing.older_otter import IGNORE, has_older_questions, with_raw_cells
from grader.data.source.cell_tests import Test
from grader.errors import UsageError

_WRITE_HERE = "_Type your answer here, replacing this text._"
_MARKER = re.compile(
    r"#\s*(ASSIGNMENT CONFIG|(?:BEGIN|END) (?:QUESTION|SOLUTION|TESTS|PROMPT))\s*?(?:\n|$)", re.I
)
_FENCED = re.compile(r"```otter\n(.*?)\n?```\s*", re.DOTALL)  # for editors without raw cells
_TEST_CONFIG = re.compile(r".*# BEGIN TEST CONFIG.*\n((?:.*\n)*?).*# END TEST CONFIG.*\n?", re.I)
_LINE = re.compile(r"# ?SOLUTION")
_PLUGIN = re.compile(r"^.*# BEGIN PLUGIN.*\n(?:.*\n)*?.*# END PLUGIN.*\n?", re.M)


def _marker(cell: Any) -> tuple[str, str]:
    """Its name, and the settings below it."""
    fenced = _FENCED.fullmatch(cell.source) if cell.cell_type == "markdown" else None
    text = fenced[1] if fenced else cell.source if cell.cell_type == "raw" else ""
    found = _MARKER.match(text.strip())
    return (found[1].upper(), text.strip()[found.end() :]) if found else ("", "")


def is_otter(cells: list[Any]) -> bool:
    return _has_raw_questions(cells) or has_older_questions(cells)


def is_otter_handout(cells: list[Any]) -> bool:
    return any("otter.Notebook(" in cell.source for cell in cells)


def _has_raw_questions(cells: list[Any]) -> bool:
    return any(_marker(cell)[0] == "BEGIN QUESTION" for cell in cells)


class OtterReader:
    def __init__(self) -> None:
        self._draft = Draft("Otter", tests_share_names=False)
        self._open: list[str] = []  # the blocks around the present cell
        self._has_functions = False  # each test is a function, and not a cell with its output

    def read(self, cells: list[Any]) -> Draft:
        numbered = enumerate(cells, 1) if _has_raw_questions(cells) else with_raw_cells(cells)
        for number, cell in numbered:
            marker, settings = _marker(cell)
            if marker == "ASSIGNMENT CONFIG":
                self._configure(number, _settings(number, settings))
            elif marker:
                edge, block = marker.split()
                self._cross(number, edge, block, settings)
            elif IGNORE.match(cell.source):
                self._draft.notes.append((number, "Left out, as it is marked to be ignored."))
            elif self._open[-1:] == ["TESTS"]:
                self._add_test(number, cell)
            else:
                self._add_cell(number, cell)
        if self._open:
            raise UsageError(f"The notebook ends with no # END {self._open[-1]}.")
        return self._draft

    def _configure(self, number: int, settings: dict[str, Any]) -> None:
        draft = self._draft
        draft.files = [str(name) for name in settings.pop("files", None) or ()]
        tests, generate = settings.pop("tests", None), settings.pop("generate", None)
        self._has_functions = isinstance(tests, dict) and tests.get("ok_format") is False
        generate = generate if isinstance(generate, dict) else {}
        seed = settings.pop("seed", None) or {}
        seed = seed if isinstance(seed, dict) else {"autograder_value": seed}
        variable = seed.get("variable") or generate.pop("seed_variable", None)
        value = seed.get("autograder_value", generate.pop("seed", None))
        if isinstance(value, int) and str(variable).isidentifier():
            seeding = (
                f'__import__("numpy").random.seed({value}); __import__("random").seed({value})'
            )
            draft.each_cell = f"{variable} = {value}" if variable else seeding
        draft.note_unused(number, [*map(str, settings), *(f"generate: {key}" for key in generate)])

    def _cross(self, number: int, edge: str, block: str, settings: str) -> None:
        around = [] if block == "QUESTION" else ["QUESTION"]
        if self._open != (around if edge == "BEGIN" else [*around, block]):
            raise UsageError(f"Cell {number}: # {edge} {block} is out of place.")
        self._open = [*around, block] if edge == "BEGIN" else around
        cells = self._draft.cells
        if (edge, block) == ("BEGIN", "QUESTION"):
            self._question, self._number = _settings(number, settings), number
            self._tests: list[DraftTest] = []
            self._points: list[float | None] = []
            self._start, self._has_prompt = len(cells), False
            self._answer: int | None = None  # its first cell's place
        elif block == "QUESTION":
            self._end_question()
        elif edge == "BEGIN" and block != "TESTS":
            self._has_prompt |= block == "PROMPT"
            self._answer = len(cells) if self._answer is None else self._answer

    def _add_cell(self, number: int, cell: Any) -> None:
        kind, text = cell.cell_type, _PLUGIN.sub("", cell.source)
        if text != cell.source:
            self._draft.notes.append((number, "Its plugin is left out."))
        own = SourceCell(number, kind, text, attachments=cell.get("attachments"))
        if self._open[-1:] == ["SOLUTION"] and kind != "code":
            if "otter_include" not in cell.metadata.get("tags", ()):
                own.text = as_solution(re.sub(".*(BEGIN|END) SOLUTION.*", "", text), kind)
                own.role = "answer"
        elif self._open[1:] or "BEGIN SOLUTION" in text or (kind == "code" and _LINE.search(text)):
            own.role = "answer"
        self._draft.cells.append(own)

    def _add_test(self, number: int, cell: Any) -> None:
        if cell.cell_type != "code" or not cell.source.strip():
            if cell.source.strip():
                self._draft.notes.append((number, "Left out, as it is text among the tests."))
            return
        code = cell.source.strip("\n")
        first, _, rest = code.partition("\n")
        is_hidden = bool(re.match(r"\s*#.*\bhidden\b", first, re.I))
        config = _TEST_CONFIG.match(code)
        settings = _settings(number, config[1]) if config else {}
        code = code[config.end() :] if config else rest if is_hidden else code
        is_hidden = bool(settings.pop("hidden", is_hidden))
        run = Test(_called(code)) if self._has_functions else Test(code, _shown(code, cell))
        advice = "" if is_hidden else str(settings.pop("failure_message", None) or "")
        title = "" if is_hidden else title_of(code)
        self._tests.append(DraftTest(number, run, is_hidden, title=title, advice=advice))
        self._points.append(settings.pop("points", None))
        self._draft.note_unused(number, list(map(str, settings)))

    def _end_question(self) -> None:
        draft, settings, number = self._draft, self._question, self._number
        name = settings.pop("name", f"cell_{number}")
        points, is_manual = settings.pop("points", None), settings.pop("manual", False)
        all_or_nothing = settings.pop("all_or_nothing", False)
        draft.note_unused(number, list(map(str, settings)))
        end = len(draft.cells)
        if self._tests:
            try:
                shares = _shares(points, self._points)
            except (TypeError, ValueError) as error:
                raise UsageError(f"Cell {number}: the points of {name} do not add up.") from error
            for test, share in zip(self._tests, shares):
                test.points = 0 if all_or_nothing else share
            draft.add_exercise(draft.name_for(name, number), sum(shares), self._tests)
        if is_manual:
            if self._tests:
                name, points = f"{name}_by_hand", 1
                note = f"Its points go to its tests. Marking by hand is {name}, with 1 point."
                draft.notes.append((number, note))
            self._add_question(draft.name_for(name, number), 1 if points is None else points, end)
        elif not self._tests:
            draft.notes.append((number, f"{name} has no tests and is not manual: no points."))

    def _add_question(self, name: str, points: float, end: int) -> None:
        cells = self._draft.cells
        first = end if self._answer is None else self._answer
        prompt = "\n\n".join(c.text for c in cells[self._start : first] if c.kind == "markdown")
        prompt = re.sub(r"(?s)\s*<!--\nBEGIN QUESTION.*?-->", "", prompt)
        code = [c.handed_out() for c in cells[first:end] if c.kind == "code"]
        question = DraftQuestion(name, float(points), self._number, prompt, "text", first, end)
        question.answer, question.placeholder = ("code", code[0]) if code else ("text", _WRITE_HERE)
        if self._has_prompt:
            question.placeholder = cells[first].text
        # Otter's own handout has this comment, so one text ends the answer in both.
        question.until = "END QUESTION"
        cells.insert(end, SourceCell(self._number, "markdown", "<!-- END QUESTION -->"))
        self._draft.parts.append(question)


def _settings(number: int, text: str) -> dict[str, Any]:
    with suppress(yaml.YAMLError):
        if isinstance(settings := yaml.safe_load(text) or {}, dict):
            return settings
    raise UsageError(f"Cell {number}: its settings are not lines such as `name: q1`.")


def _shares(total: Any, own: list[float | None]) -> list[float]:
    """Tests without points share what the question has left. With none at all, it has 1."""
    if isinstance(total, dict):
        total = total.get("each", 1) * len(own)
    if isinstance(total, list):
        own, total = [each for each, _ in zip(total, own, strict=True)], None
    taken = sum(each or 0 for each in own)
    left = float((taken or 1) if total is None else total) - taken
    if left < -1e-9:
        raise ValueError
    return [max(left, 0) / own.count(None) if each is None else float(each) for each in own]


def _shown(code: str, cell: Any) -> str | None:
    """The cell's saved output, if the test is about one."""
    output = "".join(
        each.get("text", "") + each.get("data", {}).get("text/plain", "")
        for each in cell.get("outputs", ())
        if each.get("name") != "stderr"
    )
    with suppress(SyntaxError, IndexError):
        if isinstance(ast.parse(code).body[-1], ast.Expr):
            return output.strip()
    return output.strip() or None


def _called(code: str) -> str:
    """Otter passes a test function the notebook's values that its parameters name."""
    with suppress(SyntaxError, IndexError):
        if isinstance(function := ast.parse(code).body[0], ast.FunctionDef):
            names = ("globals()" if each.arg == "env" else each.arg for each in function.args.args)
            definition = "\n".join(code.split("\n")[: function.end_lineno])
            return f"{definition}\n\n{function.name}({', '.join(names)})"
    return code
