"""Puts an exception into words, at the student's own line."""

import re
from collections.abc import Mapping
from types import ModuleType

from grader.data.libraries.forbidden import Forbidden
from grader.data.libraries.parameters import ParameterError
from grader.data.source.blocks import Block
from grader.data.source.code import Location
from grader.data.source.modules import ROOT_PACKAGE
from grader.text import one_line
from grader.worker.runtime.importer import RefusedImport
from grader.worker.runtime.namespace import Failures, Unfinished

_LONGEST = 500
_MOST_CAUSES = 20
Explanation = tuple[str, Location | None]


def explain(blocks: Mapping[str, Block], failures: Failures, error: BaseException) -> Explanation:
    """A name that was not found is traced to the statement that failed to bind it."""
    location, names = _location(blocks, error), list[str]()
    while len(names) < _MOST_CAUSES and (name := _missing_name(error)):
        place, cause = failures.get(name) or failures.get("*") or (None, error)
        if cause is error:
            break
        names.append(name)
        error, location = cause, _location(blocks, cause) or place
    opening = f"{names[0]} could not be defined. " if names else ""
    return one_line(opening + _sentence(error))[:_LONGEST], location


def _location(blocks: Mapping[str, Block], error: BaseException) -> Location | None:
    """The deepest line of the student's code."""
    deepest = None
    trace = BaseException.__dict__["__traceback__"].__get__(error)  # whatever a subclass overrides
    while trace:
        if trace.tb_frame.f_code.co_filename in blocks:
            deepest = trace
        trace = trace.tb_next
    if not deepest:
        return None
    code = deepest.tb_frame.f_code
    function = "" if code.co_name == "<module>" else code.co_name
    return blocks[code.co_filename].locate(deepest.tb_lineno or 1, function)


def _missing_name(error: BaseException) -> str | None:
    of_module = type(error) is AttributeError and type(error.obj) is ModuleType
    if not (of_module or type(error) in (NameError, UnboundLocalError, ImportError)):
        return None
    quoted = re.findall(r"'(\w+)'", _text(error))
    return quoted[-1 if of_module else 0] if quoted else None


def _sentence(error: BaseException) -> str:
    if type(error) in (RefusedImport, Unfinished, Forbidden, ParameterError):
        return _text(error)
    kind = type.__dict__["__name__"].__get__(type(error))[:_LONGEST]
    text = _text(SyntaxError(error.msg) if isinstance(error, SyntaxError) else error)
    return f"{kind}: {text}".replace(f"{ROOT_PACKAGE}.", "") if text else kind


def _text(error: BaseException) -> str:
    try:
        return str.__getitem__(str(error), slice(_LONGEST))
    except (Exception, SystemExit):
        return ""
