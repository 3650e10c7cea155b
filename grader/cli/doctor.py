"""`grade doctor`."""

import platform
import sys
from contextlib import closing

import click

from grader import __version__
from grader.errors import GraderFault
from grader.limits import Limits
from grader.worker.isolation.launcher import start_launcher
from grader.worker.isolation.orders import Setup
from grader.worker.isolation.verify import protections

_LINUX = """\
It needs libseccomp, and either Landlock (Linux 5.13 or later) or root. On Debian or Ubuntu:
  sudo apt install libseccomp2
"""
_WSL = """\
To grade in WSL 2:
  1. In PowerShell, as administrator, run this. Then restart the computer.
       wsl --install -d Ubuntu
  2. In PowerShell, go to the folder that you installed lossgrade from, and run:
       wsl -d Ubuntu
  3. You are now in Linux. Run:
       sudo apt update && sudo apt install -y python3-venv libseccomp2
       python3 -m venv ~/lossgrade && ~/lossgrade/bin/pip install .
       source ~/lossgrade/bin/activate
       grade doctor
  Next time, run only `wsl -d Ubuntu` and the `source` line. Your drive C: is /mnt/c there.
"""
_CONTAINER = """\
To grade in a container:
  1. Install Docker, and start it.
  2. In {shell}, go to the folder that you installed lossgrade from. Run this, with the
     full path of the folder that holds your course and the submissions in place of FOLDER:
       docker run -it --name lossgrade -v "${{PWD}}:/source:ro" -v "FOLDER:/work" -w /work \
python:3.12 bash
  3. You are now in the container. Run:
       pip install /source
       grade doctor
  Next time, run only `docker start -ai lossgrade`.
"""


@click.command()
def doctor() -> None:
    """Say which protections are in force on this machine."""
    limits, system = Limits(), platform.system()
    click.echo(f"lossgrade {__version__}, Python {platform.python_version()}, {system}")
    with closing(start_launcher()) as launcher:
        try:
            mechanism = launcher.set_up(Setup(True, ("numpy",), limits.memory))
            held = protections(launcher)
        except GraderFault as error:
            click.echo(f"No sandbox: {error}.")
            held = {}
        else:
            calls = "a seccomp allow-list" if system == "Linux" else mechanism
            click.echo(f"Files: {mechanism}. System calls: {calls}.\nStudent code")
    for name, holds in held.items():
        click.echo(f"  {'ok    ' if holds else 'FAILED'}  {name}")
    if held and all(held.values()):
        click.echo(
            f"Each exercise gets {limits.cpu:g} s of CPU, {limits.wall:g} s of waiting and "
            f"{limits.memory} MiB, unless its author raises them."
        )
        return
    click.echo(
        "`grade check` works, and so does --no-sandbox, for code that you trust.\n"
        "Otherwise `grade run` will stop here."
    )
    click.echo({"Linux": _LINUX, "Windows": "\n" + _WSL}.get(system, ""))
    shell = "PowerShell" if system == "Windows" else "a terminal"
    click.echo(_CONTAINER.format(shell=shell), nl=False)
    sys.exit(1)
