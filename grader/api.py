"""Grading from an instructor's own script. See docs/api.md."""

import io
import json
import os
from pathlib import Path
from typing import Any, Literal

from grader.errors import AuthorError, GraderFault, UsageError

__all__ = ["AuthorError", "GraderFault", "UsageError", "grade"]

_Path = str | os.PathLike[str]


def grade(
    assignment: str,
    *paths: _Path,
    course: _Path | None = None,
    out: _Path | None = None,
    roster: _Path | None = None,
    mode: Literal["auto", "single", "class"] = "auto",
    seed: int | None = None,
    jobs: int | None = None,
    lines: bool = True,
    sandbox: bool = True,
) -> dict[str, Any]:
    """Does what `grade run` does, and returns what its `--json` prints, with `"notices"` added.

    Raises `UsageError` for what the caller can put right, and `GraderFault` if the grader failed
    on any submission, since that score would not be the student's mark.
    """
    from grader.marking.pipeline.grading import Request, grade_class
    from grader.reports.json_report import write_json

    if not paths:
        raise UsageError("Name at least one file, folder or zip to grade.")
    if mode not in ("auto", "single", "class"):
        raise UsageError(f'mode is "auto", "single" or "class", not {mode!r}.')
    if (jobs is not None and jobs < 1) or (seed is not None and not 0 <= seed <= 2**63):
        raise UsageError("jobs must be 1 or more, and seed from 0 to 2**63.")
    request = Request(
        assignment,
        tuple(map(Path, paths)),
        course_dir=_path(course or os.environ.get("LOSSGRADE_COURSE")),
        out=_path(out),
        roster=_path(roster),
        mode=mode,
        seed=seed,
        jobs=jobs,
        lines=lines,
        sandbox=sandbox,
    )
    document = io.BytesIO()
    with grade_class(request) as graded:
        if graded.faults:
            raise GraderFault(
                f"The grader failed on {graded.faults} of the submissions. Run again."
            )
        write_json(document, graded.loaded.name, graded.seed, graded.results())
    return {**json.loads(document.getvalue()), "notices": graded.notices}


def _path(given: _Path | None) -> Path | None:
    return Path(given) if given else None
