"""Folders on disk, in zips and gathered from a download, behind one lazy interface."""

import os
import re
import stat
import sys
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from grader.data.uploads import limits, names
from grader.data.uploads.limits import Budget, Refused, Unreadable
from grader.text import decode

_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_ENVIRONMENT_PARTS = {"bin", "etc", "include", "lib", "lib64", "library", "scripts", "share"}
_OPEN_FLAGS = sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
_NOTEBOOK_HEADER = re.compile(
    rb"(\xef\xbb\xbf)?---\r?\n(.*\n)*?(jupyter|jupytext|kernelspec|marimo-version):"
)
_UTF8_NAMES = sys.getfilesystemencoding() == "utf-8"
LINK = "is a link, and links are not followed"


@dataclass(slots=True, eq=False)
class File:
    name: str
    read: Callable[[Budget], bytes]
    open: Callable[[], BinaryIO] | None = None  # where it can be read in parts
    link: bool = False
    modified: Callable[[], float] = float  # seconds since 1970; 0 where it is not known


@dataclass(slots=True, eq=False)
class Folder:
    name: str
    scan: Callable[[], Iterable["Node"]]

    @classmethod
    def of(cls, nodes: Iterable["Node"]) -> "Folder":
        return cls("", list(nodes).copy)

    def children(self) -> list["Node"]:
        """Its files and folders in the order of their names, without litter."""
        nodes = [node for node in self.scan() if not names.is_litter(node.name)]
        if any(node.name in _ENVIRONMENT_MARKS for node in nodes):
            # Only its parts go: a student may have made the environment in the folder of work.
            nodes = [node for node in nodes if node.name.lower() not in _ENVIRONMENT_PARTS]
        return sorted(nodes, key=lambda node: node.name)


Node = File | Folder


def is_zip(node: Node) -> bool:
    return isinstance(node, File) and names.suffix(node.name) == ".zip"


def is_code(node: Node) -> bool:
    return isinstance(node, File) and (names.suffix(node.name) in names.CODE or _has_header(node))


def _has_header(file: File) -> bool:
    """Is it Markdown that says that it is a notebook?"""
    if names.suffix(file.name) not in names.MARKDOWN or names.is_instructions(file.name):
        return False
    budget = Budget(unpacked=limits.CODE_CHARACTERS)  # listing must stay quick
    try:
        return bool(_NOTEBOOK_HEADER.match(file.read(budget)[:2000]))
    except (Unreadable, Refused):
        return False


def may_hold_code(node: Node) -> bool:
    return (
        isinstance(node, Folder)
        or names.suffix(node.name) in (".zip", *names.OTHER_ARCHIVES)
        or bool(re.search(r"\.(py|ipynb)(\.txt|\.json)?\Z", node.name, re.IGNORECASE))
        or is_code(node)
    )


def link(name: str) -> File:
    def refuse(budget: Budget) -> bytes:
        raise Unreadable(LINK)

    return File(name, refuse, link=True)


def admit(size: int, budget: Budget) -> None:
    if size > limits.FILE_BYTES:
        raise Unreadable(f"is over the limit of {limits.FILE_BYTES // limits.MIB} MiB for one file")
    budget.spend(size, "bytes when unpacked")


def decode_names(raw: list[bytes], encoding: str | None) -> list[str]:
    """Names of unknown encoding, judged together. Different names stay different."""
    joined = b"\n".join(name.replace(b"\n", b"\r") for name in raw)
    texts = (joined.decode(encoding, "replace") if encoding else decode(joined)).split("\n")
    if len(texts) != len(raw):
        texts = ["\ufffd"] * len(raw)
    return [name.decode("cp437") if "\ufffd" in text else text for name, text in zip(raw, texts)]


def nfc(name: str) -> str:
    return unicodedata.normalize("NFC", name)


@dataclass(frozen=True)
class Disk:
    name_encoding: str | None = None
    exclude: str | None = None

    def node(self, name: str, path: str, is_folder: bool) -> Node:
        """`path` holds no link."""
        # Under another locale than UTF-8, Python misreads the names that most programs write.
        if re.search("[\udc80-\udcff]" if _UTF8_NAMES else "[^\0-\x7f]", name):
            [name] = decode_names([os.fsencode(name)], self.name_encoding)
        if is_folder:
            return Folder(nfc(name), partial(self._scan, path))
        read, opened = partial(_read, path), partial(_open, path)
        return File(nfc(name), read, opened, modified=partial(os.path.getmtime, path))

    def _scan(self, path: str) -> list[Node]:
        try:
            with os.scandir(path) as found:
                return [self._child(item) for item in found if not self._is_output(item)]
        except OSError as error:
            raise Unreadable(f"cannot be listed ({error.strerror})") from error

    def _is_output(self, item: "os.DirEntry[str]") -> bool:
        return item.path == self.exclude or (item.is_dir() and holds_results(item.path))

    def _child(self, item: "os.DirEntry[str]") -> Node:
        node = self.node(item.name, item.path, item.is_dir(follow_symlinks=False))
        return link(node.name) if item.is_symlink() else node


def holds_results(folder: str) -> bool:
    """Is it the output folder of some run, and not also somebody's work?"""
    marked = all(os.access(f"{folder}/{name}", os.F_OK) for name in ("results.db", "overrides.csv"))
    return marked and not any(path.suffix in names.CODE for path in Path(folder).iterdir())


def _open(path: str) -> BinaryIO:
    try:
        if not stat.S_ISREG(os.lstat(path).st_mode):
            raise Unreadable("is not an ordinary file")
        return os.fdopen(os.open(path, os.O_RDONLY | _OPEN_FLAGS), "rb")
    except OSError as error:
        raise Unreadable(f"cannot be opened ({error.strerror})") from error


def _read(path: str, budget: Budget) -> bytes:
    with _open(path) as file:
        size = os.fstat(file.fileno()).st_size
        admit(size, budget)
        return file.read(size)
