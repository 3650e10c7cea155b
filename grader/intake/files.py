"""One file that its own author names, with the helper modules beside it."""

from functools import partial
from pathlib import Path

from grader.course.answer_spec import AnswerSpec
from grader.errors import UsageError
from grader.intake.answer import refusal, submission_of
from grader.intake.companions import files_in, with_companions
from grader.intake.contents import read_cells
from grader.intake.limits import Budget, Refused, Unreadable
from grader.intake.submission import Submission
from grader.intake.tree import Disk, File, Folder
from grader.source.code import Source
from grader.text import one_line


def read_file(path: Path, spec: AnswerSpec) -> Submission:
    if not path.is_file():
        raise UsageError(
            one_line(f"{path} is not a file. Name your {spec.assignment}.py or .ipynb.")
        )
    file = Disk().node(path.name, str(path.resolve()), is_folder=False)
    assert isinstance(file, File)
    try:
        main = Source(file.name, read_cells(file, Budget()))
        return with_helpers(main, path.resolve().parent)
    except Unreadable as error:
        return refusal(f"{file.name} {error}.")
    except Refused as error:
        return refusal(str(error))


def with_helpers(main: Source, home: Path) -> Submission:
    folder = Disk().node("", str(home), is_folder=True)
    assert isinstance(folder, Folder)
    cells_of = partial(read_cells, budget=Budget())
    return submission_of(*with_companions(main, files_in(folder), cells_of))
