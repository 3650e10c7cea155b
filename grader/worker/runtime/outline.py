"""Describes an exercise's code before any of it runs, so the grader can believe the reply."""

import difflib
import re

from grader.data.source.code import Location
from grader.data.source.modules import Module, Modules
from grader.data.source.slicing import Slice
from grader.worker.protocol.messages import CodeOutline


def outline(modules: Modules, target: str, needed: Slice) -> CodeOutline:
    name = modules.home_of(target)[1]
    definitions = modules.definitions(target)
    last = next(definitions, None)
    untouched = bool(last and modules.is_untouched(name, last))
    stub = untouched or bool(last and last.is_stub)
    answers = (each for each in definitions if each.is_definition and modules.has_work(name, each))
    replaced = next((each.location for each in answers if each not in needed.statements), None)
    return CodeOutline(
        frozenset(needed.reads - {name, "*"}),
        untouched or needed.is_self_contained,  # starter code is not run, so it earns nothing
        any(each.names.has_branches for each in needed.statements),
        stub,
        last.block.excerpt(last.first, last.last, name) if last else None,
        replaced,
        _misplaced(modules, name) if not last or stub else None,
        [] if last else _similar(*modules.home_of(target)),
    )


def _similar(module: Module, name: str) -> list[tuple[str, Location]]:
    spellings = {other.lower(): other for other in sorted(module.binders)}
    close = map(spellings.__getitem__, difflib.get_close_matches(name.lower(), spellings, 5, 0.8))
    return [(other, module.binders[other][-1].location) for other in close]


def _misplaced(modules: Modules, name: str) -> tuple[str, Location] | None:
    for block in reversed(modules.main.blocks):
        header = rf"^[ \t]*(?:def|class) +{re.escape(name)} *[(:]"
        if block.ignored and (found := re.search(header, block.text, re.M)):
            line = block.offset + 1 + block.text.count("\n", 0, found.start())
            return block.ignored, block.locate(line)
    return None
