"""Finds the files of a package in a submission, and puts each where the assignment has it."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from msgspec.structs import replace

from grader.data.source.code import Cell, Code, Package, Source
from grader.data.source.progress import progress
from grader.data.uploads import names
from grader.data.uploads.limits import Refused, Unreadable
from grader.data.uploads.tree import File
from grader.exercises.course.answer_spec import AnswerSpec
from grader.submissions.companions import with_companions

_CODE = re.compile(r"\.(py|ipynb)(\.txt|\.json)?\Z", re.IGNORECASE)
_MOST_COPIES = 20  # of one file; each is parsed


class FileMatch(NamedTuple):
    """A student's file that may be the one that was handed out as `wanted`."""

    path: str
    wanted: str
    root: str  # the part of `path` before what it shares with `wanted`
    shared: int  # how many folders and names, from the end


def match(path: str, wanted: str) -> FileMatch | None:
    *folders, name = path.split("/")
    *wanted_folders, wanted_name = wanted.split("/")
    if not _CODE.search(name) or _plain(name) != _plain(wanted_name):
        return None
    pairs = zip(map(names.fold, reversed(folders)), map(names.fold, reversed(wanted_folders)))
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    return FileMatch(path, wanted, "/".join(folders[: len(folders) - shared]), shared + 1)


def is_part_of(spec: AnswerSpec, name: str) -> bool:
    """Whether it names a file with exercises, or the outermost folder around one."""
    package = spec.handed_out.package if spec.handed_out else None
    return any(
        match(name, path) or names.fold(name) == names.fold(path.partition("/")[0])
        for path in (package.answers if package else ())
    )


def read_package(
    spec: AnswerSpec, files: Mapping[str, File], cells_of: Callable[[File], tuple[Cell, ...]]
) -> tuple[Code, list[str]] | None:
    """With notes for the student. None if it has no file with exercises, or this is no package.

    A file that the student left out is taken as it was handed out.
    """
    given = spec.handed_out
    if not (given and given.package):
        return None
    package, stubs = given.package, {each.path: each for each in (given.main, *given.helpers)}
    matches, unread = _matches(files, list(stubs)), list[str]()

    @cache
    def source_of(found: FileMatch) -> Source | None:
        try:
            return Source(found.path, cells_of(files[found.path]))
        except Unreadable as error:
            unread.append(f"{found.path} {error}.")
            return None

    @cache
    def work(found: FileMatch) -> int:
        own = [name for name in spec.exercises if package.homes.get(name) == found.wanted]
        source = source_of(found)
        return sum(progress(Code(source, starters=spec.starters), own).values()) if source else 0

    answers = [found for found in matches if found.wanted in package.answers]
    if not answers:
        return None
    if not (answers := [found for found in answers if source_of(found)]):
        raise Refused(" ".join(unread[:5]))
    root = _best_root(answers, work)
    place = {wanted: posixpath.join(root, wanted) for wanted in stubs}
    fits = Counter(found.path for found in matches)
    sources: dict[str, Source] = {}
    moved: dict[str, str] = {}
    notes = []
    for wanted in sorted(stubs, key=lambda wanted: wanted not in package.answers):
        own = [found for found in matches if found.wanted == wanted and found.path not in moved]
        own = _candidates(own, wanted in package.answers, root, fits, work)
        if own := [found for found in own if source_of(found)]:
            best = _best_copy(own, root, work)
            sources[wanted], moved[best.path] = source_of(best) or stubs[wanted], place[wanted]
            if rivals := [each.path for each in own if each != best and work(each)]:
                notes.append(f"Graded {best.path}, and not {', '.join(rivals[:5])}.")
        elif wanted in package.answers:
            notes.append(f"{wanted} was not handed in.")
    supplied = [Source(place[w], stub.cells) for w, stub in stubs.items() if w not in sources]
    main, *known = (*sources.values(), *supplied)
    others = _other_files(files, matches, moved)
    code, broken = with_companions(main, others, cells_of, known, spec.suffixes)
    if unread := unread + broken:
        notes.append(f"Not read: {' '.join(unread[:5])}")
    placed = Package(
        root,
        tuple(place[wanted] for wanted in package.answers),
        {name: place[wanted] for name, wanted in package.homes.items()},
        {old: new for old, new in moved.items() if old != new},
    )
    data = {posixpath.join(root, path): content for path, content in given.data.items()}
    return replace(code, data=code.data | data, package=placed), notes


def _candidates(
    own: list[FileMatch],
    is_answer: bool,
    root: str,
    fits: Counter[str],
    work: Callable[[FileMatch], int],
) -> list[FileMatch]:
    """An answer is told by its work, and any other file by its path."""
    if not is_answer:
        return [found for found in own if found.root == root and fits[found.path] == 1]
    return [found for found in own if fits[found.path] == 1 or work(found)]


def _plain(name: str) -> tuple[str, str]:
    """Without what a site or a browser adds, as in `layers-1.py` and `layers.py.txt`."""
    kind = _CODE.search(name)
    return names.original(name)[0], kind[1].lower() if kind else ""


def _matches(files: Mapping[str, File], wanted: list[str]) -> list[FileMatch]:
    """Each file's best. One that fits `a/utils.py` is not taken for `b/utils.py` too."""
    by_name: dict[tuple[str, str], list[str]] = {}
    for path in wanted:
        by_name.setdefault(_plain(posixpath.basename(path)), []).append(path)
    found: dict[str, list[FileMatch]] = {path: [] for path in wanted}
    for path, file in files.items():
        fits = [each for w in by_name.get(_plain(file.name), ()) if (each := match(path, w))]
        exact = [each for each in fits if each.wanted.endswith(file.name)]  # `part-1`, `part-2`
        for each in exact or fits:
            if each.shared == max(other.shared for other in exact or fits):
                found[each.wanted].append(each)
    return [each for copies in found.values() for each in copies[:_MOST_COPIES]]


def _best_root(answers: list[FileMatch], work: Callable[[FileMatch], int]) -> str:
    """Of the copy of the package that has the most work in it."""

    def rank(root: str) -> tuple[int, ...]:
        own = [found for found in answers if found.root == root]
        return sum(map(work, own)), len(own), -len(root)

    roots = list(dict.fromkeys(found.root for found in answers))
    return max(roots, key=rank) if roots[1:] else roots[0]


def _best_copy(options: list[FileMatch], root: str, work: Callable[[FileMatch], int]) -> FileMatch:
    def rank(found: FileMatch) -> tuple[int, ...]:
        copy = names.original(posixpath.basename(found.path))[1]
        return work(found) > 0, found.root == root, work(found), found.shared, copy == 0, copy

    return max(options, key=rank) if options[1:] else options[0]


def _other_files(
    files: Mapping[str, File], matches: list[FileMatch], places: Mapping[str, str]
) -> dict[str, File]:
    """The student's own. A module also follows the files beside it to their folders."""
    taken = {found.path for found in matches}
    others = {path: file for path, file in files.items() if path not in taken}
    moves = {(posixpath.dirname(old), posixpath.dirname(new)) for old, new in places.items()}
    moved = {
        posixpath.join(new, file.name): file
        for old, new in sorted(moves)
        for path, file in others.items()
        if posixpath.dirname(path) == old and names.suffix(file.name) == ".py"
    }
    return moved | others
