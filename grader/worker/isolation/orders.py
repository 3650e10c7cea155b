"""What the grader tells a zygote. Kept free of numpy, so that the fork server can start first."""

import shutil
from pathlib import Path

from msgspec import Struct

from grader.errors import GraderFault, UsageError

FORK = b"F"  # with the worker's socket attached; answered with its process id
END = b"E"  # and a process id; answered with its exit status
DROP = b"D"  # and a process id; not answered


class Setup(Struct, frozen=True):
    sandbox: bool
    allowed: tuple[str, ...]
    memory: int  # MiB
    # What workers see as `data`: a folder, or some files by their paths within it.
    data: str | dict[str, str] | None = None
    imitate: bool = False  # without the sandbox, still refuse what it would, for a kit
    forbidden: tuple[str, ...] = ()  # functions that some exercise may not call
    secret: tuple[str, ...] = ()  # folders that no allowed package may make readable
    runner: str = ""  # a module that runs a course's own tests, loaded before any worker starts

    def copy_data(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        if isinstance(self.data, str):
            shutil.copytree(self.data, folder, dirs_exist_ok=True)
        for name, path in self.data.items() if isinstance(self.data, dict) else ():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)


class Ready(Struct):
    mechanism: str = ""
    error: str | None = None
    is_users: bool = False  # the error is one for the user to mend

    @classmethod
    def failed(cls, error: Exception) -> "Ready":
        return cls(error=str(error), is_users=isinstance(error, UsageError))

    def as_exception(self) -> Exception:
        return (UsageError if self.is_users else GraderFault)(self.error)
