"""Options that several commands share."""

from pathlib import Path

import click

course = click.option(
    "--course",
    "course_dir",
    type=click.Path(path_type=Path),
    metavar="DIR",
    envvar="LOSSGRADE_COURSE",
    show_envvar=True,
    help="A course made by `grade init`, in place of the bundled one.",
)
jobs = click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Cores to use. Default: all."
)
no_sandbox = click.option(
    "--no-sandbox",
    is_flag=True,
    help="Keep only the separate process and the limits. For code that you trust.",
)
