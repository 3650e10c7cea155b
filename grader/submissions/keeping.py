"""Reads every file of one submission, within limits, for the results folder to keep."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from grader.data.uploads import limits, names, tree
from grader.data.uploads.limits import Budget, Refused, Unreadable
from grader.data.uploads.tree import File, Folder, Node
from grader.submissions.zips import open_zip
from grader.text import one_line

MOST_FILES = 500
MOST_BYTES = 100 * limits.MIB  # beside the graded file, which is always kept
ATTACHMENTS = (".pdf", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".heic")
_MOST_REASONS = 20


@dataclass
class Files:
    contents: dict[str, bytes] = field(default_factory=dict)  # by path within the submission
    left_out: list[str] = field(default_factory=list)
    modified: float = 0  # the latest date of a file, but not of one within a student's zip


def read_files(node: Node, graded: str, name_encoding: str | None) -> Files:
    """Never raises. The file at the path `graded` comes first, then code, then attachments."""

    def rank(item: tuple[str, File]) -> tuple[bool, ...]:
        suffix = names.suffix(item[0])
        return item[0] != graded, suffix not in names.CODE, suffix not in ATTACHMENTS

    files, budget, room = Files(), Budget(), MOST_BYTES
    found: list[tuple[str, File]] = []
    try:
        found.extend(_walk(node, (), 0, budget, name_encoding, files))
        for path, file in sorted(found, key=rank)[:MOST_FILES]:
            try:
                content = file.read(budget)
            except Unreadable as error:
                files.left_out.append(f"{path} {error}.")
                continue
            if path != graded and len(content) > room:
                files.left_out.append(
                    f"{path} is over the {MOST_BYTES // limits.MIB} MiB that are kept of a"
                    " submission."
                )
                continue
            room -= len(content) * (path != graded)
            files.contents[_unused(path, files.contents)] = content
    except Refused as error:
        files.left_out.append(str(error))
    except Exception as error:
        files.left_out.append(f"The files could not be read ({type(error).__name__}: {error}).")
    files.left_out = [one_line(reason) for reason in files.left_out[:_MOST_REASONS]]
    if len(found) > MOST_FILES:
        files.left_out.append(f"Of {len(found):,} files, only {MOST_FILES} are kept.")
    return files


def _unused(path: str, taken: dict[str, bytes]) -> str:
    """A download can hold two files of one name."""
    while path in taken:
        path = f"copy/{path}"
    return path


def _walk(
    node: Node,
    parents: tuple[str, ...],
    zips: int,
    budget: Budget,
    encoding: str | None,
    files: Files,
) -> Iterator[tuple[str, File]]:
    """`parents` ends with the node's own name, and is empty for the submission itself."""
    path = "/".join(parents) or node.name
    try:
        if isinstance(node, File) and not zips:
            with suppress(OSError):  # reading it will report the cause
                files.modified = max(files.modified, node.modified())
        if isinstance(node, File) and tree.is_zip(node) and zips < limits.ZIP_DEPTH:
            node, zips = open_zip(node, budget, encoding), zips + 1
        if isinstance(node, File):
            yield path, node
            return
        assert isinstance(node, Folder)
        if len(parents) > limits.FOLDER_DEPTH:
            raise Unreadable(f"is over the limit of {limits.FOLDER_DEPTH} levels")
        children = node.children()
    except Unreadable as error:
        files.left_out.append(f"{path} {error}.")
        return
    budget.spend(len(children), "files and folders")
    for child in children:
        yield from _walk(child, (*parents, child.name), zips, budget, encoding, files)
