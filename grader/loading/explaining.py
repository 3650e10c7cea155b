"""Puts an exception into words, at the student's own line."""

from collections.abc import Mapping
from types import FrameType, ModuleType

from grader.loading.pages import Page
from grader.loading.running import FAILURES, Failure, RefusedImport, UndefinedImport
from grader.source.code import Location
from grader.text import one_line

_LONGEST = 500
_MOST_CAUSES = 20
Explanation = tuple[str, Location | None]


def explain(pages: Mapping[str, Page], error: BaseException, depth: int = 0) -> Explanation:
    frame, location = None, None
    trace = BaseException.__dict__["__traceback__"].__get__(error)  # whatever a subclass overrides
    while trace:
        if trace.tb_frame.f_code.co_filename in pages:
            frame, line = trace.tb_frame, trace.tb_lineno
        trace = trace.tb_next
    if frame:
        function = "" if frame.f_code.co_name == "<module>" else frame.f_code.co_name
        location = pages[frame.f_code.co_filename].locate(line or 1, function)
        if depth < _MOST_CAUSES and (cause := _cause(error, frame)):
            return explain_failure(pages, *cause, depth + 1)
    text = _text(error)
    if type(error) is RefusedImport:
        return text, location
    kind = one_line(type.__dict__["__name__"].__get__(type(error))[:_LONGEST])
    return (f"{kind}: {text}" if text else kind)[:_LONGEST], location


def explain_failure(
    pages: Mapping[str, Page], name: str, failure: Failure, depth: int = 0
) -> Explanation:
    """Why `name` has no value. Only the outermost name is told, with the innermost cause."""
    statement, error = failure
    if error is statement.error:
        text = f"{type(error).__name__}: {_text(SyntaxError(error.msg))}"
        location = statement.page.locate(error.lineno or statement.first)
    else:
        text, found = explain(pages, error, depth + 1)
        location = found or statement.page.locate(statement.first)
    return (text if depth > 1 else f"{name} could not be defined. {text}"), location


def _cause(error: BaseException, frame: FrameType) -> tuple[str, Failure] | None:
    """The failed statement that should have bound the name that was not found."""
    if type(error) is UndefinedImport:
        return error.cause
    if type(error) is NameError:
        name, scope = error.name, frame.f_builtins
    elif type(error) is AttributeError and type(error.obj) is ModuleType:
        name, scope = error.name, vars(error.obj).get("__builtins__", {})
    else:
        return None
    if type(name) is not str or type(scope) is not dict:
        return None
    failures = scope.get(FAILURES, {})
    failure = failures.get(name) or failures.get("*")
    return (name, failure) if failure and failure[1] is not error else None


def _text(error: BaseException) -> str:
    try:
        return one_line(str.__getitem__(str(error), slice(_LONGEST)))[:_LONGEST]
    except (Exception, SystemExit):
        return ""
