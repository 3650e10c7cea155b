"""From the paths on the command line to one entry for each student."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from grader.data.uploads import names
from grader.data.uploads.limits import Unreadable
from grader.data.uploads.tree import Disk, Node, holds_results
from grader.errors import UsageError
from grader.exercises.course.answer_spec import AnswerSpec
from grader.platforms.download import DownloadedStudent, has_code
from grader.platforms.known import platform_of, recognise
from grader.submissions.answer import read_submission, refusal
from grader.submissions.attempts import latest_of
from grader.submissions.files import read_file
from grader.submissions.ids import make_unique
from grader.submissions.keeping import read_files
from grader.submissions.layout import Layout, Mode, Reader, layout_of
from grader.submissions.submission import Entry, Intake, Submission
from grader.text import one_line


def read_class(
    paths: Sequence[Path],
    spec: AnswerSpec,
    *,
    mode: Mode = "auto",
    name_encoding: str | None = None,
    exclude: Path | None = None,
) -> Intake:
    """Lists the students under `paths`, leaving out the folder `exclude`."""
    _check_encoding(name_encoding)
    disk = Disk(name_encoding, str(_outermost(exclude, paths)) if exclude else None)
    reader = Reader(spec, mode, name_encoding)
    if not paths:
        raise UsageError("Name a file, folder or zip of submissions.")
    distinct = {_existing(path): path for path in paths}
    for real, path in distinct.items():
        if holds_results(str(real)) or (exclude and real == exclude.resolve()):
            message = f"{path} is an output folder. Keep submissions and --out in separate folders."
            raise UsageError(one_line(message))
        if exclude and real in exclude.resolve().parents and _holds_work(exclude):
            message = f"{exclude} holds a submission. Choose another --out folder."
            raise UsageError(one_line(message))
    by_path = _layouts(list(distinct.values()), disk, reader)
    layouts = list(by_path.values())
    students = latest_of({str(path): layout.students for path, layout in by_path.items()})
    shared_ids = make_unique(students)
    students.sort(key=lambda student: student.identity.student)
    homes = Counter(real.parent for real in distinct)
    own_names = (f"{spec.assignment}.py", f"{spec.assignment}.ipynb")
    # Elsewhere, the files beside a lone file are likely to be other students'.
    at_home = {
        by_path[path].students[0].identity.student: real
        for real, path in distinct.items()
        if real.name in own_names and homes[real.parent] == 1 and real.is_file() and path in by_path
    }
    entries = [
        Entry(
            each.identity,
            partial(_read, each, reader, at_home.get(each.identity.student)),
            partial(has_code, each.files),
            partial(read_files, each.files, name_encoding=name_encoding),
            each.entries,
            each.sequence,
        )
        for each in students
    ]
    return Intake(
        _describe(layouts),
        entries,
        single=len(layouts) == 1 and layouts[0].kind is None,
        skipped=[line for layout in layouts for line in layout.skipped],
        shared_ids=shared_ids,
    )


def _check_encoding(name: str | None) -> None:
    try:
        b"a".decode(name or "ascii", "replace")
    except (LookupError, ValueError) as error:
        message = f"--name-encoding {name} is not an encoding. Try cp949, cp932, gbk or utf-8."
        raise UsageError(one_line(message)) from error


def _existing(path: Path) -> Path:
    try:
        return path.resolve(strict=True)
    except (OSError, RuntimeError) as error:
        message = f"{path} was not found. Name a file, folder or zip of submissions."
        raise UsageError(one_line(message)) from error


def _outermost(exclude: Path, paths: Sequence[Path]) -> Path:
    """The output folder, or the folder that was made only to hold it."""
    exclude = exclude.resolve()
    for root in map(_existing, paths):
        while root in exclude.parent.parents and list(exclude.parent.glob("*")) == [exclude]:
            exclude = exclude.parent
    return exclude


def _holds_work(folder: Path) -> bool:
    files = () if (folder / "results.db").exists() else folder.rglob("*")
    return any(path.suffix in (*names.CODE, ".zip") for path in files)


def _layouts(paths: list[Path], disk: Disk, reader: Reader) -> dict[Path, Layout]:
    roots = {path: _root(path, disk) for path in paths}
    downloads, rest = ({}, roots) if reader.mode == "single" else _downloads_among(roots)
    if [len(each.students) for each in downloads.values()] == [1] and not rest:
        next(iter(downloads.values())).kind = None if reader.mode == "auto" else "a class"
    alone = len(paths) == 1
    return downloads | {path: _layout(path, rest[path], disk, reader, alone) for path in rest}


def _root(path: Path, disk: Disk) -> Node:
    real = path.resolve()
    name = real.name if path.name in ("", "..") else path.name
    return disk.node(name or "submission", str(real), real.is_dir())


def _layout(path: Path, root: Node, disk: Disk, reader: Reader, alone: bool) -> Layout:
    real = path.resolve()
    try:
        layout = reader.layout(root)
        cause = "holds no submissions"
    except Unreadable as error:
        layout, cause = Layout([]), str(error)
    if not layout.students:
        if alone:
            message = f"{path} {cause}. Name a file, folder or zip of submissions."
            raise UsageError(one_line(message))
        # One among several paths is one student's bad file, which must not stop the rest.
        layout = Reader(reader.spec, "single", reader.name_encoding).layout(root)
    place = real.parent if layout.students[0].files is root else real
    prefix = disk.node(place.name, str(place), is_folder=True).name
    for student in layout.students:
        student.longer_ids += tuple(f"{prefix}-{name}" for name in student.longer_ids)
    return layout


def _describe(layouts: list[Layout]) -> str:
    readings = [
        f"{layout.kind} with {len(layout.students):,} student{'s' * (len(layout.students) > 1)}"
        for layout in layouts
        if layout.kind
    ]
    if singles := len(layouts) - len(readings):
        readings.append("one submission" if singles == 1 else f"{singles:,} submissions")
    return " and ".join(readings)


def _read(student: DownloadedStudent, reader: Reader, at_home: Path | None) -> Submission:
    if student.problem:
        submission = refusal(student.problem)
    elif at_home and at_home.is_file():
        submission = read_file(at_home, reader.spec)
    else:
        submission = read_submission(student.files, reader.spec, reader.name_encoding)
    return replace(submission, notes=(*map(one_line, student.notes), *submission.notes))


def _downloads_among(roots: dict[Path, Node]) -> tuple[dict[Path, Layout], dict[Path, Node]]:
    """Gathers a download's entries that were named one by one, as by `download/*`.

    Returns a download for each folder, under its first path, and the other paths.
    """
    folders: dict[Path, dict[Node, Path]] = defaultdict(dict)
    for path, node in roots.items():
        folders[path.resolve().parent][node] = path
    downloads, rest = {}, dict(roots)
    for paths in folders.values():
        if not (download := recognise(list(paths))):
            continue
        others = set(download.rest)
        own = [node for node in paths if node not in others]
        first = one_line(str(paths[own[0]]))
        if not platform_of(download.platform).owns_paths(download, own, first):
            continue
        paperwork = [node for node in download.rest if names.is_paperwork(node.name)]
        downloads[paths[own[0]]] = layout_of(download, paperwork)
        for node in (*own, *paperwork):
            del rest[paths[node]]
    return downloads, rest
