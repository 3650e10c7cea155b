"""The other files that go to the worker with an answer: the student's modules and data.

Nothing here knows how code imports or opens a file. Small files always go, and a larger one goes
if the code has a word of its path in it.
"""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

from grader.data.source.code import Cell, Code, Source
from grader.data.source.modules import Modules
from grader.data.uploads import limits, names
from grader.data.uploads.limits import Budget, Refused, Unreadable
from grader.data.uploads.tree import File, Folder

_MODULE = re.compile(r"\.(py(\.txt)?|ipynb)\Z", re.IGNORECASE)  # `%run` takes a notebook
_WORD = re.compile(r"\w+")


def with_companions(
    main: Source,
    files: Mapping[str, File],
    cells_of: Callable[[File], tuple[Cell, ...]],
    known: Sequence[Source] = (),
    suffixes: Sequence[str] = (),
) -> tuple[Code, list[str]]:
    """Also says why any module that the code names could not be read. `known` always go.

    Data with one of the `suffixes` goes as if the code named it.
    """
    others = dict(_under_own_names({p: f for p, f in files.items() if p != main.path}))
    sources, words, failures = [main, *known], set[str](), []
    for source in sources:
        others.pop(source.path, None)
    modules = {path: file for path, file in others.items() if _MODULE.search(path)}
    for source in sources if others else ():
        words.update(_WORD.findall(" ".join(cell.text for cell in source.cells).casefold()))
        for path in [path for path in modules if _is_named(path, words)]:
            try:
                sources.append(Source(path, cells_of(modules.pop(path))))
            except Unreadable as error:
                failures.append(f"{path} {error}.")
    data = {path: file for path, file in others.items() if not _MODULE.search(path)}
    named = {p: f for p, f in data.items() if _is_named(p, words) or names.suffix(p) in suffixes}
    rest = {path: file for path, file in (data | modules).items() if path not in named}
    contents = _read(named, limits.DATA_BYTES, limits.DATA_BYTES)
    for path, content in _read(rest, limits.SMALL_FILE_BYTES, limits.MIB).items():
        if path not in modules:
            contents[path] = content
        elif path.endswith(".py"):
            with suppress(Unreadable):
                sources.append(Source(path, cells_of(modules[path])))
    return Code(main, tuple(sources[1:]), contents), failures


def imported_paths(code: Code) -> list[str]:
    """Of the main file, and of the modules that its import statements lead to."""
    modules = Modules(code)
    reached = (modules.reached_from(start) for start in modules.answers or [modules.main])
    own = {new: old for old, new in code.package.moved.items()} if code.package else {}
    paths = (own.get(module.path, module.path) for each in reached for module in each)
    return list(dict.fromkeys([code.main.path, *paths]))


def files_in(folder: Folder) -> dict[str, File]:
    """By path, nearest first. It stops early, since the folder may be someone's whole home."""
    files, folders, seen = {}, [("", folder)], 0
    for prefix, each in folders:
        with suppress(Unreadable):
            for node in each.children() if seen < limits.LISTED_FILES else ():
                seen += 1
                if isinstance(node, Folder):
                    folders.append((f"{prefix}{node.name}/", node))
                else:
                    files[prefix + node.name] = node
    return files


def _under_own_names(files: Mapping[str, File]) -> Iterator[tuple[str, File]]:
    """Sites turn `utils.py` into `utils-1.py` or `utils.py.txt`. The last copy wins."""
    for path, file in sorted(files.items(), key=lambda item: names.original(item[1].name)[1]):
        suffix = names.suffix(re.sub(r"(?i)(?<=\.py)\.txt\Z", "", file.name))
        stem = file.name[: len(names.original(file.name)[0])]
        own = posixpath.join(posixpath.dirname(path), stem + suffix)
        renamed = names.fold(own) != names.fold(path) and own not in files
        if renamed:
            yield own, file
        if not (renamed and _MODULE.search(path)):  # `fold-1.csv` may be the file's real name
            yield path, file


def _is_named(path: str, words: set[str]) -> bool:
    """By the file's stem, or by the folder that holds it."""
    *folders, name = path.casefold().split("/")
    starts = (_WORD.search(part) for part in (name, *folders[-1:]))
    return any(start and start[0] in words for start in starts)


def _read(files: Mapping[str, File], each: int, total: int) -> dict[str, bytes]:
    """Those that fit, in bytes."""
    contents: dict[str, bytes] = {}
    for path, file in files.items():
        if len(contents) < limits.DATA_FILES:
            with suppress(Unreadable, Refused):
                contents[path] = file.read(Budget(unpacked=min(each, total)))
                total -= len(contents[path])
    return contents
