"""Refuses to publish anything that holds a reference, a hidden check or a mistake's code."""

import ast
import re
from collections.abc import Iterator, Mapping
from importlib.util import decode_source

from grader.course.loaded_assignment import LoadedAssignment
from grader.errors import AuthorError

_TELLING = 12  # characters; a shorter body, such as `return x`, gives nothing away
_COMMENT = re.compile(r"(?<=\S) +#.*|^\s*#(?!.*\breturn\b).*", re.MULTILINE)
_LAYOUT = re.compile(r"""\\n|[\s()'"\\,#]""")


def refuse_leaks(loaded: LoadedAssignment, files: Mapping[str, bytes]) -> None:
    texts = {
        name: _essence(data.decode(errors="replace"))
        for name, data in files.items()
        if not name.endswith(".whl")
    }
    for place, function, bodies in _private_bodies(loaded):
        for name, text in texts.items():
            if any(body in text for body in bodies if len(body) >= _TELLING):
                raise AuthorError(
                    f"Nothing was released: {name} holds the code of {function} ({place}). "
                    "Take it out of the public files."
                )


def _private_bodies(loaded: LoadedAssignment) -> Iterator[tuple[str, str, set[str]]]:
    """Each private function's body, as written and as a formatter would write it."""
    for name, path in loaded.folders.files().items():
        if not (name.startswith("solutions/") and name.endswith(".py")):
            continue
        source = decode_source(path.read_bytes())
        lines = source.splitlines()
        for top in ast.parse(source).body:
            for node in top.body if isinstance(top, ast.ClassDef) else [top]:
                if not isinstance(node, ast.FunctionDef):
                    continue
                if body := node.body[ast.get_docstring(node) is not None :]:
                    written = "\n".join(lines[body[0].lineno - 1 : node.end_lineno])
                    forms = {_essence(written), _essence("\n".join(map(ast.unparse, body)))}
                    yield f"{path}, line {node.lineno}", node.name, forms


def _essence(text: str) -> str:
    return _LAYOUT.sub("", _COMMENT.sub("", text))
