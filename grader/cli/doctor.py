"""`grade doctor`."""

import platform
import sys
from contextlib import closing

import click

from grader import __version__
from grader.errors import GraderFault


@click.command()
def doctor() -> None:
    """Say which protections are in force on this machine."""
    from grader.isolation.launcher import start_launcher
    from grader.isolation.orders import Setup
    from grader.isolation.verify import protections
    from grader.limits import Limits

    limits = Limits()
    click.echo(f"lossgrade {__version__}, Python {platform.python_version()}, {platform.system()}")
    with closing(start_launcher()) as launcher:
        try:
            mechanism = launcher.set_up(Setup(True, ("numpy",), limits.memory))
            held = protections(launcher)
        except GraderFault as error:
            click.echo(f"No sandbox: {error}.")
            held = {}
        else:
            click.echo(f"Files: {mechanism}. System calls: a seccomp allow-list.\nStudent code")
    for name, holds in held.items():
        click.echo(f"  {'ok    ' if holds else 'FAILED'}  {name}")
    if held and all(held.values()):
        click.echo(
            f"Each exercise gets {limits.cpu:g} s of CPU, {limits.wall:g} s of waiting and "
            f"{limits.memory} MiB, unless its author raises them."
        )
        return
    click.echo(
        "`grade run` will stop here. It needs Linux with libseccomp, and either Landlock (5.13 or\n"
        "later) or root. `grade check` works, and so does --no-sandbox, for code that you trust."
    )
    sys.exit(1)
