"""Refuses to publish anything that holds a reference, a hidden check or a mistake's code."""

import ast
import io
import re
import tarfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress

from grader.data.source.code import Code, Location, Source
from grader.data.source.compiling import parse
from grader.data.source.modules import Modules
from grader.errors import AuthorError
from grader.exercises.course.answer_files import AnswerFiles
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.exercises.course.starter import Starter

_CODE = (".py", ".ipynb")
_TELLING = 12  # characters; a shorter body, such as `return x`, gives nothing away
_COMMENT = re.compile(r"(?<=\S) +#.*|^\s*#(?!.*\breturn\b).*", re.MULTILINE)
_LAYOUT = re.compile(r"""\\n|[\s()'"\\,#]""")


def refuse_leaks(loaded: LoadedAssignment, files: Mapping[str, bytes]) -> None:
    texts = {name: _essence(data.decode(errors="replace")) for name, data in _unpacked(files)}
    for place, function, bodies in _private_code(loaded):
        for name, text in texts.items():
            if any(body in text for body in bodies if len(body) >= _TELLING):
                raise AuthorError(
                    f"Nothing was released: {name} holds the code of {function} ({place}). "
                    "Take it out of the public files."
                )


def _unpacked(files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """Each file, and the code inside each archive."""
    for name, data in files.items():
        if name.endswith(".whl"):
            continue
        yield name, data
        if zipfile.is_zipfile(io.BytesIO(data)):
            with suppress(zipfile.BadZipFile, RuntimeError), zipfile.ZipFile(io.BytesIO(data)) as z:
                code = (inner for inner in z.namelist() if inner.endswith(_CODE))
                yield from ((f"{name}/{inner}", z.read(inner)) for inner in code)
        elif name.endswith((".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")):
            with suppress(tarfile.TarError), tarfile.open(fileobj=io.BytesIO(data)) as tar:
                for inner in tar:
                    if inner.name.endswith(_CODE) and (file := tar.extractfile(inner)):
                        yield f"{name}/{inner.name}", file.read()


def _given(starter: Starter) -> list[Source]:
    """The stubs, without unmarked copies of the answers. Such a copy excuses no leak."""
    marked = [
        stub
        for path, stub in starter.sources.items()
        if stub != starter.reference.sources.get(path)
    ]
    answers = {
        name
        for stub in marked
        for _, name, forms in _bodies(stub)
        if "NotImplementedError" in max(forms)
    }
    others = (stub for stub in starter.sources.values() if stub not in marked)
    return marked + [each for each in others if answers.isdisjoint(n for _, n, _ in _bodies(each))]


def _private_code(loaded: LoadedAssignment) -> Iterator[tuple[str, str, set[str]]]:
    """Each piece of secret code: its place, its name and the ways that it may be written."""
    starter = loaded.starter
    stubs = _given(starter) if starter else ()
    given = {form for stub in stubs for _, _, forms in _bodies(stub) for form in forms}
    for name, path in loaded.folders.files().items():
        if name.startswith("solutions/") and name.endswith((".py", ".ipynb")):
            for location, function, forms in _bodies(AnswerFiles(path, ()).sources[path.name]):
                if not forms & given:
                    yield f"{path.parent}/{location}", function, forms
    if loaded.reference_code:
        modules = Modules(loaded.reference_code)
        for name, exercise in loaded.assignment.exercises.items():
            if exercise.form.is_variable and (last := next(modules.definitions(name), None)):
                yield str(last.location), name, {_essence(last.text)}
    # A line or two of a solution may well be in the given code too.
    shown = _essence("\n".join(cell.text for stub in stubs for cell in stub.cells))
    for place, text in starter.solutions if starter else ():
        if _essence(text) not in shown:
            yield place, "a solution", {_essence(text)}


def _bodies(source: Source) -> Iterator[tuple[Location, str, set[str]]]:
    """Each function's body, as written and as a formatter would write it."""
    for statement in Modules(Code(source)).main.statements:
        if not statement.is_definition or statement.is_broken:
            continue
        lines = statement.text.split("\n")
        for top in parse(statement.text):
            for node in top.body if isinstance(top, ast.ClassDef) else [top]:
                if not isinstance(node, ast.FunctionDef):
                    continue
                if body := node.body[ast.get_docstring(node) is not None :]:
                    written = "\n".join(lines[body[0].lineno - 1 : node.end_lineno])
                    forms = {_essence(written), _essence("\n".join(map(ast.unparse, body)))}
                    line = statement.first + node.lineno - 1
                    yield statement.block.locate(line), node.name, forms


def _essence(text: str) -> str:
    return _LAYOUT.sub("", _COMMENT.sub("", text))
