"""Writes the drafted exercises as an assignment, and proves each on the reference."""

import ast
import json
import re
import tempfile
import textwrap
import traceback
import warnings
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import replace
from importlib.util import decode_source
from io import StringIO
from pathlib import Path

from grader.authoring.drafting.candidates import Recipe
from grader.authoring.drafting.declarations import Declaration, Drafter
from grader.authoring.drafting.reference import ReferenceFile
from grader.authoring.drafting.trials import helpers_for
from grader.authoring.drafting.watchdog import ENDLESS, Overdue, Watchdog
from grader.authoring.release.handout import as_comment, generated_files
from grader.authoring.release.packing import write_files
from grader.authoring.release.scaffold import require_new_name
from grader.errors import AuthorError, UsageError
from grader.exercises.cases.draw_plan import draw_exercises
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.text import one_line

_MOST_SECONDS = 90  # to load the file, or to prove one exercise
_OPENING = '"""Inputs, points, examples and public checks. Students may read this file."""'


def draft_assignment(course: Course, name: str, path: Path) -> tuple[list[Path], list[Declaration]]:
    """The files that it wrote, and the exercises. One with a problem is written as a comment."""
    require_new_name(course, name)
    if path.suffix != ".py":
        raise UsageError("--from takes a .py file. For a notebook, see `grade import --help`.")
    quiet = StringIO()
    with warnings.catch_warnings(), redirect_stdout(quiet), redirect_stderr(quiet):
        warnings.simplefilter("ignore")
        draft = _AssignmentDraft(name, path, course.settings.seed)
        for declaration in draft.declarations:
            draft.prove(declaration)
    files = draft.files(draft.declarations)
    write_files(files, course.root)
    return [course.root / each for each in files], draft.declarations


