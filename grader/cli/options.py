"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from grader.errors import UsageError


def _only_over_xml(context: click.Context, option: click.Parameter, path: Path | None) -> Any:
    """`grade check --junit softmax.py` must not replace the student's work."""
    if path and path.is_file() and path.suffix != ".xml" and path.read_bytes()[:5] not in b"<?xml":
        raise UsageError(
            f"--junit would overwrite {path}. Follow it with a name such as junit.xml."
        )
    return path


course = click.option(
    "--course",
    "course_dir",
    type=click.Path(path_type=Path),
    metavar="DIR",
    envvar="LOSSGRADE_COURSE",
    show_envvar=True,
    help="A course made by `grade init`, in place of the bundled one.",
)
assignment = click.option(
    "--assignment", metavar="NAME", help="Outside a kit, if your file has another name."
)
jobs = click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Cores to use. Default: all."
)
no_sandbox = click.option(
    "--no-sandbox",
    is_flag=True,
    help="Keep only the separate process and the limits. For code that you trust.",
)
junit = click.option(
    "--junit", type=Path, metavar="FILE", callback=_only_over_xml, help="Write JUnit XML here."
)
feedback = click.option(
    "--feedback",
    type=click.Choice(["all", "diagnosis", "score"]),
    help="What students are told about the hidden checks. Default: the course's setting.",
)


def own_work(command: Callable[..., Any]) -> Callable[..., Any]:
    """The options that say where a student's answers are."""
    about = "Your answers. Default: the file that grading picks."
    file = click.option("--file", type=Path, metavar="FILE", help=about)
    return file(assignment(course(command)))


def fail_under(default: float | None = None) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(
        "--fail-under",
        type=click.FloatRange(0, 100),
        default=default,
        show_default=True,
        metavar="PERCENT",
        help="Exit with status 1 if a score is lower.",
    )
