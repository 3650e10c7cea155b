"""Reads `allow=` from the text of checks.py, whose own imports can take seconds to run."""

import ast
from contextlib import suppress

from grader.data.libraries.installed import import_name
from grader.exercises.course.layout import Folders


def declared_packages(folders: Folders) -> tuple[str, ...]:
    """As `Assignment.allowed` will be, or nothing unless the file has one such plain list."""
    with suppress(Exception):  # loading the file will report its faults
        if b"allow" in (text := (folders.public / "checks.py").read_bytes()):
            keywords = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.keyword))
            (given,) = (keyword.value for keyword in keywords if keyword.arg == "allow")
            return "numpy", *map(import_name, ast.literal_eval(given))
    return ()
