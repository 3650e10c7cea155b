"""Sends a student to the helper that is wrong, and not to the function that calls it."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.data.results.model import ExerciseResult, Status
from grader.kits.student.syntax import Definitions

_NOT_TO_BLAME = (Status.PASSED, Status.GRADER_FAULT)


def helpers_first(
    results: Sequence[ExerciseResult], definitions: Definitions, wanted: Sequence[str]
) -> list[ExerciseResult]:
    """The `wanted` results, each after the failing helper that could explain it."""
    by_name = {result.name: result for result in results}
    shown: dict[str, ExerciseResult] = {}

    def show(result: ExerciseResult) -> None:
        helpers = (by_name[name] for name in definitions.used_by(result.name) if name in by_name)
        causes = [
            helper
            for helper in helpers
            if _could_explain(helper, result)
            and result.name not in definitions.used_by(helper.name)
        ]
        if causes:
            show(causes[-1])
            result = _waiting_for(causes[-1], result)
        shown.setdefault(result.name, result)

    for name in wanted:
        show(by_name[name])
    return list(shown.values())


def _could_explain(helper: ExerciseResult, result: ExerciseResult) -> bool:
    if helper.status in _NOT_TO_BLAME or result.status in (*_NOT_TO_BLAME, Status.NOT_STARTED):
        return False
    return _wrong_on_ordinary_inputs(helper) or not _wrong_on_ordinary_inputs(result)


def _wrong_on_ordinary_inputs(result: ExerciseResult) -> bool:
    return any(c.kind == "reference" and c.status is not Status.PASSED for c in result.checks)


def _waiting_for(helper: ExerciseResult, result: ExerciseResult) -> ExerciseResult:
    """Drops the diagnosis, which may be of the helper's mistake."""
    fault = "is not written yet" if helper.status is Status.NOT_STARTED else "does not pass yet"
    return ExerciseResult(
        result.name,
        result.score,
        result.max_score,
        result.status,
        diagnosis=None,
        checks=[replace(check, message="") for check in result.checks],
        message=f"It calls `{helper.name}`, which {fault}. Fix `{helper.name}` first.",
        output=result.output,
        code=result.code,
    )
