"""Proves that confinement holds before any student's code runs."""

import tempfile
from pathlib import Path

from grader.errors import GraderFault, UsageError
from grader.limits import Limits
from grader.worker.isolation.launcher import Launcher
from grader.worker.isolation.orders import Setup
from grader.worker.isolation.supervisor import Stopped, Supervisor
from grader.worker.protocol.messages import CheckSandbox, SandboxChecked


def protections(launcher: Launcher) -> dict[str, bool]:
    """Each protection, and whether it held in a throwaway worker."""
    with tempfile.NamedTemporaryFile(prefix="lossgrade-canary-") as canary:
        Path(canary.name).chmod(0o666)
        worker = Supervisor(launcher.launch(), Limits())
        try:
            return worker.request(CheckSandbox(canary.name), SandboxChecked).held
        except Stopped:
            return {"can start, and stays confined": False}
        finally:
            worker.close()


def set_up_verified(launcher: Launcher, setup: Setup) -> None:
    try:
        launcher.set_up(setup)
        held = protections(launcher) if setup.sandbox else {}
        failed = [f"not true that it {name}" for name, ok in held.items() if not ok]
    except GraderFault as error:
        if not setup.sandbox:
            raise
        failed = [str(error)]
    if failed:
        raise UsageError(
            f"Student code cannot be confined here ({'; '.join(failed)}). "
            "See `grade doctor`, or pass --no-sandbox for code that you trust."
        )
