"""One file that its own author names, with the helper modules beside it."""

from functools import partial
from pathlib import Path

from grader.data.source.code import Code, Source
from grader.data.uploads.limits import Budget, Refused, Unreadable
from grader.data.uploads.tree import Disk, File, Folder
from grader.errors import UsageError
from grader.exercises.course.answer_spec import AnswerSpec
from grader.submissions.answer import refusal, submission_of
from grader.submissions.companions import files_in, with_companions
from grader.submissions.contents import read_cells
from grader.submissions.packages import FileMatch, match, read_package
from grader.submissions.submission import Submission
from grader.text import one_line


def read_file(path: Path, spec: AnswerSpec) -> Submission:
    if not path.is_file():
        raise UsageError(
            one_line(f"{path} is not a file. Name your {spec.assignment}.py or .ipynb.")
        )
    file = Disk().node(path.name, str(path.resolve()), is_folder=False)
    assert isinstance(file, File)
    try:
        if spec.handed_out and (package := _package_around(path.resolve(), spec)):
            return submission_of(*package, spec)
        main = Source(file.name, read_cells(file, Budget(), spec.needs_prose))
        return with_helpers(main, path.resolve().parent, spec)
    except Unreadable as error:
        return refusal(f"{file.name} {error}.")
    except Refused as error:
        return refusal(str(error))


def with_helpers(main: Source, home: Path, spec: AnswerSpec | None = None) -> Submission:
    cells_of = partial(read_cells, budget=Budget())
    return submission_of(*with_companions(main, _files_in(home), cells_of), spec)


def _package_around(path: Path, spec: AnswerSpec) -> tuple[Code, list[str]] | None:
    """The copy of the package that this file is in, whatever other copies lie near it."""
    package = spec.handed_out.package if spec.handed_out else None
    answers = package.answers if package else ()
    fits = [found for wanted in answers if (found := match(path.as_posix(), wanted))]
    if not (own := max(fits, key=lambda found: found.shared, default=None)):
        return None
    folder = path.parents[own.shared - 1]

    def is_other_copy(found: FileMatch) -> bool:
        is_loose = found.shared == 1 < own.shared and "/" in found.wanted
        return bool(found.root) or is_loose or found.wanted == own.wanted

    def belongs(name: str) -> bool:
        copies = filter(None, (match(name, wanted) for wanted in answers))
        return folder / name == path or not any(map(is_other_copy, copies))

    files = {name: file for name, file in _files_in(folder).items() if belongs(name)}
    return read_package(spec, files, partial(read_cells, budget=Budget()))


def _files_in(home: Path) -> dict[str, File]:
    folder = Disk().node("", str(home), is_folder=True)
    assert isinstance(folder, Folder)
    return files_in(folder)