class _AssignmentDraft:
    def __init__(self, name: str, path: Path, seed: int) -> None:
        self._name, self._seed, self._source = name, seed, path.read_bytes()
        self._watchdog = Watchdog()
        try:
            text = decode_source(self._source)
        except (SyntaxError, UnicodeError) as error:
            raise AuthorError(f"{path} is not UTF-8 text. Save it as that.") from error
        try:
            with self._watchdog.watching(_MOST_SECONDS):
                self._file = ReferenceFile(path, text, self._watchdog)
        except (Exception, SystemExit, Overdue) as error:
            frames = traceback.extract_tb(error.__traceback__)
            place = "".join([f", line {f.lineno}" for f in frames if f.filename == str(path)][-1:])
            raise AuthorError(f"{path}{place}: {type(error).__name__}: {error}") from error
        drafter = Drafter(self._file)
        if not drafter.found:
            raise UsageError(f"{path} has no function or class with a docstring. Add one to each.")
        drafted = {each: Declaration(each, Recipe(), problem=ENDLESS) for each in drafter.found}
        for each in drafted:
            with suppress(Overdue), self._watchdog.watching(_MOST_SECONDS):
                drafted[each] = drafter.draft(each)
        self.declarations: list[Declaration] = []
        for each in drafted:
            self._place(each, drafted.copy())

    def _place(self, name: str, waiting: dict[str, Declaration]) -> None:
        """Keeps the file's order, except that an exercise follows those that it uses."""
        if (declaration := waiting.pop(name, None)) and declaration not in self.declarations:
            for other in _needs(declaration):
                self._place(other, waiting)
            self.declarations.append(declaration)

    def prove(self, declaration: Declaration) -> None:
        """Builds it alone, if need be in a simpler form, and notes what stops it."""
        options = declaration.options
        earlier = self.declarations[: self.declarations.index(declaration)]
        working = {each.name: each for each in earlier if not each.problem}
        options["uses"] = [each for each in options.get("uses", ()) if each in working]
        if (forward := options.get("cache_from")) and forward not in working:
            declaration.problem = f"It needs {forward}, so put that right first."
        if declaration.problem:
            return
        first = self._fault([*working.values(), declaration])
        for simpler in _simpler(declaration) if first else ():
            if not self._fault([*working.values(), simpler]):
                vars(declaration).update(vars(simpler))
                return
        declaration.problem = first and f"{first.rstrip('.')}. Change its inputs in checks.py."

    def _fault(self, declarations: list[Declaration]) -> str:
        """What stops the last one from building."""
        with tempfile.TemporaryDirectory() as root:
            write_files(self.files(declarations), Path(root))
            try:
                loaded = LoadedAssignment(Course(Path(root).resolve()).folders(self._name))
                for other in declarations[:-1]:
                    loaded.assignment.exercises[other.name].points = 0
                with self._watchdog.watching(_MOST_SECONDS):
                    draw_exercises(loaded, self._seed)
                generated_files(loaded)
            except (AuthorError, Overdue) as error:
                cause = re.sub(r"^.*?checks\.py, line \d+: ", "", one_line(str(error)))
                return re.sub(r"\S*(?=reference\.py)", "", cause)
        return ""

    def files(self, declarations: list[Declaration]) -> dict[str, bytes]:
        handout = [f"# {self._title}"]
        for each in (each.name for each in declarations if not each.problem):
            summary = (ast.get_docstring(self._file.definitions[each]) or "").partition("\n\n")[0]
            handout += [f"## {each}", " ".join(summary.split()), f"<!-- exercise: {each} -->"]
        return {
            f"solutions/{self._name}/reference.py": self._source,
            f"assignments/{self._name}/checks.py": self._checks(declarations).encode(),
            f"assignments/{self._name}/handout.md": ("\n\n".join(handout) + "\n").encode(),
        }

    @property
    def _title(self) -> str:
        first = (ast.get_docstring(self._file.tree) or "").partition("\n")[0]
        return first.partition(". ")[0].rstrip(".") or self._name

    def _checks(self, declarations: list[Declaration]) -> str:
        parts, shared = [], dict[str, str]()
        for each in declarations:
            body, own = each.recipe.body(), f"{each.name.lower()}_inputs"
            inputs = own if each.problem else shared.setdefault(body, own)
            code = f"def {own}(d):\n{body}\n\n" * (inputs == own) + _exercise(each, inputs)
            note = textwrap.fill(f"TODO {each.name}: {each.problem}", 98)
            parts.append(as_comment(f"{note}\n{code}").rstrip() if each.problem else code)
        code = "\n\n\n".join(parts)
        imports, functions = helpers_for(code)
        api = "from grader.author import Assignment"
        api += "".join(f", {name}" for name in ("formula", "step") if f"{name}(" in code)
        allow = f", allow={_literal(self._file.packages)}" * bool(self._file.packages)
        assignment = f"assignment = Assignment({_literal(self._title)}, total=None{allow})"
        head = "\n\n".join(filter(None, [_OPENING, "\n".join(imports), api, assignment]))
        return "\n\n\n".join([head, *functions, code]) + "\n"


def _simpler(declaration: Declaration) -> Iterator[Declaration]:
    """Without its gradient checks, and then with fewer edge cases."""
    if declaration.methods:
        doubt = "The reference failed a gradient check, so that is left out."
        yield replace(declaration, methods=[], doubts=[*declaration.doubts, doubt])
    for skip in ["zeros_and_ties"], ["zeros_and_ties", "shortest_axes", "default_arguments"]:
        skip = sorted({*declaration.options["skip"], *skip})
        yield replace(declaration, options=declaration.options | {"skip": skip})


def _needs(declaration: Declaration) -> list[str]:
    return [declaration.options.get("cache_from", ""), *declaration.options.get("uses", ())]


def _exercise(declaration: Declaration, inputs: str) -> str:
    options = [f"{key}={_literal(value)}" for key, value in declaration.options.items() if value]
    listed = ", ".join([f'"{declaration.name}"', inputs, "points=1", *options])
    call = "assignment.exercise({})".format(listed if len(listed) < 72 else f"\n    {listed}\n")
    methods = [each.replace("'", '"') for each in declaration.methods]
    doubts = [f"# To check, in {declaration.name}: {each}" for each in declaration.doubts]
    return "\n".join(
        [*doubts, f"{'ex = ' * bool(methods)}{call}", *(f"ex.{each}" for each in methods)]
    )


def _literal(value: object) -> str:
    return repr(value) if value is True else json.dumps(value, ensure_ascii=False)
