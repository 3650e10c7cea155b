"""One file that its own author names, with the helper modules beside it."""

from pathlib import Path

from grader.errors import UsageError
from grader.intake.answer import refusal, submission_of
from grader.intake.helpers import Modules
from grader.intake.limits import Budget, Refused, Unreadable
from grader.intake.submission import Submission, Wanted
from grader.intake.tree import Disk, File, Folder
from grader.loading.source import Code, Source
from grader.text import one_line


def read_file(path: Path, wanted: Wanted) -> Submission:
    if not path.is_file():
        raise UsageError(
            one_line(f"{path} is not a file. Name your {wanted.assignment}.py or .ipynb.")
        )
    disk, modules = Disk(), Modules(Budget())
    file = disk.node(path.name, str(path.resolve()), is_folder=False)
    folder = disk.node("", str(path.resolve().parent), is_folder=True)
    assert isinstance(file, File) and isinstance(folder, Folder)
    try:
        main = Source(file.name, modules.cells(file))
        helpers, failures = modules.imported_by(main, (folder,))
    except Unreadable as error:
        return refusal(f"{file.name} {error}.")
    except Refused as error:
        return refusal(str(error))
    return submission_of(Code(main, tuple(helpers)), failures)
